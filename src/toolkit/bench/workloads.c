#include "src/toolkit/bench/workloads.h"

#include "display/draw/colormap.h"
#include "src/common/clock.h"
#include "src/common/sort.h"
#include "src/toolkit/bench/agreement.h"
#include "src/toolkit/session.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BLOCK = 1024, N_BLOCKS = 160, CHECKED_STEPS = 8, MAX_RUNS = 2000 };
enum { PROBE_COLS = 72, PROBE_ROWS = 5 };
static const double warm_up_s = 0.1, timing_s = 0.5;

static const struct {
    const char *array;
    double rate_hz, band_hz[2];
    double third_hz; /* the band of the methods other than das */
    int step_frames; /* new in each frame of the moving map */
} definitions[N_WORKLOADS] = {
    {"spiral:32:0.3", 48000, {2000, 8000}, 5000, 1024},
    {"uma16", 48000, {2000, 8000}, 5000, 1024},
    {"spiral:64:1", 48000, {2000, 8000}, 5000, 1024},
    {"spiral:128:0.12", 192000, {20000, 40000}, 31500, 4096},
};

/* The pixels at which the float64 reference is asked: every step-th, from the top left. */
typedef struct {
    int count, step;
} probe_axis;

struct workload {
    int index;
    const settings *set;
    mic_array array;
    bc_config config;
    bc_scale scale;
    int n_frames, step_frames;
    float *sound;
    probe_axis cols, rows;
    double pitch_m;
    float *truths[N_STAGES]; /* at the probes; or whole maps, for the methods other than das */
};

/* What one row times. */
typedef struct {
    const workload *load;
    bench_stage stage;
    bc_config config;
    bc_imager *imager;
    bc_session *session; /* in its place, for a track; the reference needs none */
    const bc_map *frame; /* the last of that track */
} subject;

static probe_axis space_probes(int n_pixels, int count)
{
    return n_pixels <= count ? (probe_axis){n_pixels, 1}
                             : (probe_axis){count, (n_pixels - 1) / (count - 1)};
}

static double probe_x_m(const workload *load, int index)
{
    return (index * load->cols.step - (load->config.width - 1) / 2.0) * load->pitch_m;
}

static double probe_y_m(const workload *load, int index)
{
    return ((load->config.height - 1) / 2.0 - index * load->rows.step) * load->pitch_m;
}

/* The louder source lies on a probe, so that the probes hold the map's peak. Noise on more
 * blocks than a workload has microphones gives the matrices full rank. */
static bool make_sound(workload *load, bc_error *error)
{
    const double x_m = probe_x_m(load, load->cols.count * 7 / 10),
                 y_m = probe_y_m(load, load->rows.count / 4);
    const int n_mics = load->array.n_mics;
    load->n_frames = BLOCK / 2 * (1 + N_BLOCKS);
    const scene_spec spec = {
        .n_sources = 2,
        .sources = {{{x_m, y_m, 1}, {x_m, y_m, 1}, 70, 0},
                    {{-0.3, -0.16, 1}, {-0.3, -0.16, 1}, 64, 0}},
        .rate_hz = load->config.rate_hz,
        .duration_s = load->n_frames / load->config.rate_hz,
        .speed_m_s = load->config.speed_m_s,
        .noise_db = 55,
    };
    load->sound = malloc(sizeof *load->sound * load->n_frames * n_mics);
    if (!load->sound)
        return FAIL_MEMORY(error);
    scene *sim = scene_create(&spec, &load->array, error);
    const bool is_made = sim && scene_render(sim, 0, load->n_frames, load->sound, error);
    scene_destroy(sim);
    return is_made;
}

static bool set_up(workload *load, int index, const settings *set, bc_error *error)
{
    const array_spec array =
        set->array ? settings_array(set) : (array_spec){.name = definitions[index].array};
    if (!array_load(&array, &load->array, error))
        return false;
    load->index = index;
    load->set = set;
    bc_config *config = &load->config;
    *config = settings_config(set);
    config->n_mics = config->n_channels = load->array.n_mics;
    config->positions_m = (const double *)load->array.positions_m;
    config->rate_hz = definitions[index].rate_hz;
    config->block = BLOCK;
    config->band = BC_BAND_RANGE;
    for (int edge = 0; edge < 2; edge++)
        config->band_hz[edge] = config->method == BC_METHOD_DAS
                                    ? definitions[index].band_hz[edge]
                                    : definitions[index].third_hz * exp2((edge - 0.5) / 3);
    config->n_sources = 2;
    config->distance_m = 1;
    if (config->width < 2 || config->height < 2)
        return FAIL(error, BC_ERROR_SETTING, "--size is %dx%d; bench needs at least 2x2",
                    config->width, config->height);
    load->step_frames = definitions[index].step_frames;
    load->cols = space_probes(config->width, PROBE_COLS);
    load->rows = space_probes(config->height, PROBE_ROWS);
    load->pitch_m = 2 * tan(config->fov_rad / 2) / (config->width - 1);
    load->scale = (bc_scale){.size = sizeof load->scale, .range_db = 10};
    colormap_fill(0, load->scale.palette);
    return make_sound(load, error);
}

