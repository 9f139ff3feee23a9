#include "src/io/video/ffmpeg.h"

#include "src/io/broken_pipe.h"
#include "src/io/text.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum { FIRST_FILE = 3, N_OWN_WORDS = 5, LINE_SIZE = 160 };
static const char *const file_names[FFMPEG_MAX_FILES] = {"/dev/fd/3", "/dev/fd/4", "/dev/fd/5"};

void ffmpeg_add(ffmpeg_command *command, const char *const *words)
{
    for (; *words; words++) {
        assert(command->n_words < FFMPEG_MAX_WORDS);
        command->words[command->n_words++] = *words;
    }
}

const char *ffmpeg_add_file(ffmpeg_command *command, int descriptor)
{
    assert(command->n_files < FFMPEG_MAX_FILES);
    command->files[command->n_files] = descriptor;
    return file_names[command->n_files++];
}

/* The files go by way of copies above all the places that they take. */
static int spawn(ffmpeg *run, const ffmpeg_command *command, int their_end)
{
    const char *words[N_OWN_WORDS + FFMPEG_MAX_WORDS + 1] = {"ffmpeg", "-nostdin", "-y",
                                                             "-loglevel", "error"};
    memcpy(words + N_OWN_WORDS, command->words, command->n_words * sizeof *words);
    int copies[FFMPEG_MAX_FILES], cause = 0;
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    if (command->pipe != FFMPEG_NO_PIPE)
        posix_spawn_file_actions_adddup2(
            &files, their_end, command->pipe == FFMPEG_IS_FED ? STDIN_FILENO : STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&files, fileno(run->messages), STDERR_FILENO);
    if (command->pipe != FFMPEG_IS_FED)
        posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    for (int i = 0; i < command->n_files; i++) {
        copies[i] = fcntl(command->files[i], F_DUPFD_CLOEXEC, FIRST_FILE + FFMPEG_MAX_FILES);
        cause = cause ? cause : posix_spawn_file_actions_adddup2(&files, copies[i], FIRST_FILE + i);
    }
    posix_spawnattr_t group;
    posix_spawnattr_init(&group);
    posix_spawnattr_setflags(&group, command->outlives_interrupt ? POSIX_SPAWN_SETPGROUP : 0);
    cause = cause ? cause
                  : posix_spawnp(&run->process, words[0], &files, &group, (char *const *)words,
                                 environ);
    posix_spawnattr_destroy(&group);
    posix_spawn_file_actions_destroy(&files);
    for (int i = 0; i < command->n_files; i++)
        close(copies[i]);
    return cause;
}

static bool fail_to_start(const char *cause, bc_error *error)
{
    return FAIL(error, BC_ERROR_SYSTEM,
                "cannot start ffmpeg (%s); install it with: sudo apt install ffmpeg", cause);
}

bool ffmpeg_start(ffmpeg *run, const ffmpeg_command *command, bc_error *error)
{
    const bool is_fed = command->pipe == FFMPEG_IS_FED;
    int ends[2] = {-1, -1};
    *run = (ffmpeg){.messages = tmpfile()};
    int cause = run->messages && pipe2(ends, O_CLOEXEC) == 0 &&
                        (run->pipe = fdopen(ends[is_fed], is_fed ? "wb" : "rb"))
                    ? 0
                    : errno;
    /* With nothing left in a buffer, closing the pipe writes nothing. */
    if (cause == 0 && is_fed)
        setvbuf(run->pipe, NULL, _IONBF, 0);
    cause = cause ? cause : spawn(run, command, ends[!is_fed]);
    close(ends[!is_fed]);
    if (cause == 0)
        return true;
    run->process = 0;
    ffmpeg_finish(run, true, error);
    return fail_to_start(strerror(cause), error);
}

bool ffmpeg_feed(ffmpeg *run, const void *bytes, size_t count)
{
    const pipe_guard guard = broken_pipe_hold();
    const bool is_fed = fwrite(bytes, 1, count, run->pipe) == count;
    broken_pipe_release(&guard, !is_fed);
    return is_fed;
}

/* Drops what only says who speaks: "[mp4 @ 0x5581] ", or the name that ffmpeg has for the file. */
static const char *trim_message(char *line)
{
    const char *words = text_trim(line);
    while (*words == '[' && strstr(words, "] "))
        words = strstr(words, "] ") + 2;
    if (text_take(&words, file_names[0]))
        text_take(&words, ": ");
    return words;
}

/* The cause comes first, and later lines often say only that something failed. But a camera may
 * have complained of something harmless long before its end, so the last line is kept too. */
static void read_messages(FILE *messages, char first[LINE_SIZE], char last[LINE_SIZE])
{
    fseek(messages, 0, SEEK_SET);
    for (char line[LINE_SIZE]; fgets(line, sizeof line, messages);)
        if (!isspace((unsigned char)*line))
            snprintf(*first ? last : first, LINE_SIZE, "%s", trim_message(line));
}

bool ffmpeg_finish(ffmpeg *run, bool must_stop, bc_error *error)
{
    int status = 0;
    char first[LINE_SIZE] = "", last[LINE_SIZE] = "";
    if (run->process > 0 && must_stop)
        kill(run->process, SIGKILL);
    if (run->pipe)
        fclose(run->pipe);
    if (run->process > 0)
        waitpid(run->process, &status, 0);
    if (run->messages) {
        read_messages(run->messages, first, last);
        fclose(run->messages);
    }
    *run = (ffmpeg){0};
    /* posix_spawn may report its failure in this way too, and does so in an emulator. */
    if (WIFEXITED(status) && WEXITSTATUS(status) == 127)
        return fail_to_start(*first ? first : "it is not found", error);
    return status == 0 || FAIL(error, BC_ERROR_INPUT, "ffmpeg stopped%s%s%s%s", *first ? ": " : "",
                               first, *last ? "; " : "", last);
}
