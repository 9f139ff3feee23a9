#include "src/toolkit/maps/focusing.h"

#include "src/common/aperture.h"
#include "src/common/focus_kinds.h"
#include "src/io/focus_files.h"
#include "src/toolkit/settings/table.h"

#include <string.h>

/* Points that lie further off on average are more likely millimetres. */
static const double distant_m = 250;
/* The cosine of an angle that is meant to be right. */
static const double square_cosine = 0.02;

bool focusing_read_points(focus_tables *tables, const settings *set, bc_error *error)
{
    if (settings_focus(set) != BC_FOCUS_POINTS)
        return true;
    tables->points_m = focus_files_read_points(set->points, &tables->n_points, error);
    return tables->points_m != NULL;
}

bool focusing_read_times(focus_tables *tables, const settings *set, const bc_info *info, int n_mics,
                         bc_error *error)
{
    if (!settings_names_file(set->travel_times))
        return true;
    tables->travel_times_s = focus_files_read_times(set->travel_times, info, n_mics, error);
    return tables->travel_times_s != NULL;
}

void focusing_end(focus_tables *tables)
{
    free(tables->points_m);
    free(tables->travel_times_s);
}

void focusing_lend(const focus_tables *tables, bc_config *config)
{
    config->points_m = tables->points_m;
    config->n_points = tables->n_points;
    config->travel_times_s = tables->travel_times_s;
}

bool focusing_can_move(const bc_config *config, bc_error *error)
{
    static const char *const options[] = {[BC_FOCUS_CORNERS] = "corners", "volume", "points"};
    const char *fixed_by = config->travel_times_s ? "travel-times" : options[config->focus];
    return !fixed_by ||
           FAIL(error, BC_ERROR_SETTING,
                "--%s fixes where the map lies, so its distance cannot change", fixed_by);
}

static bool has_moved(const bc_config *a, const bc_config *b)
{
    bool differs =
        a->focus != b->focus || a->fov_rad != b->fov_rad || a->distance_m != b->distance_m;
    for (int i = 0; i < 2; i++)
        differs |= a->x_m[i] != b->x_m[i] || a->y_m[i] != b->y_m[i];
    for (int i = 0; i < 9; i++)
        differs |= a->corners_m[i / 3][i % 3] != b->corners_m[i / 3][i % 3];
    return differs;
}

bool focusing_check(const settings *set, const bc_config *config, const bc_config *before,
                    bc_error *error)
{
    const char *photo = set->camera ? "camera" : "background";
    if (config->focus == BC_FOCUS_VOLUME && config->depth == 0)
        return FAIL(error, BC_ERROR_SETTING,
                    "--size is %dx%d, but --volume needs its depth too, such as 64x48x32",
                    config->width, config->height);
    if (focus_kind_is_solid(config->focus) &&
        settings_names_file(set->camera ? set->camera : set->background))
        return FAIL(error, BC_ERROR_SETTING,
                    "--%s lies under a flat map or a sphere; with --volume or --points, "
                    "give --%s none",
                    photo, photo);
    if (set->distance.is_auto && !focusing_can_move(config, error)) {
        error_prefix(error, "leave out --distance auto");
        return false;
    }
    return !before || !config->travel_times_s || !has_moved(config, before) ||
           focusing_can_move(config, error);
}

/* Corners that are given in turn round the map have their right angle at another than the first. */
static void check_corners(const settings *set, notice_list *out)
{
    const double *corners_m = set->corners.m;
    for (size_t at = 1; at < 3; at++) {
        double ways[2][3];
        aperture_find_direction(corners_m + 3 * at, corners_m, ways[0]);
        aperture_find_direction(corners_m + 3 * at, corners_m + 3 * (3 - at), ways[1]);
        const bool is_thin = aperture_distance(corners_m + 3 * at, corners_m) <
                             0.1 * aperture_distance(corners_m + 3, corners_m + 6);
        if (fabs(aperture_dot(ways[0], ways[1])) < square_cosine && !is_thin)
            notices_raise(out, NOTICE_SKEWED_CORNERS,
                          "the right angle of --corners is at corner %zu, so the map is a "
                          "parallelogram; give the top left, the top right and the bottom left",
                          at + 1);
    }
}

static void check_distance(const bc_info *info, notice_list *out)
{
    if (info->distance_m <= distant_m || info->focus == BC_FOCUS_VIEW || info->is_angular)
        return;
    notices_raise(out, NOTICE_DISTANT_POINTS,
                  "the map lies %.0f m away; if its points are not in metres, convert them%s",
                  info->distance_m,
                  info->focus == BC_FOCUS_POINTS
                      ? ", or give their table a heading such as x_mm,y_mm,z_mm"
                      : "");
}

void focusing_advise(const settings *set, const bc_info *info, notice_list *out)
{
    notice found;
    const bool is_steered = set->config.method != BC_METHOD_CMF;
    if (info->depth > 1 && is_steered && !IS_GIVEN(set, config.steering)) {
        notice_set(
            &found, NOTICE_BIASED_DEPTH,
            "the default steering gives true levels, but its maximum lies off the source in depth; "
            "--steering location gives the true depth, and --steering level silences this");
        notice_set_remedy(&found, "--steering location");
        notices_add(out, &found);
    }
    check_distance(info, out);
    if (info->focus == BC_FOCUS_CORNERS)
        check_corners(set, out);
    if (set->humidity_percent > 0 && set->humidity_percent < 1)
        notices_raise(
            out, NOTICE_ODD_HUMIDITY,
            "--humidity is in per cent, and %g %% is drier than a desert; did you mean %g?",
            set->humidity_percent, 100 * set->humidity_percent);
}
