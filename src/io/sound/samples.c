#include "src/io/sound/samples.h"
#include "src/common/wide.h"

#include <sndfile.h>
#include <string.h>

int samples_packed_encoding(packing layout)
{
    static const int encodings[N_PACKINGS] = {[PACKED_S32] = SF_FORMAT_PCM_32,
                                              [PACKED_S24] = SF_FORMAT_PCM_24,
                                              [PACKED_FLOAT] = SF_FORMAT_FLOAT,
                                              [PACKED_S16] = SF_FORMAT_PCM_16};
    return encodings[layout];
}

int samples_packed_size(packing layout)
{
    return layout == PACKED_S16 ? 2 : layout == PACKED_S24 ? 3 : 4;
}

sample_kind samples_packed_kind(packing layout)
{
    static const sample_kind kinds[N_PACKINGS] = {
        [PACKED_S32] = SAMPLES_32,      [PACKED_S24] = SAMPLES_24, [PACKED_S24_IN_32] = SAMPLES_24,
        [PACKED_FLOAT] = SAMPLES_FLOAT, [PACKED_S16] = SAMPLES_16,
    };
    return kinds[layout];
}

void samples_unpack(packing layout, const uint8_t *bytes, size_t count, sample *to)
{
    if (layout == PACKED_S32 || layout == PACKED_FLOAT) {
        memcpy(to, bytes, count * sizeof *to);
        return;
    }
    const int size = samples_packed_size(layout);
    for (size_t i = 0; i < count; i++, bytes += size) {
        const uint32_t low = bytes[0] | (uint32_t)bytes[1] << 8;
        to[i].whole =
            (int32_t)(layout == PACKED_S16 ? low << 16 : low << 8 | (uint32_t)bytes[2] << 24);
    }
}

WIDE_VECTORS static void scale_whole(const sample *from, size_t count, float *to)
{
    for (size_t i = 0; i < count; i++)
        to[i] = (float)from[i].whole * 0x1p-31F;
}

void samples_to_float(sample_kind kind, const sample *from, size_t count, float *to)
{
    if (kind == SAMPLES_FLOAT)
        memcpy(to, from, count * sizeof *to);
    else
        scale_whole(from, count, to);
}

WIDE_VECTORS static void scale_short(const int16_t *from, size_t count, float *to)
{
    for (size_t i = 0; i < count; i++)
        to[i] = (float)from[i] * 0x1p-15F;
}

void samples_unpack_floats(packing layout, const void *bytes, size_t count, float *to)
{
    if (layout == PACKED_S16) {
        scale_short(bytes, count, to);
        return;
    }
    enum { AT_ONCE = 2048 };
    for (size_t at = 0; at < count; at += AT_ONCE) {
        sample unpacked[AT_ONCE];
        const size_t some = count - at < AT_ONCE ? count - at : AT_ONCE;
        samples_unpack(layout, (const uint8_t *)bytes + at * samples_packed_size(layout), some,
                       unpacked);
        samples_to_float(samples_packed_kind(layout), unpacked, some, to + at);
    }
}
