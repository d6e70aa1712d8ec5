/// What takes the engine's place when the command runs scripts: the libraries, `--data`, and stand-ins for all that
/// `--catalog` declares. Each function reports its own failure.
#ifndef GES_CLI_ENGINE_H
#define GES_CLI_ENGINE_H

#include "ges/host.h"
#include "shared/options.h"

typedef struct ges_cli_engine ges_cli_engine;

/// Reads the catalog and the data. NULL after a failure.
ges_cli_engine *ges_cli_engine_open(const ges_cli_options *options);
/// Frees an engine whose hosts are gone. Accepts NULL.
void ges_cli_engine_close(ges_cli_engine *engine);
/// Makes a host, with entities of its own, that has the data and accepts the catalog's commands. The configuration's
/// catalog is not used. Its registry is asked first for extensions, and must have no `destroy`. The host needs
/// destroying even after a failure.
bool ges_cli_engine_create_host(ges_cli_engine *engine, const ges_host_config *config, ges_host **host);
/// Compiles a scenario, whose functions are the stand-ins from now on. NULL after a failure.
ges_program *ges_cli_engine_compile(ges_cli_engine *engine, const ges_cli_list *files);

#endif
