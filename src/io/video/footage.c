#include "src/io/video/footage.h"

#include "src/io/video/photo.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_SIDE = 8192, LEAST_WIDTH = 640, MOST_WIDTH = 1280 };

/* `file` is -1 for a device, a named pipe or a URL. */
static bool start_decoder(ffmpeg *run, const footage_spec *spec, mode_t kind, int file,
                          bc_error *error)
{
    ffmpeg_command command = {.pipe = FFMPEG_FEEDS_US};
    const char *turn = "";
    if (file >= 0 && !photo_prepare(&command, spec->name, file, &turn, error))
        return false;
    char input[PATH_MAX + 8], start[32], pace[64], filter[192];
    snprintf(input, sizeof input, "%s%s", S_ISFIFO(kind) ? "file:" : "", spec->name);
    snprintf(start, sizeof start, "%.6f", spec->start_s);
    /* Without a start time, a video of uneven rate would begin at its next picture after a seek. */
    snprintf(pace, sizeof pace, "fps=%.6f:eof_action=pass:start_time=0", spec->fps);
    /* ffmpeg repeats and drops pictures to keep a steady rate, and the option against that depends
     * on its version. So live ones are stamped a second apart, for a rate of 1. A height of -1
     * would take the pixels for square. */
    snprintf(filter, sizeof filter, "%s,%sscale=%.0f:trunc(ow/dar+0.5)",
             spec->is_live ? "settb=1,setpts=N" : pace, turn,
             fmin(fmax(spec->map_width, LEAST_WIDTH), MOST_WIDTH));
    /* A webcam's angle of view depends on its mode, which would be whatever was last used. */
    if (S_ISCHR(kind))
        FFMPEG_ADD(&command, "-f", "v4l2", "-video_size", "640x480");
    if (spec->is_live)
        FFMPEG_ADD(&command, "-analyzeduration", "100000", "-threads", "1",
                   file >= 0 ? "-re" : NULL);
    /* The picture that is showing at that time may have come long before it. */
    if (spec->start_s > 0)
        FFMPEG_ADD(&command, "-noaccurate_seek", "-ss", start);
    /* Filters that began anew at a change of size would count their time from 0 again. */
    FFMPEG_ADD(&command, "-reinit_filter", "0", "-i",
               file >= 0 ? ffmpeg_add_file(&command, file) : input, "-an", "-vf", filter);
    if (spec->is_live)
        FFMPEG_ADD(&command, "-r", "1");
    FFMPEG_ADD(&command, "-f", "image2pipe", "-c:v", "ppm", "-pix_fmt", "rgb24", "-threads", "1",
               "-flush_packets", "1", "pipe:1");
    return ffmpeg_start(run, &command, error);
}

bool footage_start(ffmpeg *run, const footage_spec *spec, bc_error *error)
{
    struct stat status;
    const mode_t kind = stat(spec->name, &status) == 0 ? status.st_mode : 0;
    if (spec->is_live && !S_ISREG(kind))
        return start_decoder(run, spec, kind, -1, error);
    const int file = open(spec->name, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (file < 0)
        return FAIL(error, BC_ERROR_INPUT, "%s", strerror(errno));
    const bool has_started = start_decoder(run, spec, kind, file, error);
    close(file);
    return has_started;
}

bool footage_read(ffmpeg *run, footage_picture *picture)
{
    char lines[3][32];
    for (int i = 0; i < 3; i++)
        if (!fgets(lines[i], sizeof *lines, run->pipe))
            return false;
    char *rest;
    const long width = strtol(lines[1], &rest, 10), height = strtol(rest, NULL, 10);
    if (strcmp(lines[0], "P6\n") != 0 || width < 1 || width > MAX_SIDE || height < 1 ||
        height > MAX_SIDE)
        return false;
    if (width != picture->width || height != picture->height) {
        uint32_t *pixels = realloc(picture->pixels, width * height * sizeof *pixels);
        if (!pixels)
            return false;
        picture->width = (int)width, picture->height = (int)height, picture->pixels = pixels;
    }
    uint8_t bytes[MAX_SIDE][3];
    for (uint32_t *row = picture->pixels; row < picture->pixels + width * height; row += width) {
        if (fread(bytes, sizeof *bytes, width, run->pipe) != (size_t)width)
            return false;
        for (int x = 0; x < width; x++)
            row[x] =
                0xFF000000 | (uint32_t)bytes[x][0] << 16 | (uint32_t)bytes[x][1] << 8 | bytes[x][2];
    }
    return true;
}

bool footage_finish(ffmpeg *run, bc_error *error)
{
    return ffmpeg_finish(run, run->pipe && !feof(run->pipe), error);
}
