/// Where `ges run` and `ges test` meet the debugger of `ges debug`. Without one, these do nothing.
#ifndef GES_CLI_DEBUGGING_H
#define GES_CLI_DEBUGGING_H

#include "ges/host.h"

/// Whether this is `ges debug`, whose standard streams carry the protocol.
bool ges_cli_is_debugged(void);
void ges_cli_debug_attach(ges_host *host);
void ges_cli_debug_detach(ges_host *host);
/// Lets the client stop at an error or a limit.
void ges_cli_debug_report(const ges_diagnostic *problem);
/// Sends output to the client.
void ges_cli_debug_write(ges_text text, bool is_error);
/// Sleeps while answering the client. It may end early.
void ges_cli_debug_sleep(int64_t microseconds);

#endif
