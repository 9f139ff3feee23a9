/* Levels against frequency, for a report. */
#ifndef BEAMCAM_PLOT_H
#define BEAMCAM_PLOT_H

#include "display/draw/canvas.h"

typedef struct {
    const char *name;
    const double *levels_db; /* [n_rows]; -INFINITY for no power */
    double total_db;
} plot_curve;

typedef struct {
    const char *title, *caption;
    const char *const *warnings; /* ends with NULL */
    const char *level_name;
    bool has_bands; /* rows are bands, drawn as steps of one width; else lines on a linear axis */
    int n_rows;
    const double *frequencies_hz;
    int n_curves;
    const plot_curve *curves;
    bool starts_at_zero; /* the values are no levels, and all are shown */
} plot;

/* Starts the canvas too. */
bool plot_draw(canvas *sheet, const plot *content, bc_error *error);

/* Its parts, for other figures: the curves with their axes, and the colour of each. */
void plot_draw_curves(canvas *sheet, box area, const plot *content);
uint32_t plot_colour(int curve);

#endif
