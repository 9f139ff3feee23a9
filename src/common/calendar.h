/* The time of day, as seconds since 1970 and as ISO 8601. */
#ifndef BEAMCAM_CALENDAR_H
#define BEAMCAM_CALENDAR_H

enum { CALENDAR_SIZE = 48 };

/* Of a moment on the clock of clock.h. */
double calendar_from_clock(double clock_s);

/* In local time, such as 2027-01-31T22:15:03.250+01:00. Returns `text`. */
const char *calendar_format(double time_s, char text[CALENDAR_SIZE]);

/* The way back; NaN for any other text, and for NULL. `offset_s` gets the zone's. */
double calendar_parse(const char *text, double *offset_s);

#endif
