#include "src/toolkit/talkers/conversation.h"

#include "src/common/focus_kinds.h"
#include "src/io/export/stream_output.h"
#include "src/io/export/voice_files.h"

#include <string.h>

enum { STRETCH = 1024 };
/* A file can wait for the stream's reader, which a live input cannot. */
static const double file_patience_s = 2;
static const double wide_fov_deg = 120;
/* An array of so few microphones is more often laid on a table than stood up. */
enum { TABLE_ARRAY_MICS = 8 };
/* An array that tells directions only below this has few bins to vote. */
static const double least_top_hz = 1500;

struct conversation {
    bc_session *session;
    talkers *people;
    double rate_hz;
    notice too_few_mics;
    bool has_finished;

    voice_files *files;
    stream_output stream;
    talkers_sink *tap;
    void *tap_context;
    int64_t n_given; /* frames of the voices */
    bc_error failure;
};

static bool hears_all_round(const subarray *set)
{
    return set->is_level || set->form.kind == SYMMETRY_NONE;
}

bool conversation_prepare(settings *set, const bc_config *config, bc_error *error)
{
    if (!set->follows_talkers)
        return (!set->sounds && !set->stream) ||
               FAIL(error, BC_ERROR_SETTING, "--%s takes the voices of talkers; add --talkers",
                    set->sounds ? "sounds" : "stream");
    subarray chosen;
    if (!subarray_choose(&chosen, config, error))
        return false;
    if (set->commands == TRACK) {
        set->is_sphere = true;
        set->travel_times = set->subtract = NULL;
        set->seeks_echoes = set->distance.is_auto = false;
    } else if (focus_kind_is_solid(config->focus)) {
        return FAIL(error, BC_ERROR_SETTING,
                    "--talkers gives directions, which have no place in --volume or --points; "
                    "leave that out");
    } else if (config->focus == BC_FOCUS_VIEW && !IS_GIVEN(set, fov_deg) &&
               !settings_names_file(set->camera) && !settings_names_file(set->background)) {
        set->is_sphere = hears_all_round(&chosen);
        set->fov_deg = wide_fov_deg;
    }
    return true;
}

static bool write_files(conversation *c, const float *voices, int n_frames, const talker *slots)
{
    float mono[STRETCH];
    for (int slot = 0; c->files && slot < BC_MAX_TALKERS; slot++)
        for (int first = 0; slots[slot].id && first < n_frames; first += STRETCH) {
            const int count = n_frames - first < STRETCH ? n_frames - first : STRETCH;
            for (int i = 0; i < count; i++)
                mono[i] = voices[(first + i) * BC_MAX_TALKERS + slot];
            if (!voice_files_write(c->files, slots[slot].id, c->n_given + first, mono, count,
                                   &c->failure))
                return false;
        }
    return true;
}

static void pass_on(void *context, const float *voices, int n_frames, const talker *slots)
{
    conversation *c = context;
    if (c->failure.status == BC_OK &&
        stream_output_write(&c->stream, voices, sizeof(float[BC_MAX_TALKERS]) * n_frames,
                            &c->failure) &&
        write_files(c, voices, n_frames, slots))
        session_play(c->session, voices, n_frames, BC_MAX_TALKERS, c->rate_hz, &c->failure);
    if (c->tap)
        c->tap(c->tap_context, voices, n_frames, slots);
    c->n_given += n_frames;
}

static bool open_files(conversation *c, const settings *set, const sound_facts *input,
                       bc_error *error)
{
    if (has_any_extension(set->sounds, ".wav|.flac|.raw"))
        return FAIL(error, BC_ERROR_SETTING,
                    "--sounds is '%s'; name a folder, which gets a WAV for each talker",
                    set->sounds);
    for (int i = 0; i < set->n_inputs; i++)
        if (voice_files_may_replace(set->sounds, set->inputs[i]))
            return FAIL(error, BC_ERROR_SETTING,
                        "a talker's file could replace the input %s; give --sounds another folder",
                        set->inputs[i]);
    c->files = voice_files_create(set->sounds, c->rate_hz, input->n_frames, error);
    return c->files != NULL;
}

static bool open_stream(conversation *c, const settings *set, const sound_facts *input,
                        bc_error *error)
{
    if (strcmp(set->stream, "-") == 0 || strcmp(set->stream, "/dev/stdout") == 0)
        return FAIL(error, BC_ERROR_SETTING,
                    "standard output has the lines; give --stream a file or a named pipe");
    if (has_any_extension(set->stream, ".wav|.flac"))
        return FAIL(error, BC_ERROR_SETTING,
                    "--stream writes bare samples, so %s would not open; name it .raw, or give "
                    "--sounds FOLDER for WAVs",
                    set->stream);
    return (stream_output_is_special(set->stream) || outputs_check_path(set, set->stream, error)) &&
           stream_output_open(&c->stream, set->stream,
                              input->origin == SOUND_FILE ? file_patience_s : 0, error);
}

