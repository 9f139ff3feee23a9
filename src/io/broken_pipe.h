/* A library may not ignore SIGPIPE for the whole process, so it holds the signal back round a
 * write.
 */
#ifndef BEAMCAM_BROKEN_PIPE_H
#define BEAMCAM_BROKEN_PIPE_H

#include <pthread.h>
#include <signal.h>
#include <stdbool.h>

typedef struct {
    sigset_t held, before;
} pipe_guard;

static inline pipe_guard broken_pipe_hold(void)
{
    pipe_guard guard;
    sigemptyset(&guard.held);
    sigaddset(&guard.held, SIGPIPE);
    pthread_sigmask(SIG_BLOCK, &guard.held, &guard.before);
    return guard;
}

/* It may change errno. */
static inline void broken_pipe_release(const pipe_guard *guard, bool has_failed)
{
    if (has_failed)
        sigtimedwait(&guard->held, NULL, &(struct timespec){0});
    pthread_sigmask(SIG_SETMASK, &guard->before, NULL);
}

#endif
