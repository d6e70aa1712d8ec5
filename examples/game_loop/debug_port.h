// The game's link to an editor's debugger: a port that only this machine can reach.
#ifndef DEBUG_PORT_H
#define DEBUG_PORT_H

#include <ges/ges.h>

typedef struct debug_port debug_port;

// Listens on a port, or with 0 on any, and waits until an editor has attached. NULL after a failure.
debug_port *debug_port_open(int number, ges_host *host);

// These accept NULL.

// Answers the editor, and tells whether it has stopped a script.
bool debug_port_is_stopped(debug_port *port);
// Lets the editor stop at an error or a limit.
void debug_port_report(debug_port *port, const ges_diagnostic *problem);
void debug_port_close(debug_port *port);

#endif
