/* Who may use the server: whoever has its token, unless another site's page is asking. */
#ifndef BEAMCAM_ACCESS_H
#define BEAMCAM_ACCESS_H

#include "display/web/http.h"

enum { TOKEN_SIZE = 256, ORIGIN_SIZE = 256, COOKIE_SIZE = TOKEN_SIZE + 96 };

typedef struct {
    char token[TOKEN_SIZE];   /* with zeros after it */
    char origin[ORIGIN_SIZE]; /* of a proxy, or "" */
} access_rules;

/* `token_file` and `origin` may be "". A token file that is missing is made. */
bool access_prepare(access_rules *rules, const char *token_file, const char *origin,
                    bc_error *error);

/* Refuses the request, and returns false, unless it may pass. */
bool access_check(const access_rules *rules, http_request *request);

/* The value of a Set-Cookie header. Returns `cookie`. */
const char *access_write_cookie(const access_rules *rules, const http_request *request,
                                char cookie[COOKIE_SIZE]);

#endif
