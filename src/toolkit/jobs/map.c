/* map: one map, averaged over the input; or one for each band of a series. */
#include "display/draw/figure.h"
#include "display/draw/sheet.h"
#include "src/io/export/export.h"
#include "src/io/export/matrix_output.h"
#include "src/io/export/vti.h"
#include "src/toolkit/jobs/bands.h"
#include "src/toolkit/maps/finding.h"
#include "src/toolkit/maps/report.h"

typedef struct {
    average whole;
    scenery behind;
    region_levels levels;
    band_results bands;
    finding_spectrum spectrum;
    double clock_s;
} map_job;

/* The options with which `map` reads the saved matrices, beside the array. */
static void write_way_back(const imaging *job, FILE *file)
{
    const bc_info *info = &job->map.info;
    const rig *r = &job->microphones;
    const double *frequencies_hz = info->frequencies_hz;
    const int last = info->n_bins - 1;
    for (int m = 0, n_left_out = 0; m < job->map.config.n_mics; m++)
        if (r->gains[m] == 0)
            fprintf(file, "%s%d", n_left_out++ ? "," : " --exclude ", m + 1);
    if (last > 0)
        fprintf(file, " --band %.0f:%.0f", floor(frequencies_hz[0]),
                floor(frequencies_hz[last] + 1));
    else
        fprintf(file, " --band line:%g", frequencies_hz[0]);
    fprintf(file, "%s --frequencies %.12g", rig_is_calibrated(r) ? " --gain 1" : "",
            frequencies_hz[0]);
    for (int bin = 1; bin <= last; bin++)
        if (job->given || bin == last)
            fprintf(file, "%c%.12g", job->given ? ',' : ':', frequencies_hz[bin]);
}

/* The file holds nothing but the matrices, so the user is told the rest. */
static bool save_matrices(const imaging *job, bc_error *error)
{
    const mapping *map = &job->map;
    char *way_back = NULL;
    size_t size;
    FILE *text = open_memstream(&way_back, &size);
    if (!text)
        return FAIL_MEMORY(error);
    write_way_back(job, text);
    fclose(text);
    const bool is_saved = matrix_output_save(&job->session->out, job->set->csm_output, &map->config,
                                             map->imager, error);
    if (is_saved && way_back)
        session_say(job->session, "saved %d matri%s; map reads the file with the array and%s",
                    map->info.n_bins, map->info.n_bins == 1 ? "x" : "ces", way_back);
    free(way_back);
    return is_saved;
}

static bool measure_regions(map_job *self, const series *wanted, bc_error *error)
{
    imaging *job = &self->whole.job;
    const int n_bins = job->map.info.n_bins;
    const series one_band = {1, {{.n_bins = n_bins}}};
    if (!regions_measure(&self->levels, job, wanted->n_bands > 0 ? wanted : &one_band, error))
        return false;
    regions_give(&self->levels, &job->map, 0, n_bins);
    return true;
}

static bool check_outputs(const imaging *job, bc_error *error)
{
    const text_list *outputs = &job->set->outputs;
    for (int i = 0; i < outputs->count; i++)
        if (has_extension(outputs->items[i], ".vti"))
            return vti_check(&job->map.info, error);
    return true;
}

static bool run(void *state, bc_session *session, bc_error *error)
{
    map_job *self = state;
    imaging *job = &self->whole.job;
    const settings *set = &session->used;
    if (!outputs_check_kinds(set, PICTURE_FORMATS "|.npy|.csv|.vti", error) ||
        !regions_name(&self->levels, set, error))
        return false;
    if (set->csm_output && !has_extension(set->csm_output, ".npy"))
        return FAIL(error, BC_ERROR_SETTING, "--save-csm is '%s'; name a .npy file",
                    set->csm_output);
    if (!imaging_open(job, session, error) || !check_outputs(job, error) ||
        !imaging_start(job, error) || !regions_check_view(job, error) ||
        !mapping_read_outline(&job->map, set, error))
        return false;
    series wanted = {0};
    if (set->bands && !series_choose(&wanted, job, set->bands == 1 ? 1 : 3, error))
        return false;
    if (!scenery_open(&self->behind, job, 0, DEFAULT_FPS, error) ||
        !average_make(&self->whole, error))
        return false;
    if (!mapping_keep(&job->map, error) || !measure_regions(self, &wanted, error))
        return false;
    self->clock_s = finding_find_clock(job);
    if (!finding_measure(&self->spectrum, job, error))
        return false;
    if (set->csm_output && !save_matrices(job, error))
        return false;
    if (set->camera || !self->behind.over) {
        mapping_warn(&job->map, &self->behind.warning);
        session_tell(session, &self->behind.warning);
    }
    mapping_warn(&job->map, &wanted.warning);
    session_tell(session, &wanted.warning);
    if (set->bands &&
        !bands_make(&self->bands, &self->whole, &wanted, &self->levels, &self->behind, error))
        return false;
    mapping_publish(&job->map, self->whole.period)->bands = set->bands ? self->bands.list : NULL;
    scenery_stop(&self->behind);
    average_release(&self->whole);
    return session_save_outputs(session, error);
}

