// Two hosts have nothing in common but the engine's structs, so only there can one tell the other that it has a hook.
// A struct without a hook is never written to.
#include "host/hooks.h"

/// What stands in a struct for a hook that a host has taken.
static void taken(void *user) {
    // A linker may give equal functions one address, so this one must not be empty like one of the engine's.
    volatile uintptr_t unlike_any_other = (uintptr_t)user ^ 0x6765736BU;
    (void)unlike_any_other;
}

/// Where a hook is in the engine's struct. NULL if there is no struct.
typedef struct place {
    const ges_destroy_fn *destroy;
    void *user;
} place;

#define PLACE_IN(callbacks) \
    ((callbacks) != NULL ? (place){&(callbacks)->destroy, (callbacks)->user} : (place){NULL, NULL})

static place place_of(const ges_host_config *config, size_t index) {
    const place places[GES_HOOK_COUNT] = {PLACE_IN(config->registry), PLACE_IN(config->observer),
                                          PLACE_IN(config->sink), PLACE_IN(config->profiler), PLACE_IN(config->clock)};
    return places[index];
}

bool ges_hooks_are_taken(const ges_host_config *config) {
    for (size_t index = 0; index < GES_HOOK_COUNT; index++) {
        place found = place_of(config, index);
        if (found.destroy != NULL && *found.destroy == taken) {
            return true;
        }
    }
    return false;
}

void ges_hooks_take(ges_hook hooks[GES_HOOK_COUNT], const ges_host_config *config) {
    for (size_t index = 0; index < GES_HOOK_COUNT; index++) {
        place found = place_of(config, index);
        if (found.destroy != NULL && *found.destroy != NULL) {
            hooks[index] = (ges_hook){*found.destroy, found.user};
            *(ges_destroy_fn *)found.destroy = taken;
        }
    }
}

void ges_hooks_run(const ges_hook hooks[GES_HOOK_COUNT]) {
    for (size_t index = 0; index < GES_HOOK_COUNT; index++) {
        if (hooks[index].destroy != NULL) {
            hooks[index].destroy(hooks[index].user);
        }
    }
}