workload *workload_create(int index, const settings *set, bc_error *error)
{
    workload *load = allocate(sizeof *load, error);
    if (load && set_up(load, index, set, error))
        return load;
    workload_destroy(load);
    return NULL;
}

void workload_destroy(workload *load)
{
    for (int stage = 0; load && stage < N_STAGES; stage++)
        free(load->truths[stage]);
    if (load)
        free(load->sound);
    free(load);
}

/* The session gets the workload as `beamcam track` would, with its sound in memory. The back end is
 * named, since `auto` would leave so short a sound to the CPU. */
static bool open_track(subject *it, const char *backend, bc_error *error)
{
    const workload *load = it->load;
    const bc_config *config = &it->config;
    it->session = bc_session_create(NULL, error);
    if (!it->session)
        return false;
    settings *set = &it->session->wanted;
    const settings defaults = *set;
    *set = *load->set;
    set->commands = defaults.commands;
    set->array = set->array ? set->array : definitions[load->index].array;
    set->config = *config;
    set->config.backend = (bc_backend)text_find_choice(BACKEND_NAMES, backend);
    set->band = (band_choice){BAND_RANGE, {config->band_hz[0], config->band_hz[1]}};
    set->distance.m = config->distance_m;
    set->fps = config->rate_hz / load->step_frames;
    const bc_numbers samples = {sizeof samples,
                                load->sound,
                                "<f4",
                                2,
                                {load->n_frames, config->n_channels},
                                {(int64_t)sizeof(float) * config->n_channels, sizeof(float)}};
    return bc_session_set_samples(it->session, &samples, config->rate_hz, error) &&
           bc_session_track(it->session, error);
}

/* What is timed. New samples come from two buffers in turn, as they do from a sound card; a track
 * goes through the whole sound. A replan changes the band and the distance, and shows the next
 * frame. */
static bool take_step(subject *it, int step, bc_error *error)
{
    const workload *load = it->load;
    if (it->session) {
        it->frame = bc_track_next(it->session, error);
        return it->frame != NULL;
    }
    if (it->stage == STAGE_STEER)
        return bc_imager_update(it->imager, NULL, error);
    const size_t first = (size_t)(it->stage == STAGE_TRACK ? step : step % 2) * load->step_frames;
    bc_config config = it->config;
    config.band_hz[0] *= step % 2 ? 1.1 : 1;
    config.distance_m *= step % 2 ? 1.1 : 1;
    if (it->stage == STAGE_REPLAN && !bc_imager_configure(it->imager, &config, error))
        return false;
    bc_imager_push(it->imager, load->sound + first * config.n_channels, load->step_frames);
    return bc_imager_update(it->imager, &load->scale, error);
}

/* Brings a new subject to the state in which it is checked, and returns its map. */
static const float *prepare(subject *it, bc_error *error)
{
    const bool moves = it->stage == STAGE_FRAME || it->stage == STAGE_TRACK;
    if (!moves)
        bc_imager_push(it->imager, it->load->sound, it->load->n_frames);
    for (int step = 0; step < (moves ? CHECKED_STEPS : 1); step++)
        if (!take_step(it, step, error))
            return NULL;
    return it->session ? bc_session_power(it->session, error) : bc_imager_map(it->imager, error);
}

/* The other methods need the whole view. Every pixel of that would take the reference hours. */
static bool find_truth(workload *load, bench_stage stage, bc_config config, bc_error *error)
{
    config.backend = BC_BACKEND_REFERENCE;
    config.kernel = BC_KERNEL_AUTO;
    config.sampling = BC_SAMPLING_LATTICE;
    if (config.method == BC_METHOD_DAS) {
        config.sampling = BC_SAMPLING_EXACT;
        config.focus = BC_FOCUS_PLANE;
        config.width = load->cols.count;
        config.height = load->rows.count;
        config.x_m[0] = probe_x_m(load, 0);
        config.x_m[1] = probe_x_m(load, config.width - 1);
        config.y_m[1] = probe_y_m(load, 0);
        config.y_m[0] = probe_y_m(load, config.height - 1);
    }
    bc_imager *imager = bc_imager_create(&config, error);
    const float *map = imager ? prepare(&(subject){load, stage, config, imager}, error) : NULL;
    const size_t size = sizeof *map * config.width * config.height;
    load->truths[stage] = map ? allocate(size, error) : NULL;
    if (load->truths[stage])
        memcpy(load->truths[stage], map, size);
    bc_imager_destroy(imager);
    return load->truths[stage] != NULL;
}

