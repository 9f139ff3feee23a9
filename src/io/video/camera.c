#include "src/io/video/camera.h"

#include "src/common/c_locale.h"
#include "src/common/clock.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { VIDEO_FPS = 30, KEPT_FPS = 10, KEPT_WIDTH = 320 };
/* A video is decoded anew for a time that lies behind, or this far ahead. */
static const double max_skip_s = 3;
/* A kept picture that is further from the moment is not shown. */
static const double max_miss_s = 0.5;
/* The newest picture, which is larger, serves for a moment that is no older than this. */
static const double fresh_s = 0.25;
static const double max_wait_s = 10;

typedef struct {
    footage_picture picture;
    double time_s;
} moment;

struct camera {
    const char *name;
    bool is_live;
    int width, n_kept;
    pthread_t thread;
    footage_picture reading; /* the thread's own */
    footage_picture shown;   /* the caller's own, and so are the next three */
    const moment *recalled;
    bool is_missing;
    char message[sizeof(bc_error)];

    pthread_mutex_t lock; /* of all that follows */
    pthread_cond_t change;
    pid_t process;
    bool must_stop, has_new;
    double wanted_s;
    bc_error failure;
    footage_picture newest;
    int last_kept;
    moment kept[];
};

static bool resize(footage_picture *to, int width, int height)
{
    uint32_t *pixels = realloc(to->pixels, sizeof *pixels * width * height);
    if (pixels)
        *to = (footage_picture){width, height, pixels};
    return pixels != NULL;
}

static void keep(camera *cam, const footage_picture *from)
{
    const double now_s = clock_now_s();
    const int next = (cam->last_kept + 1) % cam->n_kept,
              step = (from->width + KEPT_WIDTH - 1) / KEPT_WIDTH;
    footage_picture *to = &cam->kept[next].picture;
    if (floor(now_s * KEPT_FPS) == floor(cam->kept[cam->last_kept].time_s * KEPT_FPS) ||
        !resize(to, (from->width + step - 1) / step, (from->height + step - 1) / step))
        return;
    for (int y = 0; y < to->height; y++)
        for (int x = 0; x < to->width; x++)
            to->pixels[y * to->width + x] = from->pixels[(y * from->width + x) * step];
    cam->kept[next].time_s = now_s;
    cam->last_kept = next;
}

static void publish(camera *cam)
{
    const footage_picture old = cam->newest;
    cam->newest = cam->reading;
    cam->reading = old;
    cam->has_new = true;
    if (cam->is_live && isinf(cam->wanted_s))
        keep(cam, &cam->newest);
}

/* Runs one ffmpeg, with the lock held but while reading. Returns whether another is needed. */
static bool follow(camera *cam, ffmpeg *run, double start_s)
{
    bool has_ended = false;
    for (int64_t count = 0; !cam->must_stop;) {
        const double next_s = start_s + (double)count / VIDEO_FPS;
        const bool is_still = has_ended && count == 1 && start_s == 0;
        if (!cam->is_live && count + has_ended > 0 && !is_still &&
            (cam->wanted_s < next_s - 2.0 / VIDEO_FPS ||
             (!has_ended && count > 1 && cam->wanted_s > next_s + max_skip_s)))
            return true;
        if (!cam->is_live && (has_ended || (count > 0 && cam->wanted_s < next_s))) {
            pthread_cond_wait(&cam->change, &cam->lock);
            continue;
        }
        pthread_mutex_unlock(&cam->lock);
        has_ended = !footage_read(run, &cam->reading);
        pthread_mutex_lock(&cam->lock);
        if (!has_ended) {
            publish(cam);
            count++;
            continue;
        }
        cam->process = 0;
        if (footage_finish(run, &cam->failure) && (cam->is_live || (count == 0 && start_s == 0)))
            error_set(&cam->failure, BC_ERROR_INPUT, "the pictures have ended");
        if (cam->failure.status != BC_OK)
            return false;
    }
    return false;
}

static void *watch(void *context)
{
    IN_C_LOCALE;
    camera *cam = context;
    pthread_mutex_lock(&cam->lock);
    double start_s = 0;
    for (ffmpeg run;
         !cam->must_stop &&
         footage_start(&run,
                       &(footage_spec){cam->name, cam->is_live, start_s, VIDEO_FPS, cam->width},
                       &cam->failure);) {
        cam->process = run.process;
        const bool goes_on = follow(cam, &run, start_s);
        cam->process = 0;
        footage_finish(&run, &(bc_error){0});
        if (!goes_on)
            break;
        start_s = cam->wanted_s;
    }
    pthread_mutex_unlock(&cam->lock);
    return NULL;
}

