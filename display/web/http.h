/* HTTP through libmicrohttpd, on the caller's thread. No socket is ever waited for, so a slow
 * client holds up nobody else. */
#ifndef BEAMCAM_HTTP_H
#define BEAMCAM_HTTP_H

#include "src/common/error.h"

enum { HTTP_MAX_CONNECTIONS = 128, HTTP_MAX_BODY = 4096, HTTP_MAX_HEADERS = 16384 };

typedef struct http http;

typedef struct {
    const char *method, *path; /* the path is decoded, and has no query */
    char body[HTTP_MAX_BODY];
    size_t body_size;
    bool is_streaming;
    /* The handler's own. They start as zeros. */
    int64_t last_frame;
    double sent_s;
} http_request;

typedef struct {
    /* Sees the headers before any body is read. Returns false once it has replied. */
    bool (*admit)(void *context, http_request *request);
    /* If it neither replies nor sends, it is called again after each http_wake. */
    void (*answer)(void *context, http_request *request);
    void *context;
} http_handlers;

/* Takes the socket over, whatever it returns. */
http *http_create(int listener, const http_handlers *handlers, bc_error *error);
void http_destroy(http *web);

/* Serves until a time on the clock, or until `*must_stop`. */
void http_serve(http *web, double until_s, const bool *must_stop);
void http_wake(http *web);
int http_count_streams(const http *web);

/* Each gives NULL where there is none. */
const char *http_header(const http_request *request, const char *name);
const char *http_cookie(const http_request *request, const char *name);
const char *http_query(const http_request *request, const char *name);

typedef struct {
    int status;
    const char *type;
    const char *header, *value; /* one further header, or NULL */
} http_head;

/* The first copies the bytes, and the second takes the file over. */
void http_reply(http_request *request, http_head head, const void *bytes, size_t size);
void http_reply_file(http_request *request, http_head head, int descriptor);
/* Replies {"error": TEXT}. */
PRINTF_LIKE(3) void http_refuse(http_request *request, int status, const char *format, ...);

/* Starts a reply with no end. `answer` is then called whenever all that it has sent is gone. */
void http_begin_stream(http_request *request, const char *type);
PRINTF_LIKE(2) void http_send(http_request *request, const char *format, ...);

#endif
