/* A channel is dead or noisy by its level against the median of all, and dead too if it is stuck
 * for longer than most.
 *
 * It is clipped where its greatest magnitude recurs exactly, and more often than all the values
 * just below. That finds a converter's full scale, and as well a limit anywhere in a float file.
 * The crest of a steady tone recurs too, but at no more than three different intervals; and so does
 * the top of a quiet channel, which has few values to choose from. */
#include "src/toolkit/checks/health.h"

#include "src/common/sample.h"
#include "src/common/sort.h"
#include "src/common/wide.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FRAMES_AT_ONCE = 5, IRREGULAR_GAPS = 5, FLAT_SAMPLES = 3 };
/* Healthy channels of real arrays lie up to 16 dB from the median. One that has been left out must
 * come nearer than it was before it counts again. */
static const double dead_db = -30, noisy_db = 25, hysteresis_db = 5;
static const double stuck_share = 0.1, least_stuck_s = 0.05;
static const float full_scale = 0.999F, nearly = 0.97F, fine_steps = 1000;

typedef struct {
    float top, least_step;
    int64_t n_hits, n_near, first_hit, last_hit;
    int run, longest_run, n_gaps;
    int64_t gaps[IRREGULAR_GAPS];
} crest;

/* Of one stretch. Swings are taken from its first frame, which keeps a large offset out of float32.
 * A processor mistakes addresses 4 KiB apart for one another, so the rows are padded. */
enum { ROW_SIZE = BC_MAX_MICS + 64 };
typedef struct {
    float swings[ROW_SIZE], squares[ROW_SIZE], steps[ROW_SIZE], tops[ROW_SIZE];
} stretch_sums;

struct health {
    int n_channels;
    bool has_full_scale, has_heard;
    double rate_hz, fading;
    double weight, squares[BC_MAX_MICS],
        steps[BC_MAX_MICS]; /* sums of squares, and of squared steps */
    double offsets[BC_MAX_MICS];
    double stuck[BC_MAX_MICS]; /* frames in which nothing moved */
    crest crests[BC_MAX_MICS];
    crest clipped[BC_MAX_MICS]; /* the first crest that was clipped and then overtopped */
    int64_t n_bad[BC_MAX_MICS], first_bad[BC_MAX_MICS];
};

health *health_create(const sound_facts *facts, double memory_s, bc_error *error)
{
    health *h = allocate(sizeof *h, error);
    if (!h)
        return NULL;
    h->n_channels = facts->n_channels;
    h->has_full_scale = facts->kind != SAMPLES_FLOAT;
    h->rate_hz = facts->rate_hz;
    h->fading = memory_s > 0 ? 1 / (memory_s * facts->rate_hz) : 0;
    return h;
}

void health_destroy(health *h)
{
    free(h);
}

void health_forget(health *h)
{
    h->has_heard = false;
    h->weight = 0;
    for (int c = 0; c < h->n_channels; c++)
        h->squares[c] = h->steps[c] = h->stuck[c] = 0, h->crests[c] = h->clipped[c] = (crest){0};
}

static void note_hit(crest *c, int64_t frame)
{
    const int64_t gap = frame - c->last_hit;
    int known = 0;
    while (known < c->n_gaps && c->gaps[known] != gap)
        known++;
    if (c->n_hits > 0 && gap > 1 && known == c->n_gaps && known < IRREGULAR_GAPS)
        c->gaps[c->n_gaps++] = gap;
    c->run = c->n_hits > 0 && gap == 1 ? c->run + 1 : 1;
    c->longest_run = c->run > c->longest_run ? c->run : c->longest_run;
    c->first_hit = c->n_hits++ > 0 ? c->first_hit : frame;
    c->last_hit = frame;
}

/* For the few stretches that reach a channel's top. */
static void watch_crest(crest *c, float top, int64_t first_frame, const float *x, int n_frames,
                        size_t stride)
{
    if (top > c->top)
        *c = (crest){top, c->least_step > 0 ? c->least_step : FLT_MAX};
    for (int i = 0; i < n_frames; i++) {
        const float magnitude = fabsf(x[i * stride]),
                    step = i > 0 ? fabsf(x[i * stride] - x[(i - 1) * stride]) : 0;
        c->least_step = step > 0 && step < c->least_step ? step : c->least_step;
        c->n_near += magnitude >= nearly * top;
        if (magnitude == top)
            note_hit(c, first_frame + i);
    }
}

static bool is_clipped(const health *h, const crest *c)
{
    const bool is_at_full_scale = c->top >= full_scale && c->top <= 1;
    if (is_at_full_scale && h->has_full_scale && c->longest_run > 1)
        return true;
    return 2 * c->n_hits > c->n_near &&
           (c->n_gaps == IRREGULAR_GAPS || c->longest_run >= FLAT_SAMPLES) &&
           (is_at_full_scale || c->top > fine_steps * c->least_step);
}

