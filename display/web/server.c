#include "display/web/server.h"

#include "display/web/address.h"
#include "display/web/routes.h"
#include "src/common/clock.h"
#include "src/common/notice_codes.h"

#include <string.h>
#include <unistd.h>

/* However long a frame takes, requests get this share of its time after it. */
static const double least_serving_share = 0.2, paused_period_s = 0.2;
/* Pages are shown for so long why a card has failed. The server then ends, to be started anew. */
static const double failure_shown_s = 10;

struct server {
    site all;
    address bound;
    char url[ADDRESS_URL_SIZE + TOKEN_SIZE + 16];
    bool is_listening; /* to the beam, as far as the pages have asked */
};

/* Returns the socket, or -1. Each value of a setting is valid only until the next is read. */
static int listen_as_set(server *self, bc_session *session, bc_error *error)
{
    static const char *const names[] = {"bind", "port", "token-file", "origin"};
    enum { BIND, PORT, TOKEN_FILE, ORIGIN, N_NAMES };
    char *values[N_NAMES];
    bool has_all = true;
    for (int i = 0; i < N_NAMES; i++) {
        const char *value = bc_session_get(session, names[i], 0, error);
        values[i] = value ? strdup(value) : NULL;
        has_all &= values[i] || FAIL_MEMORY(error);
    }
    int listener = has_all ? address_listen(values[BIND], values[PORT], &self->bound, error) : -1;
    if (listener >= 0 &&
        !access_prepare(&self->all.rules, values[TOKEN_FILE], values[ORIGIN], error)) {
        close(listener);
        listener = -1;
    }
    for (int i = 0; i < N_NAMES; i++)
        free(values[i]);
    return listener;
}

static bool start(server *self, bc_session *session, bc_error *error)
{
    site *s = &self->all;
    s->view = session;
    s->cast = broadcast_create(error);
    const int listener = s->cast ? listen_as_set(self, session, error) : -1;
    if (listener < 0)
        return false;
    snprintf(self->url, sizeof self->url, "%s/?token=%s", self->bound.url, s->rules.token);
    s->web = http_create(listener, &(http_handlers){routes_admit, routes_answer, s}, error);
    return s->web && bc_session_serve(session, broadcast_hear, s->cast, error);
}

server *server_create(bc_session *session, bc_error *error)
{
    server *self = allocate(sizeof *self, error);
    if (!self || start(self, session, error))
        return self;
    server_destroy(self);
    return NULL;
}

void server_destroy(server *self)
{
    if (!self)
        return;
    http_destroy(self->all.web);
    broadcast_destroy(self->all.cast);
    free(self);
}

const char *server_url(const server *self)
{
    return self->url;
}

bool server_is_local(const server *self)
{
    return self->bound.is_loopback;
}

static bool follow_listeners(server *self, bc_error *error)
{
    const bool is_wanted = viewers_has_listener(&self->all.pages);
    if (is_wanted == self->is_listening)
        return true;
    self->is_listening = is_wanted;
    return is_wanted == bc_view_is_on(self->all.view, "listen") ||
           bc_view_use(self->all.view, "listen", 1, error);
}

static bool has_input_failed(const bc_frame *frame)
{
    for (const bc_notice *const *item = frame->map->notices; *item; item++)
        if (strcmp((*item)->code, NOTICE_INPUT_FAILED) == 0)
            return true;
    return false;
}

static bool publish(site *s, bc_error *error)
{
    const bool has_pages = viewers_count(&s->pages) > 0;
    if ((has_pages || http_count_streams(s->web) > 0) &&
        !broadcast_update(s->cast, s->view, has_pages, error))
        return false;
    s->is_turn_taken = false;
    http_wake(s->web);
    return true;
}

bool server_run(server *self, bool (*goes_on)(void), bc_error *error)
{
    site *s = &self->all;
    double last_s = clock_now_s(), due_s = last_s, end_s = INFINITY;
    while (goes_on() && last_s < end_s) {
        const double start_s = clock_now_s();
        const bc_frame *frame =
            follow_listeners(self, error) ? bc_view_step(s->view, start_s - last_s, error) : NULL;
        if (!frame)
            return false;
        if (frame->is_over)
            return true;
        const double period_s = frame->period_s;
        end_s = has_input_failed(frame) ? fmin(end_s, start_s + failure_shown_s) : end_s;
        if (!publish(s, error))
            return false;
        const double now_s = clock_now_s();
        due_s = fmax(due_s + period_s, now_s + least_serving_share * (now_s - start_s));
        last_s = start_s;
        http_serve(s->web, due_s, &(bool){false});
        /* A paused picture changes only by a command, or slowly, as when a message goes. */
        if (bc_view_is_on(s->view, "freeze") && !bc_view_is_on(s->view, "play")) {
            http_serve(s->web, start_s + paused_period_s, &s->is_turn_taken);
            due_s = clock_now_s();
            last_s = due_s - period_s;
        }
    }
    return true;
}
