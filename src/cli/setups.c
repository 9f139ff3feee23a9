/* The commands that describe or prove a set-up: check, array and calibrate. */
#include "src/cli/commands.h"
#include "src/cli/terminal.h"
#include "src/common/error.h"
#include "src/common/level.h"

#include <stdio.h>
#include <string.h>

static void print_check(const bc_check *found)
{
    terminal_clear();
    puts(found->summary);
    for (int i = 0; found->faults[i]; i++) {
        printf("fault: %s\n", found->faults[i]->text);
        if (*found->faults[i]->remedy)
            printf("       mend it with %s\n", found->faults[i]->remedy);
        else
            puts("       no remedy among the options is known");
    }
    for (int i = 0; found->doubts[i]; i++)
        printf("not judged: %s\n", found->doubts[i]->text);
    if (!found->faults[0] && found->is_judged)
        puts(found->doubts[0] ? "no fault in what could be judged" : "no fault");
}

command_outcome command_check(bc_session *session, bc_error *error)
{
    const bc_check *found = bc_session_check(session, error);
    if (!found)
        return COMMAND_FAILED;
    if (!terminal_wants(session, "json"))
        print_check(found);
    else if (!terminal_print(session, ".json", error))
        return COMMAND_FAILED;
    if (found->faults[0])
        return COMMAND_FOUND_FAULT;
    if (found->is_judged)
        return COMMAND_DONE;
    error_set(error, BC_ERROR_INPUT, "the set-up has not passed: %s", found->doubts[0]->text);
    return COMMAND_FAILED;
}

static void print_cell(double value, const char *unit)
{
    if (isfinite(value))
        printf(" %10.1f %s", round_to(value, 10), unit);
    else
        printf(" %10s %*s", "none", (int)strlen(unit), "");
}

command_outcome command_array(bc_session *session, bc_error *error)
{
    const bc_array *array = bc_session_array(session, error);
    if (!array)
        return COMMAND_FAILED;
    if (terminal_wants(session, "json"))
        return terminal_print(session, ".json", error) ? COMMAND_DONE : COMMAND_FAILED;
    printf("%s: %s\n\nChannels, as seen from behind the array (x right, y up):\n\n",
           bc_session_get(session, "array", 0, error), array->summary);
    if (!terminal_print(session, ".txt", error))
        return COMMAND_FAILED;
    puts("\nFor a distant source straight ahead:\n frequency   beam, across       beam, up     "
         "side lobe");
    for (int row = 0; row < array->n_rows; row++) {
        printf("%7g Hz", array->frequencies_hz[row]);
        print_cell(array->widths_across_deg[row], "deg");
        print_cell(array->widths_up_deg[row], "deg");
        print_cell(array->side_lobes_db[row], "dB");
        putchar('\n');
    }
    return COMMAND_DONE;
}

command_outcome command_calibrate(bc_session *session, bc_error *error)
{
    if (!bc_session_calibrate(session, error))
        return COMMAND_FAILED;
    return terminal_print(session, ".txt", error) ? COMMAND_DONE : COMMAND_FAILED;
}
