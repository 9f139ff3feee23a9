/* Which samples can be used. */
#ifndef BEAMCAM_SAMPLE_H
#define BEAMCAM_SAMPLE_H

/* The square of a larger one could overflow a float once it is summed and steered. Test with
 * `fabsf(sample) <= MAX_SAMPLE`, which NaN fails too. */
#define MAX_SAMPLE 1e12F

#endif
