/* array: what an array is, and what it can resolve. */
#include "display/draw/diagram.h"
#include "src/common/symmetry.h"
#include "src/toolkit/checks/pattern.h"
#include "src/toolkit/maps/report.h"
#include "src/toolkit/maps/series.h"
#include "src/toolkit/settings/unused.h"

#include <string.h>

enum { MAX_BANDS = 24 };

typedef struct {
    const settings *set;
    rig microphones;
    bc_info info;
    notice_list notices;
    array_view view;
    char caption[160];
    bc_array result;
    int n_rows;
    double frequencies_hz[MAX_BANDS];
    double widths_deg[2][MAX_BANDS], side_lobes_db[MAX_BANDS];
} profile;

/* From an octave below the useful band to an octave above. No sample rate limits that band here. */
static bool measure(profile *p, bc_session *session, bc_error *error)
{
    const mic_array *array = &p->microphones.mics.array;
    bc_config config = settings_config(p->set);
    config.n_mics = config.n_channels = array->n_mics;
    config.positions_m = (const double *)array->positions_m;
    config.rate_hz = BC_MAX_RATE_HZ;
    p->info.size = sizeof p->info;
    if (!bc_config_check(&config, &p->info, error))
        return false;
    for (int third = (int)fmax(ceil(10 * log10(p->info.useful_band_hz[0] / 2)), 0);
         p->n_rows < MAX_BANDS && series_nominal_hz(third) <= 2 * p->info.useful_band_hz[1];
         third++, p->n_rows++) {
        p->frequencies_hz[p->n_rows] = series_nominal_hz(third);
        beam_pattern pattern;
        if (!pattern_measure(array, p->info.aperture_m, config.speed_m_s / series_nominal_hz(third),
                             &pattern, session, error))
            return false;
        for (int axis = 0; axis < 2; axis++)
            p->widths_deg[axis][p->n_rows] = to_degrees(pattern.widths_rad[axis]);
        p->side_lobes_db[p->n_rows] = pattern.side_lobe_db;
    }
    unused_check_air(p->set, &p->microphones.mics.array.warnings);
    notices_insert_bunch(&p->notices, 0, &array->warnings);
    if (symmetry_find(config.positions_m, array->n_mics).kind == SYMMETRY_LINE)
        notices_raise(
            &p->notices, NOTICE_LINE_ARRAY,
            "the microphones lie in a line, which cannot tell directions round that line apart");
    return true;
}

static json_t *describe_number(double value)
{
    return isfinite(value) ? json_real(round_to(value, 100)) : json_null();
}

static json_t *describe(const profile *p)
{
    const int n_mics = p->view.n_mics;
    json_t *positions = json_array(), *rows = json_array();
    for (int m = 0; m < n_mics; m++) {
        const double *at = p->view.positions_m[m];
        json_add(&positions, json_pack("[fff]", round_to(at[0], 1e9), round_to(at[1], 1e9),
                                       round_to(at[2], 1e9)));
    }
    for (int row = 0; row < p->n_rows; row++)
        json_add(&rows, json_pack("{sf s[oo] so}", "frequency_hz", p->frequencies_hz[row],
                                  "beam_width_deg", describe_number(p->widths_deg[0][row]),
                                  describe_number(p->widths_deg[1][row]), "side_lobe_db",
                                  describe_number(p->side_lobes_db[row])));
    json_t *whole = json_pack("{si sf so so s[ff] so}", "microphones", n_mics, "aperture_m",
                              p->info.aperture_m, "positions_m", positions, "channels",
                              report_channels(p->view.channels, n_mics), "useful_band_hz",
                              p->info.useful_band_hz[0], p->info.useful_band_hz[1], "beams", rows);
    report_put_notices(&whole, p->notices.items);
    return whole;
}

/* As plain text, it is the channels' numbers in their places. */
static bool write_text(void *state, const char *format, FILE *file, bc_error *error)
{
    const profile *p = state;
    if (has_extension(format, ".json"))
        return report_write(describe(p), file, error);
    if (!diagram_print(file, &p->view))
        fputs("They lie too close for letters; -o FILE.png draws them.\n", file);
    return true;
}

static bool draw(void *state, canvas *sheet, char description[DESCRIPTION_SIZE], bc_error *error)
{
    const profile *p = state;
    const plot_curve curves[] = {{"Beam width, 3 dB down: across", p->widths_deg[0]},
                                 {"up", p->widths_deg[1]},
                                 {"Highest side lobe", p->side_lobes_db}};
    const plot plots[] = {{settings_title(p->set, basename(p->set->array)), p->caption,
                           p->set->draws_warnings ? p->notices.texts : NULL, "degrees", true,
                           p->n_rows, p->frequencies_hz, 2, curves, true},
                          {.level_name = "dB", true, p->n_rows, p->frequencies_hz, 1, curves + 2}};
    snprintf(description, DESCRIPTION_SIZE, "%s", p->caption);
    return diagram_draw(sheet, &p->view, plots, error);
}

static bool run(void *state, bc_session *session, bc_error *error)
{
    profile *p = state;
    const settings *set = p->set = &session->used;
    take_rig *mics = &p->microphones.mics;
    if (!outputs_check_kinds(set, PICTURE_FORMATS, error) ||
        !rig_load(&p->microphones, set, error) || !outputs_check(set, error) ||
        !measure(p, session, error))
        return false;
    if (!p->microphones.has_channels && mics->array.n_channels > 0)
        memcpy(mics->channels, mics->array.own_channels, sizeof mics->channels);
    p->view = (array_view){mics->array.n_mics, (const double(*)[3])mics->array.positions_m,
                           mics->channels};
    snprintf(p->caption, sizeof p->caption,
             "%d microphones, an aperture of %.4g m, and a useful band from %.0f to %.0f Hz",
             p->view.n_mics, p->info.aperture_m, p->info.useful_band_hz[0],
             p->info.useful_band_hz[1]);
    p->result = (bc_array){
        sizeof p->result, &p->info,        p->caption,        (const double *)p->view.positions_m,
        mics->channels,   p->n_rows,       p->frequencies_hz, p->widths_deg[0],
        p->widths_deg[1], p->side_lobes_db};
    session_tell_new(session, &p->notices);
    return session_save_outputs(session, error);
}

const bc_array *bc_session_array(bc_session *session, bc_error *error)
{
    static const job_kind kind = {ARRAY,        sizeof(profile),
                                  run,          .formats = PICTURE_FORMATS "|.json|.txt",
                                  .draw = draw, .write = write_text};
    const profile *p = session_run(session, &kind, error);
    return p ? &p->result : NULL;
}
