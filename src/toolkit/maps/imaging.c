#include "src/toolkit/maps/imaging.h"

#include "src/toolkit/maps/depth.h"

#include <string.h>

static const double screening_memory_s = 0.25, max_fade_db = 10;
/* A server must outlive whatever its viewers ask for. */
static const double server_memory_share = 0.5;

bool imaging_check_length(const imaging *job, int64_t n_frames, bc_error *error)
{
    const sound_facts *facts = sound_describe(job->input);
    const int block = job->set->config.block;
    const bool is_cut = job->set->start_s > 0 || isfinite(job->set->duration_s);
    if (n_frames < block)
        return FAIL(error, BC_ERROR_INPUT,
                    "%s has %lld samples (%.4g s)%s, and one block needs %d (%.4g s); give more "
                    "sound or a shorter --block",
                    facts->name, (long long)n_frames, (double)n_frames / facts->rate_hz,
                    is_cut ? " within --start and --duration" : "", block, block / facts->rate_hz);
    return true;
}

static bool open_input(imaging *job, bc_error *error)
{
    settings *set = job->set;
    bool has_matrices = false;
    if (set->commands & AVERAGING && !rig_detect_matrices(set, &has_matrices, error))
        return false;
    if (has_matrices) {
        job->name = set->inputs[0];
        job->given = rig_open_matrices(&job->microphones, set, error);
        return job->given != NULL;
    }
    if (!(set->commands & (VIEWING | TRACK | WATCH)) && !rig_check_end(set, error))
        return false;
    job->input = rig_open(&job->microphones, set, error);
    if (job->input && set->commands == IMAGER) {
        job->name = SAMPLES_NAME;
        return true;
    }
    if (!job->input || !imaging_check_length(job, sound_describe(job->input)->n_frames, error))
        return false;
    job->name = sound_describe(job->input)->name;
    job->place = player_create(job->input, error);
    return job->place != NULL;
}

static bool check_background(const settings *set, bc_error *error)
{
    if (settings_names_file(set->background) && sound_is_file(set->background))
        return FAIL(error, BC_ERROR_INPUT,
                    "--background is a photo or a video, and %s holds sound; to take that sound "
                    "away, give it to --subtract",
                    set->background);
    return true;
}

static bool blame_input(const imaging *job, bc_error *error)
{
    if (error->status == BC_ERROR_INPUT)
        error_prefix(error, "%s", job->name);
    return false;
}

/* The cost of autofocus and of one region, counted in maps. */
static const double maps_to_focus = 30, maps_of_region = 10;

/* A view lasts as long as the user likes, and a live input has no known end. */
static void expect_work(const imaging *job, const settings *set, bc_config *config)
{
    const sound_facts *facts = job->input ? sound_describe(job->input) : NULL;
    if (set->commands & (VIEWING | IMAGER) || (facts && facts->origin != SOUND_FILE))
        return;
    double n_updates =
        1 + maps_to_focus * set->distance.is_auto + maps_of_region * set->areas.count;
    if (facts && set->commands & (TRACK | VIDEO))
        n_updates += (double)facts->n_frames / facts->rate_hz *
                     (set->fps > 0 ? set->fps : DEFAULT_FPS) *
                     (set->commands & VIDEO ? 2 * set->slow : 1);
    config->n_expected_frames = facts ? facts->n_frames : 0;
    config->n_expected_updates = (int64_t)fmin(n_updates, 1e15);
}

static bc_config make_config(const imaging *job, const settings *set)
{
    bc_config config = rig_config(&job->microphones, set);
    focusing_lend(&job->tables, &config);
    config.baseline = job->steady ? &job->steady->given : NULL;
    config.keep_going = session_keep_going;
    config.keep_going_context = job->session;
    config.memory_share = set->commands == SERVE ? server_memory_share : 0;
    expect_work(job, set, &config);
    return config;
}

