#include "display/web/routes.h"

#include "display/web/page_files.h"
#include "src/common/clock.h"
#include "src/io/text.h"

#include <jansson.h>
#include <string.h>

#define API "/api/v1/"
#define FILES API "files/"
/* The others are settings, or need a window. */
#define CONTROL_NAMES "freeze|play|step|event|learn|forget|hold|snapshot|record"

/* A stream with nothing to say sends a comment this often, which finds a reader who has left. */
static const double heartbeat_s = 1;

static void refuse(http_request *request, const bc_error *error)
{
    http_refuse(request, error->status == BC_ERROR_CANCELLED ? 503 : 400, "%s", error->message);
}

static void reply_result(site *s, http_request *request, const char *format, const char *type)
{
    bc_error error;
    size_t size;
    const char *bytes = bc_session_bytes(s->view, format, &size, &error);
    if (bytes)
        http_reply(request, (http_head){200, type}, bytes, size);
    else
        http_refuse(request, 500, "%s", error.message);
}

static void get_state(site *s, http_request *request)
{
    reply_result(s, request, ".json", "application/json");
}

static void get_picture(site *s, http_request *request)
{
    reply_result(s, request, ".png", "image/png");
}

static void get_map(site *s, http_request *request)
{
    reply_result(s, request, ".npy", "application/octet-stream");
}

static void get_photo(site *s, http_request *request)
{
    const byte_span photo = broadcast_photo(s->cast);
    if (photo.bytes)
        http_reply(request, (http_head){200, "image/jpeg"}, photo.bytes, photo.size);
    else
        http_refuse(request, 404, "there is no camera's picture yet");
}

static void get_file(site *s, http_request *request)
{
    bc_error error;
    const char *name = request->path + strlen(FILES);
    const int descriptor = bc_serve_open(s->view, name, &error);
    const char *type = has_extension(name, ".png")   ? "image/png"
                       : has_extension(name, ".wav") ? "audio/wav"
                                                     : "video/x-matroska";
    if (descriptor < 0)
        http_refuse(request, 404, "%s", error.message);
    else
        http_reply_file(request, (http_head){200, type, "Content-Disposition", "attachment"},
                        descriptor);
}

static void refuse_viewer(http_request *request)
{
    http_refuse(request, 503, "there are %d viewers already, which is the limit; close one",
                MAX_VIEWERS);
}

static int64_t read_number(const http_request *request, const char *name)
{
    const char *text = http_query(request, name);
    return text ? strtoll(text, NULL, 10) : 0;
}

/* A page asks when it has shown the last frame, so nothing queues up for a slow one. */
static void get_frame(site *s, http_request *request)
{
    const bool listens = read_number(request, "listen") != 0;
    if (!viewers_greet(&s->pages, read_number(request, "viewer"), listens,
                       MAX_VIEWERS - http_count_streams(s->web))) {
        refuse_viewer(request);
        return;
    }
    const byte_span message = broadcast_message(s->cast, read_number(request, "after"), listens);
    if (message.bytes)
        http_reply(request,
                   (http_head){200, "application/octet-stream", "Content-Encoding", "gzip"},
                   message.bytes, message.size);
}

static void send_peaks(site *s, http_request *request)
{
    int64_t frame;
    const char *line = broadcast_line(s->cast, &frame);
    if (frame > request->last_frame)
        http_send(request, "data: %s\n\n", line);
    else if (clock_now_s() > request->sent_s + heartbeat_s)
        http_send(request, ":\n\n");
    else
        return;
    request->last_frame = frame;
    request->sent_s = clock_now_s();
}

static void get_peaks(site *s, http_request *request)
{
    if (request->is_streaming) {
        send_peaks(s, request);
    } else if (viewers_count(&s->pages) + http_count_streams(s->web) >= MAX_VIEWERS) {
        refuse_viewer(request);
    } else {
        request->last_frame = broadcast_frame_number(s->cast);
        request->sent_s = clock_now_s();
        http_begin_stream(request, "text/event-stream");
    }
}

static void patch_settings(site *s, http_request *request)
{
    bc_error error;
    if (bc_serve_change(s->view, request->body, request->body_size, &error))
        get_state(s, request);
    else
        refuse(request, &error);
}

