/* watch: each short sound with its place, its take and its picture. */
#include "src/common/calendar.h"
#include "src/common/clock.h"
#include "src/toolkit/events/overview.h"
#include "src/toolkit/events/watching.h"
#include "src/toolkit/maps/finding.h"
#include "src/toolkit/maps/report.h"
#include "src/toolkit/maps/scenery.h"
#include "src/toolkit/settings/table.h"

#include <string.h>
#include <unistd.h>

/* Later blocks would bring the room's echoes. */
enum { MAPPED_BLOCKS = 3, MOST_COUNTED_BLOCKS = 24 };
/* More than fit into the detector's memory. */
enum { N_RECENT = 32 };
/* Events come from one place if they lie within a share of the beam's width, or within this angle.
 */
static const double beam_share = 0.35, least_apart_rad = 3 * M_PI / 180;
static const double summary_period_s = 30;
/* A take's header; and for each pixel of a PNG at the most, with what lies round the map. */
static const double header_bytes = 1 << 16, bytes_a_pixel = 3.1, surround_bytes = 150e3;

typedef struct {
    imaging job;
    watching input;
    event_log log;
    place_list places;
    scenery behind;
    bool shows_summary, has_lost_photo;
    double summary_due_s; /* on the clock */
    int64_t n_summarised;
    frame_span recent[N_RECENT]; /* of the last events, the oldest first */

    bc_event event;
    double clock_s, take_start_s;
    char clock[CALENDAR_SIZE], period[64], paths[N_EVENT_FILES][PATH_MAX];
    const char *files[N_EVENT_FILES + 1];
} watcher;

static bool check_settings(const settings *set, bc_error *error)
{
    if (set->outputs.count > 1)
        return FAIL(error, BC_ERROR_SETTING, "watch writes into one folder; give -o once");
    if (set->outputs.count == 1 &&
        has_any_extension(set->outputs.items[0], PICTURE_FORMATS "|.wav|.json|.jsonl|.csv"))
        return FAIL(error, BC_ERROR_SETTING, "-o is '%s'; watch writes into a folder, so name one",
                    set->outputs.items[0]);
    if (set->distance.is_auto)
        return FAIL(error, BC_ERROR_SETTING,
                    "watch needs --distance in metres; `beamcam map --distance auto` finds it");
    return true;
}

/* Lays the view at an event's time under the pictures that follow. Once the watch has begun, a
 * missing one does not end it. */
static bool fetch_photo(watcher *w, pending_event *event, bc_error *error)
{
    imaging *job = &w->job;
    const settings *set = job->set;
    if (!set->camera) {
        scenery_close(&w->behind);
        w->behind = (scenery){0};
        const bool is_open =
            scenery_open(&w->behind, job, event->time_s - set->start_s, DEFAULT_FPS, error);
        scenery_stop(&w->behind);
        if (!is_open && !w->input.job)
            return false;
        if (!is_open)
            scenery_forgo(&w->behind, job, error);
        if (!w->behind.over && !w->has_lost_photo)
            session_tell(job->session, &w->behind.warning);
        w->has_lost_photo = !w->behind.over;
        return true;
    }
    return !w->input.cam || scenery_take(&w->behind, job, &event->photo, error);
}

static bool save_summary(watcher *w, bc_error *error)
{
    char path[PATH_MAX];
    w->summary_due_s = clock_now_s() + summary_period_s;
    w->n_summarised = w->log.count;
    if (!w->log.folder)
        return true;
    if (!overview_may_replace(event_log_name(&w->log, EVENT_SUMMARY_NAME, path))) {
        notices_clear(&w->job.map.notices);
        notices_raise(&w->job.map.notices, NOTICE_NOT_SAVED,
                      "%s is another file, so the summary is not written; move it away", path);
        session_tell_new(w->job.session, &w->job.map.notices);
        return true;
    }
    w->shows_summary = true;
    return session_save(w->job.session, path, error);
}

/* A place is given one loudest level, over all runs. */
static bool check_levels(const watcher *w, bc_error *error)
{
    const event_log *log = &w->log;
    const char *unit = rig_unit(&w->job.microphones).name;
    if (log->count > 0 && strcmp(log->unit, unit) != 0)
        return FAIL(error, BC_ERROR_SETTING,
                    "%s holds levels in %s, and these would be in %s; give the earlier --gain and "
                    "--calibration, or name another folder",
                    log->folder, log->unit, unit);
    if (log->count > 0 && round_to(log->reference_m - w->job.map.config.reference_m, 1e6) != 0)
        return FAIL(error, BC_ERROR_SETTING,
                    "%s holds levels for another --reference-distance; give the earlier one, or "
                    "name another folder",
                    log->folder);
    return true;
}

