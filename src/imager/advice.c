#include "src/imager/advice.h"

#include "src/imager/analysis/band.h"
#include "src/imager/focus/focus.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>

enum { TONE_BINS = 2, TONE_SURROUND_BINS = 12 }; /* to each side */
static const double tone_prominence = 30;        /* 15 dB over the median bin around it */
static const double leakage = 1e-4;              /* a band this far below a tone may be its skirt */

static const double damas_max_pitch_rad = M_PI, max_shortfall_db = 6;
static const double mode_prominence = 30; /* 15 dB */
enum { CAPON_BLOCKS_A_MIC = 10 };

PRINTF_LIKE(2) static void warn(advice *out, const char *format, ...)
{
    assert(out->count < ADVICE_MAX);
    va_list args;
    va_start(args, format);
    vsnprintf(out->texts[out->count], ADVICE_SIZE, format, args);
    va_end(args);
    out->list[out->count] = out->texts[out->count];
    out->list[++out->count] = NULL;
}

static void check_signal(advice *out, const setup *s, const reading *r)
{
    if (r->tally.n_bad_samples > 0)
        warn(out,
             "%lld sample%s not finite or too large, the first in channel %d, %.3f s into the "
             "sound; the blocks that hold them are left out",
             (long long)r->tally.n_bad_samples, r->tally.n_bad_samples == 1 ? " is" : "s are",
             r->tally.first_bad_channel + 1, r->tally.first_bad_s);
    if (r->tally.n_even_blocks == 0)
        warn(out, "no signal: the average holds no whole block that can be used");
    else if (r->band_power == 0 && !r->stands_out)
        warn(out, "no signal between %.0f and %.0f Hz: the microphones are silent", s->band_hz[0],
             s->band_hz[1]);
    else if (!r->stands_out)
        warn(out,
             "no source stands out between %.0f and %.0f Hz: the map is no louder than independent "
             "noise at the microphones would make it; check --band, the view and --array",
             s->band_hz[0], s->band_hz[1]);
}

static bool is_tone(const double *spectrum, int n_all_bins, int bin)
{
    double around[2 * TONE_SURROUND_BINS + 1];
    int count = 0;
    for (int k = bin - TONE_SURROUND_BINS; k <= bin + TONE_SURROUND_BINS; k++)
        if (k >= 0 && k < n_all_bins)
            around[count++] = spectrum[k];
    return spectrum[bin] > tone_prominence * median(around, count);
}

/* The loudest local maximum outside the band, or 0. Bin 1 is mostly the skirt of an offset. */
static int loudest_bin_outside(const setup *s, const double *spectrum, int n_all_bins)
{
    int loudest = 0;
    for (int k = 2; k < n_all_bins - 1; k++)
        if ((k < s->first_bin || k >= s->first_bin + s->n_bins) && spectrum[k] > spectrum[k - 1] &&
            spectrum[k] >= spectrum[k + 1] && (!loudest || spectrum[k] > spectrum[loudest]))
            loudest = k;
    return loudest;
}

/* Somebody who chose no band may be after a tone that the useful band misses. Somebody who did is
 * told only of a tone so loud that the band may hold nothing else. */
static void check_tone(advice *out, const setup *s, const reading *r)
{
    const double *spectrum = r->mean_spectrum;
    const int n_all_bins = s->config.block / 2 + 1;
    const int bin = loudest_bin_outside(s, spectrum, n_all_bins);
    if (!bin || !is_tone(spectrum, n_all_bins, bin))
        return;
    double power = 0, moment = 0;
    for (int k = bin - TONE_BINS; k <= bin + TONE_BINS && k < n_all_bins; k++)
        power += spectrum[k], moment += k * spectrum[k];
    const bool swamps = r->band_power < leakage * power;
    if (swamps || (s->config.band == BC_BAND_USEFUL && r->band_power < power))
        warn(out,
             "the loudest sound is a tone at %.0f Hz, outside the band of %.0f to %.0f Hz%s; "
             "--band %.0f:%.0f holds it",
             moment / power * s->bin_hz, s->band_hz[0], s->band_hz[1],
             swamps ? ", and the map may show only its leakage, in the wrong place" : "",
             floor(fmax(bin - TONE_BINS - 0.5, 0.5) * s->bin_hz),
             fmin(ceil((bin + TONE_BINS + 0.5) * s->bin_hz), s->config.rate_hz / 2));
}