static void end(void *state)
{
    map_job *self = state;
    bands_end(&self->bands);
    regions_end(&self->levels);
    scenery_close(&self->behind);
    average_close(&self->whole);
}

static bool draw(void *state, canvas *sheet, char description[DESCRIPTION_SIZE], bc_error *error)
{
    map_job *self = state;
    imaging *job = &self->whole.job;
    if (self->bands.count > 0) {
        const map_sheet content = {settings_title(job->set, job->title),
                                   mapping_caption(&job->map, self->whole.period, false),
                                   mapping_list_drawn(&job->map, job->set), self->bands.count,
                                   self->bands.tiles};
        imaging_describe(job, description);
        return sheet_draw(sheet, &content, error);
    }
    picture content = mapping_describe(&job->map, job->set, job->title, self->whole.period);
    scenery_lay_under(&self->behind, job->set, &content);
    imaging_describe(job, description);
    return figure_draw(sheet, &content, error);
}

static bool describe_finding(void *state, char **text, bc_error *error)
{
    map_job *self = state;
    imaging *job = &self->whole.job;
    const picture content = mapping_describe(&job->map, job->set, job->title, self->whole.period);
    const finding_facts facts = {&content, &self->spectrum, job->set->start_s, self->clock_s,
                                 self->bands.count == 0};
    *text = finding_write(job, &facts, error);
    return *text != NULL;
}

static const float *find_power(void *state, bc_error *error)
{
    map_job *self = state;
    return self->bands.count > 0 ? self->bands.powers : imaging_power(&self->whole.job, error);
}

static bool write_csv(const imaging *job, const map_stack *stack, FILE *file, bc_error *error)
{
    enum { STRETCH = 1024 };
    const int n_pixels = job->map.info.n_pixels;
    for (int index = 0; index < stack->n_maps; index++)
        for (int first = 0; first < n_pixels; first += STRETCH) {
            if (!session_proceed(job->session, "writing",
                                 (index + (double)first / n_pixels) / stack->n_maps, 0, error))
                return false;
            export_csv_lines(file, stack, index, first, STRETCH);
        }
    return true;
}

static bool write_data(void *state, const char *format, FILE *file, bc_error *error)
{
    const map_job *self = state;
    const mapping *map = &self->whole.job.map;
    const band_results *bands = &self->bands;
    if (has_extension(format, ".json"))
        return report_write(report_map(map, self->whole.job.set->csm_output), file, error);
    map_stack stack = {&map->info, 1, find_power(state, error), &map->unit};
    if (!stack.maps)
        return false;
    if (bands->count > 0)
        stack = (map_stack){&map->info, bands->count, stack.maps, bands->units, bands->nominal_hz};
    if (has_extension(format, ".csv"))
        return write_csv(&self->whole.job, &stack, file, error);
    if (has_extension(format, ".npy"))
        export_npy(file, &stack);
    else if (vti_check(&map->info, error))
        vti_write(file, &stack);
    else
        return false;
    return true;
}

const bc_map *bc_session_map(bc_session *session, bc_error *error)
{
    static const job_kind kind = {MAP,
                                  sizeof(map_job),
                                  run,
                                  .end = end,
                                  .formats = PICTURE_FORMATS "|.npy|.csv|.vti|.json",
                                  .draw = draw,
                                  .describe = describe_finding,
                                  .write = write_data,
                                  .power = find_power};
    const map_job *self = session_run(session, &kind, error);
    return self ? &self->whole.job.map.result : NULL;
}
