/* share = Q(a a^H) at the point over Q(a a^H) at the source, with a the source's transfer. */
#include "src/imager/propagation/response.h"
#include "src/common/wide.h"

#include <string.h>

/* The terms conj(w_m) a_m, for one bin after another. */
typedef struct {
    int count;
    double sizes[BC_MAX_MICS], detours_m[BC_MAX_MICS];
    double re[BC_MAX_MICS], im[BC_MAX_MICS];
} terms;

static void turn_to(terms *t, double turns_per_m)
{
    for (int m = 0; m < t->count; m++) {
        sincos(2 * M_PI * turns_per_m * t->detours_m[m], &t->im[m], &t->re[m]);
        t->re[m] *= t->sizes[m];
        t->im[m] *= t->sizes[m];
    }
}

/* Returns the squared magnitude of the terms' sum, and turns each on by its step. */
__attribute__((always_inline)) static inline double sum_and_turn(terms *t, const double *step_re,
                                                                 const double *step_im)
{
    double re = 0, im = 0;
#pragma omp simd reduction(+ : re, im)
    for (int m = 0; m < t->count; m++) {
        const double old_re = t->re[m], old_im = t->im[m];
        re += old_re;
        im += old_im;
        t->re[m] = old_re * step_re[m] - old_im * step_im[m];
        t->im[m] = old_re * step_im[m] + old_im * step_re[m];
    }
    return re * re + im * im;
}

WIDE_VECTORS static void respond(const setup *s, const double source_m[3], const double at_m[3],
                                 double *shares)
{
    terms t;
    t.count = s->mics.count;
    double at_source[BC_MAX_MICS], paths_m[BC_MAX_MICS], step_re[BC_MAX_MICS], step_im[BC_MAX_MICS];
    propagation_weights(&s->air, &s->mics, source_m, at_source, paths_m);
    propagation_weights(&s->air, &s->mics, at_m, t.sizes, t.detours_m);
    double delays_m[BC_MAX_MICS];
    memcpy(delays_m, paths_m, t.count * sizeof *paths_m);
    propagation_add_detours(&s->air, source_m, delays_m);
    propagation_add_detours(&s->air, at_m, t.detours_m);
    const double kept = s->config.remove_diagonal ? 0 : 1;
    double own_sum = 0, own_diagonal = 0, diagonal = 0;
    for (int m = 0; m < t.count; m++) {
        t.sizes[m] /= paths_m[m];
        t.detours_m[m] -= delays_m[m];
        diagonal += t.sizes[m] * t.sizes[m];
        own_sum += at_source[m] / paths_m[m];
        own_diagonal += pow(at_source[m] / paths_m[m], 2);
        sincos(2 * M_PI * s->band.bin_hz / s->air.speed_m_s * t.detours_m[m], &step_im[m],
               &step_re[m]);
    }
    const double own = own_sum * own_sum - (1 - kept) * own_diagonal;
    for (int bin = 0; bin < s->band.count; bin++) {
        if (bin == 0 || s->band.is_given)
            turn_to(&t, s->band.frequencies_hz[bin] / s->air.speed_m_s);
        shares[bin] = (sum_and_turn(&t, step_re, step_im) - (1 - kept) * diagonal) / own;
    }
}

void response_find(const setup *s, const double source_m[3], const double at_m[3], double *shares)
{
    respond(s, source_m, at_m, shares);
}

bool response_has_same_delays(const setup *s, const double one_m[3], const double other_m[3])
{
    double paths_m[2][BC_MAX_MICS], least_m = INFINITY, most_m = -INFINITY;
    propagation_paths(&s->air, &s->mics, one_m, paths_m[0]);
    propagation_paths(&s->air, &s->mics, other_m, paths_m[1]);
    propagation_add_detours(&s->air, one_m, paths_m[0]);
    propagation_add_detours(&s->air, other_m, paths_m[1]);
    for (int m = 0; m < s->mics.count; m++) {
        const double detour_m = paths_m[1][m] - paths_m[0][m];
        least_m = detour_m < least_m ? detour_m : least_m;
        most_m = detour_m > most_m ? detour_m : most_m;
    }
    return (most_m - least_m) * band_top_hz(&s->band) < s->air.speed_m_s / 2;
}
