#include "src/imager/advice/advice.h"

#include "src/common/tone.h"

static const double leakage = 1e-4; /* a band this far below a tone may be its skirt */
/* A bin this far below the loudest holds only leakage and rounding. */
static const double empty_share = 1e-5;
/* A band this much wider than its sound is mostly empty. */
static const double mostly_empty = 2;

/* The band that holds some bins of the FFT. */
static void find_edges(const setup *s, int first, int last, double edges_hz[2])
{
    edges_hz[0] = floor(fmax(first - 0.5, 0.5) * s->band.bin_hz);
    edges_hz[1] = fmin(ceil((last + 0.5) * s->band.bin_hz), s->config.rate_hz / 2);
}

/* The loudest local maximum outside the band, or 0. Bin 1 is mostly the skirt of an offset. */
static int loudest_bin_outside(const setup *s, const double *spectrum, int n_all_bins)
{
    int loudest = 0;
    for (int k = 2; k < n_all_bins - 1; k++)
        if ((k < s->band.first || k >= s->band.first + s->band.count) &&
            spectrum[k] > spectrum[k - 1] && spectrum[k] >= spectrum[k + 1] &&
            (!loudest || spectrum[k] > spectrum[loudest]))
            loudest = k;
    return loudest;
}

/* Somebody who chose no band may be after a tone that the useful band misses. Somebody who did is
 * told only of a tone so loud that the band may hold nothing else. */
static void check_tone(notice_list *out, const setup *s, const reading *r)
{
    const int bin = loudest_bin_outside(s, r->mean_spectrum, s->band.n_all);
    if (!bin || r->is_silent || !tone_is_steady(r->mean_spectrum, s->band.n_all, bin))
        return;
    double middle, edges_hz[2];
    const double power = tone_power(r->mean_spectrum, s->band.n_all, bin, &middle);
    const bool swamps = r->band_power < leakage * power;
    if (!swamps && !(s->config.band == BC_BAND_USEFUL && r->band_power < power))
        return;
    find_edges(s, bin - TONE_BINS, bin + TONE_BINS, edges_hz);
    notice tone;
    notice_set(&tone, NOTICE_TONE_OUTSIDE_BAND,
               "the loudest sound is a tone at %.0f Hz, outside the band of %.0f to %.0f Hz%s; "
               "--band %.0f:%.0f holds it",
               middle * s->band.bin_hz, s->band.edges_hz[0], s->band.edges_hz[1],
               swamps ? ", and the map may show only its leakage, in the wrong place" : "",
               edges_hz[0], edges_hz[1]);
    notice_set_remedy(&tone, "--band %.0f:%.0f", edges_hz[0], edges_hz[1]);
    notices_add(out, &tone);
}

/* Finds the bins that hold the band's loudest sound: a tone that is most of it, or else those round
 * the loudest that are not empty. Returns how many of the band's bins hold any sound. */
static int find_sound(const setup *s, const reading *r, int bins[2])
{
    const double *spectrum = r->mean_spectrum;
    const int first = s->band.first, last = first + s->band.count - 1;
    int top = first, n_filled = 0;
    for (int k = first; k <= last; k++)
        top = spectrum[k] > spectrum[top] ? k : top;
    double middle;
    if (tone_is_steady(spectrum, s->band.n_all, top) &&
        2 * tone_power(spectrum, s->band.n_all, top, &middle) > r->band_power) {
        bins[0] = (int)floor(middle);
        bins[1] = (int)ceil(middle);
        return 2 * TONE_BINS + 1;
    }
    for (int k = first; k <= last; k++)
        n_filled += spectrum[k] > empty_share * spectrum[top];
    const double least = sqrt(empty_share) * spectrum[top];
    for (bins[0] = top; bins[0] > first && spectrum[bins[0] - 1] > least;)
        bins[0]--;
    for (bins[1] = top; bins[1] < last && spectrum[bins[1] + 1] > least;)
        bins[1]++;
    return n_filled;
}

