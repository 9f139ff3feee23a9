/* Reads the command line, runs the command, and turns its failure into a message and an exit
 * status.
 */
#include "src/cli/help.h"
#include "src/cli/terminal.h"
#include "src/common/error.h"

#include <errno.h>
#include <string.h>

enum { EXIT_DONE, EXIT_FAILED, EXIT_USAGE, EXIT_FAULT };

static bool asks_for_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

/* Returns whether the word asks about the program itself. */
static bool describe(const char *word)
{
    if (asks_for_help(word) || strcmp(word, "help") == 0)
        help_print_commands(stdout);
    else if (strcmp(word, "--version") == 0)
        printf("beamcam %s\n", bc_version());
    else if (strcmp(word, "--man-page") == 0)
        help_print_manual();
    else
        return false;
    return true;
}

/* Returns how many words it has read: fewer than all if one asks for help, and -1 on failure. The
 * first plain word of `array` names the array; any other is an input. */
static int read_words(bc_session *session, const command *chosen, int n_words,
                      const char *const *words, bc_error *error)
{
    bool has_options = true, wants_array = chosen->run == command_array;
    int at = 0;
    while (at < n_words && !(has_options && asks_for_help(words[at]))) {
        const char *word = words[at];
        int n_taken = 1;
        if (has_options && strcmp(word, "--") == 0) {
            has_options = false;
        } else if (has_options && (word[0] == '@' || (word[0] == '-' && word[1]))) {
            n_taken = bc_session_read_option(session, n_words - at, words + at, error);
        } else if (wants_array) {
            n_taken = bc_session_set(session, "array", word, error) ? 1 : -1;
            wants_array = false;
        } else {
            n_taken = bc_session_add_input(session, word, error) ? 1 : -1;
        }
        if (n_taken < 0)
            return -1;
        at += n_taken;
    }
    return at;
}

/* libbeamcam takes this from the environment, so that any program can be tested in that way. */
static bool choose_gpu_path(bc_session *session, bc_error *error)
{
    const char *value = bc_session_get(session, "act-as-nano", 0, &(bc_error){0});
    if (value && *value &&
        setenv("BEAMCAM_ACT_AS_NANO", strcmp(value, "on") == 0 ? "1" : "0", 1) != 0)
        return FAIL_MEMORY(error);
    return true;
}

static command_outcome run_in(bc_session *session, const command *chosen, int n_words,
                              const char *const *words, bc_error *error)
{
    const int n_read = read_words(session, chosen, n_words, words, error);
    if (n_read < 0 || !choose_gpu_path(session, error))
        return COMMAND_FAILED;
    if (n_read < n_words) {
        help_print_options(chosen);
        return COMMAND_DONE;
    }
    if (chosen->run)
        return chosen->run(session, error);
    return chosen->job(session, error) ? COMMAND_DONE : COMMAND_FAILED;
}

static command_outcome run(const char *name, int n_words, const char *const *words, bc_error *error)
{
    if (describe(name))
        return COMMAND_DONE;
    const command *chosen = commands;
    while (chosen < commands + n_commands && strcmp(chosen->name, name) != 0)
        chosen++;
    if (chosen == commands + n_commands) {
        error_set(error, BC_ERROR_SETTING, "there is no command '%s'; `beamcam --help` lists them",
                  name);
        return COMMAND_FAILED;
    }
    bc_session *session = bc_session_create(name, error);
    if (!session)
        return COMMAND_FAILED;
    terminal_attach(session);
    const command_outcome outcome = run_in(session, chosen, n_words, words, error);
    terminal_attach(NULL);
    bc_session_destroy(session);
    return outcome;
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        help_print_commands(stderr);
        return EXIT_USAGE;
    }
    bc_error error = {BC_OK, ""};
    const command_outcome outcome = run(argv[1], argc - 2, (const char *const *)argv + 2, &error);
    if (outcome != COMMAND_FAILED) {
        if (fflush(stdout) == 0 && !ferror(stdout))
            return outcome == COMMAND_FOUND_FAULT ? EXIT_FAULT : EXIT_DONE;
        error_set(&error, BC_ERROR_SYSTEM, "cannot write to standard output: %s", strerror(errno));
    }
    fprintf(stderr, "beamcam: error: %s\n", error.message);
    return error.status == BC_ERROR_SETTING ? EXIT_USAGE : EXIT_FAILED;
}
