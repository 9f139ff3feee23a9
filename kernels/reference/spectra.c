/* X_m[k] = sum over n of window[n] x_m[n] exp(-2 pi i k n / N), and C_mn = sum of X_m conj(X_n). */
#include "kernels/offset.h"
#include "kernels/reference/reference.h"

#include <complex.h>
#include <stdlib.h>

#include <fftw3.h>

struct stft_plan {
    device *dev;
    stft_spec spec;
    double *block;
    double complex *spectrum;
    fftw_plan transform;
    offset_mean offsets[HOST_MAX_MICS];
};

stft_plan *reference_stft_create(device *dev, const stft_spec *spec)
{
    stft_plan *plan = host_alloc(dev, sizeof *plan);
    if (!plan)
        return NULL;
    plan->dev = dev;
    plan->block = host_alloc(dev, spec->block * sizeof *plan->block);
    plan->spectrum = host_alloc(dev, (spec->block / 2 + 1) * sizeof *plan->spectrum);
    if (!host_stft_spec_copy(dev, &plan->spec, spec) || !plan->block || !plan->spectrum) {
        reference_stft_destroy(plan);
        return NULL;
    }
    fftw_make_planner_thread_safe();
    plan->transform = fftw_plan_dft_r2c_1d(spec->block, plan->block, plan->spectrum, FFTW_ESTIMATE);
    return plan;
}

void reference_stft_destroy(stft_plan *plan)
{
    if (!plan)
        return;
    if (plan->transform)
        fftw_destroy_plan(plan->transform);
    host_stft_spec_free(&plan->spec);
    free(plan->block);
    free(plan->spectrum);
    free(plan);
}

static void transform_block(stft_plan *plan, const float *ring, int b, int m)
{
    const stft_spec *spec = &plan->spec;
    const frame_values *values = &plan->dev->values;
    const double gain = values->block_gain[b] * spec->gains[m];
    for (int n = 0; n < spec->block; n++) {
        const size_t frame = (values->first_frame + b * spec->hop + n) % spec->ring_frames;
        const double sample = ring[frame * spec->n_channels + spec->channels[m]];
        plan->block[n] = gain == 0 ? 0 : gain * spec->window[n] * sample;
    }
    fftw_execute(plan->transform);
    const double offset =
        offset_follow(&plan->offsets[m], creal(plan->spectrum[0]), values->block_gain[b]);
    for (int k = 0; k < spec->n_offset_bins; k++)
        plan->spectrum[1 + k] -= offset * ((const double complex *)spec->offset_bins)[k];
}

void reference_stft(stft_plan *plan, const float *ring, int n_blocks, buffer *spectra,
                    buffer *power)
{
    const stft_spec *spec = &plan->spec;
    const int n_all_bins = spec->block / 2 + 1;
    double complex(*x)[n_blocks][spec->n_mics] = (void *)spectra;
    double(*p)[n_all_bins] = (void *)power;
    for (int m = 0; m < spec->n_mics; m++) {
        for (int k = 0; k < n_all_bins; k++)
            p[m][k] *= plan->dev->values.power_keep;
        for (int b = 0; b < n_blocks; b++) {
            transform_block(plan, ring, b, m);
            for (int k = 0; k < n_all_bins; k++)
                p[m][k] += creal(plan->spectrum[k] * conj(plan->spectrum[k]));
            for (int k = 0; k < spec->n_bins; k++)
                x[k][b][m] = plan->spectrum[spec->first_bin + k];
        }
    }
}

void reference_accumulate(device *dev, const buffer *spectra, int n_bins, int n_blocks, int n_mics,
                          buffer *matrices)
{
    double complex(*x)[n_blocks][n_mics] = (void *)spectra;
    double complex(*c)[n_mics][n_mics] = (void *)matrices;
    for (int k = 0; k < n_bins; k++)
        for (int m = 0; m < n_mics; m++)
            for (int n = 0; n <= m; n++) {
                c[k][m][n] *= dev->values.matrix_keep;
                for (int b = 0; b < n_blocks; b++)
                    c[k][m][n] += x[k][b][m] * conj(x[k][b][n]);
            }
}
