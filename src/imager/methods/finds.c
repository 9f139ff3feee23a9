#include "src/imager/methods/finds.h"

#include "src/imager/focus/subgrid.h"

/* At this pitch no lobe rises above the grid by more than CLIMB_RISE. */
static const double search_pitch_rad = 1;
enum { SPOTS_ACROSS = 80 };

bool finds_prepare(solver *v, const setup *coarse, int n_rows, const float *pixels, bc_error *error)
{
    const int n_bins = v->s->band.count, width = v->s->points.width, height = v->s->points.height;
    v->finds = (find_list){n_rows, n_bins};
    v->finds.pixels = solver_alloc(v, pixels, (size_t)n_rows * n_bins);
    v->finds.powers = solver_alloc(v, NULL, (size_t)n_rows * n_bins);
    v->spot_radius = (width > height ? width : height) / SPOTS_ACROSS;
    v->grid = surface_create(v->e, coarse, n_bins, error);
    return v->grid != NULL;
}

bool finds_prepare_search(solver *v, peak_finder *finder, int n_rows, bc_error *error)
{
    finder->matrices = solver_alloc(v, NULL, solver_matrix_values(v));
    finder->heights = solver_alloc(v, NULL, v->s->band.count);
    setup *coarse = solver_copy_setup(v, error);
    if (!coarse)
        return false;
    if (v->s->config.sampling != BC_SAMPLING_EXACT) {
        subgrid_coarsen(coarse, search_pitch_rad, v->n_pixels);
        if ((double)focus_count(&coarse->points) * v->s->mics.count > SMALL_GRID_WEIGHTS)
            coarse->config.sampling = BC_SAMPLING_LATTICE;
    }
    return finds_prepare(v, coarse, n_rows, NULL, error) &&
           solver_plan_pixels(v, v->s, v->s->config.remove_diagonal, error);
}
