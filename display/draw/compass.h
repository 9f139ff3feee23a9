/* The talkers round an array, seen from above: ahead is up, and x is to the right. */
#ifndef BEAMCAM_COMPASS_H
#define BEAMCAM_COMPASS_H

#include "display/draw/canvas.h"
#include "src/beamcam_toolkit.h"

typedef struct {
    bool is_all_round; /* else the array looks ahead, and gets no compass */
    int count;
    struct {
        int id;
        double azimuth_rad;
        bool is_speaking;
    } talkers[BC_MAX_TALKERS];
    int chosen_id; /* who is listened to; or 0 */
} compass;

/* It lies in the lower half of a map. */
void compass_draw(canvas *sheet, box map, const compass *known);

/* The azimuth that a point of a map stands for; NaN outside its compass. */
double compass_find_azimuth(box map, int x, int y);

#endif
