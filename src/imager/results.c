/* The public functions that read an imager's last update. */
#include "src/common/sized.h"
#include "src/imager/advice/advice.h"
#include "src/imager/configure.h"
#include "src/imager/imager.h"
#include "src/imager/listing.h"
#include "src/imager/propagation/response.h"

static reading *fetch(const bc_imager *imager, bc_error *error)
{
    const stages *now = &imager->now;
    if (imager->is_spoilt) {
        error_set(error, BC_ERROR_SETTING,
                  "the last update was cancelled; call bc_imager_update again");
        return NULL;
    }
    return reading_fetch(now->r, now->m, now->heard.a, error) ? now->r : NULL;
}

const float *bc_imager_map(bc_imager *imager, bc_error *error)
{
    const reading *r = fetch(imager, error);
    const float *pixels = r ? fetched_pixels(r->map) : NULL;
    return pixels && engine_wait(r->map->e, error) ? pixels : NULL;
}

const float *bc_imager_spectrum(bc_imager *imager, bc_error *error)
{
    if (imager->now.s->band.is_given) {
        error_set(error, BC_ERROR_SETTING,
                  "given frequencies have no spectrum; read the diagonal of bc_imager_csm");
        return NULL;
    }
    const reading *r = fetch(imager, error);
    return r ? r->spectra : NULL;
}

/* The matrices that the last update mapped, before any weighting. */
static const buffer *find_matrices(bc_imager *imager, int n_bins, bc_error *error)
{
    if (!imager_check_bins(imager, n_bins, error))
        return NULL;
    if (imager->is_spoilt || imager->updated_at != imager->source->n_changes) {
        error_set(error, BC_ERROR_SETTING,
                  "the sound or the settings have changed; call bc_imager_update first");
        return NULL;
    }
    const analysis *from;
    return imager_settle_matrices(imager, &from, error);
}

bool bc_imager_csm(bc_imager *imager, int n_bins, float *matrices, bc_error *error)
{
    const engine *e = imager->now.m->chosen->e;
    const size_t n_mics = imager->now.s->mics.count, n_rows = n_bins * n_mics;
    const buffer *on_device = find_matrices(imager, n_bins, error);
    if (!on_device)
        return false;
    e->ops->download(e->dev, matrices, on_device, 2 * n_rows * n_mics);
    /* The device keeps only the lower triangle. */
    float(*entries)[2] = (float(*)[2])matrices;
    for (size_t row = 0; row < n_rows; row++)
        for (size_t m = row % n_mics, n = 0; n <= m; n++) {
            const float *lower = entries[row * n_mics + n];
            float *upper = entries[(row - m + n) * n_mics + m];
            upper[0] = lower[0];
            upper[1] = n < m ? -lower[1] : 0;
        }
    return engine_wait(e, error);
}

static bool has_outline(const bc_region *region)
{
    bool is_valid = region->corners && region->n_corners >= 3 &&
                    region->n_corners <= BC_MAX_CORNERS && region->z_m[0] <= region->z_m[1];
    for (int i = 0; is_valid && i < 2 * region->n_corners; i++)
        is_valid = isfinite(region->corners[i]);
    return is_valid;
}

static bool check_region(const setup *s, const bc_region *region, bc_error *error)
{
    const int width = s->points.width, height = s->points.height;
    if (region->first_col < 0 || region->last_col < region->first_col ||
        region->last_col >= width || region->first_row < 0 ||
        region->last_row < region->first_row || region->last_row >= height)
        return FAIL(error, BC_ERROR_SETTING,
                    "columns %d to %d and rows %d to %d are no part of the %dx%d map",
                    region->first_col, region->last_col, region->first_row, region->last_row, width,
                    height);
    if (region->first_slice < 0 || region->last_slice < region->first_slice ||
        region->last_slice >= s->points.depth)
        return FAIL(error, BC_ERROR_SETTING, "slices %d to %d are no part of the map, which has %d",
                    region->first_slice, region->last_slice, s->points.depth);
    if ((unsigned)region->integration > BC_INTEGRATION_POWER)
        return FAIL(error, BC_ERROR_SETTING,
                    "bc_region.integration is %u; this library knows 0 to %d", region->integration,
                    BC_INTEGRATION_POWER);
    if (region->n_corners != 0 && !has_outline(region))
        return FAIL(error, BC_ERROR_SETTING,
                    "a region's outline needs 3 to %d finite corners, and z_m in order",
                    BC_MAX_CORNERS);
    const bc_method_facts *facts = &s->method->facts;
    if (setup_has_ratios(s))
        return FAIL(error, BC_ERROR_SETTING,
                    "--%s %s gives ratios, so a region has no level; choose another",
                    facts->gives_ratios ? "method" : "weighting",
                    facts->gives_ratios ? facts->name : "phat");
    return true;
}

