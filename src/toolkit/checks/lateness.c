/* Two sound cards, or a driver that splits a frame, make some channels late by far more than sound
 * takes to cross the array. The matrices' short blocks cannot show that. So each channel is
 * correlated with one of them over a long stretch, with every frequency at the same weight. */
#include "src/toolkit/checks/findings.h"

#include "src/common/sample.h"

#include <fftw3.h>
#include <math.h>
#include <string.h>

static const double max_lag_s = 0.55;
/* A peak counts if it is so many deviations high, and so many times any that sound could make. */
static const double least_deviations = 10, least_lead = 3;
enum { SPARE_FRAMES = 2, N_LEADERS = 3 };

typedef struct {
    const evidence *heard;
    const excerpt *part;
    int size, max_lag, reach; /* in frames; the last is the most that sound explains */
    float *work;              /* [size + 2] */
    float complex *leader;    /* [size / 2 + 1] */
    fftwf_plan forward, backward;
} correlator;

static int find_channel(const evidence *heard, int row)
{
    return heard->rig->channels[heard->mics[row]];
}

/* Leaves the phases of a channel in `work`. It takes the steps between samples, so that an offset
 * makes no edges. */
static void transform(const correlator *c, int row)
{
    const size_t stride = c->heard->n_channels;
    const float *x = c->part->samples + find_channel(c->heard, row);
    memset(c->work, 0, (c->size + 2) * sizeof *c->work);
    for (size_t i = 1; i < (size_t)c->part->n_frames; i++) {
        const float step = x[i * stride] - x[(i - 1) * stride];
        c->work[i] = fabsf(step) <= MAX_SAMPLE ? step : 0;
    }
    fftwf_execute(c->forward);
    float(*bins)[2] = (float(*)[2])c->work;
    for (int k = 0; k <= c->size / 2; k++) {
        const double square = (double)bins[k][0] * bins[k][0] + (double)bins[k][1] * bins[k][1];
        const float scale = square > 0 ? (float)(1 / sqrt(square)) : 0;
        bins[k][0] *= scale;
        bins[k][1] *= scale;
    }
}

/* By how many frames a channel follows the leader; 0 unless that is clearly too many. It counts the
 * channel if the two are alike at any lag. */
static int find_lag(const correlator *c, int row, int *n_alike)
{
    transform(c, row);
    float complex *bins = (float complex *)c->work;
    for (int k = 0; k <= c->size / 2; k++)
        bins[k] *= conjf(c->leader[k]);
    fftwf_execute(c->backward);
    float highest[2] = {0}; /* within reach, and beyond */
    int best = 0;
    for (int lag = -c->max_lag; lag <= c->max_lag; lag++) {
        const bool is_beyond = abs(lag) > c->reach;
        const float height = fabsf(c->work[lag < 0 ? lag + c->size : lag]);
        if (height > highest[is_beyond]) {
            highest[is_beyond] = height;
            best = is_beyond ? lag : best;
        }
    }
    const double deviation = c->size / sqrt(c->part->n_frames);
    *n_alike += fmaxf(highest[false], highest[true]) > least_deviations * deviation;
    return highest[true] > fmax(least_deviations * deviation, least_lead * highest[false]) ? best
                                                                                           : 0;
}

/* The lag that most channels have; of two as common, the earlier. */
static int find_usual_lag(const int *lags, int count, int reach)
{
    int usual = 0, most = 0;
    for (int m = 0; m < count; m++) {
        int n_alike = 0;
        for (int n = 0; n < count; n++)
            n_alike += abs(lags[n] - lags[m]) <= reach;
        if (n_alike > most || (n_alike == most && lags[m] < usual)) {
            most = n_alike;
            usual = lags[m];
        }
    }
    return usual;
}

static void name_groups(fault_list *list, const correlator *c, const int *lags)
{
    const int n_mics = c->heard->spectra.n_mics, usual = find_usual_lag(lags, n_mics, c->reach);
    bool is_named[BC_MAX_MICS] = {false};
    for (int m = 0; m < n_mics; m++) {
        if (is_named[m] || abs(lags[m] - usual) <= c->reach)
            continue;
        int channels[BC_MAX_MICS], count = 0;
        double sum = 0;
        for (int n = m; n < n_mics; n++)
            if (!is_named[n] && abs(lags[n] - lags[m]) <= c->reach &&
                abs(lags[n] - usual) > c->reach) {
                is_named[n] = true;
                channels[count++] = find_channel(c->heard, n);
                sum += lags[n] - usual;
            }
        const double late_ms = 1e3 * sum / count / c->part->rate_hz;
        const channel_subject who = findings_name_channels(channels, count);
        findings_add(
            list, FAULT_LATE, channels, count,
            "%s %s %s by %.*f ms, which is more than sound needs to cross the array; record every "
            "channel with one clock and one start",
            who.name, who.verb, late_ms > 0 ? "late" : "early", fabs(late_ms) < 5 ? 1 : 0,
            fabs(late_ms));
    }
}

/* A leader that is like no other channel is faulty itself, and the next one is tried. */
static void correlate_all(fault_list *list, const correlator *c)
{
    const int n_mics = c->heard->spectra.n_mics;
    int lags[BC_MAX_MICS] = {0}, n_alike = 0;
    for (int turn = 0; turn < N_LEADERS && n_alike == 0; turn++) {
        const int leader = turn * n_mics / N_LEADERS;
        transform(c, leader);
        memcpy(c->leader, c->work, (c->size + 2) * sizeof *c->work);
        for (int m = 0; m < n_mics; m++)
            lags[m] = m == leader ? 0 : find_lag(c, m, &n_alike);
    }
    name_groups(list, c, lags);
}

bool findings_seek_lateness(fault_list *list, const evidence *heard, const excerpt *part,
                            bc_error *error)
{
    correlator c = {heard, part};
    c.max_lag = (int)fmin(max_lag_s * part->rate_hz, 0.75 * part->n_frames);
    c.reach = (int)(1.5 * heard->aperture_m / heard->speed_m_s * part->rate_hz) + SPARE_FRAMES;
    c.size = (int)exp2(ceil(log2(part->n_frames + c.max_lag + 1)));
    c.work = fftwf_alloc_real(2 * ((size_t)c.size + 2));
    if (!c.work)
        return FAIL_MEMORY(error);
    c.leader = (float complex *)(c.work + c.size + 2);
    fftwf_make_planner_thread_safe();
    c.forward = fftwf_plan_dft_r2c_1d(c.size, c.work, (fftwf_complex *)c.work, FFTW_ESTIMATE);
    c.backward = fftwf_plan_dft_c2r_1d(c.size, (fftwf_complex *)c.work, c.work, FFTW_ESTIMATE);
    correlate_all(list, &c);
    fftwf_destroy_plan(c.forward);
    fftwf_destroy_plan(c.backward);
    fftwf_free(c.work);
    return true;
}
