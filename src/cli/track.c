/* beamcam track: the peaks of each frame, flushed as they come. Frames are steps of the sound's own
 * time, so a file goes as fast as it can. */
#include "src/cli/commands.h"
#include "src/cli/identities.h"
#include "src/cli/interrupt.h"
#include "src/cli/report.h"

static const double default_fps = 30, history_s = 4;

typedef struct {
    imaging *job;
    identities sources;
    warning_kinds warned;
} tracker;

static bool print_frame(tracker *t, bc_error *error)
{
    const imaging *job = t->job;
    const player_state now = player_look(job->place);
    const double time_s =
        job->opts->start_s + now.time_s - (double)job->info.n_frames_after / job->config.rate_hz;
    int ids[MAX_PEAKS];
    identities_assign(&t->sources, job->peaks, job->n_peaks, time_s, ids);
    if (job->opts->is_csv) {
        for (const bc_spot *peak = job->peaks; peak < job->peaks + job->n_peaks; peak++)
            printf("%.6f,%d,%.6f,%.6f,%.6f,%.3f,%.3f,%.3f,%d,%d,%d,%.6f\n", time_s,
                   ids[peak - job->peaks], peak->x_m, peak->y_m, peak->z_m,
                   to_degrees(peak->azimuth_rad), to_degrees(peak->elevation_rad),
                   level_from_power(job->unit, peak->power), peak->col, peak->row, peak->edge,
                   now.dropped_s);
        return true;
    }
    json_t *peaks = report_peaks(job);
    for (int i = 0; i < job->n_peaks; i++)
        json_object_set_new(json_array_get(peaks, i), "id", json_integer(ids[i]));
    return report_print_json(json_pack("{sf so sf ss}", "time_s", round(time_s * 1e6) / 1e6,
                                       "peaks", peaks, "dropped_s",
                                       round(now.dropped_s * 1e6) / 1e6, "unit", job->unit.name),
                             error);
}

static bool follow(tracker *t, bc_error *error)
{
    imaging *job = t->job;
    const double step_frames =
        fmax(1, job->config.rate_hz / (job->opts->fps > 0 ? job->opts->fps : default_fps));
    if (job->opts->is_csv)
        puts("time_s,id,x_m,y_m,z_m,azimuth_deg,elevation_deg,level_db,col,row,edge,dropped_s");
    int64_t n_heard = 0, n_shown = 0;
    for (int64_t frame = 1; !player_look(job->place).has_ended && !interrupt_has_come();) {
        const int64_t due = (int64_t)((double)frame * step_frames),
                      count = imaging_listen(job, due - n_heard, error);
        if (count < 0)
            return false;
        n_heard += count;
        if (n_heard < due && !player_look(job->place).has_ended)
            continue;
        frame++;
        if (n_heard < job->config.block || n_heard == n_shown)
            continue;
        n_shown = n_heard;
        if (!imaging_update(job, error) || !print_frame(t, error))
            return false;
        report_new_warnings(&t->warned, job);
        if (fflush(stdout) != 0)
            break;
    }
    return interrupt_has_come() ||
           (player_check_input(job->place, error) && imaging_check_length(job, n_heard, error));
}

bool command_track(options *opts, bc_error *error)
{
    tracker t = {.job = imaging_create(opts, error)};
    interrupt_catch();
    const bool is_done =
        t.job && player_go_live(t.job->place, history_s, true, error) && follow(&t, error);
    imaging_destroy(t.job);
    return is_done;
}
