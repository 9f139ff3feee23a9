/* A microphone hears what the source sent at the retarded time, from where it then was. Noise is
 * read between its samples with a windowed sinc. */
#include "src/io/sound/scene.h"

#include "kernels/shear.h"
#include "src/common/aperture.h"
#include "src/common/layer.h"
#include "src/common/sinc.h"

#include <stdlib.h>

enum { N_TAPS = 64, N_FRACTIONS = 4096, KNOT_FRAMES = 8, MAX_ROUNDS = 200 };
static const double max_level_db = 200, max_reach_m = 1e5, min_path_m = 1e-3;

struct scene {
    scene_spec spec;
    const mic_array *array;
    shear bend;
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

/* The same through a shear layer, where the sound has left the source one path's time earlier. */
static double find_bent_path_m(const scene *sim, const scene_source *source, const double at_m[3],
                               int64_t frame)
{
    const scene_spec *spec = &sim->spec;
    double path_m = 0, before_m = -1, d[3];
    for (int round = 0; round < MAX_ROUNDS && fabs(path_m - before_m) > 1e-9; round++) {
        const double share =
            ((double)frame / spec->rate_hz - path_m / spec->speed_m_s) / spec->duration_s;
        for (int i = 0; i < 3; i++)
            d[i] = at_m[i] - source->from_m[i] - share * (source->to_m[i] - source->from_m[i]);
        before_m = path_m;
        path_m = shear_is_beyond(sim->bend.layer, at_m[2] - d[2])
                     ? shear_path_m(&sim->bend, shear_measure(sim->bend.layer, d[0], d[1],
                                                              at_m[2] - d[2], at_m[2]))
                     : sqrt(dot(d, d));
    }
    return path_m > min_path_m ? path_m : min_path_m;
}

static bool stands_still(const scene_source *source)
{
    return source->from_m[0] == source->to_m[0] && source->from_m[1] == source->to_m[1] &&
           source->from_m[2] == source->to_m[2];
}

/* Bent paths are costly, so they are found every KNOT_FRAMES, and joined by straight lines. */
typedef struct {
    bool is_known;
    int64_t knot;
    double paths_m[2]; /* at that knot and the next */
} path_memory;

static double follow_path_m(const scene *sim, const scene_source *source, const double wind[3],
                            const double at_m[3], int64_t frame, path_memory *last)
{
    if (sim->bend.layer.side == 0)
        return find_path_m(&sim->spec, source, wind, at_m, frame);
    const int64_t knot = stands_still(source) ? 0 : frame - frame % KNOT_FRAMES;
    if (!last->is_known || knot != last->knot) {
        const bool follows = last->is_known && knot == last->knot + KNOT_FRAMES;
        const double first_m =
            follows ? last->paths_m[1] : find_bent_path_m(sim, source, at_m, knot);
        *last = (path_memory){
            true, knot, {first_m, find_bent_path_m(sim, source, at_m, knot + KNOT_FRAMES)}};
    }
    return last->paths_m[0] +
           (last->paths_m[1] - last->paths_m[0]) * (double)(frame % KNOT_FRAMES) / KNOT_FRAMES;
}

/* A path jumps where its source crosses the layer. The first sound left it a little before the
 * scene began. */
static bool check_crossing(const scene_spec *spec, shear_layer layer, int index, bc_error *error)
{
    const scene_source *source = &spec->sources[index];
    const double mach =
        aperture_distance(source->from_m, source->to_m) / spec->duration_s / spec->speed_m_s;
    const double lead_s = 2 * sqrt(dot(source->from_m, source->from_m)) / spec->speed_m_s /
                          (1 - sqrt(dot(spec->mach, spec->mach)));
    const double first_z_m =
        source->from_m[2] - (source->to_m[2] - source->from_m[2]) * lead_s / spec->duration_s;
    if (shear_is_beyond(layer, first_z_m) != shear_is_beyond(layer, source->to_m[2]))
        return FAIL(error, BC_ERROR_SETTING,
                    "--source %d goes through the shear layer; keep it to one side", index + 1);
    return mach + sqrt(dot(spec->mach, spec->mach)) < 0.9 || mach == 0 ||
           FAIL(error, BC_ERROR_SETTING,
                "--source %d moves at Mach %.3g; with a shear layer, keep that and the flow below "
                "0.9 together",
                index + 1, mach);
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

static bool check_spec(const scene_spec *spec, const mic_array *array, shear_layer *layer,
                       bc_error *error)
{
    if (spec->has_layer && !layer_resolve(layer, spec->layer_m, spec->mach,
                                          (const double *)array->positions_m, array->n_mics, error))
        return false;
    for (int i = 0; i < spec->n_sources; i++)
        if (!check_source(spec, i, error) ||
            (layer->side != 0 && !check_crossing(spec, *layer, i, error)))
            return false;
    return true;
}

scene *scene_create(const scene_spec *spec, const mic_array *array, bc_error *error)
{
    shear_layer layer = {0};
    if (!check_spec(spec, array, &layer, error))
        return NULL;
    scene *sim = malloc(sizeof *sim);
    if (!sim) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    sim->spec = *spec;
    sim->array = array;
    sim->bend = shear_prepare(layer, spec->mach);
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
        const double sent = (double)frame - frames_per_m * follow_path_m(sim, source, wind, at_m,
                                                                         frame, &(path_memory){0});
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
    path_memory to_origin = {0}, to_mics[BC_MAX_MICS] = {{0}};
    for (int64_t frame = first_frame; frame < first_frame + n_frames; frame++) {
        const double origin_m =
            follow_path_m(sim, source, wind, (const double[3]){0}, frame, &to_origin);
        for (int m = 0; m < n_mics; m++) {
            const double path_m =
                follow_path_m(sim, source, wind, sim->array->positions_m[m], frame, &to_mics[m]);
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
