/* The table of peaks beside a map. */
#ifndef BEAMCAM_PEAK_LIST_H
#define BEAMCAM_PEAK_LIST_H

#include "display/draw/picture.h"

/* The second is for a table of x, y and z. With less room, that has smaller letters. */
enum { PEAK_LIST_WIDTH = 226, PEAK_LIST_SPACE_WIDTH = 290 };

bool peak_list_has_space(const picture *content);
void peak_list_draw(canvas *sheet, box list, const picture *content, const theme *look);

#endif