conversation *conversation_create(bc_session *session, const bc_config *config,
                                  const sound_facts *input, bc_error *error)
{
    const settings *set = &session->used;
    conversation *c = allocate(sizeof *c, error);
    if (!c)
        return NULL;
    c->session = session;
    c->rate_hz = config->rate_hz;
    const bool needs_voices =
        set->sounds || set->stream || session->monitor.sound || set->commands & VIEWING;
    c->people = talkers_create(config, needs_voices ? pass_on : NULL, c, error);
    if (c->people && (!set->sounds || open_files(c, set, input, error)) &&
        (!set->stream || open_stream(c, set, input, error)))
        return c;
    c->has_finished = true;
    conversation_destroy(c);
    return NULL;
}

bool conversation_finish(conversation *c, bc_error *error)
{
    if (c->has_finished)
        return true;
    c->has_finished = true;
    talkers_break(c->people, 0);
    stream_output_close(&c->stream);
    const int id = c->files ? voice_files_find_older(c->files) : 0;
    if (id > 0) {
        notice older;
        notice_set(&older, NOTICE_OLDER_VOICES,
                   "%d.wav in %s, like any other whose id was not listed, is from an earlier run",
                   id, c->session->used.sounds);
        session_tell(c->session, &older);
    }
    const bool is_closed = voice_files_close(c->files, c->n_given, error);
    c->files = NULL;
    if (c->failure.status != BC_OK)
        *error = c->failure;
    return is_closed && c->failure.status == BC_OK;
}

void conversation_destroy(conversation *c)
{
    if (!c)
        return;
    bc_error error;
    const bool has_failed = c->failure.status != BC_OK;
    c->tap = NULL;
    if (!conversation_finish(c, &error) && !has_failed && error.status != BC_ERROR_CANCELLED) {
        notice failure;
        notice_set(&failure, NOTICE_NOT_SAVED, "%s", error.message);
        session_tell(c->session, &failure);
    }
    voice_files_close(c->files, 0, &error);
    stream_output_close(&c->stream);
    talkers_destroy(c->people);
    free(c);
}

void conversation_tap(conversation *c, talkers_sink *tap, void *context)
{
    c->tap = tap;
    c->tap_context = context;
}

bool conversation_configure(conversation *c, const bc_config *config, bc_error *error)
{
    bc_error cause;
    c->too_few_mics = (notice){0};
    if (talkers_configure(c->people, config, &cause))
        return true;
    if (cause.status == BC_ERROR_INPUT)
        notice_set(&c->too_few_mics, NOTICE_TOO_FEW_MICROPHONES, "%s", cause.message);
    else
        *error = cause;
    return cause.status == BC_ERROR_INPUT;
}

void conversation_hear(conversation *c, const float *samples, int64_t n_frames)
{
    if (c->too_few_mics.code)
        talkers_break(c->people, n_frames);
    else
        talkers_hear(c->people, samples, n_frames);
}

void conversation_break(conversation *c, int64_t n_lost)
{
    talkers_break(c->people, n_lost);
}

/* Sets the point on the focus and its pixel; or the nearest pixel, and `edge`. */
static void place(bc_spot *spot, const bc_info *info, const double direction[3])
{
    const double depth = info->is_angular ? 1 : aperture_dot(direction, info->axes[2]);
    const bool is_ahead = depth * info->distance_m > 0;
    const double range_m = fabs(info->distance_m) / fmax(fabs(depth), 1e-3);
    const double on_map[2] = {
        info->is_angular ? spot->azimuth_rad : range_m * aperture_dot(direction, info->axes[0]),
        info->is_angular ? spot->elevation_rad : range_m * aperture_dot(direction, info->axes[1])};
    const double across = (on_map[0] - info->across[0]) / (info->across[1] - info->across[0]);
    const double down = (info->up[1] - on_map[1]) / (info->up[1] - info->up[0]);
    spot->edge =
        !info->is_angular && (!is_ahead || fabs(across - 0.5) > 0.5 || fabs(down - 0.5) > 0.5);
    spot->col = (int)lround(fmin(fmax(across, 0), 1) * (info->width - 1));
    spot->row = (int)lround(fmin(fmax(down, 0), 1) * (info->height - 1));
    const double length_m = spot->edge ? fabs(info->distance_m) : range_m;
    spot->x_m = length_m * direction[0];
    spot->y_m = length_m * direction[1];
    spot->z_m = length_m * direction[2];
}

