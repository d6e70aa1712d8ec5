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

static void find_places(const ges_host_config *config, place places[GES_HOOK_COUNT]) {
    places[0] = PLACE_IN(config->registry);
    places[1] = PLACE_IN(config->observer);
    places[2] = PLACE_IN(config->sink);
    places[3] = PLACE_IN(config->profiler);
    places[4] = PLACE_IN(config->clock);
}

bool ges_hooks_are_taken(const ges_host_config *config) {
    place places[GES_HOOK_COUNT];
    find_places(config, places);
    for (size_t index = 0; index < GES_HOOK_COUNT; index++) {
        if (places[index].destroy != NULL && *places[index].destroy == taken) {
            return true;
        }
    }
    return false;
}

void ges_hooks_take(ges_hook hooks[GES_HOOK_COUNT], const ges_host_config *config) {
    place places[GES_HOOK_COUNT];
    find_places(config, places);
    for (size_t index = 0; index < GES_HOOK_COUNT; index++) {
        place found = places[index];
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