static double find_error(const workload *load, bench_stage stage, const float *map)
{
    const bc_config *config = &load->config;
    if (config->method != BC_METHOD_DAS)
        return agreement_error(config->method, map, load->truths[stage], config->width,
                               config->height);
    float probes[PROBE_COLS * PROBE_ROWS], *probe = probes;
    for (int row = 0; row < load->rows.count; row++)
        for (int col = 0; col < load->cols.count; col++)
            *probe++ = map[row * load->rows.step * config->width + col * load->cols.step];
    return agreement_error(BC_METHOD_DAS, probes, load->truths[stage], load->cols.count,
                           load->rows.count);
}

/* A track that has used its sound up begins again, which is not timed. */
static bool keep_track_going(subject *it, int step, bc_error *error)
{
    const int n_timed = it->load->n_frames / it->load->step_frames - CHECKED_STEPS;
    return !it->session || step % n_timed != 0 ||
           (bc_session_track(it->session, error) && prepare(it, error));
}

static bool time_steps(subject *it, bench_result *result, bc_error *error)
{
    double times_s[MAX_RUNS];
    const double start_s = clock_now_s();
    int count = 0;
    /* A step that is slower than the warm-up needs none: `prepare` has run it. */
    for (int step = 1;
         count < MAX_RUNS && (count < 3 || clock_now_s() < start_s + warm_up_s + timing_s);
         step++) {
        if (!keep_track_going(it, step, error))
            return false;
        const double before_s = clock_now_s();
        if (!take_step(it, step, error))
            return false;
        const double after_s = clock_now_s();
        if (after_s > start_s + warm_up_s)
            times_s[count++] = after_s - before_s;
    }
    sort_ascending(times_s, count);
    result->row.n_runs = count;
    result->row.sound_ms = 1e3 * it->load->step_frames / it->config.rate_hz;
    result->row.median_ms = 1e3 * times_s[count / 2];
    result->row.p99_ms = 1e3 * times_s[count * 99 / 100];
    return true;
}

static void describe(const bc_info *info, bench_result *result)
{
    result->row.backend = info->backend;
    result->row.device = result->device;
    snprintf(result->device, sizeof result->device, "%s", info->device);
    result->row.n_bins = info->n_bins;
    result->row.n_mics = info->n_mics;
    result->row.n_cols = info->n_cols;
    result->row.n_rows = info->n_rows;
}

static bool measure(workload *load, subject *it, bench_result *result, bc_error *error)
{
    const bench_stage stage = it->stage;
    const bc_config *config = &it->config;
    bc_info info = {.size = sizeof info};
    bc_imager_info(it->imager, &info);
    result->can_run = info.precision == config->precision;
    if (!result->can_run)
        return true;
    if (stage == STAGE_TRACK && !open_track(it, info.backend, error))
        return false;
    const float *map = prepare(it, error);
    if (!map || (!load->truths[stage] && !find_truth(load, stage, *config, error)))
        return false;
    describe(it->frame ? it->frame->info : &info, result);
    result->row.error = find_error(load, stage, map);
    return time_steps(it, result, error);
}

bool workload_measure(workload *load, bench_stage stage, bench_variant variant,
                      bench_result *result, bc_error *error)
{
    static const struct {
        bc_sampling sampling;
        bc_precision precision;
        double error_limit;
        bc_kernel kernel;
    } variants[N_VARIANTS] = {
        [VARIANT_LATTICE] = {BC_SAMPLING_LATTICE, BC_PRECISION_FLOAT, 1e-4},
        [VARIANT_EXACT] = {BC_SAMPLING_EXACT, BC_PRECISION_FLOAT, 1e-5},
        [VARIANT_HALF] = {BC_SAMPLING_EXACT, BC_PRECISION_HALF, 1e-3},
        [VARIANT_UNPADDED] = {BC_SAMPLING_EXACT, BC_PRECISION_HALF_UNPADDED, 1e-3},
        [VARIANT_MATRIX] = {BC_SAMPLING_EXACT, BC_PRECISION_FLOAT, 1e-5, BC_KERNEL_MATRIX},
    };
    bc_config config = load->config;
    config.average_s = stage == STAGE_STEER ? 0 : 0.125;
    config.sampling = variants[variant].sampling;
    config.precision = variants[variant].precision;
    config.kernel = variants[variant].kernel;
    result->row = (bc_bench_row){sizeof result->row,
                                 text_choice(WORKLOAD_NAMES, load->index, result->names[0]),
                                 text_choice(STAGE_NAMES, stage, result->names[1]),
                                 text_choice(VARIANT_NAMES, variant, result->names[2]),
                                 bc_method_describe(config.method)->name,
                                 .error_limit = config.method == BC_METHOD_DAS
                                                    ? variants[variant].error_limit
                                                    : agreement_limit(config.method)};
    subject it = {load, stage, config, bc_imager_create(&config, error)};
    const bool is_measured = it.imager && measure(load, &it, result, error);
    bc_session_destroy(it.session);
    bc_imager_destroy(it.imager);
    return is_measured;
}
