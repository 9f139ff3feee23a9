/* Deals the rows and pixels of vector/pixels.h to threads. */
#include "kernels/cpu/cpu.h"
#include "kernels/cpu/vector.h"

#include <string.h>

/* Pixels go in so many stretches, of which some may be empty; the rows of a product in strips. */
enum { N_STRETCHES = 32, STRIP_ROWS = 4 * VECTOR_ROWS };

typedef struct {
    device *dev;
    product_shape shape;
    const float *left, *right;
    float *out;
} product_job;

static void multiply_strip(void *context, int item, int thread)
{
    (void)thread;
    const product_job *job = context;
    const product_shape shape = job->shape;
    const int n_strips = divide_up(shape.n_rows, STRIP_ROWS), first = item % n_strips * STRIP_ROWS;
    const size_t layer = item / n_strips;
    for (int row = first; row < first + STRIP_ROWS && row < shape.n_rows; row += VECTOR_ROWS) {
        product_shape rows = shape;
        rows.n_rows = shape.n_rows - row < VECTOR_ROWS ? shape.n_rows - row : VECTOR_ROWS;
        job->dev->vector->multiply(rows, job->left + (size_t)row * shape.n_inner,
                                   job->right + layer * shape.n_inner * shape.n_cols,
                                   job->out + (layer * shape.n_rows + row) * shape.n_cols);
    }
}

void cpu_multiply(device *dev, product_shape shape, const buffer *left, const buffer *right,
                  buffer *out)
{
    if (host_goes_on(dev))
        threads_run(
            dev->threads, shape.n_layers * divide_up(shape.n_rows, STRIP_ROWS), multiply_strip,
            &(product_job){dev, shape, (const float *)left, (const float *)right, (float *)out});
}

static int stretch_start(int stretch, int n_pixels)
{
    return (int)((int64_t)stretch * n_pixels / N_STRETCHES);
}

typedef struct {
    device *dev;
    layer_curve curve;
    bin_run bins;
    const float *layers;
    bool add;
    float *map;
} curve_job;

static void add_stretch(void *context, int stretch, int thread)
{
    (void)thread;
    const curve_job *job = context;
    const int n_pixels = job->curve.n_pixels;
    job->dev->vector->add_layers(job->curve, job->bins, job->layers,
                                 stretch_start(stretch, n_pixels),
                                 stretch_start(stretch + 1, n_pixels), job->add, job->map);
}

void cpu_add_layers(device *dev, layer_curve curve, bin_run bins, const buffer *layers, bool add,
                    buffer *map)
{
    if (host_goes_on(dev))
        threads_run(dev->threads, N_STRETCHES, add_stretch,
                    &(curve_job){dev, curve, bins, (const float *)layers, add, (float *)map});
}

typedef struct {
    device *dev;
    const float *layers;
    int n_layers, n_pixels;
    bool add;
    float *map, *tops;
} finish_job;

static void finish_stretch(void *context, int stretch, int thread)
{
    (void)thread;
    const finish_job *job = context;
    const int first = stretch_start(stretch, job->n_pixels),
              end = stretch_start(stretch + 1, job->n_pixels);
    job->tops[stretch] = job->dev->vector->finish(job->layers + first, job->n_layers, job->n_pixels,
                                                  end - first, job->add, job->map + first);
}

void cpu_finish(device *dev, const buffer *layers, int n_layers, int n_pixels, bool add,
                buffer *map, buffer *tops)
{
    if (!host_goes_on(dev))
        return;
    memset(tops, 0, BACKEND_N_TOPS * sizeof(float));
    threads_run(dev->threads, N_STRETCHES, finish_stretch,
                &(finish_job){dev, (const float *)layers, n_layers, n_pixels, add, (float *)map,
                              (float *)tops});
}

typedef struct {
    device *dev;
    const float *map;
    map_shape shape;
    survey_tile *tiles;
} survey_job;

static void survey_row(void *context, int row, int thread)
{
    (void)thread;
    const survey_job *job = context;
    const int n_across = survey_shape(job->shape).width;
    for (int col = 0; col < n_across; col++)
        job->tiles[row * n_across + col] =
            job->dev->vector->survey(job->map, job->shape, col * SURVEY_SIDE, row * SURVEY_SIDE);
}

void cpu_survey(device *dev, const buffer *map, map_shape shape, buffer *tiles)
{
    threads_run(dev->threads, survey_shape(shape).height, survey_row,
                &(survey_job){dev, (const float *)map, shape, (survey_tile *)tiles});
}

typedef struct {
    device *dev;
    const float *map;
    float top_power;
    int n_pixels;
    uint32_t *pixels;
} colour_job;

static void colour_stretch(void *context, int stretch, int thread)
{
    (void)thread;
    const colour_job *job = context;
    const int first = stretch_start(stretch, job->n_pixels),
              end = stretch_start(stretch + 1, job->n_pixels);
    job->dev->vector->colour(&job->dev->values, job->top_power, job->map + first, end - first,
                             job->pixels + first);
}

void cpu_colour(device *dev, const buffer *map, const buffer *tops, int n_pixels, uint32_t *pixels)
{
    float top_power = (float)dev->values.top_power;
    for (int i = 0; dev->values.top_power == 0 && i < BACKEND_N_TOPS; i++)
        if (((const float *)tops)[i] > top_power)
            top_power = ((const float *)tops)[i];
    threads_run(dev->threads, N_STRETCHES, colour_stretch,
                &(colour_job){dev, (const float *)map, top_power, n_pixels, pixels});
}