bool imaging_open(imaging *job, bc_session *session, bc_error *error)
{
    job->session = session;
    job->set = &session->used;
    job->map.info.size = sizeof job->map.info;
    if (!focusing_read_points(&job->tables, job->set, error) || !open_input(job, error))
        return false;
    snprintf(job->title, sizeof job->title, "%s",
             sound_is_card(job->name) ? job->name : basename(job->name));
    job->map.config = make_config(job, job->set);
    mapping *map = &job->map;
    if (!focusing_check(job->set, &map->config, NULL, error) || !check_background(job->set, error))
        return false;
    if (!bc_config_check(&map->config, &map->info, error))
        return blame_input(job, error);
    if (!conversation_prepare(job->set, &map->config, error))
        return false;
    map->config = make_config(job, job->set);
    if (job->set->follows_talkers && !bc_config_check(&map->config, &map->info, error))
        return false;
    if (!focusing_read_times(&job->tables, job->set, &map->info, map->config.n_mics, error))
        return false;
    focusing_lend(&job->tables, &map->config);
    return focusing_check(job->set, &map->config, NULL, error);
}

steady_use imaging_describe_use(const imaging *job)
{
    return (steady_use){&job->map.config, &job->map.info, job->channels.gains,
                        job->set->commands & (VIEWING | TRACK | IMAGER)};
}

bool imaging_subtract(imaging *job, const settings *next, steady_sound *steady, bc_error *error)
{
    steady_sound *before = job->steady;
    job->steady = steady;
    const bool is_taken = imaging_reconfigure(job, next, error);
    job->steady = is_taken ? steady : before;
    free(is_taken ? before : steady);
    return is_taken;
}

static bool read_baseline(imaging *job, const settings *next, bc_error *error)
{
    const steady_use use = imaging_describe_use(job);
    steady_sound *steady =
        steady_read(&use, &job->microphones, job->session, next->subtract, error);
    return steady && imaging_subtract(job, next, steady, error);
}

bool imaging_start(imaging *job, bc_error *error)
{
    mapping *map = &job->map;
    map->unit = rig_unit(&job->microphones);
    map->config = make_config(job, job->set);
    if (!job->set->follows_talkers || job->set->commands != TRACK) {
        map->imager = bc_imager_create(&map->config, error);
        if (!map->imager)
            return blame_input(job, error);
        bc_imager_info(map->imager, &map->info);
    }
    const sound_facts *facts = job->input ? sound_describe(job->input) : NULL;
    if (job->set->follows_talkers) {
        job->talk = conversation_create(job->session, &map->config, facts, error);
        if (!job->talk)
            return false;
    }
    const bool is_moving = map->config.average_s > 0 || job->set->commands == WATCH;
    if (!screening_start(&job->channels, &job->microphones, job->set, facts,
                         is_moving ? screening_memory_s : 0, error))
        return false;
    if (settings_names_file(job->set->subtract) && !read_baseline(job, job->set, error))
        return false;
    if (job->set->seeks_echoes && facts) {
        job->echo_search = echoes_create(&map->config, error);
        if (!job->echo_search)
            return false;
    }
    /* A view waits for the clock anyway, an imager for its caller, and a watch has its feed. */
    if (!facts || !facts->reads_anywhere || job->set->commands & (VIEWING | IMAGER | WATCH))
        return true;
    job->ahead = relay_create(job->input, job->channels.samples, map->config.n_threads, error);
    return job->ahead != NULL;
}

void imaging_release(imaging *job)
{
    bc_imager_destroy(job->map.imager);
    relay_destroy(job->ahead);
    echoes_destroy(job->echo_search);
    conversation_destroy(job->talk);
    free(job->steady);
    player_destroy(job->place);
    screening_end(&job->channels);
    sound_close(job->input);
    matrices_close(job->given);
    job->map.imager = NULL;
    job->ahead = NULL;
    job->echo_search = NULL;
    job->talk = NULL;
    job->steady = NULL;
    job->place = NULL;
    job->input = NULL;
    job->given = NULL;
}

void imaging_close(imaging *job)
{
    imaging_release(job);
    mapping_end(&job->map);
    focusing_end(&job->tables);
}

