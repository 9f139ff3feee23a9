/* The input of a watch: its ring of sound, the detector, and the events whose takes are still to be
 * cut. */
#ifndef BEAMCAM_WATCHING_H
#define BEAMCAM_WATCHING_H

#include "src/io/video/camera.h"
#include "src/toolkit/events/detector.h"
#include "src/toolkit/maps/imaging.h"

enum { MAX_PENDING = 32 };

typedef struct {
    detection found;
    double time_s, clock_s; /* of its onset; clock_s is NaN for a file */
    footage_picture photo;  /* of a live camera, or zeros */
} pending_event;

/* Starts as zeros. */
typedef struct {
    imaging *job;
    feed *sounds; /* NULL while a card is unplugged */
    camera *cam;  /* or NULL */
    detector *ear;
    double gains[BC_MAX_MICS];  /* that the detector was made for */
    sound_facts format;         /* of the input; what it points to may be gone */
    int64_t position, screened; /* in the feed */
    int64_t n_heard;            /* over all feeds */
    double first_s;             /* the time of the feed's first frame */
    double dropped_s, unplugged_s;
    bool has_ended, is_stopped, is_due;
    bc_error failure;

    int n_pending;
    pending_event pending[MAX_PENDING];
    sample raw[SOUND_CHUNK_SAMPLES];
    float samples[SOUND_CHUNK_SAMPLES];
} watching;

/* The job has been started. It is ended after a failure too. */
bool watching_start(watching *input, imaging *job, bc_error *error);
void watching_end(watching *input);

/* Hears until a time on the clock, or until it sets `is_due`. Then pending[0] has all its sound; or
 * there is none, the watch is over, and `failure` may say why. */
bool watching_await(watching *input, double until_s, bc_error *error);
void watching_drop_first(watching *input);

/* The frames of an event's take. */
void watching_find_take(const watching *input, const detection *found, int64_t frames[2]);
/* After a failure there is no such file. */
bool watching_save_take(watching *input, const int64_t frames[2], const char *path,
                        bc_error *error);

/* From the input's start, with all that was lost. */
double watching_find_time(const watching *input, int64_t frame);

#endif
