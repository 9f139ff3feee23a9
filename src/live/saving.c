#include "src/live/saving.h"

#include "src/live/backdrop.h"
#include "src/toolkit/maps/finding.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

/* A picture with its finding is smaller than this many bytes for each pixel, and so many more. */
static const double pixel_bytes = 1.5, margin_bytes = 200e3;
/* A recording may take this share of --keep. Room is made for so many seconds of it ahead. */
static const double most_take_share = 0.5, room_ahead_s = 5, take_header_bytes = 200e3;

static void name_file(const controller *c, char path[PATH_MAX], const char *extension)
{
    const time_t now = time(NULL);
    struct tm local;
    char name[SAVED_NAME_SIZE];
    const size_t length =
        strftime(name, sizeof name, "beamcam-%Y%m%d-%H%M%S", localtime_r(&now, &local));
    snprintf(name + length, sizeof name - length, "%s", extension);
    for (int number = 2;; number++) {
        if (c->remote)
            output_join(c->remote->folder.path, name, path);
        else
            snprintf(path, PATH_MAX, "%s", name);
        if (access(path, F_OK) != 0)
            return;
        snprintf(name + length, sizeof name - length, "-%d%s", number, extension);
    }
}

/* Names a file of up to so many bytes. A server enters it in its folder, and makes room. */
static bool begin_file(controller *c, char path[PATH_MAX], const char *extension, double n_bytes,
                       bc_error *error)
{
    if (c->remote && !c->remote->folder.path)
        return FAIL(error, BC_ERROR_SETTING,
                    "this server has no folder to save to; start it with -o FOLDER");
    name_file(c, path, extension);
    return !c->remote || folder_begin(&c->remote->folder, basename(path), n_bytes, error);
}

static void end_file(controller *c, const char *path)
{
    if (c->remote)
        folder_end(&c->remote->folder, basename(path));
}

/* The terminal keeps the name after the message has gone. */
static void announce(controller *c, bool is_saved, const char *what, const char *path,
                     const bc_error *error)
{
    if (is_saved) {
        controller_say(c, "Saved %s as %s", what, basename(path));
        session_say(c->job.session, "saved %s as %s", what, path);
    } else {
        notice failure;
        notice_set(&failure, NOTICE_NOT_SAVED, "%s", error->message);
        controller_warn(c, &failure);
    }
}

static bool save(controller *c, const char *what, const char *extension, char path[PATH_MAX])
{
    bc_error error;
    const double n_bytes = pixel_bytes * c->job.map.info.n_pixels + margin_bytes;
    const bool is_saved = begin_file(c, path, extension, n_bytes, &error) &&
                          session_save(c->job.session, path, &error);
    end_file(c, path);
    announce(c, is_saved, what, path, &error);
    return is_saved;
}

static bool take_snapshot(controller *c, char path[PATH_MAX])
{
    c->draws_snapshot = true;
    const bool is_saved = save(c, "the picture", ".png", path);
    c->draws_snapshot = false;
    return is_saved;
}

void saving_snapshot(controller *c)
{
    take_snapshot(c, (char[PATH_MAX]){0});
}

/* The picture is saved before the typing, by when its sound may be gone. */
void saving_toggle_note(controller *c)
{
    dashboard *board = &c->board;
    bc_error error;
    if (board->is_on[CONTROL_NOTE]) {
        const bool is_saved =
            finding_set_note(&c->job.session->out, c->snapshot_path, board->note, &error);
        announce(c, is_saved, "the picture with its note", c->snapshot_path, &error);
        board->is_on[CONTROL_NOTE] = false;
    } else if (take_snapshot(c, c->snapshot_path)) {
        snprintf(board->note, sizeof board->note, "%s", c->job.set->note ? c->job.set->note : "");
        controller_say(c, "Saved as %s. Type its note; Enter stores it.", c->snapshot_path);
        board->is_on[CONTROL_NOTE] = true;
    }
}

void saving_drop_note(controller *c)
{
    c->board.is_on[CONTROL_NOTE] = false;
    controller_say(c, "%s stays as it was saved.", c->snapshot_path);
}

static size_t find_last_character(const char *text, size_t length)
{
    while (length > 0 && (text[--length] & 0xC0) == 0x80)
        continue;
    return length;
}

void saving_type(controller *c, const char *text)
{
    char *note = c->board.note;
    size_t length = strlen(note);
    for (; c->board.is_on[CONTROL_NOTE] && *text && length <= MAX_NOTE_BYTES; text++)
        if (*text == '\b')
            length = find_last_character(note, length);
        else
            note[length++] = (unsigned char)*text < ' ' ? ' ' : *text;
    note[length > MAX_NOTE_BYTES ? find_last_character(note, length) : length] = '\0';
}

bool saving_write_setup(void *state, const char *path, FILE *file, bc_error *error)
{
    const controller *c = state;
    char *text = options_write(c->job.set, false, error);
    if (!text)
        return false;
    fprintf(file, "# beamcam view INPUT @%s\n%s",
            path[0] == '.' || strchr(path, '\n') ? "FILE" : path, text);
    free(text);
    return true;
}

