/* What `map` and `spectrum` share: one map, averaged over the whole input. */
#ifndef BEAMCAM_AVERAGE_H
#define BEAMCAM_AVERAGE_H

#include "src/cli/imaging.h"
#include "src/cli/survey.h"

typedef struct {
    char period[64];  /* what the average stands for, such as "0–2 s" */
    char of_loss[64]; /* these two are warnings, or "" */
    char of_outside[SURVEY_WARNING_SIZE];
} average;

/* Only takes in the whole input. */
bool average_hear(imaging *job, average *result, bc_error *error);

/* Takes in the whole input, updates the job, and prints its warnings, which borrow from `result`.
 */
bool average_make(imaging *job, average *result, bc_error *error);

#endif
