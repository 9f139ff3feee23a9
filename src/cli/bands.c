#include "src/cli/bands.h"

#include "display/draw/sheet.h"
#include "src/cli/progress.h"
#include "src/cli/report.h"
#include "src/cli/survey.h"
#include "src/io/export/export.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

enum { MARKED_PEAKS = 8, MAX_TEXTS = MAX_KINDS + N_FINDINGS };

typedef struct {
    imaging *job;
    const series *list;
    scenery *behind;
    size_t n_pixels;
    int64_t n_blocks;
    float *matrices, *maps;
    uint32_t *layers;
    json_t *report;
    double nominal_hz[SERIES_MAX_BANDS];
    level_unit units[SERIES_MAX_BANDS];
    picture tiles[SERIES_MAX_BANDS];
    bc_spot peaks[SERIES_MAX_BANDS][MARKED_PEAKS];
    char titles[SERIES_MAX_BANDS][32], caption[sizeof((imaging){0}.caption)];
    warning_kinds warned;
    char of_outside[SURVEY_WARNING_SIZE];
    int n_warnings;
    const char *warnings[MAX_TEXTS + 1];
    char texts[MAX_TEXTS][CHANNEL_WARNING_SIZE]; /* no other kind is as long */
} book;

/* Those of a band are given where their kind is new. */
static void gather_warnings(book *b, const char *band)
{
    for (const char *const *warning = b->job->warnings; *warning; warning++) {
        if (b->n_warnings == MAX_TEXTS || !report_is_new(&b->warned, &b->job->channels, *warning))
            continue;
        const int index = b->n_warnings++;
        snprintf(b->texts[index], sizeof *b->texts, "%s%s%s%s", *band ? "at " : "", band,
                 *band ? ", " : "", *warning);
        b->warnings[index] = b->texts[index];
        if (*band)
            report_warning(b->texts[index]);
    }
}

static bool map_band(book *b, const series_band *band, bc_error *error)
{
    imaging *job = b->job;
    const size_t bin_size = (size_t)2 * job->info.n_mics * job->info.n_mics;
    memcpy(job->opts->config.band_hz, band->edges_hz, sizeof band->edges_hz);
    return imaging_reconfigure(job, error) &&
           bc_imager_set_csm(job->imager, band->n_bins, b->matrices + band->first_bin * bin_size,
                             b->n_blocks, error) &&
           survey_outside(job, b->of_outside, error) && imaging_update(job, error);
}

static bool keep_band(book *b, int index, bc_error *error)
{
    imaging *job = b->job;
    const series_band *band = &b->list->bands[index];
    const float *map = bc_imager_map(job->imager, error);
    if (!map)
        return false;
    memcpy(b->maps + index * b->n_pixels, map, b->n_pixels * sizeof *map);
    b->nominal_hz[index] = band->nominal_hz;
    b->units[index] = job->unit;
    const bool is_high = band->nominal_hz >= 1000;
    snprintf(b->titles[index], sizeof *b->titles, "%g %s", band->nominal_hz / (is_high ? 1000 : 1),
             is_high ? "kHz" : "Hz");
    imaging_warn(job, job->peak_power > 0 ? b->of_outside : "");
    gather_warnings(b, b->titles[index]);
    picture *tile = &b->tiles[index];
    *tile = imaging_describe(job, "");
    scenery_lay_under(b->behind, job, tile);
    tile->title = b->titles[index];
    tile->remark =
        *tile->remark || !*b->of_outside ? tile->remark : "may be ghosts from outside the view";
    tile->n_peaks = tile->n_peaks < MARKED_PEAKS ? tile->n_peaks : MARKED_PEAKS;
    tile->peaks = memcpy(b->peaks[index], tile->peaks, tile->n_peaks * sizeof *tile->peaks);
    if (tile->layer)
        tile->layer =
            memcpy(b->layers + index * b->n_pixels, tile->layer, b->n_pixels * sizeof *b->layers);
    json_t *entry = json_pack("{sf s[ff] so so}", "frequency_hz", band->nominal_hz, "band_hz",
                              band->edges_hz[0], band->edges_hz[1], "warnings",
                              report_warnings(job->warnings), "peaks", report_peaks(job));
    return (json_array_append_new(json_object_get(b->report, "bands"), entry) == 0 &&
            json_array_append_new(json_object_get(b->report, "frequencies_hz"),
                                  json_real(band->nominal_hz)) == 0) ||
           FAIL_MEMORY(error);
}

