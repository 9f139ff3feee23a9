#include "display/web/http.h"

#include "src/common/clock.h"

#include <ctype.h>
#include <jansson.h>
#include <microhttpd.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#if MHD_VERSION < 0x00097002
typedef int mhd_result;
#else
typedef enum MHD_Result mhd_result;
#endif

/* A request must have arrived so soon after its connection was opened or last used. A reply is
 * given up when its reader has taken nothing for so long. */
static const double most_request_s = 5;
enum { MOST_STALL_S = 15, STREAM_BLOCK = 4096 };

static const char *const common_headers[][2] = {
    {"Cache-Control", "no-store"},
    {"Content-Security-Policy", "default-src 'self'; img-src 'self' data:; base-uri 'none'; "
                                "form-action 'none'; frame-ancestors 'none'"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Referrer-Policy", "strict-origin"}, /* the page's URL holds the token */
    {"X-Content-Type-Options", "nosniff"},
    {"X-Accel-Buffering", "no"}, /* or nginx would hold a stream's lines back */
};

/* One connection, and the request that it carries now. */
typedef struct {
    http_request request;
    http *web;
    struct MHD_Connection *connection; /* NULL: the place is free */
    double due_s;                      /* for the whole request; infinite once that is here */
    bool has_replied, has_failed, is_waiting;
    char *unsent; /* of a stream */
    size_t n_sent;
} client;

struct http {
    struct MHD_Daemon *daemon;
    http_handlers handlers;
    bool is_closing;
    client clients[HTTP_MAX_CONNECTIONS];
};

static client *find_client(http *web, const struct MHD_Connection *connection)
{
    for (client *one = web->clients; one < web->clients + HTTP_MAX_CONNECTIONS; one++)
        if (one->connection == connection)
            return one;
    return NULL;
}

static const char *look_up(const http_request *request, enum MHD_ValueKind kind, const char *name)
{
    return MHD_lookup_connection_value(((const client *)request)->connection, kind, name);
}

const char *http_header(const http_request *request, const char *name)
{
    return look_up(request, MHD_HEADER_KIND, name);
}

const char *http_cookie(const http_request *request, const char *name)
{
    return look_up(request, MHD_COOKIE_KIND, name);
}

const char *http_query(const http_request *request, const char *name)
{
    return look_up(request, MHD_GET_ARGUMENT_KIND, name);
}

/* A reply that cannot be made closes the connection. */
static void queue(http_request *request, http_head head, struct MHD_Response *response)
{
    client *one = (client *)request;
    bool is_made = response && MHD_add_response_header(response, "Content-Type", head.type) &&
                   (!head.header || MHD_add_response_header(response, head.header, head.value));
    for (size_t i = 0; is_made && i < sizeof common_headers / sizeof *common_headers; i++)
        is_made = MHD_add_response_header(response, common_headers[i][0], common_headers[i][1]);
    one->has_replied = true;
    one->has_failed = !is_made || !MHD_queue_response(one->connection, head.status, response);
    if (response)
        MHD_destroy_response(response);
}

void http_reply(http_request *request, http_head head, const void *bytes, size_t size)
{
    queue(request, head,
          MHD_create_response_from_buffer(size, (void *)bytes, MHD_RESPMEM_MUST_COPY));
}

void http_reply_file(http_request *request, http_head head, int descriptor)
{
    struct stat status;
    struct MHD_Response *response = fstat(descriptor, &status) == 0
                                        ? MHD_create_response_from_fd64(status.st_size, descriptor)
                                        : NULL;
    if (!response)
        close(descriptor);
    queue(request, head, response);
}

void http_refuse(http_request *request, int status, const char *format, ...)
{
    char text[sizeof(bc_error)];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    /* JSON takes only UTF-8, and a message may be cut in the middle of a character. */
    json_t *reason = json_string(text);
    for (char *at = text; !reason && *at; at++)
        *at = isascii(*at) ? *at : '?';
    json_t *object = json_pack("{so}", "error", reason ? reason : json_string(text));
    char *body = json_dumps(object, 0);
    const http_head head = {status, "application/json",
                            status == MHD_HTTP_UNAUTHORIZED ? "WWW-Authenticate" : NULL, "Bearer"};
    http_reply(request, head, body, body ? strlen(body) : 0);
    free(body);
    json_decref(object);
}

static void wait_for_wake(client *one)
{
    one->is_waiting = true;
    MHD_suspend_connection(one->connection);
}

static ssize_t read_stream(void *context, uint64_t position, char *to, size_t room)
{
    (void)position;
    client *one = context;
    if (one->web->is_closing)
        return MHD_CONTENT_READER_END_OF_STREAM;
    if (!one->unsent)
        one->web->handlers.answer(one->web->handlers.context, &one->request);
    if (!one->unsent) {
        wait_for_wake(one);
        return 0;
    }
    const size_t count = strnlen(one->unsent + one->n_sent, room);
    memcpy(to, one->unsent + one->n_sent, count);
    one->n_sent += count;
    if (!one->unsent[one->n_sent]) {
        free(one->unsent);
        one->unsent = NULL;
    }
    return (ssize_t)count;
}

void http_begin_stream(http_request *request, const char *type)
{
    request->is_streaming = true;
    queue(request, (http_head){MHD_HTTP_OK, type},
          MHD_create_response_from_callback(MHD_SIZE_UNKNOWN, STREAM_BLOCK, read_stream, request,
                                            NULL));
}

void http_send(http_request *request, const char *format, ...)
{
    client *one = (client *)request;
    va_list args;
    va_start(args, format);
    if (vasprintf(&one->unsent, format, args) < 0)
        one->unsent = NULL;
    va_end(args);
    one->n_sent = 0;
}

static mhd_result count_header(void *total, enum MHD_ValueKind kind, const char *name,
                               const char *value)
{
    (void)kind;
    *(size_t *)total += strlen(name) + (value ? strlen(value) : 0);
    return MHD_YES;
}

static void check_size(client *one)
{
    http_request *request = &one->request;
    const char *length = http_header(request, "Content-Length");
    size_t header_size = strlen(request->path);
    MHD_get_connection_values(one->connection, MHD_HEADER_KIND | MHD_GET_ARGUMENT_KIND,
                              count_header, &header_size);
    if (header_size > HTTP_MAX_HEADERS)
        http_refuse(request, 431, "the address and the headers are over %d bytes",
                    HTTP_MAX_HEADERS);
    else if (http_header(request, "Transfer-Encoding"))
        http_refuse(request, 411, "send the body in one piece, with its Content-Length");
    else if (length && strtod(length, NULL) > HTTP_MAX_BODY)
        http_refuse(request, 413, "the body is over %d bytes", HTTP_MAX_BODY);
}

/* It is called with the headers, with each piece of the body, and then until it has replied. */
static mhd_result handle(void *context, struct MHD_Connection *connection, const char *path,
                         const char *method, const char *version, const char *piece,
                         size_t *piece_size, void **state)
{
    (void)version;
    http *web = context;
    client *one = find_client(web, connection);
    if (!one || web->is_closing || *piece_size > HTTP_MAX_BODY - one->request.body_size)
        return MHD_NO;
    http_request *request = &one->request;
    if (!*state) {
        *state = one;
        request->method = method;
        request->path = path;
        if (web->handlers.admit(web->handlers.context, request))
            check_size(one);
    } else if (*piece_size > 0) {
        memcpy(request->body + request->body_size, piece, *piece_size);
        request->body_size += *piece_size;
        *piece_size = 0;
    } else if (!one->has_replied && !one->is_waiting) {
        one->due_s = INFINITY;
        web->handlers.answer(web->handlers.context, request);
        if (!one->has_replied)
            wait_for_wake(one);
    }
    return one->has_failed ? MHD_NO : MHD_YES;
}

static void reset_client(client *one, http *web, struct MHD_Connection *connection)
{
    free(one->unsent);
    *one = (client){.web = web, .connection = connection, .due_s = clock_now_s() + most_request_s};
}

static void end_request(void *web, struct MHD_Connection *connection, void **state,
                        enum MHD_RequestTerminationCode why)
{
    (void)state, (void)why;
    client *one = find_client(web, connection);
    if (one)
        reset_client(one, web, connection);
}

static void cut_off(struct MHD_Connection *connection)
{
    const union MHD_ConnectionInfo *info =
        MHD_get_connection_info(connection, MHD_CONNECTION_INFO_CONNECTION_FD);
    if (info)
        shutdown(info->connect_fd, SHUT_RDWR);
}

static void follow_connection(void *web, struct MHD_Connection *connection, void **state,
                              enum MHD_ConnectionNotificationCode event)
{
    (void)state;
    const bool is_new = event == MHD_CONNECTION_NOTIFY_STARTED;
    client *one = find_client(web, is_new ? NULL : connection);
    if (one)
        reset_client(one, web, is_new ? connection : NULL);
    else if (is_new)
        cut_off(connection);
}

http *http_create(int listener, const http_handlers *handlers, bc_error *error)
{
    http *web = allocate(sizeof *web, error);
    if (!web) {
        close(listener);
        return NULL;
    }
    web->handlers = *handlers;
    /* At its own limit the library would leave a connection waiting, where ours closes it. */
    web->daemon = MHD_start_daemon(
        MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL, handle, web, MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_CONNECTION_LIMIT, 2U * HTTP_MAX_CONNECTIONS, MHD_OPTION_CONNECTION_MEMORY_LIMIT,
        (size_t)3 * HTTP_MAX_HEADERS, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)MOST_STALL_S,
        MHD_OPTION_NOTIFY_CONNECTION, follow_connection, web, MHD_OPTION_NOTIFY_COMPLETED,
        end_request, web, MHD_OPTION_END);
    if (web->daemon)
        return web;
    free(web);
    error_set(error, BC_ERROR_SYSTEM, "libmicrohttpd does not start; is there no memory left?");
    return NULL;
}

