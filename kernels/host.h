/* What the two back ends that compute in host memory share. Their operations run when called. */
#ifndef BEAMCAM_HOST_H
#define BEAMCAM_HOST_H

#include "kernels/backend.h"
#include "kernels/threads.h"

#include <complex.h>
#include <pthread.h>
#include <stdatomic.h>

enum { HOST_MAX_MICS = 1024 };

struct device {
    frame_values values;
    const char *failure;
    double memory_bytes;
    thread_pool *threads;            /* cpu only */
    const struct vector_ops *vector; /* cpu only */
    device_watch watch;
    pthread_t runner; /* that called `run` */
    atomic_bool is_cancelled;
};

device *host_open(const device_spec *spec, device_facts *facts, char *why);
void host_close(device *dev);
const char *host_wait(device *dev);
void host_clear_error(device *dev);

/* For every thread of an operation, between its steps. Only the caller's own asks the watch. */
bool host_goes_on(device *dev);

/* Zeroed, and aligned for any vector. Freed by free(). */
void *host_alloc(device *dev, size_t n_bytes);
void *host_copy(device *dev, const void *from, size_t n_bytes);
void host_free_buffer(device *dev, buffer *values);
void host_free(device *dev, void *memory);

void host_run(device *dev, const frame_values *values, graph **slot, void (*queue)(void *context),
              void *context);
void host_free_graph(graph *frame);

/* A copy of a specification that owns its arrays. `free` accepts one that failed half way. */
bool host_stft_spec_copy(device *dev, stft_spec *to, const stft_spec *from);
void host_stft_spec_free(stft_spec *spec);
bool host_steer_spec_copy(device *dev, steer_spec *to, const steer_spec *from);
void host_steer_spec_free(steer_spec *spec);

/* The transfer a and the steering vector w of one point, in the layer-th bin of a run. */
void host_transfer(const steer_spec *spec, bin_run bins, int layer, int point, double complex *a);
void host_steering_vector(const steer_spec *spec, bin_run bins, int layer, int point,
                          double complex *w);

#endif
