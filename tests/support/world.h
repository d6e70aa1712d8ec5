// A host for tests, on a counting allocator and a manual clock, with a log of what it does.
//
// The log has a word for each `Out` message (its arguments, joined by commas), each publication (`>Name`), each error
// (`!code`) and each limit (`^Name`). Scripts may call `:test.hook()`, `:test.fail()`, and `:test.unit(id)` and
// `:test.blob(id)`, which give external values with an `id` field. A Blob owns its payload.
#ifndef GES_TESTS_WORLD_H
#define GES_TESTS_WORLD_H

#include "ges/compiler.h"
#include "ges/ges.h"
#include "support/check.h"
#include "support/counting_allocator.h"

typedef struct world {
    counting_allocator memory;
    ges_limits limits;
    ges_observer observer;
    ges_sink sink;
    ges_host_config config;
    ges_catalog *catalog;
    ges_host *host;
    ges_run_result result;
    ges_buffer log;
    int live_blobs;
    unsigned runs;
    ges_status (*hook)(struct world *self, ges_context *context);
    void *subject; ///< For the hook's use.
} world;

/// Sets up the configuration, for a test to adjust.
void world_prepare(world *self);
/// Creates the host and subscribes the log.
ges_status world_try_create(world *self);
void world_create(world *self);
/// Prepares, creates, loads and starts. `source` is optional.
void world_open(world *self, const char *source);
/// The same after world_prepare.
void world_start(world *self, const char *source);
/// Destroys the host and checks that nothing is left of it.
void world_close(world *self);

ges_program *world_compile(const char *source);
/// Loads at a priority. `instance` is optional.
void world_load(world *self, const char *source, int32_t priority, ges_instance **instance);
/// Sends `Name(...)` with integer arguments from 1 on, and `tag` if it is not NULL. True if it is accepted.
bool world_send_tagged(world *self, const char *signature, const char *tag);
bool world_send(world *self, const char *signature);
/// Runs to completion, and checks the heap.
ges_run_state world_run(world *self);
/// Advances the clock and runs to completion.
ges_run_state world_wait(world *self, int64_t microseconds);
/// Adds a word to the log.
void world_note(world *self, const char *word);
/// A native handler that runs the world's hook.
ges_status world_run_hook(void *self, ges_context *context, const ges_message *message);

/// Checks the log since the last check.
#define assert_log(self, expected)                                                        \
    do {                                                                                  \
        assert_string_equal((self)->log.length != 0 ? (self)->log.data : "", (expected)); \
        (self)->log.length = 0;                                                           \
    } while (0)

#endif
