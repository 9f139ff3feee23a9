#include "display/draw/page.h"

#include <math.h>
#include <stdio.h>

const theme on_paper = {0xFFFFFFFF, 0xFF1A1A1A, 0xFF606060, 0xFFB02A00};
const theme on_screen = {0xFF202226, 0xFFE8E8E8, 0xFFA0A4AC, 0xFFFFB050};

/* Returns the height that the warnings need. */
static int draw_warnings(canvas *sheet, box area, const page *frame)
{
    int height = 0;
    for (const char *const *warning = frame->warnings; warning && *warning; warning++) {
        char text[512];
        snprintf(text, sizeof text, "Warning: %s.", *warning);
        height += canvas_paragraph(sheet,
                                   (box){area.x, area.y + height, area.width, area.height - height},
                                   (text_style){FONT_SMALL, frame->look->alarm, 0, 0, false}, text);
    }
    return height;
}

bool page_start(canvas *sheet, const page *frame, bc_error *error)
{
    const theme *look = frame->look;
    const double of_text = fmax(canvas_text_width(sheet, FONT_TITLE, frame->title),
                                canvas_text_width(sheet, FONT_BODY, frame->caption));
    const int width =
        frame->warnings_height ? frame->width : (int)fmax(frame->width, of_text + 2 * PAGE_EDGE);
    box footer = {PAGE_EDGE, frame->height, width - 2 * PAGE_EDGE, 0};
    footer.height =
        frame->warnings_height ? frame->warnings_height : draw_warnings(sheet, footer, frame);
    if (!canvas_start(sheet, width, footer.y + footer.height + PAGE_EDGE / 2, error))
        return false;
    canvas_fill_all(
        sheet, (const box[]){{0, 0, sheet->width, sheet->height}, canvas_make_hole(frame->covered)},
        2, look->paper);
    canvas_text(sheet, PAGE_EDGE, 12, (text_style){FONT_TITLE, look->ink, 0, 0, false},
                frame->title);
    canvas_text(sheet, PAGE_EDGE, 37, (text_style){FONT_BODY, look->faint, 0, 0, false},
                frame->caption);
    draw_warnings(sheet, footer, frame);
    return true;
}
