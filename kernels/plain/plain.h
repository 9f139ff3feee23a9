/* The methods' operations as the formulas read, in float64 arithmetic. Both back ends on the host
 * compile these headers, and the CPU's replaces the few that take the time. Before including one,
 * define `real` as the type that buffers hold, and a steer_plan that has `dev` and `spec`. */
#ifndef BEAMCAM_PLAIN_H
#define BEAMCAM_PLAIN_H

#include "kernels/host.h"
#include "kernels/method_ops.h"

#include <complex.h>

static inline double complex load(const buffer *values, size_t index)
{
    const real *at = (const real *)values + 2 * index;
    return at[0] + I * (double)at[1];
}

static inline void store(buffer *values, size_t index, double complex value)
{
    real *at = (real *)values + 2 * index;
    at[0] = (real)creal(value), at[1] = (real)cimag(value);
}

static inline double squared(double complex value)
{
    return creal(value) * creal(value) + cimag(value) * cimag(value);
}

static inline size_t entry(int n_mics, int bin, int m, int n)
{
    return ((size_t)bin * n_mics + m) * n_mics + n;
}

/* Of sign * values. The lanes are written out, since compilers keep a minimum of floats in order.
 */
static inline real find_lowest(const real *values, int count, real sign)
{
    enum { WAYS = 32 };
    real lowest[WAYS];
    for (int way = 0; way < WAYS; way++)
        lowest[way] = INFINITY;
    int i = 0;
    for (; i + WAYS <= count; i += WAYS)
#pragma omp simd
        for (int way = 0; way < WAYS; way++)
            lowest[way] =
                lowest[way] < sign * values[i + way] ? lowest[way] : sign * values[i + way];
    for (; i < count; i++)
        lowest[0] = lowest[0] < sign * values[i] ? lowest[0] : sign * values[i];
    for (int way = 1; way < WAYS; way++)
        lowest[0] = lowest[0] < lowest[way] ? lowest[0] : lowest[way];
    return lowest[0];
}

#endif
