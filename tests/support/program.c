#include "tests/support/program.h"

#include "kernels/backends.h"

#include <signal.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

enum { COMMAND_SIZE = 4096 };

#define FORMAT_COMMAND(command, format)                                                            \
    char command[COMMAND_SIZE];                                                                    \
    va_list args;                                                                                  \
    va_start(args, format);                                                                        \
    vsnprintf(command, sizeof(command), format, args);                                             \
    va_end(args)

pid_t start(const char *name, const char *command)
{
    char *words[] = {"sh", "-c",
                     scratch_text("exec >%s.out 2>%s.err </dev/null; %s", name, name, command),
                     NULL};
    remove(scratch_text("%s.out", name));
    remove(scratch_text("%s.err", name));
    pid_t process;
    /* A command must not inherit what the tests' own caller ignores or blocks: a background job
     * ignores SIGINT, and nohup SIGHUP. */
    posix_spawnattr_t plain;
    sigset_t all, none;
    sigfillset(&all);
    sigemptyset(&none);
    posix_spawnattr_init(&plain);
    posix_spawnattr_setsigdefault(&plain, &all);
    posix_spawnattr_setsigmask(&plain, &none);
    posix_spawnattr_setflags(&plain, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSIGMASK);
    const int cause = posix_spawnp(&process, words[0], NULL, &plain, words, environ);
    posix_spawnattr_destroy(&plain);
    CHECK(cause == 0);
    return process;
}

int await(pid_t process)
{
    int status;
    CHECK(waitpid(process, &status, 0) == process);
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

void await_text(const char *path, const char *text)
{
    for (int n_tries = 0; !exists(path) || !strstr(read_bytes(path, NULL), text); n_tries++) {
        REQUIRE(n_tries < 1200, "%s never held \"%s\"", path, text);
        usleep(50000);
    }
}

outcome run(const char *format, ...)
{
    FORMAT_COMMAND(command, format);
    const int status = await(start("run", command));
    return (outcome){status, read_bytes("run.out", NULL), read_bytes("run.err", NULL)};
}

char *run_well(const char *format, ...)
{
    FORMAT_COMMAND(command, format);
    const outcome result = run("%s", command);
    REQUIRE(result.status == 0, "status %d from %s: %s", result.status, command, result.err);
    return result.out;
}

void check_refused(int status, const char *command, const char *const *parts, const char *file,
                   int line)
{
    const outcome result = run("%s", command);
    if (result.status != status || *result.out || !strstr(result.err, "beamcam: error: ") ||
        strstr(result.err, "Sanitizer"))
        check_fail(file, line, "status %d, not %d, from %s: %s%s", result.status, status, command,
                   result.out, result.err);
    for (; *parts; parts++)
        if (!strstr(result.err, *parts))
            check_fail(file, line, "\"%s\" is not in: %s", *parts, result.err);
}

static void read_peak(json_t *value, peak *to)
{
    CHECK(json_unpack(value, "{sF sF sF sF sF sF si si sb s?i s?i s?i !}", "x_m", &to->x_m, "y_m",
                      &to->y_m, "z_m", &to->z_m, "azimuth_deg", &to->azimuth_deg, "elevation_deg",
                      &to->elevation_deg, "level_db", &to->level_db, "col", &to->col, "row",
                      &to->row, "edge", &to->edge, "ghost_of", &to->ghost_of, "slice", &(int){0},
                      "index", &(int){0}) == 0);
}

findings map(const char *format, ...)
{
    FORMAT_COMMAND(arguments, format);
    json_t *report = json_loads(run_well("beamcam map %s --json", arguments), 0, NULL);
    json_t *warnings, *peaks, *n_blocks;
    findings found = {.warnings = "", .codes = "", .remedy = ""};
    const char *unit, *backend_name, *sampling;
    CHECK(json_unpack(report, "{ss s[FF] so ss ss so so}", "unit", &unit, "band_hz",
                      &found.band_hz[0], &found.band_hz[1], "n_blocks", &n_blocks, "backend",
                      &backend_name, "sampling", &sampling, "warnings", &warnings, "peaks",
                      &peaks) == 0);
    found.n_blocks = json_is_null(n_blocks) ? -1 : (int)json_integer_value(n_blocks);
    found.unit = scratch_text("%s", unit);
    found.backend = scratch_text("%s", backend_name);
    found.sampling = scratch_text("%s", sampling);
    for (size_t i = 0; i < json_array_size(warnings); i++)
        found.warnings =
            scratch_text("%s%s\n", found.warnings, json_string_value(json_array_get(warnings, i)));
    const json_t *notices = json_object_get(report, "notices");
    for (size_t i = 0; i < json_array_size(notices); i++) {
        const json_t *item = json_array_get(notices, i), *remedy = json_object_get(item, "remedy");
        found.codes =
            scratch_text("%s%s ", found.codes, json_string_value(json_object_get(item, "code")));
        if (remedy && !*found.remedy)
            found.remedy = scratch_text("%s", json_string_value(remedy));
    }
    found.n_peaks = (int)json_array_size(peaks);
    for (int i = 0; i < COUNT(found.peaks); i++)
        if (i < found.n_peaks)
            read_peak(json_array_get(peaks, i), &found.peaks[i]);
        else
            found.peaks[i] = (peak){NAN, NAN, NAN, NAN, NAN, NAN, -1, -1, false};
    json_decref(report);
    return found;
}

double read_cell(const char *csv, int row, int col)
{
    for (; row > 0; row--, csv++)
        CHECK(csv = strchr(csv, '\n'));
    for (; col > 0; col--, csv++)
        CHECK(*(csv += strcspn(csv, ",\n")) == ',');
    return strchr(",\n", *csv) ? NAN : strtod(csv, NULL);
}

void require_program(const char *name)
{
    if (run("command -v %s", name).status != 0)
        check_skip(scratch_text("%s is not installed", name));
}

/* Where there is a driver, a plug-in that does not start is a failure and no reason to skip. */
void require_backend(const char *name)
{
    const char *only = getenv("BEAMCAM_TEST_BACKEND");
    if (only && strcmp(name, only) != 0)
        check_skip("BEAMCAM_TEST_BACKEND names another back end");
    if (strcmp(name, "cuda") == 0 && !backend_cuda_has_driver())
        check_skip("there is no NVIDIA driver");
}
