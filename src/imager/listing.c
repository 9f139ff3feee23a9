#include "src/imager/listing.h"

static const double usual_range_db = 10;
/* A list that reaches so far down holds every lobe that could pass for the loudest source. */
static const double ambiguous_range_db = 5;
/* The range counts from the loudest peak, above which the scatter of a baseline may reach so far. A
 * sharp method breaks that scatter into many summits. */
static const double chance_db = 15;
enum { MAX_SHARP_CHANCES = 256 };
enum { USUAL_PEAKS = 8, UNLISTED_LOBES = 16 };

static ghost_place locate(const setup *s, bc_spot spot, int number)
{
    return (ghost_place){spot, focus_pixel(&s->points, focus_number(&s->points, &spot)), number};
}

static void start(reading *r, const mapper *m, double range_db)
{
    r->listing = (reading_listing){true, .is_deep = range_db >= ambiguous_range_db};
    r->ghosts.s = m->plain->s;
    r->ghosts.has_side_lobes = m->plain == m->chosen;
    ghosts_start(&r->ghosts);
    r->listing.range_share = pow(10, -range_db / 10);
    range_db += m->sub ? chance_db : 0;
    if (r->stands_out && r->gathered)
        gathering_start(r->gathered, fetched_pixels(r->map), range_db);
    else if (r->stands_out)
        fetched_seek_peaks(r->shown, range_db);
}

/* How far the phases at the band's top bin differ between two pixels, over the microphones. */
static double find_pitch_rad(const setup *s, int one, int other)
{
    double amplitudes[BC_MAX_MICS], paths_m[2][BC_MAX_MICS], least_m = INFINITY, most_m = -INFINITY;
    setup_weights(s, focus_pixel(&s->points, one), amplitudes, paths_m[0]);
    setup_weights(s, focus_pixel(&s->points, other), amplitudes, paths_m[1]);
    for (int m = 0; m < s->mics.count; m++) {
        least_m = fmin(least_m, paths_m[1][m] - paths_m[0][m]);
        most_m = fmax(most_m, paths_m[1][m] - paths_m[0][m]);
    }
    return 2 * M_PI * (most_m - least_m) * band_top_hz(&s->band) / s->air.speed_m_s;
}

/* In a stretched mesh the rows are no neighbours, and each has a summit of its own. Delay and sum
 * cannot part two within half a beam, so those are one. */
static bool next_lobe(reading *r, fetched_map *map, const setup *s, summit *next)
{
    reading_listing *so_far = &r->listing;
    while (peaks_next(map->search, next)) {
        if (!s->points.kind->is_list || !s->method->is_linear)
            return true;
        bool is_new = true;
        for (int i = 0; is_new && i < so_far->n_summits && i < LISTING_SUMMITS; i++)
            is_new = find_pitch_rad(s, so_far->summits[i], next->pixel) > M_PI;
        so_far->summits[so_far->n_summits++ % LISTING_SUMMITS] = next->pixel;
        if (is_new)
            return true;
    }
    return false;
}

/* The next summit of a solver's map that is more than the scatter of a baseline. */
static bool take_summit(reading *r, const mapper *m, const solver *v, summit *next)
{
    const bool is_chosen = v == m->chosen;
    while (is_chosen && r->gathered ? gathering_next(r->gathered, next)
                                    : next_lobe(r, is_chosen ? r->shown : r->plain, v->s, next)) {
        reading_listing *so_far = &r->listing;
        if (!m->sub)
            return true;
        if (next->power < so_far->least_power)
            return false;
        if (subtraction_stands_out(m->sub, focus_pixel(&v->s->points, next->pixel))) {
            so_far->least_power = fmax(so_far->least_power, so_far->range_share * next->power);
            return true;
        }
        if (++so_far->n_by_chance >=
            (v->s->method->is_linear ? MAX_CHANCE_SUMMITS : MAX_SHARP_CHANCES))
            return false;
    }
    return false;
}

/* The strongest of the pixels that make up a summit's spot. */
static int find_strongest(const reading *r, const setup *s, int middle)
{
    const int width = s->points.width, radius = r->spot_radius;
    const float *map = fetched_pixels(r->map);
    int strongest = middle;
    for (int down = -radius; down <= radius; down++)
        for (int across = -radius; across <= radius; across++) {
            const int col = middle % width + across, row = middle / width + down;
            if (col >= 0 && col < width && row >= 0 && row < s->points.height &&
                spot_share(radius, across, down) > 0 && map[row * width + col] > map[strongest])
                strongest = row * width + col;
        }
    return strongest;
}

