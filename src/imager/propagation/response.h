/* The array's response: what delay and sum shows at one point of a source at another. A map's side
 * lobes, grating lobes and mirror images are all judged by it. */
#ifndef BEAMCAM_RESPONSE_H
#define BEAMCAM_RESPONSE_H

#include "src/imager/setup.h"

/* Fills a share for each of the band's bins, of what the source shows at its own place. Without the
 * diagonal a share may be negative. */
void response_find(const setup *s, const double source_m[3], const double at_m[3], double *shares);

/* Whether sound from two points reaches the microphones with the same delays, to half a period of
 * the band's top bin. A grating lobe's delays differ by whole periods. */
bool response_has_same_delays(const setup *s, const double one_m[3], const double other_m[3]);

#endif