static void note_bad(health *h, int channel, int64_t first_frame, const float *x, int n_frames)
{
    for (int i = 0; i < n_frames; i++)
        if (!(fabsf(x[(size_t)i * h->n_channels]) <= MAX_SAMPLE) && h->n_bad[channel]++ == 0)
            h->first_bad[channel] = first_frame + i;
}

/* Every sample passes here. With a constant count the inner loop unrolls and the outer one becomes
 * vectors, so a channel's sums stay in registers for that many frames. */
__attribute__((always_inline)) static inline void add_frames(stretch_sums *restrict sums,
                                                             const float *restrict first,
                                                             const float *restrict frames,
                                                             size_t n_channels, int count)
{
    const float *earlier = frames - n_channels;
    for (size_t c = 0; c < n_channels; c++) {
        float swings = sums->swings[c], squares = sums->squares[c], steps = sums->steps[c],
              top = sums->tops[c], before = earlier[c];
        for (int i = 0; i < count; i++) {
            const float x = frames[i * n_channels + c], swing = x - first[c], step = before - x;
            swings += swing, squares += swing * swing, steps += step * step;
            top = top > fabsf(x) ? top : fabsf(x);
            before = x;
        }
        sums->swings[c] = swings, sums->squares[c] = squares, sums->steps[c] = steps;
        sums->tops[c] = top;
    }
}

WIDE_VECTORS static void sum_stretch(stretch_sums *sums, const float *samples, size_t n_channels,
                                     int n_frames)
{
    for (size_t c = 0; c < n_channels; c++)
        sums->swings[c] = sums->squares[c] = sums->steps[c] = 0, sums->tops[c] = fabsf(samples[c]);
    int frame = 1;
    for (; frame + FRAMES_AT_ONCE <= n_frames; frame += FRAMES_AT_ONCE)
        add_frames(sums, samples, samples + frame * n_channels, n_channels, FRAMES_AT_ONCE);
    for (; frame < n_frames; frame++)
        add_frames(sums, samples, samples + frame * n_channels, n_channels, 1);
}

void health_sum(const health *h, const float *samples, int n_frames, health_sums *of_channels)
{
    stretch_sums sums;
    sum_stretch(&sums, samples, h->n_channels, n_frames);
    for (int c = 0; c < h->n_channels; c++)
        of_channels[c] =
            (health_sums){sums.swings[c], sums.squares[c], sums.steps[c], sums.tops[c], samples[c]};
}

void health_take(health *h, int64_t first_frame, const float *samples, int n_frames,
                 const health_sums *sums)
{
    const int n_channels = h->n_channels;
    const double keep = exp(-h->fading * n_frames),
                 keep_offset = 1 - n_frames / (n_frames + 0.02 * h->rate_hz);
    h->weight = keep * h->weight + n_frames;
    for (int c = 0; c < n_channels; c++) {
        const float top = sums[c].top;
        const double swings = sums[c].swings, squares = sums[c].squares;
        if (!(top <= MAX_SAMPLE && isfinite(squares))) {
            note_bad(h, c, first_frame, samples + c, n_frames);
            continue;
        }
        const double mean = sums[c].first + swings / n_frames,
                     drift = h->has_heard ? mean - h->offsets[c] : 0,
                     spread = squares - swings * swings / n_frames;
        h->offsets[c] = mean - drift * keep_offset;
        h->squares[c] = keep * h->squares[c] + (spread > 0 ? spread : 0) +
                        (squares > 0 || n_frames == 1 ? n_frames * drift * drift : 0);
        h->steps[c] = keep * h->steps[c] + sums[c].steps;
        h->stuck[c] = keep * h->stuck[c] + (squares == 0 ? n_frames : 0);
        if (top > h->crests[c].top && h->clipped[c].n_hits == 0 && is_clipped(h, &h->crests[c]))
            h->clipped[c] = h->crests[c];
        if (top >= h->crests[c].top && squares > 0)
            watch_crest(&h->crests[c], top, first_frame, samples + c, n_frames, n_channels);
    }
    h->has_heard = true;
}

void health_hear(health *h, int64_t first_frame, const float *samples, int64_t n_frames)
{
    for (int64_t at = 0; at < n_frames; at += HEALTH_STRETCH_FRAMES) {
        const int count =
            n_frames - at < HEALTH_STRETCH_FRAMES ? (int)(n_frames - at) : HEALTH_STRETCH_FRAMES;
        health_sums sums[BC_MAX_MICS];
        health_sum(h, samples + at * h->n_channels, count, sums);
        health_take(h, first_frame + at, samples + at * h->n_channels, count, sums);
    }
}

double health_power(const health *h, int channel)
{
    return h->weight > 0 ? h->squares[channel] / h->weight : 0;
}

double health_step_power(const health *h, int channel)
{
    return h->weight > 0 ? h->steps[channel] / h->weight : 0;
}

