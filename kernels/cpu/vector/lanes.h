/* The vector type, exactly as wide as the hardware's: the compiler emulates a wider one slowly. */
#ifndef BEAMCAM_CPU_LANES_H
#define BEAMCAM_CPU_LANES_H

#include "kernels/cpu/vector.h"

#if defined __AVX512F__
#define VECTOR_NAME "AVX-512"
#define LANES 16
#elif defined __AVX2__
#define VECTOR_NAME "AVX2"
#define LANES 8
#elif defined __SSE2__
#define VECTOR_NAME "SSE2"
#define LANES 4
#elif defined __ARM_NEON
#define VECTOR_NAME "NEON"
#define LANES 4
#else
#define VECTOR_NAME "portable"
#define LANES 4
#endif

#if LANES > 4
#include <immintrin.h>
#endif

/* Loads through this type may be unaligned; gcc 7 makes slow code of memcpy for that. */
typedef float vec __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

typedef int32_t whole_vec __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

typedef int64_t whole_pair __attribute__((aligned(4), may_alias));

/* The same shuffle in each four lanes: 0 to 3 come from the first vector, and 4 to 7 from the
 * second. */
#define QUAD_LANE(quad, i) (4 * (quad) + (i) % 4 + (i) / 4 * LANES)
#define QUAD(quad, a, b, c, d)                                                                     \
    QUAD_LANE(quad, a), QUAD_LANE(quad, b), QUAD_LANE(quad, c), QUAD_LANE(quad, d)
#if LANES == 16
#define QUADS(...)                                                                                 \
    QUAD(0, __VA_ARGS__), QUAD(1, __VA_ARGS__), QUAD(2, __VA_ARGS__), QUAD(3, __VA_ARGS__)
#elif LANES == 8
#define QUADS(...) QUAD(0, __VA_ARGS__), QUAD(1, __VA_ARGS__)
#else
#define QUADS(...) QUAD(0, __VA_ARGS__)
#endif
#ifdef __clang__
#define SHUFFLE(one, other, ...) __builtin_shufflevector(one, other, QUADS(__VA_ARGS__))
#else
#define SHUFFLE(one, other, ...) __builtin_shuffle(one, other, (whole_vec){QUADS(__VA_ARGS__)})
#endif

/* Each four lanes come from a place of their own: that of offsets[0], of offsets[4], and so on. */
static inline vec load_quads(const float *values, const size_t *offsets)
{
#if LANES == 16
    __m512 all = _mm512_castps128_ps512(_mm_loadu_ps(values + offsets[0]));
    all = _mm512_insertf32x4(all, _mm_loadu_ps(values + offsets[4]), 1);
    all = _mm512_insertf32x4(all, _mm_loadu_ps(values + offsets[8]), 2);
    return _mm512_insertf32x4(all, _mm_loadu_ps(values + offsets[12]), 3);
#elif LANES == 8
    return _mm256_insertf128_ps(_mm256_castps128_ps256(_mm_loadu_ps(values + offsets[0])),
                                _mm_loadu_ps(values + offsets[4]), 1);
#else
    return *(const vec *)(values + offsets[0]);
#endif
}

static inline whole_vec larger_bits(whole_vec one, whole_vec other)
{
#if LANES == 8
    return (whole_vec)_mm256_max_epi32((__m256i)one, (__m256i)other);
#else
    const whole_vec is_more = other > one;
    return (other & is_more) | (one & ~is_more);
#endif
}

/* Two floats, over and over. */
static inline vec repeat_pair(const float *pair)
{
    typedef int64_t pairs __attribute__((vector_size(4 * LANES)));
    return (vec)((pairs){0} + *(const whole_pair *)pair);
}

/* VECTOR_ROWS by GROUP_VECS sums and their operands just fill sixteen registers. */
enum { GROUP_VECS = 3, GROUP_POINTS = GROUP_VECS * LANES };

static inline int smaller(int a, int b)
{
    return a < b ? a : b;
}

#endif