/* Two summits of spots can have the same strongest pixel, and the louder one takes it. */
static bool take_peak(reading *r, const mapper *m, bc_spot *peak, ghost_place *displaced)
{
    const setup *s = m->chosen->s;
    for (summit next; r->stands_out && take_summit(r, m, m->chosen, &next);) {
        const int pixel = r->spot_radius > 0 ? find_strongest(r, s, next.pixel) : next.pixel;
        if (r->spot_radius > 0 && !peaks_claim(r->shown->search, pixel))
            continue;
        *peak = focus_spot(&s->points, pixel);
        peak->power = next.power;
        const ghost_place place = locate(s, *peak, ++r->listing.count);
        peak->ghost_of = ghosts_judge(&r->ghosts, &place, displaced);
        return true;
    }
    r->listing.has_ended = true;
    return false;
}

static bool make_room(reading *r, int count, bc_error *error)
{
    if (count <= r->peak_room)
        return true;
    bc_spot *grown = realloc(r->peaks, sizeof *grown * 2 * count);
    if (!grown)
        return FAIL_MEMORY(error);
    r->peaks = grown;
    r->peak_room = 2 * count;
    return true;
}

/* Moves a peak up to a place in the list, and renumbers what the ghosts point to. */
static void move_up(bc_spot *peaks, int count, int from, int to)
{
    const bc_spot moved = peaks[from];
    memmove(peaks + to + 1, peaks + to, (from - to) * sizeof *peaks);
    peaks[to] = moved;
    for (bc_spot *peak = peaks; peak < peaks + count; peak++) {
        const int cause = peak->ghost_of - 1;
        peak->ghost_of = 1 + (cause == from ? to : cause + (cause >= to && cause < from));
    }
}

/* A gain that grows with the range would pull every summit outwards. So peaks are found at the
 * origin, and only then get their level and their rank. A ghost stays behind its cause. */
static void refer_peaks(reading *r, const setup *s, int count)
{
    const float *referred = fetched_pixels(r->map);
    for (int i = 0; i < count; i++) {
        bc_spot *peak = &r->peaks[i];
        peak->power = referred[focus_number(&s->points, peak)];
        int place = i;
        while (place > 0 && place != peak->ghost_of && r->peaks[place - 1].power < peak->power)
            place--;
        if (place < i)
            move_up(r->peaks, count, i, place);
    }
}

int listing_fill(reading *r, const mapper *m, double range_db, int max_peaks, bc_error *error)
{
    start(r, m, range_db);
    int count = 0;
    ghost_place displaced;
    for (bc_spot spot; count < max_peaks && take_peak(r, m, &spot, &displaced); count++) {
        if (!make_room(r, count + 1, error))
            return -1;
        r->peaks[count] = spot;
        if (displaced.number > 0)
            r->peaks[displaced.number - 1] = displaced.spot;
    }
    if (m->chosen->referred && count > 0)
        refer_peaks(r, m->chosen->s, count);
    return count;
}

/* Every high lobe of a source is a peak of the delay-and-sum map, so only those need be tried. */
static void judge_unlisted(reading *r, const mapper *m)
{
    const setup *plain = m->plain->s;
    fetched_seek_peaks(r->plain, usual_range_db);
    r->listing.n_summits = r->listing.n_by_chance = 0;
    r->listing.least_power = 0;
    const int n_listed = r->plain == r->shown ? r->listing.count : 0;
    summit next;
    for (int count = 0; count < n_listed + UNLISTED_LOBES && take_summit(r, m, m->plain, &next);
         count++) {
        bc_spot lobe = focus_spot(&plain->points, next.pixel);
        lobe.power = next.power;
        const ghost_place place = locate(plain, lobe, 0);
        if (count >= n_listed)
            ghosts_judge(&r->ghosts, &place, &(ghost_place){0});
    }
}

void listing_finish(reading *r, const mapper *m)
{
    if (!r->listing.has_begun) {
        start(r, m, usual_range_db);
        for (bc_spot peak;
             r->listing.count < USUAL_PEAKS && take_peak(r, m, &peak, &(ghost_place){0});)
            continue;
    }
    const bool is_whole = m->plain == m->chosen && r->listing.has_ended && r->listing.is_deep;
    if (r->stands_out && !is_whole)
        judge_unlisted(r, m);
}
