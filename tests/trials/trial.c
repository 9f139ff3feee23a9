#include "tests/trials/trial.h"

buffer *put(bench *b, const float *values, size_t count)
{
    float *padded = scratch((count + GUARD) * sizeof *padded);
    for (size_t i = 0; i < count + GUARD; i++)
        padded[i] = values && i < count ? values[i] : NAN;
    buffer *made = b->ops->alloc(b->dev, count + GUARD);
    CHECK(made);
    b->ops->upload(b->dev, made, padded, count + GUARD);
    b->sizes[b->n_buffers] = count;
    return b->buffers[b->n_buffers++] = made;
}

buffer *put_random(bench *b, size_t count, double magnitude)
{
    return put(b, dice_floats(&b->rng, count, magnitude), count);
}

result get(bench *b, int index)
{
    const result out = {scratch((b->sizes[index] + GUARD) * sizeof(float)), b->sizes[index]};
    b->ops->download(b->dev, out.values, b->buffers[index], out.count + GUARD);
    for (size_t i = out.count; i < out.count + GUARD; i++)
        CHECK(isnan(out.values[i]));
    return out;
}

void perform(bench *b, void (*queue)(void *context))
{
    b->ops->run(b->dev, &b->values, NULL, queue, b);
    const char *failure = b->ops->wait(b->dev);
    REQUIRE(!failure, "%s", failure);
}