int health_find_live(const health *h, bool is_live[BC_MAX_MICS])
{
    double sorted[BC_MAX_MICS];
    memcpy(sorted, h->squares, h->n_channels * sizeof *sorted);
    sort_ascending(sorted, h->n_channels);
    const double least = sorted[3 * h->n_channels / 4] * pow(10, dead_db / 10);
    int count = 0;
    for (int c = 0; c < h->n_channels; c++) {
        is_live[c] = h->squares[c] > least;
        count += is_live[c];
    }
    return count;
}

/* Against the median of those that are not silent. */
static void compare(int n_mics, const double *gains, const double *powers, double *against_db)
{
    double sorted[BC_MAX_MICS];
    int count = 0;
    for (int m = 0; m < n_mics; m++)
        if (gains[m] != 0 && powers[m] > 0)
            sorted[count++] = gains[m] * gains[m] * powers[m];
    sort_ascending(sorted, count);
    for (int m = 0; m < n_mics; m++) {
        const double power = gains[m] * gains[m] * powers[m];
        against_db[m] = count == 0 || gains[m] == 0 ? 0 : 10 * log10(power / sorted[count / 2]);
    }
}

static void decide(channel_health *verdict, double against_db, double of_steps_db)
{
    const double slack_db = verdict->state == CHANNEL_GOOD ? 0 : hysteresis_db,
                 loudest_db = fmax(against_db, of_steps_db);
    verdict->state = loudest_db > noisy_db - slack_db  ? CHANNEL_NOISY
                     : against_db < dead_db + slack_db ? CHANNEL_DEAD
                                                       : CHANNEL_GOOD;
    verdict->against_db = verdict->state == CHANNEL_NOISY ? loudest_db : against_db;
}

void health_compare(int n_mics, const double *gains, channel_health *verdicts)
{
    double powers[BC_MAX_MICS] = {0}, against_db[BC_MAX_MICS];
    for (int m = 0; m < n_mics; m++)
        powers[m] = verdicts[m].power;
    compare(n_mics, gains, powers, against_db);
    for (int m = 0; m < n_mics; m++)
        decide(&verdicts[m], against_db[m], -INFINITY);
}

/* A loose cable leaves a channel's mean level nearly right. One that has no finite stretch at all
 * is not called dead, since that would hide the cause. */
static void judge_gaps(const health *h, int n_mics, const int *channels, const double *gains,
                       channel_health *verdicts)
{
    double sorted[BC_MAX_MICS] = {0};
    int count = 0;
    for (int m = 0; m < n_mics; m++)
        if (gains[m] != 0)
            sorted[count++] = h->stuck[channels[m]];
    sort_ascending(sorted, count);
    const double most =
        sorted[count / 4] + fmax(stuck_share * h->weight, least_stuck_s * h->rate_hz);
    for (int m = 0; m < n_mics; m++) {
        channel_health *verdict = &verdicts[m];
        const double stuck = h->stuck[channels[m]];
        verdict->stuck_share =
            gains[m] != 0 && stuck > most && verdict->state == CHANNEL_GOOD ? stuck / h->weight : 0;
        if (verdict->stuck_share > 0)
            verdict->state = CHANNEL_DEAD;
        else if (verdict->n_bad > 0 && verdict->power == 0 && stuck == 0)
            verdict->state = CHANNEL_GOOD;
    }
}

/* Rumble that all channels share would hide one's own hiss, so the steps are compared too. */
void health_judge(const health *h, int n_mics, const int *channels, const double *gains,
                  channel_health *verdicts)
{
    double steps[BC_MAX_MICS] = {0}, of_steps_db[BC_MAX_MICS], powers[BC_MAX_MICS] = {0},
           against_db[BC_MAX_MICS];
    for (int m = 0; m < n_mics; m++) {
        const int c = channels[m];
        channel_health *verdict = &verdicts[m];
        steps[m] = h->steps[c];
        powers[m] = verdict->power = health_power(h, c);
        const crest *top = &h->crests[c], *earlier = &h->clipped[c];
        const bool is_top_clipped = is_clipped(h, top);
        verdict->is_clipped = gains[m] != 0 && (is_top_clipped || earlier->n_hits > 0);
        verdict->first_clip_s =
            (double)(earlier->n_hits > 0 ? earlier : top)->first_hit / h->rate_hz;
        verdict->last_clip_s = (double)(is_top_clipped ? top : earlier)->last_hit / h->rate_hz;
        verdict->n_bad = gains[m] != 0 ? h->n_bad[c] : 0;
        verdict->first_bad_s = (double)h->first_bad[c] / h->rate_hz;
    }
    compare(n_mics, gains, powers, against_db);
    compare(n_mics, gains, steps, of_steps_db);
    for (int m = 0; m < n_mics; m++)
        decide(&verdicts[m], against_db[m], of_steps_db[m]);
    judge_gaps(h, n_mics, channels, gains, verdicts);
}
