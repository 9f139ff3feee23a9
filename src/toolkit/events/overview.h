/* A watch's summary, as a picture and in words. */
#ifndef BEAMCAM_OVERVIEW_H
#define BEAMCAM_OVERVIEW_H

#include "display/draw/picture.h"
#include "src/toolkit/events/places.h"
#include "src/toolkit/session.h"

/* A summary's description begins so. */
#define OVERVIEW_MARK "summary of a watch"

/* `view` gives the focus, the photo, the title and the unit. The places have been ranked. */
bool overview_draw(canvas *sheet, picture view, const place_list *places, const event_log *log,
                   bc_error *error);
void overview_say(bc_session *session, const place_list *places, const event_log *log);

/* Whether a summary may be written there: nothing is there, or an earlier one. */
bool overview_may_replace(const char *path);

#endif
