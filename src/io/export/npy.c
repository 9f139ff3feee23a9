#include "src/io/export/npy.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "files are used as memory holds them");

/* Version 1.0: ten bytes, then a header that is padded so that the values start at 128. */
void npy_write_header(FILE *file, const npy_layout *layout)
{
    enum { HEADER_BYTES = 118 };
    char shape[NUMBERS_SHAPE_SIZE];
    fprintf(file, "%s%c%c%c%c", NPY_MAGIC, 1, 0, HEADER_BYTES, 0);
    const int length =
        fprintf(file, "{'descr': '%s', 'fortran_order': False, 'shape': %s, }", layout->type,
                numbers_format_shape(layout->n_axes, layout->sizes, shape));
    fprintf(file, "%*s\n", HEADER_BYTES - 1 - length, "");
}
