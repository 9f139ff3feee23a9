#include "src/toolkit/maps/scenery.h"

#include "src/common/clock.h"
#include "src/io/video/camera.h"

#include <stdlib.h>
#include <string.h>

/* ffmpeg makes a photo last 1/25 s. */
static const double longest_photo_s = 0.1;
/* A webcam's first pictures are dark, until it has found its exposure. */
static const double settling_s = 0.5;

static bool blame(const scenery *behind, bc_error *error)
{
    error_prefix(error, "no picture from %s", behind->spec.name);
    return false;
}

/* At the end, the last picture stays. */
static bool read_next(scenery *behind, bc_error *error)
{
    if (!behind->decoder.process)
        return true;
    if (footage_read(&behind->decoder, &behind->shot)) {
        behind->n_shots++;
        behind->is_new = true;
        return true;
    }
    const double end_s = behind->spec.start_s + (double)behind->n_shots / behind->spec.fps;
    if (behind->n_shots > 1 && end_s > longest_photo_s)
        notice_set(&behind->warning, NOTICE_BACKGROUND_ENDED,
                   "the background video ends after %.1f s, before the sound does, and its last "
                   "picture stays",
                   end_s);
    return footage_finish(&behind->decoder, error) || blame(behind, error);
}

static bool start(scenery *behind, bc_error *error)
{
    return (footage_start(&behind->decoder, &behind->spec, error) || blame(behind, error)) &&
           read_next(behind, error);
}

/* Seeking passes a photo by, so a file that gave nothing is asked whether it is one. */
static bool take_photo(scenery *behind, bc_error *error)
{
    const double start_s = behind->spec.start_s;
    behind->spec.start_s = 0;
    behind->spec.fps = 1 / longest_photo_s;
    if (!start(behind, error) || !read_next(behind, error))
        return false;
    if (behind->n_shots == 0)
        return FAIL(error, BC_ERROR_INPUT,
                    "%s holds no picture; give --background a photo or a video", behind->spec.name);
    return behind->n_shots == 1 ||
           FAIL(error, BC_ERROR_INPUT,
                "%s ends before %g s, where --background-start and --start put the first picture",
                behind->spec.name, start_s);
}

static bool take_live(scenery *behind, const imaging *job, bc_error *error)
{
    camera *cam = camera_open(job->set->camera, true, job->map.config.width, 0, error);
    if (cam && camera_await(cam))
        clock_sleep_until(clock_now_s() + settling_s);
    behind->is_new = cam && camera_copy(cam, INFINITY, &behind->shot, error);
    camera_close(cam);
    if (!job->input || sound_describe(job->input)->origin == SOUND_FILE)
        notice_set(&behind->warning, NOTICE_CAMERA_NOT_IN_STEP,
                   "the camera shows the present, under recorded sound");
    return behind->is_new;
}

bool scenery_open(scenery *behind, imaging *job, double time_s, double fps, bc_error *error)
{
    const settings *set = job->set;
    if (!settings_names_file(set->camera ? set->camera : set->background))
        return true;
    const double start_s = set->background_start_s + set->start_s + time_s;
    behind->spec =
        (footage_spec){set->background, false, fmax(start_s, 0), fps, job->map.config.width};
    behind->n_early = llround(fmax(-start_s, 0) * fps);
    job->map.is_see_through = true;
    behind->over = overlay_create(job->map.config.width, job->map.config.height, error);
    if (set->camera)
        return behind->over && take_live(behind, job, error);
    if (behind->over && start(behind, error) && (behind->n_shots > 0 || take_photo(behind, error)))
        return true;
    /* Nobody asked for a take's own video. */
    if (set->background != job->microphones.video_path)
        return false;
    scenery_forgo(behind, job, error);
    return true;
}

void scenery_forgo(scenery *behind, imaging *job, bc_error *error)
{
    scenery_close(behind);
    *behind = (scenery){0};
    job->map.is_see_through = false;
    notice_set(&behind->warning, NOTICE_VIDEO_MISSING,
               "the map is drawn alone, as with --background none: %.400s", error->message);
    *error = (bc_error){BC_OK, ""};
}

bool scenery_take(scenery *behind, imaging *job, footage_picture *shot, bc_error *error)
{
    free(behind->shot.pixels);
    behind->shot = *shot;
    behind->is_new = job->map.is_see_through = true;
    *shot = (footage_picture){0};
    if (!behind->over)
        behind->over = overlay_create(job->map.config.width, job->map.config.height, error);
    return behind->over != NULL;
}

void scenery_stop(scenery *behind)
{
    footage_finish(&behind->decoder, &(bc_error){0});
}

void scenery_close(scenery *behind)
{
    scenery_stop(behind);
    overlay_destroy(behind->over);
    free(behind->shot.pixels);
}

bool scenery_advance(scenery *behind, bc_error *error)
{
    return behind->n_early-- > 0 || read_next(behind, error);
}

void scenery_lay_under(scenery *behind, const settings *set, picture *content)
{
    if (!behind->over)
        return;
    const lens optics = settings_lens(set);
    overlay_set_photo(behind->over, content->info, &optics, behind->is_new, behind->shot.pixels,
                      behind->shot.width, behind->shot.height);
    behind->is_new = false;
    content->layer = overlay_compose(behind->over, content->layer);
}
