/* A session's life, its monitor, and the forms of its job's result. */
#include "src/toolkit/session.h"

#include "display/draw/document.h"
#include "display/draw/utf8.h"
#include "src/common/clock.h"
#include "src/common/sized.h"
#include "src/io/export/export.h"

#include <stdarg.h>
#include <string.h>

bc_session *bc_session_create(const char *command, bc_error *error)
{
    IN_C_LOCALE;
    const int index = command ? text_find_choice(COMMAND_NAMES, command) : 0;
    if (index < 0) {
        error_set(error, BC_ERROR_SETTING, "there is no command '%s'; give one of %s", command,
                  COMMAND_NAMES);
        return NULL;
    }
    bc_session *session = allocate(sizeof *session, error);
    if (!session)
        return NULL;
    table_fill_defaults(&session->wanted);
    if (command)
        table_restrict(&session->wanted, 1 << index);
    return session;
}

void session_end_job(bc_session *session)
{
    if (session->job && session->kind->end)
        session->kind->end(session->job);
    free(session->job);
    session->job = NULL;
    session->kind = NULL;
    session->has_job_ended = false;
}

void bc_session_stop(bc_session *session)
{
    SESSION_ENTER(session);
    session_end_job(session);
}

void bc_session_destroy(bc_session *session)
{
    if (!session)
        return;
    bc_session_stop(session);
    canvas_destroy(session->sheet);
    options_free(session->texts);
    free(session->bytes);
    free(session);
}

void bc_session_abandon(bc_session *session)
{
    output_abandon(&session->out);
}

void *session_run(bc_session *session, const job_kind *kind, bc_error *error)
{
    SESSION_ENTER(session);
    session_end_job(session);
    notices_clear(&session->told);
    session->progress = (bc_progress){sizeof(bc_progress), "mapping", NAN};
    if (!(session->wanted.commands & kind->command)) {
        error_set(error, BC_ERROR_SETTING, "this session is for %s; create one with no command",
                  session->wanted.command_name);
        return NULL;
    }
    session->used = session->wanted;
    table_restrict(&session->used, kind->command);
    session->kind = kind;
    session->job = allocate(kind->state_size, error);
    if (!session->job || !kind->run(session->job, session, error))
        session_end_job(session);
    return session->job;
}

void *session_find_job(const bc_session *session, const job_kind *kind, bc_error *error)
{
    if (session->kind == kind)
        return session->job;
    char name[TEXT_CHOICE_SIZE];
    error_set(error, BC_ERROR_SETTING, "there is no such job; call bc_session_%s first",
              text_choice(COMMAND_NAMES, __builtin_ctz(kind->command), name));
    return NULL;
}

bool bc_session_monitor(bc_session *session, const bc_monitor *monitor, bc_error *error)
{
    if (monitor && !check_sized(monitor, "bc_monitor", error))
        return false;
    session->monitor = (bc_monitor){sizeof session->monitor};
    if (monitor)
        copy_sized(&session->monitor, monitor);
    return true;
}

static bool report_progress(bc_session *session, const bc_progress *now)
{
    IN_CALLER_LOCALE(session);
    session->progress = *now;
    const bc_monitor *monitor = &session->monitor;
    if (monitor->interval_s > 0 && clock_now_s() - session->reported_s < monitor->interval_s)
        return true;
    const bool goes_on = !monitor->progress || monitor->progress(monitor->context, now);
    /* A cancelled job may ask again as it ends, and must get the same answer. */
    if (goes_on && monitor->interval_s > 0)
        session->reported_s = clock_now_s();
    return goes_on;
}

bool session_proceed(bc_session *session, const char *task, double share, double sound_s,
                     bc_error *error)
{
    if (!report_progress(session, &(bc_progress){sizeof(bc_progress), task, share, sound_s}))
        return FAIL(error, BC_ERROR_CANCELLED, "cancelled while %s", task);
    return true;
}

bool session_keep_going(void *context)
{
    bc_session *session = context;
    const bc_progress last = session->progress;
    return report_progress(session, &last);
}

