#include "src/imager/mapper.h"

#include "src/imager/lattice.h"

#include <stdlib.h>
#include <string.h>

/* Clipping each bin needs each bin's map: this many bins and pixels at a time, at most. */
enum { MAX_LAYERS = 128, MAX_LAYER_PIXELS = 1 << 22 };

struct mapper {
    const engine *e;
    int n_cols, n_rows, width, height, n_bins;
    int n_layers; /* 0: the band is summed first */
    bc_precision precision;
    steer_plan *plan;
    buffer *steered;                   /* [layers][n_rows][n_cols] */
    buffer *col_weights, *row_weights; /* these four only with a lattice */
    buffer *widened, *expanded;        /* [layers][n_rows or height][width] */
    buffer *map, *tops;
    uint32_t *layer;
    recording *frames[N_NEWS_KINDS][BACKEND_MAX_BLOCKS + 1][2];
};

typedef struct {
    const mapper *m;
    analysis *a;
    news taken;
    bool with_colours;
} frame;

static bool wants_exact(const engine *e, const bc_config *c)
{
    /* For one map, a GPU steers every pixel in less time than a lattice takes to plan. */
    if (c->sampling == BC_SAMPLING_AUTO)
        return c->average_s == 0 && strcmp(e->ops->name, "cuda") == 0;
    return c->sampling == BC_SAMPLING_EXACT;
}

static buffer *alloc_from(const engine *e, const float *values, size_t count)
{
    buffer *copy = e->ops->alloc(e->dev, count);
    if (copy)
        e->ops->upload(e->dev, copy, values, count);
    return copy;
}

static void alloc_buffers(mapper *m, const lattice *points)
{
    const engine *e = m->e;
    const size_t n_layers = m->n_layers ? m->n_layers : 1, width = m->width, height = m->height;
    m->steered = e->ops->alloc(e->dev, n_layers * m->n_rows * m->n_cols);
    m->map = e->ops->alloc(e->dev, height * width);
    m->tops = e->ops->alloc(e->dev, BACKEND_N_TOPS);
    m->layer = e->ops->alloc_shared(e->dev, height * width * sizeof *m->layer);
    if (!points->col_weights)
        return;
    m->col_weights = alloc_from(e, points->col_weights, m->n_cols * width);
    m->row_weights = alloc_from(e, points->row_weights, height * m->n_rows);
    m->widened = e->ops->alloc(e->dev, n_layers * m->n_rows * width);
    m->expanded = e->ops->alloc(e->dev, n_layers * height * width);
}

static void make_plan(mapper *m, const setup *s, const lattice *points)
{
    const bc_config *c = &s->config;
    const steer_spec spec = {
        .n_mics = s->n_mics,
        .mics_m = (const double *)s->mics_m,
        .n_cols = points->n_cols,
        .n_rows = points->n_rows,
        .cols = points->cols,
        .rows = points->rows,
        .mach = {c->mach[0], c->mach[1], c->mach[2]},
        .turns_per_m = s->bin_hz / c->speed_m_s,
        .first_bin = s->first_bin,
        .n_bins = s->n_bins,
        .form = grid_steering_form(s),
        .remove_diagonal = c->remove_diagonal,
        .half = m->precision != BC_PRECISION_FLOAT,
        .unpadded = m->precision == BC_PRECISION_HALF_UNPADDED,
    };
    m->plan = m->e->ops->steer_create(m->e->dev, &spec);
}

/* Half precision is for many microphones at every pixel. A few microphones do not average its
 * rounding down to the limit, and interpolation would magnify it; neither would be faster. */
static bc_precision choose_precision(const engine *e, const setup *s, const lattice *points)
{
    return e->facts.has_half && s->n_mics > 8 && !points->col_weights ? s->config.precision
                                                                      : BC_PRECISION_FLOAT;
}

