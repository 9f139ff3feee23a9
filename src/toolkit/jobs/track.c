/* track: the peaks of each frame. Frames are steps of the sound's own time, so a file goes as fast
 * as it can. */
#include "src/toolkit/maps/imaging.h"
#include "src/toolkit/maps/report.h"

static const double history_s = 4;

typedef struct {
    imaging job;
    identities sources;
    int64_t n_steps;          /* that have been heard */
    int64_t n_heard, n_shown; /* in frames of samples */
    bool has_map;             /* of the settings as they are now */
} tracker;

static bool run(void *state, bc_session *session, bc_error *error)
{
    imaging *job = state;
    job->map.is_unseen = true;
    job->frame_s = 1 / (session->used.fps > 0 ? session->used.fps : DEFAULT_FPS);
    return imaging_open(job, session, error) && imaging_start(job, error) &&
           player_go_live(job->place, history_s, true, error);
}

static void end(void *state)
{
    imaging_close(state);
}

static bool write_frame(void *state, const char *format, FILE *file, bc_error *error)
{
    const tracker *t = state;
    const bc_map *map = &t->job.map.result;
    if (has_extension(format, ".json")) {
        if (t->n_shown == 0)
            return true;
        return report_write(report_frame(map), file, error);
    }
    const bool has_talkers = t->job.set->follows_talkers;
    if (t->n_shown == 0)
        fprintf(
            file,
            "time_s,id,x_m,y_m,z_m,azimuth_deg,elevation_deg,level_db,col,row,edge,dropped_s%s\n",
            has_talkers ? ",confidence,slot" : "");
    for (int i = 0; t->n_shown > 0 && map->peaks[i]; i++) {
        const bc_peak *peak = map->peaks[i];
        fprintf(file, "%.6f,%d,%.6f,%.6f,%.6f,%.3f,%.3f,%.3f,%d,%d,%d,%.6f", map->time_s, peak->id,
                peak->x_m, peak->y_m, peak->z_m, peak->azimuth_deg, peak->elevation_deg,
                peak->level_db, peak->col, peak->row, peak->edge, map->dropped_s);
        if (has_talkers)
            fprintf(file, ",%.3f,%d", peak->confidence, peak->slot);
        fputc('\n', file);
    }
    return true;
}

static const float *find_power(void *state, bc_error *error)
{
    const tracker *t = state;
    if (t->has_map && !t->job.talk)
        return imaging_power(state, error);
    error_set(error, BC_ERROR_SETTING,
              t->job.talk ? "a track of talkers makes no map; an imager gives both"
                          : "there is no frame with these settings yet; call bc_track_next first");
    return NULL;
}

static bool follow(void *state, const settings *next, following how, bc_error *error)
{
    if (next->follows_talkers && how == FOLLOWS_BY_MAPPING)
        return FAIL(error, BC_ERROR_SETTING,
                    "a track of talkers keeps its settings; start a new one");
    if (!imaging_follow(state, next, how, error))
        return false;
    ((tracker *)state)->has_map &= how != FOLLOWS_BY_MAPPING;
    return true;
}

static const job_kind kind = {TRACK,
                              sizeof(tracker),
                              run,
                              .end = end,
                              .formats = ".json|.csv",
                              .write = write_frame,
                              .power = find_power,
                              .follow = follow};

bool bc_session_track(bc_session *session, bc_error *error)
{
    return session_run(session, &kind, error) != NULL;
}

/* Hears to the end of the next step, or of the input. */
static bool hear_step(tracker *t, bc_error *error)
{
    imaging *job = &t->job;
    const double fps = job->set->fps > 0 ? job->set->fps : DEFAULT_FPS;
    const double step_frames = fmax(1, job->map.config.rate_hz / fps);
    const int64_t due = (int64_t)((double)(t->n_steps + 1) * step_frames);
    for (player_state now = player_look(job->place); t->n_heard < due && !now.has_ended;
         now = player_look(job->place)) {
        if (!session_proceed(job->session, "tracking", now.is_live ? NAN : now.share, now.time_s,
                             error))
            return false;
        const int64_t count =
            imaging_listen(job, imaging_limit_piece(job, due - t->n_heard), error);
        if (count < 0 || (job->talk && !imaging_screen(job, error)))
            return false;
        t->n_heard += count;
    }
    t->n_steps++;
    return true;
}

static const bc_map *make_frame(tracker *t, bc_error *error)
{
    imaging *job = &t->job;
    mapping *map = &job->map;
    if (!imaging_update(job, error))
        return NULL;
    /* The last frame brings the rest of the voices. */
    if (job->talk && player_look(job->place).has_ended && !conversation_finish(job->talk, error))
        return NULL;
    t->n_shown = t->n_heard;
    t->has_map = true;
    const player_state now = player_look(job->place);
    const double time_s =
        job->set->start_s + now.time_s - (double)map->info.n_frames_after / map->config.rate_hz;
    mapping_identify(map, &t->sources, time_s);
    bc_map *result = mapping_publish(map, "a running average");
    result->time_s = time_s;
    result->dropped_s = now.dropped_s;
    session_tell_new(job->session, &map->notices);
    return result;
}

static const bc_map *next_frame(tracker *t, bc_error *error)
{
    const imaging *job = &t->job;
    while (!player_look(job->place).has_ended) {
        if (!hear_step(t, error))
            return NULL;
        if (t->n_heard >= job->map.config.block && t->n_heard > t->n_shown)
            return make_frame(t, error);
    }
    job->session->has_job_ended = true;
    if ((!job->talk || conversation_finish(job->talk, error)) &&
        player_check_input(job->place, error) && imaging_check_length(job, t->n_heard, error))
        *error = (bc_error){BC_OK, ""};
    return NULL;
}

const bc_map *bc_track_next(bc_session *session, bc_error *error)
{
    SESSION_ENTER(session);
    tracker *t = session_find_job(session, &kind, error);
    const bc_map *frame = t ? next_frame(t, error) : NULL;
    if (t && !frame && error->status != BC_OK)
        session_end_job(session);
    return frame;
}
