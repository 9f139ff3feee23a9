#include "src/live/saving.h"

#include "src/live/backdrop.h"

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

static void save(controller *c, const char *what, const char *extension)
{
    char path[FILE_NAME_SIZE];
    name_file(path, extension);
    bc_error error;
    const bool is_saved = session_save(c->job.session, path, &error);
    announce(c, is_saved, what, path, &error);
}

void saving_snapshot(controller *c)
{
    c->draws_snapshot = true;
    save(c, "the picture", ".png");
    c->draws_snapshot = false;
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
    save(c, "the set-up", ".txt");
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
    /* A take that was stopped before any sound came has lost nothing. */
    c->has_lost_take |= !is_saved && error.status != BC_ERROR_INPUT;
}

void saving_finish_takes(controller *c, bool at_once)
{
    saving_finish(c, &c->stretch, at_once);
    saving_finish(c, &c->recording, at_once);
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
        take->rec =
            recorder_start(player_feed(c->job.place), now.is_frozen ? now.first : now.position,
                           take->path, &c->job.microphones.mics, (recorder_tap){0}, &error);
        if (take->rec)
            controller_say(c, "%s %s",
                           now.is_frozen ? "Saving" : "Recording; R stops:", take->path);
        else
            announce(c, false, "", "", &error);
    }
}
