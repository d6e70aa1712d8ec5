/// What a program handles, sends and imports.
#ifndef GES_CLI_BINDINGS_H
#define GES_CLI_BINDINGS_H

#include "ges/program.h"

ges_program_info ges_cli_describe(const ges_program *program);
bool ges_cli_is_handler(const ges_binding *binding);
/// Whether a binding handles messages, which an initialization handler does not.
bool ges_cli_is_subscriber(const ges_program *program, const ges_binding *binding);
/// The number of handlers, with or without those of initialization.
size_t ges_cli_count_handlers(const ges_program *program, bool with_initialization);
/// Whether an untagged `Main(args)` reaches one of a program's handlers.
bool ges_cli_handles_main(const ges_program *program);
bool ges_cli_handles_undeliverable(const ges_program *program);
/// Writes a binding as `Hit(damage)`; a handler also gets how it matches, and its tags.
void ges_cli_put_binding(ges_buffer *buffer, const ges_program *program, const ges_binding *binding);

#endif
