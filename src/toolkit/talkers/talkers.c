#include "src/toolkit/talkers/talkers.h"

#include "src/common/sample.h"
#include "src/toolkit/talkers/separator.h"

#include <fftw3.h>
#include <string.h>

/* Directions are found in blocks of two hops, and voices in blocks of four. */
enum { SHORT_HOPS = 2, LONG_HOPS = 4, LEAST_RATE_HZ = 4000 };
static const double longest_hop_s = 0.016, voice_top_hz = 8000, level_s = 0.125;

typedef struct {
    int size;
    float *window, *work; /* [size], [size + 2] */
    fftwf_plan forward, backward;
} transform;

/* What depends on the microphones in use. */
typedef struct {
    subarray set;
    vote_bins bins;
    voter *votes;
    separator *separation; /* or NULL */
} stages;

struct talkers {
    double rate_hz;
    int n_channels, hop, n_voice_bins;
    talkers_sink *sink;
    void *context;
    transform short_blocks, long_blocks;
    stages now;
    roster all;

    int n_filled;    /* of the newest hop */
    int n_sounding;  /* hops since the last break or digital silence */
    int64_t n_heard; /* frames since the last break, and hops: */
    int64_t n_hops;
    float *memory;  /* holds the rest */
    float *samples; /* [SUBARRAY_MOST][LONG_HOPS * hop] */
    float *spectra, *voice_spectra;
    float *overlap; /* [LONG_HOPS * hop][BC_MAX_TALKERS] */
};

/* The longest that FFTW transforms quickly. */
static int choose_hop(double rate_hz)
{
    for (int hop = (int)(longest_hop_s * rate_hz + 1e-6);; hop--) {
        int rest = hop;
        for (int factor = 2; factor <= 7; factor++)
            while (rest % factor == 0)
                rest /= factor;
        if (rest == 1)
            return hop;
    }
}

/* The window is the sine to a power: 2 makes it Hann's. */
static bool make_transform(transform *to, int size, double power, bc_error *error)
{
    to->size = size;
    to->work = allocate(sizeof(float) * (2 * size + 2), error);
    if (!to->work)
        return false;
    to->window = to->work + size + 2;
    for (int i = 0; i < size; i++)
        to->window[i] = (float)pow(sin(M_PI * (i + 0.5) / size), power);
    fftwf_make_planner_thread_safe();
    to->forward = fftwf_plan_dft_r2c_1d(size, to->work, (fftwf_complex *)to->work, FFTW_ESTIMATE);
    to->backward = fftwf_plan_dft_c2r_1d(size, (fftwf_complex *)to->work, to->work, FFTW_ESTIMATE);
    return true;
}

static void free_transform(transform *one)
{
    fftwf_destroy_plan(one->forward);
    fftwf_destroy_plan(one->backward);
    free(one->work);
}

static void free_stages(stages *old)
{
    votes_destroy(old->votes);
    separator_destroy(old->separation);
}

bool talkers_configure(talkers *t, const bc_config *config, bc_error *error)
{
    stages next = {0};
    if (!subarray_choose(&next.set, config, error))
        return false;
    const subarray *was = &t->now.set;
    if (next.set.count == was->count && next.set.speed_m_s == was->speed_m_s &&
        memcmp(next.set.channels, was->channels, sizeof was->channels) == 0) {
        t->now.set = next.set;
        return true;
    }
    next.bins = votes_choose_bins(&next.set, t->rate_hz, t->short_blocks.size, t->hop);
    next.votes = votes_create(&next.set, next.bins, error);
    if (next.votes && t->sink)
        next.separation = separator_create(
            &next.set, t->n_voice_bins, t->rate_hz / t->long_blocks.size, next.bins.hop_s, error);
    if (!next.votes || (t->sink && !next.separation)) {
        free_stages(&next);
        return false;
    }
    free_stages(&t->now);
    t->now = next;
    t->n_sounding = 0;
    memset(t->samples, 0, sizeof(float) * SUBARRAY_MOST * t->long_blocks.size);
    return true;
}

