#include "src/imager/focus/subgrid.h"

#include "src/imager/focus/focus.h"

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

void subgrid_crop(setup *s, const bc_region *region)
{
    const grid_point low = grid_pixel(s, region->first_col, region->last_row);
    const grid_point high = grid_pixel(s, region->last_col, region->first_row);
    s->across[0] = low.across, s->across[1] = high.across;
    s->up[0] = low.up, s->up[1] = high.up;
    s->config.width = region->last_col - region->first_col + 1;
    s->config.height = region->last_row - region->first_row + 1;
}

/* Close to the array the amplitudes change quickly too, and that counts like a phase. */
static void probe(const setup *s, grid_point at, double spans_rad[2])
{
    static const double step = 1e-3; /* of an axis */
    double amplitudes[2][BC_MAX_MICS], paths_m[2][BC_MAX_MICS];
    grid_weights(s, at, amplitudes[0], paths_m[0]);
    for (int axis = 0; axis < 2; axis++) {
        const grid_point next = {at.across + (axis ? 0 : step * (s->across[1] - s->across[0])),
                                 at.up + (axis ? step * (s->up[1] - s->up[0]) : 0)};
        grid_weights(s, next, amplitudes[1], paths_m[1]);
        double least_m = INFINITY, most_m = -INFINITY, swell = 0;
        for (int m = 0; m < s->n_mics; m++) {
            const double change_m = paths_m[1][m] - paths_m[0][m];
            const double growth = fabs(amplitudes[1][m] / amplitudes[0][m] - 1);
            least_m = change_m < least_m ? change_m : least_m;
            most_m = change_m > most_m ? change_m : most_m;
            swell = growth > swell ? growth : swell;
        }
        const double turns = (most_m - least_m) * setup_top_hz(s) / s->config.speed_m_s;
        spans_rad[axis] = fmax(spans_rad[axis], (2 * M_PI * turns + 2 * swell) / step);
    }
}

/* The pitch that each axis would have with only two points, were it everywhere as steep as at its
 * steepest: that is sought all over, and where the surface comes closest to each microphone. */
static void find_spans(const setup *s, double spans_rad[2])
{
    spans_rad[0] = spans_rad[1] = 0;
    for (int i = 0; i < N_PROBES * N_PROBES; i++)
        probe(s,
              grid_pixel(s, i % N_PROBES * (s->config.width - 1) / (N_PROBES - 1),
                         i / N_PROBES * (s->config.height - 1) / (N_PROBES - 1)),
              spans_rad);
    for (int m = 0; m < s->n_mics; m++) {
        double distance_m;
        probe(s, grid_nearest(s, s->mics_m[m], &distance_m), spans_rad);
    }
}

void subgrid_coarsen(setup *s, double pitch_rad, int max_points)
{
    bc_config *c = &s->config;
    double spans_rad[2];
    find_spans(s, spans_rad);
    c->width = (int)fmin(c->width, fmax(LEAST_POINTS, 1 + ceil(spans_rad[0] / pitch_rad)));
    c->height = (int)fmin(c->height, fmax(LEAST_POINTS, 1 + ceil(spans_rad[1] / pitch_rad)));
    if (c->width * c->height > max_points) {
        c->height = (int)fmax(fmin(c->height, 2),
                              round(c->height * sqrt((double)max_points / c->width / c->height)));
        c->width = (int)fmin(c->width, fmax(2, floor((double)max_points / c->height)));
        c->height = (int)fmin(c->height, floor((double)max_points / c->width));
    }
    c->sampling = BC_SAMPLING_EXACT;
    c->precision = BC_PRECISION_FLOAT;
}

double subgrid_pitch_rad(const setup *s)
{
    double spans_rad[2];
    find_spans(s, spans_rad);
    return fmax(s->config.width > 1 ? spans_rad[0] / (s->config.width - 1) : 0,
                s->config.height > 1 ? spans_rad[1] / (s->config.height - 1) : 0);
}