static void check_band(advice *out, const setup *s)
{
    const bc_config *c = &s->config;
    const double *useful_hz = s->useful_band_hz;
    const double top_hz = setup_top_hz(s);
    if (!s->has_given_bins && c->band == BC_BAND_RANGE && c->band_hz[1] > c->rate_hz / 2)
        warn(out,
             "the band is cut at half the sample rate, %g Hz; this array's useful band is %.0f to "
             "%.0f Hz",
             c->rate_hz / 2, useful_hz[0], useful_hz[1]);
    else if (top_hz > useful_hz[1] && useful_hz[1] < 0.45 * c->rate_hz)
        warn(out,
             "the band reaches %.0f Hz, above this array's useful band of %.0f to %.0f Hz: it may "
             "alias and show sources that are not there",
             top_hz, useful_hz[0], useful_hz[1]);
    else if (s->frequencies_hz[0] + top_hz < 2 * useful_hz[0])
        warn(out,
             "the band lies mostly below this array's useful band of %.0f to %.0f Hz: the map has "
             "little resolution",
             useful_hz[0], useful_hz[1]);
    const double delay = s->widest.distance / c->speed_m_s * c->rate_hz;
    if (delay > c->block / 2.0 && !s->has_given_bins)
        warn(out,
             "delays across this %.2g m array reach %.0f samples, against a block of %d: sources "
             "off the axis read low; use --block %.0f, or --unit if it is not that large",
             s->widest.distance, delay, c->block, fmin(exp2(ceil(log2(4 * delay))), BC_MAX_BLOCK));
}

static void check_line(advice *out, const setup *s)
{
    const double *first = s->mics_m[s->widest.first], *last = s->mics_m[s->widest.second];
    const double length_m = s->widest.distance;
    if (!aperture_is_line((const double *)s->mics_m, s->n_mics, s->widest))
        return;
    const bool is_level = fabs(last[0] - first[0]) > 0.99 * length_m;
    const bool is_upright = fabs(last[1] - first[1]) > 0.99 * length_m;
    if ((is_level && s->config.height == 1) || (is_upright && s->config.width == 1))
        return;
    warn(out, "the microphones lie in a line, which cannot tell %s: a source shows as a streak",
         is_level     ? "up from down"
         : is_upright ? "left from right"
                      : "directions round that line apart");
}

static void check_flat(advice *out, const setup *s)
{
    for (int m = 0; m < s->n_mics; m++)
        if (fabs(s->mics_m[m][2] - s->mics_m[0][2]) > 0.01 * s->widest.distance)
            return;
    if (s->config.focus == BC_FOCUS_SPHERE)
        warn(out, "the array is flat, and cannot tell front from back: on a sphere each source "
                  "shows on both sides");
}

static void check_focus(advice *out, const setup *s)
{
    double distance_m;
    grid_nearest(s, (const double[3]){0}, &distance_m);
    bool touches = distance_m < 0.01 * s->widest.distance;
    for (int m = 0; m < s->n_mics && !touches; m++) {
        grid_nearest(s, s->mics_m[m], &distance_m);
        touches = distance_m < 0.01 * s->widest.distance;
    }
    if (touches)
        warn(out, "the focus surface touches the origin or a microphone, where levels mean "
                  "nothing; move it with --distance");
}

/* The median over the bins of how many modes stand far above the middle one. */
static int count_sources(const setup *s, const reading *r)
{
    int n_bins_with[BC_MAX_MICS] = {0}, count = 0;
    for (int bin = 0; bin < s->n_bins; bin++) {
        const float *values = r->eigenvalues + (size_t)bin * s->n_mics;
        const double least =
            mode_prominence * fmax(values[(s->n_mics - 1) / 2], MODE_NOISE * values[s->n_mics - 1]);
        int n_above = 0;
        while (n_above < s->n_mics - 1 && values[s->n_mics - 1 - n_above] > least)
            n_above++;
        n_bins_with[n_above]++;
    }
    for (int n_bins = n_bins_with[0]; 2 * n_bins < s->n_bins;)
        n_bins += n_bins_with[++count];
    return count;
}

