#include "src/imager/focus/subgrid.h"

#include <stdlib.h>
#include <string.h>

enum { N_PROBES = 13, LEAST_POINTS = 12 };

setup *subgrid_copy(const setup *s, bc_error *error)
{
    setup *copy = malloc(sizeof *copy);
    if (copy)
        return memcpy(copy, s, sizeof *copy);
    (void)FAIL_MEMORY(error);
    return NULL;
}

/* Close to the array the amplitudes change quickly too, and that counts like a phase. */
static void probe(const setup *s, focus_point at, double spans_rad[2])
{
    static const double step = 1e-3; /* of an axis */
    double amplitudes[2][BC_MAX_MICS], paths_m[2][BC_MAX_MICS];
    setup_weights(s, at, amplitudes[0], paths_m[0]);
    for (int axis = 0; axis < 2; axis++) {
        const focus_point next = {
            at.across + (axis ? 0 : step * (s->points.across[1] - s->points.across[0])),
            at.up + (axis ? step * (s->points.up[1] - s->points.up[0]) : 0)};
        setup_weights(s, next, amplitudes[1], paths_m[1]);
        double least_m = INFINITY, most_m = -INFINITY, swell = 0;
        for (int m = 0; m < s->mics.count; m++) {
            const double change_m = paths_m[1][m] - paths_m[0][m];
            const double growth = fabs(amplitudes[1][m] / amplitudes[0][m] - 1);
            least_m = change_m < least_m ? change_m : least_m;
            most_m = change_m > most_m ? change_m : most_m;
            swell = growth > swell ? growth : swell;
        }
        const double turns = (most_m - least_m) * band_top_hz(&s->band) / s->air.speed_m_s;
        spans_rad[axis] = fmax(spans_rad[axis], (2 * M_PI * turns + 2 * swell) / step);
    }
}

/* The steepest place is sought all over, and where the surface comes closest to each microphone. */
void subgrid_find_spans(const setup *s, double spans_rad[2])
{
    spans_rad[0] = spans_rad[1] = 0;
    for (int i = 0; i < N_PROBES * N_PROBES; i++)
        probe(s,
              focus_pixel(&s->points, i % N_PROBES * (s->points.width - 1) / (N_PROBES - 1),
                          i / N_PROBES * (s->points.height - 1) / (N_PROBES - 1)),
              spans_rad);
    for (int m = 0; m < s->mics.count; m++) {
        double distance_m;
        probe(s, focus_nearest(&s->points, s->mics.positions_m[m], &distance_m), spans_rad);
    }
}

void subgrid_coarsen(setup *s, double pitch_rad, int max_points)
{
    focus *points = &s->points;
    double spans_rad[2];
    subgrid_find_spans(s, spans_rad);
    points->width =
        (int)fmin(points->width, fmax(LEAST_POINTS, 1 + ceil(spans_rad[0] / pitch_rad)));
    points->height =
        (int)fmin(points->height, fmax(LEAST_POINTS, 1 + ceil(spans_rad[1] / pitch_rad)));
    if (points->width * points->height > max_points) {
        points->height = (int)fmax(
            fmin(points->height, 2),
            round(points->height * sqrt((double)max_points / points->width / points->height)));
        points->width =
            (int)fmin(points->width, fmax(2, floor((double)max_points / points->height)));
        points->height = (int)fmin(points->height, floor((double)max_points / points->width));
    }
    s->config.sampling = BC_SAMPLING_EXACT;
    s->config.precision = BC_PRECISION_FLOAT;
}

double subgrid_pitch_rad(const setup *s)
{
    double spans_rad[2];
    subgrid_find_spans(s, spans_rad);
    return fmax(s->points.width > 1 ? spans_rad[0] / (s->points.width - 1) : 0,
                s->points.height > 1 ? spans_rad[1] / (s->points.height - 1) : 0);
}
