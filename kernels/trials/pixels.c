/* From steered values to colours. */
#include "kernels/survey.h"
#include "kernels/trials/bench.h"

static const product_shape pixel_sizes[] = {
    {1, 1, 1, 1}, {3, 1, 7, 401}, {1, 479, 33, 641}, {2, 5, 129, 23}, {1, 33, 512, 49},
};

enum { QUICK = 1 << 0 | 1 << 1 | 1 << 3 };

static void queue_multiply(void *context)
{
    const bench *b = context;
    b->ops->multiply(b->dev, *(const product_shape *)b->size, b->buffers[0], b->buffers[1],
                     b->buffers[2]);
}

static result try_multiply(bench *b)
{
    const product_shape *n = b->size;
    put_random(b, (size_t)n->n_rows * n->n_inner, 1);
    put_random(b, (size_t)n->n_layers * n->n_inner * n->n_cols, 1);
    put(b, NULL, (size_t)n->n_layers * n->n_rows * n->n_cols);
    perform(b, queue_multiply);
    return get(b, 2);
}

static void queue_pixels(void *context)
{
    const bench *b = context;
    const product_shape *n = b->size;
    const int n_pixels = n->n_rows * n->n_cols;
    b->ops->finish(b->dev, b->buffers[0], n->n_layers, n_pixels, false, b->buffers[1],
                   b->buffers[2]);
    b->ops->finish(b->dev, b->buffers[0], 1, n_pixels, true, b->buffers[1], b->buffers[2]);
    b->ops->colour(b->dev, b->buffers[1], b->buffers[2], n_pixels, b->shared);
}

/* Returns the palette's indices, with the guard after them. */
static result run_pixels(bench *b)
{
    const product_shape *n = b->size;
    const size_t n_pixels = (size_t)n->n_rows * n->n_cols;
    put_random(b, n->n_layers * n_pixels, 1e-9);
    put(b, NULL, n_pixels);
    put(b, NULL, BACKEND_N_TOPS);
    uint32_t *pixels = b->shared =
        require(b, b->ops->alloc_shared(b->dev, (n_pixels + GUARD) * sizeof *pixels));
    for (uint32_t i = 0; i < BACKEND_N_COLOURS; i++)
        b->values.palette[i] = ~i;
    /* Rounding may move a colour by one step, but must not move it across the floor's jump. */
    b->values.range_db = 17;
    b->values.top_power = n->n_layers == 2 ? 1.5e-9 : 0;
    b->values.floor_power = n->n_layers == 3 ? 4e-10 : 0;
    perform(b, queue_pixels);
    const result indices = {take_zeros(b, n_pixels * sizeof(float)), n_pixels};
    for (size_t i = 0; i < n_pixels + GUARD; i++)
        if (i < n_pixels)
            indices.values[i] = (float)~pixels[i];
        else if (pixels[i] != 0)
            give_up(b, "it writes past the last pixel");
    return indices;
}

static result try_finish(bench *b)
{
    run_pixels(b);
    const result map = get(b, 1), tops = get(b, 2);
    float largest = 0, top = 0;
    for (size_t i = 0; i < map.count; i++)
        largest = map.values[i] > largest ? map.values[i] : largest;
    for (size_t i = 0; i < tops.count; i++)
        top = tops.values[i] <= top ? top : tops.values[i];
    if (top != largest)
        give_up(b, "it misses the peak of the map");
    return map;
}

static map_shape shape_map(const product_shape *n)
{
    return (map_shape){n->n_cols, n->n_rows, n->n_layers != 1 || n->n_rows == 33};
}

static void queue_survey(void *context)
{
    const bench *b = context;
    b->ops->survey(b->dev, b->buffers[0], shape_map(b->size), b->buffers[1]);
}

/* Few levels make plateaus, and half of the pixels are 0. */
static result try_survey(bench *b)
{
    const map_shape shape = shape_map(b->size), grid = survey_shape(shape);
    const size_t n_pixels = (size_t)shape.width * shape.height;
    float *map = take_random(b, n_pixels, 40);
    for (size_t i = 0; i < n_pixels; i++)
        map[i] = fmaxf(roundf(map[i]), i == 0);
    put(b, map, n_pixels);
    put(b, NULL, (size_t)SURVEY_VALUES * grid.width * grid.height);
    perform(b, queue_survey);
    return get(b, 1);
}

/* A short float32 sum is good to about 1e-6, and a colour may be one step of 255 out. */
const trial pixel_trials[] = {
    {"multiply", try_multiply, SIZES(pixel_sizes, 0, QUICK), 2e-6},
    {"finish", try_finish, SIZES(pixel_sizes, 0, QUICK), 1e-6},
    {"survey", try_survey, SIZES(pixel_sizes, 0, QUICK), 0},
    {"colour", run_pixels, SIZES(pixel_sizes, 0, QUICK), 1.001 / 255},
    {NULL},
};
