#include "src/toolkit/tuner.h"

#include "src/common/sinc.h"

#include <complex.h>
#include <fftw3.h>
#include <string.h>

/* The filter falls by over 70 dB within a quarter of the band's width, and within these bounds. */
static const double least_slope_hz = 10, most_slope_hz = 400;
/* A Blackman window needs so many taps, times the rate over the slope's width. */
static const double taps_a_slope = 5.5;
enum { READ_TAPS = 32, OUT_SAMPLES = 1024 };

struct tuner {
    tuner_spec spec;
    int n_taps, size, n_held;
    double turns_a_sample, step; /* of the carrier; and input samples for each of the result */
    int64_t n_heard, n_given, n_wanted;
    int64_t first_filtered; /* the input's sample that filtered[READ_TAPS] stands for */
    float *held, *filtered; /* [size], and [READ_TAPS + size] */
    fftwf_complex *response, *work;
    fftwf_plan forward, backward;
};

static void design_filter(tuner *t, double low_hz, double high_hz)
{
    const double width = (high_hz - low_hz) / t->spec.rate_hz,
                 middle = (high_hz + low_hz) / 2 / t->spec.rate_hz;
    for (int tap = 0; tap < t->n_taps; tap++) {
        const double offset = tap - (t->n_taps - 1) / 2.0, x = 2 * M_PI * offset / t->n_taps;
        const double window = 0.42 + 0.5 * cos(x) + 0.08 * cos(2 * x);
        const double low_pass = offset == 0 ? width : sin(M_PI * width * offset) / (M_PI * offset);
        t->work[tap] = (float complex)(2.0 / t->size * window * low_pass *
                                       cexp(2 * I * M_PI * middle * offset));
    }
    fftwf_execute(t->forward);
    memcpy(t->response, t->work, t->size * sizeof *t->work);
}

tuner *tuner_create(const tuner_spec *spec, bc_error *error)
{
    const double shift_hz = spec->shifts ? fmax(spec->band_hz[0] - TUNER_LOW_HZ, 0) : 0;
    const double low_hz = spec->band_hz[0],
                 high_hz =
                     fmin(spec->band_hz[1], spec->shifts ? shift_hz + TUNER_TOP_HZ : INFINITY);
    const double slope_hz = fmin(fmax((high_hz - low_hz) / 4, least_slope_hz), most_slope_hz);
    const int n_taps = (int)(taps_a_slope * spec->rate_hz / slope_hz) | 1;
    int size = 2 * READ_TAPS;
    while (size < 1.5 * n_taps)
        size *= 2;
    tuner *t = allocate(sizeof *t + sizeof(float) * (6 * (size_t)size + READ_TAPS), error);
    if (!t)
        return NULL;
    *t = (tuner){*spec,
                 n_taps,
                 size,
                 n_taps - 1,
                 shift_hz / spec->rate_hz,
                 spec->shifts ? spec->rate_hz / TUNER_RATE_HZ : 1,
                 .n_wanted = INT64_MAX,
                 .first_filtered = -(n_taps - 1) / 2};
    t->response = (fftwf_complex *)(t + 1);
    t->work = t->response + size;
    t->held = (float *)(t->work + size);
    t->filtered = t->held + size;
    fftwf_make_planner_thread_safe();
    t->forward = fftwf_plan_dft_1d(size, t->work, t->work, FFTW_FORWARD, FFTW_ESTIMATE);
    t->backward = fftwf_plan_dft_1d(size, t->work, t->work, FFTW_BACKWARD, FFTW_ESTIMATE);
    design_filter(t, fmax(low_hz - slope_hz / 2, 0),
                  fmin(high_hz + slope_hz / 2, spec->rate_hz / 2));
    return t;
}

void tuner_destroy(tuner *t)
{
    if (!t)
        return;
    fftwf_destroy_plan(t->forward);
    fftwf_destroy_plan(t->backward);
    free(t);
}

/* The band already lies below half the new rate, so nothing more need be filtered out. */
static float read_between(const float *samples, double place)
{
    const int whole = (int)floor(place);
    if (place == whole)
        return samples[whole];
    double sum = 0;
    for (int at = whole + 1 - READ_TAPS / 2; at <= whole + READ_TAPS / 2; at++)
        sum += samples[at] * sinc_windowed(place - at, READ_TAPS);
    return (float)sum;
}

static bool give(tuner *t, int n_new, bc_error *error)
{
    float out[OUT_SAMPLES];
    for (int count = OUT_SAMPLES; count == OUT_SAMPLES;) {
        for (count = 0; count < OUT_SAMPLES && t->n_given < t->n_wanted; count++, t->n_given++) {
            const double place = (double)t->n_given * t->step - (double)t->first_filtered;
            if (place >= n_new - READ_TAPS / 2.0)
                break;
            out[count] = read_between(t->filtered + READ_TAPS, place);
        }
        if (count > 0 && !t->spec.sink(t->spec.context, out, count, error))
            return false;
    }
    return true;
}

/* By overlap and save. */
static bool filter_held(tuner *t, bc_error *error)
{
    const int n_old = t->n_taps - 1, n_new = t->size - n_old;
    for (int i = 0; i < t->size; i++)
        t->work[i] = t->held[i];
    fftwf_execute(t->forward);
    for (int i = 0; i < t->size; i++)
        t->work[i] *= t->response[i];
    fftwf_execute(t->backward);
    const double complex turn = cexp(-2 * I * M_PI * t->turns_a_sample);
    double complex carrier =
        cexp(-2 * I * M_PI * fmod((double)t->first_filtered * t->turns_a_sample, 1));
    for (int i = 0; i < n_new; i++, carrier *= turn)
        t->filtered[READ_TAPS + i] = (float)creal(t->work[n_old + i] * carrier);
    const bool is_given = give(t, n_new, error);
    memmove(t->filtered, t->filtered + n_new, READ_TAPS * sizeof *t->filtered);
    memmove(t->held, t->held + n_new, n_old * sizeof *t->held);
    t->first_filtered += n_new;
    t->n_held = n_old;
    return is_given;
}

bool tuner_hear(tuner *t, const float *samples, int64_t count, bc_error *error)
{
    t->n_heard += count;
    for (int64_t i = 0; i < count; i++) {
        t->held[t->n_held++] = samples[i];
        if (t->n_held == t->size && !filter_held(t, error))
            return false;
    }
    return true;
}

bool tuner_finish(tuner *t, bc_error *error)
{
    t->n_wanted = (int64_t)ceil((double)t->n_heard / t->step);
    while (t->n_given < t->n_wanted) {
        memset(t->held + t->n_held, 0, (t->size - t->n_held) * sizeof *t->held);
        if (!filter_held(t, error))
            return false;
    }
    return true;
}
