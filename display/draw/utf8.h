/* Text from outside, such as a file's name, need not be UTF-8. cairo and XML take nothing else. */
#ifndef BEAMCAM_UTF8_H
#define BEAMCAM_UTF8_H

#include <stddef.h>

/* The most bytes that one byte becomes. */
enum { UTF8_GROWTH = 3 };

/* Copies as many whole characters as fit. Each byte that is part of none becomes U+FFFD, and so
 * does each control character but the line end. Returns `mended`. */
char *utf8_mend(const char *text, char *mended, size_t size);

#endif
