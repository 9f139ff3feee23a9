#include "src/imager/baseline.h"

#include "src/common/sized.h"

#include <limits.h>

static const double same_frequency = 1e-6;

static bool check_new(const bc_config *c, bc_error *error)
{
    if (c->new_s == 0)
        return true;
    if (c->baseline)
        return FAIL(error, BC_ERROR_SETTING,
                    "--new takes the steady sound away by itself; leave out it or --subtract");
    if (!(c->average_s > 0 && c->new_s >= BC_MIN_NEW_AVERAGES * c->average_s && isfinite(c->new_s)))
        return FAIL(error, BC_ERROR_SETTING,
                    "--new is %g s, and --average is %g s; the first must be at least %d times the "
                    "second, which must be above 0",
                    c->new_s, c->average_s, BC_MIN_NEW_AVERAGES);
    return true;
}

/* Finds the row of each microphone in use. */
static bool find_rows(const setup *s, const bc_baseline *given, size_t *rows, bc_error *error)
{
    const bc_config *c = &s->config;
    for (int mic = 0, count = 0; mic < c->n_mics; mic++) {
        if (c->gains && c->gains[mic] == 0)
            continue;
        int row = 0;
        while (row < given->n_mics && (given->mics ? given->mics[row] : row) != mic)
            row++;
        if (row == given->n_mics)
            return FAIL(
                error, BC_ERROR_SETTING,
                "the baseline lacks microphone %d; leave that out, or make the baseline anew",
                mic + 1);
        rows[count++] = row;
    }
    return true;
}

static bool copy_band(setup *s, const bc_baseline *given, const size_t *rows, bc_error *error)
{
    const size_t n_mics = s->mics.count, n_rows = given->n_mics;
    int from = 0;
    for (size_t bin = 0; bin < (size_t)s->band.count; bin++) {
        const double wanted_hz = s->band.frequencies_hz[bin];
        while (from < given->n_bins &&
               given->frequencies_hz[from] < wanted_hz * (1 - same_frequency))
            from++;
        if (from == given->n_bins ||
            !(given->frequencies_hz[from] <= wanted_hz * (1 + same_frequency)))
            return FAIL(error, BC_ERROR_SETTING,
                        "the baseline has no matrix at %g Hz, only %d from %g to %g Hz; give the "
                        "--band and the --block that it was made with",
                        wanted_hz, given->n_bins, given->frequencies_hz[0],
                        given->frequencies_hz[given->n_bins - 1]);
        for (size_t m = 0; m < n_mics; m++)
            for (size_t i = 0; i < 2 * (m + 1); i++) {
                const float value =
                    given->matrices[2 * ((from * n_rows + rows[m]) * n_rows + rows[i / 2]) + i % 2];
                if (!isfinite(value))
                    return FAIL(error, BC_ERROR_INPUT,
                                "the baseline's matrix at %g Hz is not finite; make it anew",
                                wanted_hz);
                s->baseline[2 * (bin * n_mics + m) * n_mics + i] = value;
            }
    }
    return true;
}

bool baseline_resolve(setup *s, bc_error *error)
{
    const bc_baseline *from = s->config.baseline;
    if (!check_new(&s->config, error))
        return false;
    if ((from || s->config.new_s > 0) && setup_count_matrix_values(s) > INT_MAX)
        return FAIL(error, BC_ERROR_SETTING, "the baseline would take over 8 GB; narrow --band");
    if (!from)
        return true;
    bc_baseline given = {sizeof given};
    if (!check_sized(from, "bc_baseline", error))
        return false;
    copy_sized(&given, from);
    if (!given.matrices || !given.frequencies_hz || given.n_bins < 1 || given.n_blocks < 0)
        return FAIL(error, BC_ERROR_SETTING,
                    "a bc_baseline needs matrices, their frequencies, and n_blocks >= 0");
    size_t rows[BC_MAX_MICS] = {0};
    if (!find_rows(s, &given, rows, error))
        return false;
    s->n_baseline_blocks = given.n_blocks;
    s->baseline = allocate(setup_count_matrix_values(s) * sizeof *s->baseline, error);
    return s->baseline && copy_band(s, &given, rows, error);
}
