#include "src/toolkit/events/detector.h"

#include "src/common/sample.h"
#include "src/common/sort.h"
#include "src/common/wide.h"
#include "src/toolkit/hermitian.h"

#include <complex.h>
#include <fftw3.h>
#include <math.h>
#include <string.h>

/* The memory is so many parts, and the whitening is made anew after each. */
enum { N_PARTS = 8, MAX_MICS = 32 };
static const double shortest_block_s = 0.005, transits_a_block = 4;
/* Of the mean power; and an absolute one, for digital silence. */
static const float loading = 0.01F, least_power = 1e-20F;
/* The default trigger is so many standard deviations of the blocks' levels, and at least so high.
 */
static const double trigger_deviations = 7, least_trigger_db = 2;
/* An event goes on until it has stayed below a share of the trigger for a time. */
static const double release_share = 0.75, hold_s = 0.1;

/* Spectra and matrices are laid out as in hermitian.h. */
struct detector {
    detector_spec spec;
    double rate_hz;
    int n_channels, n_mics, channels[MAX_MICS];
    float gains[MAX_MICS];
    hermitian_shape shape;
    size_t first_bin, n_bins, n_values; /* the last are those of one set of pairs */

    int n_filled;
    int64_t next_frame;
    float *blocks, *window, *work; /* [n_mics][block], [block], [block + 2] */
    fftwf_plan transform;
    float *spectra, *whitened; /* [n_mics][2][n_bins] */

    float *parts;  /* [N_PARTS][n_values]: sums of x x^H */
    float *factor; /* [n_values]: Cholesky's of their mean, with its diagonal inverted */
    int blocks_a_part;
    int64_t n_learnt, n_levels; /* blocks */
    double *levels_db, *sorted; /* [N_PARTS * blocks_a_part] */
    double median_db, trigger_db;

    bool is_in_event;
    detection event;
};

int detector_choose_block(const bc_config *config, double aperture_m)
{
    const double least_s =
        fmax(shortest_block_s, transits_a_block * aperture_m / config->speed_m_s);
    int block = BC_MIN_BLOCK;
    while (block < BC_MAX_BLOCK && block < 0.85 * least_s * config->rate_hz)
        block *= 2;
    return block;
}

static void choose_mics(detector *d)
{
    const bc_config *config = d->spec.config;
    int in_use[BC_MAX_MICS] = {0}, count = 0;
    for (int m = 0; m < config->n_mics; m++)
        if (config->gains[m] != 0)
            in_use[count++] = m;
    d->n_mics = (int)fmin(count, fmin(d->spec.max_mics, MAX_MICS));
    for (int i = 0; i < d->n_mics; i++) {
        const int m = in_use[i * count / d->n_mics];
        d->channels[i] = config->channels ? config->channels[m] : m;
        d->gains[i] = (float)config->gains[m];
    }
}

static void choose_sizes(detector *d)
{
    const double bin_hz = d->rate_hz / d->spec.block, top = floor(d->spec.block / 2.0);
    const double first = fmin(fmax(ceil(d->spec.band_hz[0] / bin_hz), 1), top - 1);
    d->first_bin = (size_t)first;
    d->n_bins = (size_t)fmax(fmin(ceil(d->spec.band_hz[1] / bin_hz), top) - first, 1);
    d->shape = (hermitian_shape){d->n_mics, d->n_bins};
    d->n_values = hermitian_count_values(d->shape);
    d->blocks_a_part = (int)fmax(round(2.0 * DETECTOR_MEMORY_S * bin_hz / N_PARTS), 4);
}

detector *detector_create(const detector_spec *spec, bc_error *error)
{
    detector *d = allocate(sizeof *d, error);
    if (!d)
        return NULL;
    *d = (detector){*spec, spec->config->rate_hz, spec->config->n_channels, .trigger_db = INFINITY};
    choose_mics(d);
    choose_sizes(d);
    const size_t block = spec->block, n_mics = d->n_mics, n_spectra = 2 * n_mics * d->n_bins;
    const size_t n_levels = (size_t)N_PARTS * d->blocks_a_part;
    d->levels_db = allocate(2 * n_levels * sizeof *d->levels_db, error);
    d->work = allocate(sizeof(float) *
                           ((n_mics + 2) * block + 2 + 2 * n_spectra + (N_PARTS + 1) * d->n_values),
                       error);
    if (!d->levels_db || !d->work) {
        detector_destroy(d);
        return NULL;
    }
    d->sorted = d->levels_db + n_levels;
    d->window = d->work + block + 2;
    d->blocks = d->window + block;
    d->spectra = d->blocks + n_mics * block;
    d->whitened = d->spectra + n_spectra;
    d->factor = d->whitened + n_spectra;
    d->parts = d->factor + d->n_values;
    for (size_t i = 0; i < block; i++)
        d->window[i] = (float)(pow(sin(M_PI * (double)i / spec->block), 2) / spec->block);
    fftwf_make_planner_thread_safe();
    d->transform =
        fftwf_plan_dft_r2c_1d(spec->block, d->work, (fftwf_complex *)d->work, FFTW_ESTIMATE);
    return d;
}

void detector_destroy(detector *d)
{
    if (!d)
        return;
    fftwf_destroy_plan(d->transform);
    free(d->levels_db);
    free(d->work);
    free(d);
}

