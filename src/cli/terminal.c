#include "src/cli/terminal.h"

#include "src/common/clock.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { BAR_WIDTH = 30 };
static const double patience_s = 0.5, period_s = 0.2;
/* After Ctrl-C, a frame has so long to finish, so that the window can still save its picture. */
static const double grace_s = 0.4;

/* A process has one terminal, and a signal handler can reach nothing but a global. */
static bc_session *_Atomic attached;
static atomic_bool is_catching, is_interrupted;
static bool is_terminal; /* standard error is one */
static struct {
    char task[32];
    double start_s, due_s, interrupted_s;
    bool is_shown;
} bar;

static void handle_signal(int signal_number)
{
    if (is_catching && !atomic_exchange(&is_interrupted, true))
        return;
    bc_session *session = attached;
    if (session)
        bc_session_abandon(session);
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

/* A shell has a background job ignore SIGINT, and nohup has it ignore a hang-up. A command that can
 * only be ended by a signal takes the first back. */
static void handle_signals(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction action = {.sa_handler = handle_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction was;
        if (sigaction(signals[i], NULL, &was) == 0 &&
            (was.sa_handler != SIG_IGN || (is_catching && signals[i] != SIGHUP)))
            sigaction(signals[i], &action, NULL);
    }
}

void terminal_catch_interrupt(void)
{
    is_catching = true;
    handle_signals();
}

void terminal_clear(void)
{
    if (bar.is_shown)
        fputs("\r\033[K", stderr);
    bar.is_shown = false;
}

static void restart_bar(void)
{
    bar.start_s = clock_now_s();
    bar.due_s = bar.start_s + patience_s;
}

bool terminal_end_frame(void)
{
    terminal_clear();
    restart_bar();
    return !is_interrupted;
}

static void begin_task(const bc_progress *now)
{
    snprintf(bar.task, sizeof bar.task, "%s", now->task);
    restart_bar();
    if (now->runs_until_stopped)
        terminal_catch_interrupt();
    if (strcmp(now->task, "calibrating") == 0)
        fputs("beamcam: listening; hold the calibrator on each microphone in turn, and then press "
              "Ctrl-C\n",
              stderr);
}

static void draw_bar(const bc_progress *now, double spent_s)
{
    const bool is_known = now->share > 0;
    const long seconds = lround(spent_s * (is_known ? 1 / now->share - 1 : 1));
    fprintf(stderr, "\r%s ", now->task);
    if (is_known)
        fprintf(stderr, "[%-*.*s] %3.0f %%, ", BAR_WIDTH, (int)(now->share * BAR_WIDTH),
                "##############################", floor(100 * now->share));
    fprintf(stderr, "%ld:%02ld %s\033[K", seconds / 60, seconds % 60, is_known ? "left" : "so far");
}

/* A command that makes frames gets a bar only while one takes long. */
static bool show_progress(void *context, const bc_progress *now)
{
    (void)context;
    if (strcmp(now->task, bar.task) != 0)
        begin_task(now);
    const double now_s = clock_now_s();
    if (now_s >= bar.due_s && is_terminal) {
        bar.due_s = now_s + period_s;
        bar.is_shown = true;
        if (now->runs_until_stopped)
            fprintf(stderr, "\r%s: %.1f s; Ctrl-C stops ", now->task, now->sound_s);
        else
            draw_bar(now, now_s - bar.start_s);
    }
    if (!is_interrupted)
        return true;
    bar.interrupted_s = bar.interrupted_s > 0 ? bar.interrupted_s : now_s;
    const bool is_in_frame =
        strcmp(now->task, "mapping") == 0 || strcmp(now->task, "focusing") == 0;
    return is_in_frame && now_s < bar.interrupted_s + grace_s;
}

static void show_notice(void *context, const bc_notice *notice)
{
    (void)context;
    terminal_clear();
    fprintf(stderr, "beamcam: warning: %s\n", notice->text);
}

static void show_message(void *context, const char *text)
{
    (void)context;
    terminal_clear();
    fprintf(stderr, "beamcam: %s\n", text);
}

void terminal_attach(bc_session *session)
{
    attached = session;
    is_terminal = isatty(STDERR_FILENO);
    terminal_clear();
    if (!session)
        return;
    const bc_monitor monitor = {sizeof monitor, NULL, show_progress, show_notice, show_message};
    if (!bc_session_monitor(session, &monitor, &(bc_error){0}))
        return;
    handle_signals();
    /* Past the limit on file size, a write then fails like one to a full disk. */
    signal(SIGXFSZ, SIG_IGN);
}

bool terminal_wants(bc_session *session, const char *name)
{
    const char *value = bc_session_get(session, name, 0, &(bc_error){0});
    return value && strcmp(value, "on") == 0;
}

bool terminal_print(bc_session *session, const char *format, bc_error *error)
{
    terminal_clear();
    return bc_session_write(session, format, stdout, error);
}
