/* What a job shows on standard error, its text on standard output, and the program's signals. */
#ifndef BEAMCAM_TERMINAL_H
#define BEAMCAM_TERMINAL_H

#include "src/beamcam_toolkit.h"

/* From now on the session's notices, messages and progress are shown, and a signal that ends the
 * program leaves no half-written file. NULL ends that. */
void terminal_attach(bc_session *session);

/* From now on the first SIGINT, SIGTERM or SIGHUP only asks the command to stop. */
void terminal_catch_interrupt(void);
/* Call it after each frame. Returns false once the user has interrupted. */
bool terminal_end_frame(void);

/* Removes the progress bar, before anything else is printed. */
void terminal_clear(void);

/* Whether a switch is on. */
bool terminal_wants(bc_session *session, const char *name);

/* Prints the job's result in a format such as ".json". */
bool terminal_print(bc_session *session, const char *format, bc_error *error);

#endif
