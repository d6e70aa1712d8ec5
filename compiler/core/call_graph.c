// A depth-first walk without recursion. A routine that is entered but not finished is on the path, so a call to it
// closes a cycle.
#include "core/call_graph.h"

void ges_note_call(ges_compilation *c, ges_ir_routine *caller, ges_ir_routine *callee, ges_source_span span) {
    ges_call_edge *edge = ges_compilation_allocate(c, 1, sizeof *edge);
    if (edge != NULL) {
        *edge = (ges_call_edge){callee, span, caller->calls};
        caller->calls = edge;
    }
}

const ges_call_edge *ges_visit_callees_first(ges_compilation *c, void (*visit)(void *user, ges_ir_routine *routine),
                                             void *user) {
    const ges_call_edge *cycle = NULL;
    uint32_t walk = ges_new_mark(c);
    for (ges_ir_routine *root = c->first_bound; root != NULL; root = root->next_bound) {
        ges_ir_routine *routine = root->entered == walk ? NULL : root;
        root->visitor = NULL;
        while (routine != NULL) {
            routine->entered = walk;
            const ges_call_edge *edge = routine->calls;
            if (edge == NULL) {
                visit(user, routine);
                routine->finished = walk;
                routine = routine->visitor;
                continue;
            }
            routine->calls = edge->next;
            if (edge->callee->entered != walk) {
                edge->callee->visitor = routine;
                routine = edge->callee;
            } else if (edge->callee->finished != walk && cycle == NULL) {
                cycle = edge;
            }
        }
    }
    return cycle;
}
