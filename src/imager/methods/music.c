/* MUSIC: the inverse of how much of a steering vector lies among the noise's modes. */
#include "src/imager/methods/sharp.h"

static const double mode_prominence = 30; /* 15 dB */

static bool prepare(solver *v, bc_error *error)
{
    const bc_config *c = &v->s->config;
    const mode_filter noise = {.count = v->s->mics.count - c->n_sources,
                               .exponent = c->music_weights == BC_MUSIC_WEIGHTS_EIGENVALUE ? 1 : 0,
                               .factor = 1};
    return sharp_prepare(v, (sharp_recipe){noise, CURVE_INVERSE, .scales_to_least = true}, error);
}

/* The median over the bins of how many modes stand far above the middle one. */
static int count_sources(const solver *v)
{
    const sharp_state *self = v->state;
    const int n_mics = v->s->mics.count, n_bins = v->s->band.count;
    const int bins_at_once = BC_MAX_BINS / n_mics;
    /* One source has a second mode too, since its phases differ from edge to edge of a bin. */
    const double spread_rad =
        2 * M_PI * v->s->band.bin_hz * v->s->mics.widest.distance / v->s->air.speed_m_s;
    const double least_share = fmax(mode_prominence * MODE_NOISE, spread_rad * spread_rad / 12);
    float some[BC_MAX_BINS] = {0};
    int n_bins_with[BC_MAX_MICS] = {0}, count = 0;
    for (int bin = 0; bin < n_bins; bin++) {
        if (bin % bins_at_once == 0)
            v->e->ops->download(v->e->dev, some,
                                engine_offset(v->e, self->modes.values, (size_t)bin * n_mics),
                                (size_t)fmin(bins_at_once, n_bins - bin) * n_mics);
        const float *values = some + (size_t)(bin % bins_at_once) * n_mics;
        const double least =
            fmax(mode_prominence * values[(n_mics - 1) / 2], least_share * values[n_mics - 1]);
        int n_above = 0;
        while (n_above < n_mics - 1 && values[n_mics - 1 - n_above] > least)
            n_above++;
        n_bins_with[n_above]++;
    }
    for (int n_counted = n_bins_with[0]; 2 * n_counted < n_bins;)
        n_counted += n_bins_with[++count];
    return count;
}

static void advise(const solver *v, const map_evidence *last, notice_list *out)
{
    const int n_mics = v->s->mics.count, n_told = v->s->config.n_sources;
    const sharp_state *self = v->state;
    if (!solver_check_diagonal(last, out) || !solver_check_modes(v, self->modes, last, out))
        return;
    if (last->n_blocks > 0 && last->n_blocks < n_mics) {
        notices_raise(out, NOTICE_FEW_BLOCKS,
                      "MUSIC's peaks may stray by part of a beam width: %d microphones need as "
                      "many blocks, and the average holds %.0f; %s",
                      n_mics, last->n_blocks, last->for_more);
        return;
    }
    const int n_seen = count_sources(v);
    if (n_seen <= n_told)
        return;
    notice more;
    notice_set(&more, NOTICE_MORE_SOURCES,
               "the matrices show about %d sources or echoes, and MUSIC was told of %d, so its "
               "peaks may lie where there is nothing; try --sources %d",
               n_seen, n_told, n_seen);
    notice_set_remedy(&more, "--sources %d", n_seen);
    notices_add(out, &more);
}

const method method_music = {
    .facts = {sizeof(bc_method_facts), "music", "MUSIC", .gives_ratios = true},
    .bends_bins = true,
    .counts_sources = true,
    .levels_bins = true,
    .n_noise_modes = 1,
    .state_size = sizeof(sharp_state),
    .prepare = prepare,
    .queue = sharp_queue,
    .measure_bin = sharp_measure_bin,
    .advise = advise,
};
