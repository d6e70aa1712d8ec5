// In a build without Jansson, the commands that need it say so.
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
#endif
