#include "src/imager/focus/surface.h"

#include "src/imager/focus/costs.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_LAYERS = 128, MAX_LAYER_PIXELS = 1 << 22 };
/* Of the top frequency, where each lower tier ends; and the multiply-adds that make tiers pay. */
static const double tier_shares[SURFACE_MAX_TIERS] = {1, 0.78, 0.56, 0.33},
                    least_tiered_cost = 1e10;

bool surface_wants_exact(const engine *e, const setup *s)
{
    /* For one map, a GPU steers every pixel in less time than a lattice takes to plan. */
    if (s->config.sampling == BC_SAMPLING_AUTO)
        return s->config.average_s == 0 && strcmp(e->ops->name, "cuda") == 0;
    return s->config.sampling == BC_SAMPLING_EXACT;
}

static int count_layers(const setup *s, int n_pixels, int n_wanted)
{
    const int fitting = 1 + MAX_LAYER_PIXELS / n_pixels;
    return setup_run(s, 0, (int)fmin(fmin(fitting, MAX_LAYERS), fmax(n_wanted, 1))).count;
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
        .delays_m = points->delays_m,
        .order = points->order,
    };
    propagation_describe(&s->air, &s->mics, &spec);
    return spec;
}

steer_plan *surface_plan_pixels(const engine *e, const setup *s, bool remove_diagonal,
                                bc_error *error)
{
    lattice *points = lattice_create(s, NULL, 0, error);
    if (!points)
        return NULL;
    steer_spec spec = describe(s, points, remove_diagonal, BC_PRECISION_FLOAT);
    spec.longest_run = 1;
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

static void add_tier(surface *grid, const lattice *points, steer_spec spec)
{
    const engine *e = grid->e;
    surface_tier *tier = &grid->tiers[grid->n_tiers++];
    tier->layers = (lattice_layers){points->n_cols, points->n_rows, grid->width, grid->height};
    if (!grid->lookup || grid->most_vector_blocks > 0)
        tier->plan = e->ops->steer_create(e->dev, &spec);
    if (!points->col_weights)
        return;
    tier->layers.col_weights =
        engine_copy(e, points->col_weights, (size_t)points->n_cols * grid->width);
    tier->layers.row_weights =
        engine_copy(e, points->row_weights, (size_t)grid->height * points->n_rows);
}

/* The count of the band's bins below a share of its top. */
static int count_lower_bins(const setup *s, double share)
{
    int count = 0;
    while (s->band.frequencies_hz[count] < share * band_top_hz(&s->band))
        count++;
    return count;
}

static bool add_lower_tiers(surface *grid, bc_error *error)
{
    const setup *s = grid->s;
    for (int end = s->band.count; grid->n_tiers < SURFACE_MAX_TIERS;) {
        const int first = count_lower_bins(s, tier_shares[grid->n_tiers]);
        if (first == 0 || first == end)
            return true;
        lattice *points =
            lattice_create(s, grid->e->threads, s->band.frequencies_hz[first - 1], error);
        if (!points)
            return false;
        steer_spec spec = describe(s, points, s->config.remove_diagonal, grid->precision);
        spec.longest_run = (int)fmin(grid->n_layers, first);
        grid->tiers[grid->n_tiers - 1].first_bin = end = first;
        add_tier(grid, points, spec);
        lattice_destroy(points);
    }
    return true;
}

/* A sum is interpolated straight into the map. */
static void alloc_layers(surface *grid, bool sums)
{
    const engine *e = grid->e;
    const size_t n_layers = grid->n_layers;
    size_t n_nodes = 0, n_rows = 0;
    for (const surface_tier *tier = grid->tiers; tier < grid->tiers + grid->n_tiers; tier++) {
        n_nodes = (size_t)fmax((double)n_nodes, tier->layers.n_cols * tier->layers.n_rows);
        n_rows = (size_t)fmax((double)n_rows, tier->layers.col_weights ? tier->layers.n_rows : 0);
    }
    buffer *steered = e->ops->alloc(e->dev, n_layers * n_nodes);
    buffer *widened = n_rows > 0 ? e->ops->alloc(e->dev, n_layers * n_rows * grid->width) : NULL;
    buffer *expanded =
        n_rows > 0 && !sums ? e->ops->alloc(e->dev, n_layers * grid->height * grid->width) : NULL;
    for (surface_tier *tier = grid->tiers; tier < grid->tiers + grid->n_tiers; tier++) {
        tier->layers.steered = steered;
        tier->layers.widened = widened;
        tier->layers.expanded = expanded;
    }
}

static bool prepare(surface *grid, const lattice *points, int n_layers_wanted, bc_error *error)
{
    const setup *s = grid->s;
    const bool sums = n_layers_wanted == SURFACE_SUM;
    grid->n_layers = count_layers(s, focus_count(&s->points), n_layers_wanted);
    grid->precision = choose_precision(grid->e, s, points);
    steer_spec spec = describe(s, points, s->config.remove_diagonal, grid->precision);
    spec.longest_run = sums && !s->band.is_given ? 0 : grid->n_layers;
    field_set fields = {0};
    const bool has_chosen =
        !sums || s->band.is_given || costs_choose_kernels(grid, points, &spec, &fields, error);
    if (has_chosen)
        add_tier(grid, points, spec);
    costs_end_fields(&fields);
    if (!has_chosen)
        return false;
    if (!sums && points->col_weights && costs_of_matrices(&spec) > least_tiered_cost &&
        !add_lower_tiers(grid, error))
        return false;
    alloc_layers(grid, sums);
    return engine_wait(grid->e, error);
}

surface *surface_create(const engine *e, const setup *s, int n_layers_wanted, bc_error *error)
{
    lattice *points =
        lattice_create(s, e->threads, surface_wants_exact(e, s) ? 0 : band_top_hz(&s->band), error);
    if (!points)
        return NULL;
    surface *grid = allocate(sizeof *grid, error);
    if (grid)
        *grid = (surface){
            e, s, points->n_cols, points->n_rows, s->points.width, focus_shape(&s->points).height};
    const bool is_ready = grid && prepare(grid, points, n_layers_wanted, error);
    lattice_destroy(points);
    if (is_ready)
        return grid;
    surface_destroy(grid);
    return NULL;
}

void surface_destroy(surface *grid)
{
    if (!grid)
        return;
    const backend *ops = grid->e->ops;
    device *dev = grid->e->dev;
    ops->lookup_destroy(grid->lookup);
    for (const surface_tier *tier = grid->tiers; tier < grid->tiers + grid->n_tiers; tier++) {
        ops->steer_destroy(tier->plan);
        ops->free(dev, tier->layers.col_weights);
        ops->free(dev, tier->layers.row_weights);
    }
    ops->free(dev, grid->tiers->layers.steered);
    ops->free(dev, grid->tiers->layers.widened);
    ops->free(dev, grid->tiers->layers.expanded);
    free(grid);
}

const surface_tier *surface_find_tier(const surface *grid, bin_run bins)
{
    const surface_tier *tier = grid->tiers;
    while (tier->first_bin > bins.first)
        tier++;
    return tier;
}

bin_run surface_run(const surface *grid, int first_bin)
{
    const surface_tier *tier = surface_find_tier(grid, (bin_run){first_bin});
    const int end = tier > grid->tiers ? tier[-1].first_bin : grid->s->band.count;
    return setup_run(grid->s, first_bin, (int)fmin(grid->n_layers, end - first_bin));
}

buffer *surface_expand(const surface *grid, bin_run bins)
{
    return lattice_expand(grid->e->dev, grid->e->ops->multiply,
                          &surface_find_tier(grid, bins)->layers, bins.count);
}

buffer *surface_steer(const surface *grid, const buffer *matrices, bin_run bins)
{
    const surface_tier *tier = surface_find_tier(grid, bins);
    grid->e->ops->steer_matrices(tier->plan, matrices, bins, tier->layers.steered);
    return surface_expand(grid, bins);
}
