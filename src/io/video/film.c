/* One ffmpeg encodes the pictures as they come, while the sound goes into a nameless file. A second
 * joins the two. So neither waits for the other, and the sound's peak is known before it is
 * encoded. */
#include "src/io/video/film.h"

#include "src/common/sample.h"
#include "src/io/text.h"
#include "src/io/video/ffmpeg.h"
#include "src/io/video/yuv.h"

#include <errno.h>
#include <fcntl.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#define COLOURS                                                                                    \
    "-colorspace", "bt709", "-color_range", "tv", "-color_primaries", "bt709", "-color_trc",       \
        "iec61966-2-1"
enum { PIPE_BYTES = 1 << 20 };
static const double loudest = 0.7, offset_s = 0.02;

struct film {
    film_spec spec;
    bool is_webm;
    ffmpeg encoder;
    FILE *pictures, *sound;
    bool has_sound;
    double offset, peak;
    uint8_t planes[]; /* of one picture. Browsers play only 4:2:0 */
};

static bool start_encoder(film *reel, bc_error *error)
{
    char size[32], fps[32];
    snprintf(size, sizeof size, "%dx%d", yuv_side(reel->spec.width), yuv_side(reel->spec.height));
    snprintf(fps, sizeof fps, "%.10g", reel->spec.fps);
    ffmpeg_command command = {.pipe = FFMPEG_IS_FED};
    FFMPEG_ADD(&command, "-f", "rawvideo", "-pixel_format", "yuv420p", "-video_size", size,
               "-framerate", fps);
    /* Newer releases take these from the pictures, and older ones from the output. */
    FFMPEG_ADD(&command, COLOURS, "-i", "pipe:0");
    FFMPEG_ADD(&command, COLOURS, "-c:v");
    ffmpeg_add(&command, reel->spec.encoders->of_pictures);
    FFMPEG_ADD(&command, "-f", reel->is_webm ? "webm" : "mp4");
    FFMPEG_ADD(&command, ffmpeg_add_file(&command, fileno(reel->pictures)));
    if (!ffmpeg_start(&reel->encoder, &command, error))
        return false;
    fcntl(fileno(reel->encoder.pipe), F_SETPIPE_SZ, PIPE_BYTES);
    return true;
}

film *film_create(const film_spec *spec, bc_error *error)
{
    film *reel = allocate(sizeof *reel + yuv_size(spec->width, spec->height), error);
    if (!reel)
        return NULL;
    reel->spec = *spec;
    reel->is_webm = has_extension(spec->path, ".webm");
    if ((reel->pictures = output_open_scratch(spec->out, spec->path, error)) &&
        (reel->sound = output_open_scratch(spec->out, spec->path, error)) &&
        start_encoder(reel, error))
        return reel;
    film_close(reel, false, error);
    return NULL;
}

static bool finish_run(const film *reel, ffmpeg *run, bc_error *error)
{
    if (ffmpeg_finish(run, false, error))
        return true;
    error_prefix(error, "cannot write %s", reel->spec.path);
    return false;
}

bool film_add_picture(film *reel, const uint32_t *pixels, bc_error *error)
{
    yuv_convert(pixels, reel->spec.width, reel->spec.height, reel->planes);
    if (ffmpeg_feed(&reel->encoder, reel->planes, yuv_size(reel->spec.width, reel->spec.height)))
        return true;
    if (!finish_run(reel, &reel->encoder, error))
        return false;
    return FAIL(error, BC_ERROR_SYSTEM, "cannot write %s: ffmpeg ended early", reel->spec.path);
}

void film_add_sound(film *reel, const float *samples, int64_t n_frames, int stride)
{
    const double share = fmin(1 / (offset_s * reel->spec.rate_hz), 0.01);
    for (int64_t frame = 0; frame < n_frames; frame++) {
        const double value =
            fabsf(samples[frame * stride]) <= MAX_SAMPLE ? samples[frame * stride] : reel->offset;
        reel->offset += (reel->has_sound ? share : 1) * (value - reel->offset);
        reel->has_sound = true;
        const float out = (float)(value - reel->offset);
        reel->peak = fabsf(out) > reel->peak ? fabsf(out) : reel->peak;
        fwrite_unlocked(&out, sizeof out, 1, reel->sound);
    }
}

static bool join(const film *reel, const char *title, const char *comment, const output *out,
                 bc_error *error)
{
    char rate[32], volume[64];
    snprintf(rate, sizeof rate, "%d", reel->spec.rate_hz);
    snprintf(volume, sizeof volume, "volume=%g", reel->peak > 1e-12 ? loudest / reel->peak : 1);
    ffmpeg_command command = {.pipe = FFMPEG_NO_PIPE};
    FFMPEG_ADD(&command, "-i", ffmpeg_add_file(&command, fileno(reel->pictures)));
    FFMPEG_ADD(&command, "-f", "f32le", "-ar", rate, "-ac", "1", "-i",
               ffmpeg_add_file(&command, fileno(reel->sound)));
    FFMPEG_ADD(&command, "-c:v", "copy", "-af", volume, "-ar", "48000", "-b:a", "128k", "-metadata",
               title, "-metadata", comment, "-c:a");
    ffmpeg_add(&command, reel->spec.encoders->of_sound);
    if (reel->is_webm)
        FFMPEG_ADD(&command, "-f", "webm");
    else
        FFMPEG_ADD(&command, "-movflags", "+faststart", "-f", "mp4");
    FFMPEG_ADD(&command, ffmpeg_add_file(&command, fileno(out->file)));
    ffmpeg run;
    return ffmpeg_start(&run, &command, error) && finish_run(reel, &run, error);
}

static bool write_file(film *reel, bc_error *error)
{
    if (fflush(reel->sound) != 0 || ferror(reel->sound))
        return FAIL(error, BC_ERROR_SYSTEM, "cannot write %s: %s", reel->spec.path,
                    strerror(errno));
    char title[512], *comment;
    snprintf(title, sizeof title, "title=%s", reel->spec.title);
    if (asprintf(&comment, "comment=%s", reel->spec.settings) < 0)
        return FAIL_MEMORY(error);
    output *out = reel->spec.out;
    const bool is_written = finish_run(reel, &reel->encoder, error) &&
                            output_open(out, reel->spec.path, error) &&
                            output_close(out, join(reel, title, comment, out, error), error);
    free(comment);
    return is_written;
}

bool film_close(film *reel, bool is_whole, bc_error *error)
{
    if (!reel)
        return false;
    is_whole = is_whole && write_file(reel, error);
    ffmpeg_finish(&reel->encoder, true, &(bc_error){0});
    if (reel->pictures)
        fclose(reel->pictures);
    if (reel->sound)
        fclose(reel->sound);
    free(reel);
    return is_whole;
}
