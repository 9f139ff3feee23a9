/* The CPU back end's choice of instruction set, its memory, and its table. */
#include "kernels/backends.h"
#include "kernels/cpu/cpu.h"
#include "kernels/cpu/vector.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const vector_ops *find_vector_ops(const char *name)
{
    const vector_ops *widest_first[] = {
#ifdef __x86_64__
        __builtin_cpu_supports("avx512f") ? &vector_avx512 : NULL,
        __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") ? &vector_avx2 : NULL,
#endif
        &vector_baseline,
    };
    for (size_t i = 0; i < sizeof widest_first / sizeof(const vector_ops *); i++)
        if (widest_first[i] && (!name || strcmp(name, widest_first[i]->name) == 0))
            return widest_first[i];
    return NULL;
}

int backend_cpu_count_lanes(void)
{
    return find_vector_ops(NULL)->n_lanes;
}

static device *open_device(const device_spec *spec, device_facts *facts, char *why)
{
    const vector_ops *vector = find_vector_ops(spec->instruction_set);
    if (!vector) {
        snprintf(why, BACKEND_TEXT_SIZE, "this processor has no %s", spec->instruction_set);
        return NULL;
    }
    device *dev = host_open(spec, facts, why);
    if (!dev)
        return NULL;
    dev->vector = vector;
    dev->threads = spec->threads;
    const int n_threads = threads_count(dev->threads);
    snprintf(facts->name, sizeof facts->name, "%s, %d thread%s", vector->name, n_threads,
             n_threads == 1 ? "" : "s");
    facts->value_bytes = sizeof(float);
    facts->interpolates_fields = true;
    facts->has_host_floats = true;
    return dev;
}

static buffer *alloc(device *dev, size_t n_values)
{
    return host_alloc(dev, n_values * sizeof(float));
}

static void upload(device *dev, buffer *to, const float *from, size_t n_values)
{
    (void)dev;
    memcpy(to, from, n_values * sizeof *from);
}

static void download(device *dev, float *to, const buffer *from, size_t n_values)
{
    (void)dev;
    memcpy(to, from, n_values * sizeof *to);
}

const backend backend_cpu = {
    .name = "cpu",
    .open = open_device,
    .close = host_close,
    .wait = host_wait,
    .clear_error = host_clear_error,
    .alloc = alloc,
    .free = host_free_buffer,
    .upload = upload,
    .download = download,
    .publish = download,
    .alloc_shared = host_alloc,
    .free_shared = host_free,
    .write_shared = memcpy,
    .run = host_run,
    .free_graph = host_free_graph,
    .stft_create = cpu_stft_create,
    .stft_destroy = cpu_stft_destroy,
    .stft = cpu_stft,
    .accumulate = cpu_accumulate,
    .steer_create = cpu_steer_create,
    .steer_destroy = cpu_steer_destroy,
    .steer_matrices = cpu_steer_matrices,
    .steer_vectors = cpu_steer_vectors,
    .lookup_create = cpu_lookup_create,
    .lookup_destroy = cpu_lookup_destroy,
    .steer_lookup = cpu_steer_lookup,
    .multiply = cpu_multiply,
    .finish = cpu_finish,
    .survey = cpu_survey,
    .colour = cpu_colour,
    .methods = &cpu_methods,
};
