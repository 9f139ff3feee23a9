#include "src/imager/advice.h"

#include "src/common/sort.h"

enum { TONE_BINS = 2, TONE_SURROUND_BINS = 12 }; /* to each side */
static const double tone_prominence = 30;        /* 15 dB over the median bin around it */
static const double leakage = 1e-4;              /* a band this far below a tone may be its skirt */

static void check_signal(notice_list *out, const setup *s, const reading *r)
{
    if (r->tally.n_bad_samples > 0) {
        notice bad;
        notice_set(
            &bad, NOTICE_NOT_FINITE,
            "%lld sample%s not finite or too large, the first in channel %d, %.3f s into the "
            "sound; the blocks that hold them are left out",
            (long long)r->tally.n_bad_samples, r->tally.n_bad_samples == 1 ? " is" : "s are",
            r->tally.first_bad_channel + 1, r->tally.first_bad_s);
        notice_set_channel(&bad, r->tally.first_bad_channel);
        notices_add(out, &bad);
    }
    if (r->tally.n_even_blocks == 0)
        notices_raise(out, NOTICE_NO_SIGNAL,
                      "no signal: the average holds no whole block that can be used");
    else if (r->band_power == 0 && !r->stands_out)
        notices_raise(out, NOTICE_NO_SIGNAL,
                      "no signal between %.0f and %.0f Hz: the microphones are silent",
                      s->band.edges_hz[0], s->band.edges_hz[1]);
    else if (!r->stands_out)
        notices_raise(
            out, NOTICE_NO_SOURCE,
            "no source stands out between %.0f and %.0f Hz: the map is no louder than independent "
            "noise at the microphones would make it; check --band, the view and --array",
            s->band.edges_hz[0], s->band.edges_hz[1]);
}

static bool is_tone(const double *spectrum, int n_all_bins, int bin)
{
    double around[2 * TONE_SURROUND_BINS + 1];
    int count = 0;
    for (int k = bin - TONE_SURROUND_BINS; k <= bin + TONE_SURROUND_BINS; k++)
        if (k >= 0 && k < n_all_bins)
            around[count++] = spectrum[k];
    return spectrum[bin] > tone_prominence * sort_median(around, count);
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
    const double *spectrum = r->mean_spectrum;
    const int n_all_bins = s->band.n_all;
    const int bin = loudest_bin_outside(s, spectrum, n_all_bins);
    if (!bin || !is_tone(spectrum, n_all_bins, bin))
        return;
    double power = 0, moment = 0;
    for (int k = bin - TONE_BINS; k <= bin + TONE_BINS && k < n_all_bins; k++) {
        power += spectrum[k];
        moment += k * spectrum[k];
    }
    const bool swamps = r->band_power < leakage * power;
    if (!swamps && !(s->config.band == BC_BAND_USEFUL && r->band_power < power))
        return;
    const double low_hz = floor(fmax(bin - TONE_BINS - 0.5, 0.5) * s->band.bin_hz);
    const double high_hz =
        fmin(ceil((bin + TONE_BINS + 0.5) * s->band.bin_hz), s->config.rate_hz / 2);
    notice tone;
    notice_set(&tone, NOTICE_TONE_OUTSIDE_BAND,
               "the loudest sound is a tone at %.0f Hz, outside the band of %.0f to %.0f Hz%s; "
               "--band %.0f:%.0f holds it",
               moment / power * s->band.bin_hz, s->band.edges_hz[0], s->band.edges_hz[1],
               swamps ? ", and the map may show only its leakage, in the wrong place" : "", low_hz,
               high_hz);
    notice_set_remedy(&tone, "--band %.0f:%.0f", low_hz, high_hz);
    notices_add(out, &tone);
}

