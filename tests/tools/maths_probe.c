// Usage: ges-maths-probe FUNCTION. Reads two arguments a line and prints each result, all as binary64 bits in hex.
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/binary64.h"
#include "maths_functions.h"

int main(int argc, char **argv) {
    const maths_function *function = argc == 2 ? find_maths_function(argv[1]) : NULL;
    if (function == NULL) {
        (void)fputs("usage: ges-maths-probe FUNCTION < arguments\n", stderr);
        return 2;
    }
    char line[64];
    while (fgets(line, sizeof line, stdin) != NULL) {
        char *rest = NULL;
        double first = ges_binary64_from_bits(strtoull(line, &rest, 16));
        double second = ges_binary64_from_bits(strtoull(rest, NULL, 16));
        (void)printf("%016" PRIx64 "\n", ges_binary64_bits(evaluate(function->ours, first, second)));
    }
    return 0;
}
