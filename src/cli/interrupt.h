/* Ctrl-C, for commands that run until they are told to stop. */
#ifndef BEAMCAM_INTERRUPT_H
#define BEAMCAM_INTERRUPT_H

#include <stdbool.h>

/* From now on the first SIGINT, SIGTERM or SIGHUP is only noted. */
void interrupt_catch(void);
bool interrupt_has_come(void);

#endif
