/* A microphone's offset, from bin 0 of its recent blocks.
 *
 * One block's own mean would hold some of every low tone, and taking it away would put that into
 * the lowest bins. Bin 0 is tapered, and what is left of a tone averages out from block to block.
 */
#ifndef BEAMCAM_OFFSET_H
#define BEAMCAM_OFFSET_H

#include "kernels/backend.h"

enum { OFFSET_MEMORY_BLOCKS = 128 };

/* Starts as zeros. */
typedef struct {
    double mean; /* of bin 0, without the blocks' gains */
    int n_blocks;
} offset_mean;

/* Takes in a block, and returns the offset's part of its bin 0. A block that has all but faded is
 * passed over, since float32 has lost it. One that makes up the whole average begins anew. */
SHARED_FUNCTION double offset_follow(offset_mean *offset, double bin_0, double block_gain)
{
    if (block_gain < 1e-15)
        return 0;
    if (block_gain > 0.999)
        offset->n_blocks = 0;
    offset->n_blocks += offset->n_blocks < OFFSET_MEMORY_BLOCKS;
    offset->mean += (bin_0 / block_gain - offset->mean) / offset->n_blocks;
    return offset->mean * block_gain;
}

#endif
