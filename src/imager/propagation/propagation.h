/* How sound gets from a point to each microphone: through air that moves as one, through a shear
 * layer, or in given times. A path is the travel time multiplied by the speed of sound. */
#ifndef BEAMCAM_PROPAGATION_H
#define BEAMCAM_PROPAGATION_H

#include "kernels/backend.h"
#include "src/imager/microphones.h"

typedef struct travel_times travel_times;

typedef struct {
    double speed_m_s, mach[3];
    shear_layer layer;
    const travel_times *given; /* or NULL */
    steering_form form;        /* how a path's length becomes the size of a weight */
} propagation;

/* Checks a configuration's air. Its `steering` must be a known one. */
bool propagation_resolve(propagation *air, const bc_config *config, const mic_set *mics,
                         bc_error *error);

/* Checks a point that a caller names. */
bool propagation_check_point(const double point_m[3], bc_error *error);

/* Fills the path r_m to each microphone, and returns the path to the origin. With given times, they
 * are the straight paths, which give the gains. */
double propagation_paths(const propagation *air, const mic_set *mics, const double point_m[3],
                         double *paths_m);

/* The same, and the size |w_m| of each steering weight. */
double propagation_weights(const propagation *air, const mic_set *mics, const double point_m[3],
                           double *amplitudes, double *paths_m);

/* Turns those paths into the ones that give the phases. */
void propagation_add_detours(const propagation *air, const double point_m[3], double *paths_m);

/* The most by which any sound can reach a microphone before or after the origin. */
double propagation_longest_delay_s(const propagation *air, const mic_set *mics);

/* Fills the parts of a plan that say how the kernels find these same paths. */
void propagation_describe(const propagation *air, const mic_set *mics, steer_spec *spec);

#endif
