// Each elementary function beside its counterpart in the C library, for the programs that go through them all.
#ifndef GES_TESTS_MATHS_FUNCTIONS_H
#define GES_TESTS_MATHS_FUNCTIONS_H

#include <math.h>
#include <stddef.h>
#include <string.h>

#include "base/maths.h"

/// One of the two is set.
typedef struct implementation {
    double (*unary)(double);
    double (*binary)(double, double);
} implementation;

typedef struct maths_function {
    const char *name;
    implementation ours;
    implementation library;
} maths_function;

static const maths_function maths_functions[] = {
    {"sin", {ges_sin, NULL}, {sin, NULL}},       {"cos", {ges_cos, NULL}, {cos, NULL}},
    {"tan", {ges_tan, NULL}, {tan, NULL}},       {"asin", {ges_asin, NULL}, {asin, NULL}},
    {"acos", {ges_acos, NULL}, {acos, NULL}},    {"atan", {ges_atan, NULL}, {atan, NULL}},
    {"atan2", {NULL, ges_atan2}, {NULL, atan2}}, {"exp", {ges_exp, NULL}, {exp, NULL}},
    {"ln", {ges_ln, NULL}, {log, NULL}},         {"pow", {NULL, ges_pow}, {NULL, pow}},
};

#define MATHS_FUNCTION_COUNT (sizeof maths_functions / sizeof maths_functions[0])

/// Null for an unknown name.
static inline const maths_function *find_maths_function(const char *name) {
    for (size_t i = 0; i < MATHS_FUNCTION_COUNT; i++) {
        if (strcmp(maths_functions[i].name, name) == 0) {
            return &maths_functions[i];
        }
    }
    return NULL;
}

/// A unary function ignores `second`.
static inline double evaluate(implementation function, double first, double second) {
    return function.unary != NULL ? function.unary(first) : function.binary(first, second);
}

#endif
