// Generators outside a host. They are here because the default seed is the platform's.
#include "host/platform.h"
#include "random/random.h"

ges_status ges_random_create(const ges_random_config *config, const ges_allocator *allocator, ges_random **random) {
    const ges_random_config defaults = GES_INIT(ges_random_config);
    ges_allocator resolved;
    if (random == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    *random = NULL;
    config = config != NULL ? config : &defaults;
    if (!GES_IS_WHOLE(config) || (config->sequence == NULL && config->sequence_count != 0) ||
        !(config->has_seed || GES_HAS_PLATFORM) || !ges_allocator_resolve(allocator, &resolved)) {
        return GES_ERROR_ARGUMENT;
    }
    ges_random *made = ges_allocate(&resolved, sizeof *made);
    int64_t seed = config->has_seed ? config->seed : ges_platform_seed();
    if (made == NULL || !ges_random_open(made, &resolved, seed, config->sequence, config->sequence_count)) {
        ges_deallocate(&resolved, made, sizeof *made);
        return GES_ERROR_MEMORY;
    }
    made->max_depth = UINT16_MAX;
    *random = made;
    return GES_OK;
}

void ges_random_release(ges_random *random) {
    if (random != NULL && random->heap == NULL) {
        ges_allocator allocator = random->allocator;
        ges_random_close(random);
        ges_deallocate(&allocator, random, sizeof *random);
    }
}
