#include "src/imager/engine.h"

#include "kernels/backends.h"
#include "src/common/clock.h"
#include "src/imager/effort.h"

#include <stdlib.h>
#include <string.h>

/* Shorter work is not interrupted. */
static const double patience_s = 0.2, watch_period_s = 0.05;

static bool ask_caller(void *context)
{
    engine *e = context;
    if (!e->keep_going || clock_now_s() < e->due_s)
        return true;
    const bool goes_on = e->keep_going(e->keep_going_context);
    e->due_s = clock_now_s() + watch_period_s;
    return goes_on;
}

static bool open_backend(engine *e, const backend *ops, char *why)
{
    e->ops = ops;
    e->dev = ops ? ops->open(&(device_spec){.threads = e->threads, .watch = {ask_caller, e}},
                             &e->facts, why)
                 : NULL;
    return e->dev != NULL;
}

static bool choose_backend(engine *e, const bc_config *config, const setup *s, bc_error *error)
{
    char why[BACKEND_TEXT_SIZE] = "";
    if (config->backend == BC_BACKEND_CUDA)
        return open_backend(e, backend_cuda_load(why), why) ||
               FAIL(error, BC_ERROR_SYSTEM,
                    "the cuda back end cannot start: %s; --backend cpu needs no GPU", why);
    if (config->backend == BC_BACKEND_AUTO &&
        !(s && effort_is_short(s, threads_count(e->threads))) && backend_cuda_has_driver()) {
        if (open_backend(e, backend_cuda_load(why), why))
            return true;
        memcpy(e->passed_over, why, sizeof why);
    }
    const bool is_reference = config->backend == BC_BACKEND_REFERENCE;
    return open_backend(e, is_reference ? &backend_reference : &backend_cpu, why) ||
           FAIL(error, BC_ERROR_SYSTEM, "%s", why);
}

engine *engine_create(const bc_config *config, const setup *s, bc_error *error)
{
    engine *e = allocate(sizeof *e, error);
    if (!e)
        return NULL;
    e->threads =
        threads_create(config->n_threads > 0 ? config->n_threads : threads_default_count());
    if (!e->threads)
        (void)FAIL_MEMORY(error);
    else if (choose_backend(e, config, s, error))
        return e;
    threads_destroy(e->threads);
    free(e);
    return NULL;
}

void engine_destroy(engine *e)
{
    if (!e)
        return;
    e->ops->close(e->dev);
    threads_destroy(e->threads);
    free(e);
}

void engine_watch(engine *e, const bc_config *config)
{
    e->keep_going = config->keep_going;
    e->keep_going_context = config->keep_going_context;
    e->due_s = clock_now_s() + patience_s;
}

bool engine_wait(const engine *e, bc_error *error)
{
    const char *failure = e->ops->wait(e->dev);
    if (failure && strcmp(failure, BACKEND_CANCELLED) == 0) {
        e->ops->clear_error(e->dev);
        return FAIL(error, BC_ERROR_CANCELLED, "cancelled while mapping");
    }
    return !failure ||
           FAIL(error, BC_ERROR_SYSTEM, "the %s back end failed: %s", e->ops->name, failure);
}

buffer *engine_copy(const engine *e, const float *values, size_t count)
{
    buffer *copy = e->ops->alloc(e->dev, count);
    if (copy)
        e->ops->upload(e->dev, copy, values, count);
    return copy;
}

const buffer *engine_offset(const engine *e, const buffer *values, size_t n_before)
{
    return (const buffer *)((const char *)values + n_before * e->facts.value_bytes);
}

bool engine_check_memory(const engine *e, const setup *s, bc_error *error)
{
    /* A bin has its complex matrix and a copy packed for steering, and the other methods four times
     * that; a pixel has a few layers. */
    const double per_bin = ((s->method->is_linear ? 5.5 : 22) + (setup_subtracts(s) ? 14 : 0)) *
                               s->mics.count * s->mics.count +
                           s->method->extra_values_per_bin;
    const double n_pixels = focus_count(&s->points);
    /* A list and given times are copied for each plan, and a GPU keeps a table of bent paths. */
    const bool has_paths =
        s->air.given ||
        (s->air.layer.side != 0 && strcmp(e->ops->name, "cuda") == 0 &&
         (!s->method->is_linear || s->config.average_s == 0 || !focus_is_image(&s->points)));
    const double of_tables =
        (s->points.kind->is_list ? 16 : 0) + (has_paths ? 3.0 * s->mics.count : 0);
    const double needed_bytes =
        (per_bin * s->band.count + 8 * n_pixels + s->method->extra_values) * e->facts.value_bytes +
        of_tables * n_pixels * sizeof(double);
    const double share = s->config.memory_share > 0 ? fmin(s->config.memory_share, 1) : 1;
    return needed_bytes <= share * e->facts.memory_bytes ||
           FAIL(error, BC_ERROR_SYSTEM,
                "%d bins of %d microphones at %.0f points need up to %.1f GB, and the %s back end "
                "%s %.1f GB; narrow --band, shorten --block or %s",
                s->band.count, s->mics.count, n_pixels, needed_bytes / 1e9, e->ops->name,
                share < 1 ? "may use" : "has", share * e->facts.memory_bytes / 1e9,
                s->points.kind->is_list ? "give fewer --points" : "lower --size");
}