static bool prepare(talkers *t, const bc_config *config, bc_error *error)
{
    if (config->rate_hz < LEAST_RATE_HZ)
        return FAIL(error, BC_ERROR_INPUT,
                    "the sound has %g samples a second, which hold no speech; --talkers needs at "
                    "least %d",
                    config->rate_hz, LEAST_RATE_HZ);
    t->hop = choose_hop(t->rate_hz);
    const size_t block = (size_t)LONG_HOPS * t->hop;
    const double n_bins = fmin(voice_top_hz / t->rate_hz, 0.5) * (double)block;
    t->n_voice_bins = SEPARATOR_GROUP * (int)ceil(n_bins / SEPARATOR_GROUP);
    const size_t n_rows = (size_t)2 * t->n_voice_bins;
    t->memory =
        allocate(sizeof(float) * (SUBARRAY_MOST + BC_MAX_TALKERS) * (block + n_rows), error);
    if (!t->memory)
        return false;
    t->samples = t->memory;
    t->overlap = t->samples + SUBARRAY_MOST * block;
    t->spectra = t->overlap + BC_MAX_TALKERS * block;
    t->voice_spectra = t->spectra + SUBARRAY_MOST * n_rows;
    return make_transform(&t->short_blocks, SHORT_HOPS * t->hop, 2, error) &&
           make_transform(&t->long_blocks, LONG_HOPS * t->hop, 1, error) &&
           talkers_configure(t, config, error);
}

talkers *talkers_create(const bc_config *config, talkers_sink *sink, void *context, bc_error *error)
{
    talkers *t = allocate(sizeof *t, error);
    if (!t)
        return NULL;
    *t = (talkers){config->rate_hz, config->n_channels, .sink = sink, .context = context};
    if (prepare(t, config, error))
        return t;
    talkers_destroy(t);
    return NULL;
}

void talkers_destroy(talkers *t)
{
    if (!t)
        return;
    free_stages(&t->now);
    free_transform(&t->short_blocks);
    free_transform(&t->long_blocks);
    free(t->memory);
    free(t);
}

/* Of the newest block, as a vector of hermitian.h. Bins past half the rate are 0. */
static void find_spectra(talkers *t, const transform *by, size_t first_bin, size_t n_bins)
{
    const size_t size = by->size, length = t->long_blocks.size;
    for (size_t m = 0; m < (size_t)t->now.set.count; m++) {
        const float *samples = t->samples + (m + 1) * length - size;
        float *restrict work = by->work, *restrict to = t->spectra + 2 * m * n_bins;
        const float gain = t->now.set.gains[m] / (float)size;
        for (size_t i = 0; i < size; i++)
            work[i] = gain * by->window[i] * samples[i];
        fftwf_execute(by->forward);
        for (size_t k = 0, bin = first_bin; k < n_bins; k++, bin++) {
            to[k] = 2 * bin < size ? work[2 * bin] : 0;
            to[n_bins + k] = 2 * bin < size ? work[2 * bin + 1] : 0;
        }
    }
}

static void locate(talkers *t)
{
    /* Hann's window keeps 3/8 of the power, and the negative frequencies hold half. */
    static const double to_mean_square = 2 / 0.375;
    const vote_bins *bins = &t->now.bins;
    const vote *votes = NULL;
    const bool has_block = t->n_sounding > SHORT_HOPS;
    find_spectra(t, &t->short_blocks, bins->first, bins->count);
    const int n_votes = has_block ? votes_cast(t->now.votes, t->spectra, &votes) : 0;
    roster_update(&t->all, votes, n_votes, bins->hop_s);
    for (talker *one = t->all.slots; one < t->all.slots + BC_MAX_TALKERS; one++) {
        if (!one->is_speaking) {
            one->power = 0;
            continue;
        }
        const double power = to_mean_square * votes_measure(t->now.votes, t->spectra,
                                                            one->azimuth_rad, one->elevation_rad);
        one->power += (one->power > 0 ? bins->hop_s / level_s : 1) * (power - one->power);
    }
}

/* The squares of the four sine windows that overlap at a sample add up to 2. */
static void add_voice(talkers *t, size_t slot)
{
    const transform *by = &t->long_blocks;
    const size_t n_bins = t->n_voice_bins, size = by->size;
    const float *spectrum = t->voice_spectra + 2 * slot * n_bins;
    memset(by->work, 0, (size + 2) * sizeof *by->work);
    for (size_t k = 0; k < n_bins && 2 * (k + 1) < size; k++) {
        by->work[2 * k + 2] = spectrum[k];
        by->work[2 * k + 3] = spectrum[n_bins + k];
    }
    fftwf_execute(by->backward);
    for (size_t i = 0; i < size; i++)
        t->overlap[i * BC_MAX_TALKERS + slot] += by->window[i] * by->work[i] / 2;
}

