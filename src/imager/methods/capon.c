/* Capon's method: the inverse of the steered inverse of the loaded matrix. */
#include "src/imager/methods/sharp.h"

/* A singular matrix has no inverse, and the nearest thing to one puts the peak anywhere. */
static const double singular_loading = 0.01;
enum { BLOCKS_PER_MIC = 10 };

static bool prepare(solver *v, bc_error *error)
{
    const int n_mics = v->s->mics.count;
    const mode_filter inverse = {.count = n_mics,
                                 .loading = v->s->config.loading,
                                 .exponent = -1,
                                 .factor = 1.0 / n_mics / n_mics,
                                 .rescue_loading = singular_loading};
    return sharp_prepare(v, (sharp_recipe){inverse, CURVE_INVERSE}, error);
}

static void advise(const solver *v, const map_evidence *last, notice_list *out)
{
    const int n_mics = v->s->mics.count;
    if (!solver_check_diagonal(last, out))
        return;
    if (last->n_blocks > 0 && last->n_blocks < BLOCKS_PER_MIC * n_mics)
        notices_raise(out, NOTICE_FEW_BLOCKS,
                      "Capon's levels read low: %d microphones need %d blocks, and the average "
                      "holds %.0f; %s",
                      n_mics, BLOCKS_PER_MIC * n_mics, last->n_blocks, last->for_more);
    else
        sharp_check_shortfall(last, "raise --loading", out);
}

const method method_capon = {
    .facts = {sizeof(bc_method_facts), "capon", "Capon"},
    .bends_bins = true,
    .state_size = sizeof(sharp_state),
    .prepare = prepare,
    .queue = sharp_queue,
    .measure_bin = sharp_measure_bin,
    .advise = advise,
};
