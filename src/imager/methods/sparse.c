/* Orthogonal, CLEAN-SC and DAMAS: each lists its finds, which lie in single pixels.
 *
 * The first two ask again and again for a map's greatest pixel. They keep that map only on a search
 * grid, from which kernels/climb.h finds the pixel. DAMAS solves for the points of a grid. */
#include "kernels/climb.h"
#include "src/imager/focus/subgrid.h"
#include "src/imager/methods/solver.h"

#include <stdlib.h>

/* At this pitch no lobe rises above the grid by more than CLIMB_RISE. */
static const double search_pitch_rad = 1;
/* A tenth of the beam's width. DAMAS gains nothing from more, and needs more sweeps for it. */
static const double damas_pitch_rad = 0.2 * M_PI, damas_spot_pitches = 1.5;
enum { SPOTS_ACROSS = 80, MAX_SPREAD_VALUES = 1 << 26 };

static bool make_finds(solver *v, int n_rows, const float *pixels, bc_error *error)
{
    const bc_config *c = &v->s->config;
    const size_t count = (size_t)n_rows * v->s->n_bins;
    v->finds = (find_list){n_rows, v->s->n_bins};
    v->finds.pixels = solver_alloc(v, pixels, count);
    v->finds.powers = solver_alloc(v, NULL, count);
    v->spot_radius = (c->width > c->height ? c->width : c->height) / SPOTS_ACROSS;
    v->grid = surface_create(v->e, v->coarse, v->s->n_bins, error);
    return v->grid != NULL;
}

static bool prepare_search(solver *v, int n_rows, bc_error *error)
{
    v->matrices = solver_alloc(v, NULL, solver_matrix_values(v));
    v->heights = solver_alloc(v, NULL, v->s->n_bins);
    v->coarse = subgrid_copy(v->s, error);
    if (v->coarse && v->s->config.sampling != BC_SAMPLING_EXACT)
        subgrid_coarsen(v->coarse, search_pitch_rad, v->n_pixels);
    return v->coarse && make_finds(v, n_rows, NULL, error) &&
           (v->second_plan = surface_plan_pixels(v->e, v->s, v->s->config.remove_diagonal, error));
}

static void find_peak(const solver *v, bin_run bins, search_step step)
{
    v->ops->find_peak(v->second_plan, v->matrices, bins,
                      (search_grid){v->grid->n_cols, v->grid->n_rows, v->grid->steered}, step);
}

static bool prepare_orthogonal(solver *v, bc_error *error)
{
    solver_make_modes(v);
    return prepare_search(v, v->s->config.n_sources, error);
}

static void queue_orthogonal(const solver *v, const news *taken)
{
    v->ops->decompose(v->eigen, taken->matrices, v->modes);
    for (int row = 0; row < v->finds.n_rows; row++) {
        const mode_filter one_mode = {v->s->n_mics - 1 - row, 1, .drops_noise = true,
                                      .factor = 1.0 / v->s->n_mics};
        v->ops->compose(v->e->dev, v->modes, one_mode, v->matrices, v->finds.powers, row);
        for (int first = 0; first < v->s->n_bins; first += v->grid->n_layers) {
            const bin_run bins = setup_run(v->s, first, v->grid->n_layers);
            surface_steer(v->grid, v->matrices, bins);
            find_peak(v, bins, (search_step){v->finds, row, v->heights, false});
        }
    }
}

static bool prepare_clean_sc(solver *v, bc_error *error)
{
    if (!prepare_search(v, v->s->config.n_iterations, error))
        return false;
    v->vectors = solver_alloc(v, NULL, (size_t)2 * v->grid->n_layers * v->s->n_mics);
    return true;
}

