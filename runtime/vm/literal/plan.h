// What recognising a literal leaves for evaluating it: steps for a stack machine, children before parents.
//
// A plan is a list, so that a paused `parse` is an ordinary object. Each step takes two items: a code and an operand.
#ifndef GES_VM_LITERAL_PLAN_H
#define GES_VM_LITERAL_PLAN_H

#include "program/data_form.h"
#include "vm/parse.h"

/// Each step replaces the topmost `count` values of the stack with one.
typedef enum ges_plan_action {
    GES_PLAN_VALUE,   ///< Gives its operand.
    GES_PLAN_LIST,    ///< Makes a list. The operand is not used.
    GES_PLAN_MAP,     ///< Makes a map. The operand is the list of keys.
    GES_PLAN_MESSAGE, ///< Makes a message. The operand is its handler.
    GES_PLAN_DATA,    ///< Runs a data form. The operand is a list: a label for each value, then the type's name.
    GES_PLAN_RECORD   ///< Asks for a constructor. The operand is a list: each value's parameter, then the type's name.
} ges_plan_action;

GES_INLINE ges_value ges_plan_code(ges_plan_action action, uint32_t count) {
    return ges_of_integer((int64_t)count << 8 | action, GES_UNIT_NONE);
}

GES_INLINE ges_plan_action ges_plan_action_of(ges_value code) {
    return (ges_plan_action)(uint8_t)code.as.integer;
}

GES_INLINE uint32_t ges_plan_count_of(ges_value code) {
    return (uint32_t)(code.as.integer >> 8);
}

/// Reads the first `count` texts of a list, up to as many as a data form takes.
GES_INLINE void ges_plan_labels(const ges_list *labels, uint32_t count, ges_text texts[GES_DATA_ARGUMENTS]) {
    for (uint32_t index = 0; index < count && index < GES_DATA_ARGUMENTS; index++) {
        texts[index] = ges_text_of(labels->items[index]);
    }
}

/// The plan for a text that is one whole literal. Nothing if it is not, or with a failure latched.
ges_value ges_plan_literal(ges_heap *heap, const ges_program *program, ges_value text);

#endif
