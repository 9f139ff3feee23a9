/* Location steering has its maximum at the source, in depth too. Focus is even in 1 / distance,
 * here called nearness: that is scanned in steps which cannot pass a source by, and the best step
 * is refined by parabolas through the maps' peaks. */
#include "src/toolkit/maps/depth.h"

#include "src/toolkit/session.h"

enum { LEAST_STEPS = 6, MOST_STEPS = 64, N_REFINEMENTS = 3, LEAST_SIDE = 320 };
/* From step to step, at the array's rim and the band's middle. */
static const double step_rad = 3;
static const double farthest_m = 1000, nearest_apertures = 0.25;
/* A peak that loses little at twice the distance could as well be there. Echoes, and whatever else
 * does not fit one source, can make up more of a loss: about this share of their power. */
static const double least_loss = 0.01, loss_from_misfit = 0.1;

/* A map is out of focus if another distance raises its peak by this factor, 1.8 dB. The rim's phase
 * must change by about so much for that. */
static const double blurred_gain = 1.5, blurred_rad = 2;
/* The check first glances at a few bins, on a small map, in long steps, and not very near. */
enum { GLANCE_BINS = 4, GLANCE_LEAST_SIDE = 24, GLANCE_MOST_SIDE = 160, GLANCE_POINTS_A_BEAM = 2 };
static const double glance_rad = 4, glance_gain = 1.2, glance_apertures = 1.0 / 3,
                    glance_nearest_m = 0.25;

typedef struct {
    bc_session *session;
    bc_imager *source, *imager;
    bc_config config;
    bc_error *error;
    bool has_failed;
} scan;

typedef struct {
    double nearness, power;
    bool is_on_edge;
} trial;

/* The power is 0 where no source stands out. */
static trial try_nearness(scan *s, double nearness)
{
    bc_spot peak = {.size = sizeof peak};
    s->config.distance_m = 1 / nearness;
    s->has_failed = s->has_failed || !session_proceed(s->session, "focusing", NAN, 0, s->error) ||
                    !mapping_share(&s->imager, s->source, &s->config, s->error) ||
                    !bc_imager_update(s->imager, NULL, s->error) ||
                    bc_imager_peaks(s->imager, 1, &peak, 1, s->error) < 0;
    return (trial){nearness, peak.power, peak.edge};
}

static trial choose(trial a, trial b)
{
    return b.power > a.power ? b : a;
}

/* The best of so many even steps, from the farthest to the nearest. */
static trial scan_steps(scan *s, double nearest, int n_steps)
{
    trial best = {0};
    for (int i = 0; i < n_steps; i++)
        best = choose(best, try_nearness(s, (i + 0.5) * (nearest / n_steps)));
    return best;
}

static trial refine(scan *s, trial best, double step, double nearest)
{
    for (int round = 0; round < N_REFINEMENTS; round++, step /= 3) {
        step = fmin(step, best.nearness / 2);
        const trial far = try_nearness(s, best.nearness - step),
                    near = try_nearness(s, best.nearness + step);
        const double bend = 2 * best.power - far.power - near.power;
        const double shift = bend > 0                 ? (near.power - far.power) / (2 * bend)
                             : near.power > far.power ? 1
                                                      : -1;
        const double nearness = best.nearness + step * fmax(-1.5, fmin(shift, 1.5));
        best = choose(choose(best, try_nearness(s, fmax(1 / farthest_m, fmin(nearness, nearest)))),
                      choose(far, near));
    }
    return best;
}

/* The diagonal adds the microphones' mean power, over their count. */
static double find_doubt(scan *s, trial best, int n_mics)
{
    s->config.remove_diagonal = false;
    const double mic_power =
        n_mics * try_nearness(s, best.nearness).power - (n_mics - 1) * best.power;
    s->config.remove_diagonal = true;
    return least_loss + loss_from_misfit * fmin(fmax(1 - best.power / mic_power, 0), 1);
}

