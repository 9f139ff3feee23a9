/* What is drawn over a map: contours, the model's outline, regions and the peaks' markers. */
#ifndef BEAMCAM_MARKS_H
#define BEAMCAM_MARKS_H

#include "display/draw/picture.h"

void marks_draw(canvas *sheet, box map, const picture *content);

/* Draws each contour's level across the colour bar. */
void marks_draw_key(canvas *sheet, box bar, const picture *content);

/* Whether any part of an outline lies in a map's view. */
bool marks_show_outline(const point_table *model, const bc_info *info);

#endif
