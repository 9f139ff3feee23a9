/* Building JSON with jansson, where NULL stands for having run out of memory. */
#ifndef BEAMCAM_JSON_H
#define BEAMCAM_JSON_H

#include <jansson.h>

/* Both take the item over. If it cannot be added, the whole becomes NULL: no part goes missing. */
static inline void json_add(json_t **list, json_t *item)
{
    if (json_array_append_new(*list, item) != 0) {
        json_decref(*list);
        *list = NULL;
    }
}

static inline void json_put(json_t **object, const char *key, json_t *item)
{
    if (json_object_set_new(*object, key, item) != 0) {
        json_decref(*object);
        *object = NULL;
    }
}

#endif
