#include "src/imager/reading.h"

#include "src/common/wide.h"
#include "src/imager/analysis/window.h"

#include <string.h>

/* Noise passes its ceiling somewhere in the map with a chance below exp(-map_rarity). */
static const double map_rarity = 7;
/* With very few looks that ceiling lies above any source. This share of a perfect fit is one. */
static const double sure_fit = 0.7;
/* Of a block's power: the most that a float32 transform puts into a wrong bin. */
static const double rounding = 1e-14;
/* How far below the scatter of a loud baseline a new source is sought. */
static const double chance_range_db = 10;

static fetched_map *fetch_shown(const solver *v)
{
    return fetched_create(v->e, &v->s->points, v->shown, v->survey);
}

static bool allocate_parts(reading *r, const mapper *m)
{
    const solver *v = m->chosen;
    const setup *s = v->s;
    r->spot_radius = v->spot_radius;
    r->shown = fetch_shown(v);
    const buffer *result = v->referred ? v->referred : v->map;
    r->map = v->shown == result ? r->shown : fetched_create(v->e, &s->points, result, NULL);
    if (v->finds.powers && !focus_is_image(&s->points)) {
        r->gathered = gathering_create(v);
        if (!r->gathered)
            return false;
    }
    r->plain = m->plain == v ? r->shown : fetch_shown(m->plain);
    r->spectra = calloc((size_t)s->mics.count * s->band.n_all, sizeof *r->spectra);
    r->mean_spectrum = malloc(sizeof *r->mean_spectrum * (s->band.n_all + 3 * s->band.count));
    if (!r->shown || !r->map || !r->plain || !r->spectra || !r->mean_spectrum)
        return false;
    r->ghosts.bin_powers = r->bin_powers = r->mean_spectrum + s->band.n_all;
    r->ghosts.shares = r->bin_powers + s->band.count;
    r->bin_weights = r->ghosts.shares + s->band.count;
    for (int bin = 0; bin < s->band.count; bin++)
        r->bin_weights[bin] = band_weight(s->config.weighting, s->band.frequencies_hz[bin]);
    return true;
}

reading *reading_create(const mapper *m, bc_error *error)
{
    reading *r = calloc(1, sizeof *r);
    if (r && allocate_parts(r, m))
        return r;
    reading_destroy(r);
    (void)FAIL_MEMORY(error);
    return NULL;
}

void reading_destroy(reading *r)
{
    if (!r)
        return;
    if (r->map != r->shown)
        fetched_destroy(r->map);
    if (r->plain != r->shown)
        fetched_destroy(r->plain);
    fetched_destroy(r->shown);
    free(r->gathered);
    free(r->peaks);
    free(r->spectra);
    free(r->mean_spectrum);
    free(r);
}

/* What the window and float32's rounding leave in the band of an offset. */
static double find_offset_leakage(const reading *r, const setup *s)
{
    if (s->band.is_given)
        return 0;
    const int block = s->config.block, n_cleared = window_count_offset_bins(block);
    double share = 0;
    for (int bin = s->band.first; bin < s->band.first + s->band.count; bin++) {
        const double leakage = bin > n_cleared ? window_offset_leakage(block, bin) : 0;
        share += leakage * leakage + rounding;
    }
    return share * r->mean_spectrum[0];
}

WIDE_VECTORS static void sum_spectra(reading *r, const setup *s)
{
    const size_t n_all_bins = s->band.n_all;
    const bool is_phat = s->config.weighting == BC_WEIGHTING_PHAT;
    const double share = 1.0 / s->mics.count;
    double *restrict mean = r->mean_spectrum;
    const float *restrict spectra = r->spectra;
    for (size_t k = 0; k < n_all_bins; k++)
        mean[k] = 0;
    const int n_bins = s->band.count;
    const double *weights = r->bin_weights;
    double *restrict of_bins = r->bin_powers;
    for (int bin = 0; bin < n_bins; bin++)
        of_bins[bin] = 0;
    for (int m = 0; m < s->mics.count; m++, spectra += n_all_bins) {
        for (size_t k = 0; k < n_all_bins; k++)
            mean[k] += share * spectra[k];
        const float *heard = spectra + s->band.first;
        double of_mic = 0;
#pragma omp simd reduction(+ : of_mic)
        for (int bin = 0; bin < n_bins; bin++) {
            const double power = weights[bin] * (is_phat ? (float)(heard[bin] > 0) : heard[bin]);
            of_mic += power;
            of_bins[bin] += share * power;
        }
        r->mic_powers[m] = of_mic;
    }
    double sum = 0, squares = 0;
    r->band_power = 0;
    for (int bin = 0; bin < n_bins; bin++) {
        r->band_power += mean[s->band.first + bin];
        sum += of_bins[bin];
        squares += of_bins[bin] * of_bins[bin];
    }
    r->is_silent = r->band_power <= find_offset_leakage(r, s);
    /* PHAT makes noise as large again, however many blocks have averaged it down. */
    const double n_loud_bins = squares > 0 ? sum * sum / squares : 1;
    r->n_looks = (is_phat ? 1 : r->tally.n_looks) * fmax(1, n_loud_bins / r->tally.bins_per_look);
}

