/* Runs groups of tests side by side, each in a process and a temporary folder of its own.
 *
 * An argument names a group or a room. With "-" before each name, all the others run. */
#include "src/common/clock.h"
#include "tests/groups.h"
#include "tests/support/files.h"

#include <fcntl.h>
#include <ftw.h>
#include <libgen.h>
#include <limits.h>
#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

typedef struct {
    const char *room, *name;
    test_group *run;
    bool is_chosen, has_failed;
    pid_t process;
    double start_s;
} group;

/* The longest come first, so that the last ones end at about the same time. */
// clang-format off
static group groups[] = {
    {"toolkit", "data", test_data},
    {"toolkit", "checking", test_checking},
    {"toolkit", "scenes", test_scenes},
    {"kernels", "backends", test_backends},
    {"cli", "selftest", test_selftest},
    {"toolkit", "maps", test_maps},
    {"toolkit", "focus", test_focus},
    {"toolkit", "air", test_air},
    {"toolkit", "regions", test_regions},
    {"toolkit", "watching", test_watching},
    {"live", "filming", test_filming},
    {"toolkit", "baselines", test_baselines},
    {"toolkit", "leaks", test_leaks},
    {"toolkit", "reports", test_reports},
    {"live", "layout", test_layout},
    {"cli", "limits", test_limits},
    {"toolkit", "channels", test_channels},
    {"imager", "methods", test_methods},
    {"live", "controls", test_controls},
    {"live", "cards", test_cards},
    {"io", "capture", test_capture},
    {"toolkit", "video", test_video},
    {"io", "takes", test_takes},
    {"display", "window", test_window},
    {"live", "backdrop", test_backdrop},
    {"cli", "install", test_install},
    {"imager", "hosts", test_hosts},
    {"toolkit", "signals", test_signals},
    {"toolkit", "ghosts", test_ghosts},
    {"io", "footage", test_footage},
    {"io", "formats", test_formats},
    {"io", "datafiles", test_datafiles},
    {"toolkit", "figures", test_figures},
    {"io", "choosing", test_choosing},
    {"io", "tables", test_tables},
    {"toolkit", "cures", test_cures},
    {"cli", "faults", test_faults},
    {"cli", "options", test_options},
    {"cli", "released", test_released},
    {"imager", "updates", test_updates},
    {"imager", "interface", test_interface},
    {"imager", "lattice", test_lattice},
    {"imager", "lookup", test_lookup},
    {"imager", "fit", test_fit},
    {"imager", "peaks", test_peaks},
    {"imager", "sharing", test_sharing},
    {"io", "arrays", test_arrays},
    {"io", "inputs", test_inputs},
    {"io", "matrices", test_matrices},
    {"io", "parsers", test_parsers},
    {"kernels", "launches", test_launches},
    {"live", "pointer", test_pointer},
    {"live", "bounds", test_bounds},
    {"toolkit", "hermitian", test_hermitian},
    {"toolkit", "roster", test_roster},
    {"toolkit", "levels", test_levels},
    {"toolkit", "notices", test_notices},
    {"toolkit", "offline", test_offline},
    {"toolkit", "outputs", test_outputs},
    {"toolkit", "sessions", test_sessions},
    {"toolkit", "settings", test_settings},
    {"toolkit", "simulate", test_simulate},
};
// clang-format on

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *where)
{
    (void)status, (void)kind, (void)where;
    return remove(path);
}

/* Paths become absolute here, before the working folder changes. */
static bool set_environment(void)
{
    char path[PATH_MAX];
    const char *data = getenv("BEAMCAM_TEST_DATA");
    if (data && *data && (!realpath(data, path) || setenv("BEAMCAM_TEST_DATA", path, 1) != 0))
        return false;
    return realpath("/proc/self/exe", path) && setenv("BUILT", dirname(path), 1) == 0 &&
           setenv("PATH", scratch_text("%s:%s", getenv("BUILT"), getenv("PATH")), 1) == 0 &&
           realpath("recordings", path) && setenv("RECORDINGS", path, 1) == 0 &&
           unsetenv("DISPLAY") == 0 && unsetenv("WAYLAND_DISPLAY") == 0 &&
           unsetenv("SDL_VIDEODRIVER") == 0;
}

