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

/* Loads through this type may be unaligned; gcc 7 makes slow code of memcpy for that. */
typedef float vec __attribute__((vector_size(4 * LANES), aligned(4), may_alias));

/* VECTOR_ROWS by GROUP_VECS sums and their operands just fill sixteen registers. */
enum { GROUP_VECS = 3, GROUP_POINTS = GROUP_VECS * LANES };

static inline int smaller(int a, int b)
{
    return a < b ? a : b;
}

#endif
