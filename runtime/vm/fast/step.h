// The fast path: a host's threaded code for a plan, with one step for each action. A step adds the host's constants and
// what it has learnt about shapes. plan/plan.h has the rules for cells, guards and counting.
#ifndef GES_VM_FAST_STEP_H
#define GES_VM_FAST_STEP_H

#include "base/assert.h"
#include "vm/plan/plan.h"
#include "vm/scalar/families.h"

typedef enum ges_step_kind {
#define GES_STEP(name) GES_STEP_##name,
#include "vm/fast/steps.def"
    GES_STEP_KIND_COUNT
} ges_step_kind;

typedef struct ges_edge {
    int32_t distance; ///< In bytes.
    int32_t refund;
} ges_edge;

#define GES_MOST_CACHED_CHANGES 8

/// What a slot holds. It is two cells wide.
typedef union ges_slot {
    ges_value value;
    int64_t integer;
    double real;
    double xyz[3];
    struct {
        uint64_t next; ///< Unsigned, since the one after the last may wrap.
        int64_t left;
    } counter;
    struct {
        ges_value *next;
        const ges_value *end;
    } cursor;
} ges_slot;

/// One cache line on a 64-bit machine. steps.def says which fields of the unions each kind has.
typedef struct ges_step {
    const void *code; ///< The kind's label, with computed goto.
    uint16_t out;     ///< Cells, as byte offsets.
    uint16_t left;
    union {
        uint16_t right;
        uint16_t ignored; ///< A `field` needs no conversion if it has `header`, once these bits are set.
    };
    union {
        uint16_t third;
        uint16_t field; ///< Of the external type in `with.external`.
        uint16_t argument_count;
    };
    uint16_t kind;
    uint16_t header;
    union {
        uint8_t axis; ///< What the member's name means for a vector or point. 3 or more if nothing.
        uint8_t form; ///< To check for, or to make.
        uint8_t note; ///< Of the unit in `header`, unless that is open.
        uint8_t handed;
        bool is_limited;
        bool has_exit;
        bool is_simple;  ///< A map that costs no work, whose values are in `with.arguments` by their keys' order.
        bool may_change; ///< The map in `left` is not needed afterwards.
    };
    bool is_inverted; ///< It tests the opposite of its op's comparison, so its two edges have changed places.
    union {
        ges_value constant; ///< Borrowed from the module.
        struct {
            uint64_t header; ///< Of maps with the shape that the step last found its member in.
            size_t offset;   ///< Of the member in their values, in bytes.
        } member;
        struct {
            uint64_t header;                        ///< Is `member.header`.
            uint8_t slots[GES_MOST_CACHED_CHANGES]; ///< Of the keys to set, in maps with that header.
        } changes;
        struct {
            uint64_t header;  ///< What a value's header must be, once it has...
            uint64_t ignored; ///< ...these bits set.
        } pass;
        uint64_t record_header; ///< Of the last record that had the type, or map that was to get it.
        struct {
            ges_signature *signature;
            uint32_t origin;
        };
        int64_t credit;
        ges_native_stop stop;
    };
    union {
        ges_edge edges[2]; ///< The third, for Nothing, is looked up in the plan.
        struct {
            uint64_t multiplier;
            uint32_t shift;
            uint32_t divisor; ///< A REAL `constant` as an integer, or 0 if it has no reciprocal.
        } reciprocal;         ///< Of `constant`.
        struct {
            uint64_t header;
            uint64_t serial;
        } external; ///< Of external values whose member is `field`, or else of maps without the member.
        uint16_t sources[GES_MOST_CACHED_CHANGES]; ///< Of `changes`: cells, as byte offsets.
        struct {
            ges_edge edge;
            int32_t distance; ///< To the note of `header`'s unit, in bytes.
        } unit;
        uint8_t slots[GES_MOST_SPREAD_FIELDS]; ///< Of a constructor's labels in a map, or beyond its last.
        ges_rounding rounding;
        ges_real_fn function;
        uint16_t arguments[GES_MOST_EMIT_ARGUMENTS]; ///< Cells, as byte offsets.
    } with;
    const ges_op *op; ///< On cells, if the action is a PERFORM or a COMPARE. Others have the bytecode's.
} ges_step;

GES_INLINE const ges_plan_action *ges_action_of(const ges_module *module, const ges_step *step) {
    return &module->plan->actions[step - module->steps];
}

/// Some of a plan's actions.
typedef struct ges_action_list {
    uint32_t *indexes; ///< NULL for all of them.
    size_t count;
    size_t op_count; ///< As in a plan.
} ges_action_list;

/// Makes a module's steps from its plan. False if memory runs out.
bool ges_lower_plan(ges_module *module);
/// Fills in some of the module's steps, which are zero so far.
bool ges_lower_actions(ges_module *module, const ges_action_list *list);
/// Whether an action's step needs a host's values. Any other is made once for all hosts, from ops without them.
bool ges_action_binds_to_host(const ges_module *module, const ges_plan_action *action);
/// Sets each step's `code` from its kind.
void ges_thread_steps(ges_step *steps, size_t count);

GES_INLINE ges_native_stop ges_run_native(ges_vm *vm, const ges_step *step, ges_value *cells, int64_t fuel) {
    const ges_module *module = vm->handler->module;
    uint32_t at = (uint32_t)(step - module->steps);
    return module->native_entries[at]((void *)vm, (void *)cells, (void *)module->steps, fuel, at, module->native_table);
}

/// Runs from a step, with `fuel` the budget that is left after paying in advance. The slots must be just below the
/// frame.
ges_fast_result ges_run_fast(ges_vm *vm, ges_step *step, int64_t fuel, ges_value *cells);

/// The cells for a frame that starts at a register.
GES_INLINE ges_value *ges_cells_at(const ges_vm *vm, uint32_t base) {
    return vm->registers + base - GES_FIRST_REGISTER;
}

// Between the plan and the bytecode: transfer.c.

/// Puts the values that a crossing describes into the bytecode's registers, from `vm->base` on. May latch a failure.
void ges_leave_plan(ges_vm *vm, const ges_crossing *crossing);
/// The reverse, for a routine whose frame is at `base`. False, with nothing changed, if the registers do not fit.
bool ges_enter_plan(ges_vm *vm, const ges_crossing *crossing, uint32_t base);
/// Slots are kept below the first frame. For a called routine, this moves them `up` to just below its own before
/// ges_run_fast, and afterwards puts back its callers' registers that were there.
void ges_shift_slots(ges_vm *vm, bool up);

#endif