void reading_renew(reading *r, const analysis *a, const analysis *earlier)
{
    r->n_earlier_looks = earlier ? analysis_count(earlier).n_looks : 0;
    r->is_current = r->has_spectra = r->listing.has_begun = false;
    r->tally = analysis_count(a);
}

void reading_fetch_spectra(reading *r, const mapper *m, const analysis *a)
{
    const engine *e = m->chosen->e;
    const setup *s = m->chosen->s;
    const size_t count = (size_t)s->mics.count * s->band.n_all;
    if (!r->has_spectra && m->has_sent)
        memcpy(r->spectra, m->sent_spectra, count * sizeof *r->spectra);
    else if (!r->has_spectra && a)
        e->ops->download(e->dev, r->spectra, analysis_power(a), count);
    r->has_spectra = true;
}

static double find_rarity(const setup *s)
{
    const double n_beams_across =
        2 * s->mics.widest.distance * s->band.edges_hz[1] / s->air.speed_m_s;
    return map_rarity + log(1 + n_beams_across * n_beams_across);
}

/* Noise of power q_m = |w_m|^2 P_m at each microphone gives the off-diagonal sum a mean of 0 and,
 * in one look, a variance of the sum of q_m q_n over m != n. The mean of n looks has the tail of a
 * gamma distribution: it exceeds sqrt(2 rarity / n) + rarity / n deviations only that rarely. */
static bool passes_noise(const reading *r, const setup *s)
{
    const int n_mics = s->mics.count;
    const double rarity = find_rarity(s);
    double amplitudes[BC_MAX_MICS], paths_m[BC_MAX_MICS];
    setup_weights(s, focus_pixel(&s->points, r->plain->top.pixel), amplitudes, paths_m);
    double diagonal = 0, roots = 0, variance = 0, perfect_fit = 0;
    for (int m = 0; m < n_mics; m++) {
        const double q = amplitudes[m] * amplitudes[m] * r->mic_powers[m];
        variance += 2 * q * diagonal;
        perfect_fit += 2 * sqrt(q) * roots;
        diagonal += q;
        roots += sqrt(q);
    }
    const double deviations = sqrt(2 * rarity / r->n_looks) + rarity / r->n_looks;
    double ceiling = sqrt(variance) * deviations;
    /* Each bin that is clipped by itself keeps up to half its own deviation, on average. */
    if (setup_clips_bins(s))
        ceiling += sqrt(variance / r->tally.n_looks) / 2;
    ceiling = fmin(ceiling, sure_fit * perfect_fit);
    ceiling = s->config.remove_diagonal ? ceiling * n_mics / (n_mics - 1) : ceiling + diagonal;
    /* Given matrices may have had their diagonal cleared. */
    return ((variance > 0 && !r->is_silent) || s->band.is_given) && r->plain->top.power > ceiling;
}

static bool passes_baseline(reading *r, const mapper *m)
{
    const setup *s = m->plain->s;
    const analysis_tally *tally = &r->tally;
    const double of_baseline = s->n_baseline_blocks > 0
                                   ? fmax(1, (double)s->n_baseline_blocks / tally->blocks_per_look)
                                   : tally->n_looks;
    r->n_earlier_looks = s->baseline ? of_baseline : r->n_earlier_looks;
    subtraction_renew(m->sub,
                      (subtraction_scatter){tally->n_looks, r->n_earlier_looks,
                                            tally->bins_per_look, find_rarity(s), r->bin_weights});
    fetched_seek_peaks(r->plain, chance_range_db);
    summit next;
    for (int i = 0; i < MAX_CHANCE_SUMMITS && peaks_next(r->plain->search, &next); i++)
        if (subtraction_stands_out(m->sub, focus_pixel(&s->points, next.pixel)))
            return true;
    return false;
}

bool reading_fetch(reading *r, const mapper *m, const analysis *a, bc_error *error)
{
    if (r->is_current)
        return true;
    fetched_renew(r->shown, m->has_sent ? m->sent_survey : NULL);
    if (r->map != r->shown)
        fetched_renew(r->map, NULL);
    if (r->plain != r->shown)
        fetched_renew(r->plain, NULL);
    reading_fetch_spectra(r, m, a);
    if (!engine_wait(m->chosen->e, error))
        return false;
    sum_spectra(r, m->chosen->s);
    r->stands_out = passes_noise(r, m->plain->s) && (!m->sub || passes_baseline(r, m));
    if (!isfinite((double)r->plain->top.power + r->shown->top.power + r->band_power))
        return FAIL(error, BC_ERROR_INPUT, "the sound's power overflows float32; lower --gain");
    r->is_current = true;
    return true;
}
