/* Setups with fewer points than a map has pixels.
 *
 * A grid's pitch is how far the band's top bin turns one microphone's phase against another's,
 * from a point to the next. The main lobe is about 2 pi wide, and nothing in a map is narrower. */
#ifndef BEAMCAM_SUBGRID_H
#define BEAMCAM_SUBGRID_H

#include "src/imager/setup.h"

/* It borrows the original's list, travel times and baseline. Freed by free(). */
setup *subgrid_copy(const setup *s, bc_error *error);

/* Within the same bounds, keeps enough points for a pitch, or as many of them as `max_points`
 * allows. A list keeps all its points. They are all steered, in float32. */
void subgrid_coarsen(setup *s, double pitch_rad, int max_points);

/* The pitch that each axis would have with only two points, were it everywhere as steep as at its
 * steepest. */
void subgrid_find_spans(const setup *s, double spans_rad[3]);

/* The largest of the axes'. That of a list is not known, and counts as 0. */
double subgrid_pitch_rad(const setup *s);

#endif
