/* The CPU back end. Its files split the work among threads, and hand each piece to the vector
 * code. A piece's result never depends on which thread ran it, or on how many there are.
 * kernels/backend.h says what each operation does. */
#ifndef BEAMCAM_CPU_H
#define BEAMCAM_CPU_H

#include "kernels/host.h"
#include "kernels/method_ops.h"
#include "kernels/path.h"

typedef struct field_plan field_plan;

struct steer_plan {
    device *dev;
    steer_spec spec;
    int n_padded_mics;
    place *mics;
    float *packed;
    float *mic_powers;
    size_t scratch_size; /* floats for each thread */
    float *scratch;
    field_plan *fields; /* NULL where the spec has no field lattices */
};

extern const method_ops cpu_methods;

stft_plan *cpu_stft_create(device *dev, const stft_spec *spec);
void cpu_stft_destroy(stft_plan *plan);
void cpu_stft(stft_plan *plan, const float *ring, int n_blocks, buffer *spectra, buffer *power);
void cpu_accumulate(device *dev, const buffer *spectra, int n_bins, int n_blocks, int n_mics,
                    buffer *matrices);

place *cpu_place_mics(device *dev, const steer_spec *spec); /* freed by free() */
steer_plan *cpu_steer_create(device *dev, const steer_spec *spec);
void cpu_steer_destroy(steer_plan *plan);
void cpu_steer_matrices(steer_plan *plan, const buffer *matrices, bin_run bins, buffer *out);
void cpu_steer_vectors(steer_plan *plan, const buffer *spectra, int n_blocks, buffer *out);
void cpu_steer_each(steer_plan *plan, const buffer *vectors, int n_vectors, bin_run bins,
                    buffer *out);
void cpu_subtract_each(steer_plan *plan, const buffer *vectors, bin_run bins, buffer *out);
/* On the calling thread alone: one layer's matrix at a list of points. */
void cpu_steer_list(const steer_plan *plan, const buffer *matrices, bin_run bins, int layer,
                    const int *points, int n_points, float *forms);

/* A run of the band's spectra, as vector_ops.steer_fields gives them. */
void cpu_steer_fields(steer_plan *plan, const buffer *spectra, int n_blocks, bin_run bins,
                      float *fields);

field_plan *cpu_fields_create(device *dev, const steer_spec *spec);
void cpu_fields_destroy(field_plan *plan);
/* Adds the power of every field to the spec's points. That leaves the diagonal in. */
void cpu_add_fields(field_plan *plan, const steer_spec *spec, const buffer *spectra, int n_blocks,
                    buffer *out);

lookup_plan *cpu_lookup_create(device *dev, const steer_spec *spec, double *cost);
void cpu_lookup_destroy(lookup_plan *plan);
void cpu_steer_lookup(lookup_plan *plan, const buffer *matrices, buffer *out);

void cpu_multiply(device *dev, product_shape shape, const buffer *left, const buffer *right,
                  buffer *out);
void cpu_add_layers(device *dev, layer_curve curve, bin_run bins, const buffer *layers, bool add,
                    buffer *map);
void cpu_finish(device *dev, const buffer *layers, int n_layers, int n_pixels, bool add,
                buffer *map, buffer *tops);
void cpu_survey(device *dev, const buffer *map, map_shape shape, buffer *tiles);
void cpu_colour(device *dev, const buffer *map, const buffer *tops, int n_pixels, uint32_t *pixels);

#endif
