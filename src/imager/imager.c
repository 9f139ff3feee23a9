/* The public imager: it holds the stages together, and swaps them when a setting changes. */
#include "src/common/sized.h"
#include "src/imager/advice.h"
#include "src/imager/methods/region.h"

#include <stdlib.h>

typedef struct {
    setup *s;
    engine *e;
    analysis *a;
    mapper *m;
    reading *r;
} stages;

struct bc_imager {
    stages now;
    advice warnings;
    bool is_updated; /* and nothing has changed since */
};

/* Destroys the stages that `kept` does not share. */
static void drop_stages(const stages *dropped, const stages *kept)
{
    if (dropped->r != kept->r)
        reading_destroy(dropped->r);
    if (dropped->m != kept->m)
        mapper_destroy(dropped->m);
    if (dropped->a != kept->a)
        analysis_destroy(dropped->a);
    if (dropped->e != kept->e)
        engine_destroy(dropped->e);
    if (dropped->s != kept->s)
        free(dropped->s);
}

/* Makes the stages for next->s, sharing those of `old` (or NULL) that still serve. */
static bool build_stages(stages *next, const stages *old, bc_error *error)
{
    const bc_config *c = &next->s->config, *was = old ? &old->s->config : NULL;
    if (was && c->backend == was->backend && c->n_threads == was->n_threads)
        next->e = old->e;
    int mics[BC_MAX_MICS];
    const bool hears_part = old && next->e && setup_hears_part(next->s, old->s, mics);
    if (hears_part && next->s->n_mics == old->s->n_mics && !setup_averages_steered(next->s) &&
        !setup_averages_steered(old->s))
        next->a = old->a;
    if (!next->e)
        next->e = engine_create(c, error);
    if (!next->e || !engine_check_memory(next->e, next->s, error))
        return false;
    if (!next->a) {
        next->a = analysis_create(next->e, next->s, error);
        if (next->a && hears_part && c->average_s == 0) {
            if (!analysis_inherit(next->a, old->a, mics, error))
                return false;
        } else if (next->a && was && c->rate_hz == was->rate_hz && c->n_channels == was->n_channels)
            analysis_rehear(next->a, old->a);
    }
    next->m = next->a ? mapper_create(next->e, next->s, error) : NULL;
    next->r = next->m ? reading_create(next->m->chosen, error) : NULL;
    return next->r != NULL;
}

/* Takes over `next` if it can be completed, and else leaves the imager as it was. */
static bool replace_stages(bc_imager *imager, stages next, const stages *old, bc_error *error)
{
    if (!next.s || !build_stages(&next, old, error)) {
        if (imager->now.e)
            imager->now.e->ops->clear_error(imager->now.e->dev);
        drop_stages(&next, &imager->now);
        return false;
    }
    drop_stages(&imager->now, &next);
    imager->now = next;
    imager->is_updated = false;
    return true;
}

bc_imager *bc_imager_create(const bc_config *config, bc_error *error)
{
    bc_imager *imager = calloc(1, sizeof *imager);
    if (imager ? replace_stages(imager, (stages){.s = setup_create(config, error)}, NULL, error)
               : FAIL_MEMORY(error))
        return imager;
    free(imager);
    return NULL;
}

void bc_imager_destroy(bc_imager *imager)
{
    if (imager)
        drop_stages(&imager->now, &(stages){0});
    free(imager);
}

bool bc_imager_configure(bc_imager *imager, const bc_config *config, bc_error *error)
{
    return engine_wait(imager->now.e, error) &&
           replace_stages(imager, (stages){.s = setup_create(config, error)}, &imager->now, error);
}

bool bc_imager_reset(bc_imager *imager, bc_error *error)
{
    return engine_wait(imager->now.e, error) &&
           replace_stages(imager, (stages){.s = imager->now.s, .e = imager->now.e}, NULL, error);
}

/* The last update's spectra are fetched only on demand, so they must be saved from a new batch. */
static void prepare_push(const stages *now, size_t n_frames)
{
    if (analysis_would_transform(now->a, n_frames))
        reading_fetch_spectra(now->r, now->e, now->s, now->a);
}

void bc_imager_push(bc_imager *imager, const float *samples, size_t n_frames)
{
    if (imager->now.s->has_given_bins)
        return;
    imager->is_updated &= n_frames == 0;
    prepare_push(&imager->now, n_frames);
    analysis_push(imager->now.a, samples, n_frames);
}

