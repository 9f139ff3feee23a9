/* beamcam array: what an array is, and what it can resolve. */
#include "display/draw/diagram.h"
#include "src/cli/commands.h"
#include "src/cli/report.h"
#include "src/cli/series.h"
#include "src/common/aperture.h"
#include "src/io/export/export.h"
#include "src/toolkit/checks/pattern.h"

#include <stdlib.h>
#include <string.h>

enum { MAX_ROWS = 24 };

typedef struct {
    const options *opts;
    rig microphones;
    bc_info info;
    const char *warnings[3]; /* ends with NULL */
    int n_rows;
    double frequencies_hz[MAX_ROWS];
    double widths_deg[2][MAX_ROWS], side_lobes_db[MAX_ROWS];
} profile;

/* From an octave below the useful band to an octave above. No sample rate limits that band here. */
static bool measure(profile *p, bc_error *error)
{
    const mic_array *array = &p->microphones.mics.array;
    bc_config config = p->opts->config;
    config.n_mics = config.n_channels = array->n_mics;
    config.positions_m = (const double *)array->positions_m;
    config.rate_hz = BC_MAX_RATE_HZ;
    if (!rig_check(config, &p->info, error))
        return false;
    for (int third = (int)fmax(ceil(10 * log10(p->info.useful_band_hz[0] / 2)), 0);
         p->n_rows < MAX_ROWS && series_nominal_hz(third) <= 2 * p->info.useful_band_hz[1];
         third++, p->n_rows++) {
        p->frequencies_hz[p->n_rows] = series_nominal_hz(third);
        const beam_pattern pattern =
            pattern_measure(array, p->info.aperture_m, config.speed_m_s / series_nominal_hz(third));
        for (int axis = 0; axis < 2; axis++)
            p->widths_deg[axis][p->n_rows] = to_degrees(pattern.widths_rad[axis]);
        p->side_lobes_db[p->n_rows] = pattern.side_lobe_db;
    }
    mic_pair closest, widest;
    aperture_find_pairs(config.positions_m, array->n_mics, &closest, &widest);
    const char **warning = p->warnings;
    if (array->warning[0])
        *warning++ = array->warning;
    if (aperture_is_line(config.positions_m, array->n_mics, widest))
        *warning =
            "the microphones lie in a line, which cannot tell directions round that line apart";
    return true;
}

static json_t *describe_number(double value)
{
    return isfinite(value) ? json_real(round(100 * value) / 100 + 0) : json_null();
}

static json_t *describe(const profile *p)
{
    const take_rig *mics = &p->microphones.mics;
    json_t *positions = json_array(), *channels = json_array(), *rows = json_array();
    for (int m = 0; m < mics->array.n_mics; m++) {
        const double *at = mics->array.positions_m[m];
        json_array_append_new(positions, json_pack("[fff]", round(at[0] * 1e9) / 1e9 + 0,
                                                   round(at[1] * 1e9) / 1e9 + 0,
                                                   round(at[2] * 1e9) / 1e9 + 0));
        json_array_append_new(channels, json_integer(mics->channels[m] + 1));
    }
    for (int row = 0; row < p->n_rows; row++)
        json_array_append_new(rows,
                              json_pack("{sf s[oo] so}", "frequency_hz", p->frequencies_hz[row],
                                        "beam_width_deg", describe_number(p->widths_deg[0][row]),
                                        describe_number(p->widths_deg[1][row]), "side_lobe_db",
                                        describe_number(p->side_lobes_db[row])));
    return json_pack("{si sf so so s[ff] so so}", "microphones", mics->array.n_mics, "aperture_m",
                     p->info.aperture_m, "positions_m", positions, "channels", channels,
                     "useful_band_hz", p->info.useful_band_hz[0], p->info.useful_band_hz[1],
                     "beams", rows, "warnings", report_warnings(p->warnings));
}

static void print_cell(double value, const char *unit)
{
    if (isfinite(value))
        printf(" %10.1f %s", round(10 * value) / 10 + 0, unit);
    else
        printf(" %10s %*s", "none", (int)strlen(unit), "");
}

static void print(const profile *p, const array_view *view, const char *caption)
{
    printf("%s: %s\n\nChannels, as seen from behind the array (x right, y up):\n\n",
           p->opts->array.name, caption);
    if (!diagram_print(stdout, view))
        puts("They lie too close for letters; -o FILE.png draws them.");
    puts("\nFor a distant source straight ahead:\n frequency   beam, across       beam, up     "
         "side lobe");
    for (int row = 0; row < p->n_rows; row++) {
        printf("%7g Hz", p->frequencies_hz[row]);
        print_cell(p->widths_deg[0][row], "deg");
        print_cell(p->widths_deg[1][row], "deg");
        print_cell(p->side_lobes_db[row], "dB");
        putchar('\n');
    }
}

static bool save(const profile *p, const array_view *view, const char *caption, const char *path,
                 bc_error *error)
{
    const plot_curve curves[] = {{"Beam width, 3 dB down: across", p->widths_deg[0]},
                                 {"up", p->widths_deg[1]},
                                 {"Highest side lobe", p->side_lobes_db}};
    const plot plots[] = {{basename(p->opts->array.name), caption, p->warnings, "degrees", true,
                           p->n_rows, p->frequencies_hz, 2, curves, true},
                          {.level_name = "dB", true, p->n_rows, p->frequencies_hz, 1, curves + 2}};
    canvas *sheet = canvas_create(error);
    const bool is_saved =
        sheet && diagram_draw(sheet, view, plots, error) &&
        export_png(path, &(png_content){sheet->pixels, sheet->width, sheet->height, caption, ""},
                   error);
    canvas_destroy(sheet);
    return is_saved;
}

static bool show(profile *p, bc_error *error)
{
    const options *opts = p->opts;
    take_rig *mics = &p->microphones.mics;
    if (!rig_load(&p->microphones, opts, error) || !options_check_outputs(opts, error) ||
        !measure(p, error))
        return false;
    if (!p->microphones.has_channels && mics->array.n_channels > 0)
        memcpy(mics->channels, mics->array.own_channels, sizeof mics->channels);
    const array_view view = {mics->array.n_mics, (const double(*)[3])mics->array.positions_m,
                             mics->channels};
    char caption[160];
    snprintf(caption, sizeof caption,
             "%d microphones, an aperture of %.4g m, and a useful band from %.0f to %.0f Hz",
             view.n_mics, p->info.aperture_m, p->info.useful_band_hz[0], p->info.useful_band_hz[1]);
    for (const char *const *warning = p->warnings; *warning; warning++)
        report_warning(*warning);
    for (int i = 0; i < opts->n_outputs; i++)
        if (!save(p, &view, caption, opts->outputs[i], error))
            return false;
    if (opts->is_json)
        return report_print_json(describe(p), error);
    print(p, &view, caption);
    return true;
}

bool command_array(options *opts, bc_error *error)
{
    profile *p = calloc(1, sizeof *p);
    if (!p)
        return FAIL_MEMORY(error);
    p->opts = opts;
    const bool is_done = options_check_kinds(opts, ".png", error) && show(p, error);
    free(p);
    return is_done;
}