mapper *mapper_create(const engine *e, const setup *s, bc_error *error)
{
    lattice *points = lattice_create(s, wants_exact(e, &s->config), error);
    if (!points)
        return NULL;
    mapper *m = calloc(1, sizeof *m);
    if (m) {
        m->e = e;
        m->n_cols = points->n_cols, m->n_rows = points->n_rows;
        m->width = s->config.width, m->height = s->config.height;
        m->n_bins = s->n_bins;
        const int fitting = 1 + MAX_LAYER_PIXELS / (m->width * m->height);
        m->n_layers = setup_clips_bins(s) ? (int)fmin(fmin(fitting, MAX_LAYERS), s->n_bins) : 0;
        m->precision = choose_precision(e, s, points);
        make_plan(m, s, points);
        alloc_buffers(m, points);
    }
    lattice_destroy(points);
    if (m ? engine_wait(e, error) : FAIL_MEMORY(error))
        return m;
    mapper_destroy(m);
    return NULL;
}

void mapper_destroy(mapper *m)
{
    if (!m)
        return;
    const backend *ops = m->e->ops;
    for (int kind = 0; kind < N_NEWS_KINDS; kind++)
        for (int n_blocks = 0; n_blocks <= BACKEND_MAX_BLOCKS; n_blocks++) {
            ops->forget(m->frames[kind][n_blocks][false]);
            ops->forget(m->frames[kind][n_blocks][true]);
        }
    ops->steer_destroy(m->plan);
    buffer *buffers[] = {m->steered,  m->col_weights, m->row_weights, m->widened,
                         m->expanded, m->map,         m->tops};
    for (size_t i = 0; i < sizeof buffers / sizeof(buffer *); i++)
        ops->free(buffers[i]);
    ops->free_shared(m->layer);
    free(m);
}

/* Interpolation is linear and clipping is not, so they come in this order. */
static void finish_layers(const mapper *m, int n_layers, bool add)
{
    const backend *ops = m->e->ops;
    device *dev = m->e->dev;
    if (m->expanded) {
        ops->multiply(dev, (product_shape){1, n_layers * m->n_rows, m->n_cols, m->width},
                      m->steered, m->col_weights, m->widened);
        ops->multiply(dev, (product_shape){n_layers, m->height, m->n_rows, m->width},
                      m->row_weights, m->widened, m->expanded);
    }
    ops->finish(dev, m->expanded ? m->expanded : m->steered, n_layers, m->width * m->height, add,
                m->map, m->tops);
}

static void queue_map(const mapper *m, const news *taken)
{
    const backend *ops = m->e->ops;
    if (m->n_layers == 0) {
        if (taken->kind == NEWS_VECTORS)
            ops->steer_vectors(m->plan, taken->spectra, taken->n_blocks, m->steered);
        else
            ops->steer_matrices(m->plan, taken->matrices, (bin_run){0, m->n_bins, false},
                                m->steered);
        finish_layers(m, 1, false);
        return;
    }
    for (int first = 0; first < m->n_bins; first += m->n_layers) {
        const int count = m->n_bins - first < m->n_layers ? m->n_bins - first : m->n_layers;
        ops->steer_matrices(m->plan, taken->matrices, (bin_run){first, count, true}, m->steered);
        finish_layers(m, count, first > 0);
    }
}

static void queue_frame(void *context)
{
    const frame *f = context;
    const mapper *m = f->m;
    analysis_queue(f->a, &f->taken);
    if (f->taken.kind != NEWS_NONE)
        queue_map(m, &f->taken);
    if (f->with_colours)
        m->e->ops->colour(m->e->dev, m->map, m->tops, m->width * m->height, m->layer);
}

void mapper_run(mapper *m, analysis *a, const bc_scale *scale)
{
    frame_values values = {0};
    frame f = {m, a, analysis_take(a, &values), scale != NULL};
    if (scale) {
        _Static_assert(sizeof values.palette == sizeof scale->palette, "one palette");
        values.range_db = scale->range_db;
        values.top_power = scale->top_power;
        values.floor_power = scale->floor_power;
        memcpy(values.palette, scale->palette, sizeof values.palette);
    }
    m->e->ops->run(m->e->dev, &values, &m->frames[f.taken.kind][f.taken.n_blocks][f.with_colours],
                   queue_frame, &f);
}

const buffer *mapper_map(const mapper *m)
{
    return m->map;
}

const uint32_t *mapper_layer(const mapper *m)
{
    return m->layer;
}

void mapper_describe(const mapper *m, bc_info *info)
{
    info->sampling = m->expanded ? BC_SAMPLING_LATTICE : BC_SAMPLING_EXACT;
    info->precision = m->precision;
    info->n_cols = m->n_cols;
    info->n_rows = m->n_rows;
}