void bc_imager_gap(bc_imager *imager, int64_t n_lost_frames)
{
    if (imager->now.s->has_given_bins)
        return;
    imager->is_updated = false;
    prepare_push(&imager->now, 1);
    analysis_gap(imager->now.a, n_lost_frames > 0 ? n_lost_frames : 0);
}

static bool check_bins(const bc_imager *imager, int n_bins, bc_error *error)
{
    return n_bins == imager->now.s->n_bins ||
           FAIL(error, BC_ERROR_SETTING, "there is room for %d bins, but the band has %d", n_bins,
                imager->now.s->n_bins);
}

bool bc_imager_set_csm(bc_imager *imager, int n_bins, const float *matrices, int64_t n_blocks,
                       bc_error *error)
{
    if (!check_bins(imager, n_bins, error))
        return false;
    if (imager->now.s->config.average_s != 0 || n_blocks < 0)
        return FAIL(error, BC_ERROR_SETTING,
                    "given matrices need average_s = 0 and n_blocks >= 0, not %g and %lld",
                    imager->now.s->config.average_s, (long long)n_blocks);
    imager->is_updated = false;
    return analysis_set_matrices(imager->now.a, matrices, n_blocks, error);
}

bool bc_imager_update(bc_imager *imager, const bc_scale *scale, bc_error *error)
{
    const stages *now = &imager->now;
    bc_scale whole = {.size = sizeof whole};
    if (scale && !check_sized(scale, "bc_scale", error))
        return false;
    if (scale)
        copy_sized(&whole, scale);
    if (scale && !(whole.range_db > 0 && whole.top_power >= 0 && whole.floor_power >= 0))
        return FAIL(error, BC_ERROR_SETTING,
                    "the scale has a range of %g dB, a top of %g and a floor of %g; the first must "
                    "be above 0, and the others not below it",
                    whole.range_db, whole.top_power, whole.floor_power);
    const bool is_made = mapper_run(now->m, now->a, scale ? &whole : NULL, error);
    imager->is_updated = true;
    now->r->is_current = now->r->has_spectra = false;
    now->r->tally = analysis_count(now->a);
    return is_made;
}

static reading *fetch(const bc_imager *imager, bc_error *error)
{
    const stages *now = &imager->now;
    return reading_fetch(now->r, now->e, now->s, now->a, now->m, error) ? now->r : NULL;
}

const float *bc_imager_map(bc_imager *imager, bc_error *error)
{
    const reading *r = fetch(imager, error);
    return r ? r->map : NULL;
}

const float *bc_imager_spectrum(bc_imager *imager, bc_error *error)
{
    const bool has_spectra =
        !imager->now.s->has_given_bins ||
        FAIL(error, BC_ERROR_SETTING,
             "given frequencies have no spectrum; read the diagonal of bc_imager_csm");
    const reading *r = has_spectra ? fetch(imager, error) : NULL;
    return r ? r->spectra : NULL;
}

static bool check_matrices(const bc_imager *imager, int n_bins, bc_error *error)
{
    const setup *s = imager->now.s;
    if (!check_bins(imager, n_bins, error))
        return false;
    if (!imager->is_updated)
        return FAIL(error, BC_ERROR_SETTING,
                    "the sound or the settings have changed; call bc_imager_update first");
    return s->config.average_s == 0 || s->config.keep_matrices ||
           FAIL(error, BC_ERROR_SETTING,
                "a running average keeps no matrices; set bc_config.keep_matrices");
}

bool bc_imager_csm(bc_imager *imager, int n_bins, float *matrices, bc_error *error)
{
    const stages *now = &imager->now;
    const size_t n_mics = now->s->n_mics, n_rows = now->s->n_bins * n_mics;
    if (!check_matrices(imager, n_bins, error))
        return false;
    now->e->ops->download(now->e->dev, matrices, analysis_matrices(now->a), 2 * n_rows * n_mics);
    float(*entries)[2] = (float(*)[2])matrices;
    for (size_t row = 0; row < n_rows; row++)
        for (size_t m = row % n_mics, n = 0; n <= m; n++) {
            const float *lower = entries[row * n_mics + n];
            float *upper = entries[(row - m + n) * n_mics + m];
            upper[0] = lower[0], upper[1] = n < m ? -lower[1] : 0;
        }
    return engine_wait(now->e, error);
}

