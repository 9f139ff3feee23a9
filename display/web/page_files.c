#include "display/web/page_files.h"

#include <string.h>

#define EMBED(symbol, name)                                                                        \
    __asm__(".pushsection .rodata\n" #symbol ": .incbin \"display/web/page/" name "\"\n"           \
            ".byte 0\n.popsection");                                                               \
    extern __attribute__((visibility("hidden"))) const char(symbol)[]

EMBED(index_html, "index.html");
EMBED(style_css, "style.css");
EMBED(main_js, "main.js");
EMBED(link_js, "link.js");
EMBED(map_code_js, "map_code.js");
EMBED(map_js, "map.js");
EMBED(spectrogram_js, "spectrogram.js");
EMBED(controls_js, "controls.js");
EMBED(lists_js, "lists.js");
EMBED(speaker_js, "speaker.js");
EMBED(talkers_js, "talkers.js");
EMBED(dom_js, "dom.js");

#define SCRIPT "text/javascript; charset=utf-8"
static const page_file files[] = {
    {"/", "text/html; charset=utf-8", index_html},
    {"/style.css", "text/css; charset=utf-8", style_css},
    {"/main.js", SCRIPT, main_js},
    {"/link.js", SCRIPT, link_js},
    {"/map_code.js", SCRIPT, map_code_js},
    {"/map.js", SCRIPT, map_js},
    {"/spectrogram.js", SCRIPT, spectrogram_js},
    {"/controls.js", SCRIPT, controls_js},
    {"/lists.js", SCRIPT, lists_js},
    {"/speaker.js", SCRIPT, speaker_js},
    {"/talkers.js", SCRIPT, talkers_js},
    {"/dom.js", SCRIPT, dom_js},
};

const page_file *page_files_find(const char *path)
{
    for (size_t i = 0; i < sizeof files / sizeof *files; i++)
        if (strcmp(files[i].path, path) == 0)
            return &files[i];
    return NULL;
}
