#include "src/io/video/encoders.h"

#include "src/io/video/ffmpeg.h"

#include <string.h>

typedef struct {
    bool is_webm, is_sound;
    const char *words[12];
} encoder;

/* The best come first. The last for pictures is in every ffmpeg, but no browser plays it. */
static const encoder encoders[] = {
    {true,
     false,
     {"libvpx-vp9", "-deadline", "realtime", "-cpu-used", "8", "-crf", "28", "-b:v", "0"}},
    {true,
     false,
     {"libvpx", "-deadline", "realtime", "-cpu-used", "8", "-crf", "10", "-b:v", "8M"}},
    {true, true, {"libopus"}},
    {true, true, {"libvorbis"}},
    {false, false, {"libx264", "-preset", "superfast", "-crf", "21"}},
    {false, false, {"libopenh264", "-b:v", "4M"}},
    {false, false, {"mpeg4", "-q:v", "3"}},
    {false, true, {"aac", "-aac_coder", "fast"}},
};
enum { N_ENCODERS = sizeof encoders / sizeof *encoders };

/* A line of ffmpeg's list has an encoder's flags, and then its name. */
static bool find_present(bool is_present[N_ENCODERS], bc_error *error)
{
    ffmpeg_command command = {.pipe = FFMPEG_FEEDS_US};
    FFMPEG_ADD(&command, "-encoders");
    ffmpeg run;
    if (!ffmpeg_start(&run, &command, error))
        return false;
    for (char line[256], name[64]; fgets(line, sizeof line, run.pipe);)
        for (int i = 0; i < N_ENCODERS && sscanf(line, "%*s %63s", name) == 1; i++)
            is_present[i] |= strcmp(name, encoders[i].words[0]) == 0;
    return ffmpeg_finish(&run, false, error);
}

bool encoders_choose(bool is_webm, encoder_choice *choice, bc_error *error)
{
    bool is_present[N_ENCODERS] = {false};
    if (!find_present(is_present, error))
        return false;
    const char *const *best[2] = {NULL, NULL}, *wanted[2] = {"", ""};
    for (int i = N_ENCODERS - 1; i >= 0; i--) {
        const encoder *one = &encoders[i];
        if (one->is_webm != is_webm)
            continue;
        wanted[one->is_sound] = one->words[0];
        best[one->is_sound] = is_present[i] ? one->words : best[one->is_sound];
    }
    if (!best[false] || !best[true])
        return FAIL(
            error, BC_ERROR_SYSTEM,
            "this ffmpeg has no encoder for the %s of %s; install one that has %s, or name %s file",
            best[false] ? "sound" : "pictures", is_webm ? "a WebM" : "an MP4",
            wanted[best[false] != NULL], is_webm ? "an .mp4" : "a .webm");
    *choice = (encoder_choice){best[false], best[true]};
    if (strcmp(best[false][0], "mpeg4") == 0)
        notice_set(&choice->warning, NOTICE_OLD_ENCODER,
                   "this ffmpeg has no H.264 encoder, so the video is MPEG-4 part 2, which "
                   "browsers do not play; install one that has libx264");
    return true;
}
