/* video: the moving map as a film, on a steady colour scale, with one microphone's sound.
 */
#include "src/common/aperture.h"
#include "src/io/video/film.h"
#include "src/toolkit/maps/scenery.h"

enum { LEVEL_STEPS_A_DB = 4, N_LEVELS = 600 * LEVEL_STEPS_A_DB, PREVIEW_SIDE = 160 };
static const double most_overlap = 0.97;
/* The scale's top is the level that so many of the frames with a source stay below: a door that
 * slams once must not leave the rest dark. */
static const double loud_share = 0.95;
/* A pipe cannot be looked through first. Its scale rises at once, and falls by so much a second. */
static const double fall_db = 0.5;

typedef struct {
    imaging job;
    double fps, slow, step_frames;
    canvas *sheet;
    scenery behind;
    char *settings_text;
    film *reel;
    encoder_choice encoders;
    identities sources;
    bool follows_peak;
    int64_t n_at_level[N_LEVELS];
} shoot;

/* Slow motion is of no use unless the average is as much shorter, and each frame has a new block.
 */
static bool set_pace(shoot *s, bc_error *error)
{
    imaging *job = &s->job;
    settings *set = job->set;
    const double rate_hz = job->map.config.rate_hz;
    s->fps = set->fps > 0 ? set->fps : DEFAULT_FPS;
    s->slow = set->slow > 1 ? rate_hz / fmax(round(rate_hz / set->slow), 1) : 1;
    s->step_frames = rate_hz / s->fps / s->slow;
    job->frame_s = s->step_frames / rate_hz;
    if (set->slow == 1)
        return true;
    const double block = set->config.block;
    if (!IS_GIVEN(set, config.average_s))
        set->config.average_s = round_digits(set->config.average_s / set->slow, 4);
    if (!IS_GIVEN(set, config.overlap))
        set->config.overlap = round_digits(
            fmin(fmax(1 - s->step_frames / block, 0.5), fmin(most_overlap, 1 - 2 / block)), 4);
    return imaging_reconfigure(job, set, error);
}

/* Hears until the newest block is centred on a frame's middle. Sets `is_over` if the sound has
 * ended before that middle. */
static bool hear_frame(shoot *s, const char *task, int64_t frame, bool *is_over, bc_error *error)
{
    imaging *job = &s->job;
    const double block = job->map.config.block, middle = ((double)frame + 0.5) * s->step_frames;
    const int64_t due = (int64_t)fmax(middle + block * (1 - job->map.config.overlap / 2), block);
    player_state now = player_look(job->place);
    for (; !now.has_ended && now.position < due; now = player_look(job->place))
        if (!session_proceed(job->session, task, now.share, now.time_s, error) ||
            imaging_listen(job, due - now.position, error) < 0)
            return false;
    *is_over = frame > 0 && middle > (double)now.position;
    return imaging_check_length(job, now.position, error);
}

static void choose_top(shoot *s)
{
    int64_t n_frames = 0;
    for (int level = 0; level < N_LEVELS; level++)
        n_frames += s->n_at_level[level];
    int level = 0;
    for (int64_t n_below = s->n_at_level[0]; (double)n_below < loud_share * (double)n_frames;)
        n_below += s->n_at_level[++level];
    if (n_frames > 0)
        s->job.set->max_db = (level - N_LEVELS / 2.0) / LEVEL_STEPS_A_DB;
}

/* Delay and sum has the same peak on a small map. This pass also settles --distance auto. */
static bool preview(shoot *s, bc_error *error)
{
    imaging *job = &s->job;
    settings *set = job->set;
    const int width = set->size[0], height = set->size[1];
    if (set->config.method == BC_METHOD_DAS)
        mapping_shrink(&set->size[0], &set->size[1], PREVIEW_SIDE);
    if (!imaging_reconfigure(job, set, error))
        return false;
    job->map.is_unseen = true;
    for (int64_t frame = 0;; frame++) {
        bool is_over;
        if (!hear_frame(s, "looking through", frame, &is_over, error))
            return false;
        if (is_over)
            break;
        if (!imaging_update(job, error))
            return false;
        const double step =
            ceil(LEVEL_STEPS_A_DB * level_from_power(job->map.unit, job->map.peak_power)) +
            N_LEVELS / 2.0;
        if (job->map.peak_power > 0)
            s->n_at_level[(int)fmin(fmax(step, 0), N_LEVELS - 1)]++;
    }
    job->map.is_unseen = false;
    set->size[0] = width;
    set->size[1] = height;
    choose_top(s);
    health_forget(job->channels.samples);
    return bc_imager_reset(job->map.imager, error) && imaging_reconfigure(job, set, error) &&
           player_seek(job->place, 0, error);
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
    shoot *s = context;
    screening_judge(&s->job.channels);
    film_add_sound(s->reel, piece->samples + choose_channel(&s->job.microphones), piece->n_frames,
                   s->job.map.config.n_channels);
}