static bool run(void *state, bc_session *session, bc_error *error)
{
    watcher *w = state;
    imaging *job = &w->job;
    settings *set = &session->used;
    const char *folder = set->outputs.count > 0 ? set->outputs.items[0] : NULL;
    if (!check_settings(set, error))
        return false;
    set->outputs.count = 0;
    if (!imaging_open(job, session, error))
        return false;
    if (!IS_GIVEN(set, config.block))
        set->config.block = detector_choose_block(&job->map.config, job->map.info.aperture_m);
    if (!imaging_start(job, error) || !mapping_read_outline(&job->map, set, error) ||
        (!set->camera && !fetch_photo(w, &(pending_event){.time_s = set->start_s}, error)))
        return false;
    if (folder && !(event_log_open(&w->log, folder, error) && check_levels(w, error) &&
                    places_update(&w->places, &w->log, error)))
        return false;
    rig_tell(&job->microphones, job->input, session);
    w->n_summarised = w->log.count;
    w->shows_summary = true;
    return watching_start(&w->input, job, error);
}

static void end(void *state)
{
    watcher *w = state;
    watching_end(&w->input);
    scenery_close(&w->behind);
    places_end(&w->places);
    event_log_close(&w->log);
    imaging_close(&w->job);
}

/* The detector has shown that there is a source, though so few blocks cannot. Counting them as ever
 * more finds the place that stands out most from the scatter, which need not be the loudest. */
static bool find_likeliest(imaging *job, bc_error *error)
{
    mapping *map = &job->map;
    bc_info info;
    float *matrices = (float *)matrices_alloc_band(map->imager, &info, error);
    bool is_mapped = matrices && bc_imager_csm(map->imager, info.n_bins, matrices, error);
    for (int count = 2 * MAPPED_BLOCKS;
         is_mapped && map->peak_power == 0 && count <= MOST_COUNTED_BLOCKS; count *= 2)
        is_mapped = bc_imager_set_csm(map->imager, info.n_bins, matrices, count, error) &&
                    imaging_update(job, error);
    free(matrices);
    return is_mapped;
}

/* As in the detector, an earlier event is no steady sound, unless it lasted to the limit. */
static steady_sound *learn_before(watcher *w, const detection *found, bc_error *error)
{
    const double rate_hz = w->input.format.rate_hz;
    const int64_t end = found->first_frame;
    frame_span quiet[N_RECENT + 1] = {{end - (int64_t)(DETECTOR_MEMORY_S * rate_hz), end}};
    int last = 0;
    for (const frame_span *loud = w->recent; loud < w->recent + N_RECENT; loud++) {
        if (loud->end <= quiet[last].first || loud->end > end)
            continue;
        if (loud->first > quiet[last].first)
            quiet[last++].end = loud->first;
        quiet[last] = (frame_span){loud->end, end};
    }
    if ((double)(found->end_frame - end) < DETECTOR_LONGEST_S * rate_hz) {
        memmove(w->recent, w->recent + 1, sizeof w->recent - sizeof *w->recent);
        w->recent[N_RECENT - 1] = (frame_span){end, found->end_frame};
    }
    const steady_use use = imaging_describe_use(&w->job);
    return steady_learn(&use, w->input.sounds, quiet, last + 1, error);
}

/* Its first blocks, less the sound before. */
static bool map_event(watcher *w, const detection *found, bc_error *error)
{
    imaging *job = &w->job;
    const bc_config *config = &job->map.config;
    const int64_t first = found->first_frame, hop = lround(config->block * (1 - config->overlap));
    steady_sound *steady = learn_before(w, found, error);
    if ((!steady && error->status != BC_ERROR_INPUT) ||
        !imaging_subtract(job, job->set, steady, error) || !bc_imager_reset(job->map.imager, error))
        return false;
    feed_replay(w->input.sounds, first, first + config->block + (MAPPED_BLOCKS - 1) * hop,
                job->map.imager);
    return imaging_update(job, error) && (job->map.peak_power > 0 || find_likeliest(job, error));
}