camera *camera_open(const char *name, bool is_live, int width, double history_s, bc_error *error)
{
    if (!(is_live && strstr(name, "://")) && access(name, R_OK) != 0) {
        error_set(error, BC_ERROR_INPUT, "cannot read %s: %s%s", name, strerror(errno),
                  is_live ? "; `beamcam devices` lists the cameras, and --camera none does without"
                          : "");
        return NULL;
    }
    const int n_kept = is_live ? 1 + (int)(history_s * KEPT_FPS) : 0;
    camera *cam = allocate(sizeof *cam + n_kept * sizeof *cam->kept, error);
    if (!cam)
        return NULL;
    cam->name = name, cam->is_live = is_live, cam->width = width, cam->n_kept = n_kept;
    cam->wanted_s = is_live ? INFINITY : 0;
    pthread_mutex_init(&cam->lock, NULL);
    pthread_cond_init(&cam->change, NULL);
    const int cause = pthread_create(&cam->thread, NULL, watch, cam);
    if (cause == 0)
        return cam;
    error_set(error, BC_ERROR_SYSTEM, "cannot start a thread: %s", strerror(cause));
    free(cam);
    return NULL;
}

void camera_close(camera *cam)
{
    if (!cam)
        return;
    pthread_mutex_lock(&cam->lock);
    cam->must_stop = true;
    if (cam->process > 0)
        kill(cam->process, SIGKILL);
    pthread_cond_signal(&cam->change);
    pthread_mutex_unlock(&cam->lock);
    pthread_join(cam->thread, NULL);
    pthread_cond_destroy(&cam->change);
    pthread_mutex_destroy(&cam->lock);
    for (int i = 0; i < cam->n_kept; i++)
        free(cam->kept[i].picture.pixels);
    free(cam->reading.pixels);
    free(cam->newest.pixels);
    free(cam->shown.pixels);
    free(cam);
}

static const moment *find_nearest(const camera *cam, double time_s)
{
    const moment *nearest = NULL;
    for (const moment *m = cam->kept; m < cam->kept + cam->n_kept; m++)
        if (m->picture.pixels &&
            (!nearest || fabs(m->time_s - time_s) < fabs(nearest->time_s - time_s)))
            nearest = m;
    return nearest;
}

camera_picture camera_fetch(camera *cam, double time_s)
{
    pthread_mutex_lock(&cam->lock);
    cam->wanted_s = time_s;
    pthread_cond_signal(&cam->change);
    const moment *recalled = isinf(time_s) ? NULL : find_nearest(cam, time_s);
    const bool takes_new = cam->has_new && !recalled,
               is_new = takes_new || recalled != cam->recalled;
    if (takes_new) {
        const footage_picture old = cam->shown;
        cam->shown = cam->newest;
        cam->newest = old;
        cam->has_new = false;
    }
    cam->recalled = recalled;
    pthread_mutex_unlock(&cam->lock);
    const bool was_missing = cam->is_missing;
    cam->is_missing = cam->is_live && isfinite(time_s) &&
                      !(recalled && fabs(recalled->time_s - time_s) < max_miss_s);
    if (cam->is_missing)
        return (camera_picture){.is_new = !was_missing};
    const footage_picture *picture = recalled ? &recalled->picture : &cam->shown;
    return (camera_picture){picture->width, picture->height, picture->pixels,
                            is_new || was_missing};
}

static const footage_picture *find_newest(const camera *cam)
{
    return cam->has_new ? &cam->newest : &cam->shown;
}

bool camera_await(camera *cam)
{
    for (const double until_s = clock_now_s() + max_wait_s;;
         clock_sleep_until(clock_now_s() + 0.01)) {
        pthread_mutex_lock(&cam->lock);
        const bool has_picture = find_newest(cam)->pixels,
                   has_failed = cam->failure.status != BC_OK;
        pthread_mutex_unlock(&cam->lock);
        if (has_picture || has_failed || clock_now_s() > until_s)
            return has_picture;
    }
}

static bool copy_picture(const camera *cam, double time_s, footage_picture *to, bc_error *error)
{
    const moment *kept = time_s < clock_now_s() - fresh_s ? find_nearest(cam, time_s) : NULL;
    const footage_picture *from =
        kept && fabs(kept->time_s - time_s) < max_miss_s ? &kept->picture : find_newest(cam);
    if (!from->pixels)
        return FAIL(error, BC_ERROR_INPUT, "no picture from %s: %s", cam->name,
                    cam->failure.status != BC_OK ? cam->failure.message : "none has come yet");
    if (!to->pixels && !resize(to, from->width, from->height))
        return FAIL_MEMORY(error);
    for (int y = 0; y < to->height; y++) {
        const uint32_t *row = from->pixels + (size_t)(y * from->height / to->height) * from->width;
        for (int x = 0; x < to->width; x++)
            to->pixels[y * to->width + x] = row[x * from->width / to->width];
    }
    return true;
}

bool camera_copy(camera *cam, double time_s, footage_picture *to, bc_error *error)
{
    pthread_mutex_lock(&cam->lock);
    const bool is_copied = copy_picture(cam, time_s, to, error);
    pthread_mutex_unlock(&cam->lock);
    return is_copied;
}

const char *camera_failure(camera *cam)
{
    pthread_mutex_lock(&cam->lock);
    if (cam->failure.status != BC_OK)
        snprintf(cam->message, sizeof cam->message, "no picture from %.100s: %.390s", cam->name,
                 cam->failure.message);
    pthread_mutex_unlock(&cam->lock);
    return cam->message;
}
