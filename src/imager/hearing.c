#include "src/imager/hearing.h"

#include "src/imager/configure.h"
#include "src/imager/focus/subgrid.h"

/* Whether the same sound gives `part` the matrices of `whole`, or some of their rows and columns.
 * Those are then listed in `places`. */
static bool hears_part(const setup *part, const setup *whole, int *places)
{
    return configure_same_blocks(part, whole) && part->band.count == whole->band.count &&
           band_is_part(&part->band, &whole->band) &&
           mics_are_part(&part->mics, &whole->mics, places);
}

static bool has_same_engine(const setup *one, const setup *other)
{
    return one->config.backend == other->config.backend &&
           one->config.n_threads == other->config.n_threads;
}

static bool can_rehear(const setup *s, const hearing *old)
{
    return old && !s->band.is_given && s->config.rate_hz == old->s->config.rate_hz &&
           s->config.n_channels == old->s->config.n_channels;
}

static bool build_earlier(hearing *next, const hearing *old, bc_error *error)
{
    const setup *s = next->s;
    if (old && next->a == old->a && s->config.new_s == old->s->config.new_s) {
        next->earlier = old->earlier;
        return true;
    }
    setup *slower = subgrid_copy(s, error);
    if (!slower)
        return false;
    slower->config.average_s = setup_earlier_average_s(s);
    const analysis *replaced = can_rehear(s, old) ? old->earlier : NULL;
    next->earlier = analysis_create(next->e, slower, false, replaced, error);
    free(slower);
    if (next->earlier && can_rehear(s, old))
        analysis_rehear(next->earlier, replaced ? replaced : old->a);
    return next->earlier != NULL;
}

static bool build_main(hearing *next, const hearing *old, bc_error *error)
{
    const setup *s = next->s;
    if (old && has_same_engine(s, old->s))
        next->e = old->e;
    int places[BC_MAX_MICS];
    const bool is_part = old && next->e && hears_part(s, old->s, places);
    if (!next->e)
        next->e = engine_create(&s->config, s, error);
    if (!next->e || !engine_check_memory(next->e, s, error))
        return false;
    if (is_part && s->mics.count == old->s->mics.count && !setup_averages_steered(s) &&
        !setup_averages_steered(old->s)) {
        next->a = old->a;
        return true;
    }
    const bool rehears = can_rehear(s, old);
    next->a =
        analysis_create(next->e, s, setup_averages_steered(s), rehears ? old->a : NULL, error);
    if (!next->a)
        return false;
    if (is_part && s->config.average_s == 0)
        return analysis_inherit(next->a, old->a, places, error);
    if (rehears)
        analysis_rehear(next->a, old->a);
    return true;
}

bool hearing_build(hearing *next, const hearing *old, bc_error *error)
{
    return build_main(next, old, error) &&
           (next->s->config.new_s == 0 || build_earlier(next, old, error));
}

void hearing_push(const hearing *heard, const float *samples, size_t n_frames)
{
    analysis_push(heard->a, samples, n_frames);
    if (heard->earlier)
        analysis_push(heard->earlier, samples, n_frames);
}

void hearing_gap(const hearing *heard, int64_t n_lost_frames)
{
    analysis_gap(heard->a, n_lost_frames);
    if (heard->earlier)
        analysis_gap(heard->earlier, n_lost_frames);
}

void hearing_drop(const hearing *dropped, const hearing *kept)
{
    analysis_destroy(dropped->side);
    if (dropped->earlier != kept->earlier)
        analysis_destroy(dropped->earlier);
    if (dropped->a != kept->a)
        analysis_destroy(dropped->a);
    if (dropped->e != kept->e)
        engine_destroy(dropped->e);
}

bool hearing_check_sharing(const hearing *heard, const setup *other, bc_error *error)
{
    const setup *s = heard->s;
    int places[BC_MAX_MICS];
    const char *difference = NULL;
    if (!has_same_engine(other, s))
        difference = "back end and threads";
    else if (!configure_same_blocks(other, s))
        difference = "rate, channels, blocks and average";
    else if (other->config.new_s != 0 && other->config.new_s != s->config.new_s)
        difference = "new_s";
    else if (other->mics.count != s->mics.count || !mics_are_part(&other->mics, &s->mics, places))
        difference = "microphones and gains";
    else if (!band_is_part(&other->band, &s->band))
        difference = "band, or a part of it";
    if (difference)
        return FAIL(error, BC_ERROR_SETTING,
                    "an imager that shares another's sound needs that one's %s; configure it so",
                    difference);
    return true;
}

const analysis *hearing_settle(hearing *heard, bc_error *error)
{
    if (!setup_averages_steered(heard->s)) {
        analysis_flush(heard->a);
        return heard->a;
    }
    if (heard->side && !analysis_catch_up(heard->side, heard->a)) {
        analysis_destroy(heard->side);
        heard->side = NULL;
    }
    if (!heard->side) {
        heard->side = analysis_create(heard->e, heard->s, false, NULL, error);
        if (!heard->side)
            return NULL;
        analysis_rehear(heard->side, heard->a);
    }
    analysis_flush(heard->side);
    return heard->side;
}
