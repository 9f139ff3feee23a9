#include "src/cli/average.h"

#include "src/cli/progress.h"
#include "src/cli/report.h"

enum { STRETCH_FRAMES = 1 << 13 };

bool average_hear(imaging *job, average *result, bc_error *error)
{
    *result = (average){""};
    if (job->given) {
        snprintf(result->period, sizeof result->period, "%d given matri%s", job->info.n_bins,
                 job->info.n_bins == 1 ? "x" : "ces");
        if (!matrices_give(job->given, &job->config, job->imager, error))
            return false;
        for (int m = 0; m < job->config.n_mics; m++)
            job->channels.verdicts[m].power =
                matrices_find_power(job->given, &job->info, job->microphones.mics.channels[m]);
        return true;
    }
    player_state heard;
    progress bar = progress_start("reading");
    while (heard = player_look(job->place),
           !heard.has_ended && imaging_listen(job, STRETCH_FRAMES, error) >= 0)
        progress_show(&bar, heard.position, heard.end);
    progress_end(&bar);
    if (!heard.has_ended)
        return false;
    if (heard.dropped_s > 0)
        snprintf(result->of_loss, sizeof result->of_loss, "%.3f s of sound were dropped",
                 heard.dropped_s);
    snprintf(result->period, sizeof result->period, "%.6g–%.6g s", job->opts->start_s,
             round(1e3 * (job->opts->start_s + heard.time_s)) / 1e3);
    return imaging_check_length(job, heard.position, error);
}

bool average_make(imaging *job, average *result, bc_error *error)
{
    if (!average_hear(job, result, error) || !imaging_screen(job, error) ||
        !imaging_focus(job, error) || !survey_outside(job, result->of_outside, error) ||
        !imaging_update(job, error))
        return false;
    imaging_warn(job, job->peak_power > 0 ? result->of_outside : "");
    imaging_warn(job, result->of_loss);
    for (const char *const *warning = job->warnings; *warning; warning++)
        report_warning(*warning);
    return job->given || job->info.n_blocks > 0 ||
           FAIL(error, BC_ERROR_INPUT,
                "every block of %s holds a sample that cannot be used; leave its channel out with "
                "--exclude",
                job->name);
}
