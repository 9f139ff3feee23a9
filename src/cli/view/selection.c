/* A region that is dragged on the map, and its spectrum over the band. */
#include "display/draw/axis.h"
#include "src/cli/view/viewer.h"
#include "src/common/clock.h"

#include <stdio.h>

/* A region can cost as much as a map, so it is measured less often. */
static const double period_s = 0.2, least_rest = 4;

static void blank(dashboard *board, const char *label)
{
    for (int row = 0; row < PANEL_ROWS; row++)
        board->region_db[row] = -INFINITY;
    snprintf(board->region_label, sizeof board->region_label, "%s", label);
}

void selection_drag(viewer *v, hit at)
{
    const hit from = v->pressed;
    const int width = v->job->info.width, height = v->job->info.height;
    bc_region *region = &v->board.region;
    *region = (bc_region){sizeof *region, (int)fmin(from.col, at.col), (int)fmax(from.col, at.col),
                          (int)fmin(from.row, at.row), (int)fmax(from.row, at.row)};
    /* A hand that moves a little while it clicks means no region. */
    v->board.has_region = 160 * (region->last_col - region->first_col) > width ||
                          120 * (region->last_row - region->first_row) > height;
    blank(&v->board, "");
}

bool selection_release(viewer *v, bc_error *error)
{
    v->levels.region_due_s = 0;
    if (v->opts->config.keep_matrices == v->board.has_region)
        return true;
    v->opts->config.keep_matrices = v->board.has_region;
    return imaging_reconfigure(v->job, error);
}

static void show_powers(viewer *v, const double *powers)
{
    const bc_info *info = &v->job->info;
    double total = 0;
    for (int bin = 0; bin < info->n_bins; bin++)
        total += powers[bin];
    char level[NUMBER_SIZE];
    if (total > 0)
        snprintf(v->board.region_label, sizeof v->board.region_label, "%s %s",
                 axis_format(level, level_from_power(v->job->unit, total), 1, ""),
                 v->job->unit.name);
    for (int row = 0; row < PANEL_ROWS; row++) {
        int bins[2];
        double loudest = 0;
        gauges_find_bins(v, row, bins);
        for (int bin = bins[0] - info->first_bin; bin < bins[1] - info->first_bin; bin++)
            loudest = bin >= 0 && bin < info->n_bins ? fmax(loudest, powers[bin]) : loudest;
        v->board.region_db[row] = level_from_power(v->job->unit, loudest);
    }
}

void selection_update(viewer *v)
{
    const double start_s = clock_now_s();
    if (!v->board.has_region || v->pressed.kind == HIT_MAP || start_s < v->levels.region_due_s)
        return;
    double powers[BC_MAX_BINS];
    bc_error error;
    blank(&v->board, v->job->unit.is_relative ? "ratios have no level" : "no level");
    if (bc_imager_region(v->job->imager, &v->board.region, v->job->info.n_bins, powers, &error))
        show_powers(v, powers);
    else if (error.status != BC_ERROR_SETTING)
        viewer_notify(v, "%s", error.message);
    v->levels.region_due_s = start_s + fmax(period_s, least_rest * (clock_now_s() - start_s));
}
