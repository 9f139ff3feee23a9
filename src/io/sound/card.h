/* ALSA's capture devices: finding them, opening them, and what they offer. */
#ifndef BEAMCAM_CARD_H
#define BEAMCAM_CARD_H

#include "src/common/error.h"

#include <alsa/asoundlib.h>

enum { CARD_NAME_SIZE = 128, CARD_OFFER_SIZE = 200 };

typedef struct {
    char input[CARD_NAME_SIZE]; /* such as "alsa:hw:CARD=UMA16v2,DEV=0" */
    const char *title;
    char offer[CARD_OFFER_SIZE]; /* or why it does not open */
    int max_channels;            /* 0 if it does not open */
} card_facts;

/* Lends each device of each card to `read`, and returns their count. */
int card_list(void (*read)(void *context, const card_facts *card), void *context);

/* Finds the input name of the one card that has so many channels. */
bool card_choose(int n_channels, char input[CARD_NAME_SIZE], bc_error *error);

/* Returns ALSA's status. It keeps ALSA from printing its errors, in the whole process. */
int card_open(snd_pcm_t **pcm, const char *input);

/* Such as "16 channels, 11025 to 48000 Hz, S32_LE". Returns the most channels. */
int card_describe(snd_pcm_t *pcm, char *text, size_t size);

#endif
