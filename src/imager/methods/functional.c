/* Functional beamforming: the matrix's gamma-th root is steered, and the result raised to gamma. */
#include "src/imager/methods/sharp.h"

static bool prepare(solver *v, bc_error *error)
{
    const mode_filter root = {.count = v->s->mics.count,
                              .drops_noise = true,
                              .exponent = 1 / v->s->config.gamma,
                              .factor = 1};
    return sharp_prepare(v, (sharp_recipe){root, CURVE_POWER}, error);
}

static void advise(const solver *v, const map_evidence *last, notice_list *out)
{
    (void)v;
    if (solver_check_diagonal(last, out))
        sharp_check_shortfall(last, "lower --gamma", out);
}

const method method_functional = {
    .facts = {sizeof(bc_method_facts), "functional", "functional"},
    .bends_bins = true,
    .state_size = sizeof(sharp_state),
    .prepare = prepare,
    .queue = sharp_queue,
    .measure_bin = sharp_measure_bin,
    .advise = advise,
};
