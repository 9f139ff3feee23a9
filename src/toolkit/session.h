/* A session as its jobs see it. Each job is a file that fills in a job_kind, and has the public
 * function that runs it. */
#ifndef BEAMCAM_SESSION_H
#define BEAMCAM_SESSION_H

#include "display/draw/canvas.h"
#include "src/common/c_locale.h"
#include "src/io/export/output.h"
#include "src/toolkit/settings/options.h"
#include "src/toolkit/settings/outputs.h"

enum { DESCRIPTION_SIZE = 1024 };
#define PICTURE_FORMATS ".png|.svg|.pdf"
#define SAMPLES_NAME "the sound in memory"

/* Each function gets the job's state, which starts as zeros. All but `run` may be NULL. */
typedef struct {
    command_id command;
    size_t state_size;
    bool (*run)(void *job, bc_session *session, bc_error *error);
    void (*end)(void *job); /* after a failed `run` too */
    const char *formats;    /* such as ".png|.csv": pictures are drawn, and the others written */
    bool (*draw)(void *job, canvas *sheet, char description[DESCRIPTION_SIZE], bc_error *error);
    /* Gives a PNG that has just been drawn its finding, which is freed by free(); or leaves NULL.
     */
    bool (*describe)(void *job, char **finding, bc_error *error);
    bool (*write)(void *job, const char *format, FILE *file, bc_error *error);
    const float *(*power)(void *job, bc_error *error);
    /* For a job that goes on running: takes over new settings, or fails and stays as it was. */
    bool (*follow)(void *job, const settings *next, following how, bc_error *error);
} job_kind;

struct bc_session {
    settings wanted; /* by the caller */
    settings used;   /* the job's copy: it has only that command's settings, and may change them */
    kept_text *texts;
    mic_array positions; /* that the settings may point to */
    bc_monitor monitor;
    bc_progress progress; /* the last that was reported */
    double reported_s;    /* on the clock */
    double deadline_s;    /* unless 0, work that goes on past it is cancelled */
    locale_t caller_locale;

    const job_kind *kind; /* NULL while there is no job */
    void *job;
    bool has_job_ended; /* its result stays, but it follows no more settings */
    notice_list told;
    output out; /* every file that appears whole or not at all goes through this */

    canvas *sheet;
    bc_picture picture;
    char *bytes; /* of bc_session_bytes */
    char value[VALUE_TEXT_SIZE];
};

/* Every public function starts with this, unless it calls session_run. */
#define SESSION_ENTER(session)                                                                     \
    IN_C_LOCALE;                                                                                   \
    (session)->caller_locale = caller_locale

/* Begins a block that calls the caller's code. */
#define IN_CALLER_LOCALE(session)                                                                  \
    __attribute__((cleanup(c_locale_leave), unused)) const locale_t own_locale =                   \
        uselocale((session)->caller_locale)

/* Ends the job before, and runs a new one. Returns its state, which stays until the next. */
void *session_run(bc_session *session, const job_kind *kind, bc_error *error);
void session_end_job(bc_session *session);

/* The state of the job, which must be of this kind. */
void *session_find_job(const bc_session *session, const job_kind *kind, bc_error *error);

/* Checks that they are frames by channels. */
bool session_view_samples(const bc_numbers *from, number_view *view, bc_error *error);

/* Reports progress, and fails if the caller cancels. */
bool session_proceed(bc_session *session, const char *task, double share, double sound_s,
                     bc_error *error);
/* For bc_config.keep_going: reports the last progress again. */
bool session_keep_going(void *session);
/* The same for a task that runs until it is stopped. */
bool session_goes_on(bc_session *session, const char *task, double sound_s);

/* Gives the caller a notice, if there is one; or those of a list that say something new. */
void session_tell(bc_session *session, const notice *item);
void session_tell_new(bc_session *session, const notice_list *list);
/* Those of a bunch that it has not been given word for word. */
void session_tell_bunch(bc_session *session, const notice_bunch *bunch);
/* Gives the monitor's `sound` these frames, if it has one. Fails if the caller cancels. */
bool session_play(bc_session *session, const float *samples, int64_t n_frames, int n_channels,
                  double rate_hz, bc_error *error);
PRINTF_LIKE(2) void session_say(bc_session *session, const char *format, ...);

/* Writes the job's result to one file, or to each output. */
bool session_save(bc_session *session, const char *path, bc_error *error);
bool session_save_outputs(bc_session *session, bc_error *error);

#endif
