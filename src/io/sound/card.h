/* What an ALSA capture device offers. */
#ifndef BEAMCAM_CARD_H
#define BEAMCAM_CARD_H

#include <stddef.h>

/* Such as "16 channels, 11025 to 48000 Hz, S32_LE", or why the device does not open. */
void card_describe(const char *device, char *text, size_t size);

/* Keeps ALSA from printing its errors, in the whole process. */
void card_silence_alsa(void);

#endif
