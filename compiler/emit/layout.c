// Gives each routine its address, and finds the registers and call depth that it needs with all that it calls. The
// language has no recursion, so a host can know both before it runs anything.
#include "core/call_graph.h"
#include "core/code.h"
#include "emit/emit.h"
#include "syntax/tree.h"

static void measure_resources(void *compilation, ges_ir_routine *routine) {
    ges_compilation *c = compilation;
    uint32_t staged = 0;
    uint32_t above_frame = 0;
    for (const ges_ir_step *step = routine->steps; step != NULL; step = step->next) {
        staged = ges_ir_step_has_trait(step, GES_TRAIT_STAGES) ? staged + 1 : 0;
        above_frame = GES_LARGER(above_frame, staged);
        if (step->callee != NULL) {
            above_frame = GES_LARGER(above_frame, step->callee->required_registers);
            routine->required_depth = GES_LARGER(routine->required_depth, step->callee->required_depth + 1);
        }
    }
    // Saturating keeps the sum over the longest chain from wrapping around.
    uint32_t registers = routine->frame_size + above_frame;
    routine->required_registers = registers > GES_FORMAT_LIMIT ? GES_FORMAT_LIMIT + 1 : registers;
    c->crowded |= registers > GES_PORTABLE_REGISTERS;
}

static void report_cycle(ges_compilation *c, const ges_call_edge *call) {
    static const ges_symbol_kind symbol_kinds[] = {GES_SYMBOL_HANDLER, GES_SYMBOL_TYPE, GES_SYMBOL_PREDICATE,
                                                   GES_SYMBOL_FUNCTION};
    const char *name = call->callee->declaration->name->text;
    ges_about(ges_complain(c, GES_CODE_COMPILE_CYCLIC_CALL_GRAPH, call->span,
                           "Expected calls without recursion but found that '" GES_NAME
                           "' leads back to itself here; repeat "
                           "with a loop or a selector instead.",
                           name),
              symbol_kinds[call->callee->kind], name);
}

void ges_lay_out_routines(ges_compilation *c) {
    uint32_t address = 0;
    for (ges_ir_routine *routine = c->first_bound; routine != NULL; routine = routine->next_bound) {
        routine->entry = address;
        address += routine->length;
        if (address > GES_FORMAT_LIMIT) {
            ges_complain_of_size(c, routine->steps->span, "instructions");
            return;
        }
        for (const ges_ir_step *step = routine->steps; step != NULL; step = step->next) {
            ges_arena_read_ahead(step);
            if (step->callee != NULL) {
                ges_note_call(c, routine, step->callee, step->span);
            }
        }
    }
    const ges_call_edge *cycle = ges_visit_callees_first(c, measure_resources, c);
    if (cycle != NULL) {
        report_cycle(c, cycle);
    }
    for (const ges_ir_routine *routine = c->first_bound; routine != NULL; routine = routine->next_bound) {
        if (routine->required_registers > GES_FORMAT_LIMIT && !ges_compilation_failed(c)) {
            ges_complain_of_size(c, routine->steps->span, "values at once in a routine and those it calls");
        }
    }
}