static bool choose_groups(int n_names, char **names)
{
    const bool leaves_out = n_names == 0 || names[0][0] == '-';
    for (int i = 0; i < COUNT(groups); i++)
        groups[i].is_chosen = leaves_out;
    for (int word = 0; word < n_names; word++) {
        const char *name = names[word] + (leaves_out && names[word][0] == '-');
        bool is_known = false;
        for (int i = 0; i < COUNT(groups); i++)
            if (strcmp(name, groups[i].name) == 0 || strcmp(name, groups[i].room) == 0) {
                groups[i].is_chosen = !leaves_out;
                is_known = true;
            }
        if (!is_known) {
            fprintf(stderr, "there is no group or room '%s'. The rooms and their groups are:\n",
                    name);
            for (int i = 0; i < COUNT(groups); i++)
                fprintf(stderr, "  %s %s\n", groups[i].room, groups[i].name);
            return false;
        }
    }
    return true;
}

/* The group's output waits in NAME.log, so that it is printed in one piece. */
static bool start_group(group *one)
{
    one->start_s = clock_now_s();
    one->process = fork();
    if (one->process != 0)
        return one->process > 0;
    const int log = open(scratch_text("%s.log", one->name), O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    if (log < 0 || dup2(log, STDOUT_FILENO) < 0 || dup2(log, STDERR_FILENO) < 0 ||
        mkdir(one->name, 0700) != 0 || chdir(one->name) != 0) {
        perror(one->name);
        exit(1);
    }
    const int n_failed = one->run();
    scratch_release();
    exit(n_failed > 0);
}

static void await_any_group(void)
{
    int status = 0;
    const pid_t process = wait(&status);
    for (group *one = groups; one < groups + COUNT(groups); one++) {
        if (one->process != process)
            continue;
        one->has_failed = status != 0;
        const char *log = scratch_text("%s.log", one->name);
        printf("== %s/%s took %.0f s\n%s", one->room, one->name, clock_now_s() - one->start_s,
               exists(log) ? read_bytes(log, NULL) : "");
        if (WIFSIGNALED(status))
            printf("%s ended by signal %d\n", one->name, WTERMSIG(status));
        nftw(one->name, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    }
}

/* One more than the cores, because many tests wait for a card or a window. */
static int count_jobs(void)
{
    const char *wanted = getenv("BEAMCAM_TEST_JOBS");
    if (wanted && *wanted)
        return (int)fmax(1, strtod(wanted, NULL));
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) + 1 : 2;
}

static void run_groups(void)
{
    const int n_jobs = count_jobs();
    int n_running = 0;
    for (group *one = groups; one < groups + COUNT(groups); one++) {
        if (!one->is_chosen)
            continue;
        /* It counts as failed until it has ended well. */
        one->has_failed = true;
        n_running += start_group(one);
        for (; n_running >= n_jobs; n_running--)
            await_any_group();
    }
    for (; n_running > 0; n_running--)
        await_any_group();
}

int main(int argc, char **argv)
{
    if (!choose_groups(argc - 1, argv + 1))
        return 1;
    char folder[] = "/tmp/beamcam-tests-XXXXXX";
    if (!set_environment() || !mkdtemp(folder) || chdir(folder) != 0) {
        perror("cannot set the tests up; run them from the project's root");
        return 1;
    }
    setvbuf(stdout, NULL, _IONBF, 0);
    run_groups();
    nftw(folder, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
    scratch_release();

    int n_run = 0, n_failed = 0;
    for (int i = 0; i < COUNT(groups); i++) {
        n_run += groups[i].is_chosen;
        n_failed += groups[i].has_failed;
        if (groups[i].has_failed)
            printf("FAILED: %s\n", groups[i].name);
    }
    printf("%d groups ran, and %d failed\n", n_run, n_failed);
    return n_failed > 0;
}
