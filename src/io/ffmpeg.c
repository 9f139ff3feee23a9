#include "src/io/ffmpeg.h"

#include "src/io/text.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <signal.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_SIDE = 8192 };

static int spawn(ffmpeg *run, const char *const *words, const char *input_path, int output)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, input_path, O_RDONLY, 0);
    posix_spawn_file_actions_adddup2(&files, output, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, fileno(run->messages), STDERR_FILENO);
    const int cause =
        posix_spawnp(&run->process, words[0], &files, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&files);
    return cause;
}

/* A file goes in as standard input, so that no part of its name is taken for a pattern or a
 * protocol. */
bool ffmpeg_start(ffmpeg *run, const char *name, bool is_live, double start_s, int width,
                  bc_error *error)
{
    struct stat status = {0};
    const bool exists = stat(name, &status) == 0, is_file = !is_live || S_ISREG(status.st_mode);
    char input[PATH_MAX + 8], start[32], filter[64];
    snprintf(input, sizeof input, "%s%s", S_ISFIFO(status.st_mode) ? "file:" : "",
             is_file ? "/dev/stdin" : name);
    snprintf(start, sizeof start, "%.3f", start_s);
    snprintf(filter, sizeof filter, "fps=%d:eof_action=pass,scale=%d:-1", FFMPEG_FPS, width);
    const char *words[40] = {"ffmpeg", "-nostdin", "-loglevel", "error"}, **at = words + 4;
    /* A webcam's angle of view depends on its mode, which would be whatever was last used. */
    if (exists && S_ISCHR(status.st_mode))
        *at++ = "-f", *at++ = "v4l2", *at++ = "-video_size", *at++ = "640x480";
    if (is_live)
        *at++ = "-analyzeduration", *at++ = "100000", *at++ = "-threads", *at++ = "1";
    if (is_live && is_file)
        *at++ = "-re";
    if (start_s > 0)
        *at++ = "-ss", *at++ = start;
    const char *rest[] = {"-i",
                          input,
                          "-an",
                          "-vf",
                          is_live ? strchr(filter, ',') + 1 : filter,
                          "-f",
                          "image2pipe",
                          "-c:v",
                          "ppm",
                          "-pix_fmt",
                          "rgb24",
                          "-threads",
                          "1",
                          "-flush_packets",
                          "1",
                          "pipe:1"};
    memcpy(at, rest, sizeof rest);

    int ends[2] = {-1, -1};
    *run = (ffmpeg){.messages = tmpfile()};
    int cause =
        run->messages && pipe2(ends, O_CLOEXEC) == 0 && (run->pictures = fdopen(ends[0], "rb"))
            ? 0
            : errno;
    cause = cause ? cause : spawn(run, words, is_file ? name : "/dev/null", ends[1]);
    close(ends[1]);
    if (cause == 0)
        return true;
    run->process = 0;
    ffmpeg_finish(run, error);
    return FAIL(error, BC_ERROR_SYSTEM,
                "cannot start ffmpeg (%s); install it with: sudo apt install ffmpeg",
                strerror(cause));
}

bool ffmpeg_read(ffmpeg *run, ffmpeg_picture *picture)
{
    char lines[3][32];
    for (int i = 0; i < 3; i++)
        if (!fgets(lines[i], sizeof *lines, run->pictures))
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
        if (fread(bytes, sizeof *bytes, width, run->pictures) != (size_t)width)
            return false;
        for (int x = 0; x < width; x++)
            row[x] =
                0xFF000000 | (uint32_t)bytes[x][0] << 16 | (uint32_t)bytes[x][1] << 8 | bytes[x][2];
    }
    return true;
}

bool ffmpeg_finish(ffmpeg *run, bc_error *error)
{
    int status = 0;
    char line[200] = "";
    if (run->process > 0 && !feof(run->pictures))
        kill(run->process, SIGKILL);
    if (run->process > 0)
        waitpid(run->process, &status, 0);
    if (run->pictures)
        fclose(run->pictures);
    if (run->messages) {
        fseek(run->messages, 0, SEEK_SET);
        while (fgets(line, sizeof line, run->messages))
            ;
        fclose(run->messages);
    }
    *run = (ffmpeg){0};
    const char *words = text_trim(line);
    text_take(&words, "/dev/stdin: ");
    return status == 0 ||
           FAIL(error, BC_ERROR_INPUT, "ffmpeg stopped%s%s", *words ? ": " : "", words);
}
