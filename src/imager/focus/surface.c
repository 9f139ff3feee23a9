#include "src/imager/focus/surface.h"

#include "src/imager/focus/lattice.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LAYERS = 128, MAX_LAYER_PIXELS = 1 << 22 };

bool surface_wants_exact(const engine *e, const setup *s)
{
    /* For one map, a GPU steers every pixel in less time than a lattice takes to plan. */
    if (s->config.sampling == BC_SAMPLING_AUTO)
        return s->config.average_s == 0 && strcmp(e->ops->name, "cuda") == 0;
    return s->config.sampling == BC_SAMPLING_EXACT;
}

static void alloc_buffers(surface *grid, const lattice *points)
{
    const engine *e = grid->e;
    const size_t n_layers = grid->n_layers, width = grid->width, height = grid->height;
    grid->steered = e->ops->alloc(e->dev, n_layers * grid->n_rows * grid->n_cols);
    if (!points->col_weights)
        return;
    grid->col_weights = engine_copy(e, points->col_weights, grid->n_cols * width);
    grid->row_weights = engine_copy(e, points->row_weights, height * grid->n_rows);
    grid->widened = e->ops->alloc(e->dev, n_layers * grid->n_rows * width);
    grid->expanded = e->ops->alloc(e->dev, n_layers * height * width);
}

static steer_spec describe(const setup *s, const lattice *points, bool remove_diagonal,
                           bc_precision precision)
{
    steer_spec spec = {
        .n_cols = points->n_cols,
        .n_rows = points->n_rows,
        .cols = points->cols,
        .rows = points->rows,
        .turns_per_m = (s->band.is_given ? 1 : s->band.bin_hz) / s->air.speed_m_s,
        .first_bin = setup_first_steered_bin(s),
        .n_bins = s->band.count,
        .remove_diagonal = remove_diagonal,
        .half = precision != BC_PRECISION_FLOAT,
        .unpadded = precision == BC_PRECISION_HALF_UNPADDED,
    };
    propagation_describe(&s->air, &s->mics, &spec);
    return spec;
}

steer_plan *surface_plan_pixels(const engine *e, const setup *s, bool remove_diagonal,
                                bc_error *error)
{
    lattice *points = lattice_create(s, true, error);
    if (!points)
        return NULL;
    const steer_spec spec = describe(s, points, remove_diagonal, BC_PRECISION_FLOAT);
    steer_plan *plan = e->ops->steer_create(e->dev, &spec);
    lattice_destroy(points);
    if (engine_wait(e, error))
        return plan;
    e->ops->steer_destroy(plan);
    return NULL;
}

/* Half precision is for many microphones at every pixel. A few microphones do not average its
 * rounding down to the limit, and interpolation would magnify it; neither would be faster. */
static bc_precision choose_precision(const engine *e, const setup *s, const lattice *points)
{
    return e->facts.has_half && s->mics.count > 8 && !points->col_weights ? s->config.precision
                                                                          : BC_PRECISION_FLOAT;
}

static bool may_look_up(const setup *s, const steer_spec *spec)
{
    return s->method->is_linear && !setup_clips_bins(s) && !s->band.is_given && !spec->half &&
           s->config.kernel != BC_KERNEL_MATRIX;
}

/* Costs are in multiply-adds. A frame's new blocks are steered themselves, or else summed into
 * matrices first. */
static void choose_kernels(surface *grid, const setup *s, const steer_spec *spec)
{
    const double n_mics = spec->n_mics,
                 n_weights = n_mics * spec->n_bins * spec->n_cols * spec->n_rows;
    const bool is_forced = s->config.kernel == BC_KERNEL_LOOKUP;
    double of_matrices = n_weights * (1.5 * n_mics + 8), cost = is_forced ? INFINITY : of_matrices;
    if (may_look_up(s, spec))
        grid->lookup = grid->e->ops->lookup_create(grid->e->dev, spec, &cost);
    if (grid->lookup)
        of_matrices = cost;
    const double n_entries = n_mics * n_mics / 2 * spec->n_bins;
    for (int n = 1;
         n <= BACKEND_MAX_BLOCKS && setup_averages_steered(s) && !(is_forced && grid->lookup); n++)
        if (n_weights * (4 * n + 6) < of_matrices + n_entries * (4 * n + 24))
            grid->most_vector_blocks = n;
}

static void prepare(surface *grid, const setup *s, const lattice *points, int n_layers_wanted)
{
    const int fitting = 1 + MAX_LAYER_PIXELS / focus_count(&s->points);
    grid->n_layers = setup_run(s, 0, (int)fmin(fmin(fitting, MAX_LAYERS), n_layers_wanted)).count;
    grid->precision = choose_precision(grid->e, s, points);
    const steer_spec spec = describe(s, points, s->config.remove_diagonal, grid->precision);
    choose_kernels(grid, s, &spec);
    if (!grid->lookup || grid->most_vector_blocks > 0)
        grid->plan = grid->e->ops->steer_create(grid->e->dev, &spec);
    alloc_buffers(grid, points);
}

surface *surface_create(const engine *e, const setup *s, int n_layers_wanted, bc_error *error)
{
    lattice *points = lattice_create(s, surface_wants_exact(e, s), error);
    if (!points)
        return NULL;
    surface *grid = allocate(sizeof *grid, error);
    if (grid) {
        *grid = (surface){e, points->n_cols, points->n_rows, s->points.width, s->points.height};
        prepare(grid, s, points, n_layers_wanted);
    }
    lattice_destroy(points);
    if (grid && engine_wait(e, error))
        return grid;
    surface_destroy(grid);
    return NULL;
}

void surface_destroy(surface *grid)
{
    if (!grid)
        return;
    const backend *ops = grid->e->ops;
    ops->steer_destroy(grid->plan);
    ops->lookup_destroy(grid->lookup);
    buffer *buffers[] = {grid->steered, grid->col_weights, grid->row_weights, grid->widened,
                         grid->expanded};
    for (size_t i = 0; i < sizeof buffers / sizeof(buffer *); i++)
        ops->free(buffers[i]);
    free(grid);
}

buffer *surface_expand(const surface *grid, buffer *steered, int n_layers)
{
    const engine *e = grid->e;
    if (!grid->expanded)
        return steered;
    e->ops->multiply(e->dev, (product_shape){1, n_layers * grid->n_rows, grid->n_cols, grid->width},
                     steered, grid->col_weights, grid->widened);
    e->ops->multiply(e->dev, (product_shape){n_layers, grid->height, grid->n_rows, grid->width},
                     grid->row_weights, grid->widened, grid->expanded);
    return grid->expanded;
}

buffer *surface_steer(const surface *grid, const buffer *matrices, bin_run bins)
{
    if (grid->lookup)
        grid->e->ops->steer_lookup(grid->lookup, matrices, grid->steered);
    else
        grid->e->ops->steer_matrices(grid->plan, matrices, bins, grid->steered);
    return surface_expand(grid, grid->steered, bins.layered ? bins.count : 1);
}
