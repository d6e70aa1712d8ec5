/// `--trace-nothing`: follows each `nothing` from where it arises, and warns of those that reach a message.
#ifndef GES_CLI_NOTHING_H
#define GES_CLI_NOTHING_H

#include "ges/host.h"
#include "shared/options.h"

typedef struct ges_cli_tracer ges_cli_tracer;

/// NULL unless the options ask for one. The other functions accept that.
ges_cli_tracer *ges_cli_tracer_create(const ges_cli_options *options);
/// Makes the tracer a host's inspector. It serves one handler at a time, and says each thing once for all its hosts.
void ges_cli_tracer_attach(ges_cli_tracer *tracer, ges_host *host);
void ges_cli_tracer_release(ges_cli_tracer *tracer);

#endif
