/* beamcam view: plays a recording in real time, with its moving map in a window. */
#include "display/axis.h"
#include "display/colormap.h"
#include "display/window.h"
#include "src/cli/commands.h"
#include "src/cli/report.h"
#include "src/clock.h"
#include "src/io/text.h"

/* A machine that needs longer than this for a frame plays slower than real time. */
static const double max_step_s = 0.25;

typedef struct {
    options *opts;
    imaging *job;
    canvas *sheet;
    window *screen;
    bool is_paused, shows_help, has_ended, must_quit;
    int64_t position; /* frames of the input, from --start */
    double owed_s;    /* sound that is due and not yet pushed */
    double played_s, spent_s;
    int64_t n_frames_shown;
} viewer;

static bool choose_colormap(viewer *v, bc_error *error)
{
    char text[TEXT_CHOICE_SIZE];
    text_choice(COLORMAP_NAMES, (v->opts->colormap + 1) % N_COLORMAPS, text);
    return options_set(v->opts, "colormap", text, error);
}

static bool change_range(viewer *v, double change_db, bc_error *error)
{
    char text[NUMBER_SIZE];
    snprintf(text, sizeof text, "%g", fmin(fmax(v->opts->range_db + change_db, 1), 200));
    return options_set(v->opts, "range", text, error);
}

static bool obey(viewer *v, bc_error *error)
{
    for (window_action action; (action = window_next_action(v->screen)) != ACTION_NONE;) {
        v->must_quit |= action == ACTION_QUIT;
        v->is_paused ^= action == ACTION_PAUSE;
        v->shows_help ^= action == ACTION_HELP;
        if ((action == ACTION_WIDER_RANGE && !change_range(v, 1, error)) ||
            (action == ACTION_NARROWER_RANGE && !change_range(v, -1, error)) ||
            (action == ACTION_NEXT_COLORMAP && !choose_colormap(v, error)))
            return false;
    }
    return true;
}

static bool play(viewer *v, double step_s, bc_error *error)
{
    const sound_facts *facts = sound_describe(v->job->input);
    v->owed_s += step_s;
    for (int64_t wanted; !v->has_ended && (wanted = (int64_t)(v->owed_s * facts->rate_hz)) > 0;) {
        if (v->position == facts->n_frames) {
            if (!sound_rewind(v->job->input, error))
                return false;
            bc_imager_gap(v->job->imager, 0);
            v->position = 0;
        }
        const int64_t count = imaging_listen(v->job, wanted, error);
        if (count < 0)
            return false;
        v->position += count;
        v->owed_s -= (double)count / facts->rate_hz;
        v->played_s += (double)count / facts->rate_hz;
        v->has_ended = v->position == facts->n_frames && !v->opts->loops;
    }
    return true;
}

static bool read_pointer(const viewer *v, const picture *content, char *text, size_t size,
                         bc_error *error)
{
    int x, y, col, row;
    bc_spot spot = {.size = sizeof spot};
    if (!window_find_pointer(v->screen, &x, &y) || !picture_find_pixel(content, x, y, &col, &row))
        return true;
    if (!bc_imager_spot(v->job->imager, col, row, &spot, error))
        return false;
    char numbers[5][NUMBER_SIZE];
    snprintf(
        text, size, "  ·  %s%s at %s, %s (x = %s, y = %s)",
        spot.power > 0 ? axis_format(numbers[0], level_from_power(v->job->unit, spot.power), 1, " ")
                       : "no level",
        spot.power > 0 ? v->job->unit.name : "",
        axis_format(numbers[1], spot.azimuth_rad * 180 / M_PI, 1, "°"),
        axis_format(numbers[2], spot.elevation_rad * 180 / M_PI, 1, "°"),
        axis_format(numbers[3], spot.x_m, 2, " m"), axis_format(numbers[4], spot.y_m, 2, " m"));
    return true;
}

static double count_fps(const viewer *v)
{
    return v->spent_s > 0 ? (double)v->n_frames_shown / v->spent_s : 0;
}

static bool show(viewer *v, bc_error *error)
{
    if (!imaging_update(v->job, error))
        return false;
    char period[64], pointer[256] = "", status[512];
    snprintf(period, sizeof period, "%.2f s",
             v->opts->start_s + (double)v->position / sound_describe(v->job->input)->rate_hz);
    picture content = imaging_describe(v->job, period);
    if (!read_pointer(v, &content, pointer, sizeof pointer, error))
        return false;
    snprintf(status, sizeof status, "%s  ·  %s, %s  ·  %.0f frames a second  ·  H for help%s",
             v->is_paused ? "paused" : "playing", v->job->info.backend,
             imaging_name_sampling(v->job), count_fps(v), pointer);
    content.is_on_screen = true;
    content.status = status;
    content.help = v->shows_help ? window_help : NULL;
    return picture_draw(v->sheet, &content, error) && window_show(v->screen, v->sheet, error);
}

static bool run_window(viewer *v, bc_error *error)
{
    /* The first frame holds one block, so that the window does not open on a false silence. */
    const sound_facts *facts = sound_describe(v->job->input);
    if (!play(v, (v->opts->config.block + 0.5) / facts->rate_hz, error) || !show(v, error))
        return false;
    double last_s = clock_now_s(), due_s = last_s;
    v->played_s = 0;
    while (!v->has_ended && !v->must_quit) {
        due_s = fmax(due_s + 1 / v->opts->fps, clock_now_s() - 1 / v->opts->fps);
        clock_sleep_until(due_s);
        const double now_s = clock_now_s(), step_s = now_s - last_s;
        last_s = now_s;
        if (!obey(v, error))
            return false;
        if (!v->is_paused && !play(v, fmin(step_s, max_step_s + 1 / v->opts->fps), error))
            return false;
        v->spent_s += v->is_paused ? 0 : step_s;
        v->n_frames_shown += !v->is_paused;
        if (!show(v, error))
            return false;
    }
    return true;
}

static bool finish(const viewer *v, bc_error *error)
{
    for (const char *const *warning = v->job->warnings; *warning; warning++)
        report_warning(*warning);
    fprintf(stderr, "beamcam: played %.2f s of sound in %.2f s, at %.1f frames a second; %s, %s\n",
            v->played_s, v->spent_s, count_fps(v), v->job->info.backend,
            imaging_name_sampling(v->job));
    for (int i = 0; i < v->opts->n_outputs; i++)
        if (!imaging_save(v->job, v->sheet, v->opts->outputs[i], error))
            return false;
    return true;
}

bool command_view(options *opts, bc_error *error)
{
    for (int i = 0; i < opts->n_outputs; i++)
        if (!has_extension(opts->outputs[i], ".png"))
            return FAIL(error, BC_ERROR_SETTING, "-o is '%s'; view writes .png files",
                        opts->outputs[i]);
    viewer v = {.opts = opts, .job = imaging_create(opts, error)};
    v.screen = v.job ? window_create("beamcam", error) : NULL;
    v.sheet = v.screen ? canvas_create(error) : NULL;
    const bool is_done = v.sheet && run_window(&v, error) && finish(&v, error);
    canvas_destroy(v.sheet);
    window_destroy(v.screen);
    imaging_destroy(v.job);
    return is_done;
}
