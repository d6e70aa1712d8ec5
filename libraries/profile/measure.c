// Gathers the time of each instruction.
#include "profile/measure.h"

#include <stdlib.h>
#include <string.h>

static size_t collector_size(size_t instruction_count) {
    return sizeof(collector) + instruction_count * sizeof(cost);
}

static void *on_loaded(void *user, const ges_program *program) {
    ges_profile *profile = user;
    ges_program_info info = GES_INIT(ges_program_info);
    ges_program_describe(program, &info);
    collector *added = profile->allocator.allocate(profile->allocator.user, collector_size(info.instruction_count));
    if (added == NULL) {
        profile->is_incomplete = true;
        return profile->spare;
    }
    memset(added, 0, collector_size(info.instruction_count));
    added->profile = profile;
    added->program = ges_program_keep(program);
    added->instruction_count = info.instruction_count;
    *profile->end = added;
    profile->end = &added->next;
    return added;
}

// The clock is read first on the way in and last on the way out, so that the bookkeeping is not timed.

static void end_phase(ges_profile *profile) {
    int64_t elapsed = profile->now(profile->user) - profile->phase_start;
    if (profile->phase != NO_PHASE) {
        cost *owner = profile->phase >= EXECUTE && profile->running != NULL ? profile->running : &profile->pending;
        owner->nanoseconds[profile->phase] += elapsed;
    }
    profile->phase = NO_PHASE;
}

static void begin_phase(ges_profile *profile, int phase) {
    profile->phase = phase;
    profile->phase_starts[phase]++;
    profile->phase_start = profile->now(profile->user);
}

static void settle_pending(ges_profile *profile, cost *owner) {
    profile->pending.starts = 1;
    add_cost(owner, &profile->pending);
    profile->pending = (cost){0};
}

static void on_phase(void *user, ges_profile_phase phase) {
    ges_profile *profile = ((collector *)user)->profile;
    end_phase(profile);
    begin_phase(profile, phase < GES_PROFILE_ADVANCE ? (int)phase : ADVANCE);
}

static void on_instruction(void *user, uint32_t address) {
    collector *owner = user;
    ges_profile *profile = owner->profile;
    end_phase(profile);
    profile->running = address < owner->instruction_count ? &owner->instructions[address] : &profile->terminal;
    settle_pending(profile, profile->running);
    begin_phase(profile, EXECUTE);
}

static void on_slice_finished(void *user) {
    ges_profile *profile = ((collector *)user)->profile;
    end_phase(profile);
    settle_pending(profile, &profile->terminal);
    profile->running = NULL;
}

static void *allocate(void *user, size_t size) {
    (void)user;
    return malloc(size);
}

static void deallocate(void *user, void *block, size_t size) {
    (void)user;
    (void)size;
    free(block);
}

ges_status ges_profile_create(ges_nanoseconds_fn now, void *user, const ges_allocator *allocator,
                              ges_profile **profile) {
    static const ges_allocator standard = {sizeof standard, NULL, allocate, deallocate};
    allocator = allocator != NULL ? allocator : &standard;
    if (profile == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    *profile = NULL;
    if (now == NULL || allocator->struct_size < sizeof *allocator || allocator->allocate == NULL ||
        allocator->deallocate == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    ges_profile *self = allocator->allocate(allocator->user, sizeof *self + sizeof(collector));
    if (self == NULL) {
        return GES_ERROR_MEMORY;
    }
    *self = (ges_profile){
        .allocator = *allocator,
        .hooks = {sizeof(ges_profiler), self, on_loaded, on_phase, on_instruction, on_slice_finished, NULL},
        .now = now,
        .user = user,
        .end = &self->first,
        .spare = (collector *)(void *)(self + 1),
        .phase = NO_PHASE};
    *self->spare = (collector){.profile = self};
    *profile = self;
    return GES_OK;
}

void ges_profile_release(ges_profile *profile) {
    if (profile == NULL) {
        return;
    }
    while (profile->first != NULL) {
        collector *first = profile->first;
        profile->first = first->next;
        ges_program_release(first->program);
        profile->allocator.deallocate(profile->allocator.user, first, collector_size(first->instruction_count));
    }
    profile->allocator.deallocate(profile->allocator.user, profile, sizeof *profile + sizeof(collector));
}

const ges_profiler *ges_profile_hooks(const ges_profile *profile) {
    return profile != NULL ? &profile->hooks : NULL;
}
