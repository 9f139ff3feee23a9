/* A simulated tone of known place and level, which every method must find. */
#ifndef BEAMCAM_KNOWN_SCENE_H
#define BEAMCAM_KNOWN_SCENE_H

#include "src/common/error.h"

enum { KNOWN_SCENE_TEXT_SIZE = 96 };

typedef struct known_scene known_scene;

known_scene *known_scene_create(bc_error *error);
void known_scene_destroy(known_scene *known);

/* Writes what was found into `finding`, and fails unless that is the truth. */
bool known_scene_find(const known_scene *known, bc_backend backend, bc_method method, char *finding,
                      bc_error *error);

#endif
