/* The estimate counts multiply-adds at the pace of the matrix kernel. It need only be right within
 * a factor of two or so, since near the limit both back ends take about as long. */
#include "src/imager/effort.h"

#include "kernels/backends.h"
#include "src/imager/focus/lattice.h"
#include "src/imager/focus/subgrid.h"

static const double cuda_start_s = 0.4;
/* Of a core, for each lane of its vectors; and how much each further thread adds. */
static const double lane_rate = 3e9, thread_exponent = 0.6;
static const double butterfly_s = 0.6e-9, mics_a_thread = 8;
/* A lattice has about one node for so many radians, and a few more. */
static const double node_rad = 2, spare_nodes = 7;

/* Reading and transforming gain little from wide vectors, and a thread takes several microphones.
 */
static double estimate_transforms_s(const setup *s, double n_blocks, int n_threads)
{
    const double n_busy = fmin(n_threads, ceil(s->mics.count / mics_a_thread));
    return n_blocks * s->mics.count * s->config.block * log2(s->config.block) * butterfly_s /
           pow(n_busy, 0.8);
}

static double count_update(const setup *s)
{
    const double n_mics = s->mics.count, n_bins = s->band.count, n_pixels = focus_count(&s->points);
    double spans_rad[3];
    subgrid_find_spans(s, spans_rad);
    const double n_cols = fmin(s->points.width, spans_rad[0] / node_rad + spare_nodes);
    const double n_rows = fmin(s->points.height, spans_rad[1] / node_rad + spare_nodes);
    const double n_points = s->config.sampling == BC_SAMPLING_EXACT || !lattice_is_possible(s)
                                ? n_pixels
                                : n_cols * n_rows;
    const double of_matrices = n_points * n_bins * n_mics * (1.5 * n_mics + 8),
                 of_layer = n_pixels * (n_rows + 30);
    if (!setup_parts_bins(s))
        return of_layer +
               fmin(of_matrices, s->band.is_given ? INFINITY : 15 * n_points * n_mics * n_mics);
    const double of_modes = s->method->is_linear ? 0 : 100 * n_bins * pow(n_mics, 3);
    return 2 * of_matrices + n_bins * of_layer + of_modes + 10 * n_bins * s->method->extra_values;
}

bool effort_is_short(const setup *s, int n_threads)
{
    const bc_config *c = &s->config;
    if (c->n_expected_updates <= 0 || (c->n_expected_frames <= 0 && !s->band.is_given))
        return false;
    const double rate = lane_rate * backend_cpu_count_lanes() * pow(n_threads, thread_exponent);
    const double n_blocks = s->band.is_given ? 0 : (double)c->n_expected_frames / s->hop;
    const double of_matrices = 3 * n_blocks * pow(s->mics.count, 2) * s->band.count;
    const double transforms_s = n_blocks > 0 ? estimate_transforms_s(s, n_blocks, n_threads) : 0;
    return transforms_s + (of_matrices + (double)c->n_expected_updates * count_update(s)) / rate <
           cuda_start_s;
}
