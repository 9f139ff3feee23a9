/* The commands about this machine: devices, bench and selftest. */
#include "src/cli/commands.h"
#include "src/cli/terminal.h"
#include "src/common/error.h"

#include <stdio.h>
#include <string.h>

static void print_device(void *context, const bc_device *device)
{
    (void)context;
    if (!device->value)
        printf("  (%s)\n", device->description);
    else if (device->setting)
        printf("  --%s %-*s %s\n", device->setting, 30 - (int)strlen(device->setting),
               device->value, device->description);
    else
        printf("  %-33s %s\n", device->value, device->description);
}

command_outcome command_devices(bc_session *session, bc_error *error)
{
    (void)session, (void)error;
    puts("Sound cards");
    if (bc_devices_list(BC_DEVICE_CARD, print_device, NULL) == 0)
        puts("  (none; if one is plugged in, is this user in the group `audio`?)");
    puts("Cameras");
    if (bc_devices_list(BC_DEVICE_CAMERA, print_device, NULL) == 0)
        puts("  (none)");
    puts("Back ends");
    bc_devices_list(BC_DEVICE_BACKEND, print_device, NULL);
    return COMMAND_DONE;
}

typedef struct {
    bool is_json;
    int n_rows, n_wrong;
    char first_wrong[128];
} tally;

static void print_bench_row(void *context, const bc_bench_row *row)
{
    tally *rows = context;
    const bool is_right = row->error <= row->error_limit;
    rows->n_wrong += !is_right;
    rows->n_rows++;
    if (rows->is_json)
        return;
    terminal_clear();
    if (rows->n_rows == 1)
        printf("%s on %s: %s\n%-9s %-7s %-20s %9s %11s %11s %9s\n", row->method, row->backend,
               row->device, "workload", "stage", "variant", "points", "median ms", "p99 ms",
               "error");
    printf("%-9s %-7s %-20s %4dx%-4d %11.3f %11.3f %9.1e%s\n", row->workload, row->stage,
           row->variant, row->n_cols, row->n_rows, row->median_ms, row->p99_ms, row->error,
           is_right ? "" : "  over the limit");
    fflush(stdout);
}

command_outcome command_bench(bc_session *session, bc_error *error)
{
    tally rows = {terminal_wants(session, "json")};
    if (!bc_session_bench(session, print_bench_row, &rows, error) ||
        (rows.is_json && !terminal_print(session, ".json", error)))
        return COMMAND_FAILED;
    if (!rows.is_json)
        puts("`track` is the whole work of a frame, from its samples to its peaks. `error` "
             "is the\ndistance from float64, as a share of the peak. docs/speed.md explains each "
             "row.");
    if (rows.n_wrong == 0)
        return COMMAND_DONE;
    error_set(error, BC_ERROR_SYSTEM,
              "%d of %d rows are further from the float64 reference than their limit; do not trust "
              "this build on this machine",
              rows.n_wrong, rows.n_rows);
    return COMMAND_FAILED;
}

static void print_verdict(void *context, const bc_verdict *row)
{
    tally *rows = context;
    terminal_clear();
    if (!*row->operation && row->skipped)
        printf("\n%s: skipped, since %s\n", row->backend, row->skipped);
    else if (!*row->operation)
        printf("\n%s: %s\n", row->backend, row->device);
    else if (row->skipped)
        printf("  %-5s %-34s %s\n", "skip", row->operation, row->skipped);
    else
        printf("  %-5s %-34s %s%s%s\n", row->fault ? "FAULT" : "ok", row->operation, row->finding,
               row->fault && *row->finding ? ": " : "", row->fault ? row->fault : "");
    fflush(stdout);
    if (row->fault && rows->n_wrong++ == 0)
        snprintf(rows->first_wrong, sizeof rows->first_wrong, "\"%s\" on the %s back end",
                 row->operation, row->backend);
}

command_outcome command_selftest(bc_session *session, bc_error *error)
{
    char machine[1024];
    bc_machine_describe(machine, sizeof machine);
    fputs(machine, stdout);
    fflush(stdout);
    tally rows = {0};
    if (!bc_session_selftest(session, print_verdict, &rows, error))
        return COMMAND_FAILED;
    if (rows.n_wrong == 0) {
        puts("\nNo fault was found.");
        return COMMAND_DONE;
    }
    printf("\n%d fault%s, beginning with %s. Do not trust it here.\n"
           "Please paste all of this into a bug report.\n",
           rows.n_wrong, rows.n_wrong == 1 ? "" : "s", rows.first_wrong);
    return COMMAND_FOUND_FAULT;
}
