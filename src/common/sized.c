#include "src/common/sized.h"

#include <string.h>

void copy_sized(void *to, const void *from)
{
    const size_t to_size = *(const size_t *)to, from_size = *(const size_t *)from;
    const size_t size = to_size < from_size ? to_size : from_size;
    if (size > sizeof size)
        memcpy((char *)to + sizeof size, (const char *)from + sizeof size, size - sizeof size);
}

bool check_sized(const void *given, const char *name, bc_error *error)
{
    const size_t size = *(const size_t *)given;
    return size > sizeof size ||
           FAIL(error, BC_ERROR_SETTING, "%s.size is %zu; set it to sizeof(%s) first", name, size,
                name);
}

bool check_known(const bc_config *config, bc_error *error)
{
    for (size_t at = sizeof *config; at < config->size; at++)
        if (((const char *)config)[at])
            return FAIL(
                error, BC_ERROR_SETTING,
                "bc_config sets a field at byte %zu that this library does not know; install "
                "the libbeamcam that the program was built with",
                at);
    return check_sized(config, "bc_config", error);
}
