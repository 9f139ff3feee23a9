#include "src/toolkit/maps/leakage.h"

#include "src/toolkit/maps/areas.h"

#include <math.h>
#include <string.h>

static const double range_db = 10;
/* A place that shows this much of a source is in its main lobe, and is meant to measure it.
 * Power integration is meant only for the sources inside, and so is a box, since lobes are long. */
static const double own_share = 0.5;
enum { N_PEAKS = 16 };

bool leakage_start(leakage *lobes, const mapping *map, bc_error *error)
{
    if (map->config.method != BC_METHOD_DAS)
        return true;
    const size_t n_bins = map->info.n_bins;
    bc_spot peaks[N_PEAKS] = {{.size = sizeof *peaks}};
    const int n_peaks = bc_imager_peaks(map->imager, range_db, peaks, N_PEAKS, error);
    if (n_peaks < 0)
        return false;
    lobes->powers = allocate(sizeof *lobes->powers * (LEAKAGE_MAX_SOURCES + 1) * n_bins, error);
    if (!lobes->powers)
        return false;
    for (const bc_spot *peak = peaks;
         peak < peaks + n_peaks && lobes->n_sources < LEAKAGE_MAX_SOURCES; peak++) {
        if (peak->ghost_of > 0)
            continue;
        const bc_region pixel = {sizeof pixel, peak->col,   peak->col,  peak->row,
                                 peak->row,    peak->slice, peak->slice};
        if (!bc_imager_region(map->imager, &pixel, (int)n_bins,
                              lobes->powers + lobes->n_sources * n_bins, error))
            return false;
        lobes->sources[lobes->n_sources++] = *peak;
    }
    return true;
}

void leakage_end(leakage *lobes)
{
    free(lobes->powers);
}

static bool find_loudest(const mapping *map, const bc_region *region, bc_spot *spot,
                         bc_error *error)
{
    const float *power = bc_imager_map(map->imager, error);
    if (!power)
        return false;
    const bc_info *info = &map->info;
    int best_col = (region->first_col + region->last_col) / 2;
    int best_line = (region->first_slice + region->last_slice) / 2 * info->height +
                    (region->first_row + region->last_row) / 2;
    float most = 0;
    for (int slice = region->first_slice; slice <= region->last_slice; slice++)
        for (int row = region->first_row; row <= region->last_row; row++)
            for (int col = region->first_col, line = slice * info->height + row;
                 col <= region->last_col; col++)
                if (power[line * info->width + col] > most &&
                    area_holds(region, info, col, row, slice)) {
                    most = power[line * info->width + col];
                    best_col = col;
                    best_line = line;
                }
    return bc_imager_spot(map->imager, best_col, best_line, spot, error);
}

bool leakage_find(const leakage *lobes, const mapping *map, const bc_region *region, double *powers,
                  bc_error *error)
{
    const size_t n_bins = map->info.n_bins;
    bc_spot at = {.size = sizeof at};
    memset(powers, 0, n_bins * sizeof *powers);
    if (lobes->n_sources > 0 && !find_loudest(map, region, &at, error))
        return false;
    const bool is_box =
        region->last_slice > region->first_slice ||
        (map->info.focus == BC_FOCUS_POINTS && isfinite(region->z_m[0]) && region->n_corners > 0);
    for (int i = 0; i < lobes->n_sources; i++) {
        const bc_spot *source = &lobes->sources[i];
        const double *own = lobes->powers + i * n_bins;
        double *shares = lobes->powers + LEAKAGE_MAX_SOURCES * n_bins, shown = 0;
        if (!bc_imager_response(
                map->imager, (const double[]){source->x_m, source->y_m, source->z_m},
                (const double[]){at.x_m, at.y_m, at.z_m}, (int)n_bins, shares, error))
            return false;
        for (size_t bin = 0; bin < n_bins; bin++)
            shown += shares[bin] * own[bin];
        const bool is_own =
            region->integration == BC_INTEGRATION_POWER || is_box
                ? area_holds(region, &map->info, source->col, source->row, source->slice)
                : shown >= own_share * source->power;
        for (size_t bin = 0; bin < n_bins && !is_own; bin++)
            powers[bin] += shares[bin] * own[bin];
    }
    return true;
}
