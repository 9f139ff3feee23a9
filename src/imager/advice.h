/* The imager's notices: the ways in which a setup or its sound can give a plausible wrong map. */
#ifndef BEAMCAM_ADVICE_H
#define BEAMCAM_ADVICE_H

#include "src/imager/reading.h"

/* Fills the list anew. The gravest come first. */
void advice_gather(notice_list *out, const solver *v, const reading *r);

#endif
