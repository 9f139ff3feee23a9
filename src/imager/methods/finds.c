#include "src/imager/methods/finds.h"

#include "kernels/climb.h"
#include "src/imager/focus/lattice.h"
#include "src/imager/focus/subgrid.h"

/* At this pitch no lobe rises above the grid by more than CLIMB_RISE. */
static const double search_pitch_rad = 1;
/* A tenth of the beam's width. A solution gains nothing from more, and takes longer. */
static const double wanted_pitch_rad = 0.2 * M_PI;
static const double max_pitch_rad = M_PI, spot_pitches = 1.5;
enum { SPOTS_ACROSS = 80 };

bool finds_prepare(solver *v, const setup *coarse, int n_rows, const float *pixels, bc_error *error)
{
    const int n_bins = v->s->band.count, width = v->s->points.width, height = v->s->points.height;
    v->finds = (find_list){n_rows, n_bins};
    v->finds.pixels = solver_alloc(v, pixels, (size_t)n_rows * n_bins);
    v->finds.powers = solver_alloc(v, NULL, (size_t)n_rows * n_bins);
    if (focus_is_image(&v->s->points))
        v->spot_radius = (int)fmax(v->spot_radius, fmax(width, height) / SPOTS_ACROSS);
    v->grid = surface_create(v->e, coarse, n_bins, error);
    return v->grid != NULL;
}

bool finds_prepare_search(solver *v, peak_finder *finder, int n_rows, bc_error *error)
{
    finder->matrices = solver_alloc(v, NULL, setup_count_matrix_values(v->s));
    finder->heights = solver_alloc(v, NULL, v->s->band.count);
    setup *coarse = solver_copy_setup(v, error);
    if (!coarse)
        return false;
    if (v->s->config.sampling != BC_SAMPLING_EXACT && lattice_is_possible(v->s)) {
        subgrid_coarsen(coarse, search_pitch_rad, v->n_pixels);
        if ((double)focus_count(&coarse->points) * v->s->mics.count > SMALL_GRID_WEIGHTS)
            coarse->config.sampling = BC_SAMPLING_LATTICE;
    }
    return finds_prepare(v, coarse, n_rows, NULL, error) &&
           solver_plan_pixels(v, v->s, v->s->config.remove_diagonal, error);
}

setup *finds_choose_grid(solver *v, int max_points, bc_error *error)
{
    setup *coarse = solver_copy_setup(v, error);
    if (!coarse)
        return NULL;
    coarse->config.sampling = BC_SAMPLING_EXACT;
    if (v->n_pixels > max_points)
        subgrid_coarsen(coarse, wanted_pitch_rad, max_points);
    v->pitch_rad = subgrid_pitch_rad(coarse);
    /* A source between the points is shared among them, and one spot must hold them all. */
    const focus *map = &v->s->points;
    const double pitch = fmax((double)map->width / coarse->points.width,
                              (double)map->height / coarse->points.height);
    if (pitch > 1 && focus_is_image(map))
        v->spot_radius = (int)ceil(spot_pitches * pitch);
    return coarse;
}

int finds_nearest_pixel(const solver *v, int point)
{
    const focus *map = &v->s->points, *points = &v->own_setup->points;
    const int row = point / points->width;
    return focus_number(
        map, &(bc_spot){.col = climb_nearest(point % points->width, points->width, map->width),
                        .row = climb_nearest(row % points->height, points->height, map->height),
                        .slice = climb_nearest(row / points->height, points->depth, map->depth)});
}

bool finds_are_coarser(const solver *v)
{
    return v->pitch_rad > 0 && focus_count(&v->own_setup->points) < v->n_pixels;
}

static int count_least_pixels(int n_points, int n_pixels)
{
    return n_points < n_pixels ? 2 * n_pixels / n_points : 1;
}

/* A source is shared among the points round it, and a narrow region would miss some. */
bool finds_check_region(const solver *v, const bc_region *region, bc_error *error)
{
    const focus *map = &v->s->points, *points = &v->own_setup->points;
    const int sides[3] = {region->last_col - region->first_col + 1,
                          region->last_row - region->first_row + 1,
                          region->last_slice - region->first_slice + 1};
    const int least[3] = {count_least_pixels(points->width, map->width),
                          count_least_pixels(points->height, map->height),
                          count_least_pixels(points->depth, map->depth)};
    if (sides[0] >= least[0] && sides[1] >= least[1] && sides[2] >= least[2])
        return true;
    char given[FOCUS_SIZE_TEXT], wanted[FOCUS_SIZE_TEXT];
    return FAIL(error, BC_ERROR_SETTING,
                "a region of %s pixels could fall between %s's points; widen it to %s, or take a "
                "point with --at",
                focus_format_size(sides, map->depth > 1, given), v->s->method->facts.title,
                focus_format_size(least, map->depth > 1, wanted));
}

void finds_check_grid(const solver *v, notice_list *out)
{
    const focus *points = &v->own_setup->points;
    const char *title = v->s->method->facts.title;
    const double n_beams = v->pitch_rad / (2 * M_PI);
    char size[FOCUS_SIZE_TEXT];
    if (finds_are_coarser(v))
        notices_raise(out, NOTICE_COARSER_GRID,
                      "%s ran on a coarser grid of %s points, %.2f beam widths apart, and put each "
                      "result into the nearest pixel",
                      title,
                      focus_format_size((const int[]){points->width, points->height, points->depth},
                                        points->depth > 1, size),
                      n_beams);
    if (v->pitch_rad > max_pitch_rad)
        notices_raise(out, NOTICE_SPARSE_GRID,
                      "%s's points are %.2f beam widths apart, so a source between them reads "
                      "low; narrow the view or lower --band%s",
                      title, n_beams, finds_are_coarser(v) ? "" : ", or raise --size");
}
