/* How sound gets from a point to each microphone: in straight lines, through air that moves as one.
 * A path is the travel time multiplied by the speed of sound. */
#ifndef BEAMCAM_PROPAGATION_H
#define BEAMCAM_PROPAGATION_H

#include "kernels/backend.h"
#include "src/imager/microphones.h"

typedef struct {
    double speed_m_s, mach[3];
    steering_form form; /* how a path's length becomes the size of a weight */
} propagation;

/* Checks a configuration's air. Its `steering` must be a known one. */
bool propagation_resolve(propagation *air, const bc_config *config, bc_error *error);

/* Checks a point that a caller names. */
bool propagation_check_point(const double point_m[3], bc_error *error);

/* Fills the path r_m to each microphone, and returns the path to the origin. */
double propagation_paths(const propagation *air, const mic_set *mics, const double point_m[3],
                         double *paths_m);

/* The same, and the size |w_m| of each steering weight. */
double propagation_weights(const propagation *air, const mic_set *mics, const double point_m[3],
                           double *amplitudes, double *paths_m);

/* What each microphone hears of a unit source at a point: the real and imaginary parts of a_m. */
void propagation_transfer(const propagation *air, const mic_set *mics, const double point_m[3],
                          double frequency_hz, float (*transfer)[2]);

/* The most by which any sound can reach a microphone before or after the origin. */
double propagation_longest_delay_s(const propagation *air, const mic_set *mics);

/* Fills the parts of a plan that say how the kernels find these same paths. */
void propagation_describe(const propagation *air, const mic_set *mics, steer_spec *spec);

#endif