static int choose_place(const watcher *w, const bc_peak *peak)
{
    const bc_info *info = &w->job.map.info;
    const double wavelength_m =
        2 * w->job.map.config.speed_m_s / (info->band_hz[0] + info->band_hz[1]);
    return places_choose(&w->places, (const double[]){peak->x_m, peak->y_m, peak->z_m},
                         fmax(least_apart_rad, beam_share * wavelength_m / info->aperture_m));
}

static void describe_event(watcher *w, const pending_event *from)
{
    const detection *found = &from->found;
    const bool has_clock = !isnan(from->clock_s);
    const double duration_s =
        (double)(found->end_frame - found->onset_frame) / w->input.format.rate_hz;
    w->clock_s = from->clock_s;
    if (has_clock)
        snprintf(w->period, sizeof w->period, "%.10s %.12s", calendar_format(w->clock_s, w->clock),
                 w->clock + sizeof "2000-01-01");
    else
        snprintf(w->period, sizeof w->period, "%.3f s", from->time_s);
    bc_map *map = mapping_publish(&w->job.map, w->period);
    map->time_s = from->time_s;
    map->dropped_s = w->input.dropped_s;
    w->files[0] = NULL;
    w->event = (bc_event){sizeof(bc_event),
                          event_log_choose_number(&w->log),
                          from->time_s,
                          duration_s,
                          found->rise_db,
                          has_clock ? w->clock : NULL,
                          map,
                          w->files,
                          map->peaks[0] ? choose_place(w, map->peaks[0]) : 0};
    w->shows_summary = false;
}

static json_t *make_line(const watcher *w)
{
    const bc_event *event = &w->event;
    const bc_map *map = event->map;
    json_t *files = json_array();
    for (int i = 0; event->files[i]; i++)
        json_add(&files, report_text(event->files[i]));
    json_t *line = json_pack(
        "{sf so sf sf so si so sI ss}", "time_s", round_to(event->time_s, 1e4), "clock",
        event->clock ? json_string(event->clock) : json_null(), "duration_s",
        round_to(event->duration_s, 1e4), "rise_db", round_to(event->rise_db, 100), "peak",
        map->peaks[0] ? report_peak(map->peaks[0], map->info) : json_null(), "place", event->place,
        "files", files, "number", (json_int_t)event->number, "unit", map->unit);
    if (w->job.map.config.reference_m > 0)
        json_put(&line, "reference_distance_m", json_real(w->job.map.config.reference_m));
    if (event->files[0])
        json_put(&line, "take_start_s", json_real(round_to(w->take_start_s, 1e4)));
    return line;
}

static bool make_room(watcher *w, const int64_t frames[2])
{
    static const int sample_bytes[] = {[SAMPLES_16] = 2, 3, 4, 4};
    const sound_facts *format = &w->input.format;
    const double of_take = header_bytes + (double)(frames[1] - frames[0]) * format->n_channels *
                                              sample_bytes[format->kind];
    const double of_picture =
        surround_bytes + (w->behind.over ? bytes_a_pixel : 1) * w->job.map.info.n_pixels;
    /* The summary is there twice while it is replaced. */
    if (event_log_make_room(&w->log, w->job.set->keep_bytes, of_take + 3 * of_picture))
        return true;
    notices_raise(&w->job.map.notices, NOTICE_FOLDER_FULL,
                  "an event needs %.1f MB, which --keep does not leave, so it gets no files; raise "
                  "--keep, or shorten --before and --after",
                  (of_take + 3 * of_picture) / 1e6);
    return false;
}

static bool save_files(watcher *w, const pending_event *from, bc_error *error)
{
    int64_t frames[2];
    watching_find_take(&w->input, &from->found, frames);
    if (!w->log.folder || frames[1] <= frames[0] || !make_room(w, frames))
        return true;
    w->take_start_s = watching_find_time(&w->input, frames[0]);
    for (event_file kind = 0; kind < N_EVENT_FILES; kind++) {
        const char *path = event_log_name_file(&w->log, w->event.number, kind, w->paths[kind]);
        if (kind == EVENT_TAKE ? !watching_save_take(&w->input, frames, path, error)
                               : !session_save(w->job.session, path, error))
            return false;
        w->files[kind] = path;
        w->files[kind + 1] = NULL;
    }
    return true;
}

