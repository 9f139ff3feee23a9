/* The reference back end's memory, and its table. */
#include "kernels/backends.h"
#include "kernels/reference/reference.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static device *open_device(const device_spec *spec, device_facts *facts, char *why)
{
    device *dev = host_open(spec, facts, why);
    snprintf(facts->name, sizeof facts->name, "float64, 1 thread");
    facts->value_bytes = sizeof(double);
    return dev;
}

static buffer *alloc(device *dev, size_t n_values)
{
    return host_alloc(dev, n_values * sizeof(double));
}

static void upload(device *dev, buffer *to, const float *from, size_t n_values)
{
    (void)dev;
    for (size_t i = 0; i < n_values; i++)
        ((double *)to)[i] = from[i];
}

static void download(device *dev, float *to, const buffer *from, size_t n_values)
{
    (void)dev;
    for (size_t i = 0; i < n_values; i++)
        to[i] = (float)((const double *)from)[i];
}

const backend backend_reference = {
    .name = "reference",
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
    .stft_create = reference_stft_create,
    .stft_destroy = reference_stft_destroy,
    .stft = reference_stft,
    .accumulate = reference_accumulate,
    .steer_create = reference_steer_create,
    .steer_destroy = reference_steer_destroy,
    .steer_matrices = reference_steer_matrices,
    .steer_vectors = reference_steer_vectors,
    .lookup_create = reference_lookup_create,
    .lookup_destroy = reference_lookup_destroy,
    .steer_lookup = reference_steer_lookup,
    .multiply = reference_multiply,
    .finish = reference_finish,
    .survey = reference_survey,
    .colour = reference_colour,
    .methods = &reference_methods,
};
