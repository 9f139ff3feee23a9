/* A microphone hears what the source sent at the retarded time, from where it then was. Noise is
 * read between its samples with a windowed sinc. */
#include "src/io/sound/scene.h"

#include "src/common/sinc.h"

#include <stdlib.h>

enum { N_TAPS = 64, N_FRACTIONS = 4096 };
static const double max_level_db = 200, max_reach_m = 1e5, min_path_m = 1e-3;

struct scene {
    scene_spec spec;
    const mic_array *array;
    float taps[N_FRACTIONS][N_TAPS];
};

static double dot(const double a[3], const double b[3])
{
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

/* The air's velocity as the source feels it, over the speed of sound. */
static void find_wind(const scene_spec *spec, const scene_source *source, double wind[3])
{
    for (int i = 0; i < 3; i++)
        wind[i] = spec->mach[i] -
                  (source->to_m[i] - source->from_m[i]) / spec->duration_s / spec->speed_m_s;
}

/* How far the sound that reaches `at_m` at a frame has gone through the air: the radius r of the
 * wavefront with |d - wind r| = r, where d points from the source, now, to `at_m`. */
static double find_path_m(const scene_spec *spec, const scene_source *source, const double wind[3],
                          const double at_m[3], int64_t frame)
{
    const double share = (double)frame / spec->rate_hz / spec->duration_s;
    double d[3];
    for (int i = 0; i < 3; i++)
        d[i] = at_m[i] - source->from_m[i] - share * (source->to_m[i] - source->from_m[i]);
    const double along = dot(wind, d), rest = 1 - dot(wind, wind);
    const double path_m = (sqrt(along * along + rest * dot(d, d)) - along) / rest;
    return path_m > min_path_m ? path_m : min_path_m;
}

static bool check_source(const scene_spec *spec, int index, bc_error *error)
{
    const scene_source *source = &spec->sources[index];
    double wind[3];
    find_wind(spec, source, wind);
    const double reach_m =
        sqrt(fmax(dot(source->from_m, source->from_m), dot(source->to_m, source->to_m)));
    if (reach_m < min_path_m || reach_m > max_reach_m)
        return FAIL(error, BC_ERROR_SETTING,
                    "--source %d is %g m from the origin; place it %g to %g m away", index + 1,
                    reach_m, min_path_m, max_reach_m);
    if (!(dot(wind, wind) < 1))
        return FAIL(error, BC_ERROR_SETTING,
                    "--source %d goes through the air at Mach %.3g; keep it below 1 with a longer "
                    "--duration or less --flow",
                    index + 1, sqrt(dot(wind, wind)));
    if (source->tone_hz >= spec->rate_hz / 2)
        return FAIL(error, BC_ERROR_SETTING,
                    "--source %d has a tone at %g Hz, which is not below half the sample rate, %g "
                    "Hz; raise --rate",
                    index + 1, source->tone_hz, spec->rate_hz / 2);
    return source->level_db <= max_level_db ||
           FAIL(error, BC_ERROR_SETTING, "--source %d has a level of %g dB; give at most %g",
                index + 1, source->level_db, max_level_db);
}

static bool check_spec(const scene_spec *spec, bc_error *error)
{
    for (int i = 0; i < spec->n_sources; i++)
        if (!check_source(spec, i, error))
            return false;
    return true;
}

scene *scene_create(const scene_spec *spec, const mic_array *array, bc_error *error)
{
    if (!check_spec(spec, error))
        return NULL;
    scene *sim = malloc(sizeof *sim);
    if (!sim) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    sim->spec = *spec;
    sim->array = array;
    for (int fraction = 0; fraction < N_FRACTIONS; fraction++)
        for (int tap = 0; tap < N_TAPS; tap++)
            sim->taps[fraction][tap] = (float)sinc_windowed(
                tap + 1 - N_TAPS / 2.0 - (double)fraction / N_FRACTIONS, N_TAPS);
    return sim;
}

void scene_destroy(scene *sim)
{
    free(sim);
}

static uint64_t scramble(uint64_t bits)
{
    for (int round = 0; round < 3; round++)
        bits = (bits ^ bits >> 31) * 0x9E3779B97F4A7C15U + 1;
    return bits ^ bits >> 29;
}

/* Gaussian noise of unit variance, as a function of its stream and its index. */
static float find_noise(const scene *sim, int stream, int64_t index)
{
    const uint64_t bits = scramble(scramble(scramble(sim->spec.seed) + stream) + (uint64_t)index);
    const float radius = (float)((bits >> 32) + 1) / 0x1p32F,
                turn = (float)(uint32_t)bits / 0x1p32F;
    return sqrtf(-2 * logf(radius)) * cosf(2 * (float)M_PI * turn);
}

static double to_pascals(double level_db)
{
    return 2e-5 * pow(10, level_db / 20);
}

static float read_between(const scene *sim, const float *noise, double position)
{
    const int64_t steps = (int64_t)(position * N_FRACTIONS + 0.5);
    const float *taps = sim->taps[steps % N_FRACTIONS];
    const float *near = noise + steps / N_FRACTIONS + 1 - N_TAPS / 2;
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int tap = 0; tap < N_TAPS; tap++)
        sum += taps[tap] * near[tap];
    return sum;
}

