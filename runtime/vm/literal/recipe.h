// What recognising a literal leaves for evaluating it: steps for a stack machine, children before parents.
//
// A recipe is a list, so that a paused `parse` is an ordinary object. Each step takes two items: a code and an operand.
#ifndef GES_VM_LITERAL_RECIPE_H
#define GES_VM_LITERAL_RECIPE_H

#include "program/data_form.h"
#include "vm/parse.h"

/// Each step replaces the topmost `count` values of the stack with one.
typedef enum ges_recipe_action {
    GES_RECIPE_VALUE,   ///< Gives its operand.
    GES_RECIPE_LIST,    ///< Makes a list. The operand is not used.
    GES_RECIPE_MAP,     ///< Makes a map. The operand is the list of keys.
    GES_RECIPE_MESSAGE, ///< Makes a message. The operand is its handler.
    GES_RECIPE_DATA,    ///< Runs a data form. The operand is a list: a label for each value, then the type's name.
    GES_RECIPE_RECORD ///< Asks for a constructor. The operand is a list: each value's parameter, then the type's name.
} ges_recipe_action;

GES_INLINE ges_value ges_recipe_code(ges_recipe_action action, uint32_t count) {
    return ges_of_integer((int64_t)count << 8 | action, GES_UNIT_NONE);
}

GES_INLINE ges_recipe_action ges_recipe_action_of(ges_value code) {
    return (ges_recipe_action)(uint8_t)code.as.integer;
}

GES_INLINE uint32_t ges_recipe_count_of(ges_value code) {
    return (uint32_t)(code.as.integer >> 8);
}

/// Reads the first `count` texts of a list, up to as many as a data form takes.
GES_INLINE void ges_recipe_labels(const ges_list *labels, uint32_t count, ges_text texts[GES_DATA_ARGUMENTS]) {
    for (uint32_t index = 0; index < count && index < GES_DATA_ARGUMENTS; index++) {
        texts[index] = ges_text_of(labels->items[index]);
    }
}

/// The recipe for a text that is one whole literal. Nothing if it is not, or with a failure latched.
ges_value ges_recipe_literal(ges_heap *heap, const ges_program *program, ges_value text);

#endif
