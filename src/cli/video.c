/* beamcam video: the moving map as a film, on a steady colour scale, with one microphone's sound.
 */
#include "src/cli/commands.h"
#include "src/cli/progress.h"
#include "src/cli/report.h"
#include "src/cli/scenery.h"
#include "src/common/aperture.h"
#include "src/io/video/film.h"

#include <stdlib.h>
#include <string.h>

enum { LEVEL_STEPS_A_DB = 4, N_LEVELS = 600 * LEVEL_STEPS_A_DB, PREVIEW_SIDE = 160 };
static const double default_fps = 30, most_overlap = 0.97;
/* The scale's top is the level that so many of the frames with a source stay below: a door that
 * slams once must not leave the rest dark. */
static const double loud_share = 0.95;
/* A pipe cannot be looked through first. Its scale rises at once, and falls by so much a second. */
static const double fall_db = 0.5;

typedef struct {
    imaging *job;
    double fps, slow, step_frames;
    canvas *sheet;
    scenery behind;
    char *settings;
    film *reel;
    warning_kinds warned;
    progress bar;
    bool follows_peak;
    int64_t n_at_level[N_LEVELS];
} shoot;

/* Slow motion is of no use unless the average is as much shorter, and each frame has a new block.
 */
static bool set_pace(shoot *s, bc_error *error)
{
    imaging *job = s->job;
    options *opts = job->opts;
    const double rate_hz = job->config.rate_hz;
    s->fps = opts->fps > 0 ? opts->fps : default_fps;
    s->slow = opts->slow > 1 ? rate_hz / fmax(round(rate_hz / opts->slow), 1) : 1;
    s->step_frames = rate_hz / s->fps / s->slow;
    if (opts->slow == 1)
        return true;
    char average[32], overlap[32];
    snprintf(average, sizeof average, "%.4g", opts->config.average_s / opts->slow);
    snprintf(overlap, sizeof overlap, "%.4g",
             fmin(fmax(1 - s->step_frames / job->config.block, 0.5),
                  fmin(most_overlap, 1 - 2.0 / job->config.block)));
    return (options_has(opts, "average") || options_set(opts, "average", average, error)) &&
           (options_has(opts, "overlap") || options_set(opts, "overlap", overlap, error)) &&
           imaging_reconfigure(job, error);
}

/* Hears until the newest block is centred on a frame's middle. Sets `is_over` if the sound has
 * ended before that middle. */
static bool hear_frame(shoot *s, int64_t frame, bool *is_over, bc_error *error)
{
    imaging *job = s->job;
    const double block = job->config.block, middle = ((double)frame + 0.5) * s->step_frames;
    const int64_t due = (int64_t)fmax(middle + block * (1 - job->config.overlap / 2), block);
    player_state now;
    while (now = player_look(job->place), !now.has_ended && now.position < due)
        if (imaging_listen(job, due - now.position, error) < 0)
            return false;
    *is_over = frame > 0 && middle > (double)now.position;
    progress_show(&s->bar, now.position, now.end);
    return imaging_check_length(job, now.position, error);
}

static bool choose_top(shoot *s, bc_error *error)
{
    int64_t n_frames = 0, n_below = 0;
    for (int level = 0; level < N_LEVELS; level++)
        n_frames += s->n_at_level[level];
    int level = 0;
    while (level < N_LEVELS - 1 &&
           (double)(n_below += s->n_at_level[level]) < loud_share * (double)n_frames)
        level++;
    char text[32];
    snprintf(text, sizeof text, "%g", (level - N_LEVELS / 2.0) / LEVEL_STEPS_A_DB);
    return n_frames == 0 || options_set(s->job->opts, "max", text, error);
}

/* Delay and sum has the same peak on a small map. This pass also settles --distance auto. */
static bool preview(shoot *s, bc_error *error)
{
    imaging *job = s->job;
    const bc_config whole = job->config;
    if (whole.method == BC_METHOD_DAS)
        imaging_shrink(&job->config, PREVIEW_SIDE);
    s->bar = progress_start("looking through");
    bool is_fine = imaging_reconfigure(job, error), is_over = false;
    for (int64_t frame = 0;
         is_fine && (is_fine = hear_frame(s, frame, &is_over, error)) && !is_over; frame++) {
        is_fine = imaging_update(job, error);
        const double step =
            ceil(LEVEL_STEPS_A_DB * level_from_power(job->unit, job->peak_power)) + N_LEVELS / 2.0;
        if (is_fine && job->peak_power > 0)
            s->n_at_level[(int)fmin(fmax(step, 0), N_LEVELS - 1)]++;
    }
    progress_end(&s->bar);
    job->config.width = whole.width, job->config.height = whole.height;
    health_forget(job->channels.samples);
    return is_fine && choose_top(s, error) && bc_imager_reset(job->imager, error) &&
           imaging_reconfigure(job, error) && player_seek(job->place, 0, error);
}

