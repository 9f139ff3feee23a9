/* The public imager: it holds the stages together, and swaps them when a setting changes. */
#include "src/imager/imager.h"

#include "src/common/sized.h"
#include "src/imager/configure.h"

static engine *find_engine(const bc_imager *imager)
{
    return imager->source->now.heard.e;
}

/* Destroys the stages that `kept` does not share. */
static void drop_stages(const stages *dropped, const stages *kept)
{
    region_destroy(dropped->meter);
    reading_destroy(dropped->r);
    mapper_destroy(dropped->m);
    hearing_drop(&dropped->heard, &kept->heard);
    if (dropped->s != kept->s)
        configure_destroy(dropped->s);
}

static bool build_stages(const bc_imager *imager, stages *next, const hearing *old, bc_error *error)
{
    const hearing *heard = &imager->source->now.heard;
    if (imager->source == imager) {
        next->heard.s = next->s;
        if (!hearing_build(&next->heard, old, error))
            return false;
        if (imager->n_users > 1 && next->heard.e != heard->e)
            return FAIL(error, BC_ERROR_SETTING,
                        "other imagers share this one's back end and threads; destroy them first");
        heard = &next->heard;
    } else if (!hearing_check_sharing(heard, next->s, error) ||
               !engine_check_memory(heard->e, next->s, error)) {
        return false;
    }
    engine_watch(heard->e, &next->s->config);
    next->m = mapper_create(heard->e, next->s, error);
    if (!next->m)
        return false;
    next->r = reading_create(next->m, error);
    return next->r != NULL;
}

/* Takes over `next` if it can be completed, and else leaves the imager as it was. */
static bool replace_stages(bc_imager *imager, stages next, const hearing *old, bc_error *error)
{
    if (!next.s || !build_stages(imager, &next, old, error)) {
        const engine *e = find_engine(imager);
        if (e)
            e->ops->clear_error(e->dev);
        drop_stages(&next, &imager->now);
        return false;
    }
    drop_stages(&imager->now, &next);
    imager->now = next;
    imager->n_changes++;
    imager->updated_at = -1;
    imager->is_spoilt = false;
    return true;
}

static bc_imager *create(bc_imager *source, const bc_config *config, bc_error *error)
{
    bc_imager *imager = allocate(sizeof *imager, error);
    if (!imager)
        return NULL;
    imager->source = source ? source : imager;
    if (!replace_stages(imager, (stages){configure_setup(config, error)}, NULL, error)) {
        free(imager);
        return NULL;
    }
    imager->source->n_users++;
    return imager;
}

bc_imager *bc_imager_create(const bc_config *config, bc_error *error)
{
    return create(NULL, config, error);
}

bc_imager *bc_imager_share(bc_imager *source, const bc_config *config, bc_error *error)
{
    if (!engine_wait(find_engine(source), error))
        return NULL;
    return create(source->source, config, error);
}

/* A source stays until the last imager that shares it has gone. */
void bc_imager_destroy(bc_imager *imager)
{
    if (!imager)
        return;
    bc_imager *source = imager->source;
    if (imager != source) {
        drop_stages(&imager->now, &(stages){0});
        free(imager);
    }
    if (--source->n_users == 0) {
        drop_stages(&source->now, &(stages){0});
        free(source);
    }
}

bool bc_imager_configure(bc_imager *imager, const bc_config *config, bc_error *error)
{
    if (!engine_wait(find_engine(imager), error))
        return false;
    const stages next = {configure_setup(config, error)};
    return replace_stages(imager, next, &imager->now.heard, error);
}

static bool check_own_sound(const bc_imager *imager, bc_error *error)
{
    if (imager->source != imager)
        return FAIL(error, BC_ERROR_SETTING,
                    "this imager shares another's sound; change the sound through that one");
    return true;
}

bool bc_imager_reset(bc_imager *imager, bc_error *error)
{
    if (!check_own_sound(imager, error) || !engine_wait(find_engine(imager), error))
        return false;
    const stages next = {imager->now.s, .heard.e = find_engine(imager)};
    return replace_stages(imager, next, NULL, error);
}

/* Returns whether the imager takes samples. The last update's spectra are fetched only on demand,
 * so they must be saved before a new batch replaces them. */
static bool prepare_push(bc_imager *imager, size_t n_frames)
{
    const stages *now = &imager->now;
    if (imager->source != imager || now->s->band.is_given || n_frames == 0)
        return false;
    imager->n_changes++;
    if (analysis_would_transform(now->heard.a, n_frames))
        reading_fetch_spectra(now->r, now->m, now->heard.a);
    return true;
}