static void check_modes(advice *out, const setup *s, const reading *r)
{
    const bc_method chosen = s->config.method;
    const double n_blocks = round(r->tally.n_even_blocks),
                 shortfall_db = 10 * log10(r->plain_top / r->shown[r->top_pixel]);
    const char *for_more = s->config.average_s > 0 ? "lengthen --average, or shorten --block"
                                                   : "give more sound, or shorten --block";
    if (r->band_power == 0 && r->stands_out)
        warn(out, "the matrices' diagonal is 0, and this method needs it: the map means nothing; "
                  "use --method das, clean-sc or damas");
    else if (chosen == BC_METHOD_CAPON && n_blocks > 0 && n_blocks < CAPON_BLOCKS_A_MIC * s->n_mics)
        warn(out,
             "Capon's levels read low: %d microphones need %d blocks, and the average holds %.0f; "
             "%s",
             s->n_mics, CAPON_BLOCKS_A_MIC * s->n_mics, n_blocks, for_more);
    else if (chosen == BC_METHOD_MUSIC && n_blocks > 0 && n_blocks < s->n_mics)
        warn(out,
             "MUSIC's peaks may stray by part of a beam width: %d microphones need as many blocks, "
             "and the average holds %.0f; %s",
             s->n_mics, n_blocks, for_more);
    else if (chosen == BC_METHOD_MUSIC && count_sources(s, r) > s->config.n_sources)
        warn(out,
             "the matrices show about %d sources or echoes, and MUSIC was told of %d, so its peaks "
             "may lie where there is nothing; try --sources %d",
             count_sources(s, r), s->config.n_sources, count_sources(s, r));
    else if ((chosen == BC_METHOD_CAPON || chosen == BC_METHOD_FUNCTIONAL) && r->stands_out &&
             shortfall_db > max_shortfall_db)
        warn(out,
             "this method's peak is %.0f dB below that of delay and sum, so do not trust its "
             "levels: echoes, a coarse --size, or errors in the gains, the positions or the "
             "distance cancel the source; %s",
             shortfall_db, chosen == BC_METHOD_CAPON ? "raise --loading" : "lower --gamma");
}

static void check_damas(advice *out, const solver *v)
{
    const double n_beams = v->pitch_rad / (2 * M_PI);
    if (v->finds.n_rows < v->n_pixels)
        warn(out,
             "DAMAS ran on a coarser grid of %dx%d points, %.2f beam widths apart, and put each "
             "result into the nearest pixel",
             v->grid->n_cols, v->grid->n_rows, n_beams);
    if (v->pitch_rad > damas_max_pitch_rad)
        warn(out,
             "DAMAS's points are %.2f beam widths apart, so a source between them reads low; "
             "narrow the view or lower --band%s",
             n_beams, v->n_pixels < DAMAS_MAX_POINTS ? ", or raise --size" : "");
}

static void check_given(advice *out, const setup *s)
{
    const bc_config *c = &s->config;
    const double low_hz = s->frequencies_hz[0], top_hz = setup_top_hz(s),
                 slack_hz = 1.5 * (top_hz - low_hz) / fmax(s->n_bins - 1, 1);
    if (c->band == BC_BAND_LINE && fabs(top_hz / c->band_hz[0] - 1) > 0.05)
        warn(out, "the frequency nearest to line:%g is %g Hz, and that is mapped", c->band_hz[0],
             top_hz);
    if (c->band == BC_BAND_USEFUL && s->n_bins < c->n_frequencies)
        warn(out,
             "only %d of the %d matrices lie in the array's useful band, and are mapped; --band "
             "chooses others",
             s->n_bins, c->n_frequencies);
    if (c->band == BC_BAND_RANGE &&
        (low_hz - c->band_hz[0] > slack_hz || c->band_hz[1] - top_hz > slack_hz))
        warn(out,
             "the matrices cover only %g to %g Hz of the band from %.0f to %.0f Hz, so a level is "
             "theirs and not the whole band's",
             low_hz, top_hz, c->band_hz[0], c->band_hz[1]);
}

static void check_engine(advice *out, const engine *e, const setup *s)
{
    if (e->passed_over[0])
        warn(out, "the GPU is not used: %s; --backend cpu silences this", e->passed_over);
    if (s->config.precision != BC_PRECISION_FLOAT && !e->facts.has_half)
        warn(out, "--precision half needs the cuda back end, built for and run on a GPU of compute "
                  "capability 8.0 or later; float is used");
}

void advice_gather(advice *out, const solver *v, const reading *r)
{
    const setup *s = v->s;
    out->count = 0;
    out->list[0] = NULL;
    if (s->has_given_bins)
        check_given(out, s);
    else
        check_tone(out, s, r);
    check_signal(out, s, r);
    if (v->eigen)
        check_modes(out, s, r);
    if (s->config.method == BC_METHOD_DAMAS)
        check_damas(out, v);
    check_focus(out, s);
    check_band(out, s);
    check_line(out, s);
    check_flat(out, s);
    check_engine(out, v->e, s);
}
