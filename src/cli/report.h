/* What the commands print. */
#ifndef BEAMCAM_REPORT_H
#define BEAMCAM_REPORT_H

#include "src/cli/imaging.h"

#include <jansson.h>

/* To standard error. Passes over "". */
void report_warning(const char *text);

/* One line on what was mapped, and how. */
void report_summary(FILE *to, const imaging *job, const char *period);
void report_table(const imaging *job);
json_t *report_peak(const bc_spot *peak, level_unit unit);
json_t *report_json(const imaging *job);

/* Prints a value on one line, and frees it. NULL stands for having run out of memory. */
bool report_print_json(json_t *value, bc_error *error);

#endif