static void check_empty_bins(notice_list *out, const setup *s, const reading *r)
{
    const bool is_phat = s->config.weighting == BC_WEIGHTING_PHAT;
    int bins[2];
    if (!(is_phat || s->method->levels_bins) || r->is_silent ||
        mostly_empty * find_sound(s, r, bins) > s->band.count)
        return;
    double edges_hz[2];
    find_edges(s, bins[0], bins[1], edges_hz);
    notice empty;
    notice_set(
        &empty, NOTICE_EMPTY_BINS,
        "the loudest sound fills only a small part of the band, and %s counts the empty bins "
        "as much, so its peaks may lie where there is nothing; --band %.0f:%.0f holds that sound",
        is_phat ? "PHAT" : s->method->facts.title, edges_hz[0], edges_hz[1]);
    notice_set_remedy(&empty, "--band %.0f:%.0f", edges_hz[0], edges_hz[1]);
    notices_add(out, &empty);
}

static void check_given(notice_list *out, const setup *s)
{
    const bc_config *c = &s->config;
    const double low_hz = s->band.frequencies_hz[0], top_hz = band_top_hz(&s->band),
                 slack_hz = 1.5 * (top_hz - low_hz) / fmax(s->band.count - 1, 1);
    if (c->band == BC_BAND_LINE && fabs(top_hz / c->band_hz[0] - 1) > 0.05)
        notices_raise(out, NOTICE_OTHER_FREQUENCIES,
                      "the frequency nearest to line:%g is %g Hz, and that is mapped",
                      c->band_hz[0], top_hz);
    if (c->band == BC_BAND_USEFUL && s->band.count < s->band.n_all &&
        low_hz >= s->band.useful_hz[0] && top_hz < s->band.useful_hz[1])
        notices_raise(
            out, NOTICE_OTHER_FREQUENCIES,
            "only %d of the %d matrices lie in the array's useful band, and are mapped; --band "
            "chooses others",
            s->band.count, s->band.n_all);
    if (c->band == BC_BAND_RANGE &&
        (low_hz - c->band_hz[0] > slack_hz || c->band_hz[1] - top_hz > slack_hz))
        notices_raise(
            out, NOTICE_OTHER_FREQUENCIES,
            "the matrices cover only %g to %g Hz of the band from %.0f to %.0f Hz, so a level is "
            "theirs and not the whole band's",
            low_hz, top_hz, c->band_hz[0], c->band_hz[1]);
}

void advice_check_sound(notice_list *out, const setup *s, const reading *r)
{
    if (s->band.is_given) {
        check_given(out, s);
        return;
    }
    check_tone(out, s, r);
    check_empty_bins(out, s, r);
}

void advice_check_band(notice_list *out, const setup *s)
{
    const bc_config *c = &s->config;
    const double *useful_hz = s->band.useful_hz;
    const double top_hz = band_top_hz(&s->band);
    if (!s->band.is_given && c->band == BC_BAND_RANGE && c->band_hz[1] > c->rate_hz / 2)
        notices_raise(
            out, NOTICE_BAND_CUT,
            "the band is cut at half the sample rate, %g Hz; this array's useful band is %.0f to "
            "%.0f Hz",
            c->rate_hz / 2, useful_hz[0], useful_hz[1]);
    else if (s->band.frequencies_hz[0] + top_hz < 2 * useful_hz[0])
        notices_raise(
            out, NOTICE_LOW_RESOLUTION,
            "the band lies mostly below this array's useful band of %.0f to %.0f Hz: the map has "
            "little resolution",
            useful_hz[0], useful_hz[1]);
    const double delay = s->mics.widest.distance / c->speed_m_s * c->rate_hz;
    if (delay <= c->block / 2.0)
        return;
    const double block = fmin(exp2(ceil(log2(4 * delay))), BC_MAX_BLOCK);
    notice too_short;
    notice_set(&too_short, NOTICE_SHORT_BLOCK,
               "delays across this %.2g m array reach %.0f samples, against a block of %d: sources "
               "off the axis read low; use --block %.0f, or --unit if it is not that large",
               s->mics.widest.distance, delay, c->block, block);
    notice_set_remedy(&too_short, "--block %.0f", block);
    notices_add(out, &too_short);
}