void http_destroy(http *web)
{
    if (!web)
        return;
    web->is_closing = true;
    http_wake(web);
    MHD_stop_daemon(web->daemon);
    free(web);
}

void http_wake(http *web)
{
    for (client *one = web->clients; one < web->clients + HTTP_MAX_CONNECTIONS; one++)
        if (one->is_waiting) {
            one->is_waiting = false;
            MHD_resume_connection(one->connection);
        }
    /* The library would not count them as ready, and they would wait for other traffic. */
    MHD_run(web->daemon);
}

int http_count_streams(const http *web)
{
    int count = 0;
    for (const client *one = web->clients; one < web->clients + HTTP_MAX_CONNECTIONS; one++)
        count += one->request.is_streaming;
    return count;
}

/* The library's own timeout would let a client stay by sending a byte now and then. */
static void cut_off_slow(http *web)
{
    const double now_s = clock_now_s();
    for (client *one = web->clients; one < web->clients + HTTP_MAX_CONNECTIONS; one++)
        if (one->connection && now_s > one->due_s)
            cut_off(one->connection);
}

static void await_sockets(http *web, double most_s)
{
    fd_set sets[3];
    MHD_socket highest = 0;
    MHD_UNSIGNED_LONG_LONG timeout_ms;
    for (int i = 0; i < 3; i++)
        FD_ZERO(&sets[i]);
    MHD_get_fdset(web->daemon, &sets[0], &sets[1], &sets[2], &highest);
    if (MHD_get_timeout(web->daemon, &timeout_ms))
        most_s = fmin(most_s, (double)timeout_ms / 1e3);
    const struct timespec wait = clock_to_timespec(most_s);
    pselect(highest + 1, &sets[0], &sets[1], &sets[2], &wait, NULL);
}

void http_serve(http *web, double until_s, const bool *must_stop)
{
    do {
        await_sockets(web, fmax(0, until_s - clock_now_s()));
        MHD_run(web->daemon);
    } while (clock_now_s() < until_s && !*must_stop);
    cut_off_slow(web);
}
