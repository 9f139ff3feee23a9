#include "src/imager/advice/advice.h"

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
    else if (r->is_silent && !r->stands_out)
        notices_raise(out, NOTICE_NO_SIGNAL,
                      "no signal between %.0f and %.0f Hz: the microphones are silent",
                      s->band.edges_hz[0], s->band.edges_hz[1]);
    else if (!r->stands_out && setup_subtracts(s))
        notices_raise(out, NOTICE_NOTHING_NEW,
                      "nothing stands out above the baseline between %.0f and %.0f Hz",
                      s->band.edges_hz[0], s->band.edges_hz[1]);
    else if (!r->stands_out)
        notices_raise(
            out, NOTICE_NO_SOURCE,
            "no source stands out between %.0f and %.0f Hz: the map is no louder than independent "
            "noise at the microphones would make it; check --band, the view and --array",
            s->band.edges_hz[0], s->band.edges_hz[1]);
}

static void check_method(notice_list *out, const solver *v, const reading *r)
{
    const map_evidence last = {
        .n_blocks = round(r->tally.n_even_blocks),
        .for_more = v->s->config.average_s > 0 ? "lengthen --average, or shorten --block"
                                               : "give more sound, or shorten --block",
        .has_diagonal = r->band_power != 0 || !r->stands_out,
        .shortfall_db =
            r->stands_out ? 10 * log10((double)r->plain->top.power / r->shown->top.power) : 0,
        .bin_powers = r->bin_powers,
    };
    if (v->s->method->advise)
        v->s->method->advise(v, &last, out);
}

/* Delay and sum lets the scatter of the bins cancel. The other methods take each bin as it is. */
static void check_scatter(notice_list *out, const setup *s, const reading *r)
{
    if (!setup_subtracts(s) || s->method->is_linear || !r->stands_out)
        return;
    double power = 0;
    for (int bin = 0; bin < s->band.count; bin++)
        power += r->bin_powers[bin];
    if (r->plain->top.power > power * sqrt(1 / r->tally.n_looks + 1 / r->n_earlier_looks))
        return;
    notice found;
    notice_set(&found, NOTICE_BASELINE_SCATTER,
               "in each bin, what is new is fainter than the scatter of the steady sound, so this "
               "method's peaks and levels may be wrong; use --method das, or longer averages");
    notice_set_remedy(&found, "--method das");
    notices_add(out, &found);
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
    advice_check_sound(out, s, r);
    check_signal(out, s, r);
    check_scatter(out, s, r);
    advice_check_geometry(out, s, r);
    check_method(out, v, r);
    advice_check_band(out, s);
    check_engine(out, v->e, s);
}
