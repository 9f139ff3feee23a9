#include "tests/support/session.h"

bc_session *session;
bc_error failure;

void open_session(const char *command, const char *arguments)
{
    close_session(NULL);
    session = bc_session_create(command, &failure);
    SUCCEEDS(session);
    const char *words[64];
    int n_words = 0;
    char *rest = scratch_text("%s", arguments);
    while (n_words < COUNT(words) && (words[n_words] = strtok_r(rest, " ", &rest)))
        n_words++;
    for (int at = 0, n_taken; at < n_words; at += n_taken) {
        n_taken = strchr("-@", words[at][0])
                      ? bc_session_read_option(session, n_words - at, words + at, &failure)
                      : bc_session_add_input(session, words[at], &failure);
        SUCCEEDS(n_taken > 0);
    }
}

int close_session(void **state)
{
    (void)state;
    bc_session_destroy(session);
    session = NULL;
    return 0;
}

void set_setting(const char *name, const char *value)
{
    SUCCEEDS(bc_session_set(session, name, value, &failure));
}

char *get_setting(const char *name)
{
    const char *value = bc_session_get(session, name, 0, &failure);
    SUCCEEDS(value);
    return scratch_text("%s", value);
}

const bc_notice *find_notice(const bc_notice *const *notices, const char *code)
{
    while (*notices && strcmp((*notices)->code, code) != 0)
        notices++;
    return *notices;
}

static const bc_frame *step(double elapsed_s)
{
    const bc_frame *frame = bc_view_step(session, elapsed_s, &failure);
    SUCCEEDS(frame);
    return frame;
}

const bc_frame *open_view(const char *arguments, bc_speaker *speaker)
{
    open_session("view", arguments);
    SUCCEEDS(bc_session_view(session, speaker, NULL, &failure));
    return step(0);
}

const bc_frame *view_play(double duration_s)
{
    const int n_steps = (int)ceil(duration_s / 0.1);
    for (int i = 1; i < n_steps; i++)
        step(duration_s / n_steps);
    return step(duration_s / fmax(n_steps, 1));
}

const bc_frame *view_use(const char *control, int direction)
{
    SUCCEEDS(bc_view_use(session, control, direction, &failure));
    return step(0);
}

region view_locate(const char *name, int direction)
{
    int place[4];
    SUCCEEDS(bc_view_locate(session, name, direction, place, &failure));
    return (region){place[0], place[1], place[0] + place[2], place[1] + place[3]};
}

const bc_frame *view_point(bc_pointer action, const char *panel, double across, double down)
{
    const region area = view_locate(panel, 1);
    const int x = area.left + (int)lround(across * (area.right - area.left - 1));
    const int y = area.top + (int)lround(down * (area.bottom - area.top - 1));
    SUCCEEDS(bc_view_point(session, action, x, y, &failure));
    return step(0);
}

const bc_frame *view_click(const char *panel, double across, double down)
{
    view_point(BC_POINTER_PRESS, panel, across, down);
    return view_point(BC_POINTER_RELEASE, panel, across, down);
}

image view_draw(void)
{
    const bc_picture *drawn = bc_session_draw(session, 1, &failure);
    SUCCEEDS(drawn);
    const size_t n_pixels = (size_t)drawn->width * drawn->height;
    const image shot = {drawn->width, drawn->height, scratch(n_pixels * sizeof *shot.pixels)};
    for (size_t i = 0; i < n_pixels; i++)
        shot.pixels[i] = drawn->pixels[i] & 0xFFFFFF;
    return shot;
}

bool has_peak_at(const bc_map *found, double x_m, double y_m)
{
    const bc_peak *loudest = found->peaks[0];
    return loudest && hypot(loudest->x_m - x_m, loudest->y_m - y_m) <= 0.04;
}
