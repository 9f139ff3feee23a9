/* The events that the time bar marks: those of a live input as it is heard, and those of a file
 * from a reader that runs ahead. A failure only ends the marks. */
#ifndef BEAMCAM_SCOUTING_H
#define BEAMCAM_SCOUTING_H

#include "src/live/controller.h"

/* For a file, it also fills the spectrogram in. */
bool scouting_start(controller *c, bc_error *error);
void scouting_end(controller *c);

/* The first is shown what the imager hears. The second reads on in a file, and fills the marks. */
void scouting_hear(controller *c, const player_piece *piece);
void scouting_update(controller *c);

/* Goes to the next event, or to the one before. */
bool scouting_jump(controller *c, int direction, bc_error *error);

#endif