static bool measure_region(bc_imager *imager, const bc_region *region, int n_bins, double *powers,
                           bc_error *error)
{
    stages *now = &imager->now;
    const buffer *matrices = find_matrices(imager, n_bins, error);
    if (!matrices)
        return false;
    engine_watch(imager->source->now.heard.e, &now->s->config);
    if (!now->meter || !region_is_for(now->meter, region)) {
        region_destroy(now->meter);
        now->meter = region_create(now->m->chosen, region, error);
    }
    return now->meter &&
           region_measure(now->meter, mapper_find_mapped(now->m, matrices), powers, error);
}

bool bc_imager_region(bc_imager *imager, const bc_region *region, int n_bins, double *powers,
                      bc_error *error)
{
    const engine *e = imager->now.m->chosen->e;
    bc_region whole = {sizeof whole, -1, -1, -1, -1};
    if (!check_sized(region, "bc_region", error))
        return false;
    copy_sized(&whole, region);
    if (whole.z_m[0] == 0 && whole.z_m[1] == 0) {
        whole.z_m[0] = -INFINITY;
        whole.z_m[1] = INFINITY;
    }
    if (!check_region(imager->now.s, &whole, error) || !engine_wait(e, error))
        return false;
    const bool is_measured = measure_region(imager, &whole, n_bins, powers, error);
    /* A region that does not fit the memory must not stop the maps. */
    e->ops->clear_error(e->dev);
    return is_measured;
}

bool bc_imager_mean_spectrum(bc_imager *imager, int n_bins, double *powers, bc_error *error)
{
    const reading *r = imager_check_bins(imager, n_bins, error) ? fetch(imager, error) : NULL;
    if (r)
        memcpy(powers, r->bin_powers, n_bins * sizeof *powers);
    return r != NULL;
}

bool bc_imager_response(const bc_imager *imager, const double source_m[3], const double at_m[3],
                        int n_bins, double *shares, bc_error *error)
{
    if (!imager_check_bins(imager, n_bins, error) || !propagation_check_point(source_m, error) ||
        !propagation_check_point(at_m, error))
        return false;
    response_find(imager->now.m->plain->s, source_m, at_m, shares);
    return true;
}

const uint32_t *bc_imager_layer(const bc_imager *imager)
{
    return imager->now.m->layer;
}

static void put_peak(bc_spot *peaks, int index, const bc_spot *spot)
{
    size_t *to = (size_t *)((char *)peaks + index * peaks->size);
    *to = peaks->size;
    copy_sized(to, spot);
}

int bc_imager_peaks(bc_imager *imager, double range_db, bc_spot *peaks, int max_peaks,
                    bc_error *error)
{
    if (max_peaks > 0 && !check_sized(peaks, "bc_spot", error))
        return -1;
    if (!(range_db >= 0)) {
        error_set(error, BC_ERROR_SETTING, "the peaks' range is %g dB; it must be 0 or more",
                  range_db);
        return -1;
    }
    reading *r = fetch(imager, error);
    if (!r)
        return -1;
    const int count = listing_fill(r, imager->now.m, range_db, max_peaks, error);
    for (int i = 0; i < count; i++)
        put_peak(peaks, i, &r->peaks[i]);
    return engine_wait(r->map->e, error) ? count : -1;
}

bool bc_imager_spot(bc_imager *imager, int col, int row, bc_spot *spot, bc_error *error)
{
    const focus *points = &imager->now.s->points;
    if (col < 0 || col >= points->width || row < 0 || row >= points->height * points->depth)
        return FAIL(error, BC_ERROR_SETTING, "column %d, row %d lies outside the %dx%d map", col,
                    row, points->width, points->height * points->depth);
    const float *map = check_sized(spot, "bc_spot", error) ? bc_imager_map(imager, error) : NULL;
    if (!map)
        return false;
    bc_spot whole = focus_spot(points, row * points->width + col);
    whole.power = map[row * points->width + col];
    copy_sized(spot, &whole);
    return true;
}

const bc_notice *const *bc_imager_notices(bc_imager *imager, bc_error *error)
{
    const solver *v = imager->now.m->chosen;
    if (!fetch(imager, error))
        return NULL;
    listing_finish(imager->now.r, imager->now.m);
    advice_gather(&imager->notices, v, imager->now.r);
    return engine_wait(v->e, error) ? imager->notices.items : NULL;
}

const char *const *bc_imager_warnings(bc_imager *imager, bc_error *error)
{
    return bc_imager_notices(imager, error) ? imager->notices.texts : NULL;
}

void bc_imager_info(const bc_imager *imager, bc_info *info)
{
    const stages *now = &imager->now;
    bc_info whole;
    configure_describe(now->s, &whole);
    mapper_describe(now->m, &whole);
    whole.backend = now->m->chosen->e->ops->name;
    whole.device = now->m->chosen->e->facts.name;
    whole.n_blocks = now->r->tally.n_blocks;
    whole.n_frames_after = now->r->tally.n_frames_after;
    copy_sized(info, &whole);
}
