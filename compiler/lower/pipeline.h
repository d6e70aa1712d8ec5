// A pipeline is one loop: a source, any run of `:filter` and `:select` stages, and the terminal selector that takes
// what comes through. Its code is:
//
//     IteratorCreateOrJump iterator, source, invalid
//     (the terminal sets up)
//     next:    IteratorNext item, iterator, done
//              (the stages, then the terminal's work on the item)
//              Jump next
//     done:    IteratorClose iterator
//              (the terminal finishes)
//              Jump end
//     invalid: LoadNothing result
//     end:
#ifndef GES_COMPILER_PIPELINE_H
#define GES_COMPILER_PIPELINE_H

#include "lower/lowering.h"

typedef struct ges_pipeline {
    ges_lowering *l;
    ges_ast *terminal;
    ges_ast *input; ///< What feeds the terminal: the last stage, or else the source.
    ges_ast *source;
    ges_ast *lambda; ///< The terminal's, or null.
    ges_register *result;
    ges_register *iterator;
    ges_register *item;        ///< Null while only the components are at hand.
    ges_register **components; ///< Set while the iterator's own components stand for the item.
    ges_ir_step *next;
    ges_ir_step *done;
    ges_ir_step *end;
} ges_pipeline;

/// Starts an iteration, and runs the stages.
void ges_pipeline_next(ges_pipeline *p);
/// Gives a lambda's bindings the current item, and returns its first body.
ges_ast *ges_pipeline_bind(ges_pipeline *p, ges_ast *lambda);
/// Goes on to the next item unless the lambda is true of this one.
void ges_pipeline_filter(ges_pipeline *p, ges_ast *lambda);
/// What the terminal's lambda gives for the current item, or without one the item itself.
ges_register *ges_pipeline_project(ges_pipeline *p);
/// Ends the iteration and the loop.
void ges_pipeline_close(ges_pipeline *p);

/// Lowers a pipeline from just after its iterator is made until its result is written (terminal.c).
void ges_lower_terminal(ges_pipeline *p);

#endif
