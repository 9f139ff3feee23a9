/* The socket that a server listens on. */
#ifndef BEAMCAM_ADDRESS_H
#define BEAMCAM_ADDRESS_H

#include "src/common/error.h"

enum { ADDRESS_URL_SIZE = 128 };

typedef struct {
    char url[ADDRESS_URL_SIZE]; /* such as "http://127.0.0.1:8620" */
    bool is_loopback;
} address;

/* Returns the socket, or -1. Port 0 takes a free one. */
int address_listen(const char *host, const char *port, address *bound, bc_error *error);

#endif
