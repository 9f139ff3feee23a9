/* The live instrument in browsers. One thread makes a frame, and serves until the next is due. */
#ifndef BEAMCAM_SERVER_H
#define BEAMCAM_SERVER_H

#include "src/beamcam_toolkit.h"

typedef struct server server;

/* Listens as the session's settings say, and starts its served view. That view must end before the
 * server is destroyed. */
server *server_create(bc_session *session, bc_error *error);
void server_destroy(server *self); /* accepts NULL */

/* The page's, with the token. */
const char *server_url(const server *self);
/* Whether only this machine can connect. */
bool server_is_local(const server *self);

/* Until a live input has ended or `goes_on` returns false. A file stays at its end. */
bool server_run(server *self, bool (*goes_on)(void), bc_error *error);

#endif
