/* A take: a WAV that holds its rig, as JSON in a chunk of its own. docs/live.md has the format. */
#ifndef BEAMCAM_TAKE_H
#define BEAMCAM_TAKE_H

#include "src/io/arrays/array.h"
#include "src/io/arrays/calibration.h"
#include "src/io/sound/sound.h"

#include <sndfile.h>

/* Of the camera whose video lies beside a take. */
typedef struct {
    double fov_deg; /* 0: there is none */
    double offset_m[2], turn_deg[3];
    bool is_mirrored;
} take_camera;

typedef struct {
    mic_array array;           /* as it is used, in its pose */
    int channels[BC_MAX_MICS]; /* from 0 */
    bool is_excluded[BC_MAX_MICS], is_inverted[BC_MAX_MICS];
    double gain_pa; /* 0: none */
    calibration cal;
    take_camera camera;
} take_rig;

/* Both texts are freed by free(). A file with no rig gives NULL. */
char *take_encode_rig(const take_rig *mics);
char *take_read_rig(SNDFILE *file);

bool take_decode_rig(const char *text, take_rig *mics, bc_error *error);

typedef struct take_writer take_writer;

/* A take replaces an older file when its first sound is written. From then on it is written in
 * place: whatever stops it, the file opens. */
take_writer *take_create(const char *path, const sound_facts *format, const take_rig *mics,
                         bc_error *error);
bool take_write(take_writer *take, const sample *samples, int64_t n_frames, bc_error *error);
/* Frees the writer, whatever it returns. A take with no sound fails with BC_ERROR_INPUT. */
bool take_close(take_writer *take, bc_error *error);

#endif
