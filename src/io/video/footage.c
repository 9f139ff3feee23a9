#include "src/io/video/footage.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_SIDE = 8192, LEAST_WIDTH = 640, MOST_WIDTH = 1280 };

bool footage_start(ffmpeg *run, const footage_spec *spec, bc_error *error)
{
    struct stat status = {0};
    const bool exists = stat(spec->name, &status) == 0,
               is_file = !spec->is_live || S_ISREG(status.st_mode);
    const int file = is_file ? open(spec->name, O_RDONLY | O_CLOEXEC | O_NONBLOCK) : -1;
    if (is_file && file < 0)
        return FAIL(error, BC_ERROR_INPUT, "%s", strerror(errno));
    char input[PATH_MAX + 8], start[32], pace[64], filter[128];
    snprintf(input, sizeof input, "%s%s", S_ISFIFO(status.st_mode) ? "file:" : "", spec->name);
    snprintf(start, sizeof start, "%.6f", spec->start_s);
    snprintf(pace, sizeof pace, "fps=%.6f:eof_action=pass", spec->fps);
    /* ffmpeg repeats and drops pictures to keep a steady rate, and the option against that depends
     * on its version. So live ones are stamped a second apart, for a rate of 1. A height of -1
     * would take the pixels for square. */
    snprintf(filter, sizeof filter, "%s,scale=%.0f:trunc(ow/dar+0.5)",
             spec->is_live ? "settb=1,setpts=N" : pace,
             fmin(fmax(spec->map_width, LEAST_WIDTH), MOST_WIDTH));
    ffmpeg_command command = {.pipe = FFMPEG_FEEDS_US};
    /* A webcam's angle of view depends on its mode, which would be whatever was last used. */
    if (exists && S_ISCHR(status.st_mode))
        FFMPEG_ADD(&command, "-f", "v4l2", "-video_size", "640x480");
    if (spec->is_live)
        FFMPEG_ADD(&command, "-analyzeduration", "100000", "-threads", "1", is_file ? "-re" : NULL);
    if (spec->start_s > 0)
        FFMPEG_ADD(&command, "-ss", start);
    FFMPEG_ADD(&command, "-i", is_file ? ffmpeg_add_file(&command, file) : input, "-an", "-vf",
               filter);
    if (spec->is_live)
        FFMPEG_ADD(&command, "-r", "1");
    FFMPEG_ADD(&command, "-f", "image2pipe", "-c:v", "ppm", "-pix_fmt", "rgb24", "-threads", "1",
               "-flush_packets", "1", "pipe:1");
    const bool has_started = ffmpeg_start(run, &command, error);
    if (is_file)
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