static void check_band(notice_list *out, const setup *s)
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
    else if (top_hz > useful_hz[1] && (s->band.is_given || useful_hz[1] < 0.45 * c->rate_hz))
        notices_raise(
            out, NOTICE_ALIASING,
            "the band reaches %.0f Hz, above this array's useful band of %.0f to %.0f Hz: it may "
            "alias and show sources that are not there",
            top_hz, useful_hz[0], useful_hz[1]);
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

static void check_line(notice_list *out, const setup *s)
{
    const double *first = s->mics.positions_m[s->mics.widest.first],
                 *last = s->mics.positions_m[s->mics.widest.second];
    const double length_m = s->mics.widest.distance;
    if (!aperture_is_line((const double *)s->mics.positions_m, s->mics.count, s->mics.widest))
        return;
    const bool is_level = fabs(last[0] - first[0]) > 0.99 * length_m;
    const bool is_upright = fabs(last[1] - first[1]) > 0.99 * length_m;
    if ((is_level && s->points.height == 1) || (is_upright && s->points.width == 1))
        return;
    notices_raise(out, NOTICE_LINE_ARRAY,
                  "the microphones lie in a line, which cannot tell %s: a source shows as a streak",
                  is_level     ? "up from down"
                  : is_upright ? "left from right"
                               : "directions round that line apart");
}

static void check_flat(notice_list *out, const setup *s)
{
    const double *positions_m = (const double *)s->mics.positions_m;
    if (s->points.kind->is_closed &&
        aperture_is_flat(positions_m, s->mics.count, positions_m, (const double[]){0, 0, 1},
                         0.01 * s->mics.widest.distance))
        notices_raise(out, NOTICE_FLAT_ARRAY,
                      "the array is flat, and cannot tell front from back: on a sphere each source "
                      "shows on both sides");
}

static void check_focus(notice_list *out, const setup *s)
{
    double distance_m;
    focus_nearest(&s->points, (const double[3]){0}, &distance_m);
    bool touches = distance_m < 0.01 * s->mics.widest.distance;
    for (int m = 0; m < s->mics.count && !touches; m++) {
        focus_nearest(&s->points, s->mics.positions_m[m], &distance_m);
        touches = distance_m < 0.01 * s->mics.widest.distance;
    }
    if (touches)
        notices_raise(out, NOTICE_FOCUS_TOUCHES_ARRAY,
                      "the focus surface touches the origin or a microphone, where levels mean "
                      "nothing; move it with --distance");
}

static void check_method(notice_list *out, const solver *v, const reading *r)
{
    const map_evidence last = {
        .n_blocks = round(r->tally.n_even_blocks),
        .for_more = v->s->config.average_s > 0 ? "lengthen --average, or shorten --block"
                                               : "give more sound, or shorten --block",
        .has_diagonal = r->band_power != 0 || !r->stands_out,
        .shortfall_db = r->stands_out ? 10 * log10(r->plain_top / r->shown[r->top_pixel]) : 0,
    };
    if (v->s->method->advise)
        v->s->method->advise(v, &last, out);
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
    if (c->band == BC_BAND_USEFUL && s->band.count < s->band.n_all)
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

static void check_engine(notice_list *out, const engine *e, const setup *s)
{
    if (e->passed_over[0])
        notices_raise(out, NOTICE_GPU_UNUSED,
                      "the GPU is not used: %s; --backend cpu silences this", e->passed_over);
    if (s->config.precision != BC_PRECISION_FLOAT && !e->facts.has_half)
        notices_raise(
            out, NOTICE_NO_HALF_PRECISION,
            "--precision half needs the cuda back end, built for and run on a GPU of compute "
            "capability 8.0 or later; float is used");
}

void advice_gather(notice_list *out, const solver *v, const reading *r)
{
    const setup *s = v->s;
    notices_clear(out);
    if (s->band.is_given)
        check_given(out, s);
    else
        check_tone(out, s, r);
    check_signal(out, s, r);
    check_method(out, v, r);
    check_focus(out, s);
    check_band(out, s);
    check_line(out, s);
    check_flat(out, s);
    check_engine(out, v->e, s);
}
