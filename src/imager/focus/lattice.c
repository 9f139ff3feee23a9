#include "src/imager/focus/lattice.h"

#include "src/imager/focus/proof.h"

#include <stdlib.h>

/* In multiply-adds. */
static bool is_cheaper(const setup *s, const axis *across, const axis *up)
{
    const double per_point = s->band.count * s->mics.count * (1.5 * s->mics.count + 8);
    const double expansion =
        (double)up->n_nodes * across->n_pixels * (across->n_nodes + up->n_pixels) *
        (setup_clips_bins(s) || !s->method->is_linear || s->is_region ? s->band.count : 1);
    return across->n_nodes <= MAX_NODES && up->n_nodes <= MAX_NODES &&
           per_point * across->n_nodes * up->n_nodes + expansion <
               per_point * across->n_pixels * up->n_pixels;
}

/* Leaves both axes with their pixels where a lattice does not pay. */
static bool plan_axes(const setup *s, thread_pool *threads, double top_hz, axis *across, axis *up)
{
    const bool has_memory = proof_count_nodes(s, threads, top_hz, across, up);
    if (!across->targets && !is_cheaper(s, across, up)) {
        across->n_nodes = across->n_pixels;
        up->n_nodes = up->n_pixels;
    }
    return has_memory;
}

static double pixel_coordinate(const setup *s, const axis *a, int pixel)
{
    if (a->targets)
        return a->targets[pixel];
    return a->is_up ? focus_pixel(&s->points, 0, pixel).up
                    : focus_pixel(&s->points, pixel, 0).across;
}

/* `weights` is zeros, or NULL. */
static void lay_out_axis(const setup *s, const axis *a, lattice *points, float *weights)
{
    const bool on_pixels = a->n_nodes == a->n_pixels;
    node_set nodes;
    nodes_place(&nodes, on_pixels ? 0 : a->n_nodes);
    for (int j = 0; j < a->n_nodes; j++) {
        const double at = on_pixels ? pixel_coordinate(s, a, j) : nodes_coordinate(a, nodes.at[j]);
        (a->is_up ? points->up : points->across)[j] = at;
        if (a->is_up)
            points->rows[j] = s->points.kind->row(&s->points, at);
        else
            points->cols[j] = s->points.kind->col(&s->points, at);
    }
    for (int pixel = 0; weights && pixel < a->n_pixels; pixel++) {
        double of_pixel[MAX_NODES];
        if (on_pixels) {
            weights[pixel * a->n_pixels + pixel] = 1;
            continue;
        }
        const double angle = nodes_angle(a, pixel_coordinate(s, a, pixel));
        nodes_weigh(&nodes, (angle - a->mid_angle) / a->half_angle, of_pixel);
        for (int j = 0; j < nodes.count; j++)
            weights[a->is_up ? pixel * a->n_nodes + j : j * a->n_pixels + pixel] =
                (float)of_pixel[j];
    }
}

static bool lay_out(const setup *s, thread_pool *threads, double top_hz, const lattice *target,
                    lattice *points)
{
    axis across = nodes_make_axis(s, false, target), up = nodes_make_axis(s, true, target);
    if (top_hz > 0 && !plan_axes(s, threads, top_hz, &across, &up))
        return false;
    points->n_cols = across.n_nodes;
    points->n_rows = up.n_nodes;
    if (across.n_nodes < across.n_pixels || up.n_nodes < up.n_pixels) {
        points->col_weights = calloc((size_t)across.n_nodes * across.n_pixels, sizeof(float));
        points->row_weights = calloc((size_t)up.n_nodes * up.n_pixels, sizeof(float));
        if (!points->col_weights || !points->row_weights)
            return false;
    }
    lay_out_axis(s, &across, points, points->col_weights);
    lay_out_axis(s, &up, points, points->row_weights);
    return true;
}

lattice *lattice_create_for_field(const setup *s, thread_pool *threads, double top_hz,
                                  const lattice *target, bc_error *error)
{
    lattice *points = calloc(1, sizeof *points);
    if (points && lay_out(s, threads, top_hz, target, points))
        return points;
    lattice_destroy(points);
    (void)FAIL_MEMORY(error);
    return NULL;
}

lattice *lattice_create(const setup *s, thread_pool *threads, double top_hz, bc_error *error)
{
    return lattice_create_for_field(s, threads, top_hz, NULL, error);
}

void lattice_destroy(lattice *points)
{
    if (!points)
        return;
    free(points->col_weights);
    free(points->row_weights);
    free(points);
}
