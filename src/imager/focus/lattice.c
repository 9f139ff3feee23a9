#include "src/imager/focus/lattice.h"

#include "src/imager/focus/neighbours.h"
#include "src/imager/focus/proof.h"

#include <stdlib.h>

bool lattice_is_possible(const setup *s)
{
    if (!focus_is_image(&s->points) || s->air.given)
        return false;
    if (s->points.kind->is_angular)
        return s->air.layer.side == 0 || s->points.distance_m < fabs(s->air.layer.z_m);
    bool has_side[2] = {false};
    focus_point corner;
    for (int i = 0; focus_sample(&s->points, 2, i, &corner); i++)
        has_side[setup_is_beyond_layer(s, corner)] = true;
    return !has_side[0] || !has_side[1];
}

/* In multiply-adds. */
static bool is_cheaper(const setup *s, const axis *across, const axis *up)
{
    const double per_point = s->band.count * s->mics.count * (1.5 * s->mics.count + 8);
    const double expansion = (double)up->n_nodes * across->n_pixels *
                             (across->n_nodes + up->n_pixels) *
                             (setup_parts_bins(s) || s->is_region ? s->band.count : 1);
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
    return a->is_up ? focus_pixel(&s->points, pixel * s->points.width).up
                    : focus_pixel(&s->points, pixel).across;
}

static double find_deep(const setup *s, int row)
{
    return s->points.depth > 1 ? focus_pixel(&s->points, row * s->points.width).deep
                               : nodes_find_deep(s);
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
            points->rows[j] =
                s->points.kind->row(&s->points, (focus_point){0, at, find_deep(s, j)});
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

static bool make_delays(const setup *s, lattice *points)
{
    const size_t n_mics = s->mics.count;
    points->delays_m = malloc(sizeof(double) * n_mics * focus_count(&s->points));
    for (int pixel = 0; points->delays_m && pixel < focus_count(&s->points); pixel++) {
        const focus_point point = focus_pixel(&s->points, pixel);
        double position_m[3], *delays_m = points->delays_m + pixel * n_mics;
        focus_position(&s->points, point, position_m);
        propagation_paths(&s->air, &s->mics, position_m, delays_m);
        travel_times_add_detours(s->air.given, point, delays_m);
    }
    return points->delays_m != NULL;
}

/* A region is steered bin by bin, and needs none. */
static bool make_order(const setup *s, lattice *points)
{
    if (focus_is_image(&s->points) || s->is_region || setup_parts_bins(s))
        return true;
    points->order = malloc(sizeof *points->order * focus_count(&s->points));
    if (points->order)
        neighbours_order(&s->points, points->order);
    return points->order != NULL;
}

static bool lay_out(const setup *s, thread_pool *threads, double top_hz, const lattice *target,
                    lattice *points)
{
    axis across = nodes_make_axis(s, false, target), up = nodes_make_axis(s, true, target);
    if (top_hz > 0 && lattice_is_possible(s) && !plan_axes(s, threads, top_hz, &across, &up))
        return false;
    points->n_cols = across.n_nodes;
    points->n_rows = up.n_nodes;
    points->cols = malloc(points->n_cols * sizeof *points->cols);
    points->rows = malloc(points->n_rows * sizeof *points->rows);
    points->across = malloc((points->n_cols + points->n_rows) * sizeof *points->across);
    if (!points->cols || !points->rows || !points->across)
        return false;
    points->up = points->across + points->n_cols;
    if (across.n_nodes < across.n_pixels || up.n_nodes < up.n_pixels) {
        points->col_weights = calloc((size_t)across.n_nodes * across.n_pixels, sizeof(float));
        points->row_weights = calloc((size_t)up.n_nodes * up.n_pixels, sizeof(float));
        if (!points->col_weights || !points->row_weights)
            return false;
    }
    lay_out_axis(s, &across, points, points->col_weights);
    lay_out_axis(s, &up, points, points->row_weights);
    return make_order(s, points) && (!s->air.given || make_delays(s, points));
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
    free(points->cols);
    free(points->rows);
    free(points->across);
    free(points->delays_m);
    free(points->order);
    free(points->col_weights);
    free(points->row_weights);
    free(points);
}