bool imaging_reconfigure(imaging *job, const settings *next, bc_error *error)
{
    bc_config config = make_config(job, next);
    if (job->fixed_band_hz[1] > 0) {
        config.band = BC_BAND_RANGE;
        memcpy(config.band_hz, job->fixed_band_hz, sizeof config.band_hz);
    }
    if (!focusing_check(next, &config, &job->map.config, error) ||
        !(job->map.imager ? bc_imager_configure(job->map.imager, &config, error)
                          : bc_config_check(&config, &job->map.info, error)))
        return false;
    if (next->distance.m != job->set->distance.m)
        job->of_depth = (notice){0};
    *job->set = *next;
    job->map.config = config;
    if (job->map.imager)
        bc_imager_info(job->map.imager, &job->map.info);
    return !job->talk || conversation_configure(job->talk, &config, error);
}

bool imaging_follow(void *job, const settings *next, following how, bc_error *error)
{
    if (next->subtract != ((imaging *)job)->set->subtract)
        return settings_names_file(next->subtract) ? read_baseline(job, next, error)
                                                   : imaging_subtract(job, next, NULL, error);
    if (how == FOLLOWS_BY_MAPPING)
        return imaging_reconfigure(job, next, error);
    *((imaging *)job)->set = *next;
    return true;
}

const float *imaging_power(void *job, bc_error *error)
{
    const mapping *map = &((imaging *)job)->map;
    return map->imager ? bc_imager_map(map->imager, error) : map->kept.power;
}

static bool take_screened(imaging *job, int64_t max_frames, player_piece *piece, bc_error *error)
{
    if (job->ahead) {
        const bool is_taken =
            relay_take(job->ahead, player_look(job->place).position, max_frames, piece, error);
        if (is_taken)
            player_pass(job->place, piece->n_frames);
        return is_taken;
    }
    if (!player_take(job->place, max_frames, piece, error))
        return false;
    health_hear(job->channels.samples, piece->first_frame, piece->samples, piece->n_frames);
    return true;
}

void imaging_push(imaging *job, const float *samples, int64_t n_frames)
{
    if (job->map.imager)
        bc_imager_push(job->map.imager, samples, n_frames);
    if (job->talk)
        conversation_hear(job->talk, samples, n_frames);
    if (job->echo_search)
        echoes_hear(job->echo_search, samples, n_frames);
}

void imaging_gap(imaging *job, int64_t n_lost)
{
    if (job->map.imager)
        bc_imager_gap(job->map.imager, n_lost);
    if (job->talk)
        conversation_break(job->talk, n_lost);
}

int64_t imaging_listen(imaging *job, int64_t max_frames, bc_error *error)
{
    int64_t total = 0;
    for (player_piece piece = {.n_frames = 1}; piece.n_frames > 0 && total < max_frames;
         total += piece.n_frames) {
        if (!take_screened(job, max_frames - total, &piece, error))
            return -1;
        if (piece.n_lost > 0)
            imaging_gap(job, piece.n_lost);
        imaging_push(job, piece.samples, piece.n_frames);
        if (job->tap)
            job->tap(job->tap_context, &piece);
    }
    return total;
}

/* The useful band follows the microphones, and an average of the whole input cannot. */
bool imaging_screen(imaging *job, bc_error *error)
{
    screening_judge(&job->channels);
    if (!job->channels.has_changed)
        return true;
    if (job->map.config.average_s == 0 && job->map.config.band == BC_BAND_USEFUL)
        memcpy(job->fixed_band_hz, job->map.info.useful_band_hz, sizeof job->fixed_band_hz);
    if (!imaging_reconfigure(job, job->set, error))
        return false;
    job->channels.has_changed = false;
    return true;
}

int64_t imaging_limit_piece(const imaging *job, int64_t n_frames)
{
    const int64_t most = (int64_t)ceil(job->map.config.rate_hz / DEFAULT_FPS);
    return job->talk && n_frames > most ? most : n_frames;
}

