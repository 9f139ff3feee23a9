#include "src/toolkit/maps/regions.h"

#include "display/draw/axis.h"
#include "src/common/focus_kinds.h"
#include "src/toolkit/maps/leakage.h"

#include <string.h>

/* Of a place's own power: side lobes that bring so much change its level by about 2 dB. */
static const double max_leaked_share = 0.5;
/* Sources are extended if their sum is 1.5 dB above the loudest, in a row within 10 dB of the top.
 */
static const double extended_factor = 1.4125, loud_share = 0.1;
enum { MAX_CHECKED_CELLS = 1 << 16 };

static const char microphones_name[] = "microphones";

typedef struct {
    region_levels *levels;
    imaging *job;
    const series *rows;
    leakage lobes;
    double *leaked, *integrated; /* [n_bins]: from side lobes, and by power integration */
    notice of_cut, of_lobes, of_extent;
} region_work;

static bool check_method(const settings *set, bc_error *error)
{
    const bc_method_facts *method = bc_method_describe(set->config.method);
    const char *purpose = set->commands == SPECTRUM ? "a spectrum" : "--region";
    if (method->gives_ratios)
        return FAIL(error, BC_ERROR_SETTING,
                    "--method %s gives ratios and no levels; for %s, use --method das or clean-sc",
                    method->name, purpose);
    if (set->config.weighting == BC_WEIGHTING_PHAT)
        return FAIL(error, BC_ERROR_SETTING,
                    "--weighting phat gives ratios and no levels; for %s, use --weighting none",
                    purpose);
    return true;
}

bool regions_name(region_levels *levels, const settings *set, bc_error *error)
{
    int counts[2] = {0};
    levels->count = set->areas.count;
    for (int i = 0; i < levels->count; i++) {
        const area *part = &set->areas.items[i];
        char *name = levels->names[i];
        const bool is_point = part->shape == AREA_POINT;
        levels->is_polygon[i] = part->shape == AREA_CIRCLE || part->shape == AREA_POLYGON;
        if (!area_text_check(part, error))
            return false;
        if (part->name_length >= AREA_NAME_SIZE)
            return FAIL(error, BC_ERROR_SETTING, "a name has %d bytes; keep it under %d",
                        part->name_length, AREA_NAME_SIZE);
        snprintf(name, AREA_NAME_SIZE, "%s_%d", is_point ? "point" : "region", ++counts[is_point]);
        if (part->name_length > 0)
            snprintf(name, AREA_NAME_SIZE, "%.*s", part->name_length, part->text);
        levels->name_list[i] = name;
        if (set->adds_microphones && strcmp(name, microphones_name) == 0)
            return FAIL(error, BC_ERROR_SETTING,
                        "--microphones adds a column called '%s'; give the region another name",
                        name);
        for (int before = 0; before < i; before++)
            if (strcmp(levels->names[before], name) == 0)
                return FAIL(error, BC_ERROR_SETTING,
                            "two %s are called '%s'; give each its own name",
                            set->commands == SPECTRUM ? "columns" : "regions", name);
    }
    levels->name_list[levels->count] = microphones_name;
    return (levels->count == 0 && !set->adds_microphones) || check_method(set, error);
}

bool regions_check_view(const imaging *job, bc_error *error)
{
    const settings *set = job->set;
    for (int i = 0; i < set->areas.count && !set->distance.is_auto; i++)
        if (!area_find_pixels(&set->areas.items[i], &job->map.info, &(placed_area){{0}}, error))
            return false;
    return true;
}

static double sum_bins(const double *powers, int first_bin, int n_bins)
{
    double sum = 0;
    for (int bin = first_bin; bin < first_bin + n_bins; bin++)
        sum += powers[bin];
    return sum;
}

double regions_sum(const region_levels *levels, int index, int first_bin, int n_bins)
{
    return fmax(sum_bins(levels->powers + (size_t)index * levels->n_bins, first_bin, n_bins), 0);
}

/* A region that would take long to integrate is not checked. */
static bool check_extent(region_work *m, int index, const double *powers, bc_error *error)
{
    const region_levels *levels = m->levels;
    const mapping *map = &m->job->map;
    const placed_area *place = &levels->places[index];
    if (map->config.method != BC_METHOD_DAS || place->region.integration == BC_INTEGRATION_POWER ||
        place->n_corners == 0 || map->peak_power == 0)
        return true;
    bc_region whole = area_for_power(place);
    whole.max_cells = MAX_CHECKED_CELLS;
    if (!bc_imager_region(map->imager, &whole, levels->n_bins, m->integrated, error))
        return error->status == BC_ERROR_SETTING;
    const int n_rows = series_count_rows(m->rows, levels->n_bins);
    double loudest = 0, factor = 0;
    for (int row = 0; row < n_rows; row++) {
        const series_band band = series_find_row(m->rows, &map->info, row);
        loudest = fmax(loudest, sum_bins(powers, band.first_bin, band.n_bins));
    }
    for (int row = 0; row < n_rows; row++) {
        const series_band band = series_find_row(m->rows, &map->info, row);
        const double of_lobe = sum_bins(powers, band.first_bin, band.n_bins);
        if (of_lobe > loud_share * loudest)
            factor = fmax(factor, sum_bins(m->integrated, band.first_bin, band.n_bins) / of_lobe);
    }
    if (factor <= extended_factor)
        return true;
    notice_set(&m->of_extent, NOTICE_EXTENDED_SOURCE,
               "the level of '%.100s' is that of its loudest source alone, and all its sound reads "
               "%s%.1f dB more "
               "with --integration power",
               levels->names[index], n_rows > 1 ? "up to " : "", 10 * log10(factor));
    notice_set_remedy(&m->of_extent, "--integration power");
    session_tell(m->job->session, &m->of_extent);
    return true;
}

