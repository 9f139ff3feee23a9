/* Seeded random numbers, the same on every machine. */
#ifndef BEAMCAM_RNG_H
#define BEAMCAM_RNG_H

#include <stdint.h>

typedef struct {
    uint64_t state;
} rng_state;

static inline double rng_uniform(rng_state *rng, double low, double high)
{
    uint64_t bits = rng->state = rng->state * 6364136223846793005U + 1442695040888963407U;
    bits = (bits ^ bits >> 32) * 0xD6E8FEB86659FD93U;
    return low + (high - low) * (double)(bits >> 11) / 0x1p53;
}

#endif
