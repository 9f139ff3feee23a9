/* Standard input or a named pipe: raw samples, or a WAV. libsndfile reads only the header, since
 * its reads cannot be interrupted and stop at a size that the writer could only guess. */
#include "src/io/sound/sound_source.h"
#include "src/io/sound/wav_header.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <sndfile.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A writer that cannot know its length claims 0, or about 2 or 4 GiB. */
static const double max_believed_bytes = 2e9;
/* Of a chunk after the sound. A pipe's length is not known, so this stands for it. */
static const int64_t max_chunk_bytes = 1 << 24;
enum { END_WAIT_MS = 1000 }; /* a writer that sends nothing more for so long has ended */

typedef struct {
    sound_facts *facts;
    int descriptor;
    packing layout;
    bool may_hold_header;
    int64_t n_claimed,
        n_given;   /* bytes of sound; the first is 0 unless a header is still believed */
    int waited_ms; /* in vain, since the claimed end */
    size_t n_held; /* bytes that have been read, and not yet given */
    uint8_t bytes[SOUND_CHUNK_SAMPLES * sizeof(sample)];
} reader;

/* libsndfile takes 24 bits for three bytes whatever the header's frame size says. A pipe cannot go
 * back for that size, so the log is the only place where it is kept. */
static long find_frame_size(SNDFILE *file)
{
    char log[1024] = "";
    sf_command(file, SFC_GET_LOG_INFO, log, sizeof log);
    const char *line = strstr(log, "Block Align"), *colon = line ? strchr(line, ':') : NULL;
    return colon ? strtol(colon + 1, NULL, 10) : 0;
}

static bool read_header(reader *r, sound_facts *facts, bc_error *error)
{
    SF_INFO info = {0};
    SNDFILE *file = sf_open_fd(dup(r->descriptor), SFM_READ, &info, SF_TRUE);
    const long frame_size = file ? find_frame_size(file) : 0;
    if (file)
        sf_close(file);
    const int container = info.format & (SF_FORMAT_TYPEMASK | SF_FORMAT_ENDMASK);
    r->layout = 0;
    while (r->layout < N_PACKINGS &&
           samples_packed_encoding(r->layout) != (info.format & SF_FORMAT_SUBMASK))
        r->layout++;
    if (!file || (container != SF_FORMAT_WAV && container != SF_FORMAT_WAVEX) ||
        r->layout == N_PACKINGS)
        return FAIL(
            error, BC_ERROR_INPUT,
            "%s does not begin like a WAV of 16, 24 or 32 bits. Other formats, RF64 and CAF among "
            "them, must be read from a file; bare samples need --raw, such as --raw s32le:16:48000",
            facts->name);
    if (r->layout == PACKED_S24 && frame_size == 4L * info.channels)
        return FAIL(error, BC_ERROR_INPUT,
                    "%s has 24-bit samples in words of 4 bytes; if it is ALSA's S24_LE, give "
                    "arecord -t raw, and beamcam --raw s24in32le:%d:%d",
                    facts->name, info.channels, info.samplerate);
    facts->n_channels = info.channels;
    facts->rate_hz = info.samplerate;
    const double n_bytes = (double)info.frames * info.channels * samples_packed_size(r->layout);
    if (n_bytes > 0 && n_bytes < max_believed_bytes) {
        r->n_claimed = (int64_t)n_bytes;
        facts->n_claimed = info.frames;
    }
    return true;
}

static bool open_pipe(void *state, const sound_spec *spec, sound_facts *facts, bc_error *error)
{
    reader *r = state;
    r->facts = facts;
    r->descriptor = strcmp(spec->names[0], "-") == 0 ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                     : open(spec->names[0], O_RDONLY | O_CLOEXEC);
    if (r->descriptor < 0)
        return FAIL(error, BC_ERROR_INPUT, "cannot read %s: %s", facts->name, strerror(errno));
    if (isatty(r->descriptor))
        return FAIL(error, BC_ERROR_SETTING, "%s is a terminal; pipe sound into it, or name a file",
                    facts->name);
    r->layout = spec->raw.layout;
    r->may_hold_header = spec->raw.n_channels > 0;
    facts->origin = SOUND_PIPE;
    facts->n_channels = spec->raw.n_channels;
    facts->rate_hz = spec->raw.rate_hz;
    if (!spec->raw.n_channels && !read_header(r, facts, error))
        return false;
    facts->kind = samples_packed_kind(r->layout);
    return true;
}

