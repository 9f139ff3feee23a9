/* Snapshots, set-ups and recordings that the window makes. None replaces a file. */
#include "src/cli/report.h"
#include "src/cli/view/viewer.h"
#include "src/io/export/output.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

enum { NAME_SIZE = sizeof((saving){0}.path) };

static void name_file(char path[NAME_SIZE], const char *extension)
{
    const time_t now = time(NULL);
    struct tm local;
    const size_t length =
        strftime(path, NAME_SIZE, "beamcam-%Y%m%d-%H%M%S", localtime_r(&now, &local));
    snprintf(path + length, NAME_SIZE - length, "%s", extension);
    for (int number = 2; access(path, F_OK) == 0; number++)
        snprintf(path + length, NAME_SIZE - length, "-%d%s", number, extension);
}

/* The terminal keeps the name after the notice has gone. */
static void announce(viewer *v, bool is_saved, const char *what, const char *path,
                     const bc_error *error)
{
    if (is_saved) {
        viewer_notify(v, "Saved %s as %s", what, path);
        fprintf(stderr, "beamcam: saved %s as %s\n", what, path);
    } else {
        viewer_notify(v, "%s", error->message);
        report_warning(error->message);
    }
}

void saving_snapshot(viewer *v)
{
    char path[NAME_SIZE];
    name_file(path, ".png");
    bc_error error;
    picture content = v->content;
    content.is_on_screen = false;
    canvas *sheet = canvas_create(&error);
    announce(v,
             sheet && picture_draw(sheet, &content, &error) &&
                 imaging_save(v->job, sheet, path, &error),
             "the picture", path, &error);
    canvas_destroy(sheet);
}

void saving_setup(viewer *v)
{
    if (v->board.is_on[CONTROL_LINE_UP])
        backdrop_end_line_up(v, true);
    char path[NAME_SIZE], *text = options_write(v->opts, false);
    name_file(path, ".txt");
    bc_error error;
    output out;
    bool is_saved = text ? output_open(&out, path, &error) : FAIL_MEMORY(&error);
    if (is_saved) {
        fprintf(out.file, "# beamcam view INPUT @%s\n%s", path, text);
        is_saved = output_close(&out, true, &error);
    }
    announce(v, is_saved, "the set-up", path, &error);
    free(text);
}

void saving_finish(viewer *v, saving *take, bool at_once)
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
    announce(v, is_saved, what, take->path, &error);
    v->has_lost_take |= !is_saved;
}

void saving_toggle_recording(viewer *v)
{
    const player_state now = player_look(v->job->place);
    saving *take = now.is_frozen && !v->recording.rec ? &v->stretch : &v->recording;
    bc_error error;
    if (!now.is_live) {
        viewer_notify(v, "This is a recording already.");
    } else if (take->rec) {
        saving_finish(v, take, true);
    } else {
        name_file(take->path, ".wav");
        take->rec =
            recorder_start(player_feed(v->job->place), now.is_frozen ? now.first : now.position,
                           take->path, &v->job->microphones.mics, (recorder_tap){0}, &error);
        if (take->rec)
            viewer_notify(v, "%s %s", now.is_frozen ? "Saving" : "Recording; R stops:", take->path);
        else
            announce(v, false, "", "", &error);
    }
}
