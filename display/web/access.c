#include "display/web/access.h"

#include "src/io/text.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

enum { RANDOM_BYTES = 16, LEAST_TOKEN = 16, COOKIE_NAME_SIZE = 32 };
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"

static bool draw_token(access_rules *rules, bc_error *error)
{
    unsigned char bytes[RANDOM_BYTES];
    if (getrandom(bytes, sizeof bytes, 0) != sizeof bytes)
        return FAIL(error, BC_ERROR_SYSTEM, "cannot draw a random token: %s", strerror(errno));
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(rules->token + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

/* Only its owner may read the file. */
static bool make_token_file(access_rules *rules, const char *path, bc_error *error)
{
    if (!draw_token(rules, error))
        return false;
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    const bool is_written =
        file >= 0 && dprintf(file, "%s\n", rules->token) > 0 && fsync(file) == 0;
    if (!is_written)
        error_set(error, BC_ERROR_SYSTEM, "cannot make the token file %s: %s", path,
                  strerror(errno));
    if (file >= 0)
        close(file);
    if (file >= 0 && !is_written)
        unlink(path);
    return is_written;
}

/* These characters stay as they are in a URL's query and in a cookie. */
static bool read_token_file(access_rules *rules, const char *path, bc_error *error)
{
    char *text = text_read_long(path, 1 << 20, "a token file", error);
    if (!text)
        return false;
    const char *token = text_trim(text);
    const size_t length = strlen(token);
    const bool is_fit =
        length >= LEAST_TOKEN && length < TOKEN_SIZE && strspn(token, LETTERS "-._~") == length;
    if (is_fit)
        memcpy(rules->token, token, length);
    free(text);
    return is_fit || FAIL(error, BC_ERROR_INPUT,
                          "%s must hold one line of %d to %d letters, digits or -._~; remove the "
                          "file, and serve makes such a one",
                          path, LEAST_TOKEN, TOKEN_SIZE - 1);
}

/* A browser names an origin with no path, and without its scheme's usual port. */
static bool read_origin(access_rules *rules, const char *url, bc_error *error)
{
    const bool is_secure = strncasecmp(url, "https://", 8) == 0;
    const char *host = is_secure ? url + 8 : strncasecmp(url, "http://", 7) == 0 ? url + 7 : "";
    const size_t host_length = strspn(host, LETTERS "-._:[]");
    if (host_length == 0 || host_length > ORIGIN_SIZE - 16 ||
        (host[host_length] && host[host_length] != '/'))
        return FAIL(error, BC_ERROR_SETTING,
                    "--origin is '%s'; give the proxy's URL, such as https://cam.example.org", url);
    snprintf(rules->origin, ORIGIN_SIZE, "%.*s", (int)(host + host_length - url), url);
    char *port = strrchr(rules->origin, ':');
    if (strcmp(port, is_secure ? ":443" : ":80") == 0)
        *port = '\0';
    return true;
}

bool access_prepare(access_rules *rules, const char *token_file, const char *origin,
                    bc_error *error)
{
    *rules = (access_rules){0};
    if (*origin && !read_origin(rules, origin, error))
        return false;
    if (!*token_file)
        return draw_token(rules, error);
    if (access(token_file, F_OK) != 0 && errno == ENOENT)
        return make_token_file(rules, token_file, error);
    return read_token_file(rules, token_file, error);
}

/* The time that it takes depends on nothing in the true token. */
static bool is_token(const access_rules *rules, const char *given)
{
    char padded[TOKEN_SIZE] = {0};
    if (!given || strlen(given) >= TOKEN_SIZE)
        return false;
    snprintf(padded, sizeof padded, "%s", given);
    volatile unsigned char difference = 0;
    for (int i = 0; i < TOKEN_SIZE; i++)
        difference |= padded[i] ^ rules->token[i];
    return difference == 0;
}

/* A browser sends a host's cookies to all its ports, so the name has the port that it uses, which
 * may be a tunnel's. Returns `name`. */
static const char *name_cookie(const http_request *request, char name[COOKIE_NAME_SIZE])
{
    const char *host = http_header(request, "Host"), *colon = host ? strrchr(host, ':') : NULL;
    snprintf(name, COOKIE_NAME_SIZE, "beamcam-%ld", colon ? strtol(colon + 1, NULL, 10) : 0);
    return name;
}

/* The first of the three that the request has counts. */
static const char *find_token(const http_request *request)
{
    static const char scheme[] = "Bearer ";
    const char *in_query = http_query(request, "token");
    const char *authorization = http_header(request, "Authorization");
    if (in_query)
        return in_query;
    if (authorization && strncasecmp(authorization, scheme, strlen(scheme)) == 0)
        return authorization + strlen(scheme);
    return http_cookie(request, name_cookie(request, (char[COOKIE_NAME_SIZE]){0}));
}

static bool is_own_origin(const access_rules *rules, const http_request *request,
                          const char *origin)
{
    const char *host = http_header(request, "Host"), *rest = origin;
    return (*rules->origin && strcasecmp(origin, rules->origin) == 0) ||
           (host && text_take(&rest, "http://") && strcasecmp(rest, host) == 0);
}

/* An image or a script of another site comes with no Origin. A link to the page is let through. */
static bool is_embedded(const http_request *request)
{
    const char *site = http_header(request, "Sec-Fetch-Site");
    return site && strcmp(site, "same-origin") != 0 && strcmp(site, "none") != 0 &&
           strcmp(request->path, "/") != 0;
}

bool access_check(const access_rules *rules, http_request *request)
{
    const char *origin = http_header(request, "Origin");
    if (!is_token(rules, find_token(request)))
        http_refuse(request, 401,
                    "the token is missing or wrong; open the whole URL that beamcam serve printed "
                    "when it started");
    else if ((origin && !is_own_origin(rules, request, origin)) || is_embedded(request))
        http_refuse(request, 403,
                    "another site's page may not use this server; behind a proxy, start it with "
                    "--origin and the proxy's URL");
    else
        return true;
    return false;
}

const char *access_write_cookie(const access_rules *rules, const http_request *request,
                                char cookie[COOKIE_SIZE])
{
    const char *scheme = http_header(request, "X-Forwarded-Proto");
    snprintf(cookie, COOKIE_SIZE, "%s=%s; Path=/; HttpOnly; SameSite=Strict%s",
             name_cookie(request, (char[COOKIE_NAME_SIZE]){0}), rules->token,
             scheme && strcmp(scheme, "https") == 0 ? "; Secure" : "");
    return cookie;
}
