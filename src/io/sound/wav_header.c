#include "src/io/sound/wav_header.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { PROBED_SAMPLES = 4096, EXTENSIBLE = 0xFFFE };
static const int64_t wrap_bytes = 1LL << 32;
typedef struct {
    uint16_t tag, n_channels;
    uint32_t rate_hz, bytes_a_second;
    uint16_t frame_bytes, n_bits, n_more_bytes, n_valid_bits;
} format_chunk;

/* Returns the size that the header gives a chunk, or -1. */
static int64_t read_chunk(SNDFILE *file, const char id[4], void *to, unsigned size)
{
    SF_CHUNK_INFO chunk = {.id_size = 4};
    memcpy(chunk.id, id, 4);
    SF_CHUNK_ITERATOR *found = sf_get_chunk_iterator(file, &chunk);
    if (!found || sf_get_chunk_size(found, &chunk) != 0)
        return -1;
    const int64_t claimed = chunk.datalen;
    chunk.data = to, chunk.datalen = size < chunk.datalen ? size : chunk.datalen;
    return size == 0 || sf_get_chunk_data(found, &chunk) == 0 ? claimed : -1;
}

/* The standard puts 24 bits at the top of a word and zeros below; ALSA's S24_LE, at the bottom. */
static bool fills_low_bytes(const wav_file *wav)
{
    uint32_t words[PROBED_SAMPLES], lowest = 0;
    const ssize_t count = pread(wav->descriptor, words, sizeof words, wav->data_offset) / 4;
    for (ssize_t i = 0; i < count; i++) {
        if (words[i] >> 24 != 0 && words[i] >> 24 != 0xFF)
            return false;
        lowest |= words[i] & 0xFF;
    }
    return lowest != 0;
}

bool wav_check_layout(const wav_file *wav, const sound_facts *facts, bc_error *error)
{
    format_chunk format = {0};
    if (read_chunk(wav->file, "fmt ", &format, sizeof format) < 0)
        return true;
    const bool has_words = format.frame_bytes == 4 * format.n_channels;
    if (has_words && (format.n_bits == 24 || (format.tag == EXTENSIBLE &&
                                              format.n_valid_bits == 24 && fills_low_bytes(wav))))
        return FAIL(error, BC_ERROR_INPUT,
                    "%s has 24-bit samples in words of 4 bytes, and not as the standard lays them "
                    "out; if it is ALSA's S24_LE, read it with: tail -c +%lld FILE | beamcam map - "
                    "--raw s24in32le:%d:%g",
                    facts->name, (long long)wav->data_offset + 1, facts->n_channels,
                    facts->rate_hz);
    return (format.frame_bytes == format.n_channels * ((format.n_bits + 7) / 8) &&
            format.frame_bytes == wav->frame_bytes) ||
           FAIL(error, BC_ERROR_INPUT,
                "the header of %s contradicts itself: %d channels of %d bits in frames of %d "
                "bytes; save it again, or cut its %lld bytes off and give --raw",
                facts->name, format.n_channels, format.n_bits, format.frame_bytes,
                (long long)wav->data_offset);
}

bool wav_is_chunk_start(const uint8_t bytes[WAV_CHUNK_START_BYTES], int64_t max_size)
{
    uint32_t size;
    memcpy(&size, bytes + 4, sizeof size);
    return memcmp(bytes, "ID3", 3) == 0 || memcmp(bytes, "TAG", 3) == 0 ||
           (isgraph(bytes[0]) && isprint(bytes[1]) && isprint(bytes[2]) && isprint(bytes[3]) &&
            size <= max_size);
}

/* Whether the file ends after so many bytes of sound, or goes on with another chunk or a tag. */
static bool ends_sound(const wav_file *wav, int64_t n_bytes)
{
    for (int64_t at = wav->data_offset + n_bytes; at <= wav->data_offset + n_bytes + n_bytes % 2;
         at++) {
        uint8_t next[WAV_CHUNK_START_BYTES];
        if (pread(wav->descriptor, next, sizeof next, at) != sizeof next)
            return at <= wav->file_bytes && wav->file_bytes - at < wav->frame_bytes + 1;
        if (wav_is_chunk_start(next, wav->file_bytes - at))
            return true;
    }
    return false;
}

void wav_check_length(const wav_file *wav, sound_facts *facts)
{
    const int64_t in_chunk = read_chunk(wav->file, "data", NULL, 0),
                  held = wav->file_bytes - wav->data_offset;
    /* RF64 keeps its size elsewhere, and a writer to a pipe claims about 2 or 4 GiB. */
    const bool is_unknown = in_chunk < 0 ||
                            in_chunk % (wrap_bytes / 2) > wrap_bytes / 2 - WAV_MAX_PADDING_BYTES ||
                            in_chunk == wrap_bytes / 2;
    const int64_t claimed = is_unknown ? facts->n_frames * wav->frame_bytes : in_chunk;
    const double bytes_a_second = (double)wav->frame_bytes * facts->rate_hz;
    const int64_t unwrapped = claimed + (held - claimed) / wrap_bytes * wrap_bytes;
    const char *verdict = "it was cut short";
    int64_t n_bytes = held;
    if (claimed <= held && ends_sound(wav, unwrapped))
        n_bytes = unwrapped, verdict = "its size passed 4 GiB, and all are read";
    else if (claimed > 0 && claimed <= held && held - claimed < WAV_MAX_PADDING_BYTES)
        n_bytes = claimed, verdict = "the rest may be padding, and is left out";
    else if (claimed <= held)
        verdict = "the header was left unfinished, and all are read";
    facts->n_frames = n_bytes / wav->frame_bytes;
    if (n_bytes != claimed || !ends_sound(wav, claimed))
        bunch_raise(&facts->warnings, NOTICE_DAMAGED_FILE,
                    "the file's header counts %.6g s of sound, but it holds %.6g s: %s",
                    (double)claimed / bytes_a_second, (double)held / bytes_a_second, verdict);
}
