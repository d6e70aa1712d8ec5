// Writing a plan as C. A routine's first version becomes one function, or several if it is long. Its slots are local
// variables, and its registers stay in the frame.
//
// Wherever that code stops, the interpreter goes on with the slots in their cells. It may stop after any call to a
// step, so a slot that lives across a sure one is stored when it is written. Any other is stored only when it must be.
#ifndef GES_VM_NATIVE_GENERATOR_H
#define GES_VM_NATIVE_GENERATOR_H

#include "base/output.h"
#include "vm/native/native.h"

enum {
    GES_SLOT_TYPES = GES_AS_CURSOR + 1
};

/// For each type, a bit for each slot.
typedef struct ges_slot_set {
    uint64_t of[GES_SLOT_TYPES];
} ges_slot_set;

/// What the cells may hold.
typedef struct ges_contents {
    uint64_t objects;             ///< Of the first registers, those that may hold one.
    uint64_t signs;               ///< The slots that may be negative.
    uint8_t bits[GES_MOST_SLOTS]; ///< Of each slot's whole part, at most. See ranges.c.
} ges_contents;

/// What is known of an action, just before it.
typedef struct ges_action_facts {
    ges_slot_set live;
    uint64_t stored; ///< The slots whose cells must be up to date.
    ges_contents contents;
    uint32_t piece; ///< The first action of its function, or none if it is interpreted.
    int32_t loops;  ///< Those that start here, less those that have just ended.
    int32_t gain;   ///< Of its routine's actions before it.
    bool is_entry;  ///< Its function can start here.
    bool has_label;
    bool has_guard; ///< It has an exit, and must check for that.
} ges_action_facts;

typedef struct ges_generator_state {
    const ges_module *module;
    const ges_plan *plan;
    ges_action_facts *facts; ///< For each action of the plan.
    ges_output output;
    bool only_inner_loops; ///< The rest of each routine is interpreted.
    uint32_t at;           ///< The action that is being written.
    uint32_t exit;         ///< The action whose label its guards go to.
} ges_generator_state;

typedef struct ges_operand_types {
    uint8_t out, left, right; ///< `third` is like `right`.
} ges_operand_types;

GES_INLINE uint64_t ges_slot_bit(unsigned cell) {
    return cell < GES_FIRST_REGISTER && cell != GES_SPARE_SLOT ? UINT64_C(1) << (cell / 2) : 0;
}

// slots.c

ges_operand_types ges_operand_types_of(const ges_plan_action *action);
bool ges_action_goes_on(const ges_plan_action *action);
/// The slots that leaving by a crossing reads.
ges_slot_set ges_slots_of_crossing(const ges_plan *plan, uint32_t index);
/// Fills in the facts of a range of actions that no edge leaves.
void ges_study_actions(ges_generator_state *self, uint32_t first, uint32_t end);

// contents.c

bool ges_may_hold_object(const ges_action_facts *facts, unsigned cell);
/// Fills in the `contents` of a routine's actions.
void ges_find_contents(ges_generator_state *self, size_t routine);

// ranges.c

/// Turns what is known of the numbers before an action into what is known after it. True if it needs no guard.
bool ges_follow_numbers(const ges_plan_action *action, ges_contents *contents);
/// Fills in `has_guard`, from the other facts.
void ges_drop_guards(ges_generator_state *self, uint32_t first, uint32_t end);

// actions.c

/// Writes a pattern, in which `$0` to `$9` stand for numbers.
void ges_write_pattern(ges_generator_state *self, const char *pattern, const int64_t *numbers);
#define GES_WRITE(self, pattern, ...) ges_write_pattern((self), (pattern), (const int64_t[]){__VA_ARGS__})
/// Writes `macro(type, name, cell);` for each slot of a set that is not in `except`.
void ges_write_slots(ges_generator_state *self, const char *macro, const ges_slot_set *slots, uint64_t except);
/// Writes the statements for the action `at`.
void ges_write_action(ges_generator_state *self);

// boxed.c

/// Whether a step takes rows of two apart, which native code does itself.
bool ges_gives_pairs(const ges_step *step);
/// Whether an action has an op, and no case that its code does itself.
bool ges_always_calls(const ges_plan_action *action, const ges_step *step);
/// 1 or -1, as an action is likely to be faster than its step, or slower by a call.
int ges_gain_of(const ges_plan_action *action, const ges_step *step);
/// ges_write_action for one that has an op.
void ges_write_performance(ges_generator_state *self);

// calls.c

/// Whether the call for a step is handed the op's operands, and does not read them from their cells.
bool ges_passes_operands(const ges_step *step);
/// Writes the block that has the runtime do the action `at`.
void ges_write_call(ges_generator_state *self);

#endif
