#include "tests/fuzz/targets.h"

#include "src/io/data/matrices.h"
#include "src/io/focus_files.h"
#include "src/io/json.h"
#include "src/io/sound/take.h"
#include "src/toolkit/settings/options.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#define HOLD(condition)                                                                            \
    ((condition) ? (void)0 : (fprintf(stderr, "%s is false\n", #condition), abort()))

static bool judge(bool is_taken, const bc_error *error)
{
    HOLD(is_taken || (error->status != BC_OK && error->message[0]));
    return is_taken;
}

static void hold_array(const mic_array *array)
{
    HOLD(array->n_mics >= 0 && array->n_mics <= BC_MAX_MICS);
    for (int m = 0; m < array->n_mics; m++)
        HOLD(isfinite(array->positions_m[m][0]) && isfinite(array->positions_m[m][1]) &&
             isfinite(array->positions_m[m][2]) && array->own_channels[m] >= 0 &&
             array->own_channels[m] < BC_MAX_MICS);
}

static bool read_array(const char *path)
{
    mic_array array;
    bc_error error = {BC_OK, ""};
    if (!judge(array_load(&(array_spec){path}, &array, &error), &error))
        return false;
    hold_array(&array);
    HOLD(array.n_mics >= 2);
    return true;
}

static bool read_calibration(const char *path)
{
    calibration cal;
    bc_error error = {BC_OK, ""};
    if (!judge(calibration_load(path, &cal, &error), &error))
        return false;
    HOLD(cal.n_channels >= 1 && cal.n_channels <= BC_MAX_MICS);
    for (int channel = 0; channel < cal.n_channels; channel++)
        HOLD(cal.factors[channel] > 0 && isfinite(cal.factors[channel]));
    return true;
}

/* As if for all commands at once, so that no option is passed over. A shape is parsed on loading.
 */
static bool read_options(const char *path)
{
    char word[64];
    snprintf(word, sizeof word, "@%s", path);
    bc_error error = {BC_OK, ""};
    settings set;
    kept_text *store = NULL;
    table_fill_defaults(&set);
    const bool is_taken =
        judge(options_read(&set, &store, 1, (const char *[]){word}, &error) == 1, &error);
    if (is_taken) {
        const array_spec spec = settings_array(&set);
        mic_array array;
        if (spec.name && array_is_built_in(spec.name) &&
            judge(array_load(&spec, &array, &error), &error))
            hold_array(&array);
        free(options_write(&set, true, &error));
    }
    options_free(store);
    return is_taken;
}

static bool read_matrices(const char *path)
{
    bc_error error = {BC_OK, ""};
    matrix_file *given = matrices_open(&(matrix_spec){path, "1k:2k"}, &error);
    if (!judge(given != NULL, &error))
        return false;
    bc_config config;
    bc_config_init(&config, sizeof config);
    config.n_mics = 2, config.n_channels = given->n_channels;
    config.positions_m = (const double[]){0, 0, 0, 0.1, 0, 0};
    config.gains = (const double[]){1, 1};
    config.channels = (const int[]){0, given->n_channels - 1};
    config.frequencies_hz = given->frequencies_hz, config.n_frequencies = given->n_frequencies;
    config.band = BC_BAND_LINE, config.band_hz[0] = 2000;
    config.backend = BC_BACKEND_REFERENCE, config.sampling = BC_SAMPLING_EXACT;
    config.width = config.height = 1;
    bc_imager *imager = bc_imager_create(&config, &error);
    const bool is_taken = judge(imager && matrices_give(given, &config, imager, &error), &error);
    bc_imager_destroy(imager);
    matrices_close(given);
    return is_taken;
}

/* A WAV's header and the rig in it, or a .npy of samples. */
static bool read_take(const char *path)
{
    bc_error error = {BC_OK, ""};
    sound *input = sound_open(
        &(sound_spec){&path, 1, 0, INFINITY, .rate_hz = 8000, .is_rate_given = true}, &error);
    if (!judge(input != NULL, &error))
        return false;
    const sound_facts *facts = sound_describe(input);
    HOLD(facts->n_channels >= 1 && facts->n_channels <= BC_MAX_MICS && facts->n_frames >= 0);
    take_rig stored;
    if (facts->stored_rig && judge(take_decode_rig(facts->stored_rig, &stored, &error), &error))
        hold_array(&stored.array);
    sound_piece piece;
    const bool is_taken = judge(sound_read(input, 64, &piece, &error), &error);
    sound_close(input);
    return is_taken;
}

static bool read_points(const char *path)
{
    bc_error error = {BC_OK, ""};
    int count;
    double *points_m = focus_files_read_points(path, &count, &error);
    const bool is_taken = judge(points_m != NULL, &error);
    HOLD(!is_taken || count > 0);
    free(points_m);
    return is_taken;
}

static bc_session *start_server(void)
{
    enum { N_FRAMES = 512, N_MICS = 4 };
    static float samples[N_FRAMES][N_MICS];
    for (int i = 0; i < N_FRAMES * N_MICS; i++)
        samples[i / N_MICS][i % N_MICS] = (float)((i / N_MICS) * (i / N_MICS) % 31 + i % 7) - 18;
    const bc_numbers numbers = {
        sizeof numbers, samples, "<f4", 2, {N_FRAMES, N_MICS}, {sizeof *samples, sizeof(float)}};
    const char *const pairs[] = {"array", "ring:4:0.1", "size", "12x9", "block", "32", "backend",
                                 "cpu",   "threads",    "1",    "loop", "on",    NULL};
    bc_error error;
    bc_session *session = bc_session_create("serve", &error);
    HOLD(session && bc_session_set_all(session, pairs, &error) &&
         bc_session_set_samples(session, &numbers, 8000, &error) &&
         bc_session_serve(session, NULL, NULL, &error));
    return session;
}

static char *copy_settings(bc_session *session)
{
    size_t size;
    const char *text = bc_session_bytes(session, ".json", &size, &(bc_error){0});
    json_t *state = text ? json_loadb(text, size, 0, NULL) : NULL;
    char *copy = json_dumps(json_object_get(state, "settings"), 0);
    json_decref(state);
    HOLD(copy);
    return copy;
}

/* A viewer's settings, a request on each line. One that is refused changes nothing, and the frames
 * go on either way. */
static bool read_viewer(const char *path)
{
    enum { MOST_REQUESTS = 4 };
    bc_error error = {BC_OK, ""};
    /* Starting takes far longer than a request, so one server is put back after each input. */
    static bc_session *session;
    static char *first;
    session = session ? session : start_server();
    first = first ? first : copy_settings(session);
    bool has_changed = false;
    FILE *file = fopen(path, "rb");
    char *line = NULL;
    size_t room = 0;
    bool is_taken = true;
    ssize_t size;
    HOLD(file);
    for (int i = 0; i < MOST_REQUESTS && (size = getline(&line, &room, file)) > 0; i++) {
        char *before = copy_settings(session);
        const bool is_applied = judge(bc_serve_change(session, line, size, &error), &error);
        char *after = copy_settings(session);
        HOLD(is_applied || strcmp(before, after) == 0 || strstr(before, "auto"));
        HOLD(bc_view_step(session, 0.01, &error));
        has_changed |= is_applied;
        is_taken &= is_applied;
        free(before);
        free(after);
    }
    free(line);
    fclose(file);
    HOLD(!has_changed || bc_serve_change(session, first, strlen(first), &error));
    return is_taken;
}

const fuzz_target fuzz_targets[] = {
    {"array", read_array},     {"calibration", read_calibration},
    {"options", read_options}, {"matrices", read_matrices},
    {"take", read_take},       {"points", read_points},
    {"viewer", read_viewer},   {NULL},
};

bool fuzz_try(const fuzz_target *target, const void *bytes, size_t size)
{
    char path[32];
    const int file = memfd_create("input", 0);
    HOLD(file >= 0 && write(file, bytes, size) == (ssize_t)size);
    snprintf(path, sizeof path, "/proc/self/fd/%d", file);
    const bool is_taken = target->read(path);
    close(file);
    return is_taken;
}
