/* What `map`, `spectrum` and `check` share: an average over the whole input. */
#ifndef BEAMCAM_AVERAGE_H
#define BEAMCAM_AVERAGE_H

#include "src/toolkit/maps/imaging.h"
#include "src/toolkit/maps/outside.h"

/* Starts as zeros. */
typedef struct {
    imaging job;
    char period[64]; /* what the average stands for, such as "0–2 s" */
    notice of_loss;
    lookout around;
} average;

/* Only takes in the whole input. */
bool average_hear(average *whole, bc_error *error);

/* Takes in the whole input, makes its map, and tells the session its notices. */
bool average_make(average *whole, bc_error *error);
/* Lets all go but the map, which mapping_keep has copied. */
void average_release(average *whole);
void average_close(average *whole);

#endif
