#include "src/toolkit/maps/average.h"

enum { STRETCH_FRAMES = 1 << 13 };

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
            matrices_find_power(job->given, &map->info, job->microphones.mics.channels[m]);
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
    snprintf(whole->period, sizeof whole->period, "%.6g–%.6g s", job->set->start_s,
             round_to(job->set->start_s + heard.time_s, 1e3));
    return imaging_check_length(job, heard.position, error);
}

bool average_make(average *whole, bc_error *error)
{
    imaging *job = &whole->job;
    mapping *map = &job->map;
    if (!average_hear(whole, error) || !imaging_screen(job, error) || !imaging_focus(job, error) ||
        !imaging_update(job, error) || !outside_look(&whole->around, map, error))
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

void average_close(average *whole)
{
    outside_end(&whole->around);
    imaging_close(&whole->job);
}
