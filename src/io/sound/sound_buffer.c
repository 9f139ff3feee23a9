/* Frames in the caller's memory, which are read like a file. */
#include "src/io/sound/sound_source.h"

#include <string.h>

typedef struct {
    sound_spec spec;
    int64_t position;
} reader;

static bool open_buffer(void *state, const sound_spec *spec, sound_facts *facts, bc_error *error)
{
    (void)error;
    *(reader *)state = (reader){*spec};
    *facts = (sound_facts){facts->name,      SOUND_FILE,    SAMPLES_FLOAT,
                           spec->n_channels, spec->rate_hz, spec->n_frames};
    return true;
}

static bool read_buffer(void *state, int64_t max_frames, sample *to, sound_piece *piece,
                        bc_error *error)
{
    (void)error;
    reader *r = state;
    memcpy(to, r->spec.samples + r->position * r->spec.n_channels,
           sizeof *to * max_frames * r->spec.n_channels);
    r->position += max_frames;
    piece->n_frames = max_frames;
    return true;
}

static bool seek_buffer(void *state, int64_t frame, bc_error *error)
{
    (void)error;
    ((reader *)state)->position = frame;
    return true;
}

const sound_source source_buffer = {sizeof(reader), open_buffer, NULL, read_buffer, seek_buffer};
