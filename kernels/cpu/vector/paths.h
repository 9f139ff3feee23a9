/* What a shear layer or given delays make of some straight paths.
 * Work:  a lane is a path. The lanes of a batch take Newton's steps together, until all are done
 * Limit: roots and divisions */
#ifndef BEAMCAM_CPU_VECTOR_PATHS_H
#define BEAMCAM_CPU_VECTOR_PATHS_H

#include "kernels/cpu/vector/lanes.h"

enum { BEND_BATCH = 16 };

/* Some places, or with a step of 0, the same one over and over. */
typedef struct {
    const place *first;
    size_t step;
} place_run;

static void bend_batch(const shear *air, place_run from, place_run to, int count, double *paths_m)
{
    double spans[4][BEND_BATCH], searches[6][BEND_BATCH];
    for (int i = 0; i < BEND_BATCH; i++) {
        const place a = from.first[from.step * smaller(i, count - 1)],
                    b = to.first[to.step * smaller(i, count - 1)];
        /* A path that stays straight has a stand-in, which is soon done. */
        const shear_span span = shear_is_beyond(air->layer, a.z)
                                    ? shear_measure(air->layer, b.x - a.x, b.y - a.y, a.z, b.z)
                                    : (shear_span){0, 0, 1, 1};
        const shear_search start = shear_start(span);
        spans[0][i] = span.x_m, spans[1][i] = span.y_m;
        spans[2][i] = span.flow_m, spans[3][i] = span.still_m;
        searches[0][i] = start.x_m, searches[1][i] = start.y_m, searches[2][i] = start.length_m;
        searches[3][i] = start.step_x_m, searches[4][i] = start.step_y_m;
        searches[5][i] = start.hope_m;
    }
    const shear own = *air;
    for (int step = 0, n_open = 1; step < SHEAR_MAX_STEPS && n_open > 0; step++) {
        for (int i = 0; i < BEND_BATCH; i++) {
            const shear_search now =
                shear_step(&own, (shear_span){spans[0][i], spans[1][i], spans[2][i], spans[3][i]},
                           (shear_search){searches[0][i], searches[1][i], searches[2][i],
                                          searches[3][i], searches[4][i], searches[5][i]});
            searches[0][i] = now.x_m, searches[1][i] = now.y_m, searches[2][i] = now.length_m;
            searches[3][i] = now.step_x_m, searches[4][i] = now.step_y_m;
            searches[5][i] = now.hope_m;
        }
        n_open = 0;
        for (int i = 0; i < BEND_BATCH; i++)
            n_open += searches[5][i] > SHEAR_TOLERANCE_M;
    }
    for (int i = 0; i < count; i++)
        if (shear_is_beyond(air->layer, from.first[from.step * i].z))
            paths_m[i] = searches[2][i] > BACKEND_MIN_PATH_M ? searches[2][i] : BACKEND_MIN_PATH_M;
}

/* Replaces the straight paths that cross the layer, if there is one. */
static void bend_paths(const shear *air, place_run from, place_run to, int count, double *paths_m)
{
    for (int first = 0; air->layer.side != 0 && first < count; first += BEND_BATCH)
        bend_batch(air, (place_run){from.first + from.step * first, from.step},
                   (place_run){to.first + to.step * first, to.step},
                   smaller(BEND_BATCH, count - first), paths_m + first);
}

/* The paths that give some points' phases at a microphone: `paths_m` itself, or else `room`. */
static inline const double *find_delays(const steer_spec *spec, const int *points, int count, int m,
                                        const double *paths_m, double *room)
{
    if (!spec->delays_m)
        return paths_m;
    for (int i = 0; i < count; i++)
        room[i] = spec->delays_m[(size_t)points[i] * spec->n_mics + m];
    return room;
}

#endif