bool session_goes_on(bc_session *session, const char *task, double sound_s)
{
    return report_progress(session, &(bc_progress){sizeof(bc_progress), task, NAN, sound_s, true});
}

static void tell(bc_session *session, bc_notice item)
{
    IN_CALLER_LOCALE(session);
    notices_insert(&session->told, session->told.count, item);
    if (item.code && session->monitor.notice)
        session->monitor.notice(session->monitor.context, &item);
}

void session_tell(bc_session *session, const notice *item)
{
    tell(session, notice_view(item));
}

/* A full list cannot remember a notice, which would then be told in every frame. */
void session_tell_new(bc_session *session, const notice_list *list)
{
    for (int i = 0; i < list->count && session->told.count < MAX_NOTICES; i++)
        if (!notices_cover(&session->told, list->items[i]))
            tell(session, *list->items[i]);
}

void session_tell_bunch(bc_session *session, const notice_bunch *bunch)
{
    for (int i = 0; i < bunch_count(bunch); i++) {
        const char *const *text = session->told.texts;
        while (*text && strcmp(*text, bunch->items[i].text) != 0)
            text++;
        if (!*text)
            session_tell(session, &bunch->items[i]);
    }
}

const bc_notice *const *bc_session_notices(const bc_session *session)
{
    return session->told.items;
}

bool session_play(bc_session *session, const float *samples, int64_t n_frames, int n_channels,
                  double rate_hz, bc_error *error)
{
    IN_CALLER_LOCALE(session);
    const bc_monitor *monitor = &session->monitor;
    return !monitor->sound ||
           monitor->sound(monitor->context, samples, n_frames, n_channels, rate_hz) ||
           FAIL(error, BC_ERROR_CANCELLED, "cancelled while %s", session->progress.task);
}

void session_say(bc_session *session, const char *format, ...)
{
    char *text = NULL;
    va_list args;
    va_start(args, format);
    const int length = vasprintf(&text, format, args);
    va_end(args);
    if (length < 0)
        return;
    IN_CALLER_LOCALE(session);
    if (session->monitor.message)
        session->monitor.message(session->monitor.context, text);
    free(text);
}

static bool check_result(const bc_session *session, bool has_it, const char *what, bc_error *error)
{
    if (!session->job)
        return FAIL(error, BC_ERROR_SETTING,
                    "there is no result; run a job such as bc_session_map first");
    if (!has_it)
        return FAIL(error, BC_ERROR_SETTING, "%s gives no %s", session->used.command_name, what);
    return true;
}

const float *bc_session_power(bc_session *session, bc_error *error)
{
    SESSION_ENTER(session);
    if (!check_result(session, session->job && session->kind->power, "map", error))
        return NULL;
    return session->kind->power(session->job, error);
}

void bc_levels_from_powers(float *values, size_t count, double reference_power)
{
    const level_unit unit = {.reference_power = reference_power};
    for (size_t i = 0; i < count; i++)
        values[i] = (float)level_from_power(unit, values[i]);
}

static canvas *find_pixels(bc_session *session, double scale, bc_error *error)
{
    if (!session->sheet || session->sheet->scale != scale) {
        canvas_destroy(session->sheet);
        session->sheet = canvas_create(scale, error);
    }
    return session->sheet;
}

static bool draw(bc_session *session, canvas *sheet, char description[DESCRIPTION_SIZE],
                 bc_error *error)
{
    return session->kind->draw(session->job, sheet, description, error) &&
           canvas_finish(sheet, error);
}

const bc_picture *bc_session_draw(bc_session *session, double scale, bc_error *error)
{
    SESSION_ENTER(session);
    char description[DESCRIPTION_SIZE];
    if (!check_result(session, session->job && session->kind->draw, "picture", error))
        return NULL;
    if (!(scale >= 0.1 && scale <= 10)) {
        error_set(error, BC_ERROR_SETTING, "the picture's scale is %g; give 0.1 to 10", scale);
        return NULL;
    }
    canvas *sheet = find_pixels(session, scale, error);
    if (!sheet || !draw(session, sheet, description, error))
        return NULL;
    session->picture =
        (bc_picture){sizeof(bc_picture), sheet->n_cols, sheet->n_rows, sheet->pixels};
    return &session->picture;
}

