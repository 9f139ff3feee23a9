/* beamcam map: one map, averaged over the input. */
#include "src/cli/average.h"
#include "src/cli/bands.h"
#include "src/cli/commands.h"
#include "src/cli/report.h"
#include "src/io/export/export.h"

static bool save(imaging *job, scenery *behind, const char *path, const char *period,
                 bc_error *error)
{
    if (!has_extension(path, ".png")) {
        const map_stack stack = {job->imager, 1, bc_imager_map(job->imager, error), &job->unit};
        return stack.maps &&
               (has_extension(path, ".npy") ? export_npy : export_csv)(path, &stack, error);
    }
    picture content = imaging_describe(job, period);
    scenery_lay_under(behind, job, &content);
    canvas *sheet = canvas_create(error);
    const bool is_saved =
        sheet && picture_draw(sheet, &content, error) && imaging_save(job, sheet, path, error);
    canvas_destroy(sheet);
    return is_saved;
}

/* The file holds nothing but the matrices, so the way back is printed. */
static bool save_matrices(const imaging *job, const char *path, bc_error *error)
{
    const bc_info *info = &job->info;
    const rig *r = &job->microphones;
    if (!matrices_save(path, &job->config, job->imager, error))
        return false;
    fprintf(stderr, "beamcam: saved %d matri%s; map reads the file with the array and",
            info->n_bins, info->n_bins == 1 ? "x" : "ces");
    for (int m = 0, n_left_out = 0; m < job->config.n_mics; m++)
        if (r->gains[m] == 0)
            fprintf(stderr, "%s%d", n_left_out++ ? "," : " --exclude ", m + 1);
    if (info->n_bins > 1)
        fprintf(stderr, " --band %.0f:%.0f", floor(info->frequencies_hz[0]),
                floor(info->frequencies_hz[info->n_bins - 1] + 1));
    else
        fprintf(stderr, " --band line:%g", info->frequencies_hz[0]);
    fprintf(stderr, "%s --frequencies ", rig_is_calibrated(r) ? " --gain 1" : "");
    for (int bin = 0; bin < info->n_bins; bin++)
        if (job->given || bin == 0 || bin == info->n_bins - 1)
            fprintf(stderr, "%s%.12g",
                    bin == 0     ? ""
                    : job->given ? ","
                                 : ":",
                    info->frequencies_hz[bin]);
    fputc('\n', stderr);
    return true;
}

static bool make_map(imaging *job, scenery *behind, bc_error *error)
{
    const options *opts = job->opts;
    average whole;
    series list = {0};
    if ((opts->bands && !series_choose(&list, job, opts->bands == 1 ? 1 : 3, error)) ||
        !scenery_open(behind, job, 30, error))
        return false;
    if (!average_make(job, &whole, error) ||
        (opts->csm_output && !save_matrices(job, opts->csm_output, error)))
        return false;
    report_warning(list.warning);
    imaging_warn(job, list.warning);
    if (opts->bands)
        return bands_make(job, &list, behind, whole.period, error);
    for (int i = 0; i < opts->n_outputs; i++)
        if (!save(job, behind, opts->outputs[i], whole.period, error))
            return false;
    if (opts->is_json)
        return report_print_json(report_json(job), error);
    report_summary(stdout, job, whole.period);
    report_table(job);
    return true;
}

bool command_map(options *opts, bc_error *error)
{
    if (!options_check_kinds(opts, ".png|.npy|.csv", error))
        return false;
    if (opts->csm_output && !has_extension(opts->csm_output, ".npy"))
        return FAIL(error, BC_ERROR_SETTING, "--save-csm is '%s'; name a .npy file",
                    opts->csm_output);
    imaging *job = imaging_create(opts, error);
    scenery behind = {0};
    const bool is_done = job && make_map(job, &behind, error);
    scenery_close(&behind);
    imaging_destroy(job);
    return is_done;
}
