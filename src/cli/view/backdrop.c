/* The photograph under the map, and lining it up. */
#include "src/cli/report.h"
#include "src/cli/view/viewer.h"
#include "src/common/clock.h"

#include <stdio.h>
#include <string.h>

static const double max_wait_s = 10, max_stall_s = 3, max_miss_deg = 5;

/* While it is being lined up the picture lies whole and still, so that all of it can be clicked. */
static lens find_shown_lens(const viewer *v)
{
    return v->board.is_on[CONTROL_LINE_UP] ? (lens){v->opts->config.fov_rad}
                                           : options_lens(v->opts);
}

bool backdrop_start(viewer *v, bc_error *error)
{
    const options *opts = v->opts;
    backdrop *photo = &v->photo;
    const bool is_live = options_is_later(opts, "camera", "background");
    const char *name = is_live ? opts->camera : opts->background;
    if (!name || strcmp(name, "none") == 0)
        return true;

    photo->over = overlay_create(opts->config.width, opts->config.height, error);
    photo->cam =
        photo->over ? camera_open(name, is_live, opts->config.width, HISTORY_S, error) : NULL;
    photo->is_live = is_live;
    photo->fresh_s = clock_now_s();
    photo->has_moved = v->job->is_see_through = true;
    /* A short recording could be over before its photograph has come. */
    for (const double until_s = clock_now_s() + max_wait_s;
         photo->cam && !is_live && clock_now_s() < until_s && !camera_fetch(photo->cam, 0).pixels &&
         !*camera_failure(photo->cam);)
        clock_sleep_until(clock_now_s() + 0.01);
    return photo->cam != NULL;
}

static void warn_of_camera(viewer *v, const player_state *now, bool has_new)
{
    backdrop *photo = &v->photo;
    const char *failure = camera_failure(photo->cam);
    if (*failure && !photo->has_reported) {
        photo->has_reported = true;
        report_warning(failure);
        viewer_notify(v, "%s", failure);
    }
    photo->fresh_s = has_new || now->is_frozen ? clock_now_s() : photo->fresh_s;
    if (photo->is_live && sound_describe(v->job->input)->origin == SOUND_FILE)
        imaging_warn(
            v->job,
            "the camera shows the present, under recorded sound; --camera none turns it off");
    if (photo->is_live && !*failure && clock_now_s() > photo->fresh_s + max_stall_s)
        imaging_warn(v->job, "the camera gives no new pictures");
    imaging_warn(v->job, failure);
}

void backdrop_lay_under(viewer *v, picture *content)
{
    backdrop *photo = &v->photo;
    if (!photo->cam)
        return;
    const player_state now = player_look(v->job->place);
    const double live_s = now.is_frozen ? now.heard_s : INFINITY;
    const camera_picture shot = camera_fetch(
        photo->cam, photo->is_live
                        ? live_s
                        : fmax(0, v->opts->background_start_s + v->opts->start_s + now.time_s));
    if (shot.is_new || photo->has_moved) {
        const lens optics = find_shown_lens(v);
        overlay_set_photo(photo->over, content->info, &optics, photo->has_moved, shot.pixels,
                          shot.width, shot.height);
        photo->has_moved = false;
    }
    content->layer =
        overlay_compose(photo->over, v->board.is_on[CONTROL_LINE_UP] ? NULL : content->layer);
    warn_of_camera(v, &now, shot.is_new);
}

static bool apply_fit(viewer *v, const lens *optics, bc_error *error)
{
    char turn[96], fov[32];
    snprintf(turn, sizeof turn, "%.2f,%.2f,%.2f", to_degrees(optics->turn_rad[0]),
             to_degrees(optics->turn_rad[1]), to_degrees(optics->turn_rad[2]));
    snprintf(fov, sizeof fov, "%.2f", to_degrees(optics->fov_rad));
    return options_set(v->opts, "camera-turn", turn, error) &&
           options_set(v->opts, "camera-fov", fov, error) &&
           options_set(v->opts, "camera-mirror", optics->is_mirrored ? "" : "no-", error);
}

void backdrop_end_line_up(viewer *v, bool applies)
{
    backdrop *photo = &v->photo;
    lens optics = options_lens(v->opts);
    bc_error error;
    v->board.is_on[CONTROL_LINE_UP] = false;
    v->held.power = 0;
    photo->has_moved = true;
    const double miss_deg = to_degrees(lens_fit(&optics, photo->pairs, photo->n_pairs));
    if (!applies || photo->n_pairs == 0)
        viewer_notify(v, "The camera's line-up is as it was.");
    else if (miss_deg > max_miss_deg)
        viewer_notify(v,
                      "The clicks disagree by %.0f°, so nothing is changed. Check the distance, "
                      "and press L to try again%s.",
                      miss_deg,
                      photo->n_pairs == 2 ? ", with three clicks in case the picture is mirrored"
                                          : "");
    else if (apply_fit(v, &optics, &error))
        viewer_notify(v, "Lined up within %.1f°%s. W saves the set-up.", miss_deg,
                      optics.is_mirrored ? "; the camera mirrors" : "");
    else
        viewer_notify(v, "%s", error.message);
}

void backdrop_toggle_line_up(viewer *v)
{
    if (v->board.is_on[CONTROL_LINE_UP]) {
        backdrop_end_line_up(v, true);
    } else if (v->photo.cam) {
        v->board.is_on[CONTROL_LINE_UP] = v->photo.has_moved = true;
        v->photo.n_pairs = 0;
        viewer_notify(v, "Make a hissing sound in view, and click on its source in the picture. "
                         "Space freezes it, if that helps. Esc cancels.");
    } else {
        viewer_notify(v, "Lining up needs --camera or --background.");
    }
}

bool backdrop_line_up(viewer *v, int col, int row, bc_error *error)
{
    backdrop *photo = &v->photo;
    bc_spot spot = {.size = sizeof spot};
    const lens optics = find_shown_lens(v);
    const lens_view view = lens_prepare(&optics);
    const bc_spot *peak = v->content.peaks;
    lens_pair pair = {{peak->x_m, peak->y_m, peak->z_m}};
    if (!bc_imager_spot(v->job->imager, col, row, &spot, error))
        return false;
    if (v->content.n_peaks == 0 || peak->edge || photo->n_pairs == MAX_PAIRS ||
        !lens_project(&view, (const double[]){spot.x_m, spot.y_m, spot.z_m}, &pair.seen)) {
        viewer_notify(v, "That click is not used: it needs a peak inside the view. L ends.");
        return true;
    }
    photo->pairs[photo->n_pairs++] = pair;
    viewer_notify(v, "Click %d is noted. %sL moves the picture into place.", photo->n_pairs,
                  photo->n_pairs < 3 ? "Repeat in another corner: three clicks also find the angle "
                                       "of view, tilt and mirroring. Or "
                                     : "");
    return true;
}
