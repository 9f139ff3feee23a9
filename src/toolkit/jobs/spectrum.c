/* spectrum: the level of each region and point against frequency, as CSV and as a plot. */
#include "display/draw/plot.h"
#include "src/io/export/export.h"
#include "src/toolkit/maps/average.h"
#include "src/toolkit/maps/regions.h"

typedef struct {
    average whole;
    series thirds; /* with no bands, rows are lines */
    region_levels places;
    int n_columns, n_rows;
    double frequencies_hz[BC_MAX_BINS];
    double *levels_db; /* [n_columns][n_rows] */
    plot_curve curves[MAX_AREAS + 1];
    bc_spectrum result;
} table;

static void fill_column(table *t, int index)
{
    const mapping *map = &t->whole.job.map;
    double *levels_db = t->levels_db + (size_t)index * t->n_rows;
    for (int row = 0; row < t->n_rows; row++) {
        const series_band band = series_find_row(&t->thirds, &map->info, row);
        t->frequencies_hz[row] = band.nominal_hz;
        levels_db[row] = level_from_power(
            map->unit, regions_sum(&t->places, index, band.first_bin, band.n_bins));
    }
    const double total = regions_sum(&t->places, index, 0, map->info.n_bins);
    t->curves[index] =
        (plot_curve){t->places.name_list[index], levels_db, level_from_power(map->unit, total)};
}

static bool write_csv(void *state, const char *format, FILE *file, bc_error *error)
{
    (void)format, (void)error;
    const table *t = state;
    fputs("frequency_hz", file);
    for (int i = 0; i < t->n_columns; i++) {
        fputc(',', file);
        export_csv_text(file, t->places.name_list[i]);
    }
    for (int row = 0; row < t->n_rows; row++) {
        fprintf(file, "\n%.10g", t->frequencies_hz[row]);
        for (int i = 0; i < t->n_columns; i++)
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
    const plot content = {settings_title(job->set, job->title),
                          mapping_caption(&job->map, t->whole.period, false),
                          mapping_list_drawn(&job->map, job->set),
                          level_name,
                          t->thirds.n_bands > 0,
                          t->n_rows,
                          t->frequencies_hz,
                          t->n_columns,
                          t->curves};
    imaging_describe(job, description);
    return plot_draw(sheet, &content, error);
}

static bool check_request(const settings *set, bc_error *error)
{
    if (set->areas.count == 0 && !set->adds_microphones)
        return FAIL(
            error, BC_ERROR_SETTING,
            "spectrum needs a place, such as --region fan=0.1:0.4,-0.2:0.1 or --at 10,5deg");
    return outputs_check_kinds(set, PICTURE_FORMATS "|.csv", error);
}

static bool run(void *state, bc_session *session, bc_error *error)
{
    table *t = state;
    imaging *job = &t->whole.job;
    const settings *set = &session->used;
    t->n_columns = set->areas.count + set->adds_microphones;
    if (!check_request(set, error) || !regions_name(&t->places, set, error) ||
        !imaging_open(job, session, error) || !imaging_start(job, error))
        return false;
    if (set->resolution && !series_choose(&t->thirds, job, 1, error))
        return false;
    if (!regions_check_view(job, error))
        return false;
    t->n_rows = series_count_rows(&t->thirds, job->map.info.n_bins);
    t->levels_db = allocate(sizeof *t->levels_db * t->n_columns * t->n_rows, error);
    if (!t->levels_db || !average_make(&t->whole, error) || !mapping_keep(&job->map, error))
        return false;
    session_tell(session, &t->thirds.warning);
    mapping_warn(&job->map, &t->thirds.warning);
    if (!regions_measure(&t->places, job, &t->thirds, error))
        return false;
    for (int i = 0; i < t->n_columns; i++)
        fill_column(t, i);
    t->result = (bc_spectrum){sizeof t->result,    mapping_publish(&job->map, t->whole.period),
                              t->n_columns,        t->n_rows,
                              t->places.name_list, t->frequencies_hz,
                              t->levels_db};
    average_release(&t->whole);
    return session_save_outputs(session, error);
}

static void end(void *state)
{
    table *t = state;
    average_close(&t->whole);
    regions_end(&t->places);
    free(t->levels_db);
}

const bc_spectrum *bc_session_spectrum(bc_session *session, bc_error *error)
{
    static const job_kind kind = {
        SPECTRUM,     sizeof(table),     run, .end = end, .formats = PICTURE_FORMATS "|.csv",
        .draw = draw, .write = write_csv};
    const table *t = session_run(session, &kind, error);
    return t ? &t->result : NULL;
}
