/* The program's commands. Each calls the toolkit, and prints what that gives. */
#ifndef BEAMCAM_COMMANDS_H
#define BEAMCAM_COMMANDS_H

#include "src/beamcam_toolkit.h"

typedef enum { COMMAND_DONE, COMMAND_FAILED, COMMAND_FOUND_FAULT } command_outcome;
typedef command_outcome command_function(bc_session *session, bc_error *error);

/* maps.c, setups.c and machine.c */
command_function command_map, command_spectrum, command_track, command_view, command_watch;
command_function command_serve;
command_function command_check, command_array, command_calibrate;
command_function command_devices, command_bench, command_selftest;

typedef struct {
    const char *name;
    command_function *run;
    bool (*job)(bc_session *session, bc_error *error); /* in its place, where nothing is printed */
    const char *usage, *summary;
    const char *example; /* its arguments */
    const char *common;  /* the options that --help puts first, each with a space after it */
} command;

extern const command commands[];
extern const int n_commands;

#endif
