/* Delay and sum. Interpolation is linear and clipping is not, so they come in that order. */
#include "src/imager/methods/solver.h"

static const float lobe_share = 0.25118864F; /* 6 dB */
static const float power_share = 0.1F;

typedef struct {
    buffer *sum; /* over given frequencies, which are steered one at a time */
} das_state;

static bool prepare(solver *v, bc_error *error)
{
    das_state *self = v->state;
    v->grid = surface_create(v->e, v->s,
                             v->s->is_region          ? 1
                             : setup_parts_bins(v->s) ? v->s->band.count
                                                      : SURFACE_SUM,
                             error);
    if (v->grid && v->s->band.is_given)
        self->sum = solver_alloc(v, NULL, (size_t)v->grid->n_cols * v->grid->n_rows);
    return v->grid != NULL;
}

/* Leaves the sum of the band at the nodes, in the layer's `steered`. */
static lattice_layers steer_band(const solver *v, const pending_blocks *pending)
{
    const das_state *self = v->state;
    const backend *ops = v->e->ops;
    const surface_tier *all = v->grid->tiers;
    lattice_layers sum = all->layers;
    if (v->s->band.is_given) {
        const layer_curve same = {CURVE_SAME, .n_pixels = sum.n_cols * sum.n_rows};
        for (int bin = 0; bin < v->s->band.count; bin++) {
            const bin_run one = setup_run(v->s, bin, 1);
            ops->steer_matrices(all->plan, pending->matrices, one, sum.steered);
            v->ops->add_layers(v->e->dev, same, one, sum.steered, bin > 0, self->sum);
        }
        sum.steered = self->sum;
    } else if (pending->kind == PENDING_VECTORS) {
        ops->steer_vectors(all->plan, pending->spectra, pending->n_blocks, sum.steered);
    } else if (v->grid->lookup) {
        ops->steer_lookup(v->grid->lookup, pending->matrices, sum.steered);
    } else {
        ops->steer_matrices(all->plan, pending->matrices, (bin_run){0, v->s->band.count, false},
                            sum.steered);
    }
    return sum;
}

static void add_bins(const solver *v, bin_run bins, const buffer *layers, buffer *map)
{
    const engine *e = v->e;
    if (setup_clips_bins(v->s))
        e->ops->finish(e->dev, layers, bins.count, v->n_pixels, bins.first > 0, map, v->tops);
    else
        v->ops->add_layers(e->dev, (layer_curve){CURVE_SAME, .n_pixels = v->n_pixels}, bins, layers,
                           bins.first > 0, map);
}

static void queue(const solver *v, const pending_blocks *pending)
{
    const engine *e = v->e;
    if (!setup_parts_bins(v->s)) {
        lattice_layers sum = steer_band(v, pending);
        sum.expanded = v->map;
        e->ops->finish(e->dev, lattice_expand(e->dev, e->ops->multiply, &sum, 1), 1, v->n_pixels,
                       false, v->map, v->tops);
        return;
    }
    for (int first = 0; first < v->s->band.count; first += surface_run(v->grid, first).count) {
        const bin_run bins = surface_run(v->grid, first);
        buffer *layers = surface_steer(v->grid, pending->matrices, bins);
        add_bins(v, bins, layers, v->map);
        if (!v->reference.absorptions)
            continue;
        v->ops->refer_layers(e->dev, v->reference, 1, bins, layers);
        add_bins(v, bins, layers, v->referred);
    }
    if (!setup_clips_bins(v->s))
        e->ops->finish(e->dev, v->map, 1, v->n_pixels, false, v->map, v->tops);
}

static void queue_bin(void *context)
{
    region_bin *job = context;
    job->layer = surface_steer(job->part->grid, job->matrices, job->bin);
}

static void queue_source(void *context)
{
    region_bin *job = context;
    const surface *grid = job->part->grid;
    const surface_tier *tier = surface_find_tier(grid, job->bin);
    job->part->ops->steer_each(tier->plan, job->source, 1, job->bin, tier->layers.steered);
    job->layer = surface_expand(grid, job->bin);
}

/* Divides the map's sum over the main lobe of the unit source by that source's own. */
static double sum_lobe(const region_bin *job, int loudest, float source_top)
{
    double sum = 0, sum_of_source = 0;
    for (int pixel = 0; pixel < job->part->n_pixels; pixel++)
        if (job->is_inside[pixel] && job->of_source[pixel] >= lobe_share * source_top) {
            sum += job->values[pixel];
            sum_of_source += job->of_source[pixel];
        }
    return sum / sum_of_source * solver_find_gain(job, loudest);
}

/* The same, but each sum takes all the cells that come near its own top. */
static double sum_power(const region_bin *job, int loudest, float source_top)
{
    double sum = 0, sum_of_source = 0;
    for (int pixel = 0; pixel < job->part->n_pixels; pixel++) {
        if (!job->is_inside[pixel])
            continue;
        if (job->values[pixel] > power_share * job->values[loudest])
            sum += job->weights[pixel] * job->values[pixel] * solver_find_gain(job, pixel);
        if (job->of_source[pixel] > power_share * source_top)
            sum_of_source += job->weights[pixel] * job->of_source[pixel];
    }
    return sum / sum_of_source;
}

/* Compares the map with that of a unit source at its loudest pixel. */
static double measure_bin(region_bin *job)
{
    const solver *v = job->part;
    const setup *s = v->s;
    const int loudest = solver_fetch_layer(job, queue_bin, job->values);
    if (job->sums_power && !(job->values[loudest] > 0))
        return 0;
    if (v->n_pixels == 1)
        return job->values[0] * solver_find_gain(job, 0);
    double transfer[2 * BC_MAX_MICS] = {0};
    float source[2 * BC_MAX_MICS];
    setup_transfer(s, focus_pixel(&s->points, loudest), s->band.frequencies_hz[job->bin.first],
                   transfer);
    for (int i = 0; i < 2 * s->mics.count; i++)
        source[i] = (float)transfer[i];
    v->e->ops->upload(v->e->dev, job->source, source, (size_t)2 * s->mics.count);
    const float source_top = job->of_source[solver_fetch_layer(job, queue_source, job->of_source)];
    return (job->sums_power ? sum_power : sum_lobe)(job, loudest, source_top);
}

const method method_das = {
    .facts = {sizeof(bc_method_facts), "das", "delay and sum"},
    .is_linear = true,
    .state_size = sizeof(das_state),
    .prepare = prepare,
    .queue = queue,
    .measure_bin = measure_bin,
};
