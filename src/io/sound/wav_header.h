/* What libsndfile believes of a WAV's header without a word: a layout that it misreads, and a
 * length that is not the sound's. */
#ifndef BEAMCAM_WAV_HEADER_H
#define BEAMCAM_WAV_HEADER_H

#include "src/io/sound/sound.h"

#include <sndfile.h>

typedef struct {
    SNDFILE *file;
    int descriptor; /* that it reads */
    int64_t file_bytes, frame_bytes;
    int64_t data_offset;
} wav_file;

/* Refuses samples that lie otherwise than libsndfile takes them to. */
bool wav_check_layout(const wav_file *wav, const sound_facts *facts, bc_error *error);

/* Sets facts->n_frames to what the file really holds, with a warning if the header says otherwise.
 */
void wav_check_length(const wav_file *wav, sound_facts *facts);

/* Less than this after the sound may be a recorder's padding. */
enum { WAV_MAX_PADDING_BYTES = 1 << 16, WAV_CHUNK_START_BYTES = 8 };

/* Whether these bytes begin a tag, or a chunk of no more than `max_size` bytes. */
bool wav_is_chunk_start(const uint8_t bytes[WAV_CHUNK_START_BYTES], int64_t max_size);

#endif
