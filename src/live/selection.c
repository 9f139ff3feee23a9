#include "src/live/selection.h"

#include "display/draw/axis.h"
#include "src/common/clock.h"
#include "src/live/gauges.h"

#include <stdio.h>

/* A region can cost as much as a map, so it is measured less often. */
static const double period_s = 0.2, least_rest = 4;
static const double most_drift = 1.12; /* 0.5 dB */

static void blank(dashboard *board, const char *label)
{
    for (int row = 0; row < PANEL_ROWS; row++)
        board->region_db[row] = -INFINITY;
    snprintf(board->region.level, sizeof board->region.level, "%s", label);
}

void selection_drag(controller *c, hit at)
{
    const hit from = c->pressed;
    const int width = c->job.map.info.width, height = c->job.map.info.height;
    bc_region *region = &c->board.region.pixels;
    *region = (bc_region){sizeof *region, (int)fmin(from.col, at.col), (int)fmax(from.col, at.col),
                          (int)fmin(from.row, at.row), (int)fmax(from.row, at.row)};
    /* A hand that moves a little while it clicks means no region. */
    c->board.has_region = 160 * (region->last_col - region->first_col) > width ||
                          120 * (region->last_row - region->first_row) > height;
    blank(&c->board, "");
}

void selection_toggle_scale(controller *c)
{
    bool *is_on = &c->board.is_on[CONTROL_REGION_SCALE];
    *is_on = !*is_on;
    c->held.power = 0;
    if (*is_on)
        c->job.set->max_db = -INFINITY;
    if (*is_on && !c->board.has_region)
        controller_say(c, "Drag a region on the map, and the colour scale follows that.");
}

/* Each map is coloured by the region's level in the one before, unless that is far off. */
bool selection_make_map(controller *c, bc_error *error)
{
    mapping *map = &c->job.map;
    const bc_region *region = &c->board.region.pixels;
    const bool follows = c->board.is_on[CONTROL_REGION_SCALE] && c->board.has_region;
    map->part_power = follows ? map->part_power : 0;
    if (!imaging_update(&c->job, error))
        return false;
    if (!follows)
        return true;
    const float *power = bc_imager_map(map->imager, error);
    if (!power)
        return false;
    float most = 0;
    for (int row = region->first_row; row <= region->last_row; row++)
        for (int col = region->first_col; col <= region->last_col; col++)
            most = power[row * map->info.width + col] > most ? power[row * map->info.width + col]
                                                             : most;
    const double top = map->peak_power > 0 ? most : 0, was = map->part_power;
    map->part_power = top;
    return (top <= most_drift * was && was <= most_drift * top) || imaging_update(&c->job, error);
}

static void show_powers(controller *c, const double *powers)
{
    const bc_info *info = &c->job.map.info;
    double total = 0;
    for (int bin = 0; bin < info->n_bins; bin++)
        total += powers[bin];
    char level[NUMBER_SIZE];
    if (total > 0)
        snprintf(c->board.region.level, sizeof c->board.region.level, "%s %s",
                 axis_format(level, level_from_power(c->job.map.unit, total), 1, ""),
                 c->job.map.unit.name);
    for (int row = 0; row < PANEL_ROWS; row++) {
        int bins[2];
        double loudest = 0;
        gauges_find_bins(c, row, bins);
        for (int bin = bins[0] - info->first_bin; bin < bins[1] - info->first_bin; bin++)
            loudest = bin >= 0 && bin < info->n_bins ? fmax(loudest, powers[bin]) : loudest;
        c->board.region_db[row] = level_from_power(c->job.map.unit, loudest);
    }
}

void selection_update(controller *c)
{
    const double start_s = clock_now_s();
    if (!c->board.has_region || c->pressed.kind == HIT_MAP || start_s < c->region_due_s)
        return;
    double powers[BC_MAX_BINS];
    bc_error error;
    c->board.region.pixels.integration = (bc_integration)c->job.set->integration;
    blank(&c->board, c->job.map.unit.is_relative ? "ratios have no level" : "no level");
    if (bc_imager_region(c->job.map.imager, &c->board.region.pixels, c->job.map.info.n_bins, powers,
                         &error))
        show_powers(c, powers);
    else if (error.status != BC_ERROR_SETTING)
        controller_say(c, "%s", error.message);
    c->region_due_s = start_s + fmax(period_s, least_rest * (clock_now_s() - start_s));
}
