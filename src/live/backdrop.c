#include "src/live/backdrop.h"

#include "src/common/clock.h"

#include <string.h>

static const double max_stall_s = 3, max_miss_deg = 5;

/* While it is being lined up the picture lies whole and still, so that all of it can be clicked. */
static lens find_shown_lens(const controller *c)
{
    return c->board.is_on[CONTROL_LINE_UP] ? (lens){c->job.map.config.fov_rad}
                                           : settings_lens(c->job.set);
}

bool backdrop_start(controller *c, bc_error *error)
{
    const settings *set = c->job.set;
    backdrop *photo = &c->photo;
    const bool is_live = set->camera != NULL;
    const char *name = is_live ? set->camera : set->background;
    if (!settings_names_file(name))
        return true;

    photo->over = overlay_create(set->size[0], set->size[1], error);
    photo->cam = photo->over ? camera_open(name, is_live, set->size[0], HISTORY_S, error) : NULL;
    photo->is_live = is_live;
    photo->fresh_s = clock_now_s();
    c->job.map.is_see_through = true;
    /* A short recording could be over before its photograph has come. */
    if (photo->cam && !is_live)
        camera_await(photo->cam);
    return photo->cam != NULL;
}

static void warn_of_camera(controller *c, const player_state *now, bool has_new)
{
    backdrop *photo = &c->photo;
    const char *failure = camera_failure(photo->cam);
    if (*failure && !photo->failure.code) {
        notice_set(&photo->failure, NOTICE_CAMERA_FAILED, "%s", failure);
        controller_warn(c, &photo->failure);
    }
    photo->fresh_s = has_new || now->is_frozen ? clock_now_s() : photo->fresh_s;
    mapping *map = &c->job.map;
    if (photo->is_live && sound_describe(c->job.input)->origin == SOUND_FILE)
        mapping_warn(
            map,
            &(notice){
                NOTICE_CAMERA_NOT_IN_STEP,
                "the camera shows the present, under recorded sound; --camera none turns it off",
                "--camera none"});
    if (photo->is_live && !*failure && clock_now_s() > photo->fresh_s + max_stall_s)
        mapping_warn(map, &(notice){NOTICE_CAMERA_STALLED, "the camera gives no new pictures"});
    mapping_warn(map, &photo->failure);
}

void backdrop_lay_under(controller *c, picture *content)
{
    backdrop *photo = &c->photo;
    if (!photo->cam)
        return;
    const player_state now = player_look(c->job.place);
    const double live_s = now.is_frozen ? now.heard_s : INFINITY;
    const camera_picture shot =
        camera_fetch(photo->cam, photo->is_live ? live_s
                                                : fmax(0, c->job.set->background_start_s +
                                                              c->job.set->start_s + now.time_s));
    const lens optics = find_shown_lens(c);
    photo->n_changes += overlay_set_photo(photo->over, content->info, &optics, shot.is_new,
                                          shot.pixels, shot.width, shot.height);
    if (c->board.is_on[CONTROL_LINE_UP]) {
        content->layer = NULL;
        content->power = NULL;
        content->model = NULL;
    }
    if (!c->remote)
        content->layer = overlay_compose(photo->over, content->layer);
    warn_of_camera(c, &now, shot.is_new);
}

/* Returns false for an angle that --camera-fov would refuse. */
static bool apply_fit(settings *set, const lens *optics)
{
    const double fov_deg = round_to(to_degrees(optics->fov_rad), 100);
    if (!(fov_deg >= 1 && fov_deg <= 179))
        return false;
    set->camera_fov_deg = fov_deg;
    for (int i = 0; i < 3; i++)
        set->camera_turn_deg[i] = round_to(to_degrees(optics->turn_rad[i]), 100);
    set->is_camera_mirrored = optics->is_mirrored;
    return true;
}

void backdrop_end_line_up(controller *c, bool applies)
{
    backdrop *photo = &c->photo;
    lens optics = settings_lens(c->job.set);
    c->board.is_on[CONTROL_LINE_UP] = false;
    c->held.power = 0;
    const double miss_deg = to_degrees(lens_fit(&optics, photo->pairs, photo->n_pairs));
    if (!applies || photo->n_pairs == 0)
        controller_say(c, "The camera's line-up is as it was.");
    else if (miss_deg > max_miss_deg)
        controller_say(c,
                       "The clicks disagree by %.0f°, so nothing is changed. Check the distance, "
                       "and press L to try again%s.",
                       miss_deg,
                       photo->n_pairs == 2 ? ", with three clicks in case the picture is mirrored"
                                           : "");
    else if (apply_fit(c->job.set, &optics))
        controller_say(c, "Lined up within %.1f°%s. W saves the set-up.", miss_deg,
                       optics.is_mirrored ? "; the camera mirrors" : "");
    else
        controller_say(c, "The clicks give no usable angle of view, so nothing is changed.");
}

void backdrop_toggle_line_up(controller *c)
{
    if (c->board.is_on[CONTROL_LINE_UP]) {
        backdrop_end_line_up(c, true);
    } else if (c->photo.cam) {
        c->board.is_on[CONTROL_LINE_UP] = true;
        c->photo.n_pairs = 0;
        controller_say(c, "Make a hissing sound in view, and click on its source in the picture. "
                          "Space freezes it, if that helps. Esc cancels.");
    } else {
        controller_say(c, "Lining up needs --camera or --background.");
    }
}

bool backdrop_line_up(controller *c, int col, int row, bc_error *error)
{
    backdrop *photo = &c->photo;
    bc_spot spot = {.size = sizeof spot};
    const lens optics = find_shown_lens(c);
    const lens_view view = lens_prepare(&optics);
    const bc_spot *peak = c->content.peaks;
    lens_pair pair = {{peak->x_m, peak->y_m, peak->z_m}};
    if (!bc_imager_spot(c->job.map.imager, col, row, &spot, error))
        return false;
    if (c->content.n_peaks == 0 || peak->edge || photo->n_pairs == MAX_PAIRS ||
        !lens_project(&view, (const double[]){spot.x_m, spot.y_m, spot.z_m}, &pair.seen)) {
        controller_say(c, "That click is not used: it needs a peak inside the view. L ends.");
        return true;
    }
    photo->pairs[photo->n_pairs++] = pair;
    controller_say(c, "Click %d is noted. %sL moves the picture into place.", photo->n_pairs,
                   photo->n_pairs < 3
                       ? "Repeat in another corner: three clicks also find the angle "
                         "of view, tilt and mirroring. Or "
                       : "");
    return true;
}
