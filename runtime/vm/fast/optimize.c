// Chooses the routines to translate, and runs the passes over each.
#include "vm/fast/translator.h"
#include "vm/linker.h"

/// Inlining may grow a module to a few times its size, so that loading stays linear.
enum {
    INLINING_PER_INSTRUCTION = 3,
    INLINING_FOR_ANY_MODULE = 2048
};

/// Many instructions can share one long list, which the passes would read again for each.
static bool is_worth_analysing(const ges_module *module, const ges_routine *routine) {
    uint64_t operands = 0;
    for (uint32_t address = routine->start; address < routine->end; address++) {
        const ges_op *op = &module->ops[address];
        operands += (uint64_t)op->list_count + op->tag_count + op->output_count;
    }
    return routine->registers <= GES_MOST_TRANSLATED_REGISTERS &&
           operands <= (uint64_t)(routine->end - routine->start) * 32;
}

static void start_routine(ges_translator *translator, const ges_routine *routine) {
    bool failed = translator->scratch.failed;
    ges_arena_release(&translator->scratch);
    translator->scratch.failed = failed;
    translator->routine = routine;
    translator->drafts = NULL;
    translator->count = 0;
    translator->capacity = 0;
    translator->words = routine->registers / 64 + 1;
    translator->live = NULL;
}

/// The stepper needs these too, or a fold that builds a list would be quadratic whenever it runs there.
static void mark_last_uses(ges_translator *translator, const ges_routine *routine) {
    start_routine(translator, routine);
    if (ges_expand(translator, false) && ges_find_liveness(translator)) {
        for (size_t index = 0; index < translator->count; index++) {
            translator->module->ops[routine->start + index].takes_first = translator->drafts[index].node.op.takes_first;
        }
    }
}

static void translate(ges_translator *translator, const ges_routine *routine) {
    start_routine(translator, routine);
    if (!ges_expand(translator, true)) {
        return;
    }
    ges_propagate(translator);
    if (!ges_find_liveness(translator)) {
        return;
    }
    ges_prune(translator);
    ges_absorb_joining_moves(translator);
    if (ges_find_liveness(translator)) {
        (void)ges_select_steps(translator);
    }
}

static void mark_needed(ges_translator *translator, uint32_t address) {
    translator->callees[ges_program_routine_at(translator->module->program, address)].needed = true;
}

/// Handlers first, since they decide which other routines are still called. Then callers before their callees.
static bool translate_needed(ges_translator *translator, ges_arena *arena, const bool *analysed) {
    const ges_program *program = translator->module->program;
    for (size_t index = 0; index < translator->module->handler_count; index++) {
        mark_needed(translator, translator->module->handlers[index].entry);
    }
    // A counting sort by call depth, deepest first.
    size_t count = program->routine_count;
    uint32_t *starts = GES_ARENA_NEW(arena, uint32_t, count + 2);
    uint32_t *order = GES_ARENA_NEW(arena, uint32_t, count);
    if (arena->failed) {
        return false;
    }
    for (size_t index = 0; index < count; index++) {
        starts[count - program->routines[index].call_depth + 1]++;
    }
    for (size_t rank = 1; rank <= count; rank++) {
        starts[rank] += starts[rank - 1];
    }
    for (size_t index = 0; index < count; index++) {
        order[starts[count - program->routines[index].call_depth]++] = (uint32_t)index;
    }
    for (size_t rank = 0; rank < count && !translator->scratch.failed; rank++) {
        if (translator->callees[order[rank]].needed && analysed[order[rank]]) {
            translate(translator, &program->routines[order[rank]]);
        }
    }
    return true;
}

bool ges_optimize_module(ges_module *module, bool fast) {
    const ges_program *program = module->program;
    ges_arena arena = {.allocator = module->heap->allocator};
    ges_translator translator = {.module = module,
                                 .callees = GES_ARENA_NEW(&arena, ges_callee, program->routine_count),
                                 .inlining_allowed = program->image.instruction_count * INLINING_PER_INSTRUCTION +
                                                     INLINING_FOR_ANY_MODULE,
                                 .scratch = {.allocator = module->heap->allocator}};
    bool *analysed = GES_ARENA_NEW(&arena, bool, program->routine_count);
    bool succeeded = !arena.failed;
    for (size_t index = 0; succeeded && index < program->routine_count; index++) {
        analysed[index] = is_worth_analysing(module, &program->routines[index]);
        translator.callees[index].examined = !analysed[index];
        if (analysed[index]) {
            mark_last_uses(&translator, &program->routines[index]);
        }
    }
    succeeded = succeeded && (!fast || translate_needed(&translator, &arena, analysed));
    succeeded = succeeded && !translator.scratch.failed && !module->arena.failed;
    ges_arena_release(&translator.scratch);
    ges_arena_release(&arena);
    return succeeded;
}
