/* The focus surface. A point on it has two coordinates, `across` and `up`: x and y in metres on a
 * plane, azimuth and elevation in radians on a sphere. */
#ifndef BEAMCAM_GRID_H
#define BEAMCAM_GRID_H

#include "kernels/backend.h"
#include "src/imager/setup.h"

typedef struct {
    double across, up;
} grid_point;

/* Checks the focus settings, and fills the setup's bounds. */
bool grid_resolve(setup *s, bc_error *error);

grid_point grid_pixel(const setup *s, int col, int row);
focus_col grid_col(const setup *s, double across);
focus_row grid_row(const setup *s, double up);

/* All but the power. */
bc_spot grid_spot(const setup *s, int col, int row);

/* The point within the bounds that is nearest to a position, and how far away it is. */
grid_point grid_nearest(const setup *s, const double position_m[3], double *distance_m);

steering_form grid_steering_form(const setup *s);

/* |w_m| and the path r_m, for each microphone. */
void grid_weights(const setup *s, grid_point point, double *amplitudes, double *paths_m);

/* What each microphone hears of a unit source at a point: the real and imaginary parts of a_m. */
void grid_transfer(const setup *s, grid_point point, double frequency_hz, float (*transfer)[2]);

#endif
