// Compiles its script when it runs.
#include <ges/compiler.h>

#include "ask.h"

int main(void) {
    ges_program *program = NULL;
    ges_diagnostic *errors = NULL;
    // The compiler makes this diagnostic and the runtime frees it, though each may be a shared library of its own.
    ges_status refused = ges_compile_string("broken.ges", "on Ask(", &program, &errors);
    ges_diagnostic_release(errors);
    ges_compile_string("double.ges", "on Ask(number) { emit Answer(value: number * 2) }", &program, NULL);
    return ask(program) != 0 || refused != GES_ERROR_COMPILE;
}
