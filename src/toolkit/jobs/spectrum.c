/* spectrum: the level of each region and point against frequency, as CSV and as a plot. */
#include "display/draw/plot.h"
#include "src/io/export/export.h"
#include "src/toolkit/maps/areas.h"
#include "src/toolkit/maps/average.h"
#include "src/toolkit/maps/leakage.h"
#include "src/toolkit/maps/series.h"

#include <string.h>

enum { NAME_SIZE = 128 };
/* Of a place's own power: side lobes that bring so much change its level by about 2 dB. */
static const double max_leaked_share = 0.5;

typedef struct {
    average whole;
    series thirds; /* with no bands, rows are lines */
    int n_rows;
    double frequencies_hz[BC_MAX_BINS], powers[BC_MAX_BINS], leaked[BC_MAX_BINS];
    leakage lobes;
    double *levels_db; /* [n_areas][n_rows] */
    char names[MAX_AREAS][NAME_SIZE];
    plot_curve curves[MAX_AREAS];
    const char *name_list[MAX_AREAS];
    notice of_cut, of_lobes;
    bc_spectrum result;
} table;

static bool name_columns(table *t, const settings *set, bc_error *error)
{
    int counts[2] = {0};
    for (int i = 0; i < set->areas.count; i++) {
        const area *part = &set->areas.items[i];
        if (part->name_length >= NAME_SIZE)
            return FAIL(error, BC_ERROR_SETTING, "a name has %d bytes; keep it under %d",
                        part->name_length, NAME_SIZE);
        snprintf(t->names[i], NAME_SIZE, "%s_%d", part->is_point ? "point" : "region",
                 ++counts[part->is_point]);
        if (part->name_length > 0)
            snprintf(t->names[i], NAME_SIZE, "%.*s", part->name_length, part->text);
        t->name_list[i] = t->names[i];
        for (int before = 0; before < i; before++)
            if (strcmp(t->names[before], t->names[i]) == 0)
                return FAIL(error, BC_ERROR_SETTING,
                            "two columns are called '%s'; give each its own name", t->names[i]);
    }
    return true;
}

static double sum_row(const table *t, const double *powers, int row)
{
    if (t->thirds.n_bands == 0)
        return powers[row];
    const series_band *band = &t->thirds.bands[row];
    double sum = 0;
    for (int bin = band->first_bin; bin < band->first_bin + band->n_bins; bin++)
        sum += powers[bin];
    return sum;
}

static bool check_lobes(table *t, int index, const bc_region *region, bc_error *error)
{
    imaging *job = &t->whole.job;
    if (!leakage_find(&t->lobes, &job->map, region, t->leaked, error))
        return false;
    double leaked = 0, own = 0;
    for (int row = 0; row < t->n_rows; row++) {
        leaked += fabs(sum_row(t, t->leaked, row));
        own += fabs(sum_row(t, t->powers, row) - sum_row(t, t->leaked, row));
    }
    if (leaked <= max_leaked_share * own)
        return true;
    notice_set(&t->of_lobes, NOTICE_SIDE_LOBES,
               "the side lobes of a louder source decide the level of '%.100s', which may read "
               "high, low or "
               "empty; --method clean-sc takes them away",
               t->names[index]);
    notice_set_remedy(&t->of_lobes, "--method clean-sc");
    session_tell(job->session, &t->of_lobes);
    return true;
}

/* Negative powers, which delay and sum allows, become 0 only after a band's sum. */
static bool measure(table *t, int index, bc_error *error)
{
    imaging *job = &t->whole.job;
    const area *part = &job->set->areas.items[index];
    bc_region region;
    bool is_cut;
    if (!area_find_pixels(part, &job->map.info, &region, &is_cut, error) ||
        !bc_imager_region(job->map.imager, &region, job->map.info.n_bins, t->powers, error))
        return false;
    if (is_cut) {
        notice_set(
            &t->of_cut, NOTICE_REGION_CUT,
            "'%.100s' reaches outside the view, and only its part inside counts; widen --fov "
            "or --plane",
            part->text);
        session_tell(job->session, &t->of_cut);
    }
    double *levels_db = t->levels_db + (size_t)index * t->n_rows, total = 0;
    for (int row = 0; row < t->n_rows; row++) {
        const double power = sum_row(t, t->powers, row);
        total += power;
        t->frequencies_hz[row] =
            t->thirds.n_bands ? t->thirds.bands[row].nominal_hz : job->map.info.frequencies_hz[row];
        levels_db[row] = level_from_power(job->map.unit, fmax(power, 0));
    }
    t->curves[index] =
        (plot_curve){t->names[index], levels_db, level_from_power(job->map.unit, fmax(total, 0))};
    return check_lobes(t, index, &region, error);
}

