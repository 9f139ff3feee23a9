/* A session's life, and its monitor. */
#include "src/toolkit/session.h"

#include "src/common/clock.h"
#include "src/common/sized.h"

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
    if (session->deadline_s > 0 && clock_now_s() > session->deadline_s)
        return false;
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
