/* What each request is answered with. docs/serve.md lists the routes. */
#ifndef BEAMCAM_ROUTES_H
#define BEAMCAM_ROUTES_H

#include "display/web/access.h"
#include "display/web/broadcast.h"
#include "display/web/viewers.h"

typedef struct {
    bc_session *view;
    http *web;
    access_rules rules;
    broadcast *cast;
    viewers pages;
    /* Between two frames only one request may make the instrument work, so that no flood of them
     * holds the sound up. The others wait. */
    bool is_turn_taken;
} site;

/* The http_handlers of a site. */
bool routes_admit(void *context, http_request *request);
void routes_answer(void *context, http_request *request);

#endif
