// The messages that a script sends to its console.
#ifndef CONSOLE_OUTPUTS_H
#define CONSOLE_OUTPUTS_H

#include "console.h"

/// Registers a native handler for each of them with the console's host.
ges_status outputs_subscribe(console *self);

#endif