static void queue_clean_sc(const solver *v, const news *taken)
{
    v->ops->weigh(v->e->dev, (matrix_stack){v->s->n_bins, v->s->n_mics}, NULL, false,
                  taken->matrices, v->matrices);
    for (int first = 0; first < v->s->n_bins; first += v->grid->n_layers) {
        const bin_run bins = setup_run(v->s, first, v->grid->n_layers);
        surface_steer(v->grid, v->matrices, bins);
        for (int row = 0; row < v->finds.n_rows; row++) {
            const search_step step = {v->finds, row, v->heights, row > 0};
            if (row > 0)
                v->ops->steer_each(v->grid->plan, v->vectors, 1, bins, true, v->grid->steered);
            find_peak(v, bins, step);
            v->ops->clean_step(v->second_plan, step, bins, v->s->config.damping, v->matrices,
                               v->vectors);
        }
    }
}

/* Each of its points has a row of finds, at the nearest pixel. */
static bool make_damas_finds(solver *v, bc_error *error)
{
    const bc_config *c = &v->s->config, *points = &v->coarse->config;
    const size_t n_bins = v->s->n_bins;
    float *pixels = malloc(sizeof *pixels * points->width * points->height * n_bins);
    if (!pixels)
        return FAIL_MEMORY(error);
    for (int point = 0; point < points->width * points->height; point++) {
        const int pixel =
            climb_nearest(point / points->width, points->height, c->height) * c->width +
            climb_nearest(point % points->width, points->width, c->width);
        for (size_t bin = 0; bin < n_bins; bin++)
            pixels[point * n_bins + bin] = (float)pixel;
    }
    const bool is_made = make_finds(v, points->width * points->height, pixels, error);
    free(pixels);
    return is_made;
}

static bool prepare_damas(solver *v, bc_error *error)
{
    const bc_config *c = &v->s->config;
    v->coarse = subgrid_copy(v->s, error);
    if (!v->coarse)
        return false;
    v->coarse->config.sampling = BC_SAMPLING_EXACT;
    if (v->n_pixels > DAMAS_MAX_POINTS)
        subgrid_coarsen(v->coarse, damas_pitch_rad, DAMAS_MAX_POINTS);
    v->pitch_rad = subgrid_pitch_rad(v->coarse);
    if (!make_damas_finds(v, error))
        return false;
    const size_t n_points = v->finds.n_rows;
    /* A source between the points is shared among them, and one spot must hold them all. */
    const double pitch =
        fmax((double)c->width / v->grid->n_cols, (double)c->height / v->grid->n_rows);
    v->spot_radius = (int)fmax(v->spot_radius, pitch > 1 ? ceil(damas_spot_pitches * pitch) : 0);
    v->n_spread_bins =
        (int)fmin(v->grid->n_layers, floor(MAX_SPREAD_VALUES / pow((double)n_points, 2)));
    v->vectors = solver_alloc(v, NULL, 2 * n_points * v->s->n_mics * v->n_spread_bins);
    v->spreads = solver_alloc(v, NULL, n_points * n_points * v->n_spread_bins);
    v->second_plan = surface_plan_pixels(v->e, v->coarse, false, error);
    return v->second_plan != NULL;
}

static void queue_damas(const solver *v, const news *taken)
{
    const sweep_shape shape = {v->grid->n_cols, v->grid->n_rows, v->s->config.n_iterations};
    for (int first = 0; first < v->s->n_bins; first += v->n_spread_bins) {
        const bin_run bins = setup_run(v->s, first, v->n_spread_bins);
        v->ops->transfer(v->second_plan, bins, v->vectors);
        v->ops->steer_each(v->second_plan, v->vectors, v->finds.n_rows, bins, false, v->spreads);
        v->ops->sweep(v->e->dev, shape, bins, surface_steer(v->grid, taken->matrices, bins),
                      v->spreads, v->finds);
    }
}

const method method_orthogonal = {prepare_orthogonal, queue_orthogonal};
const method method_clean_sc = {prepare_clean_sc, queue_clean_sc};
const method method_damas = {prepare_damas, queue_damas};
