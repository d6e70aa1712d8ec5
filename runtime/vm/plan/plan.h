// The typed plan of a program: what the fast path runs, and what native code is generated from. It is made once, never
// changes, holds nothing of any host, and is shared by all of them. docs/architecture.md gives the reasons.
//
// Cells. Actions work on numbered cells, of two sorts.
//
//   - A *slot* (an even number below GES_FIRST_REGISTER) owns nothing. It holds what its writer's type says: an int64,
//     a double, three doubles, an iterator's place, or a borrowed ges_value. Its readers always name that same type, so
//     native code may keep each pair of slot and type in a local variable.
//   - A *register* (GES_FIRST_REGISTER + n) is the n-th value of the running frame. It always owns a ges_value, so a
//     write releases what was there. The plan uses registers as it likes, not as the bytecode does.
//
// An operand of type VALUE may be of either sort. An action reads all its operands before it writes `out`.
//
// Guards. An action with an `exit` checks something. If that fails, it writes nothing and the plan is left by that
// crossing, which lies at or before the action with nothing observable in between. A routine with guards has two
// versions: the typed one, and a general one without guesses, in which its exits resume.
//
// Units. A header's unit may be *open*, from GES_FIRST_OPEN_UNIT up. The first value that is unboxed with it after an
// entry says which unit that is, and the routine's rules must then hold. Later values must have the same.
//
// Counting. An entry pays its crossing's `credit` in advance, and what is left of the budget is the *fuel*. Taking an
// edge adds its `refund`. Only an edge to the head of a loop can make the fuel negative: the plan is then left by the
// target's `entry`. The exact budget is `fuel + credit`, of a crossing when leaving by it, and of an action once done.
#ifndef GES_VM_PLAN_PLAN_H
#define GES_VM_PLAN_PLAN_H

#include "base/region.h"
#include "base/units.h"
#include "vm/module.h"

enum {
    GES_MOST_SLOTS = 64,
    GES_FIRST_REGISTER = 2 * GES_MOST_SLOTS,
    GES_SPARE_SLOT = 0,               ///< Holds an action's `constant` while its op runs.
    GES_MOST_PLANNED_REGISTERS = 512, ///< A routine with more is left to the stepper, which keeps planning linear.
    GES_DEEPEST_INLINED = 12,
    GES_MOST_UNMADE_FIELDS = 6,
    GES_MOST_EMIT_ARGUMENTS = 8, ///< An `emit` with more, or with tags, is not plain.
    GES_FIRST_OPEN_UNIT = GES_UNIT_ROOM,
    GES_MOST_OPEN_UNITS = 32,   ///< In one routine.
    GES_CONSTANT_CELL = 0xFFFE, ///< As an operand, the action's `constant`.
    GES_NO_CELL = 0xFFFF
};

_Static_assert(GES_CELLS_BELOW == GES_FIRST_REGISTER, "the machine must have room for the slots");

/// For a missing index or address.
#define GES_PLAN_NONE UINT32_MAX

/// A REAL stays below this wherever it could otherwise be a rounded integer.
#define GES_REAL_BOUND 0x1p53

typedef enum ges_plan_type {
    GES_AS_VALUE,   ///< A ges_value.
    GES_AS_INTEGER, ///< An integer without a unit.
    /// A number, whole or not, whose unit is in `header`, that of a float. It is exactly the script's value and never
    /// NaN, but may be negative zero.
    GES_AS_REAL,
    GES_AS_VECTOR,  ///< The components of a vector or point with `header`, likewise.
    GES_AS_COUNTER, ///< An iterator over integers: the next one, then how many are left. Its stride is the bits
                    ///< of the `constant` of each crossing's value and NEXT.
    GES_AS_CURSOR,  ///< An iterator over a list, or over a map's values for its entries: pointers to the next item and
                    ///< to the end.

    // Only crossings have the rest.
    GES_AS_CONSTANT,
    GES_AS_MAP,   ///< A map or record that has not been made.
    GES_AS_RANGE, ///< An integer range that has not been made. Its stride is a third part, a CONSTANT, or else one.
    GES_AS_ENTRY, ///< An entry of a map that has not been made.
    GES_AS_ALIAS, ///< The same as the earlier register `op`.
    GES_AS_FACT
} ges_plan_type;

typedef enum ges_plan_kind {
#define GES_PLAN_KIND(name, edges) GES_DO_##name,
#include "vm/plan/kinds.def"
    GES_PLAN_KIND_COUNT
} ges_plan_kind;

typedef struct ges_plan_edge {
    uint32_t target; ///< An action.
    int32_t refund;
} ges_plan_edge;

/// One instruction of the plan. kinds.def says what each kind does.
typedef struct ges_plan_action {
    uint8_t kind;
    uint8_t type;
    uint8_t op_action; ///< For PERFORM, the ges_action to run in place of the op's own.
    bool takes_first;  ///< For PERFORM, in place of the op's own, as is the next.
    bool takes_part;   ///< For a ListBuilderAdd, that its item's register is emptied.
    uint8_t handed;    ///< For a plain `emit`, a bit for each argument whose object leaves its register.
    uint16_t header;   ///< Of a REAL or VECTOR that is boxed, unboxed or given to a FUNCTION.
    uint16_t out;
    uint16_t left;
    uint16_t right;
    uint16_t third;
    uint16_t address; ///< Of the instruction that it comes from, which is what a failure reports.
    uint32_t site;
    uint32_t op;     ///< The address of the op that gives its name or operation.
    uint32_t record; ///< For a PERFORM that makes a map, the address of the op that makes a record of it, or none.
    uint32_t
        operands;   ///< For PERFORM, where the op's `reads`, `list`, `tags` and `outputs` start in the plan's `cells`.
    uint32_t exit;  ///< A crossing, or none.
    uint32_t entry; ///< The crossing by which the plan is entered here, or none.
    uint32_t units; ///< If its header's unit is open, the routine's UNITS action.
    int32_t credit;
    uint8_t edge_count;
    bool is_target; ///< Of some edge or entry.
    ges_plan_edge edges[3];
    /// As the operand's type has it. Of a VALUE with an object, the payload is the address of an op with that constant.
    ges_value constant;
} ges_plan_action;

