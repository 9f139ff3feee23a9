/* Errors, for both libraries and the program. */
#ifndef BEAMCAM_ERROR_H
#define BEAMCAM_ERROR_H

#include "src/beamcam.h"

#include <stdlib.h>

#define PRINTF_LIKE(n) __attribute__((format(printf, n, (n) + 1)))

PRINTF_LIKE(3) void error_set(bc_error *error, bc_status status, const char *format, ...);

/* Puts "CONTEXT: " before the message. */
PRINTF_LIKE(2) void error_prefix(bc_error *error, const char *format, ...);

/* `return FAIL(error, status, format, ...)`; macros, so that analysers see the false. */
#define FAIL(...) (error_set(__VA_ARGS__), false)
#define FAIL_MEMORY(error) FAIL(error, BC_ERROR_SYSTEM, "out of memory")

/* Zeros, which free() takes back; or NULL and an error. */
static inline void *allocate(size_t n_bytes, bc_error *error)
{
    void *memory = calloc(1, n_bytes);
    if (!memory)
        error_set(error, BC_ERROR_SYSTEM, "out of memory");
    return memory;
}

#endif
