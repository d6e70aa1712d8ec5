// In a build without Jansson, the commands that need it say so.
#include "shared/debugging.h"
#include "shared/report.h"

#ifndef GES_HAVE_JANSSON
static int refuse(const ges_cli_options *options) {
    ges_cli_fail(options, NULL, GES_CLI_CODE_FAILED,
                 "This ges was built without the Jansson library, which editors need. Install it (libjansson-dev on "
                 "Debian) and build ges again.");
    return GES_CLI_FAILURE;
}

int ges_cli_serve_language(const ges_cli_options *options) {
    return refuse(options);
}

int ges_cli_debug(const ges_cli_options *options) {
    return refuse(options);
}

bool ges_cli_is_debugged(void) {
    return false;
}

void ges_cli_debug_attach(ges_host *host) {
    (void)host;
}

void ges_cli_debug_detach(ges_host *host) {
    (void)host;
}

void ges_cli_debug_report(const ges_diagnostic *problem) {
    (void)problem;
}

void ges_cli_debug_write(ges_text text, bool is_error) {
    (void)text;
    (void)is_error;
}

void ges_cli_debug_sleep(int64_t microseconds) {
    (void)microseconds;
}
#endif