static bool draw(shoot *s, int64_t frame, bc_error *error)
{
    imaging *job = &s->job;
    settings *set = job->set;
    set->max_db -= s->follows_peak ? fall_db / s->fps : 0;
    if (!imaging_update(job, error))
        return false;
    if (s->follows_peak && job->map.peak_power > job->map.scale.top_power) {
        set->max_db = level_from_power(job->map.unit, job->map.peak_power);
        if (!imaging_update(job, error))
            return false;
    }
    mapping_warn(&job->map, &s->behind.warning);
    char period[64];
    const int length = snprintf(period, sizeof period, "%.*f s", s->slow > 1 ? 3 : 2,
                                set->start_s + (double)frame / s->fps / s->slow);
    if (s->slow > 1)
        snprintf(period + length, sizeof period - length, ", slowed %.3g×", s->slow);
    mapping_identify(&job->map, &s->sources, (double)frame / s->fps);
    picture content = mapping_describe(&job->map, set, job->title, period);
    content.keeps_size = true;
    while (content.n_peaks > 0 && content.peaks[content.n_peaks - 1].power <
                                      content.top_power * pow(10, -set->range_db / 10))
        content.n_peaks--;
    scenery_lay_under(&s->behind, set, &content);
    return picture_draw(s->sheet, &content, error) && canvas_finish(s->sheet, error);
}

/* A map of no sound gives the pictures' size. */
static bool start_film(shoot *s, bc_error *error)
{
    imaging *job = &s->job;
    s->settings_text = options_write(job->set, true, error);
    s->sheet = s->settings_text ? canvas_create(1, error) : NULL;
    if (!s->sheet || !draw(s, 0, error))
        return false;
    const film_spec spec = {&job->session->out,
                            job->set->outputs.items[0],
                            s->sheet->n_cols,
                            s->sheet->n_rows,
                            s->fps,
                            (int)lround(job->map.config.rate_hz / s->slow),
                            settings_title(job->set, job->title),
                            s->settings_text,
                            &s->encoders};
    s->reel = film_create(&spec, error);
    job->tap = take_sound;
    job->tap_context = s;
    return s->reel != NULL;
}

static bool make_film(shoot *s, bc_error *error)
{
    imaging *job = &s->job;
    const bool needs_top = isinf(job->set->max_db) && !job->map.info.has_ratios;
    const bool is_file = sound_describe(job->input)->origin == SOUND_FILE;
    s->follows_peak = needs_top && !is_file;
    const char *path = job->set->outputs.items[0];
    if (!encoders_choose(has_extension(path, ".webm"), &s->encoders, error)) {
        error_prefix(error, "cannot write %s", path);
        return false;
    }
    session_tell(job->session, &s->encoders.warning);
    if (!set_pace(s, error) || !scenery_open(&s->behind, job, 0, s->fps * s->slow, error) ||
        (needs_top && is_file && !preview(s, error)) || !start_film(s, error))
        return false;
    int64_t frame = 0;
    for (bool is_over; hear_frame(s, "filming", frame, &is_over, error); frame++) {
        if (is_over)
            return true;
        if ((frame > 0 && !scenery_advance(&s->behind, error)) || !draw(s, frame, error) ||
            !film_add_picture(s->reel, s->sheet->pixels, error))
            return false;
        session_tell_new(job->session, &job->map.notices);
    }
    return false;
}

static bool run(void *state, bc_session *session, bc_error *error)
{
    shoot *s = state;
    imaging *job = &s->job;
    if (session->used.outputs.count != 1)
        return FAIL(error, BC_ERROR_SETTING, "video needs one output: -o FILE.mp4 or FILE.webm");
    const bool is_filmed = outputs_check_kinds(&session->used, FILM_EXTENSIONS, error) &&
                           imaging_open(job, session, error) && imaging_start(job, error) &&
                           mapping_read_outline(&job->map, job->set, error) && make_film(s, error);
    const bool is_done = film_close(s->reel, is_filmed, error);
    if (is_done && player_look(job->place).dropped_s > 0) {
        notices_raise(&job->map.notices, NOTICE_DROPPED_SOUND,
                      "the card dropped %.3f s of sound, which the video lacks; record first, and "
                      "film the take",
                      player_look(job->place).dropped_s);
        session_tell_new(session, &job->map.notices);
    }
    scenery_close(&s->behind);
    canvas_destroy(s->sheet);
    imaging_close(job);
    free(s->settings_text);
    return is_done;
}

bool bc_session_video(bc_session *session, bc_error *error)
{
    static const job_kind kind = {VIDEO, sizeof(shoot), run};
    return session_run(session, &kind, error) != NULL;
}
