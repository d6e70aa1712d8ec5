// Chooses the routines to translate, and runs the passes over each.
#include "vm/fast/translator.h"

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

/// A routine that a pass gives up on gets no entries, and so runs on the stepper.
static void translate(ges_translator *translator, const ges_routine *routine) {
    start_routine(translator, routine);
    if (!ges_expand(translator, true)) {
        return;
    }
    ges_verify_drafts(translator);
    ges_propagate(translator);
    if (!ges_find_liveness(translator)) {
        return;
    }
    ges_verify_drafts(translator);
    ges_prune(translator);
    ges_verify_drafts(translator);
    ges_absorb_joining_moves(translator);
    // Those two have moved writes, so what is live has changed.
    if (ges_find_liveness(translator)) {
        ges_verify_drafts(translator);
        (void)ges_select_steps(translator);
    }
}

bool ges_optimize_module(ges_module *module, bool fast) {
    const ges_program *program = module->program;
    ges_arena arena = {.allocator = module->heap->allocator};
    ges_translator translator = {.module = module,
                                 .callees = GES_ARENA_NEW(&arena, ges_callee, program->routine_count),
                                 .queue = GES_ARENA_NEW(&arena, const ges_routine *, program->routine_count),
                                 .inlining_allowed = program->image.instruction_count * INLINING_PER_INSTRUCTION +
                                                     INLINING_FOR_ANY_MODULE,
                                 .scratch = {.allocator = module->heap->allocator}};
    for (size_t index = 0; !arena.failed && index < program->routine_count; index++) {
        translator.callees[index].is_analysed = is_worth_analysing(module, &program->routines[index]);
    }
    // Translating a routine queues the callees that it did not inline. The others need no steps of their own.
    for (size_t index = 0; fast && !arena.failed && index < module->handler_count; index++) {
        ges_need_routine(&translator,
                         &program->routines[ges_program_routine_at(program, module->handlers[index].entry)]);
    }
    for (size_t index = 0; index < translator.queued && !translator.scratch.failed; index++) {
        translate(&translator, translator.queue[index]);
    }
    bool succeeded = !arena.failed && !translator.scratch.failed && !module->arena.failed;
    ges_arena_release(&translator.scratch);
    ges_arena_release(&arena);
    return succeeded;
}
