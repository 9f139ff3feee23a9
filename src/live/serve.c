/* serve: the public functions of the live instrument for viewers elsewhere. */
#include "display/draw/sound_panels.h"
#include "src/io/export/export.h"
#include "src/live/actions.h"
#include "src/live/changes.h"
#include "src/live/choosing.h"
#include "src/live/frame.h"
#include "src/live/state.h"
#include "src/live/transport.h"
#include "src/live/view.h"
#include "src/toolkit/maps/report.h"

/* The folder is no output of the usual kind, which is a file that is checked and then written. */
static bool run(void *state, bc_session *session, bc_error *error)
{
    controller *c = state;
    settings *set = &session->used;
    const char *folder = set->outputs.count > 0 ? set->outputs.items[0] : NULL;
    if (set->outputs.count > 1 || (folder && has_any_extension(folder, PICTURE_FORMATS "|.wav")))
        return FAIL(error, BC_ERROR_SETTING,
                    "serve saves to one folder, and names the files itself; give -o FOLDER");
    set->outputs.count = 0;
    c->remote = allocate(sizeof *c->remote, error);
    c->job.map.is_indexed = true;
    if (!c->remote || !view_start(c, session, error))
        return false;
    c->remote->coloured = allocate(c->job.map.info.n_pixels * sizeof(uint32_t), error);
    return c->remote->coloured &&
           (!folder || folder_open(&c->remote->folder, folder, set->keep_bytes, error));
}

static void end(void *state)
{
    controller *c = state;
    view_end(c);
    if (!c->remote)
        return;
    folder_close(&c->remote->folder);
    free(c->remote->coloured);
    free(c->remote);
}

static bool draw(void *state, canvas *sheet, char description[DESCRIPTION_SIZE], bc_error *error)
{
    controller *c = state;
    if (!frame_refresh(c, error))
        return false;
    picture content = c->content;
    for (int pixel = 0; content.layer && pixel < content.info->n_pixels; pixel++)
        c->remote->coloured[pixel] = content.scale->palette[content.layer[pixel]];
    content.layer = content.layer ? c->remote->coloured : NULL;
    if (c->photo.cam)
        content.layer = overlay_compose(c->photo.over, content.layer);
    imaging_describe(&c->job, description);
    return picture_draw(sheet, &content, error);
}

static bool write_data(void *state, const char *format, FILE *file, bc_error *error)
{
    controller *c = state;
    if (has_extension(format, ".json"))
        return frame_refresh(c, error) && report_write(state_describe(c), file, error);
    const map_stack stack = {&c->job.map.info, 1, view_find_power(c, error), &c->job.map.unit};
    if (stack.maps)
        export_npy(file, &stack);
    return stack.maps != NULL;
}

static const job_kind kind = {SERVE,
                              sizeof(controller),
                              run,
                              .end = end,
                              .formats = PICTURE_FORMATS "|.json|.npy",
                              .draw = draw,
                              .describe = view_describe_finding,
                              .write = write_data,
                              .power = view_find_power,
                              .follow = actions_follow};

bool bc_session_serve(bc_session *session, bc_speaker *speaker, void *context, bc_error *error)
{
    controller *c = session_run(session, &kind, error);
    if (c)
        c->ear = (listening){speaker, context};
    return c != NULL;
}

const bc_layers *bc_serve_layers(bc_session *session, bc_error *error)
{
    SESSION_ENTER(session);
    controller *c = session_find_job(session, &kind, error);
    if (!c || !frame_refresh(c, error))
        return NULL;
    serving *remote = c->remote;
    sound_panels_choose_colours(&c->board, remote->spectrogram_palette);
    remote->layers = (bc_layers){sizeof(bc_layers),
                                 c->job.map.info.width,
                                 c->job.map.info.height,
                                 c->content.layer,
                                 c->photo.cam ? overlay_compose(c->photo.over, NULL) : NULL,
                                 c->photo.n_changes,
                                 c->content.scale->palette,
                                 c->board.spectrogram[0],
                                 remote->spectrogram_palette,
                                 PANEL_ROWS,
                                 PANEL_COLUMNS,
                                 c->board.first_column};
    return &remote->layers;
}

bool bc_serve_change(bc_session *session, const char *json, size_t size, bc_error *error)
{
    SESSION_ENTER(session);
    controller *c = session_find_job(session, &kind, error);
    return c && changes_apply(c, json, size, error);
}

bool bc_serve_seek(bc_session *session, double share, bc_error *error)
{
    SESSION_ENTER(session);
    controller *c = session_find_job(session, &kind, error);
    if (!c)
        return false;
    if (!(share >= 0 && share <= 1))
        return FAIL(error, BC_ERROR_SETTING, "the share is %g; give 0 to 1", share);
    c->is_stale = true;
    return transport_start(c, error) && transport_seek(c, share, error);
}

bool bc_serve_aim(bc_session *session, int col, int row, bc_error *error)
{
    SESSION_ENTER(session);
    controller *c = session_find_job(session, &kind, error);
    if (!c)
        return false;
    const bc_info *info = &c->job.map.info;
    const bool has_aim = col != -1 || row != -1;
    if (has_aim && (col < 0 || col >= info->width || row < 0 || row >= info->height))
        return FAIL(error, BC_ERROR_SETTING, "column %d and row %d lie outside the map of %dx%d",
                    col, row, info->width, info->height);
    c->remote->aim = (bc_spot){sizeof(bc_spot), col, row};
    c->remote->has_aim = has_aim;
    if (has_aim)
        choosing_choose_at(c, col, row);
    c->is_stale = true;
    return true;
}

int bc_serve_open(bc_session *session, const char *name, bc_error *error)
{
    controller *c = session_find_job(session, &kind, error);
    return c ? folder_read(&c->remote->folder, name, error) : -1;
}