/* The oldest hop of the overlap is whole now. At first it lies before the first sample. */
static void separate(talkers *t)
{
    const size_t hop = t->hop, n_values = hop * BC_MAX_TALKERS;
    if (t->n_sounding > 0) {
        find_spectra(t, &t->long_blocks, 1, t->n_voice_bins);
        separator_run(t->now.separation, t->all.slots, t->spectra, t->voice_spectra);
    }
    for (size_t slot = 0; t->n_sounding > 0 && slot < BC_MAX_TALKERS; slot++)
        if (t->all.slots[slot].id)
            add_voice(t, slot);
    const int64_t first = (t->n_hops - LONG_HOPS) * t->hop;
    if (first >= 0 && first < t->n_heard)
        t->sink(t->context, t->overlap, (int)fmin(t->hop, (double)(t->n_heard - first)),
                t->all.slots);
    memmove(t->overlap, t->overlap + n_values, (LONG_HOPS - 1) * n_values * sizeof *t->overlap);
    memset(t->overlap + (LONG_HOPS - 1) * n_values, 0, n_values * sizeof *t->overlap);
}

static bool is_silent(const talkers *t, size_t n_hops)
{
    const size_t length = t->long_blocks.size;
    for (size_t m = 0; m < (size_t)t->now.set.count; m++)
        for (size_t i = length - n_hops * t->hop; i < length; i++)
            if (t->samples[m * length + i] != 0)
                return false;
    return true;
}

static void end_hop(talkers *t, bool locates)
{
    const size_t length = t->long_blocks.size, hop = t->hop;
    t->n_hops++;
    t->n_sounding = is_silent(t, LONG_HOPS) ? 0 : t->n_sounding + (t->n_sounding <= SHORT_HOPS);
    if (locates)
        locate(t);
    if (t->sink)
        separate(t);
    for (float *row = t->samples; row < t->samples + t->now.set.count * length; row += length) {
        memmove(row, row + hop, (length - hop) * sizeof *row);
        memset(row + length - hop, 0, hop * sizeof *row);
    }
    t->n_filled = 0;
}

/* A sample that is not finite, or is too large, counts as 0. */
void talkers_hear(talkers *t, const float *samples, int64_t n_frames)
{
    const size_t length = t->long_blocks.size;
    while (n_frames > 0) {
        const size_t count = n_frames < t->hop - t->n_filled ? n_frames : t->hop - t->n_filled;
        for (size_t m = 0; m < (size_t)t->now.set.count; m++) {
            float *to = t->samples + (m + 1) * length - t->hop + t->n_filled;
            for (size_t i = 0; i < count; i++) {
                const float value = samples[i * t->n_channels + t->now.set.channels[m]];
                to[i] = fabsf(value * t->now.set.gains[m]) <= MAX_SAMPLE ? value : 0;
            }
        }
        samples += count * t->n_channels;
        n_frames -= (int64_t)count;
        t->n_heard += (int64_t)count;
        t->n_filled += (int)count;
        if (t->n_filled == t->hop)
            end_hop(t, true);
    }
}

void talkers_break(talkers *t, int64_t n_lost)
{
    for (int i = 0; i < LONG_HOPS; i++)
        end_hop(t, false);
    memset(t->overlap, 0, sizeof(float) * BC_MAX_TALKERS * t->long_blocks.size);
    for (; t->sink && n_lost > 0; n_lost -= t->hop)
        t->sink(t->context, t->overlap, (int)fmin(t->hop, (double)n_lost), t->all.slots);
    t->n_heard = t->n_hops = t->n_sounding = 0;
    roster_interrupt(&t->all);
}

talkers_state talkers_look(const talkers *t)
{
    const vote_bins *bins = &t->now.bins;
    return (talkers_state){t->all.slots,
                           &t->now.set,
                           {bins->first * bins->bin_hz, (bins->first + bins->count) * bins->bin_hz},
                           t->n_filled,
                           votes_fit_nothing(t->now.votes)};
}
