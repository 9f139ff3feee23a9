/* A block of a channel counts if a tone holds most of its power, and no other channel's is much
 * louder, as it would be if this were only the calibrator's leakage. A visit is a run of such
 * blocks at one level and pitch. Of a channel's visits that differ in level the loudest is the true
 * one, where the calibrator was seated, and of those that do not, the longest. */
#include "src/toolkit/checks/calibrator_tones.h"

#include <fftw3.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TONE_BINS = 4 }; /* to each side: the window's main lobe */
static const double block_s = 0.1, least_visit_s = 0.4, lowest_hz = 80;
static const double purity = 0.8, leakage = 0.05 /* 13 dB */, steady = 1.035 /* 0.15 dB */;
/* Of the power. IEC 60942 allows a calibrator a third of this, so more is an overloaded input. */
static const double distortion = 0.0025;
static const float clipping = 0.999F;

typedef struct {
    const sound_facts *facts;
    int block, n_held;
    float *frames;        /* [block][n_channels] */
    float *window, *work; /* [block], [block + 2] */
    fftwf_plan transform;
    int64_t n_blocks;
    calibrator_tone *best, runs[BC_MAX_MICS], now[BC_MAX_MICS];
} finder;

static double find_power(const finder *f, size_t bin)
{
    return (double)f->work[2 * bin] * f->work[2 * bin] +
           (double)f->work[2 * bin + 1] * f->work[2 * bin + 1];
}

static calibrator_tone measure_block(finder *f, int channel)
{
    const double bin_hz = f->facts->rate_hz / f->block;
    calibrator_tone heard = {.start_s = (double)f->n_blocks / bin_hz, .duration_s = 1 / bin_hz};
    for (int n = 0; n < f->block; n++) {
        const float value = f->frames[(size_t)n * f->facts->n_channels + channel];
        heard.is_clipped |= f->facts->kind != SAMPLES_FLOAT && fabsf(value) >= clipping;
        f->work[n] = f->window[n] * value;
    }
    fftwf_execute(f->transform);
    const int first = (int)fmax(ceil(lowest_hz / bin_hz), TONE_BINS), last = f->block / 2;
    int top = first;
    double all = 0, tone = 0, moment = 0;
    for (int k = first; k <= last; k++) {
        all += find_power(f, k);
        top = find_power(f, k) > find_power(f, top) ? k : top;
    }
    double overtones = 0;
    for (int k = top - TONE_BINS; k <= top + TONE_BINS && k <= last; k++)
        tone += find_power(f, k), moment += k * find_power(f, k);
    if (!(tone > purity * all) || top < first + TONE_BINS)
        return heard;
    heard.power = tone, heard.tone_hz = moment / tone * bin_hz;
    for (int order = 2; order <= 3; order++)
        for (int k = (int)(order * moment / tone) - TONE_BINS;
             k <= (int)(order * moment / tone) + TONE_BINS && k <= last; k++)
            overtones += find_power(f, k);
    heard.is_clipped |= overtones > distortion * tone;
    return heard;
}

static void end_run(calibrator_tone *run, calibrator_tone *best)
{
    if (run->duration_s > 0.99 * least_visit_s &&
        (run->power > pow(steady, 3) * best->power ||
         (run->power * pow(steady, 3) > best->power && run->duration_s > best->duration_s)))
        *best = *run;
    *run = (calibrator_tone){0};
}

static void take_block(finder *f)
{
    double loudest = 0;
    for (int channel = 0; channel < f->facts->n_channels; channel++) {
        f->now[channel] = measure_block(f, channel);
        loudest = fmax(loudest, f->now[channel].power);
    }
    for (int channel = 0; channel < f->facts->n_channels; channel++) {
        const calibrator_tone *now = &f->now[channel];
        calibrator_tone *run = &f->runs[channel];
        const bool counts = now->power > leakage * loudest;
        if (!counts || now->power > steady * run->power || now->power * steady < run->power ||
            fabs(now->tone_hz / run->tone_hz - 1) > 0.02) {
            end_run(run, &f->best[channel]);
            *run = counts ? *now : *run;
            continue;
        }
        run->duration_s += now->duration_s;
        run->power += (now->power - run->power) * now->duration_s / run->duration_s;
        run->is_clipped |= now->is_clipped;
    }
    f->n_blocks++;
    f->n_held = 0;
}

/* Blackman and Harris's, scaled so that the bins of a tone sum to its mean square. */
static void fill_window(float *window, int block)
{
    double squares = 0;
    for (int n = 0; n < block; n++) {
        const double t = 2 * M_PI * n / block;
        window[n] =
            (float)(0.35875 - 0.48829 * cos(t) + 0.14128 * cos(2 * t) - 0.01168 * cos(3 * t));
        squares += (double)window[n] * window[n];
    }
    for (int n = 0; n < block; n++)
        window[n] *= (float)sqrt(2 / (block * squares));
}

static bool read_all(finder *f, sound *input, calibrator_watch watch, bc_error *error)
{
    const int n_channels = f->facts->n_channels;
    fill_window(f->window, f->block);
    for (sound_piece piece = {0};
         !piece.is_last && watch.goes_on(watch.context, f->n_blocks * f->block);) {
        if (!sound_read(input, f->block - f->n_held, &piece, error))
            return false;
        f->n_held = piece.n_lost > 0 ? 0 : f->n_held;
        samples_to_float(f->facts->kind, piece.samples, piece.n_frames * n_channels,
                         f->frames + (size_t)f->n_held * n_channels);
        f->n_held += (int)piece.n_frames;
        if (f->n_held == f->block)
            take_block(f);
    }
    for (int channel = 0; channel < n_channels; channel++)
        end_run(&f->runs[channel], &f->best[channel]);
    return true;
}

bool calibrator_find_tones(sound *input, calibrator_watch watch, calibrator_tone *tones,
                           bc_error *error)
{
    const sound_facts *facts = sound_describe(input);
    if (facts->rate_hz < 1000 || facts->rate_hz > BC_MAX_RATE_HZ)
        return FAIL(error, BC_ERROR_INPUT,
                    "%s has %g samples a second; a calibrator needs 1000 to %d", facts->name,
                    facts->rate_hz, BC_MAX_RATE_HZ);
    const int block = 2 * (int)(block_s * facts->rate_hz / 2);
    finder *f = calloc(1, sizeof *f);
    float *memory = fftwf_alloc_real((size_t)block * (facts->n_channels + 2) + 2);
    bool is_read = (f && memory) || FAIL_MEMORY(error);
    if (is_read) {
        f->facts = facts;
        f->block = block;
        f->work = memory;
        f->window = memory + block + 2;
        f->frames = f->window + block;
        f->best = memset(tones, 0, facts->n_channels * sizeof *tones);
        fftwf_make_planner_thread_safe();
        f->transform =
            fftwf_plan_dft_r2c_1d(block, f->work, (fftwf_complex *)f->work, FFTW_ESTIMATE);
        is_read = read_all(f, input, watch, error);
        fftwf_destroy_plan(f->transform);
    }
    fftwf_free(memory);
    free(f);
    return is_read;
}