void bc_imager_push(bc_imager *imager, const float *samples, size_t n_frames)
{
    if (prepare_push(imager, n_frames))
        hearing_push(&imager->now.heard, samples, n_frames);
}

void bc_imager_gap(bc_imager *imager, int64_t n_lost_frames)
{
    if (prepare_push(imager, 1))
        hearing_gap(&imager->now.heard, n_lost_frames > 0 ? n_lost_frames : 0);
}

bool imager_check_bins(const bc_imager *imager, int n_bins, bc_error *error)
{
    if (n_bins != imager->now.s->band.count)
        return FAIL(error, BC_ERROR_SETTING, "there is room for %d bins, but the band has %d",
                    n_bins, imager->now.s->band.count);
    return true;
}

bool bc_imager_set_csm(bc_imager *imager, int n_bins, const float *matrices, int64_t n_blocks,
                       bc_error *error)
{
    if (!check_own_sound(imager, error) || !imager_check_bins(imager, n_bins, error))
        return false;
    if (imager->now.s->config.average_s != 0 || n_blocks < 0)
        return FAIL(error, BC_ERROR_SETTING,
                    "given matrices need average_s = 0 and n_blocks >= 0, not %g and %lld",
                    imager->now.s->config.average_s, (long long)n_blocks);
    imager->n_changes++;
    return analysis_set_matrices(imager->now.heard.a, matrices, n_blocks, error);
}

/* The part of a source's matrices that lies in an imager's band. */
static const buffer *find_band(const bc_imager *imager, const analysis *from)
{
    const setup *s = imager->now.s;
    const size_t n_bins_before = s->band.first - imager->source->now.s->band.first;
    return engine_offset(find_engine(imager), analysis_matrices(from),
                         2 * n_bins_before * s->mics.count * s->mics.count);
}

const buffer *imager_settle_matrices(bc_imager *imager, const analysis **from, bc_error *error)
{
    stages *of_source = &imager->source->now;
    const setup *s = imager->now.s;
    if (!hearing_check_sharing(&of_source->heard, s, error))
        return NULL;
    reading_fetch_spectra(of_source->r, of_source->m, of_source->heard.a);
    *from = hearing_settle(&of_source->heard, error);
    return *from ? find_band(imager, *from) : NULL;
}

static bool update(bc_imager *imager, const bc_scale *scale, bc_error *error)
{
    const stages *now = &imager->now;
    analysis *earlier = imager->source->now.heard.earlier;
    if (earlier)
        analysis_flush(earlier);
    now->m->earlier = earlier ? find_band(imager, earlier) : NULL;
    if (imager->source == imager) {
        const bool is_made = mapper_run(now->m, now->heard.a, scale, error);
        reading_renew(now->r, now->heard.a, earlier);
        return is_made;
    }
    const analysis *from;
    const buffer *matrices = imager_settle_matrices(imager, &from, error);
    if (!matrices || !mapper_run_matrices(now->m, matrices, scale, error))
        return false;
    reading_renew(now->r, from, earlier);
    /* The source may hear more before they are asked for. */
    reading_fetch_spectra(now->r, now->m, from);
    return true;
}

bool bc_imager_update(bc_imager *imager, const bc_scale *scale, bc_error *error)
{
    bc_scale whole = {.size = sizeof whole};
    if (scale) {
        if (!check_sized(scale, "bc_scale", error))
            return false;
        copy_sized(&whole, scale);
        if (!(whole.range_db > 0 && whole.top_power >= 0 && whole.floor_power >= 0))
            return FAIL(error, BC_ERROR_SETTING,
                        "the scale has a range of %g dB, a top of %g and a floor of %g; the first "
                        "must be above 0, and the others not below it",
                        whole.range_db, whole.top_power, whole.floor_power);
    }
    /* Its stages are made anew, and a running average from the sound just heard. */
    if (imager->is_spoilt &&
        !replace_stages(imager, (stages){imager->now.s}, &imager->now.heard, error))
        return false;
    engine_watch(find_engine(imager), &imager->now.s->config);
    if (!update(imager, scale ? &whole : NULL, error)) {
        imager->is_spoilt = error->status == BC_ERROR_CANCELLED;
        return false;
    }
    imager->updated_at = imager->source->n_changes;
    return true;
}