static bool write_png(const canvas *sheet, const char *const labels[N_LABELS], FILE *file,
                      bc_error *error)
{
    char title[UTF8_GROWTH * MAX_TITLE_BYTES + 1], description[UTF8_GROWTH * DESCRIPTION_SIZE];
    const png_content content = {
        sheet->pixels,
        sheet->n_cols,
        sheet->n_rows,
        utf8_mend(labels[LABEL_TITLE], title, sizeof title),
        utf8_mend(labels[LABEL_DESCRIPTION], description, sizeof description),
        labels[LABEL_SETTINGS]};
    return export_png(file, &content, error);
}

/* The settings go into the file, so that the picture can be made again. */
static bool write_picture(bc_session *session, const char *format, FILE *file, bc_error *error)
{
    const bool is_png = has_extension(format, ".png");
    char description[DESCRIPTION_SIZE];
    document paged = {has_extension(format, ".pdf") ? DOCUMENT_PDF : DOCUMENT_SVG, file};
    canvas *sheet = is_png ? find_pixels(session, 1, error) : document_create_canvas(&paged, error);
    const bool is_drawn = sheet && draw(session, sheet, description, error);
    char *text = is_drawn ? options_write(&session->used, true, error) : NULL;
    const char *const labels[N_LABELS] = {settings_title(&session->used, ""), description, text};
    const bool is_written = text && (is_png ? write_png(sheet, labels, file, error)
                                            : document_write(&paged, sheet, labels, error));
    free(text);
    if (!is_png)
        canvas_destroy(sheet);
    return is_written;
}

static bool write_result(bc_session *session, const char *format, FILE *file, bc_error *error)
{
    if (has_any_extension(format, PICTURE_FORMATS) && session->kind->draw)
        return write_picture(session, format, file, error);
    return session->kind->write(session->job, format, file, error);
}

bool session_save(bc_session *session, const char *path, bc_error *error)
{
    output *out = &session->out;
    if (!output_open(out, path, error))
        return false;
    /* Where the file is at fault, closing it gives the system's reason. */
    const bool is_written = write_result(session, path, out->file, error);
    return output_close(out, is_written || ferror(out->file), error);
}

bool session_save_outputs(bc_session *session, bc_error *error)
{
    for (int i = 0; i < session->used.outputs.count; i++)
        if (!session_save(session, session->used.outputs.items[i], error))
            return false;
    return true;
}

static bool check_format(const bc_session *session, const char *name, bc_error *error)
{
    if (!check_result(session, session->job && session->kind->formats, "further file", error))
        return false;
    if (!name || !has_any_extension(name, session->kind->formats))
        return FAIL(error, BC_ERROR_SETTING, "'%s' has no extension that %s writes; give one of %s",
                    name ? name : "", session->used.command_name, session->kind->formats);
    return true;
}

bool bc_session_save(bc_session *session, const char *path, bc_error *error)
{
    SESSION_ENTER(session);
    if (!check_format(session, path, error) || !outputs_check_path(&session->used, path, error))
        return false;
    return session_save(session, path, error);
}

bool bc_session_write(bc_session *session, const char *format, FILE *stream, bc_error *error)
{
    SESSION_ENTER(session);
    if (!stream)
        return FAIL(error, BC_ERROR_SETTING, "the stream is NULL; give one that is open");
    return check_format(session, format, error) && write_result(session, format, stream, error);
}

const char *bc_session_bytes(bc_session *session, const char *format, size_t *size, bc_error *error)
{
    free(session->bytes);
    session->bytes = NULL;
    FILE *stream = open_memstream(&session->bytes, size);
    if (!stream) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    const bool is_written = bc_session_write(session, format, stream, error),
               has_failed = ferror(stream);
    if ((fclose(stream) != 0 || has_failed || !session->bytes) && is_written) {
        (void)FAIL_MEMORY(error);
        return NULL;
    }
    return is_written ? session->bytes : NULL;
}