static int choose_channel(const rig *r)
{
    const mic_array *array = &r->mics.array;
    const double origin[3] = {0};
    int nearest = -1;
    for (int m = 0; m < array->n_mics; m++)
        if (r->gains[m] != 0 &&
            (nearest < 0 || aperture_distance(array->positions_m[m], origin) <
                                aperture_distance(array->positions_m[nearest], origin)))
            nearest = m;
    return r->mics.channels[nearest];
}

static void take_sound(void *context, const player_piece *piece)
{
    const shoot *s = context;
    screening_judge(&s->job->channels);
    film_add_sound(s->reel, piece->samples + choose_channel(&s->job->microphones), piece->n_frames,
                   s->job->config.n_channels);
}

static bool draw(shoot *s, int64_t frame, bc_error *error)
{
    imaging *job = s->job;
    options *opts = job->opts;
    opts->max_db -= s->follows_peak ? fall_db / s->fps : 0;
    if (!imaging_update(job, error))
        return false;
    if (s->follows_peak && job->peak_power > job->scale.top_power) {
        opts->max_db = level_from_power(job->unit, job->peak_power);
        if (!imaging_update(job, error))
            return false;
    }
    imaging_warn(job, s->behind.warning);
    char period[64];
    const int length = snprintf(period, sizeof period, "%.*f s", s->slow > 1 ? 3 : 2,
                                opts->start_s + (double)frame / s->fps / s->slow);
    if (s->slow > 1)
        snprintf(period + length, sizeof period - length, ", slowed %.3g×", s->slow);
    picture content = imaging_describe(job, period);
    content.keeps_size = true;
    while (content.n_peaks > 0 && content.peaks[content.n_peaks - 1].power <
                                      content.top_power * pow(10, -opts->range_db / 10))
        content.n_peaks--;
    scenery_lay_under(&s->behind, job, &content);
    return picture_draw(s->sheet, &content, error);
}

/* A map of no sound gives the pictures' size. */
static bool start_film(shoot *s, bc_error *error)
{
    imaging *job = s->job;
    s->settings = options_write(job->opts, true);
    s->sheet = s->settings || FAIL_MEMORY(error) ? canvas_create(error) : NULL;
    if (!s->sheet || !draw(s, 0, error))
        return false;
    const film_spec spec = {job->opts->outputs[0],
                            s->sheet->width,
                            s->sheet->height,
                            s->fps,
                            (int)lround(job->config.rate_hz / s->slow),
                            imaging_title(job),
                            s->settings};
    s->reel = film_create(&spec, error);
    job->tap = take_sound, job->tap_context = s;
    return s->reel != NULL;
}

static bool make_film(shoot *s, bc_error *error)
{
    imaging *job = s->job;
    const bool needs_top = isinf(job->opts->max_db) && !imaging_has_ratios(&job->config);
    const bool is_file = sound_describe(job->input)->origin == SOUND_FILE;
    s->follows_peak = needs_top && !is_file;
    if (!set_pace(s, error) || !scenery_open(&s->behind, job, s->fps * s->slow, error) ||
        (needs_top && is_file && !preview(s, error)) || !start_film(s, error))
        return false;
    s->bar = progress_start("filming");
    int64_t frame = 0;
    for (bool is_over; hear_frame(s, frame, &is_over, error); frame++) {
        if (is_over)
            return true;
        if ((frame > 0 && !scenery_advance(&s->behind, error)) || !draw(s, frame, error) ||
            !film_add_picture(s->reel, s->sheet->pixels, error))
            return false;
        report_new_warnings(&s->warned, job);
    }
    return false;
}

bool command_video(options *opts, bc_error *error)
{
    if (opts->n_outputs != 1)
        return FAIL(error, BC_ERROR_SETTING, "video needs one output: -o FILE.mp4 or FILE.webm");
    if (!options_check_kinds(opts, FILM_EXTENSIONS, error))
        return false;
    shoot *s = calloc(1, sizeof *s);
    if (!s)
        return FAIL_MEMORY(error);
    s->job = imaging_create(opts, error);
    const bool is_filmed = s->job && make_film(s, error),
               is_done = film_close(s->reel, is_filmed, error);
    progress_end(&s->bar);
    const double dropped_s = is_done ? player_look(s->job->place).dropped_s : 0;
    if (dropped_s > 0)
        fprintf(stderr,
                "beamcam: warning: the card dropped %.3f s of sound, which the video lacks; record "
                "first, and film the take\n",
                dropped_s);
    scenery_close(&s->behind);
    canvas_destroy(s->sheet);
    imaging_destroy(s->job);
    free(s->settings);
    free(s);
    return is_done;
}
