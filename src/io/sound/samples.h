/* Samples as they were captured, so that a recording can hold them bit for bit. */
#ifndef BEAMCAM_SAMPLES_H
#define BEAMCAM_SAMPLES_H

#include <stddef.h>
#include <stdint.h>

typedef enum { SAMPLES_16, SAMPLES_24, SAMPLES_32, SAMPLES_FLOAT } sample_kind;

/* A whole number of any width lies in the top bits. */
typedef union {
    int32_t whole;
    float real;
} sample;

/* How samples lie in a stream of bytes, little end first; the best comes first. s24le has three
 * bytes, and s24in32le has them at the low end of four. */
#define PACKING_NAMES "s32le|s24le|s24in32le|f32le|s16le"
typedef enum {
    PACKED_S32,
    PACKED_S24,
    PACKED_S24_IN_32,
    PACKED_FLOAT,
    PACKED_S16,
    N_PACKINGS
} packing;

/* As an SF_FORMAT_ encoding of libsndfile, or 0 where it has none. */
int samples_packed_encoding(packing layout);
int samples_packed_size(packing layout);
sample_kind samples_packed_kind(packing layout);
void samples_unpack(packing layout, const uint8_t *bytes, size_t count, sample *to);

/* Full scale becomes 1. */
void samples_to_float(sample_kind kind, const sample *from, size_t count, float *to);

/* Both steps at once. */
void samples_unpack_floats(packing layout, const void *bytes, size_t count, float *to);

#endif