/* Returns whether the block can be used. */
WIDE_VECTORS static bool transform(detector *d)
{
    const size_t block = d->spec.block, n_bins = d->n_bins;
    float size = 0;
    for (size_t m = 0; m < (size_t)d->n_mics; m++) {
        const float *samples = d->blocks + m * block, *band = d->work + 2 * d->first_bin;
        float *restrict work = d->work, *restrict to = d->spectra + 2 * m * n_bins;
        for (size_t i = 0; i < block; i++)
            work[i] = d->window[i] * samples[i];
        fftwf_execute(d->transform);
        for (size_t k = 0; k < n_bins; k++) {
            to[k] = d->gains[m] * band[2 * k];
            to[n_bins + k] = d->gains[m] * band[2 * k + 1];
        }
        size += fabsf(to[0]);
    }
    return size <= MAX_SAMPLE;
}

/* x^H C^-1 x, summed over the bins. */
static double whiten(detector *d)
{
    double sum = 0;
    memcpy(d->whitened, d->spectra, 2 * d->n_bins * d->n_mics * sizeof *d->spectra);
    hermitian_whiten(d->shape, d->factor, d->whitened, d->work);
    for (size_t k = 0; k < d->n_bins; k++)
        sum += d->work[k];
    return sum;
}

static void renew_whitening(detector *d)
{
    const float share = (float)(1 / fmin((double)d->n_learnt, N_PARTS * d->blocks_a_part));
    memset(d->factor, 0, d->n_values * sizeof *d->factor);
    for (size_t part = 0; part < N_PARTS; part++)
        for (size_t i = 0; i < d->n_values; i++)
            d->factor[i] += share * d->parts[part * d->n_values + i];
    hermitian_factorise(d->shape, d->factor, loading, least_power);
}

/* The deviation is taken below the median, where sounds too faint for an event do not widen it. */
static void renew_trigger(detector *d)
{
    const int count = (int)fmin((double)d->n_levels, N_PARTS * d->blocks_a_part);
    if (count == 0)
        return;
    memcpy(d->sorted, d->levels_db, count * sizeof *d->sorted);
    sort_ascending(d->sorted, count);
    d->median_db = d->sorted[count / 2];
    const double deviation_db = d->median_db - d->sorted[(int)(0.1587 * count)];
    d->trigger_db = d->spec.trigger_db > 0
                        ? d->spec.trigger_db
                        : fmax(least_trigger_db, trigger_deviations * deviation_db);
}

static void learn(detector *d, double level_db)
{
    const int64_t n_kept = (int64_t)N_PARTS * d->blocks_a_part;
    float *part = d->parts + d->n_learnt % n_kept / d->blocks_a_part * d->n_values;
    if (d->n_learnt % d->blocks_a_part == 0)
        memset(part, 0, d->n_values * sizeof *part);
    hermitian_add(d->shape, part, d->spectra, NULL);
    if (d->n_learnt >= d->blocks_a_part)
        d->levels_db[d->n_levels++ % n_kept] = level_db;
    if (++d->n_learnt % d->blocks_a_part == 0) {
        renew_whitening(d);
        renew_trigger(d);
    }
}

static void forget(detector *d)
{
    memset(d->parts, 0, N_PARTS * d->n_values * sizeof *d->parts);
    d->n_learnt = d->n_levels = 0;
    d->trigger_db = INFINITY;
}

void detector_flush(detector *d)
{
    if (d->is_in_event)
        d->spec.found(d->spec.context, &d->event);
    d->is_in_event = false;
}

/* An event is not learnt, or a rattle would come to hide itself. */
static void judge_block(detector *d)
{
    if (!transform(d))
        return;
    const int64_t end = d->next_frame, first = end - d->spec.block;
    const double level_db = 10 * log10(fmin(whiten(d), 1e30) + 1e-3),
                 rise_db = level_db - d->median_db;
    detection *event = &d->event;
    if (!d->is_in_event && rise_db < d->trigger_db) {
        learn(d, level_db);
        return;
    }
    if (!d->is_in_event)
        *event = (detection){first, end, (first + end) / 2, rise_db};
    d->is_in_event = true;
    if (rise_db >= release_share * d->trigger_db)
        event->end_frame = end;
    event->rise_db = fmax(event->rise_db, rise_db);
    const bool is_lasting = (double)(end - event->first_frame) >= DETECTOR_LONGEST_S * d->rate_hz;
    if (is_lasting)
        forget(d);
    if (is_lasting || (double)(end - event->end_frame) >= hold_s * d->rate_hz)
        detector_flush(d);
}

void detector_gap(detector *d)
{
    detector_flush(d);
    d->n_filled = 0;
}

void detector_hear(detector *d, int64_t first_frame, const float *samples, int64_t n_frames)
{
    const int block = d->spec.block, hop = block / 2;
    if (first_frame != d->next_frame)
        detector_gap(d);
    d->next_frame = first_frame;
    while (n_frames > 0) {
        const int count = (int)(n_frames < block - d->n_filled ? n_frames : block - d->n_filled);
        for (size_t m = 0; m < (size_t)d->n_mics; m++)
            for (size_t i = 0; i < (size_t)count; i++)
                d->blocks[m * block + d->n_filled + i] =
                    samples[i * d->n_channels + d->channels[m]];
        samples += (size_t)count * d->n_channels;
        n_frames -= count;
        d->next_frame += count;
        d->n_filled += count;
        if (d->n_filled < block)
            return;
        judge_block(d);
        d->n_filled = block - hop;
        for (size_t m = 0; m < (size_t)d->n_mics; m++)
            memmove(d->blocks + m * block, d->blocks + m * block + hop,
                    d->n_filled * sizeof(float));
    }
}
