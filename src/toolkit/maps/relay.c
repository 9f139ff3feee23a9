#include "src/toolkit/maps/relay.h"

#include "kernels/threads.h"
#include "src/common/c_locale.h"

enum { STRETCH_SAMPLES = 1 << 19 };
enum { READING, SCREENING, N_TASKS };

typedef struct {
    imaging *job;
    float samples[2][STRETCH_SAMPLES];
    player_piece now, next;
    bc_error failure;
} relay;

static void read_next(relay *r)
{
    IN_C_LOCALE;
    float *to = r->samples[r->now.samples == r->samples[0]];
    (void)player_fill(r->job->place, STRETCH_SAMPLES / r->job->map.config.n_channels, to, &r->next,
                      &r->failure);
}

static void do_task(void *context, int task, int thread)
{
    (void)thread;
    relay *r = context;
    if (task == READING)
        read_next(r);
    else
        health_hear(r->job->channels.samples, r->now.first_frame, r->now.samples, r->now.n_frames);
}

static bool hear_stretches(relay *r, thread_pool *threads, bc_error *error)
{
    imaging *job = r->job;
    for (read_next(r); r->failure.status == BC_OK && r->next.n_frames > 0;) {
        const player_state heard = player_look(job->place);
        if (!session_proceed(job->session, "reading", heard.share, heard.time_s, error))
            return false;
        r->now = r->next;
        threads_start(threads, N_TASKS, do_task, r);
        bc_imager_push(job->map.imager, r->now.samples, r->now.n_frames);
        if (job->tap)
            job->tap(job->tap_context, &r->now);
        threads_finish(threads);
    }
    if (r->failure.status != BC_OK)
        *error = r->failure;
    return r->failure.status == BC_OK;
}

bool relay_hear_file(imaging *job, bc_error *error)
{
    const int n_allowed =
        job->map.config.n_threads > 0 ? job->map.config.n_threads : threads_default_count();
    thread_pool *threads = threads_create(n_allowed > N_TASKS ? N_TASKS + 1 : n_allowed);
    relay *r = calloc(1, sizeof *r);
    bool is_heard = (threads && r) || FAIL_MEMORY(error);
    if (is_heard) {
        r->job = job;
        is_heard = hear_stretches(r, threads, error);
    }
    free(r);
    threads_destroy(threads);
    return is_heard;
}
