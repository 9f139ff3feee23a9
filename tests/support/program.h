/* Runs the program as a user does, through the shell. What is returned lies in scratch memory. */
#ifndef BEAMCAM_TESTS_PROGRAM_H
#define BEAMCAM_TESTS_PROGRAM_H

#include "tests/support/files.h"

#include <jansson.h>
#include <sys/types.h>

#define FORMAT_FIRST __attribute__((format(printf, 1, 2)))

typedef struct {
    int status;
    char *out, *err;
} outcome;

/* The `beamcam` that was built with the tests is first on the PATH. */
FORMAT_FIRST outcome run(const char *format, ...);

/* A command that must succeed. Returns its standard output. */
FORMAT_FIRST char *run_well(const char *format, ...);

/* Starts a command, with its output in NAME.out and NAME.err; and waits for its exit status. */
pid_t start(const char *name, const char *command);
int await(pid_t process);

/* Waits until a file holds a text, and fails the test if it does not for a long time. */
void await_text(const char *path, const char *text);

/* A command that must fail with a status, print nothing on standard output, and name the parts. */
#define CHECK_REFUSED(status, command, ...)                                                        \
    check_refused(status, command, (const char *[]){__VA_ARGS__, NULL}, __FILE__, __LINE__)
void check_refused(int status, const char *command, const char *const *parts, const char *file,
                   int line);

typedef struct {
    double x_m, y_m, z_m, azimuth_deg, elevation_deg, level_db;
    int col, row, edge, ghost_of;
} peak;

typedef struct {
    const char *unit, *backend, *sampling, *warnings; /* the warnings are joined by line ends */
    const char *codes, *remedy; /* each code has a space after it; the first remedy, or "" */
    double band_hz[2];
    int n_blocks, n_peaks; /* the first is -1 for null */
    peak peaks[16];
} findings;

/* `beamcam map ARGUMENTS --json`, which must succeed. */
FORMAT_FIRST findings map(const char *format, ...);

/* Row 0 is the heading. An empty cell is NaN. */
double read_cell(const char *csv, int row, int col);

/* Skips the test if it is not installed. */
void require_program(const char *name);

/* Skips the test if a back end cannot start here. */
void require_backend(const char *name);

/* A test that gets "reference", "cpu" and "cuda" as its state, in turn. */
#define ON_BACKEND(test, name)                                                                     \
    {                                                                                              \
#test " on " name, test, NULL, NULL, (void *)(name)                                        \
    }
#define ON_TUNED_BACKENDS(test) ON_BACKEND(test, "cpu"), ON_BACKEND(test, "cuda")
#define ON_EACH_BACKEND(test) ON_BACKEND(test, "reference"), ON_TUNED_BACKENDS(test)

#endif
