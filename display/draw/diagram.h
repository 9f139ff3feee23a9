/* An array as seen from behind, with its channels, beside what it can resolve. */
#ifndef BEAMCAM_DIAGRAM_H
#define BEAMCAM_DIAGRAM_H

#include "display/draw/plot.h"

#include <stdio.h>

typedef struct {
    int n_mics;
    const double (*positions_m)[3];
    const int *channels; /* from 0 */
} array_view;

/* The two plots go on the right, and the first gives the page its title. Starts the canvas too. */
bool diagram_draw(canvas *sheet, const array_view *array, const plot plots[2], bc_error *error);

/* In letters. Returns false, and prints nothing, if the numbers would run into each other. */
bool diagram_print(FILE *file, const array_view *array);

#endif
