/* The stand-in sound card of card/, which the program reaches as alsa:test. */
#ifndef BEAMCAM_TESTS_CARD_H
#define BEAMCAM_TESTS_CARD_H

#include "tests/support/program.h"

/* It plays card.raw, in a format that ALSA names, and is unplugged at its end. */
void card_plug_in(const char *format, int n_channels, int rate_hz);

/* Writes card.raw as S16_LE, and plugs the card in. */
void card_play(sound_file sound);

/* Checks that a take's samples are the first bytes of card.raw, which has `width` bytes for each.
 * Returns the take's frames. */
int card_check_take(const char *path, int width);

#endif