static bool save(book *b, const char *path, bc_error *error)
{
    imaging *job = b->job;
    const map_stack stack = {job->imager, b->list->n_bands, b->maps, b->units, b->nominal_hz};
    if (!has_extension(path, ".png"))
        return (has_extension(path, ".npy") ? export_npy : export_csv)(path, &stack, error);
    memcpy(job->caption, b->caption, sizeof b->caption);
    const map_sheet content = {imaging_title(job), b->caption, b->warnings, b->list->n_bands,
                               b->tiles};
    canvas *paper = canvas_create(error);
    const bool is_saved =
        paper && sheet_draw(paper, &content, error) && imaging_save(job, paper, path, error);
    canvas_destroy(paper);
    return is_saved;
}

static void print_table(const book *b)
{
    report_heading("     band", b->units[0]);
    for (int i = 0; i < b->list->n_bands; i++) {
        for (int p = 0; p < b->tiles[i].n_peaks; p++) {
            printf("%9s", p == 0 ? b->titles[i] : "");
            report_row(&b->peaks[i][p], b->units[i]);
        }
        if (b->tiles[i].n_peaks == 0)
            printf("%9s  no peak\n", b->titles[i]);
    }
}

static bool fill(book *b, const char *period, bc_error *error)
{
    imaging *job = b->job;
    const options *opts = job->opts;
    if (!bc_imager_csm(job->imager, job->info.n_bins, b->matrices, error))
        return false;
    gather_warnings(b, "");
    if (!opts->is_json)
        report_summary(stdout, job, period);
    job->peak_power = 0;
    snprintf(b->caption, sizeof b->caption, "%s", imaging_describe(job, period).caption);
    progress bar = progress_start("mapping the bands");
    bool is_made = true;
    for (int i = 0; is_made && i < b->list->n_bands; i++) {
        is_made = map_band(b, &b->list->bands[i], error) && keep_band(b, i, error);
        progress_show(&bar, i + 1, b->list->n_bands);
    }
    progress_end(&bar);
    for (int i = 0; is_made && i < opts->n_outputs; i++)
        is_made = save(b, opts->outputs[i], error);
    if (is_made && !opts->is_json)
        print_table(b);
    return is_made &&
           (!opts->is_json ||
            ((json_object_set_new(b->report, "warnings", report_warnings(b->warnings)) == 0 ||
              FAIL_MEMORY(error)) &&
             report_print_json(json_incref(b->report), error)));
}

bool bands_make(imaging *job, series *list, scenery *behind, const char *period, bc_error *error)
{
    const bc_info *info = &job->info;
    int n_kept = 0;
    for (int i = 0; i < list->n_bands; i++)
        if (list->bands[i].n_bins > 0)
            list->bands[n_kept++] = list->bands[i];
    list->n_bands = n_kept;
    assert(n_kept > 0);
    book *b = calloc(1, sizeof *b);
    if (!b)
        return FAIL_MEMORY(error);
    b->job = job, b->list = list, b->behind = behind, b->n_blocks = info->n_blocks;
    b->n_pixels = (size_t)info->width * info->height;
    b->matrices = malloc(sizeof(float[2]) * info->n_bins * info->n_mics * info->n_mics);
    b->maps = malloc(sizeof *b->maps * list->n_bands * b->n_pixels);
    b->layers = malloc(sizeof *b->layers * list->n_bands * b->n_pixels);
    b->report = report_json(job);
    const bool has_memory = b->matrices && b->maps && b->layers &&
                            json_object_set_new(b->report, "frequencies_hz", json_array()) == 0 &&
                            json_object_set_new(b->report, "bands", json_array()) == 0;
    const bool is_done = has_memory ? fill(b, period, error) : FAIL_MEMORY(error);
    json_decref(b->report);
    free(b->matrices);
    free(b->maps);
    free(b->layers);
    free(b);
    return is_done;
}
