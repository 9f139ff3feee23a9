#include "src/live/saving.h"

#include "src/live/backdrop.h"
#include "src/toolkit/maps/finding.h"

#include <string.h>
#include <time.h>
#include <unistd.h>

static void name_file(char path[FILE_NAME_SIZE], const char *extension)
{
    const time_t now = time(NULL);
    struct tm local;
    const size_t length =
        strftime(path, FILE_NAME_SIZE, "beamcam-%Y%m%d-%H%M%S", localtime_r(&now, &local));
    snprintf(path + length, FILE_NAME_SIZE - length, "%s", extension);
    for (int number = 2; access(path, F_OK) == 0; number++)
        snprintf(path + length, FILE_NAME_SIZE - length, "-%d%s", number, extension);
}

/* The terminal keeps the name after the message has gone. */
static void announce(controller *c, bool is_saved, const char *what, const char *path,
                     const bc_error *error)
{
    if (is_saved) {
        controller_say(c, "Saved %s as %s", what, path);
        session_say(c->job.session, "saved %s as %s", what, path);
    } else {
        notice failure;
        notice_set(&failure, NOTICE_NOT_SAVED, "%s", error->message);
        controller_warn(c, &failure);
    }
}

static bool save(controller *c, const char *what, const char *extension, char path[FILE_NAME_SIZE])
{
    name_file(path, extension);
    bc_error error;
    const bool is_saved = session_save(c->job.session, path, &error);
    announce(c, is_saved, what, path, &error);
    return is_saved;
}

static bool take_snapshot(controller *c, char path[FILE_NAME_SIZE])
{
    c->draws_snapshot = true;
    const bool is_saved = save(c, "the picture", ".png", path);
    c->draws_snapshot = false;
    return is_saved;
}

void saving_snapshot(controller *c)
{
    take_snapshot(c, (char[FILE_NAME_SIZE]){0});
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
    save(c, "the set-up", ".txt", (char[FILE_NAME_SIZE]){0});
}

/* The sound is kept whatever becomes of its pictures. */
static void finish_video(controller *c, saving *take)
{
    bc_error error;
    if (!take_video_close(take->video, &error))
        announce(c, false, "", "", &error);
    take->video = NULL;
}

void saving_finish(controller *c, saving *take, bool at_once)
{
    if (!take->rec || !(at_once || recorder_look(take->rec).is_done))
        return;
    bc_error error;
    recorder_state last;
    char what[96];
    const bool is_saved = recorder_finish(take->rec, &last, &error);
    take->rec = NULL;
    snprintf(what, sizeof what, "%.1f s of sound%s", last.recorded_s,
             last.lost_s > 0 ? ", with a gap where the card dropped some," : "");
    announce(c, is_saved, what, take->path, &error);
    finish_video(c, take);
    /* A take that was stopped before any sound came has lost nothing. */
    c->has_lost_take |= !is_saved && error.status != BC_ERROR_INPUT;
}

void saving_finish_takes(controller *c, bool at_once)
{
    saving_finish(c, &c->stretch, at_once);
    saving_finish(c, &c->recording, at_once);
}

static void film(void *video, const sample *samples, int64_t n_frames)
{
    (void)samples;
    take_video_advance(video, n_frames);
}

static bool start_take(controller *c, saving *take, int64_t first_frame, bc_error *error)
{
    feed *sounds = player_feed(c->job.place);
    take_rig mics = c->job.microphones.mics;
    if (c->photo.cam && c->photo.is_live) {
        take->video = take_video_create(take->path, c->photo.cam, sounds, first_frame, error);
        if (!take->video)
            announce(c, false, "", "", error);
    }
    mics.camera = take->video ? rig_describe_camera(c->job.set) : (take_camera){0};
    take->rec = recorder_start(sounds, first_frame, take->path, &mics,
                               (recorder_tap){take->video ? film : NULL, take->video}, error);
    if (!take->rec)
        finish_video(c, take);
    return take->rec != NULL;
}

void saving_toggle_recording(controller *c)
{
    const player_state now = player_look(c->job.place);
    saving *take = now.is_frozen && !c->recording.rec ? &c->stretch : &c->recording;
    bc_error error;
    if (!now.is_live) {
        controller_say(c, "This is a recording already.");
    } else if (take->rec) {
        saving_finish(c, take, true);
    } else {
        name_file(take->path, ".wav");
        if (start_take(c, take, now.is_frozen ? now.first : now.position, &error))
            controller_say(c, "%s %s",
                           now.is_frozen ? "Saving" : "Recording; R stops:", take->path);
        else
            announce(c, false, "", "", &error);
    }
}
