#include "display/web/address.h"

#include <arpa/inet.h>
#include <errno.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef union {
    struct sockaddr any;
    struct sockaddr_in v4;
    struct sockaddr_in6 v6;
} socket_address;

/* "Every address" is none that a phone can open, so the URL gets that of the first network. */
static void choose_network(socket_address *at)
{
    struct ifaddrs *all = NULL;
    at->v4 = (struct sockaddr_in){AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    if (getifaddrs(&all) != 0)
        return;
    for (const struct ifaddrs *one = all; one; one = one->ifa_next)
        if (one->ifa_addr && one->ifa_addr->sa_family == AF_INET &&
            (one->ifa_flags & (IFF_RUNNING | IFF_LOOPBACK)) == IFF_RUNNING) {
            memcpy(&at->v4, one->ifa_addr, sizeof at->v4);
            break;
        }
    freeifaddrs(all);
}

static void describe(socket_address at, address *bound)
{
    const bool is_v4 = at.any.sa_family == AF_INET;
    const int port = ntohs(is_v4 ? at.v4.sin_port : at.v6.sin6_port);
    bound->is_loopback = is_v4 ? ntohl(at.v4.sin_addr.s_addr) >> 24 == IN_LOOPBACKNET
                               : IN6_IS_ADDR_LOOPBACK(&at.v6.sin6_addr);
    if (is_v4 ? at.v4.sin_addr.s_addr == INADDR_ANY : IN6_IS_ADDR_UNSPECIFIED(&at.v6.sin6_addr))
        choose_network(&at);
    char host[INET6_ADDRSTRLEN] = "";
    if (at.any.sa_family == AF_INET)
        snprintf(bound->url, sizeof bound->url, "http://%s:%d",
                 inet_ntop(AF_INET, &at.v4.sin_addr, host, sizeof host), port);
    else
        snprintf(bound->url, sizeof bound->url, "http://[%s]:%d",
                 inet_ntop(AF_INET6, &at.v6.sin6_addr, host, sizeof host), port);
}

/* A server that restarts takes its port again at once. */
static bool bind_socket(int listener, const struct addrinfo *wanted, address *bound)
{
    socket_address at = {0};
    if (setsockopt(listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(listener, wanted->ai_addr, wanted->ai_addrlen) != 0 ||
        listen(listener, SOMAXCONN) != 0 ||
        getsockname(listener, &at.any, &(socklen_t){sizeof at}) != 0)
        return false;
    describe(at, bound);
    return true;
}

int address_listen(const char *host, const char *port, address *bound, bc_error *error)
{
    const struct addrinfo hints = {.ai_flags = AI_NUMERICHOST | AI_NUMERICSERV,
                                   .ai_socktype = SOCK_STREAM};
    struct addrinfo *wanted;
    if (getaddrinfo(strcmp(host, "localhost") == 0 ? "127.0.0.1" : host, port, &hints, &wanted)) {
        error_set(error, BC_ERROR_SETTING,
                  "--bind is '%s'; give an address of this machine in numbers, such as 127.0.0.1, "
                  "or 0.0.0.0 for all of them; the port goes to --port",
                  host);
        return -1;
    }
    const int listener = socket(wanted->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    const int cause = listener >= 0 && bind_socket(listener, wanted, bound) ? 0 : errno;
    freeaddrinfo(wanted);
    if (cause == 0)
        return listener;
    if (listener >= 0)
        close(listener);
    error_set(error, BC_ERROR_SYSTEM, "cannot listen on port %s of %s: %s; %s", port, host,
              strerror(cause),
              cause == EADDRINUSE || cause == EACCES ? "give another --port"
                                                     : "give --bind an address of this machine");
    return -1;
}
