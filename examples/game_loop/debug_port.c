// Serves ges-debug on a loopback socket. The library only needs the two callbacks; the socket is the game's.
#define _POSIX_C_SOURCE 200809L // NOLINT(bugprone-reserved-identifier)
#include "debug_port.h"

#include <stdio.h>

#ifdef HAVE_GES_DEBUG
#include <arpa/inet.h>
#include <ges/debug.h>
#include <poll.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

enum {
    FRAME_MILLISECONDS = 20,
    GOODBYE_MILLISECONDS = 1000
};

struct debug_port {
    int listener;
    int client; // -1 while there is none.
    ges_debugger *debugger;
};

static bool is_ready(const debug_port *port, int milliseconds) {
    struct pollfd wanted = {port->client >= 0 ? port->client : port->listener, POLLIN, 0};
    return poll(&wanted, 1, milliseconds) > 0;
}

static bool read_client(void *user, void *bytes, size_t capacity, bool waits, size_t *count) {
    debug_port *port = user;
    *count = 0;
    if (!is_ready(port, waits ? -1 : 0)) {
        return true;
    }
    if (port->client < 0) {
        port->client = accept(port->listener, NULL, NULL);
        return true;
    }
    ssize_t size = recv(port->client, bytes, capacity, 0);
    if (size <= 0) {
        close(port->client);
        port->client = -1;
        return false;
    }
    *count = (size_t)size;
    return true;
}

static bool write_client(void *user, const void *bytes, size_t length) {
    return send(((debug_port *)user)->client, bytes, length, 0) == (ssize_t)length;
}

debug_port *debug_port_open(int number, ges_host *host) {
    debug_port *port = malloc(sizeof *port);
    if (port == NULL) {
        return NULL;
    }
    *port = (debug_port){socket(AF_INET, SOCK_STREAM, 0), -1, NULL};
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons((uint16_t)number)};
    address.sin_addr.s_addr = htonl(0x7F000001);
    socklen_t size = sizeof address;
    const ges_debug_config config = {
        .struct_size = sizeof config, .user = port, .read = read_client, .write = write_client};
    if (port->listener < 0 || setsockopt(port->listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) != 0 ||
        bind(port->listener, (struct sockaddr *)&address, size) != 0 || listen(port->listener, 1) != 0 ||
        getsockname(port->listener, (struct sockaddr *)&address, &size) != 0 ||
        ges_debugger_create(&config, &port->debugger) != GES_OK ||
        ges_debugger_attach(port->debugger, host) != GES_OK) {
        perror("Cannot open the debugger's port");
        debug_port_close(port);
        return NULL;
    }
    signal(SIGPIPE, SIG_IGN); // An editor that goes away must not end the game.
    fprintf(stderr, "Waiting for a debugger on port %d.\n", ntohs(address.sin_port));
    while (ges_debugger_poll(port->debugger, true) == GES_DEBUGGER_WAITING) {
    }
    return port;
}

bool debug_port_is_stopped(debug_port *port) {
    if (port == NULL || ges_debugger_poll(port->debugger, false) != GES_DEBUGGER_STOPPED) {
        return false;
    }
    is_ready(port, FRAME_MILLISECONDS); // This game has no display to wait for.
    return true;
}

void debug_port_report(debug_port *port, const ges_diagnostic *problem) {
    ges_debugger_report(port != NULL ? port->debugger : NULL, problem);
}

void debug_port_close(debug_port *port) {
    if (port == NULL) {
        return;
    }
    ges_debugger_end(port->debugger, 0);
    while (port->client >= 0 && is_ready(port, GOODBYE_MILLISECONDS)) {
        ges_debugger_poll(port->debugger, false);
    }
    ges_debugger_destroy(port->debugger);
    if (port->client >= 0) {
        close(port->client);
    }
    if (port->listener >= 0) {
        close(port->listener);
    }
    free(port);
}
#else
debug_port *debug_port_open(int number, ges_host *host) {
    (void)number;
    (void)host;
    fputs("This build has no debugger. Use example-game-loop-dev.\n", stderr);
    return NULL;
}

bool debug_port_is_stopped(debug_port *port) {
    (void)port;
    return false;
}

void debug_port_report(debug_port *port, const ges_diagnostic *problem) {
    (void)port;
    (void)problem;
}

void debug_port_close(debug_port *port) {
    (void)port;
}
#endif
