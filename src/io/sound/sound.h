/* Multichannel sound from a file, memory, a pipe or a card. One thread at a time may use it. */
#ifndef BEAMCAM_SOUND_H
#define BEAMCAM_SOUND_H

#include "src/common/notice.h"
#include "src/io/data/datafile.h"
#include "src/io/sound/samples.h"

/* The most that one read gives. It stays in the cache on its way to the imager. */
enum { SOUND_CHUNK_SAMPLES = 1 << 15 };

typedef struct {
    packing layout;
    int n_channels; /* 0: the input has a header */
    double rate_hz;
} raw_format;

typedef struct {
    /* A path, "-" or "alsa:DEVICE"; or several files, whose channels are joined in order. Borrowed.
     */
    const char *const *names;
    int n_names;
    double start_s, duration_s;
    raw_format raw;
    int n_channels;     /* that a card is asked for */
    double rate_hz;     /* the same, or that of `samples` */
    bool is_rate_given; /* by the user, so it serves for a file that states none */
    /* Unless their values are NULL, these frames by channels are the input, under the first name.
     */
    number_view samples;
} sound_spec;

typedef enum { SOUND_FILE, SOUND_PIPE, SOUND_CARD } sound_origin;

typedef struct {
    const char *name; /* for messages */
    sound_origin origin;
    sample_kind kind;
    int n_channels;
    double rate_hz;
    int64_t n_frames;            /* from start_s on; of a pipe or a card, at most so many */
    int64_t n_claimed;           /* of a pipe: what its header promises from start_s on, or 0 */
    char *stored_rig;            /* the text that `record` put into a file, or NULL */
    const measurement *measured; /* what a benchmark file states, or NULL */
    bool loses_precision;        /* its samples are finer than `kind` */
    bool is_simulated;           /* by this program */
    bool has_vorbis_order; /* its encoder may have put the channels into that of surround sound */
    bool reads_anywhere;   /* by sound_read_at */
    notice_bunch warnings;
} sound_facts;

typedef struct {
    const sample *samples; /* valid until the next read */
    int64_t n_frames;      /* a pipe or a card gives 0 after a short wait in vain */
    int64_t n_lost;        /* frames that a card dropped before these */
    bool is_last;
} sound_piece;

typedef struct sound sound;

bool sound_is_card(const char *name);
/* Whether it names a regular file that holds sound or its matrices, and so no picture. */
bool sound_is_file(const char *name);

sound *sound_open(const sound_spec *spec, bc_error *error);
void sound_close(sound *input);

const sound_facts *sound_describe(const sound *input);

bool sound_read(sound *input, int64_t max_frames, sound_piece *piece, bc_error *error);

/* Of a file only. Frames count from start_s. */
bool sound_seek(sound *input, int64_t frame, bc_error *error);

/* So many frames, which it must have. It leaves the position as it is, and several threads may call
 * it at once. */
bool sound_read_at(const sound *input, int64_t frame, int64_t n_frames, float *to, bc_error *error);

#endif