static bool check_lobes(region_work *m, int index, const double *powers, bc_error *error)
{
    const region_levels *levels = m->levels;
    if (!leakage_find(&m->lobes, &m->job->map, &levels->places[index].region, m->leaked, error))
        return false;
    double leaked = 0, own = 0;
    for (int row = 0; row < series_count_rows(m->rows, levels->n_bins); row++) {
        const series_band band = series_find_row(m->rows, &m->job->map.info, row);
        const double of_others = sum_bins(m->leaked, band.first_bin, band.n_bins);
        leaked += fabs(of_others);
        own += fabs(sum_bins(powers, band.first_bin, band.n_bins) - of_others);
    }
    if (leaked <= max_leaked_share * own)
        return check_extent(m, index, powers, error);
    notice_set(&m->of_lobes, NOTICE_SIDE_LOBES,
               "the side lobes of a louder source decide the level of '%.100s', which may read "
               "high, low or empty; --method clean-sc takes them away",
               levels->names[index]);
    notice_set_remedy(&m->of_lobes, "--method clean-sc");
    session_tell(m->job->session, &m->of_lobes);
    return true;
}

static bool measure_one(region_work *m, int index, bc_error *error)
{
    region_levels *levels = m->levels;
    imaging *job = m->job;
    const area *part = &job->set->areas.items[index];
    double *powers = levels->powers + (size_t)index * levels->n_bins;
    placed_area *place = &levels->places[index];
    if (!session_proceed(job->session, "measuring", (double)index / levels->count, 0, error) ||
        !area_find_pixels(part, &job->map.info, place, error))
        return false;
    if (job->set->integration == BC_INTEGRATION_POWER && job->map.config.method == BC_METHOD_DAS &&
        place->n_corners > 0)
        place->region = area_for_power(place);
    if (!bc_imager_region(job->map.imager, &place->region, levels->n_bins, powers, error))
        return false;
    if (place->is_cut) {
        notice_set(&m->of_cut, NOTICE_REGION_CUT,
                   "'%.100s' reaches outside the view, and only its part inside counts; widen "
                   "%s",
                   part->text,
                   focus_kind_has_distance(job->map.info.focus) ? "--fov or --plane" : "the map");
        session_tell(job->session, &m->of_cut);
    }
    return check_lobes(m, index, powers, error);
}

bool regions_measure(region_levels *levels, imaging *job, const series *rows, bc_error *error)
{
    if (levels->count == 0 && !job->set->adds_microphones)
        return true;
    const size_t n_bins = levels->n_bins = job->map.info.n_bins;
    /* The regions' rows, that of the microphones, and two to work in. */
    levels->powers = allocate(sizeof *levels->powers * (levels->count + 3) * n_bins, error);
    if (!levels->powers)
        return false;
    double *of_microphones = levels->powers + levels->count * n_bins;
    region_work m = {levels, job, rows, .leaked = of_microphones + n_bins,
                     .integrated = of_microphones + 2 * n_bins};
    bool is_measured = leakage_start(&m.lobes, &job->map, error);
    for (int i = 0; is_measured && i < levels->count; i++)
        is_measured = measure_one(&m, i, error);
    leakage_end(&m.lobes);
    mapping_warn(&job->map, &m.of_extent);
    mapping_warn(&job->map, &m.of_cut);
    mapping_warn(&job->map, &m.of_lobes);
    return is_measured &&
           bc_imager_mean_spectrum(job->map.imager, levels->n_bins, of_microphones, error);
}

void regions_end(region_levels *levels)
{
    free(levels->powers);
}

void regions_give(const region_levels *levels, mapping *map, int first_bin, int n_bins)
{
    map->n_regions = levels->count;
    for (int i = 0; i < levels->count; i++) {
        const double level_db =
            level_from_power(map->unit, regions_sum(levels, i, first_bin, n_bins));
        marked_region *marked = &map->regions[i];
        char level[NUMBER_SIZE];
        marked->pixels = levels->places[i].region;
        marked->is_polygon = levels->is_polygon[i];
        marked->name = levels->names[i];
        snprintf(marked->level, sizeof marked->level, "%s",
                 isfinite(level_db) ? axis_format(level, level_db, 1, " dB") : "no level");
        map->public_regions[i] =
            (bc_region_level){sizeof(bc_region_level), levels->names[i], level_db, &marked->pixels};
        map->region_list[i] = &map->public_regions[i];
    }
}
