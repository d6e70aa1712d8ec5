/// Making programs from files. A failure is reported, and gives NULL.
#ifndef GES_CLI_BUILD_H
#define GES_CLI_BUILD_H

#include "ges/compiler.h"
#include "shared/options.h"

/// Whether a path names a compiled program rather than source.
bool ges_cli_is_binary(const char *path);
/// Whether the geometry library has a type of this name.
bool ges_cli_is_geometry_type(const char *name);
/// Whether a compilation failed over a record that has the name of a geometry type.
bool ges_cli_redefines_geometry(const ges_diagnostic *errors);
/// Adds what the command offers these sources to an engine's catalog, which is optional. Where a name is taken, the
/// engine's stays.
ges_catalog *ges_cli_extend_catalog(const ges_cli_options *options, const ges_catalog *engine, bool with_geometry,
                                    const ges_source *sources, size_t count);
/// Reads the file of `--catalog`.
bool ges_cli_read_catalog(const ges_cli_options *options, ges_catalog **catalog);
/// Compiles source files together, with the options' catalog.
ges_program *ges_cli_compile_files(const ges_cli_options *options, const ges_cli_list *files);
/// The same with one more source, of the command's own.
ges_program *ges_cli_compile_with(const ges_cli_options *options, const ges_cli_list *files, const char *generated);
/// Compiles one text in the same way.
ges_program *ges_cli_compile_text(const ges_cli_options *options, const char *name, ges_text text);
/// Reads and validates a `.gesb` file.
ges_program *ges_cli_read_program(const ges_cli_options *options, const char *path);

#endif