static bool add_source(const scene *sim, int index, int64_t first_frame, int n_frames,
                       float *samples)
{
    const scene_spec *spec = &sim->spec;
    const scene_source *source = &spec->sources[index];
    const int n_mics = sim->array->n_mics;
    const double frames_per_m = spec->rate_hz / spec->speed_m_s,
                 rms_pa = to_pascals(source->level_db);
    double wind[3], earliest = INFINITY, latest = -INFINITY;
    find_wind(spec, source, wind);
    for (int end = 0; end < 2 * n_mics; end++) {
        const int64_t frame = first_frame + (end % 2 ? n_frames : 0);
        const double *at_m = sim->array->positions_m[end / 2];
        const double sent =
            (double)frame - frames_per_m * find_path_m(spec, source, wind, at_m, frame);
        earliest = sent < earliest ? sent : earliest;
        latest = sent > latest ? sent : latest;
    }
    const int64_t noise_start = (int64_t)floor(earliest) - N_TAPS;
    const int64_t n_noise = source->tone_hz > 0 ? 1 : (int64_t)ceil(latest) + N_TAPS - noise_start;
    float *noise = malloc(n_noise * sizeof *noise);
    if (!noise)
        return false;
    for (int64_t i = 0; i < n_noise; i++)
        noise[i] = find_noise(sim, index, noise_start + i);
    for (int64_t frame = first_frame; frame < first_frame + n_frames; frame++) {
        const double origin_m = find_path_m(spec, source, wind, (const double[3]){0}, frame);
        for (int m = 0; m < n_mics; m++) {
            const double path_m =
                find_path_m(spec, source, wind, sim->array->positions_m[m], frame);
            const double sent = (double)frame - frames_per_m * path_m;
            const double value =
                source->tone_hz > 0
                    ? M_SQRT2 * sin(2 * M_PI * source->tone_hz / spec->rate_hz * sent)
                    : read_between(sim, noise, sent - (double)noise_start);
            *samples++ += (float)(rms_pa * origin_m / path_m * value);
        }
    }
    free(noise);
    return true;
}

bool scene_render(scene *sim, int64_t first_frame, int n_frames, float *samples, bc_error *error)
{
    const int n_mics = sim->array->n_mics;
    const float noise_pa = (float)to_pascals(sim->spec.noise_db);
    for (int frame = 0; frame < n_frames; frame++)
        for (int m = 0; m < n_mics; m++)
            samples[(size_t)frame * n_mics + m] =
                noise_pa > 0
                    ? noise_pa * find_noise(sim, SCENE_MAX_SOURCES + m, first_frame + frame)
                    : 0;
    for (int i = 0; i < sim->spec.n_sources; i++)
        if (!add_source(sim, i, first_frame, n_frames, samples))
            return FAIL_MEMORY(error);
    return true;
}