static scan start_scan(bc_session *session, const mapping *map, bc_error *error)
{
    const bc_config *config = &map->config;
    scan s = {session, map->imager, NULL, *config, error};
    s.config.method = BC_METHOD_DAS;
    s.config.steering = BC_STEERING_LOCATION;
    s.config.remove_diagonal = true;
    s.config.reference_m = 0;
    s.config.clip = BC_CLIP_BAND;
    s.config.sampling = BC_SAMPLING_LATTICE;
    /* A peak that falls between coarse pixels would seem to be out of focus. */
    const int factor = (int)ceil(LEAST_SIDE / fmax(config->width, config->height));
    s.config.width = 1 + factor * (config->width - 1);
    s.config.height = 1 + factor * (config->height - 1);
    return s;
}

/* By how much a change of nearness turns the phase at the array's rim. */
static double find_rim_rad_m(const scan *s, double aperture_m, double frequency_hz)
{
    return 2 * M_PI * frequency_hz / s->config.speed_m_s * aperture_m * aperture_m / 8;
}

static void search(scan *s, const bc_info *info, double *distance_m, notice *unsure)
{
    const double aperture_m = info->aperture_m,
                 nearest = 1 / fmax(nearest_apertures * aperture_m, 0.01);
    const double rim_rad_m = find_rim_rad_m(s, aperture_m, info->frequencies_hz[info->n_bins / 2]);
    const int n_steps =
        (int)fmin(fmax(ceil(nearest * rim_rad_m / step_rad), LEAST_STEPS), MOST_STEPS);
    const double step = nearest / n_steps;
    trial best = scan_steps(s, nearest, n_steps);
    if (best.power == 0) {
        notice_set(unsure, NOTICE_DISTANCE_UNSURE,
                   "--distance auto found no source, so the focus stays at %g m", *distance_m);
        return;
    }
    best = refine(s, best, step / 2, nearest);
    const double doubt = find_doubt(s, best, info->n_mics);
    const bool can_tell = try_nearness(s, best.nearness / 2).power < (1 - doubt) * best.power;
    if (can_tell || !(*distance_m > 0) ||
        try_nearness(s, 1 / *distance_m).power < (1 - 3 * doubt) * best.power)
        *distance_m = 1 / best.nearness;
    if (best.is_on_edge || best.nearness >= nearest)
        notice_set(
            unsure, NOTICE_DISTANCE_UNSURE,
            "--distance auto found the loudest source at the %s, so its distance of %.3g m is "
            "doubtful; widen the view, or give --distance",
            best.is_on_edge ? "edge of the view" : "nearest distance that it tries", *distance_m);
    else if (!can_tell)
        notice_set(unsure, NOTICE_DISTANCE_UNSURE,
                   "this %.2g m array is too small to tell how far the source is, in this band and "
                   "among these other sounds: twice "
                   "as far fits as well; the focus is at %.3g m, so measure and give --distance",
                   aperture_m, *distance_m);
}

bool depth_find(bc_session *session, const mapping *map, double *distance_m, notice *doubt,
                bc_error *error)
{
    scan s = start_scan(session, map, error);
    *distance_m = map->config.distance_m;
    *doubt = (notice){0};
    search(&s, &map->info, distance_m, doubt);
    bc_imager_destroy(s.imager);
    return !s.has_failed;
}

/* Finds the microphones' mean power in the band, and the bin that halves it. Given matrices have no
 * spectrum: their power is NaN, and their bin the middle one. */
static bool measure_band(const mapping *map, double *power, int *middle, bc_error *error)
{
    const bc_info *info = &map->info;
    *power = NAN;
    *middle = info->n_bins / 2;
    if (info->bin_hz == 0)
        return true;
    const float *spectra = bc_imager_spectrum(map->imager, error);
    if (!spectra)
        return false;
    const size_t n_all_bins = map->config.block / 2 + 1;
    double below[BC_MAX_BINS] = {0};
    *power = 0;
    for (int bin = 0; bin < info->n_bins; bin++) {
        for (int m = 0; m < info->n_mics; m++)
            *power += spectra[m * n_all_bins + info->first_bin + bin] / (double)info->n_mics;
        below[bin] = *power;
    }
    for (*middle = 0; *middle < info->n_bins - 1 && below[*middle] < *power / 2;)
        ++*middle;
    return true;
}

