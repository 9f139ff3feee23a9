#include "src/cli/help.h"

#include <string.h>

enum { HELP_INDENT = 26, HELP_WIDTH = 96 };

static const char about_inputs[] =
    "INPUT is a sound file or several, a .npy, .mat or .h5, alsa:DEVICE, or - for standard input.\n"
    "For map and spectrum, it may hold cross-spectral matrices.\n";
static const char about_options[] =
    "Defaults are in brackets. Frequencies may end in k. --no-NAME turns a switch off.\n"
    "@FILE stands for the options in that file, one a line. Later options win.\n"
    "Seen from behind the array, x is right, y is up and z is ahead.\n";

void help_print_commands(FILE *to)
{
    fprintf(to,
            "beamcam is an acoustic camera: it shows where multichannel sound comes from.\n\n"
            "Example: beamcam %s %s\nUsage:   beamcam COMMAND [OPTION]... [@FILE]...\n\n",
            commands->name, commands->example);
    for (int i = 0; i < n_commands; i++)
        fprintf(to, "  %-11s%s\n", commands[i].name, commands[i].summary);
    fprintf(to,
            "\n%s`beamcam COMMAND --help` lists a command's options, and --version gives the "
            "release.\n",
            about_inputs);
}

static void print_option(const bc_setting *row)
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

/* The next of a command's common options, or NULL. */
static const bc_setting *take_common(const char **names)
{
    const size_t length = strcspn(*names, " ");
    for (int index = 0; length > 0 && bc_setting_describe(index); index++) {
        const bc_setting *row = bc_setting_describe(index);
        if (row->name && strlen(row->name) == length && strncmp(row->name, *names, length) == 0) {
            *names += length + 1;
            return row;
        }
    }
    return NULL;
}

static bool is_common(const command *chosen, const bc_setting *row)
{
    const char *names = chosen->common;
    const bc_setting *found;
    do
        found = take_common(&names);
    while (found && found != row);
    return found != NULL;
}

void help_print_options(const command *chosen)
{
    printf("beamcam %s: %s\n\nExample: beamcam %s%s%s\nUsage:   beamcam %s %s%s[OPTION]...\n",
           chosen->name, chosen->summary, chosen->name, *chosen->example ? " " : "",
           chosen->example, chosen->name, chosen->usage, *chosen->usage ? " " : "");
    const char *names = chosen->common, *heading = NULL;
    if (*names)
        puts("\nCommon options");
    for (const bc_setting *row = take_common(&names); row; row = take_common(&names))
        print_option(row);
    for (int index = 0; bc_setting_describe(index); index++) {
        const bc_setting *row = bc_setting_describe(index);
        if (!row->name)
            heading = row->help;
        if (!bc_setting_applies(row->name, chosen->name) || is_common(chosen, row))
            continue;
        if (heading)
            printf("\n%s\n", heading);
        heading = NULL;
        print_option(row);
    }
    printf("\n%s", about_options);
}

/* In roff a plain hyphen is no minus sign, and could not be pasted into a shell. */
static void print_roff(const char *request, const char *text)
{
    fputs(request, stdout);
    for (; *text; text++)
        if (*text == '-' || *text == '\\')
            fputs(*text == '-' ? "\\-" : "\\e", stdout);
        else
            putchar(*text);
}

static void print_manual_option(const bc_setting *row)
{
    print_roff(".TP\n\\fB\\-\\-", row->name);
    print_roff("\\fR \\fI", row->form ? row->form : "");
    print_roff("\\fR\n\\&", row->help);
    if (row->fallback) {
        print_roff(" [", row->fallback);
        putchar(']');
    }
    const char *before = "\n.br\nFor: ";
    for (int i = 0; i < n_commands; i++)
        if (bc_setting_applies(row->name, commands[i].name)) {
            print_roff(before, commands[i].name);
            before = ", ";
        }
    putchar('\n');
}

void help_print_manual(void)
{
    printf(".TH BEAMCAM 1 \"\" \"beamcam %s\"\n.nh\n.ad l\n"
           ".SH NAME\nbeamcam \\- an acoustic camera: shows where multichannel sound comes from\n"
           ".SH SYNOPSIS\n.B beamcam\n.I COMMAND\n[\\fIOPTION\\fR]... [@\\fIFILE\\fR]...\n.br\n"
           ".B beamcam\n\\-\\-help | \\-\\-version\n.SH DESCRIPTION\n"
           "From a microphone array, live or recorded, beamcam makes a map of the sound's power in "
           "each "
           "direction, and gives it as a window, a picture, a video or numbers.\n.SH COMMANDS\n",
           bc_version());
    for (int i = 0; i < n_commands; i++) {
        print_roff(".TP\n\\fB", commands[i].name);
        print_roff("\\fR ", commands[i].usage);
        print_roff("\n", commands[i].summary);
        putchar('\n');
    }
    print_roff(".PP\n", about_inputs);
    print_roff(".SH OPTIONS\n", about_options);
    for (int index = 0; bc_setting_describe(index); index++) {
        const bc_setting *row = bc_setting_describe(index);
        if (row->name)
            print_manual_option(row);
        else
            printf(".SS %s\n", row->help);
    }
    print_roff(".SH EXAMPLES\n.nf\n",
               "beamcam simulate --array uma16 --source 0.5,0.2,2 -o take.wav\n"
               "beamcam map take.wav --array uma16 --band 2k:6k -o map.png\n"
               "beamcam view alsa:auto --array uma16 --camera /dev/video0\n.fi\n");
    print_roff(".SH ENVIRONMENT\n",
               "CUDA_VISIBLE_DEVICES chooses the GPU. BEAMCAM_ACT_AS_NANO=1 is --act-as-nano.\n");
    puts(".SH EXIT STATUS\n0 done; 1 the input or the run failed; 2 wrong usage; 3 check or "
         "selftest found a fault.\n"
         ".SH SEE ALSO\nThe manual, in \\fIshare/doc/beamcam\\fR under the installation's prefix.");
}
