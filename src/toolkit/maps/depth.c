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
    s.config.clip = BC_CLIP_BAND;
    s.config.sampling = BC_SAMPLING_LATTICE;
    /* A peak that falls between coarse pixels would seem to be out of focus. */
    const int factor = (int)ceil(LEAST_SIDE / fmax(config->width, config->height));
    s.config.width = 1 + factor * (config->width - 1);
    s.config.height = 1 + factor * (config->height - 1);
    return s;
}

static void search(scan *s, const bc_info *info, double *distance_m, notice *unsure)
{
    const double aperture_m = info->aperture_m,
                 nearest = 1 / fmax(nearest_apertures * aperture_m, 0.01);
    const double kappa = 2 * M_PI * info->frequencies_hz[info->n_bins / 2] / s->config.speed_m_s;
    const int n_steps =
        (int)fmin(fmax(ceil(nearest * kappa * aperture_m * aperture_m / 8 / step_rad), LEAST_STEPS),
                  MOST_STEPS);
    const double step = nearest / n_steps;
    trial best = {0};
    for (int i = 0; i < n_steps; i++)
        best = choose(best, try_nearness(s, (i + 0.5) * step));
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
