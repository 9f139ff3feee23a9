#include "kernels/host.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

enum { ALIGNMENT = 64, HUGE_PAGE_BYTES = 2 << 20 };

device *host_open(const device_spec *spec, device_facts *facts, char *why)
{
    device *dev = calloc(1, sizeof *dev);
    if (!dev)
        snprintf(why, BACKEND_TEXT_SIZE, "out of memory");
    else
        *dev = (device){.watch = spec->watch};
    *facts = (device_facts){
        .memory_bytes = (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE),
    };
    struct rlimit cap;
    if (getrlimit(RLIMIT_AS, &cap) == 0 && (double)cap.rlim_cur < facts->memory_bytes)
        facts->memory_bytes = (double)cap.rlim_cur;
    if (dev)
        dev->memory_bytes = facts->memory_bytes;
    return dev;
}

void host_close(device *dev)
{
    free(dev);
}

const char *host_wait(device *dev)
{
    return dev->is_cancelled ? BACKEND_CANCELLED : dev->failure;
}

void host_clear_error(device *dev)
{
    dev->failure = NULL;
    dev->is_cancelled = false;
}

bool host_goes_on(device *dev)
{
    const device_watch *watch = &dev->watch;
    if (watch->goes_on && pthread_equal(pthread_self(), dev->runner) && !dev->is_cancelled)
        dev->is_cancelled = !watch->goes_on(watch->context);
    return !dev->is_cancelled;
}

void *host_alloc(device *dev, size_t n_bytes)
{
    void *memory = NULL;
    const bool is_huge = n_bytes >= (size_t)2 * HUGE_PAGE_BYTES;
    if (posix_memalign(&memory, is_huge ? HUGE_PAGE_BYTES : ALIGNMENT, n_bytes) != 0) {
        dev->failure = "out of memory";
        return NULL;
    }
    /* A large array's bins lie further apart than a small page. */
    if (is_huge)
        madvise(memory, n_bytes, MADV_HUGEPAGE);
    return memset(memory, 0, n_bytes);
}

void *host_copy(device *dev, const void *from, size_t n_bytes)
{
    void *copy = host_alloc(dev, n_bytes);
    return copy ? memcpy(copy, from, n_bytes) : NULL;
}

void host_free_buffer(device *dev, buffer *values)
{
    host_free(dev, values);
}

void host_free(device *dev, void *memory)
{
    (void)dev;
    free(memory);
}

void host_run(device *dev, const frame_values *values, graph **slot, void (*queue)(void *context),
              void *context)
{
    (void)slot;
    dev->values = *values;
    dev->runner = pthread_self();
    queue(context);
}

void host_free_graph(graph *frame)
{
    (void)frame;
}

bool host_stft_spec_copy(device *dev, stft_spec *to, const stft_spec *from)
{
    *to = *from;
    to->channels = host_copy(dev, from->channels, from->n_mics * sizeof *from->channels);
    to->gains = host_copy(dev, from->gains, from->n_mics * sizeof *from->gains);
    to->window = host_copy(dev, from->window, from->block * sizeof *from->window);
    to->offset_bins = host_copy(dev, from->offset_bins, from->n_offset_bins * sizeof(double[2]));
    return to->channels && to->gains && to->window && to->offset_bins;
}

void host_stft_spec_free(stft_spec *spec)
{
    free((void *)spec->channels);
    free((void *)spec->gains);
    free((void *)spec->window);
    free((void *)spec->offset_bins);
}

bool host_steer_spec_copy(device *dev, steer_spec *to, const steer_spec *from)
{
    *to = *from;
    to->field_lattices = NULL;
    to->n_field_lattices = 0;
    to->mics_m = host_copy(dev, from->mics_m, from->n_mics * sizeof(double[3]));
    to->cols = host_copy(dev, from->cols, from->n_cols * sizeof *from->cols);
    to->rows = host_copy(dev, from->rows, from->n_rows * sizeof *from->rows);
    const size_t n_points = (size_t)from->n_cols * from->n_rows;
    if (from->delays_m)
        to->delays_m = host_copy(dev, from->delays_m, n_points * from->n_mics * sizeof(double));
    if (from->order)
        to->order = host_copy(dev, from->order, n_points * sizeof *from->order);
    return to->mics_m && to->cols && to->rows && (to->delays_m || !from->delays_m) &&
           (to->order || !from->order);
}

void host_steer_spec_free(steer_spec *spec)
{
    free((void *)spec->mics_m);
    free((void *)spec->cols);
    free((void *)spec->rows);
    free((void *)spec->delays_m);
    free((void *)spec->order);
}
