#include "kernels/trials/bench.h"

#include <stdio.h>
#include <stdlib.h>

struct scrap {
    struct scrap *next;
    max_align_t bytes[];
};

result bench_run(bench *b, const trial *what, int size, char *why)
{
    b->rng = (rng_state){size + 1};
    b->size = (const char *)what->sizes + size * what->stride;
    b->why = why;
    if (setjmp(b->way_out))
        return (result){0};
    return what->run(b);
}

void bench_clear(bench *b)
{
    for (struct scrap *next; b->scraps; b->scraps = next) {
        next = b->scraps->next;
        free(b->scraps);
    }
    if (!b->dev)
        return;
    for (int i = 0; i < b->n_buffers; i++)
        b->ops->free(b->dev, b->buffers[i]);
    for (int i = 0; i < b->n_plans; i++)
        b->ops->steer_destroy(b->plans[i]);
    b->ops->lookup_destroy(b->lookup);
    b->ops->stft_destroy(b->stft);
    b->ops->methods->eigen_destroy(b->eigen);
    b->ops->free_shared(b->dev, b->shared);
    b->ops->close(b->dev);
}

void give_up(bench *b, const char *fault)
{
    snprintf(b->why, BACKEND_TEXT_SIZE, "%s", fault);
    longjmp(b->way_out, 1);
}

void *require(bench *b, void *made)
{
    if (made)
        return made;
    const char *failure = b->ops->wait(b->dev);
    give_up(b, failure ? failure : "out of memory");
}

void *take_zeros(bench *b, size_t n_bytes)
{
    struct scrap *made = require(b, calloc(1, sizeof *made + n_bytes));
    made->next = b->scraps;
    b->scraps = made;
    return made->bytes;
}

float *take_random(bench *b, size_t count, double magnitude)
{
    float *values = take_zeros(b, count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        values[i] = (float)rng_uniform(&b->rng, -magnitude, magnitude);
    return values;
}

void give_delays(bench *b, steer_spec *spec)
{
    double *delays_m = take_zeros(b, sizeof *delays_m * spec->n_cols * spec->n_rows * spec->n_mics);
    spec->delays_m = delays_m;
    for (int point = 0; point < spec->n_cols * spec->n_rows; point++) {
        const focus_col col = spec->cols[point % spec->n_cols];
        const focus_row row = spec->rows[point / spec->n_cols];
        for (const double *mic = spec->mics_m; mic < spec->mics_m + (size_t)3 * spec->n_mics;
             mic += 3) {
            const double x = col.x_m * row.scale + row.x_m - mic[0],
                         y = col.y_m * row.scale + row.y_m - mic[1],
                         z = col.z_m * row.scale + row.z_m - mic[2];
            *delays_m++ = sqrt(x * x + y * y + z * z) + 0.1 * mic[1] * x;
        }
    }
}

steer_plan *add_plan(bench *b, const steer_spec *spec)
{
    steer_plan *plan = require(b, b->ops->steer_create(b->dev, spec));
    return b->plans[b->n_plans++] = plan;
}

buffer *put(bench *b, const float *values, size_t count)
{
    float *padded = take_zeros(b, (count + GUARD) * sizeof *padded);
    for (size_t i = 0; i < count + GUARD; i++)
        padded[i] = values && i < count ? values[i] : NAN;
    buffer *made = require(b, b->ops->alloc(b->dev, count + GUARD));
    b->ops->upload(b->dev, made, padded, count + GUARD);
    b->sizes[b->n_buffers] = count;
    return b->buffers[b->n_buffers++] = made;
}

buffer *put_random(bench *b, size_t count, double magnitude)
{
    return put(b, take_random(b, count, magnitude), count);
}

result get(bench *b, int index)
{
    const result out = {take_zeros(b, (b->sizes[index] + GUARD) * sizeof(float)), b->sizes[index]};
    b->ops->download(b->dev, out.values, b->buffers[index], out.count + GUARD);
    for (size_t i = out.count; i < out.count + GUARD; i++)
        if (!isnan(out.values[i]))
            give_up(b, "it writes past the end of a buffer");
    return out;
}

void perform(bench *b, void (*queue)(void *context))
{
    b->ops->run(b->dev, &b->values, NULL, queue, b);
    const char *failure = b->ops->wait(b->dev);
    if (failure)
        give_up(b, failure);
}
