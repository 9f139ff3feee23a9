/* Finds the command, runs it, and turns its failure into a message and an exit status. */
#include "src/cli/commands.h"
#include "src/cli/option_table.h"

#include <errno.h>
#include <jansson.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { EXIT_DONE, EXIT_FAILED, EXIT_USAGE, EXIT_FAULT };
enum { HELP_INDENT = 26, HELP_WIDTH = 96 };

typedef struct {
    const char *name;
    command_id id;
    command_function *run;
    const char *usage, *job;
} command;

static const command commands[] = {
    {"map", MAP, command_map, "INPUT --array ARRAY [-o FILE.png|.npy|.csv]...",
     "one map of a recording, with a table of its peaks"},
    {"view", VIEW, command_view, "INPUT --array ARRAY [-o FILE.png]",
     "the moving map in a window: a live input, or a recording in real time"},
    {"video", VIDEO, command_video, "INPUT --array ARRAY -o FILE.mp4|.webm",
     "the moving map as a video, with sound"},
    {"track", TRACK, command_track, "INPUT --array ARRAY",
     "print the peaks of each frame, as JSON lines or CSV"},
    {"spectrum", SPECTRUM, command_spectrum,
     "INPUT --array ARRAY --region X0:X1,Y0:Y1... [-o FILE.png|.csv]...",
     "the level of regions and points against frequency, as CSV"},
    {"listen", LISTEN, command_listen, "INPUT --array ARRAY --at X,Y -o FILE.wav",
     "the sound of one point"},
    {"record", RECORD, command_record, "INPUT --array ARRAY -o FILE.wav",
     "store every channel unchanged, with the array inside"},
    {"check", CHECK_SETUP, command_check, "INPUT --array ARRAY [--aim X,Y,Z]",
     "find dead, inverted and swapped channels, and a mirrored or wrong array"},
    {"array", ARRAY, command_array, "ARRAY [-o FILE.png]",
     "what an array looks like, and what it can resolve"},
    {"calibrate", CALIBRATE, command_calibrate, "INPUT -o FILE",
     "make a calibration file from a take in which a calibrator visits each microphone"},
    {"devices", DEVICES, command_devices, "", "list sound cards, cameras and GPUs"},
    {"simulate", SIMULATE, command_simulate, "--array ARRAY --source SPEC... -o FILE.wav",
     "make a recording of sources at known places"},
    {"bench", BENCH, command_bench, "", "measure speed and error on this machine"},
};
enum { N_COMMANDS = sizeof commands / sizeof *commands };

static void print_commands(FILE *to)
{
    fputs("beamcam is an acoustic camera: it shows where multichannel sound comes from.\n\n"
          "Usage: beamcam COMMAND [OPTION]... [@FILE]...\n\n",
          to);
    for (int i = 0; i < N_COMMANDS; i++)
        fprintf(to, "  %-11s%s\n", commands[i].name, commands[i].job);
    fputs("\nINPUT is a sound file or several, an Acoular .h5, alsa:DEVICE, or - for standard "
          "input;\n"
          "for map and spectrum, also a .npy of cross-spectral matrices.\n"
          "`beamcam COMMAND --help` lists a command's options.\n",
          to);
}

static void print_option(const option *row)
{
    char text[512];
    snprintf(text, sizeof text, "%s%s%s%s", row->help, row->fallback ? " [" : "",
             row->fallback ? row->fallback : "", row->fallback ? "]" : "");
    int column = printf("  --%s %s", row->name, row->form ? row->form : "");
    for (const char *word = text; *word; word += strspn(word, " ")) {
        const int length = (int)strcspn(word, " ");
        if (word == text ? column >= HELP_INDENT : column + length >= HELP_WIDTH) {
            putchar('\n');
            column = 0;
        }
        column +=
            printf("%*s%.*s", column < HELP_INDENT ? HELP_INDENT - column : 1, "", length, word);
        word += length;
    }
    putchar('\n');
}

static void print_options(const command *chosen)
{
    printf("beamcam %s: %s\n\nUsage: beamcam %s %s%s[OPTION]...\n", chosen->name, chosen->job,
           chosen->name, chosen->usage, *chosen->usage ? " " : "");
    const char *heading = NULL;
    for (const option *row = option_table; row < option_table + n_option_rows; row++) {
        if (!row->name)
            heading = row->help;
        if (!(row->commands & chosen->id))
            continue;
        if (heading)
            printf("\n%s\n", heading);
        heading = NULL;
        print_option(row);
    }
    puts("\nDefaults are in brackets. Frequencies may end in k. --no-NAME turns a switch off.\n"
         "@FILE stands for the options in that file, one a line. Later options win.\n"
         "Seen from behind the array, x is right, y is up and z is ahead.");
}

static bool run(const char *name, int n_words, char **words, bool *has_found_fault, bc_error *error)
{
    const command *chosen = commands;
    while (chosen < commands + N_COMMANDS && strcmp(chosen->name, name) != 0)
        chosen++;
    if (chosen == commands + N_COMMANDS)
        return FAIL(error, BC_ERROR_SETTING,
                    "there is no command '%s'; `beamcam --help` lists them", name);
    options *opts = options_read(chosen->id, chosen->name, n_words, words, error);
    if (opts && opts->wants_help)
        print_options(chosen);
    const bool is_done = opts && (opts->wants_help || chosen->run(opts, error));
    *has_found_fault = is_done && opts->has_found_fault;
    options_destroy(opts);
    return is_done;
}

/* jansson would go on without the value, and a report would lack a peak or a fault. No output file
 * is open while JSON is built. */
static void *allocate_for_json(size_t n_bytes)
{
    void *memory = malloc(n_bytes);
    if (memory)
        return memory;
    fputs("beamcam: error: out of memory\n", stderr);
    _Exit(EXIT_FAILED);
}

int main(int argc, char **argv)
{
    if (argc < 2) {
        print_commands(stderr);
        return EXIT_USAGE;
    }
    if (strcmp(argv[1], "--help") == 0 || strcmp(argv[1], "-h") == 0) {
        print_commands(stdout);
        return EXIT_DONE;
    }
    json_set_alloc_funcs(allocate_for_json, free);
    bc_error error = {BC_OK, ""};
    bool has_found_fault;
    if (run(argv[1], argc - 2, argv + 2, &has_found_fault, &error) &&
        ((fflush(stdout) == 0 && !ferror(stdout)) ||
         FAIL(&error, BC_ERROR_SYSTEM, "cannot write to standard output: %s", strerror(errno))))
        return has_found_fault ? EXIT_FAULT : EXIT_DONE;
    fprintf(stderr, "beamcam: error: %s\n", error.message);
    return error.status == BC_ERROR_SETTING ? EXIT_USAGE : EXIT_FAILED;
}
