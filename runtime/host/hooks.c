// Two hosts have nothing in common but the engine's structs, so only there can one tell the other that it has a hook.
// A struct without a hook is never written to.
#include "host/hooks.h"

/// What stands in a struct for a hook that a host has taken.
static void taken(void *user) {
    // A linker may give equal functions one address, so this one must not be empty like one of the engine's.
    volatile uintptr_t unlike_any_other = (uintptr_t)user ^ 0x6765736BU;
    (void)unlike_any_other;
}

/// Where a hook is in the engine's struct.
typedef struct place {
    const ges_destroy_fn *destroy;
    void *user;
} place;

#define ADD_PLACE(callbacks)                                                 \
    if ((callbacks) != NULL && (callbacks)->destroy != NULL) {               \
        places[count++] = (place){&(callbacks)->destroy, (callbacks)->user}; \
    }

/// Lists the hooks that are set, and returns how many.
static size_t find_places(const ges_host_config *config, place places[GES_HOOK_COUNT]) {
    size_t count = 0;
    ADD_PLACE(config->registry)
    ADD_PLACE(config->observer)
    ADD_PLACE(config->sink)
    ADD_PLACE(config->profiler)
    ADD_PLACE(config->clock)
    return count;
}

bool ges_hooks_are_taken(const ges_host_config *config) {
    place places[GES_HOOK_COUNT];
    for (size_t index = find_places(config, places); index-- != 0;) {
        if (*places[index].destroy == taken) {
            return true;
        }
    }
    return false;
}

void ges_hooks_take(ges_hook hooks[GES_HOOK_COUNT], const ges_host_config *config) {
    place places[GES_HOOK_COUNT];
    for (size_t index = find_places(config, places); index-- != 0;) {
        hooks[index] = (ges_hook){*places[index].destroy, places[index].user};
        *(ges_destroy_fn *)places[index].destroy = taken;
    }
}

void ges_hooks_run(const ges_hook hooks[GES_HOOK_COUNT]) {
    for (size_t index = 0; index < GES_HOOK_COUNT && hooks[index].destroy != NULL; index++) {
        hooks[index].destroy(hooks[index].user);
    }
}