/* The loudest comes first. Beside a map of ratios, a level would be in the wrong unit, so the map's
 * own stands in. */
static void add_peak(mapping *map, const talker *one, int slot)
{
    bc_spot spot = {sizeof spot, .azimuth_rad = one->azimuth_rad,
                    .elevation_rad = one->elevation_rad, .power = one->power};
    double direction[3];
    subarray_make_direction(one->azimuth_rad, one->elevation_rad, direction);
    place(&spot, &map->info, direction);
    bc_spot shown = {sizeof shown};
    if (map->unit.is_relative &&
        bc_imager_spot(map->imager, spot.col, spot.row, &shown, &(bc_error){0}))
        spot.power = shown.power;
    spot.power = fmax(spot.power, 1e-30);
    int at = map->n_peaks++;
    for (; at > 0 && map->peaks[at - 1].power < spot.power; at--) {
        map->peaks[at] = map->peaks[at - 1];
        map->tags[at] = map->tags[at - 1];
        map->ids[at] = map->ids[at - 1];
    }
    map->peaks[at] = spot;
    map->tags[at] = (peak_tag){one->id, .slot = slot, .confidence = fmax(one->confidence, 0.001)};
    map->ids[at] = one->id;
}

static void add_notices(const conversation *c, mapping *map, const talkers_state *now)
{
    /* These doubt the map's own peaks, whose place the talkers take. */
    static const char of_peaks[] =
        NOTICE_FLAT_ARRAY "|" NOTICE_ALIASING "|" NOTICE_NO_SOURCE "|" NOTICE_TONE_OUTSIDE_BAND;
    const subarray *set = now->set;
    for (int i = map->notices.count - 1; i >= 0; i--)
        if (text_find_choice(of_peaks, map->notices.items[i]->code) >= 0)
            notices_remove(&map->notices, i);
    if (now->fits_nothing)
        mapping_warn(
            map, &(notice){NOTICE_NO_DIRECTION,
                           "sounds keep starting, but fit no direction, so talkers are missed; "
                           "`beamcam check` finds inverted or swapped channels and a wrong array"});
    if (now->band_hz[1] < least_top_hz)
        mapping_warn(
            map, &(notice){NOTICE_WIDE_ARRAY,
                           "the microphones in use are few for their span, so talkers may be "
                           "missed or doubled; if some lie close together, --exclude the others"});
    if (set->form.kind == SYMMETRY_FLAT && !set->is_level && set->count <= TABLE_ARRAY_MICS &&
        !IS_GIVEN(&c->session->used, tilt_deg))
        mapping_warn(map, &(notice){NOTICE_UPRIGHT_ARRAY,
                                    "the array is taken to stand upright, and to look ahead; if it "
                                    "lies level, give --tilt 90 for bearings all round, and else "
                                    "--tilt 0",
                                    "--tilt 90"});
    if (c->stream.has_dropped)
        mapping_warn(map, &(notice){NOTICE_STREAM_DROPPED,
                                    "the reader of --stream was not there or too slow, so it has "
                                    "missed some sound; the tracking goes on"});
    mapping_warn(map, &c->too_few_mics);
}

bool conversation_update(conversation *c, mapping *map, bc_error *error)
{
    const talkers_state now = talkers_look(c->people);
    compass *known = &map->talkers;
    *known = (compass){hears_all_round(now.set), .chosen_id = known->chosen_id};
    map->has_talkers = true;
    map->n_peaks = 0;
    for (int slot = 0; slot < BC_MAX_TALKERS; slot++) {
        const talker *one = &now.slots[slot];
        if (one->is_speaking)
            add_peak(map, one, slot);
        known->talkers[known->count].id = one->id;
        known->talkers[known->count].azimuth_rad = one->azimuth_rad;
        known->talkers[known->count].is_speaking = one->is_speaking;
        known->count += one->id != 0;
    }
    if (!map->imager) {
        map->info.backend = map->info.device = "cpu";
        map->info.n_mics = now.set->count;
        map->info.n_frames_after = now.n_frames_after;
        memcpy(map->info.band_hz, now.band_hz, sizeof now.band_hz);
    }
    add_notices(c, map, &now);
    if (c->failure.status != BC_OK)
        *error = c->failure;
    return c->failure.status == BC_OK;
}
