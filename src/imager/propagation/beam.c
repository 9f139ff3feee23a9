/* Delay and sum in time: out(t) = the sum of w_m x_m(t + (r_m - r_0) / c), with level steering's
 * weights, which is the sound that a source at the point causes at the origin. Samples are read
 * between with a windowed sinc, flat to 0.45 of the rate. */
#include "kernels/path.h"
#include "src/common/sample.h"
#include "src/common/sinc.h"
#include "src/common/sized.h"
#include "src/imager/configure.h"

#include <stdlib.h>
#include <string.h>

/* A new aim fades in, since a jump would click. */
enum { N_TAPS = 64, STRETCH_FRAMES = 256, FADE_FRAMES = 512 };

typedef struct {
    int first; /* of the taps, in the microphone's row */
    float taps[N_TAPS];
} filter;

struct bc_beam {
    setup *s;
    int latency;
    size_t row_size; /* twice the latency of old samples, then a stretch of new ones */
    float *rows;
    bool is_aimed;
    int n_fading;
    filter now[BC_MAX_MICS], before[BC_MAX_MICS];
};

bc_beam *bc_beam_create(const bc_config *config, bc_error *error)
{
    bc_config sampled;
    bc_config_init(&sampled, sizeof sampled);
    copy_sized(&sampled, config);
    sampled.frequencies_hz = NULL;
    if (sampled.travel_times_s) {
        error_set(
            error, BC_ERROR_SETTING,
            "listening cannot follow --travel-times; give --flow and --shear-layer in their place");
        return NULL;
    }
    setup *s = check_known(config, error) ? configure_geometry(&sampled, error) : NULL;
    if (!s)
        return NULL;
    const double delay_s = propagation_longest_delay_s(&s->air, &s->mics);
    const double latency = N_TAPS / 2.0 + 1 + ceil(delay_s * s->config.rate_hz);
    bc_beam *beam = latency < 1e7 ? calloc(1, sizeof *beam) : NULL;
    if (beam) {
        beam->s = s;
        beam->latency = (int)latency;
        beam->row_size = (size_t)2 * beam->latency + STRETCH_FRAMES;
        beam->rows = calloc(beam->row_size * s->mics.count, sizeof *beam->rows);
    }
    if (beam && beam->rows)
        return beam;
    free(beam);
    free(s);
    (void)FAIL_MEMORY(error);
    return NULL;
}

void bc_beam_destroy(bc_beam *beam)
{
    if (!beam)
        return;
    free(beam->s);
    free(beam->rows);
    free(beam);
}

int bc_beam_latency(const bc_beam *beam)
{
    return beam->latency;
}

bool bc_beam_aim(bc_beam *beam, const double point_m[3], bc_error *error)
{
    const setup *s = beam->s;
    if (!propagation_check_point(point_m, error))
        return false;
    double paths_m[BC_MAX_MICS], taper_sum = 0;
    const double origin_m = propagation_paths(&s->air, &s->mics, point_m, paths_m);
    for (int m = 0; m < s->mics.count; m++)
        taper_sum += 1 / (paths_m[m] * paths_m[m]);
    memcpy(beam->before, beam->now, s->mics.count * sizeof *beam->now);
    beam->n_fading = beam->is_aimed ? FADE_FRAMES : 0;
    beam->is_aimed = true;
    for (int m = 0; m < s->mics.count; m++) {
        const double gain = s->mics.gains[m] / paths_m[m] *
                            path_norm(FORM_LEVEL, s->mics.count, origin_m, taper_sum);
        const double middle =
            beam->latency + (paths_m[m] - origin_m) / s->air.speed_m_s * s->config.rate_hz;
        filter *f = &beam->now[m];
        f->first = (int)floor(middle) + 1 - N_TAPS / 2;
        for (int tap = 0; tap < N_TAPS; tap++)
            f->taps[tap] = (float)(gain * sinc_windowed(f->first + tap - middle, N_TAPS));
    }
    return true;
}

static void sum_filters(const bc_beam *beam, const filter *filters, int n_frames,
                        float *restrict out)
{
    memset(out, 0, n_frames * sizeof *out);
    for (int m = 0; m < beam->s->mics.count; m++) {
        const float *row = beam->rows + m * beam->row_size + filters[m].first;
        for (int tap = 0; tap < N_TAPS; tap++)
            for (int i = 0; i < n_frames; i++)
                out[i] += filters[m].taps[tap] * row[tap + i];
    }
}

static void process_stretch(bc_beam *beam, const float *samples, int n_frames, float *out)
{
    const setup *s = beam->s;
    const size_t n_old = (size_t)2 * beam->latency;
    for (int m = 0; m < s->mics.count; m++)
        for (int i = 0; i < n_frames; i++) {
            const float value = samples[i * s->config.n_channels + s->mics.channels[m]];
            beam->rows[m * beam->row_size + n_old + i] = fabsf(value) <= MAX_SAMPLE ? value : 0;
        }
    sum_filters(beam, beam->now, n_frames, out);
    if (beam->n_fading > 0) {
        float old[STRETCH_FRAMES];
        sum_filters(beam, beam->before, n_frames, old);
        for (int i = 0; i < n_frames && beam->n_fading > 0; i++, beam->n_fading--)
            out[i] += (old[i] - out[i]) * (float)beam->n_fading / FADE_FRAMES;
    }
    for (int m = 0; m < s->mics.count; m++) {
        float *row = beam->rows + m * beam->row_size;
        memmove(row, row + n_frames, n_old * sizeof *row);
    }
}

void bc_beam_process(bc_beam *beam, const float *samples, size_t n_frames, float *out)
{
    for (size_t at = 0; at < n_frames; at += STRETCH_FRAMES)
        process_stretch(beam, samples + at * beam->s->config.n_channels,
                        n_frames - at < STRETCH_FRAMES ? (int)(n_frames - at) : STRETCH_FRAMES,
                        out + at);
}
