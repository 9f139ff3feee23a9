#include "src/io/data/numbers.h"

#include "src/io/text.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "is_swapped stands for the big end");

static const struct {
    const char *name, *complex_name;
    int n_bytes;
} types[N_NUMBER_TYPES] = {
    [NUMBER_OTHER] = {"non-numeric", "non-numeric", 0},
    [NUMBER_INT8] = {"int8", "complex int8", 1},
    [NUMBER_UINT8] = {"uint8", "complex uint8", 1},
    [NUMBER_INT16] = {"int16", "complex int16", 2},
    [NUMBER_UINT16] = {"uint16", "complex uint16", 2},
    [NUMBER_INT32] = {"int32", "complex int32", 4},
    [NUMBER_UINT32] = {"uint32", "complex uint32", 4},
    [NUMBER_INT64] = {"int64", "complex int64", 8},
    [NUMBER_UINT64] = {"uint64", "complex uint64", 8},
    [NUMBER_FLOAT32] = {"float32", "complex64", 4},
    [NUMBER_FLOAT64] = {"float64", "complex128", 8},
};

number_view numbers_read_type(const char *code)
{
    number_view view = {.is_swapped = code[0] == '>'};
    code += strspn(code, "<>|=");
    const int real_place = text_find_choice("i1|u1|i2|u2|i4|u4|i8|u8|f4|f8", code),
              complex_place = text_find_choice("c8|c16", code);
    view.is_complex = complex_place >= 0;
    /* A capital U stands for text. */
    if (view.is_complex)
        view.type = NUMBER_FLOAT32 + complex_place;
    else if (real_place >= 0 && *code != 'U')
        view.type = NUMBER_INT8 + real_place;
    return view;
}

const char *numbers_type_name(const number_view *view)
{
    return view->is_complex ? types[view->type].complex_name : types[view->type].name;
}

int numbers_part_bytes(number_type type)
{
    return types[type].n_bytes;
}

double numbers_count_bytes(const number_view *view)
{
    double n_bytes = numbers_part_bytes(view->type) * (view->is_complex ? 2 : 1);
    for (int axis = 0; axis < view->n_axes; axis++)
        n_bytes *= (double)view->sizes[axis];
    return n_bytes;
}

const char *numbers_format_shape(int n_axes, const int64_t *sizes, char text[NUMBERS_SHAPE_SIZE])
{
    int length = snprintf(text, NUMBERS_SHAPE_SIZE, "(");
    for (int axis = 0; axis < n_axes; axis++)
        length += snprintf(text + length, NUMBERS_SHAPE_SIZE - length, "%s%lld", axis ? ", " : "",
                           (long long)sizes[axis]);
    snprintf(text + length, NUMBERS_SHAPE_SIZE - length, n_axes == 1 ? ",)" : ")");
    return text;
}

number_view numbers_lay_out(number_view shape, axis_order order, const void *values,
                            const void *imaginary)
{
    const bool is_interleaved = shape.is_complex && !imaginary;
    const int part_bytes = numbers_part_bytes(shape.type);
    shape.values = values;
    shape.imaginary = is_interleaved ? (const char *)values + part_bytes : imaginary;
    /* Unsigned, since the other axes of an empty array may claim any size. */
    uint64_t stride = is_interleaved ? 2 * part_bytes : part_bytes;
    for (int i = 0; i < shape.n_axes; i++) {
        const int axis = order == FIRST_AXIS_FASTEST ? i : shape.n_axes - 1 - i;
        shape.strides[axis] = (int64_t)stride;
        stride *= shape.sizes[axis];
    }
    return shape;
}

number_view numbers_slice(number_view view, int axis, int64_t first, int64_t count)
{
    const int64_t offset = first * view.strides[axis];
    view.values = (const char *)view.values + offset;
    if (view.is_complex)
        view.imaginary = (const char *)view.imaginary + offset;
    view.sizes[axis] = count;
    return view;
}

number_view numbers_move_to_front(number_view view, int axis)
{
    const int64_t size = view.sizes[axis], stride = view.strides[axis];
    memmove(view.sizes + 1, view.sizes, axis * sizeof size);
    memmove(view.strides + 1, view.strides, axis * sizeof stride);
    view.sizes[0] = size;
    view.strides[0] = stride;
    return view;
}

static double read_part(const number_view *view, const char *at, const int64_t *index)
{
    for (int axis = 0; axis < view->n_axes; axis++)
        at += index[axis] * view->strides[axis];
    union {
        char bytes[8];
        int8_t int8;
        int16_t int16;
        int32_t int32;
        int64_t int64;
        uint64_t uint64;
        float float32;
        double float64;
    } value = {.uint64 = 0};
    const int n_bytes = numbers_part_bytes(view->type);
    for (int i = 0; i < n_bytes; i++)
        value.bytes[i] = at[view->is_swapped ? n_bytes - 1 - i : i];
    switch (view->type) {
    case NUMBER_INT8:
        return value.int8;
    case NUMBER_INT16:
        return value.int16;
    case NUMBER_INT32:
        return value.int32;
    case NUMBER_INT64:
        return (double)value.int64;
    case NUMBER_FLOAT32:
        return value.float32;
    case NUMBER_FLOAT64:
        return value.float64;
    case NUMBER_OTHER:
        return NAN;
    default:
        return (double)value.uint64;
    }
}

double numbers_real(const number_view *view, const int64_t *index)
{
    return read_part(view, view->values, index);
}

double numbers_imaginary(const number_view *view, const int64_t *index)
{
    return read_part(view, view->imaginary, index);
}