void saving_setup(controller *c)
{
    if (c->board.is_on[CONTROL_LINE_UP])
        backdrop_end_line_up(c, true);
    save(c, "the set-up", ".txt", (char[PATH_MAX]){0});
}

/* The sound is kept whatever becomes of its pictures. */
static void finish_files(controller *c, saving *take)
{
    bc_error error;
    if (!take_video_close(take->video, &error))
        announce(c, false, "", "", &error);
    take->video = NULL;
    end_file(c, take_video_name(take->path, (char[PATH_MAX]){0}));
    end_file(c, take->path);
}

void saving_finish(controller *c, saving *take, bool at_once)
{
    if (!take->rec || !(at_once || recorder_look(take->rec).is_done))
        return;
    bc_error error;
    recorder_state last;
    char what[128];
    const bool is_saved = recorder_finish(take->rec, &last, &error);
    take->rec = NULL;
    const bool is_full = last.recorded_s >= take->most_s;
    snprintf(what, sizeof what, "%.1f s of sound%s%s", last.recorded_s,
             is_full ? " (half of --keep)" : "",
             last.lost_s > 0 ? ", with a gap where the card dropped some," : "");
    announce(c, is_saved, what, take->path, &error);
    finish_files(c, take);
    /* A take that was stopped before any sound came has lost nothing. */
    c->has_lost_take |= !is_saved && error.status != BC_ERROR_INPUT;
}

static double count_frame_bytes(const controller *c)
{
    const sound_facts *facts = sound_describe(c->job.input);
    return facts->n_channels * (facts->kind == SAMPLES_16 ? 2 : facts->kind == SAMPLES_24 ? 3 : 4);
}

/* A video's size is not known ahead, so a server looks at each step. */
static bool has_room(controller *c, const saving *take)
{
    if (!c->remote || !take->rec)
        return true;
    const double written_s = recorder_look(take->rec).recorded_s;
    const double ahead_s = fmin(room_ahead_s, take->most_s - written_s);
    return folder_make_room(&c->remote->folder,
                            ahead_s * c->job.map.config.rate_hz * count_frame_bytes(c));
}

void saving_finish_takes(controller *c, bool at_once)
{
    saving_finish(c, &c->stretch, at_once || !has_room(c, &c->stretch));
    saving_finish(c, &c->recording, at_once || !has_room(c, &c->recording));
}

static void film(void *video, const sample *samples, int64_t n_frames)
{
    (void)samples;
    take_video_advance(video, n_frames);
}

static void start_video(controller *c, saving *take, int64_t first_frame)
{
    bc_error error;
    char path[PATH_MAX];
    if (!c->remote ||
        folder_begin(&c->remote->folder, basename(take_video_name(take->path, path)), 0, &error))
        take->video = take_video_create(take->path, c->photo.cam, player_feed(c->job.place),
                                        first_frame, &error);
    if (!take->video)
        announce(c, false, "", "", &error);
}

/* Of a frozen stretch that is too long for a server's folder, the part round the cursor is saved.
 */
static bool start_take(controller *c, saving *take, const player_state *now, bc_error *error)
{
    const double frame_bytes = count_frame_bytes(c);
    const int64_t most =
        c->remote ? (int64_t)((most_take_share * c->job.set->keep_bytes - take_header_bytes) /
                              frame_bytes)
                  : INT64_MAX / 2;
    const int64_t length = now->end - now->first < most ? now->end - now->first : most;
    const int64_t first =
        !now->is_frozen
            ? now->position
            : (int64_t)fmin(fmax((double)now->position - 0.5 * (double)length, (double)now->first),
                            (double)(now->end - length));
    const double known_bytes = now->is_frozen ? frame_bytes * (double)length : 0;
    if (!begin_file(c, take->path, ".wav", take_header_bytes + known_bytes, error))
        return false;
    take->most_s = (double)most / c->job.map.config.rate_hz;
    if (c->photo.cam && c->photo.is_live)
        start_video(c, take, first);
    take_rig mics = c->job.microphones.mics;
    mics.camera = take->video ? rig_describe_camera(c->job.set) : (take_camera){0};
    take->rec = recorder_start(player_feed(c->job.place), first, first + most, take->path, &mics,
                               (recorder_tap){take->video ? film : NULL, take->video}, error);
    if (!take->rec)
        finish_files(c, take);
    return take->rec != NULL;
}

void saving_toggle_recording(controller *c)
{
    const player_state now = player_look(c->job.place);
    saving *take = now.is_frozen && !c->recording.rec ? &c->stretch : &c->recording;
    bc_error error;
    if (!now.is_live)
        controller_say(c, "This is a recording already.");
    else if (take->rec)
        saving_finish(c, take, true);
    else if (!start_take(c, take, &now, &error))
        announce(c, false, "", "", &error);
    else
        controller_say(c, "%s %s",
                       now.is_frozen ? "Saving"
                       : c->remote   ? "Recording"
                                     : "Recording; R stops:",
                       basename(take->path));
}
