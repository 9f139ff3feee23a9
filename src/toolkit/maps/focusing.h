/* What the settings name of the focus and the air in files, and the checks that go with them. */
#ifndef BEAMCAM_FOCUSING_H
#define BEAMCAM_FOCUSING_H

#include "src/toolkit/settings/settings.h"

/* Starts as zeros. */
typedef struct {
    double *points_m;
    int n_points;
    double *travel_times_s;
} focus_tables;

/* The times come second, once `info` describes the map and the array is known. */
bool focusing_read_points(focus_tables *tables, const settings *set, bc_error *error);
bool focusing_read_times(focus_tables *tables, const settings *set, const bc_info *info, int n_mics,
                         bc_error *error);
void focusing_end(focus_tables *tables);

void focusing_lend(const focus_tables *tables, bc_config *config);

/* Whether the map's distance may change. If not, the error says why. */
bool focusing_can_move(const bc_config *config, bc_error *error);

/* Refuses settings that do not go with their focus. `before` is NULL, or what a running job has. */
bool focusing_check(const settings *set, const bc_config *config, const bc_config *before,
                    bc_error *error);

/* Adds the doubts about a map's focus that only the settings can tell. */
void focusing_advise(const settings *set, const bc_info *info, notice_list *out);

#endif
