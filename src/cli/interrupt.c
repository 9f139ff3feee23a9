#include "src/cli/interrupt.h"

#include <signal.h>
#include <stdatomic.h>
#include <stddef.h>

/* A signal handler can reach nothing but a global. */
static atomic_bool has_come;

static void note(int signal_number)
{
    (void)signal_number;
    has_come = true;
}

void interrupt_catch(void)
{
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction once = {.sa_handler = note, .sa_flags = SA_RESETHAND | SA_RESTART};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++) {
        struct sigaction was;
        /* nohup asks that a hang-up be ignored. */
        if (sigaction(signals[i], NULL, &was) == 0 &&
            !(signals[i] == SIGHUP && was.sa_handler == SIG_IGN))
            sigaction(signals[i], &once, NULL);
    }
}

bool interrupt_has_come(void)
{
    return has_come;
}
