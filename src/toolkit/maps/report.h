/* Results as JSON. docs/reports.md lists the fields. NULL stands for having run out of memory. */
#ifndef BEAMCAM_REPORT_H
#define BEAMCAM_REPORT_H

#include "src/io/json.h"
#include "src/toolkit/maps/mapping.h"

#include <stdio.h>

/* A file's name need not be UTF-8, as JSON must. */
json_t *report_text(const char *text);

json_t *report_peak(const bc_peak *peak, const bc_info *info);
json_t *report_peaks(const bc_map *map);
json_t *report_grid(const bc_info *info);
json_t *report_channels(const int *channels, int count);

/* Gives an object the fields `warnings` and `notices`. */
void report_put_notices(json_t **object, const bc_notice *const *notices);

/* One line of a track. */
json_t *report_frame(const bc_map *map);

/* A map that has been published, with its bands if it has any. */
json_t *report_map(const mapping *map, bool with_frequencies);

/* Writes a value as one line, and frees it. */
bool report_write(json_t *value, FILE *file, bc_error *error);

#endif
