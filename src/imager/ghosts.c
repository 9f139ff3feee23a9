#include "src/imager/ghosts.h"

#include "src/common/tone.h"
#include "src/imager/propagation/response.h"

/* A peak is a ghost if lobes make up this much of it. */
static const double explained_share = 0.5;
/* A lobe this high, 4.5 dB below its source, may be listed within 3 dB once other sound adds. */
static const double ambiguous_share = 0.35;
/* Two places are in different lobes if the response falls between them. It is tried off the middle,
 * where a second grating lobe would have the first. */
static const double dip_share = 0.9, dip_place = 0.382;
static const double least_prominence = 10, twin_share = 0.8;

static void find_tones(ghost_search *search)
{
    const int n_bins = search->s->band.count;
    for (int bin = 0; bin < n_bins && search->n_tones < GHOSTS_MAX_TONES; bin++) {
        if (search->bin_powers[bin] * n_bins < 2 * search->band_power ||
            tone_prominence(search->bin_powers, n_bins, bin) < least_prominence)
            continue;
        double middle;
        search->tones[search->n_tones].bin = bin;
        search->tones[search->n_tones++].power =
            tone_power(search->bin_powers, n_bins, bin, &middle);
    }
}

void ghosts_start(ghost_search *search)
{
    search->band_power = 0;
    for (int bin = 0; bin < search->s->band.count; bin++)
        search->band_power += search->bin_powers[bin];
    search->n_tones = search->n_sources = 0;
    search->mirror.share = search->grating.share = 0;
    find_tones(search);
}

/* A source's own spectrum is not known. It may be like that of all the sound, or hold one of its
 * tones: this takes whichever gives the higher response. Matrices with no diagonal have no
 * spectrum, and their bins count alike. */
static double respond(const ghost_search *search, const ghost_place *source, const double at_m[3])
{
    const setup *s = search->s;
    const bc_spot *from = &source->spot;
    double share = 0;
    response_find(s, (const double[]){from->x_m, from->y_m, from->z_m}, at_m, search->shares);
    for (int bin = 0; bin < s->band.count; bin++)
        share += search->shares[bin] * (search->band_power > 0
                                            ? search->bin_powers[bin] / search->band_power
                                            : 1.0 / s->band.count);
    const double power =
        search->has_side_lobes ? from->power : search->band_power / search->n_sources;
    for (int i = 0; i < search->n_tones; i++)
        share = fmax(share, search->shares[search->tones[i].bin] *
                                fmin(1, search->tones[i].power / power));
    return share;
}

static bool is_apart(const ghost_search *search, const ghost_place *source, const ghost_place *peak,
                     double share)
{
    double between_m[3];
    focus_between(&search->s->points, source->point, peak->point, dip_place, between_m);
    return respond(search, source, between_m) < dip_share * share;
}

static bool is_mirror_image(const ghost_search *search, const bc_spot *one, const bc_spot *other)
{
    return response_has_same_delays(search->s, (const double[]){one->x_m, one->y_m, one->z_m},
                                    (const double[]){other->x_m, other->y_m, other->z_m});
}

static void note_pair(ghost_search *search, const bc_spot *source, const bc_spot *lobe,
                      double share)
{
    ghost_pair *highest =
        is_mirror_image(search, source, lobe) ? &search->mirror : &search->grating;
    if (share > highest->share)
        *highest = (ghost_pair){share, *source, *lobe};
}

/* Under delay and sum, the lobes of all the sources add up. The other methods remove side lobes,
 * and are misled only by one that is nearly as high as its source. */
static ghost_place *find_cause(ghost_search *search, const ghost_place *peak)
{
    ghost_place *cause = NULL;
    double sum = 0, most = 0, share_of_cause = 0;
    for (ghost_place *source = search->sources; source < search->sources + search->n_sources;
         source++) {
        const double share = respond(
            search, source, (const double[]){peak->spot.x_m, peak->spot.y_m, peak->spot.z_m});
        const double shown = search->has_side_lobes ? share * source->spot.power : share;
        if (share >= ambiguous_share && !is_apart(search, source, peak, share))
            continue;
        sum += shown;
        if (shown > most) {
            most = shown;
            share_of_cause = share;
            cause = source;
        }
    }
    if (!cause)
        return NULL;
    const double share =
        search->has_side_lobes ? fmax(share_of_cause, sum / cause->spot.power) : most;
    if (share >= ambiguous_share)
        note_pair(search, &cause->spot, &peak->spot, share);
    const bool is_explained = search->has_side_lobes ? sum >= explained_share * peak->spot.power
                                                     : share >= ambiguous_share;
    return is_explained ? cause : NULL;
}

/* A flat array hears both alike, so only chance has made the one behind it the louder. */
static bool is_front_of(const ghost_search *search, const bc_spot *peak, const bc_spot *cause)
{
    return cause->z_m < 0 && peak->z_m > 0 && peak->power > twin_share * cause->power &&
           is_mirror_image(search, cause, peak);
}

int ghosts_judge(ghost_search *search, const ghost_place *peak, ghost_place *displaced)
{
    ghost_place *cause = find_cause(search, peak);
    *displaced = (ghost_place){0};
    if (cause && peak->number > 0 && is_front_of(search, &peak->spot, &cause->spot)) {
        *displaced = *cause;
        displaced->spot.ghost_of = peak->number;
        *cause = *peak;
        return 0;
    }
    if (!cause && peak->number > 0 && search->n_sources < GHOSTS_MAX_SOURCES)
        search->sources[search->n_sources++] = *peak;
    return cause ? cause->number : 0;
}
