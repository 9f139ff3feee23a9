/* The talkers of a job: where their voices go, and how they stand in a map. */
#ifndef BEAMCAM_CONVERSATION_H
#define BEAMCAM_CONVERSATION_H

#include "src/toolkit/maps/mapping.h"
#include "src/toolkit/session.h"
#include "src/toolkit/talkers/talkers.h"

typedef struct conversation conversation;

/* Checks the settings that go with talkers. With them, it widens the focus to all that the array
 * hears, unless the user has chosen one for a picture. */
bool conversation_prepare(settings *set, const bc_config *config, bc_error *error);

/* The voices go to the settings' "sounds" and "stream", and to the session's monitor. */
conversation *conversation_create(bc_session *session, const bc_config *config,
                                  const sound_facts *input, bc_error *error);
void conversation_destroy(conversation *c); /* finishes too */

/* Gives the voices to one more sink. */
void conversation_tap(conversation *c, talkers_sink *tap, void *context);

/* With too few microphones left it hears nothing, and says so, until they come back. */
bool conversation_configure(conversation *c, const bc_config *config, bc_error *error);

void conversation_hear(conversation *c, const float *samples, int64_t n_frames);
void conversation_break(conversation *c, int64_t n_lost);

/* Puts those who speak in the place of a map's peaks. Fails if their voices could not be written.
 */
bool conversation_update(conversation *c, mapping *map, bc_error *error);

/* Gives the rest of the voices, and closes the files. */
bool conversation_finish(conversation *c, bc_error *error);

#endif
