/* Simulated sound with known truth. It shares no geometry with the imager but a shear layer's
 * paths, and so checks it. */
#ifndef BEAMCAM_SCENE_H
#define BEAMCAM_SCENE_H

#include "src/io/arrays/array.h"

enum { SCENE_MAX_SOURCES = 64 };

/* A point source that goes from `from_m` to `to_m` at an even speed, over the whole scene. */
typedef struct {
    double from_m[3], to_m[3];
    double level_db; /* SPL at the origin, wherever the source is */
    double tone_hz;  /* 0: white noise, flat up to 0.45 of the sample rate */
} scene_source;

typedef struct {
    int n_sources;
    scene_source sources[SCENE_MAX_SOURCES];
    double rate_hz, duration_s;
    double speed_m_s, mach[3];
    double noise_db; /* each microphone's own white noise; -INFINITY for none */
    uint64_t seed;
    bool has_layer; /* a shear layer at z = layer_m */
    double layer_m;
} scene_spec;

typedef struct scene scene;

/* Borrows the array until destroyed. */
scene *scene_create(const scene_spec *spec, const mic_array *array, bc_error *error);
void scene_destroy(scene *sim);

/* Pressures in pascals, [n_frames][n_mics]. A frame is the same whichever call makes it. */
bool scene_render(scene *sim, int64_t first_frame, int n_frames, float *samples, bc_error *error);

#endif