static void close_pipe(void *state)
{
    const reader *r = state;
    if (r->descriptor >= 0)
        close(r->descriptor);
}

static size_t count_frame_bytes(const reader *r)
{
    return (size_t)r->facts->n_channels * samples_packed_size(r->layout);
}

/* Reads until so many bytes are held, or for a short wait. Sets `has_ended` at the pipe's end. */
static bool fill(reader *r, size_t n_wanted, bool *has_ended, bc_error *error)
{
    if (r->n_held >= n_wanted)
        return true;
    if (poll(&(struct pollfd){.fd = r->descriptor, .events = POLLIN}, 1, SOURCE_WAIT_MS) <= 0) {
        r->waited_ms += SOURCE_WAIT_MS;
        return true;
    }
    const ssize_t count = read(r->descriptor, r->bytes + r->n_held, n_wanted - r->n_held);
    if (count < 0)
        return errno == EINTR || errno == EAGAIN ||
               FAIL(error, BC_ERROR_INPUT, "cannot read %s: %s", r->facts->name, strerror(errno));
    if (r->may_hold_header && count >= 4 &&
        (memcmp(r->bytes, "RIFF", 4) == 0 || memcmp(r->bytes, "RF64", 4) == 0))
        return FAIL(error, BC_ERROR_INPUT,
                    "%s is a WAV, whose header would shift the channels; leave --raw out",
                    r->facts->name);
    r->may_hold_header = false;
    r->waited_ms = 0;
    r->n_held += count;
    *has_ended = count == 0;
    return true;
}

/* The header is not believed from here on. */
static void correct_header(reader *r, const char *verdict)
{
    bunch_raise(&r->facts->warnings, NOTICE_DAMAGED_FILE,
                "the header counts %.6g s of sound, but %s",
                (double)r->n_claimed / (double)count_frame_bytes(r) / r->facts->rate_hz, verdict);
    r->n_claimed = 0;
}

/* Judges what follows the claimed sound as wav_check_length does in a file. */
static bool look_past_end(reader *r, bool *is_last, bc_error *error)
{
    bool has_ended = false;
    if (!fill(r, WAV_MAX_PADDING_BYTES, &has_ended, error))
        return false;
    has_ended |= r->waited_ms >= END_WAIT_MS;
    for (size_t at = 0; at <= (size_t)r->n_claimed % 2 && at + WAV_CHUNK_START_BYTES <= r->n_held;
         at++)
        *is_last |= wav_is_chunk_start(r->bytes + at, max_chunk_bytes);
    if (*is_last)
        return true;
    *is_last = has_ended;
    if (r->n_held == WAV_MAX_PADDING_BYTES)
        correct_header(r, "more follows: the header was left unfinished, and all is read");
    else if (has_ended && r->n_held > count_frame_bytes(r))
        correct_header(r, "a little more follows: that may be padding, and is left out");
    return true;
}

static bool read_pipe(void *state, int64_t max_frames, sample *to, sound_piece *piece,
                      bc_error *error)
{
    reader *r = state;
    if (r->n_claimed > 0 && r->n_given == r->n_claimed)
        return look_past_end(r, &piece->is_last, error);
    const size_t frame_size = count_frame_bytes(r);
    size_t n_wanted = max_frames * frame_size;
    if (r->n_claimed > 0 && (int64_t)n_wanted > r->n_claimed - r->n_given)
        n_wanted = r->n_claimed - r->n_given;
    if (!fill(r, n_wanted, &piece->is_last, error))
        return false;
    if (piece->is_last && r->n_claimed > 0)
        correct_header(r, "less came: it was cut short");
    const size_t n_frames = (r->n_held < n_wanted ? r->n_held : n_wanted) / frame_size;
    samples_unpack(r->layout, r->bytes, n_frames * r->facts->n_channels, to);
    r->n_held -= n_frames * frame_size;
    r->n_given += (int64_t)(n_frames * frame_size);
    memmove(r->bytes, r->bytes + n_frames * frame_size, r->n_held);
    piece->n_frames = (int64_t)n_frames;
    return true;
}

const sound_source source_pipe = {sizeof(reader), open_pipe, close_pipe, read_pipe, NULL};
