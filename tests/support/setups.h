/* Seeded set-ups of every kind: arrays, views, bands, steering and flow. All lies in scratch
 * memory. */
#ifndef BEAMCAM_TESTS_SETUPS_H
#define BEAMCAM_TESTS_SETUPS_H

#include "src/io/arrays/array.h"
#include "tests/support/program.h"

enum { SETUPS_BLOCK = 256 };

const mic_array *setups_draw(rng_state *rng, const char *backend_name, bc_config *config);
float *setups_draw_sound(rng_state *rng, const mic_array *array, const bc_config *config);

/* `mic_power` gets the microphones' mean in the band. */
float *setups_map(bc_config config, bc_sampling sampling, const float *sound, bc_info *info,
                  double *mic_power);

#endif