/* With "on", a switch that is so already stays, whatever another viewer has just done. */
static bool use_control(site *s, json_t *body, bc_error *error)
{
    const char *name = "";
    int direction = 1, is_on = -1;
    if (json_unpack(body, "{ss s?i s?b !}", "name", &name, "direction", &direction, "on", &is_on) ||
        text_find_choice(CONTROL_NAMES, name) < 0 || direction < -2 || direction > 2)
        return FAIL(
            error, BC_ERROR_SETTING,
            "give {\"name\": NAME}, with one of %s; and perhaps \"on\": true or false, or a "
            "\"direction\" from -2 to 2",
            CONTROL_NAMES);
    return is_on == bc_view_is_on(s->view, name) || bc_view_use(s->view, name, direction, error);
}

static bool seek(site *s, json_t *body, bc_error *error)
{
    double share;
    if (json_unpack(body, "{sF !}", "share", &share) != 0)
        return FAIL(error, BC_ERROR_SETTING, "give {\"share\": S}, from 0 to 1 along the time bar");
    return bc_serve_seek(s->view, share, error);
}

static bool aim(site *s, json_t *body, bc_error *error)
{
    int col = -1, row = -1;
    if (json_unpack(body, "{s?i s?i !}", "col", &col, "row", &row) != 0)
        return FAIL(error, BC_ERROR_SETTING, "give {\"col\": C, \"row\": R}, a pixel of the map");
    return bc_serve_aim(s->view, col, row, error);
}

static bool choose_talker(site *s, json_t *body, bc_error *error)
{
    int id;
    if (json_unpack(body, "{si !}", "id", &id) != 0)
        return FAIL(error, BC_ERROR_SETTING, "give {\"id\": N}, that of a talker");
    return bc_view_choose_talker(s->view, id, error);
}

typedef struct {
    const char *method, *path; /* a path that ends in / stands for all below it */
    bool needs_turn;           /* see is_turn_taken */
    void (*answer)(site *s, http_request *request);
    bool (*command)(site *s, json_t *body,
                    bc_error *error); /* in its place; the state is the reply */
} route;

static const route routes[] = {
    {"GET", API "state", false, get_state},
    {"PATCH", API "settings", true, patch_settings},
    {"GET", API "picture.png", true, get_picture},
    {"GET", API "map.npy", true, get_map},
    {"GET", API "peaks", false, get_peaks},
    {"GET", FILES, false, get_file},
    {"POST", API "control", true, .command = use_control},
    {"POST", API "seek", true, .command = seek},
    {"POST", API "aim", true, .command = aim},
    {"POST", API "talker", true, .command = choose_talker},
    {"GET", API "frame", false, get_frame},
    {"GET", API "photo.jpg", false, get_photo},
};

static const route *find_route(const char *path)
{
    for (const route *one = routes; one < routes + sizeof routes / sizeof *routes; one++) {
        const size_t length = strlen(one->path);
        if (strncmp(path, one->path, length + (one->path[length - 1] != '/')) == 0)
            return one;
    }
    return NULL;
}

static void run_command(site *s, http_request *request, const route *found)
{
    bc_error error;
    json_t *body = json_loadb(request->body, request->body_size, JSON_REJECT_DUPLICATES, NULL);
    if (found->command(s, body, &error))
        get_state(s, request);
    else
        refuse(request, &error);
    json_decref(body);
}

static void get_page_file(const site *s, http_request *request, const page_file *file)
{
    char cookie[COOKIE_SIZE];
    const http_head head = {200, file->type, strcmp(file->path, "/") == 0 ? "Set-Cookie" : NULL,
                            access_write_cookie(&s->rules, request, cookie)};
    http_reply(request, head, file->text, strlen(file->text));
}

bool routes_admit(void *context, http_request *request)
{
    return access_check(&((site *)context)->rules, request);
}

void routes_answer(void *context, http_request *request)
{
    site *s = context;
    const page_file *file = page_files_find(request->path);
    const route *found = find_route(request->path);
    const char *method = found ? found->method : "GET";
    if (!file && !found) {
        http_refuse(request, 404, "there is no such route");
    } else if (strcmp(request->method, method) != 0) {
        http_refuse(request, 405, "this route takes %s", method);
    } else if (file) {
        get_page_file(s, request, file);
    } else if (!found->needs_turn || !s->is_turn_taken) {
        s->is_turn_taken |= found->needs_turn;
        if (found->command)
            run_command(s, request, found);
        else
            found->answer(s, request);
    }
}