bool bc_imager_region(bc_imager *imager, const bc_region *region, int n_bins, double *powers,
                      bc_error *error)
{
    const stages *now = &imager->now;
    const bc_config *c = &now->s->config;
    bc_region whole = {sizeof whole, -1, -1, -1, -1};
    if (!check_sized(region, "bc_region", error))
        return false;
    copy_sized(&whole, region);
    if (whole.first_col < 0 || whole.last_col < whole.first_col || whole.last_col >= c->width ||
        whole.first_row < 0 || whole.last_row < whole.first_row || whole.last_row >= c->height)
        return FAIL(error, BC_ERROR_SETTING,
                    "columns %d to %d and rows %d to %d are no part of the %dx%d map",
                    whole.first_col, whole.last_col, whole.first_row, whole.last_row, c->width,
                    c->height);
    if (c->method == BC_METHOD_MUSIC || c->weighting == BC_WEIGHTING_PHAT)
        return FAIL(error, BC_ERROR_SETTING,
                    "%s gives ratios, so a region has no level; choose another",
                    c->method == BC_METHOD_MUSIC ? "--method music" : "--weighting phat");
    if (!check_matrices(imager, n_bins, error) || !engine_wait(now->e, error))
        return false;
    const bool is_measured = region_measure(
        now->m->chosen, now->m->weighed ? now->m->weighed : analysis_matrices(now->a), &whole,
        powers, error);
    now->e->ops->clear_error(now->e->dev);
    return is_measured;
}

const uint32_t *bc_imager_layer(const bc_imager *imager)
{
    return imager->now.m->layer;
}

int bc_imager_peaks(bc_imager *imager, double range_db, bc_spot *peaks, int max_peaks,
                    bc_error *error)
{
    const setup *s = imager->now.s;
    const bool is_asked_well =
        (max_peaks <= 0 || check_sized(peaks, "bc_spot", error)) &&
        (range_db >= 0 || FAIL(error, BC_ERROR_SETTING,
                               "the peaks' range is %g dB; it must be 0 or more", range_db));
    const reading *r = is_asked_well ? fetch(imager, error) : NULL;
    if (!r)
        return -1;
    if (!r->stands_out)
        return 0;
    peaks_start(r->search, r->shown, (float)(r->shown[r->top_pixel] * pow(10, -range_db / 10)));
    int count = 0;
    for (int pixel; count < max_peaks && (pixel = peaks_next(r->search)) >= 0;) {
        const bc_spot spot = reading_peak(r, s, pixel);
        size_t *to = (size_t *)((char *)peaks + count++ * peaks->size);
        *to = peaks->size;
        copy_sized(to, &spot);
    }
    return count;
}

bool bc_imager_spot(bc_imager *imager, int col, int row, bc_spot *spot, bc_error *error)
{
    const bc_config *c = &imager->now.s->config;
    if (col < 0 || col >= c->width || row < 0 || row >= c->height)
        return FAIL(error, BC_ERROR_SETTING, "column %d, row %d lies outside the %dx%d map", col,
                    row, c->width, c->height);
    const reading *r = check_sized(spot, "bc_spot", error) ? fetch(imager, error) : NULL;
    if (!r)
        return false;
    const bc_spot whole = reading_spot(r, imager->now.s, row * c->width + col);
    copy_sized(spot, &whole);
    return true;
}

const char *const *bc_imager_warnings(bc_imager *imager, bc_error *error)
{
    const reading *r = fetch(imager, error);
    if (!r)
        return NULL;
    advice_gather(&imager->warnings, imager->now.m->chosen, r);
    return imager->warnings.list;
}

void bc_imager_info(const bc_imager *imager, bc_info *info)
{
    const setup *s = imager->now.s;
    bc_info whole = {
        .size = sizeof whole,
        .backend = imager->now.e->ops->name,
        .device = imager->now.e->facts.name,
        .n_mics = s->n_mics,
        .aperture_m = s->widest.distance,
        .band_hz = {s->band_hz[0], s->band_hz[1]},
        .useful_band_hz = {s->useful_band_hz[0], s->useful_band_hz[1]},
        .bin_hz = s->has_given_bins ? 0 : s->bin_hz,
        .first_bin = s->has_given_bins ? s->first_given : s->first_bin,
        .n_bins = s->n_bins,
        .frequencies_hz = s->frequencies_hz,
        .focus = s->config.focus,
        .width = s->config.width,
        .height = s->config.height,
        .across = {s->across[0], s->across[1]},
        .up = {s->up[0], s->up[1]},
        .distance_m = s->config.distance_m,
        .n_blocks = imager->now.r->tally.n_blocks,
        .n_frames_after = imager->now.r->tally.n_frames_after,
    };
    mapper_describe(imager->now.m, &whole);
    copy_sized(info, &whole);
}