/* Looks at a few bins round the middle one. Returns a nearness that seems better, or 0. */
static double glance(scan *s, const bc_info *info, int middle)
{
    const int first = (int)fmax(middle - GLANCE_BINS / 2.0, 0),
              last = (int)fmin(first + GLANCE_BINS, info->n_bins) - 1;
    const double rim_rad_m = find_rim_rad_m(s, info->aperture_m, info->frequencies_hz[middle]);
    const double now = 1 / info->distance_m;
    const double nearest = 1 / fmax(glance_apertures * info->aperture_m, glance_nearest_m);
    if (rim_rad_m * fmax(now, nearest - now) < blurred_rad)
        return 0;
    s->config.band = BC_BAND_RANGE;
    s->config.band_hz[0] = info->frequencies_hz[first] * (1 - 1e-9);
    s->config.band_hz[1] = info->frequencies_hz[last] * (1 + 1e-9);
    const double span = fmax(info->across[1] - info->across[0], info->up[1] - info->up[0]);
    const double n_beams = (info->is_angular ? span : fmin(span * now, 2)) * info->aperture_m *
                           info->frequencies_hz[last] / s->config.speed_m_s;
    mapping_shrink(
        &s->config.width, &s->config.height,
        (int)fmin(fmax(GLANCE_POINTS_A_BEAM * n_beams, GLANCE_LEAST_SIDE), GLANCE_MOST_SIDE));
    s->config.sampling = BC_SAMPLING_EXACT;
    const int n_steps = (int)fmin(ceil(nearest * rim_rad_m / glance_rad), MOST_STEPS);
    const trial best = scan_steps(s, nearest, n_steps);
    if (!(best.power > glance_gain * try_nearness(s, now).power))
        return 0;
    s->config.width = 3 * s->config.width - 2;
    s->config.height = 3 * s->config.height - 2;
    s->config.sampling = BC_SAMPLING_LATTICE;
    const trial refined = refine(s, try_nearness(s, best.nearness), nearest / n_steps / 2, nearest);
    return refined.is_on_edge || refined.nearness >= nearest ? 0 : refined.nearness;
}

static void compare_distances(scan *s, const mapping *map, double distance_m, notice *blurred)
{
    const double gain =
        try_nearness(s, 1 / distance_m).power / try_nearness(s, 1 / map->info.distance_m).power;
    if (!(gain >= blurred_gain))
        return;
    notice_set(blurred, NOTICE_OUT_OF_FOCUS,
               "the loudest source is out of focus, so it reads low and may be out of place: it is "
               "%.1f dB "
               "louder at --distance %g",
               10 * log10(gain), distance_m);
    notice_set_remedy(blurred, "--distance %g", distance_m);
}

/* No focus shows more than the microphones' mean power, so a peak that is near it needs no search.
 */
bool depth_check(bc_session *session, const mapping *map, notice *blurred, bc_error *error)
{
    const bc_config *c = &map->config;
    double power;
    int middle;
    if (map->peak_power == 0 || !(c->distance_m > 0))
        return true;
    if (!measure_band(map, &power, &middle, error))
        return false;
    const bool is_comparable =
        !map->info.has_ratios && c->weighting == BC_WEIGHTING_NONE && c->reference_m == 0;
    if (is_comparable && blurred_gain * map->peak_power > power)
        return true;
    scan s = start_scan(session, map, error);
    const bc_config whole = s.config;
    const double nearness = glance(&s, &map->info, middle);
    s.config = whole;
    if (nearness > 0)
        compare_distances(&s, map, round_digits(1 / nearness, 3), blurred);
    bc_imager_destroy(s.imager);
    return !s.has_failed;
}
