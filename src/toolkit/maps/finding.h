/* What a PNG of a map says of its loudest source, for `report`. docs/hunting.md has the format. */
#ifndef BEAMCAM_FINDING_H
#define BEAMCAM_FINDING_H

#include "src/toolkit/maps/imaging.h"

enum { FINDING_VERSION = 1, FINDING_MAX_ROWS = 256 };

/* Starts as zeros, which is none. A row is the mean of some bins. */
typedef struct {
    int n_rows;
    double frequencies_hz[FINDING_MAX_ROWS];
    double source_db[FINDING_MAX_ROWS], microphones_db[FINDING_MAX_ROWS];
} finding_spectrum;

/* By delay and sum at the loudest peak, while the job still has its imager. */
bool finding_measure(finding_spectrum *spectrum, const imaging *job, bc_error *error);

typedef struct {
    const picture *content;
    const finding_spectrum *spectrum;
    double time_s;  /* in the input */
    double clock_s; /* as in calendar.h; NaN for a file */
    bool is_figure; /* the PNG is laid out as picture_draw does on paper */
} finding_facts;

/* As JSON, which is freed by free(). */
char *finding_write(const imaging *job, const finding_facts *facts, bc_error *error);

/* Writes a PNG again, with another note. */
bool finding_set_note(output *out, const char *path, const char *note, bc_error *error);

/* The time of day at the job's place in its input; NaN for a file. */
double finding_find_clock(const imaging *job);

#endif
