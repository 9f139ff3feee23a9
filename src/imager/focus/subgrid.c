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
static void probe(const setup *s, focus_point at, double spans_rad[3])
{
    static const double step = 1e-3; /* of an axis */
    const focus *points = &s->points;
    double amplitudes[2][BC_MAX_MICS], paths_m[2][BC_MAX_MICS];
    setup_weights(s, at, amplitudes[0], paths_m[0]);
    for (int axis = 0; axis < 2 + (points->depth > 1); axis++) {
        const focus_point next = {
            at.across + (axis == 0) * step * (points->across[1] - points->across[0]),
            at.up + (axis == 1) * step * (points->up[1] - points->up[0]),
            at.deep + (axis == 2) * step * (points->deep[1] - points->deep[0])};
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

/* The steepest place is sought all over, and where the focus comes closest to each microphone. */
void subgrid_find_spans(const setup *s, double spans_rad[3])
{
    spans_rad[0] = spans_rad[1] = spans_rad[2] = 0;
    if (s->points.kind->is_list)
        return;
    focus_point point;
    for (int i = 0; focus_sample(&s->points, N_PROBES, i, &point); i++)
        probe(s, point, spans_rad);
    for (int m = 0; m < s->mics.count; m++) {
        double distance_m;
        probe(s, focus_nearest(&s->points, s->mics.positions_m[m], &distance_m), spans_rad);
    }
}

static int count_needed(int n_pixels, double span_rad, double pitch_rad)
{
    return (int)fmin(n_pixels, fmax(LEAST_POINTS, 1 + ceil(span_rad / pitch_rad)));
}

/* Every axis gives up about the same share. */
static void shrink(focus *points, int max_points)
{
    if (points->depth > 1) {
        points->depth =
            (int)fmax(2, round(points->depth * cbrt((double)max_points / focus_count(points))));
        max_points /= points->depth;
    }
    if (points->width * points->height <= max_points)
        return;
    points->height = (int)fmax(
        fmin(points->height, 2),
        round(points->height * sqrt((double)max_points / points->width / points->height)));
    points->width = (int)fmin(points->width, fmax(2, floor((double)max_points / points->height)));
    points->height = (int)fmin(points->height, floor((double)max_points / points->width));
}

void subgrid_coarsen(setup *s, double pitch_rad, int max_points)
{
    focus *points = &s->points;
    s->config.sampling = BC_SAMPLING_EXACT;
    s->config.precision = BC_PRECISION_FLOAT;
    if (points->kind->is_list)
        return;
    double spans_rad[3];
    subgrid_find_spans(s, spans_rad);
    points->width = count_needed(points->width, spans_rad[0], pitch_rad);
    points->height = count_needed(points->height, spans_rad[1], pitch_rad);
    points->depth = count_needed(points->depth, spans_rad[2], pitch_rad);
    if (focus_count(points) > max_points)
        shrink(points, max_points);
}

double subgrid_pitch_rad(const setup *s)
{
    const int counts[3] = {s->points.width, s->points.height, s->points.depth};
    double spans_rad[3], pitch_rad = 0;
    subgrid_find_spans(s, spans_rad);
    for (int axis = 0; axis < 3; axis++)
        if (counts[axis] > 1)
            pitch_rad = fmax(pitch_rad, spans_rad[axis] / (counts[axis] - 1));
    return pitch_rad;
}
