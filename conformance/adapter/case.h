/// One requested case, and what every kind of case needs: its fields, its programs and a way to give up.
#ifndef GES_ADAPTER_CASE_H
#define GES_ADAPTER_CASE_H

#include <jansson.h>

#include "ges/compiler.h"
#include "ges/ges.h"

#define GES_COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

/// Other ways to run a scenario, none of which may change what it does.
typedef struct ges_case_variant {
    bool later; ///< Speaks protocol 0.6, which changes the form of the answers, and not what a scenario does.
    bool stepper;
    bool round_trip;
    bool save_restore;
    bool counts;
    int64_t frame_budget;      ///< Zero runs to completion in one call.
    const char *native_folder; ///< Optional.
} ges_case_variant;

typedef struct ges_case {
    const json_t *request;
    const ges_case_variant *variant;
    const struct ges_environment *environment;
    const ges_allocator *allocator; ///< Counts while measuring; otherwise NULL.
    json_t *failure;                ///< Why the case answers `error`. The first reason stands.
} ges_case;

/// Makes the case answer `error`, whatever its observation. Returns false.
bool ges_case_fail(ges_case *test, const char *what, const char *why);
/// Attaches what the variant's `all.so` has for a program. Without that library, writes the program's source for it.
bool ges_case_use_native(ges_case *test, ges_program *program);
/// Whether a call succeeded. If not, the case fails.
bool ges_case_check(ges_case *test, ges_status status, const char *what);
/// The same for a call that gave a diagnostic, which this releases.
bool ges_case_check_diagnosed(ges_case *test, ges_status status, const char *what, ges_diagnostic *error);
/// Zeroed memory for an array of any length, or NULL and a failed case.
void *ges_case_allocate(ges_case *test, size_t count, size_t size);

/// A JSON string as text; anything else is empty.
ges_text ges_case_text(const json_t *string);
/// A JSON string as a name for the API. One that holds NUL stays invalid, rather than ending early.
const char *ges_case_name(const json_t *string);
/// The same for a member of an object.
const char *ges_case_field(const json_t *object, const char *key);
/// Whether a member is this string.
bool ges_case_field_is(const json_t *object, const char *key, const char *expected);
/// Whether a member is `true`.
bool ges_case_flag(const json_t *object, const char *key);

/// A limit's name in the chosen protocol, given its name in either.
const char *ges_case_limit_name(const ges_case *test, const char *name);

/// Compiles the sources of one program, or with a NULL id all of them. The compiler's errors are the caller's.
ges_status ges_case_compile(ges_case *test, const char *program_id, const ges_catalog *catalog, uint64_t version,
                            ges_program **program, ges_diagnostic **errors);
/// The same for a case that needs the program: NULL means that the case has failed.
ges_program *ges_case_require_program(ges_case *test, const char *program_id, const ges_catalog *catalog,
                                      uint64_t version);
/// A program's GESA listing.
json_t *ges_case_dump(ges_case *test, const ges_program *program);

// The kinds. Each returns its observation, or fails the case.

json_t *ges_observe_compile_error(ges_case *test);
json_t *ges_observe_snapshot(ges_case *test);
json_t *ges_observe_opcodes(ges_case *test);
json_t *ges_observe_metadata(ges_case *test);
json_t *ges_observe_script(ges_case *test);
json_t *ges_observe_load_error(ges_case *test);
json_t *ges_observe_external_types(ges_case *test);
json_t *ges_observe_value(ges_case *test);
json_t *ges_observe_access(ges_case *test);
json_t *ges_observe_message(ges_case *test);
json_t *ges_observe_binary(ges_case *test);
json_t *ges_observe_document(ges_case *test);
json_t *ges_observe_measurement(ges_case *test);

/// The profile under which this adapter measures.
#define GES_PERFORMANCE_PROFILE "c-native"

#endif
