/* What each channel's samples show by themselves: whether it is dead, noisy or clipped. */
#ifndef BEAMCAM_HEALTH_H
#define BEAMCAM_HEALTH_H

#include "src/io/sound/sound.h"

typedef enum { CHANNEL_GOOD, CHANNEL_DEAD, CHANNEL_NOISY } channel_state;

typedef struct {
    channel_state state;
    double power;       /* of the samples, without their offset */
    double against_db;  /* the median; -INFINITY for one that is silent or stuck */
    double stuck_share; /* of the time, where that alone makes it dead; else 0 */
    bool is_clipped;
    double first_clip_s, last_clip_s;
    int64_t n_bad; /* samples that are not finite */
    double first_bad_s;
} channel_health;

typedef struct health health;

/* Levels fade with the time constant `memory_s`, unless that is 0. */
health *health_create(const sound_facts *facts, double memory_s, bc_error *error);
void health_destroy(health *h);

/* The samples are those from a frame on. */
void health_hear(health *h, int64_t first_frame, const float *samples, int64_t n_frames);

/* The same in two steps, for a stretch of so many frames at most. The first does nearly all the
 * work, and several threads may call it at once. */
enum { HEALTH_STRETCH_FRAMES = 256 };
typedef struct {
    float swings, squares, steps, top, first;
} health_sums; /* of one channel */
void health_sum(const health *h, const float *samples, int n_frames, health_sums *of_channels);
void health_take(health *h, int64_t first_frame, const float *samples, int n_frames,
                 const health_sums *sums);

/* Forgets the levels and the clipping, for a jump to another place in the sound. */
void health_forget(health *h);

/* Brings a verdict for each microphone up to date. Those with a gain of 0 are not compared. */
void health_judge(const health *h, int n_mics, const int *channels, const double *gains,
                  channel_health *verdicts);

/* Of any channel, in use or not: the mean square without the offset, and that of the steps from
 * sample to sample. Both are exactly the same for two channels only if one is the other's copy. */
double health_power(const health *h, int channel);
double health_step_power(const health *h, int channel);

/* Marks the channels of the input that are not dead, against the louder half of them. Returns their
 * count. */
int health_find_live(const health *h, bool is_live[BC_MAX_MICS]);

/* That comparison alone, for verdicts whose powers come from elsewhere. */
void health_compare(int n_mics, const double *gains, channel_health *verdicts);

#endif
