/* beamcam map: one map, averaged over the input. */
#include "src/cli/commands.h"
#include "src/cli/report.h"
#include "src/cli/survey.h"
#include "src/io/export.h"

static bool save_picture(imaging *job, const char *path, const char *period, bc_error *error)
{
    const picture content = imaging_describe(job, period);
    canvas *sheet = canvas_create(error);
    const bool is_saved =
        sheet && picture_draw(sheet, &content, error) && imaging_save(job, sheet, path, error);
    canvas_destroy(sheet);
    return is_saved;
}

static bool save(imaging *job, const char *path, const char *period, bc_error *error)
{
    if (has_extension(path, ".npy"))
        return export_npy(path, job->imager, error);
    if (has_extension(path, ".csv"))
        return export_csv(path, job->imager, job->unit, error);
    return save_picture(job, path, period, error);
}

static bool make_map(imaging *job, bc_error *error)
{
    const options *opts = job->opts;
    bc_spot outside;
    char warning_of_outside[256];
    player_state heard;
    while (heard = player_look(job->place), !heard.has_ended)
        if (imaging_listen(job, INT64_MAX, error) < 0)
            return false;
    if (!imaging_check_length(job, heard.position, error) ||
        !survey_outside(job, &outside, error) || !imaging_update(job, error))
        return false;
    survey_warn(job, &outside, warning_of_outside, sizeof warning_of_outside);
    char warning_of_loss[64];
    snprintf(warning_of_loss, sizeof warning_of_loss, "%.3f s of sound were dropped",
             heard.dropped_s);
    imaging_warn(job, heard.dropped_s > 0 ? warning_of_loss : "");
    for (const char *const *warning = job->warnings; *warning; warning++)
        report_warning(*warning);
    if (job->info.n_blocks == 0)
        return FAIL(error, BC_ERROR_INPUT,
                    "every block of %s holds a sample that cannot be used; leave its channel out "
                    "with --exclude",
                    opts->input);
    char period[64];
    snprintf(period, sizeof period, "%.6g–%.6g s", opts->start_s,
             round(1e3 * (opts->start_s + heard.time_s)) / 1e3);
    for (int i = 0; i < opts->n_outputs; i++)
        if (!save(job, opts->outputs[i], period, error))
            return false;
    if (opts->is_json)
        return report_print_json(report_json(job), error);
    report_table(job, period);
    return true;
}

bool command_map(options *opts, bc_error *error)
{
    for (int i = 0; i < opts->n_outputs; i++) {
        const char *path = opts->outputs[i];
        if (!has_extension(path, ".png") && !has_extension(path, ".npy") &&
            !has_extension(path, ".csv"))
            return FAIL(error, BC_ERROR_SETTING, "-o is '%s'; map writes .png, .npy and .csv files",
                        path);
    }
    if (opts->input && sound_is_card(opts->input) && isinf(opts->duration_s))
        return FAIL(error, BC_ERROR_SETTING,
                    "%s never ends; say how long to listen, such as --duration 2", opts->input);
    imaging *job = imaging_create(opts, error);
    const bool is_done = job && make_map(job, error);
    imaging_destroy(job);
    return is_done;
}
