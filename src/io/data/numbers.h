/* A view of numbers that lie in memory along some axes, in any order and of any type. */
#ifndef BEAMCAM_NUMBERS_H
#define BEAMCAM_NUMBERS_H

#include <stdbool.h>
#include <stdint.h>

enum { NUMBERS_MAX_AXES = 4, NUMBERS_SHAPE_SIZE = 96 };

typedef enum {
    NUMBER_OTHER, /* such as text, which cannot be read */
    NUMBER_INT8,
    NUMBER_UINT8,
    NUMBER_INT16,
    NUMBER_UINT16,
    NUMBER_INT32,
    NUMBER_UINT32,
    NUMBER_INT64,
    NUMBER_UINT64,
    NUMBER_FLOAT32,
    NUMBER_FLOAT64,
    N_NUMBER_TYPES
} number_type;

typedef struct {
    const void *values; /* that at index 0 of every axis; borrowed, and need not be aligned */
    number_type type;   /* of each part, where they are complex */
    int n_axes;
    int64_t sizes[NUMBERS_MAX_AXES];
    int64_t strides[NUMBERS_MAX_AXES]; /* in bytes; they may be 0 or negative */
    bool is_complex;
    const void *imaginary; /* of complex numbers, with the same strides */
    bool is_swapped;       /* the big end of each comes first */
} number_view;

/* From NumPy's code, such as "<f4". Only the type's fields are filled. */
number_view numbers_read_type(const char *code);

/* Such as "int16", or "complex128". */
const char *numbers_type_name(const number_view *view);
int numbers_part_bytes(number_type type);
/* Of all of them. It is a double, so that no claimed shape overflows. */
double numbers_count_bytes(const number_view *view);

/* As Python prints it: "(4, 54, 54)". Returns `text`. */
const char *numbers_format_shape(int n_axes, const int64_t *sizes, char text[NUMBERS_SHAPE_SIZE]);

typedef enum { LAST_AXIS_FASTEST, FIRST_AXIS_FASTEST } axis_order;

/* Gives a type and a shape their values, which lie without gaps. Where `imaginary` is NULL, each
 * imaginary part follows its real one. */
number_view numbers_lay_out(number_view shape, axis_order order, const void *values,
                            const void *imaginary);

/* So many steps of an axis. */
number_view numbers_slice(number_view view, int axis, int64_t first, int64_t count);
/* Makes an axis the first, and keeps the order of the others. */
number_view numbers_move_to_front(number_view view, int axis);

/* One value, unscaled, at an index for each axis. */
double numbers_real(const number_view *view, const int64_t *index);
double numbers_imaginary(const number_view *view, const int64_t *index);

#endif
