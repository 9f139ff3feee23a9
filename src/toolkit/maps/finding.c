#include "src/toolkit/maps/finding.h"

#include "src/common/calendar.h"
#include "src/common/clock.h"
#include "src/common/focus_kinds.h"
#include "src/io/export/png_file.h"
#include "src/toolkit/maps/report.h"

#include <string.h>

enum { MAX_LISTED = 8 };

static void fill_rows(finding_spectrum *spectrum, const imaging *job, const double *of_source,
                      const double *of_microphones)
{
    const bc_info *info = &job->map.info;
    const level_unit unit = rig_unit(&job->microphones);
    const int group = (info->n_bins + FINDING_MAX_ROWS - 1) / FINDING_MAX_ROWS;
    for (int first = 0; first + group <= info->n_bins; first += group) {
        double sums[3] = {0};
        for (int bin = first; bin < first + group; bin++) {
            sums[0] += info->frequencies_hz[bin] / group;
            sums[1] += of_source[bin] / group;
            sums[2] += of_microphones[bin] / group;
        }
        const int row = spectrum->n_rows++;
        spectrum->frequencies_hz[row] = sums[0];
        spectrum->source_db[row] = level_from_power(unit, fmax(sums[1], 0));
        spectrum->microphones_db[row] = level_from_power(unit, fmax(sums[2], 0));
    }
}

bool finding_measure(finding_spectrum *spectrum, const imaging *job, bc_error *error)
{
    const mapping *map = &job->map;
    const bc_spot *top = &map->peaks[0];
    const int n_bins = map->info.n_bins;
    spectrum->n_rows = 0;
    if (!map->imager || map->peak_power == 0)
        return true;
    const double point_m[3] = {top->x_m, top->y_m, top->z_m};
    const size_t pixel =
        ((size_t)top->slice * map->info.height + top->row) * map->info.width + top->col;
    bc_config config = map->config;
    config.focus = BC_FOCUS_POINTS;
    config.points_m = point_m;
    config.n_points = 1;
    config.travel_times_s =
        config.travel_times_s ? config.travel_times_s + pixel * config.n_mics : NULL;
    config.method = BC_METHOD_DAS;
    config.steering = BC_STEERING_LEVEL;
    config.precision = BC_PRECISION_FLOAT;
    config.kernel = BC_KERNEL_MATRIX;
    config.weighting = config.weighting == BC_WEIGHTING_PHAT ? BC_WEIGHTING_NONE : config.weighting;
    config.reference_m = map->info.has_ratios ? 0 : config.reference_m;
    double *powers = allocate(sizeof *powers * 2 * n_bins, error);
    bc_imager *beam = powers ? bc_imager_share(map->imager, &config, error) : NULL;
    const bool is_measured =
        beam && bc_imager_update(beam, NULL, error) &&
        bc_imager_region(beam, &(bc_region){sizeof(bc_region)}, n_bins, powers, error) &&
        bc_imager_mean_spectrum(beam, n_bins, powers + n_bins, error);
    if (is_measured)
        fill_rows(spectrum, job, powers, powers + n_bins);
    bc_imager_destroy(beam);
    free(powers);
    return is_measured;
}

static json_t *list_numbers(const double *values, int count)
{
    json_t *list = json_array();
    for (int i = 0; i < count; i++)
        json_add(&list, isfinite(values[i]) ? json_real(round_to(values[i], 100)) : json_null());
    return list;
}

static json_t *list_peaks(const picture *content)
{
    json_t *list = json_array();
    for (int i = 0; i < content->n_peaks && i < MAX_LISTED; i++) {
        const peak_tag *tag = &content->tags[i];
        const bc_peak peak = mapping_convert_peak(&content->peaks[i], content->unit, tag);
        json_t *item = report_peak(&peak, content->info);
        json_put(&item, "number", json_integer(tag->number));
        json_add(&list, item);
    }
    return list;
}

static json_t *describe_spectrum(const finding_spectrum *spectrum, const char *unit)
{
    const int count = spectrum->n_rows;
    return json_pack("{ss so so so}", "unit", unit, "frequencies_hz",
                     list_numbers(spectrum->frequencies_hz, count), "source_db",
                     list_numbers(spectrum->source_db, count), "microphones_db",
                     list_numbers(spectrum->microphones_db, count));
}

/* Frees the value. */
static char *encode(json_t *whole, bc_error *error)
{
    char *text = whole
                     ? json_dumps(whole, JSON_COMPACT | JSON_ENSURE_ASCII | JSON_REAL_PRECISION(10))
                     : NULL;
    json_decref(whole);
    if (!text)
        (void)FAIL_MEMORY(error);
    return text;
}

char *finding_write(const imaging *job, const finding_facts *facts, bc_error *error)
{
    const picture *content = facts->content;
    const bc_info *info = content->info;
    char clock[CALENDAR_SIZE];
    json_t *whole = json_pack(
        "{si so so so sf so ss s[ff] so}", "version", FINDING_VERSION, "title",
        report_text(content->title), "caption", report_text(content->caption), "note",
        report_text(job->set->note ? job->set->note : ""), "time_s", round_to(facts->time_s, 1e6),
        "clock",
        isnan(facts->clock_s) ? json_null() : json_string(calendar_format(facts->clock_s, clock)),
        "unit", content->unit.name, "band_hz", info->band_hz[0], info->band_hz[1], "peaks",
        list_peaks(content));
    if (job->map.config.reference_m > 0 && !info->has_ratios)
        json_put(&whole, "reference_distance_m", json_real(job->map.config.reference_m));
    json_t *warnings = json_array();
    for (const char *const *text = content->warnings; text && *text; text++)
        json_add(&warnings, report_text(*text));
    json_put(&whole, "warnings", warnings);
    if (facts->spectrum->n_rows > 0)
        json_put(&whole, "spectrum",
                 describe_spectrum(facts->spectrum, rig_unit(&job->microphones).name));
    if (facts->is_figure && !focus_kind_is_solid(info->focus)) {
        const box frame = picture_find_core(content);
        json_put(&whole, "frame", json_pack("[iiii]", frame.x, frame.y, frame.width, frame.height));
    }
    return encode(whole, error);
}

static bool replace_note(png_file *image, const char *note, bc_error *error)
{
    char **text = &image->texts[PNG_FILE_FINDING];
    json_t *whole = *text ? json_loads(*text, 0, NULL) : NULL;
    json_put(&whole, "note", report_text(note));
    free(*text);
    *text = encode(whole, error);
    return *text != NULL;
}

bool finding_set_note(output *out, const char *path, const char *note, bc_error *error)
{
    png_file image;
    const bool is_set = png_file_read(path, true, &image, error) &&
                        replace_note(&image, note, error) && output_open(out, path, error) &&
                        output_close(out, png_file_write(out->file, &image, error), error);
    png_file_free(&image);
    return is_set;
}

double finding_find_clock(const imaging *job)
{
    if (!job->place || sound_describe(job->input)->origin == SOUND_FILE)
        return NAN;
    const player_state now = player_look(job->place);
    return calendar_from_clock(now.heard_s > 0 ? now.heard_s : clock_now_s());
}
