/* A session of the toolkit library in the tests' own process, and a view that needs no screen. */
#ifndef BEAMCAM_TESTS_SESSION_H
#define BEAMCAM_TESTS_SESSION_H

#include "src/beamcam_toolkit.h"
#include "tests/support/program.h"

/* The one session that is open, and the error of its last call. */
extern bc_session *session;
extern bc_error failure;

#define SUCCEEDS(call) REQUIRE(call, "%s: %s", #call, failure.message)
#define FAILS(call, wanted_status, part)                                                           \
    do {                                                                                           \
        REQUIRE(!(call) && failure.status == (wanted_status), "%s: %s", #call, failure.message);   \
        CHECK_HOLDS(failure.message, part);                                                        \
    } while (0)

/* `command` may be NULL. The arguments are inputs and options, with one space between words. */
void open_session(const char *command, const char *arguments);

/* A cmocka teardown. */
int close_session(void **state);

void set_setting(const char *name, const char *value);
char *get_setting(const char *name);

/* The first notice that has this code, or NULL. */
const bc_notice *find_notice(const bc_notice *const *notices, const char *code);

/* Opens a view and makes its first frame. `speaker` may be NULL. */
const bc_frame *open_view(const char *arguments, bc_speaker *speaker);

/* Each of these returns the next frame. Only the first lets time go by. */
const bc_frame *view_play(double duration_s);
const bc_frame *view_use(const char *control, int direction);
/* The place is a share of the panel's width and height, from its top left. */
const bc_frame *view_point(bc_pointer action, const char *panel, double across, double down);
const bc_frame *view_click(const char *panel, double across, double down);

region view_locate(const char *name, int direction);

/* A copy of the picture. */
image view_draw(void);

/* Whether the loudest peak lies within 4 cm of a place. */
bool has_peak_at(const bc_map *found, double x_m, double y_m);

/* Floats that lie frame by frame. */
#define FRAMES(samples, n_frames, n_channels)                                                      \
    (&(bc_numbers){                                                                                \
        sizeof(bc_numbers), samples, "<f4", 2, {n_frames, n_channels}, {4L * (n_channels), 4}})

#endif