/* The distance that is found takes the place of the setting, so that it is saved too. */
bool imaging_focus(imaging *job, bc_error *error)
{
    if (!job->set->distance.is_auto)
        return true;
    settings next = *job->set;
    notice of_depth = job->of_depth;
    if (!depth_find(job->session, &job->map, &next.distance.m, &of_depth, error))
        return false;
    next.distance.m = round_digits(next.distance.m, 4);
    next.distance.is_auto = false;
    if (!imaging_reconfigure(job, &next, error))
        return false;
    job->of_depth = of_depth;
    return true;
}

/* A block that comes just after a frame has faded by the next one. */
static void check_pace(const imaging *job, mapping *map)
{
    const bc_config *c = &map->config;
    const double hop_s = c->block * (1 - c->overlap) / c->rate_hz;
    const double fade_db = 10 * M_LOG10E * (job->frame_s - hop_s) / c->average_s;
    if (job->frame_s == 0 || fade_db <= max_fade_db)
        return;
    const double fps = ceil(1 / (hop_s + c->average_s) / job->set->slow);
    notice few;
    notice_set(&few, NOTICE_FEW_FRAMES,
               "frames are %.3g ms of sound apart, and --average is %.3g ms, so a short sound "
               "between them "
               "reads up to %.0f dB low, or is missed; give --fps %.0f, or a longer --average",
               1e3 * job->frame_s, 1e3 * c->average_s, fade_db, fmin(fps, MAX_FPS));
    if (fps <= MAX_FPS)
        notice_set_remedy(&few, "--fps %.0f", fps);
    mapping_warn(map, &few);
}

void imaging_add_notices(const imaging *job, mapping *map)
{
    /* The imager itself names the samples that are not finite. */
    static const finding_kind last_first[] = {FINDING_COPIED, FINDING_CLIPPED, FINDING_NOISY,
                                              FINDING_DEAD, FINDING_SHIFTED};
    for (size_t i = 0; i < sizeof last_first / sizeof *last_first; i++)
        notices_insert(&map->notices, 0, screening_notice(&job->channels, last_first[i]));
    if (map->imager || !job->talk) {
        check_pace(job, map);
        focusing_advise(job->set, &map->info, &map->notices);
    }
    notices_insert_bunch(&map->notices, 0, &job->microphones.mics.array.warnings);
    notices_insert_bunch(&map->notices, 0, &job->microphones.warnings);
    mapping_warn(map, &job->of_depth);
    if (job->input)
        notices_insert_bunch(&map->notices, 0, &sound_describe(job->input)->warnings);
}

static bool update_map(imaging *job, bc_error *error)
{
    mapping *map = &job->map;
    const bc_config *config = &map->config;
    const double heard_s =
        (double)map->info.n_blocks * config->block * (1 - config->overlap) / config->rate_hz;
    const bool can_focus = map->peak_power > 0 && heard_s >= fmin(config->average_s, 0.25);
    if ((can_focus && !imaging_focus(job, error)) ||
        !mapping_update(map, job->set, rig_unit(&job->microphones), error))
        return false;
    return !job->echo_search || echoes_mark(job->echo_search, map, error);
}

bool imaging_update(imaging *job, bc_error *error)
{
    mapping *map = &job->map;
    if (!map->imager)
        notices_clear(&map->notices);
    if (!imaging_screen(job, error) || (map->imager && !update_map(job, error)))
        return false;
    const bc_spot *top = &map->peaks[0];
    screening_judge_copies(&job->channels, map->peak_power > 0
                                               ? (const double[]){top->x_m, top->y_m, top->z_m}
                                               : NULL);
    if (job->talk && !conversation_update(job->talk, map, error))
        return false;
    imaging_add_notices(job, map);
    return true;
}

void imaging_describe(const imaging *job, char description[DESCRIPTION_SIZE])
{
    snprintf(description, DESCRIPTION_SIZE, "%s  ·  %s", job->title, job->map.caption);
}
