// Links the runtime alone, and a program that was compiled during the build.
#include "ask.h"
#include "doubler.h"

int main(void) {
    ges_program *program = NULL;
    ges_program_read(doubler, doubler_size, NULL, &program, NULL);
    return ask(program);
}
