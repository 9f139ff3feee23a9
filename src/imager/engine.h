/* A back end and its open device. */
#ifndef BEAMCAM_ENGINE_H
#define BEAMCAM_ENGINE_H

#include "kernels/method_ops.h"
#include "kernels/threads.h"
#include "src/imager/setup.h"

typedef struct {
    const backend *ops;
    device *dev;
    thread_pool *threads;
    device_facts facts;
    bool (*keep_going)(void *context); /* as in bc_config */
    void *keep_going_context;
    double due_s;                        /* on the clock: it is not asked before then */
    char passed_over[BACKEND_TEXT_SIZE]; /* why a GPU that seems to be there is not used, or "" */
} engine;

/* With a setup, and not NULL, BC_BACKEND_AUTO leaves a short job to the CPU. */
engine *engine_create(const bc_config *config, const setup *s, bc_error *error);
void engine_destroy(engine *e);

/* Begins work that a configuration's keep_going may cancel. */
void engine_watch(engine *e, const bc_config *config);

/* Waits for the device, and reports its first failure. */
bool engine_wait(const engine *e, bc_error *error);

/* A new buffer. Like every allocation, it leaves a failure for engine_wait to report. */
buffer *engine_copy(const engine *e, const float *values, size_t count);

/* The rest of a buffer, after so many of its values. */
const buffer *engine_offset(const engine *e, const buffer *values, size_t n_before);

/* Refuses at once a setup that cannot fit: the system may promise memory that it does not have. */
bool engine_check_memory(const engine *e, const setup *s, bc_error *error);

#endif
