/* Windowed transforms with FFTW, and the cross-spectral matrices.
 * Work:  a thread takes TEAM_MICS microphones through all the blocks, so that it reads the
 *        interleaved ring a cache line at a time and owns their rows of `power`
 * Limit: the transforms */
#include "kernels/cpu/cpu.h"
#include "kernels/cpu/vector.h"
#include "kernels/offset.h"

#include <fftw3.h>

#include <stdlib.h>
#include <string.h>

enum { TEAM_MICS = 8, LINE_FLOATS = 16, STRETCH_FRAMES = 64 };

struct stft_plan {
    device *dev;
    stft_spec spec;
    size_t row_size; /* holds a block or a spectrum; padded, so that rows differ in cache set */
    float *rows;     /* [n_threads][TEAM_MICS blocks, then as many spectra][row_size] */
    fftwf_plan transform;
    offset_mean offsets[HOST_MAX_MICS];
};

stft_plan *cpu_stft_create(device *dev, const stft_spec *spec)
{
    stft_plan *plan = host_alloc(dev, sizeof *plan);
    if (!plan)
        return NULL;
    plan->dev = dev;
    plan->row_size = (size_t)((spec->block + 1) / LINE_FLOATS + 1) * LINE_FLOATS;
    plan->rows = host_alloc(dev, plan->row_size * 2 * TEAM_MICS * threads_count(dev->threads) *
                                     sizeof(float));
    if (!host_stft_spec_copy(dev, &plan->spec, spec) || !plan->rows) {
        cpu_stft_destroy(plan);
        return NULL;
    }
    /* A measured plan could differ from run to run, and the results' last bits with it. */
    fftwf_make_planner_thread_safe();
    plan->transform = fftwf_plan_dft_r2c_1d(
        spec->block, plan->rows, (fftwf_complex *)(plan->rows + plan->row_size), FFTW_ESTIMATE);
    return plan;
}

void cpu_stft_destroy(stft_plan *plan)
{
    if (!plan)
        return;
    if (plan->transform)
        fftwf_destroy_plan(plan->transform);
    host_stft_spec_free(&plan->spec);
    free(plan->rows);
    free(plan);
}

/* A stretch's cache lines stay at hand while each microphone takes its samples from them. */
static void window_blocks(const stft_plan *plan, const float *ring, int b, int first_mic,
                          int n_mics, float *blocks)
{
    const stft_spec *spec = &plan->spec;
    const frame_values *values = &plan->dev->values;
    const size_t stride = spec->n_channels;
    if (values->block_gain[b] == 0) {
        memset(blocks, 0, n_mics * plan->row_size * sizeof *blocks);
        return;
    }
    for (int first = 0, count; first < spec->block; first += count) {
        const int frame = (values->first_frame + b * spec->hop + first) % spec->ring_frames;
        count = spec->block - first < STRETCH_FRAMES ? spec->block - first : STRETCH_FRAMES;
        count = count < spec->ring_frames - frame ? count : spec->ring_frames - frame;
        float window[STRETCH_FRAMES];
        for (int n = 0; n < count; n++)
            window[n] = (float)(spec->window[first + n] * values->block_gain[b]);
        for (int m = 0; m < n_mics; m++) {
            const float *restrict samples = ring + frame * stride + spec->channels[first_mic + m];
            float *restrict to = blocks + m * plan->row_size + first;
            for (int n = 0; n < count; n++)
                to[n] = window[n] * samples[n * stride];
        }
    }
}

typedef struct {
    stft_plan *plan;
    const float *ring;
    int n_blocks;
    float *spectra, *power;
} stft_job;

static void transform_team(void *context, int team, int thread)
{
    const stft_job *job = context;
    stft_plan *plan = job->plan;
    const int first_mic = team * TEAM_MICS, n_blocks = job->n_blocks;
    const stft_spec *spec = &plan->spec;
    const int n_mics = spec->n_mics - first_mic < TEAM_MICS ? spec->n_mics - first_mic : TEAM_MICS;
    const size_t n_all_bins = spec->block / 2 + 1;
    float *blocks = plan->rows + plan->row_size * 2 * TEAM_MICS * thread;
    for (int b = 0; b < n_blocks; b++) {
        const float keep = b == 0 ? (float)plan->dev->values.power_keep : 1;
        window_blocks(plan, job->ring, b, first_mic, n_mics, blocks);
        for (int m = 0; m < n_mics; m++) {
            const float gain = (float)spec->gains[first_mic + m];
            float *restrict x = blocks + (TEAM_MICS + m) * plan->row_size;
            float *restrict p = job->power + (first_mic + m) * n_all_bins;
            fftwf_execute_dft_r2c(plan->transform, blocks + m * plan->row_size, (fftwf_complex *)x);
            const double offset =
                offset_follow(&plan->offsets[first_mic + m], x[0], plan->dev->values.block_gain[b]);
            for (int i = 0; i < 2 * spec->n_offset_bins; i++)
                x[2 + i] -= (float)(offset * spec->offset_bins[i]);
            for (size_t k = 0; k < n_all_bins; k++) {
                x[2 * k] *= gain, x[2 * k + 1] *= gain;
                p[k] = keep * p[k] + x[2 * k] * x[2 * k] + x[2 * k + 1] * x[2 * k + 1];
            }
        }
        for (size_t k = 0; k < (size_t)spec->n_bins; k++) {
            const float *from = blocks + TEAM_MICS * plan->row_size + 2 * (spec->first_bin + k);
            float *to = job->spectra + 2 * ((k * n_blocks + b) * spec->n_mics + first_mic);
            for (int m = 0; m < n_mics; m++, to += 2, from += plan->row_size)
                to[0] = from[0], to[1] = from[1];
        }
    }
}

void cpu_stft(stft_plan *plan, const float *ring, int n_blocks, buffer *spectra, buffer *power)
{
    threads_run(plan->dev->threads, divide_up(plan->spec.n_mics, TEAM_MICS), transform_team,
                &(stft_job){plan, ring, n_blocks, (float *)spectra, (float *)power});
}

typedef struct {
    const device *dev;
    const float *spectra;
    int n_blocks, n_mics;
    float *matrices;
} accumulate_job;

static void accumulate_bin(void *context, int bin, int thread)
{
    (void)thread;
    const accumulate_job *job = context;
    const size_t row_size = (size_t)2 * job->n_mics;
    job->dev->vector->accumulate(job->spectra + row_size * job->n_blocks * bin, job->n_blocks,
                                 job->n_mics, (float)job->dev->values.matrix_keep,
                                 job->matrices + row_size * job->n_mics * bin);
}

void cpu_accumulate(device *dev, const buffer *spectra, int n_bins, int n_blocks, int n_mics,
                    buffer *matrices)
{
    threads_run(
        dev->threads, n_bins, accumulate_bin,
        &(accumulate_job){dev, (const float *)spectra, n_blocks, n_mics, (float *)matrices});
}