/// A call that was inlined. The callee's registers are where its frame would have been.
typedef struct ges_plan_site {
    uint32_t caller; ///< A site, or none.
    uint16_t call_address;
    uint16_t base; ///< Relative to the outermost routine's.
} ges_plan_site;

/// Where a value of the bytecode is. Its `count` parts follow it: the fields of a MAP as they are written, the bounds
/// of a RANGE, the key and value of an ENTRY, or the list or map of a CURSOR. Parts have none of their own.
///
/// A FACT matters only on entry. It says that its one part is a member of the value in `cell`, if `op` names one, or
/// its truth, or else that value itself. `header` is then the value's type.
typedef struct ges_plan_value {
    uint8_t type;
    uint8_t count;
    uint16_t reg; ///< The bytecode's, relative to the outermost routine.
    uint16_t cell;
    uint16_t header;
    uint32_t op;        ///< The address of the op that makes a MAP, or a CURSOR over a map.
    uint32_t record;    ///< As in an action.
    ges_value constant; ///< As in an action of type VALUE.
} ges_plan_value;

/// In place of a FACT's `op`.
#define GES_FACT_OF_TRUTH (GES_PLAN_NONE - 1)

/// How the cells stand for the bytecode's live registers, just before an instruction. An exit turns the one into the
/// other. An entry does the reverse, if the registers fit.
typedef struct ges_crossing {
    uint32_t address;
    uint32_t site;
    uint32_t routine; ///< The outermost.
    int32_t credit;
    uint32_t first_value;
    uint32_t value_count; ///< With parts.
    uint32_t action;      ///< Where an entry leads. None for an exit.
    /// For an exit, the general version's entry, or none if the stepper must run the instruction. For an entry, the
    /// next one to try at this address.
    uint32_t next;
    bool is_fallback; ///< An entry of a general version that has a typed one.
} ges_crossing;

/// How a unit follows from two others. The last two laws, for a square root and a part, ignore the second.
typedef enum ges_unit_law {
    GES_LAW_OF_PRODUCT,
    GES_LAW_OF_QUOTIENT,
    GES_LAW_OF_RATIO,
    GES_LAW_OF_ROOT,
    GES_LAW_OF_PERCENTAGE
} ges_unit_law;

GES_INLINE ges_unit ges_apply_unit_law(unsigned law, ges_unit left, ges_unit right) {
    return law == GES_LAW_OF_PRODUCT     ? ges_unit_of_product(left, right)
           : law == GES_LAW_OF_QUOTIENT  ? ges_unit_of_quotient(left, right)
           : law == GES_LAW_OF_RATIO     ? ges_unit_of_ratio(left, right)
           : law == GES_LAW_OF_ROOT      ? ges_unit_of_power(left, 0.5)
           : ges_takes_percentages(left) ? left
                                         : GES_UNIT_CLASH;
}

/// At least one of `left` and `right` is open.
typedef struct ges_unit_rule {
    uint8_t law;
    uint8_t left;
    uint8_t right;
    uint8_t result;
} ges_unit_rule;

GES_INLINE bool ges_has_open_unit(uint16_t header) {
    return header >= GES_FIRST_OPEN_UNIT << 8;
}

typedef struct ges_plan_routine {
    uint32_t entry; ///< At its start, where the arguments are in the first registers. None if it has no actions.
    uint32_t first_action;
    uint32_t first_fallback; ///< The general version of a typed one, from here to the end.
    uint32_t end_action;
    uint16_t own_registers; ///< Those that its arguments and its actions use.
    uint16_t registers;     ///< Or the bytecode's, if they are more.
    uint16_t slot_cells;
    uint32_t first_rule;
    uint32_t end_rule;
} ges_plan_routine;

struct ges_plan {
    ges_arena arena;                  ///< Holds the plan. The program frees it.
    const ges_plan_routine *routines; ///< As the program's.
    const uint32_t *entries;          ///< For each address, the first crossing to try entering by, or none.
    const ges_plan_action *actions;
    const ges_crossing *crossings;
    const ges_plan_value *values;
    const ges_plan_site *sites;
    const uint16_t *cells;
    const ges_unit_rule *rules;
    size_t action_count;
    size_t op_count; ///< The actions that are PERFORM or COMPARE.
    uint32_t most_registers;
};

/// A host that lives in a fixed block, or that limits the depth of values, makes plans of its own.
GES_INLINE bool ges_shares_plans(const ges_heap *heap) {
    return heap->depth_limit == 0 && ges_region_peak(&heap->source) == 0;
}

/// The plan for a decoded module. A shared one is made if this is the first to ask. NULL if memory runs out.
const ges_plan *ges_plan_for(const ges_module *module);
/// Frees a module's plan, if it is its own.
void ges_plan_release(const ges_module *module);

/// A VALUE constant of the plan, as a module has it.
GES_INLINE ges_value ges_constant_in(const ges_module *module, ges_value constant) {
    return ges_is_counted(constant) ? ges_op_at(module, constant.as.integer)->link.constant : constant;
}

#endif
