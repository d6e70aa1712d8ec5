// Attaches native code to its program, and points the steps of each module at it.
#include <stdio.h>

#include "base/atomic.h"
#include "base/diagnostic.h"
#include "vm/native/native.h"

static uint64_t mix(uint64_t hash, const uint64_t *words, size_t count) {
    for (size_t index = 0; index < count; index++) {
        hash = (hash ^ words[index]) * UINT64_C(0x9E3779B97F4A7C15);
        hash ^= hash >> 32;
    }
    return hash;
}

#define MIX(hash, ...) \
    ((hash) = mix((hash), (const uint64_t[]){__VA_ARGS__}, GES_COUNT_OF(((const uint64_t[]){__VA_ARGS__}))))

static uint64_t mix_crossing(uint64_t hash, const ges_plan *plan, uint32_t index) {
    for (uint32_t at = 0; index != GES_PLAN_NONE && at < plan->crossings[index].value_count; at++) {
        const ges_plan_value *value = &plan->values[plan->crossings[index].first_value + at];
        MIX(hash, value->type, value->count, value->cell);
    }
    return MIX(hash, index);
}

uint64_t ges_hash_of_plan(const ges_module *module) {
    const ges_plan *plan = module->plan;
    uint64_t hash = plan->action_count;
    MIX(hash, GES_STEP_KIND_COUNT);
    for (size_t index = 0; index < plan->action_count; index++) {
        const ges_plan_action *action = &plan->actions[index];
        const ges_op *op = module->steps[index].op;
        MIX(hash, module->steps[index].kind, action->kind, action->type, action->takes_first, action->takes_part,
            action->handed, op->lists_key, action->header, action->out, action->left, action->right, action->third,
            action->op, (uint8_t)action->constant.header, (uint64_t)action->constant.as.integer);
        for (unsigned edge = 0; edge < action->edge_count; edge++) {
            MIX(hash, action->edges[edge].target, (uint32_t)action->edges[edge].refund);
        }
        for (unsigned at = 0;
             action->operands != GES_PLAN_NONE && at < (unsigned)op->read_count + op->list_count + op->tag_count;
             at++) {
            MIX(hash, plan->cells[action->operands + at]);
        }
        hash = mix_crossing(mix_crossing(hash, plan, action->exit), plan, action->entry);
    }
    return hash;
}

/// The runtime must see what is made if it measures depths, or tells a sanitizer of each object.
static void allow_making(const ges_heap *heap, ges_step *step) {
    if (heap->depth_limit != 0) {
        return;
    }
    if (step->kind == GES_STEP_ADD || (step->kind == GES_STEP_MAKE_LIST && ges_native_functions.lends_pools)) {
        step->constant = ges_of_boolean(true);
    } else if (step->kind == GES_STEP_MAKE_MAP && step->is_simple && ges_native_functions.lends_pools) {
        const ges_shape *shape = step->op->link.layout.shape;
        step->constant = ges_of_object((uint64_t)shape->map_header.as.integer, shape);
    }
}

/// A host that limits the depth of values may have another plan, which it interprets.
static void adopt(ges_module *module) {
    const ges_native_code *code = module->program->native;
    if (module->plan != ges_atomic_fetch(&module->program->plan) && ges_hash_of_plan(module) != code->plan_hash) {
        return;
    }
    module->native_entries = code->entries;
    module->native_table = &ges_native_functions;
    for (size_t index = 0; index < module->plan->action_count; index++) {
        ges_step *step = &module->steps[index];
        const ges_plan_action *action = &module->plan->actions[index];
        allow_making(module->heap, step);
        if (index < code->entry_count && code->entries[index] != NULL) {
            step->kind = GES_STEP_NATIVE;
        } else if (action->kind == GES_DO_JUMP && action->edges[0].target < code->entry_count &&
                   code->entries[action->edges[0].target] != NULL) {
            // A jump that did its target's work too would keep a paused loop in the interpreter.
            step->kind = GES_STEP_JUMP;
        }
    }
    ges_thread_steps(module->steps, module->plan->action_count);
    for (size_t index = 0; index < module->handler_count; index++) {
        ges_fast_entry *entry = &module->handlers[index].fast;
        entry->run = entry->step != NULL && entry->step->kind == GES_STEP_NATIVE ? ges_begin_natively : entry->run;
    }
}

static ges_status find_hash(const ges_module *module, void *hash) {
    *(uint64_t *)hash = ges_hash_of_plan(module);
    return GES_OK;
}

static ges_status refuse(const ges_program *program, ges_diagnostic **error, const char *reason) {
    char message[GES_MESSAGE_SIZE];
    (void)snprintf(message, sizeof message, "%s Generate it again with `ges compile --native`.", reason);
    ges_diagnostic draft = GES_INIT(ges_diagnostic);
    draft.phase = GES_PHASE_LINK;
    draft.code = GES_CODE_LINK_MISMATCHED_NATIVE_CODE;
    draft.message = message;
    draft.program_name = ges_quotable(ges_program_name(program));
    return ges_report(&program->arena.allocator, error, &draft, GES_ERROR_LINK);
}

ges_status ges_program_attach_native(ges_program *program, const ges_native_code *code, ges_diagnostic **error) {
    if (error != NULL) {
        *error = NULL;
    }
    if (program == NULL || code == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    if (code->version != GES_NATIVE_VERSION || strncmp(code->release, GES_VERSION, sizeof code->release) != 0) {
        return refuse(program, error, "The native code is for another release of GES than " GES_VERSION ".");
    }
    if (memcmp(code->content_hash, program->content_hash, sizeof code->content_hash) != 0) {
        return refuse(program, error, "The native code is for another program, or another version of this one.");
    }
    uint64_t hash = 0;
    ges_status status = ges_with_module(program, find_hash, &hash);
    if (status == GES_ERROR_MEMORY) {
        return status;
    }
    if (status != GES_OK || hash != code->plan_hash) {
        return refuse(program, error, "The native code is for another build of GES " GES_VERSION ".");
    }
    program->native = code;
    program->adopt_native = adopt;
    return GES_OK;
}