/* An event is given only once all of it is on the disk, and else nothing of it stays. */
static bool keep_event(watcher *w, pending_event *from, bc_error *error)
{
    if (!fetch_photo(w, from, error) || !map_event(w, &from->found, error))
        return false;
    describe_event(w, from);
    bool is_kept = save_files(w, from, error);
    json_t *line = is_kept ? make_line(w) : NULL;
    is_kept = is_kept && event_log_add(&w->log, line, w->files[0] != NULL, error);
    json_decref(line);
    for (int i = 0; !is_kept && w->files[i]; i++)
        unlink(w->files[i]);
    session_tell_new(w->job.session, &w->job.map.notices);
    return is_kept && places_update(&w->places, &w->log, error);
}

static bool finish(watcher *w, bc_error *error)
{
    imaging *job = &w->job;
    job->session->has_job_ended = w->shows_summary = true;
    if (!save_summary(w, error))
        return false;
    places_rank(&w->places);
    overview_say(job->session, &w->places, &w->log);
    if (job->input)
        rig_tell(&job->microphones, job->input, job->session);
    *error = w->input.is_stopped ? (bc_error){BC_OK, ""} : w->input.failure;
    watching_end(&w->input);
    event_log_release(&w->log);
    imaging_release(job);
    return error->status == BC_OK;
}

static bool draw(void *state, canvas *sheet, char description[DESCRIPTION_SIZE], bc_error *error)
{
    watcher *w = state;
    imaging *job = &w->job;
    picture content = mapping_describe(&job->map, job->set, job->title, w->period);
    if (w->shows_summary)
        content =
            (picture){content.info, .unit = rig_unit(&job->microphones), .title = content.title};
    scenery_lay_under(&w->behind, job->set, &content);
    if (!w->shows_summary) {
        imaging_describe(job, description);
        return picture_draw(sheet, &content, error);
    }
    snprintf(description, DESCRIPTION_SIZE, OVERVIEW_MARK " of %s", job->title);
    places_rank(&w->places);
    return overview_draw(sheet, content, &w->places, &w->log, error);
}

static bool describe_finding(void *state, char **text, bc_error *error)
{
    watcher *w = state;
    finding_spectrum spectrum;
    if (w->shows_summary)
        return true;
    if (!finding_measure(&spectrum, &w->job, error))
        return false;
    const picture content = mapping_describe(&w->job.map, w->job.set, w->job.title, w->period);
    const finding_facts facts = {&content, &spectrum, w->event.time_s, w->clock_s, true};
    *text = finding_write(&w->job, &facts, error);
    return *text != NULL;
}

static bool write_line(void *state, const char *format, FILE *file, bc_error *error)
{
    (void)format;
    const watcher *w = state;
    return w->shows_summary || report_write(make_line(w), file, error);
}

static const float *find_power(void *state, bc_error *error)
{
    if (!((watcher *)state)->shows_summary)
        return imaging_power(state, error);
    error_set(error, BC_ERROR_SETTING, "there is no event; call bc_watch_next first");
    return NULL;
}

static const job_kind kind = {WATCH,
                              sizeof(watcher),
                              run,
                              .end = end,
                              .formats = PICTURE_FORMATS "|.json",
                              .draw = draw,
                              .describe = describe_finding,
                              .write = write_line,
                              .power = find_power};

bool bc_session_watch(bc_session *session, bc_error *error)
{
    return session_run(session, &kind, error) != NULL;
}

/* While events come thick and fast, the summary waits its turn. */
static bool await_event(watcher *w, bc_error *error)
{
    for (;;) {
        const bool is_stale = w->n_summarised < w->log.count;
        if (is_stale && clock_now_s() >= w->summary_due_s) {
            if (!save_summary(w, error))
                return false;
            continue;
        }
        if (!watching_await(&w->input, is_stale ? w->summary_due_s : INFINITY, error))
            return false;
        if (w->input.is_due)
            return true;
    }
}

static const bc_event *next_event(watcher *w, bc_error *error)
{
    if (!await_event(w, error))
        return NULL;
    if (w->input.n_pending == 0) {
        finish(w, error);
        return NULL;
    }
    const bool is_kept = keep_event(w, w->input.pending, error);
    watching_drop_first(&w->input);
    return is_kept ? &w->event : NULL;
}

const bc_event *bc_watch_next(bc_session *session, bc_error *error)
{
    SESSION_ENTER(session);
    watcher *w = session_find_job(session, &kind, error);
    if (!w)
        return NULL;
    *error = (bc_error){BC_OK, ""};
    const bc_event *event = session->has_job_ended ? NULL : next_event(w, error);
    if (event)
        *error = (bc_error){BC_OK, ""};
    else if (error->status != BC_OK)
        session_end_job(session);
    return event;
}