static bool write_csv(void *state, const char *format, FILE *file, bc_error *error)
{
    (void)format, (void)error;
    const table *t = state;
    const int n_areas = t->whole.job.set->areas.count;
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
    return true;
}

static bool draw(void *state, canvas *sheet, char description[DESCRIPTION_SIZE], bc_error *error)
{
    table *t = state;
    imaging *job = &t->whole.job;
    char level_name[64];
    snprintf(level_name, sizeof level_name, "%s%s in each %s", job->map.unit.name,
             job->map.config.weighting == BC_WEIGHTING_A   ? " (A)"
             : job->map.config.weighting == BC_WEIGHTING_C ? " (C)"
                                                           : "",
             t->thirds.n_bands ? "third octave" : "line");
    const plot content = {job->title,
                          mapping_caption(&job->map, t->whole.period, false),
                          mapping_list_drawn(&job->map),
                          level_name,
                          t->thirds.n_bands > 0,
                          t->n_rows,
                          t->frequencies_hz,
                          job->set->areas.count,
                          t->curves};
    imaging_describe(job, description);
    return plot_draw(sheet, &content, error);
}

static bool check_request(const settings *set, bc_error *error)
{
    const bc_method_facts *method = bc_method_describe(set->config.method);
    if (set->areas.count == 0)
        return FAIL(
            error, BC_ERROR_SETTING,
            "spectrum needs a place, such as --region fan=0.1:0.4,-0.2:0.1 or --at 10,5deg");
    if (method->gives_ratios)
        return FAIL(
            error, BC_ERROR_SETTING,
            "--method %s gives ratios and no levels; for a spectrum, use --method das or clean-sc",
            method->name);
    if (set->config.weighting == BC_WEIGHTING_PHAT)
        return FAIL(
            error, BC_ERROR_SETTING,
            "--weighting phat gives ratios and no levels; for a spectrum, use --weighting none");
    return outputs_check_kinds(set, ".png|.csv", error);
}

static bool run(void *state, bc_session *session, bc_error *error)
{
    table *t = state;
    imaging *job = &t->whole.job;
    const settings *set = &session->used;
    const int n_areas = set->areas.count;
    if (!check_request(set, error) || !name_columns(t, set, error) ||
        !imaging_open(job, session, error) || !imaging_start(job, error))
        return false;
    if (set->resolution && !series_choose(&t->thirds, job, 1, error))
        return false;
    /* Before the long work, wherever the view is known by now. */
    for (int i = 0; i < n_areas && !set->distance.is_auto; i++)
        if (!area_find_pixels(&set->areas.items[i], &job->map.info, &(bc_region){0}, &(bool){false},
                              error))
            return false;
    t->n_rows = set->resolution ? t->thirds.n_bands : job->map.info.n_bins;
    t->levels_db = allocate(sizeof *t->levels_db * n_areas * t->n_rows, error);
    if (!t->levels_db || !average_make(&t->whole, error) ||
        !leakage_start(&t->lobes, &job->map, error))
        return false;
    session_tell(session, &t->thirds.warning);
    for (int i = 0; i < n_areas; i++)
        if (!session_proceed(session, "measuring", (double)i / n_areas, 0, error) ||
            !measure(t, i, error))
            return false;
    mapping_warn(&job->map, &t->thirds.warning);
    mapping_warn(&job->map, &t->of_cut);
    mapping_warn(&job->map, &t->of_lobes);
    t->result = (bc_spectrum){sizeof t->result, mapping_publish(&job->map, t->whole.period),
                              n_areas,          t->n_rows,
                              t->name_list,     t->frequencies_hz,
                              t->levels_db};
    return session_save_outputs(session, error);
}

static void end(void *state)
{
    table *t = state;
    average_close(&t->whole);
    leakage_end(&t->lobes);
    free(t->levels_db);
}

const bc_spectrum *bc_session_spectrum(bc_session *session, bc_error *error)
{
    static const job_kind kind = {SPECTRUM,          sizeof(table),          run,
                                  .end = end,        .formats = ".png|.csv", .draw = draw,
                                  .write = write_csv};
    const table *t = session_run(session, &kind, error);
    return t ? &t->result : NULL;
}
