/* The reference back end: float64, one thread, written as the formulas read and never tuned.
 * kernels/backend.h says what each operation does. */
#ifndef BEAMCAM_REFERENCE_H
#define BEAMCAM_REFERENCE_H

#include "kernels/host.h"
#include "kernels/method_ops.h"

struct steer_plan {
    device *dev;
    steer_spec spec;
};

extern const method_ops reference_methods;

stft_plan *reference_stft_create(device *dev, const stft_spec *spec);
void reference_stft_destroy(stft_plan *plan);
void reference_stft(stft_plan *plan, const float *ring, int n_blocks, buffer *spectra,
                    buffer *power);
void reference_accumulate(device *dev, const buffer *spectra, int n_bins, int n_blocks, int n_mics,
                          buffer *matrices);

steer_plan *reference_steer_create(device *dev, const steer_spec *spec);
void reference_steer_destroy(steer_plan *plan);
double reference_form_of_matrix(const steer_spec *spec, const double complex *w,
                                const double complex *a);
double reference_form_of_vector(const steer_spec *spec, const double complex *w,
                                const double complex *x);
void reference_steer_matrices(steer_plan *plan, const buffer *matrices, bin_run bins, buffer *out);
void reference_steer_vectors(steer_plan *plan, const buffer *spectra, int n_blocks, buffer *out);
lookup_plan *reference_lookup_create(device *dev, const steer_spec *spec, double *cost);
void reference_lookup_destroy(lookup_plan *plan);
void reference_steer_lookup(lookup_plan *plan, const buffer *matrices, buffer *out);

void reference_multiply(device *dev, product_shape shape, const buffer *left, const buffer *right,
                        buffer *out);
void reference_finish(device *dev, const buffer *layers, int n_layers, int n_pixels, bool add,
                      buffer *map, buffer *tops);
void reference_survey(device *dev, const buffer *map, map_shape shape, buffer *tiles);
void reference_colour(device *dev, const buffer *map, const buffer *tops, int n_pixels,
                      uint32_t *pixels);

#endif
