/* Warnings: the ways in which a setup or its sound can give a plausible wrong map. */
#ifndef BEAMCAM_ADVICE_H
#define BEAMCAM_ADVICE_H

#include "src/imager/reading.h"

enum { ADVICE_MAX = 16, ADVICE_SIZE = 400 };

typedef struct {
    int count;
    const char *list[ADVICE_MAX + 1]; /* ends with NULL */
    char texts[ADVICE_MAX][ADVICE_SIZE];
} advice;

/* The gravest come first. */
void advice_gather(advice *out, const solver *v, const reading *r);

#endif
