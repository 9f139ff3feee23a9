/* beamcam spectrum: the level of each region and point against frequency, as CSV and as a plot. */
#include "display/draw/plot.h"
#include "src/cli/areas.h"
#include "src/cli/average.h"
#include "src/cli/commands.h"
#include "src/cli/report.h"
#include "src/cli/series.h"
#include "src/io/export/export.h"
#include "src/io/export/output.h"

#include <stdlib.h>
#include <string.h>

enum { NAME_SIZE = 128 };

typedef struct {
    imaging *job;
    average whole;
    series thirds; /* with no bands, rows are lines */
    int n_rows;
    double frequencies_hz[BC_MAX_BINS], powers[BC_MAX_BINS];
    double *levels_db; /* [n_areas][n_rows] */
    char names[MAX_AREAS][NAME_SIZE];
    plot_curve curves[MAX_AREAS];
    char of_cut[256];
} table;

static bool name_columns(table *t, const options *opts, bc_error *error)
{
    int counts[2] = {0};
    for (int i = 0; i < opts->n_areas; i++) {
        const area *part = &opts->areas[i];
        if (part->name_length >= NAME_SIZE)
            return FAIL(error, BC_ERROR_SETTING, "a name has %d bytes; keep it under %d",
                        part->name_length, NAME_SIZE);
        snprintf(t->names[i], NAME_SIZE, "%s_%d", part->is_point ? "point" : "region",
                 ++counts[part->is_point]);
        if (part->name_length > 0)
            snprintf(t->names[i], NAME_SIZE, "%.*s", part->name_length, part->text);
        for (int before = 0; before < i; before++)
            if (strcmp(t->names[before], t->names[i]) == 0)
                return FAIL(error, BC_ERROR_SETTING,
                            "two columns are called '%s'; give each its own name", t->names[i]);
    }
    return true;
}

/* Negative powers, which delay and sum allows, become 0 only after a band's sum. */
static bool measure(table *t, int index, bc_error *error)
{
    imaging *job = t->job;
    const area *part = &job->opts->areas[index];
    bc_region region;
    bool is_cut;
    if (!area_find_pixels(part, &job->info, &region, &is_cut, error) ||
        !bc_imager_region(job->imager, &region, job->info.n_bins, t->powers, error))
        return false;
    if (is_cut) {
        snprintf(t->of_cut, sizeof t->of_cut,
                 "'%.100s' reaches outside the view, and only its part inside counts; widen --fov "
                 "or --plane",
                 part->text);
        report_warning(t->of_cut);
    }
    double *levels_db = t->levels_db + (size_t)index * t->n_rows, total = 0;
    for (int row = 0; row < t->n_rows; row++) {
        const series_band band = t->thirds.n_bands
                                     ? t->thirds.bands[row]
                                     : (series_band){job->info.frequencies_hz[row], {0}, row, 1};
        double power = 0;
        for (int bin = band.first_bin; bin < band.first_bin + band.n_bins; bin++)
            power += t->powers[bin];
        total += power;
        t->frequencies_hz[row] = band.nominal_hz;
        levels_db[row] = level_from_power(job->unit, fmax(power, 0));
    }
    t->curves[index] =
        (plot_curve){t->names[index], levels_db, level_from_power(job->unit, fmax(total, 0))};
    return true;
}

static void write_csv(const table *t, FILE *file)
{
    const int n_areas = t->job->opts->n_areas;
    fputs("frequency_hz", file);
    for (int i = 0; i < n_areas; i++) {
        fputc(',', file);
        export_csv_text(file, t->names[i]);
    }
    for (int row = 0; row < t->n_rows; row++) {
        fprintf(file, "\n%.10g", t->frequencies_hz[row]);
        for (int i = 0; i < n_areas; i++)
            if (isfinite(t->curves[i].levels_db[row]))
                fprintf(file, ",%.2f", t->curves[i].levels_db[row]);
            else
                fputc(',', file);
    }
    fputc('\n', file);
}

static bool save(table *t, const char *path, bc_error *error)
{
    imaging *job = t->job;
    output out;
    if (has_extension(path, ".csv"))
        return output_open(&out, path, error) &&
               (write_csv(t, out.file), output_close(&out, true, error));
    char level_name[64];
    snprintf(level_name, sizeof level_name, "%s%s in each %s", job->unit.name,
             job->config.weighting == BC_WEIGHTING_A   ? " (A)"
             : job->config.weighting == BC_WEIGHTING_C ? " (C)"
                                                       : "",
             t->thirds.n_bands ? "third octave" : "line");
    job->peak_power = 0;
    const picture of_map = imaging_describe(job, t->whole.period);
    const plot content = {of_map.title,      of_map.caption,        job->warnings,
                          level_name,        t->thirds.n_bands > 0, t->n_rows,
                          t->frequencies_hz, job->opts->n_areas,    t->curves};
    canvas *sheet = canvas_create(error);
    const bool is_saved =
        sheet && plot_draw(sheet, &content, error) && imaging_save(job, sheet, path, error);
    canvas_destroy(sheet);
    return is_saved;
}

static bool make_table(table *t, options *opts, bc_error *error)
{
    imaging *job = t->job = name_columns(t, opts, error) ? imaging_create(opts, error) : NULL;
    if (!job || (opts->resolution && !series_choose(&t->thirds, job, 1, error)))
        return false;
    /* Before the long work, wherever the view is known by now. */
    for (int i = 0; i < opts->n_areas && !opts->finds_distance; i++)
        if (!area_find_pixels(&opts->areas[i], &job->info, &(bc_region){0}, &(bool){false}, error))
            return false;
    t->n_rows = opts->resolution ? t->thirds.n_bands : job->info.n_bins;
    t->levels_db = malloc(sizeof *t->levels_db * opts->n_areas * t->n_rows);
    if (!(t->levels_db ? average_make(job, &t->whole, error) : FAIL_MEMORY(error)))
        return false;
    report_warning(t->thirds.warning);
    for (int i = 0; i < opts->n_areas; i++)
        if (!measure(t, i, error))
            return false;
    imaging_warn(job, t->thirds.warning);
    imaging_warn(job, t->of_cut);
    for (int i = 0; i < opts->n_outputs; i++)
        if (!save(t, opts->outputs[i], error))
            return false;
    fprintf(stderr, "beamcam: %s, ", job->unit.name);
    report_summary(stderr, job, t->whole.period);
    write_csv(t, stdout);
    return true;
}

bool command_spectrum(options *opts, bc_error *error)
{
    if (opts->n_areas == 0)
        return FAIL(
            error, BC_ERROR_SETTING,
            "spectrum needs a place, such as --region fan=0.1:0.4,-0.2:0.1 or --at 10,5deg");
    if (imaging_has_ratios(&opts->config))
        return FAIL(error, BC_ERROR_SETTING,
                    "%s gives ratios and no levels; for a spectrum, use %s",
                    opts->config.method == BC_METHOD_MUSIC ? "--method music" : "--weighting phat",
                    opts->config.method == BC_METHOD_MUSIC ? "--method das or clean-sc"
                                                           : "--weighting none");
    if (!options_check_kinds(opts, ".png|.csv", error))
        return false;
    table *t = calloc(1, sizeof *t);
    if (!t)
        return FAIL_MEMORY(error);
    const bool is_done = make_table(t, opts, error);
    imaging_destroy(t->job);
    free(t->levels_db);
    free(t);
    return is_done;
}
