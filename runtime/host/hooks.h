// The `destroy` hooks of a configuration's callbacks, each of which belongs to one host.
#ifndef GES_HOST_HOOKS_H
#define GES_HOST_HOOKS_H

#include "ges/host_config.h"

enum {
    GES_HOOK_COUNT = 5
};

typedef struct ges_hook {
    ges_destroy_fn destroy;
    void *user;
} ges_hook;

/// Whether another host has taken one of a configuration's hooks.
bool ges_hooks_are_taken(const ges_host_config *config);
/// Moves the hooks out of the engine's structs, and marks those as taken.
void ges_hooks_take(ges_hook hooks[GES_HOOK_COUNT], const ges_host_config *config);
void ges_hooks_run(const ges_hook hooks[GES_HOOK_COUNT]);

#endif
