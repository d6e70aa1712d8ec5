/// Native code: a program translated to C ahead of time, which a game compiles and links like its own. Nothing but
/// speed tells it from the interpreter. A game links neither function unless it calls it.
#ifndef GES_NATIVE_H
#define GES_NATIVE_H

#include "ges/diagnostic.h"
#include "ges/program.h"

GES_BEGIN_DECLARATIONS

/// What a generated file defines. Its name is `ges_native_program`, or what GES_NATIVE_NAME is when it is compiled.
typedef struct ges_native_code ges_native_code;

/// Writes a program's native code as C11. The same program gives the same bytes, and its imports need not exist.
/// Fails with GES_ERROR_LINK if no host could load it.
GES_API ges_status ges_program_write_native(const ges_program *program, ges_write_fn write, void *user);

/// Has every host that loads the program from now on run it by this code, which must outlast the program. No other
/// thread may be using the program. Code for another program or release is refused with GES_ERROR_LINK, which changes
/// nothing. `error` is optional.
GES_API ges_status ges_program_attach_native(ges_program *program, const ges_native_code *code, ges_diagnostic **error);

GES_END_DECLARATIONS

#endif
