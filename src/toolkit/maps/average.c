#include "src/toolkit/maps/average.h"

#include "src/toolkit/maps/depth.h"
#include "src/toolkit/maps/evidence.h"

enum { STRETCH_FRAMES = 1 << 14 };
/* Shares of the sound that lie after the last block: the period leaves out more than the first, and
 * more than the second gets a notice. */
static const double shown_tail_share = 0.01, noticed_tail_share = 0.2;
/* Of the sound's mean power. Blocks that overlap by half hold two thirds of any click, or more. */
static const double least_heard_share = 1.0 / 3;

static void name_period(average *whole, double length_s)
{
    const double start_s = whole->job.set->start_s;
    snprintf(whole->period, sizeof whole->period, "%.6g–%.6g s", start_s,
             round_to(start_s + length_s, 1e3));
}

static bool take_matrices(average *whole, bc_error *error)
{
    imaging *job = &whole->job;
    const mapping *map = &job->map;
    snprintf(whole->period, sizeof whole->period, "%d given matri%s", map->info.n_bins,
             map->info.n_bins == 1 ? "x" : "ces");
    if (!matrices_give(job->given, &map->config, map->imager, error))
        return false;
    for (int m = 0; m < map->config.n_mics; m++)
        job->channels.verdicts[m].power =
            fmax(job->given->powers[job->microphones.mics.channels[m]], 0);
    return true;
}

bool average_hear(average *whole, bc_error *error)
{
    imaging *job = &whole->job;
    if (job->given)
        return take_matrices(whole, error);
    player_state heard = player_look(job->place);
    for (; !heard.has_ended; heard = player_look(job->place))
        if (!session_proceed(job->session, "reading", heard.share, heard.time_s, error) ||
            imaging_listen(job, STRETCH_FRAMES, error) < 0)
            return false;
    if (heard.dropped_s > 0)
        notice_set(&whole->of_loss, NOTICE_DROPPED_SOUND, "%.3f s of sound were dropped",
                   heard.dropped_s);
    name_period(whole, heard.time_s);
    return imaging_check_length(job, heard.position, error);
}

/* The blocks' mean power over that of all the samples. Both are of the steps between samples, which
 * leaves out offsets and drift. */
static double find_heard_share(const imaging *job, const float *spectra)
{
    const rig *r = &job->microphones;
    const int block = job->map.config.block, n_bins = block / 2 + 1;
    double in_blocks = 0, in_all = 0;
    for (int k = 0; k < n_bins; k++) {
        double power = 0;
        for (size_t m = 0; m < (size_t)job->map.info.n_mics; m++)
            power += spectra[m * n_bins + k];
        in_blocks += power * pow(2 * sin(M_PI * k / block), 2);
    }
    for (int m = 0; m < r->mics.array.n_mics; m++)
        in_all += r->gains[m] * r->gains[m] *
                  health_step_power(job->channels.samples, r->mics.channels[m]);
    return in_blocks / in_all;
}

static bool check_span(average *whole, bc_error *error)
{
    imaging *job = &whole->job;
    const bc_config *config = &job->map.config;
    const float *spectra = bc_imager_spectrum(job->map.imager, error);
    if (!spectra)
        return false;
    const player_state heard = player_look(job->place);
    const double tail_s = (double)(job->map.info.n_frames_after) / config->rate_hz;
    const double heard_share = find_heard_share(job, spectra);
    if (tail_s > shown_tail_share * heard.time_s)
        name_period(whole, heard.time_s - tail_s);
    notice unused = {0};
    if (tail_s > noticed_tail_share * heard.time_s)
        notice_set(&unused, NOTICE_UNUSED_SOUND,
                   "the last %.3g s, %.0f %% of the sound, fill no block and are not used; give a "
                   "shorter --block, or more --overlap",
                   tail_s, 100 * tail_s / heard.time_s);
    else if (heard_share < least_heard_share && job->map.info.n_blocks > 0)
        notice_set(
            &unused, NOTICE_UNUSED_SOUND,
            "the loudest of the sound lies at its very start or end, or between blocks, where it "
            "hardly counts: levels "
            "read %.0f dB low or more; give a shorter --block, more --overlap, or --window rect",
            fmin(-10 * log10(heard_share), 99));
    mapping_warn(&job->map, &unused);
    return true;
}

static bool check_baseline(imaging *job, bc_error *error)
{
    notice other = {0};
    if (job->steady &&
        !steady_compare(job->steady, &job->map.config, job->map.imager, &other, error))
        return false;
    mapping_warn(&job->map, &other);
    return true;
}

/* What is too costly to look for in every frame of a moving map. */
static bool check_whole(average *whole, bool has_focused, bc_error *error)
{
    imaging *job = &whole->job;
    notice blurred = {0};
    if (!has_focused && focusing_can_move(&job->map.config, &(bc_error){0}) &&
        !depth_check(job->session, &job->map, &blurred, error))
        return false;
    /* A source that is out of focus is outdone by its own lobes, wherever they lie. */
    if (!blurred.code && !outside_look(&whole->around, &job->map, error))
        return false;
    mapping_warn(&job->map, &blurred);
    if (!check_baseline(job, error))
        return false;
    return job->given || (check_span(whole, error) && evidence_check_pickup(job, error));
}

bool average_make(average *whole, bc_error *error)
{
    imaging *job = &whole->job;
    mapping *map = &job->map;
    const bool has_focused = job->set->distance.is_auto;
    if (!average_hear(whole, error) || !imaging_screen(job, error) || !imaging_focus(job, error) ||
        !session_proceed(job->session, "mapping", NAN, 0, error) || !imaging_update(job, error) ||
        !check_whole(whole, has_focused, error))
        return false;
    mapping_warn(map, &whole->of_loss);
    session_tell_new(job->session, &map->notices);
    if (!job->given && map->info.n_blocks == 0)
        return FAIL(error, BC_ERROR_INPUT,
                    "every block of %s holds a sample that cannot be used; leave its channel out "
                    "with --exclude",
                    job->name);
    return true;
}

void average_release(average *whole)
{
    outside_end(&whole->around);
    imaging_release(&whole->job);
}

void average_close(average *whole)
{
    outside_end(&whole->around);
    imaging_close(&whole->job);
}
