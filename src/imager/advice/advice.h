/* The imager's notices: the ways in which a setup or its sound can give a plausible wrong map. */
#ifndef BEAMCAM_ADVICE_H
#define BEAMCAM_ADVICE_H

#include "src/imager/reading.h"

/* Fills the list anew. The gravest come first. */
void advice_gather(notice_list *out, const solver *v, const reading *r);

/* Its parts. spectrum.c: whether the band suits the sound, and the array. */
void advice_check_sound(notice_list *out, const setup *s, const reading *r);
void advice_check_band(notice_list *out, const setup *s);
/* geometry.c: what the array cannot tell apart in this focus. The reading's listing is finished. */
void advice_check_geometry(notice_list *out, const setup *s, const reading *r);

#endif
