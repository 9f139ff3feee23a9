/* What sound.c asks of each kind of input. */
#ifndef BEAMCAM_SOUND_SOURCE_H
#define BEAMCAM_SOUND_SOURCE_H

#include "src/io/sound/sound.h"

enum { SOURCE_WAIT_MS = 50 };

/* Each keeps its own state in `state_size` bytes, which start as zeros. `close` may be NULL, and is
 * called after a failed `open` too. */
typedef struct {
    size_t state_size;
    /* facts->n_frames comes as INT64_MAX, and is for the whole input. */
    bool (*open)(void *state, const sound_spec *spec, sound_facts *facts, bc_error *error);
    void (*close)(void *state);
    /* `piece` comes as zeros. */
    bool (*read)(void *state, int64_t max_frames, sample *to, sound_piece *piece, bc_error *error);
    bool (*seek)(void *state, int64_t frame, bc_error *error); /* NULL but for a file */
    /* Only where facts->reads_anywhere. */
    bool (*read_at)(const void *state, int64_t frame, int64_t n_frames, float *to, bc_error *error);
} sound_source;

extern const sound_source source_file, source_joined, source_data, source_pipe, source_card;

#endif
