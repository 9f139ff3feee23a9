#include "src/io/video/take_video.h"

#include "src/io/export/output.h"

#include <math.h>
#include <string.h>

enum { FPS = 15 };

struct take_video {
    camera *cam;
    feed *sounds;
    int64_t first_frame, n_frames, n_pictures;
    footage_picture picture;
    ffmpeg encoder;
    bc_error failure;
    output out;
    char path[PATH_MAX];
};

const char *take_video_name(const char *take_path, char path[PATH_MAX])
{
    const char *dot = strrchr(take_path, '.');
    const size_t length = dot && !strchr(dot, '/') ? (size_t)(dot - take_path) : strlen(take_path);
    snprintf(path, PATH_MAX, "%.*s.camera.mkv", (int)length, take_path);
    return path;
}

take_video *take_video_create(const char *take_path, camera *cam, feed *sounds, int64_t first_frame,
                              bc_error *error)
{
    take_video *video = allocate(sizeof *video, error);
    if (!video)
        return NULL;
    *video = (take_video){cam, sounds, first_frame};
    take_video_name(take_path, video->path);
    if (camera_copy(cam, INFINITY, &video->picture, error))
        return video;
    free(video);
    return NULL;
}

static bool start_encoder(take_video *video, bc_error *error)
{
    char size[32], fps[16];
    snprintf(size, sizeof size, "%dx%d", video->picture.width, video->picture.height);
    snprintf(fps, sizeof fps, "%d", FPS);
    if (!output_open(&video->out, video->path, error))
        return false;
    ffmpeg_command command = {.pipe = FFMPEG_IS_FED, .outlives_interrupt = true};
    FFMPEG_ADD(&command, "-f", "rawvideo", "-pixel_format", "bgr0", "-video_size", size,
               "-framerate", fps, "-i", "pipe:0");
    FFMPEG_ADD(&command, "-c:v", "mjpeg", "-q:v", "4", "-pix_fmt", "yuvj420p", "-threads", "1");
    FFMPEG_ADD(&command, "-f", "matroska", "-cluster_time_limit", "500", "-flush_packets", "1");
    FFMPEG_ADD(&command, ffmpeg_add_file(&command, fileno(video->out.file)));
    return output_close(&video->out, ffmpeg_start(&video->encoder, &command, error), error);
}

static bool add_picture(take_video *video, bc_error *error)
{
    const double rate_hz = feed_describe(video->sounds)->rate_hz;
    const feed_state heard = feed_look(video->sounds, 0, false);
    const double age_s =
        (double)(heard.end - video->first_frame) / rate_hz - (double)video->n_pictures / FPS;
    const footage_picture *picture = &video->picture;
    if ((video->n_pictures == 0 && !start_encoder(video, error)) ||
        !camera_copy(video->cam, heard.arrived_s - age_s, &video->picture, error))
        return false;
    if (ffmpeg_feed(&video->encoder, picture->pixels,
                    sizeof *picture->pixels * picture->width * picture->height))
        return true;
    return ffmpeg_finish(&video->encoder, false, error) &&
           FAIL(error, BC_ERROR_SYSTEM, "ffmpeg ended early");
}

void take_video_advance(take_video *video, int64_t n_frames)
{
    video->n_frames += n_frames;
    const double n_due = (double)video->n_frames / feed_describe(video->sounds)->rate_hz * FPS;
    while (video->failure.status == BC_OK && (double)video->n_pictures < n_due &&
           add_picture(video, &video->failure))
        video->n_pictures++;
}

bool take_video_close(take_video *video, bc_error *error)
{
    if (!video)
        return true;
    bool is_whole = ffmpeg_finish(&video->encoder, false, error);
    if (video->failure.status != BC_OK) {
        *error = video->failure;
        is_whole = false;
    }
    if (!is_whole)
        error_prefix(error, "%s lacks the pictures after %.1f s", video->path,
                     (double)video->n_pictures / FPS);
    free(video->picture.pixels);
    free(video);
    return is_whole;
}
