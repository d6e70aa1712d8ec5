// What the parts of planning share.
//
// A routine is laid out as nodes, with its callees inlined. The planner then walks them in order with a *state*, which
// says what each of the bytecode's registers holds, and writes down the actions that cannot be done in advance.
#ifndef GES_VM_PLAN_PLANNER_H
#define GES_VM_PLAN_PLANNER_H

#include "base/binary64.h"
#include "vm/plan/plan.h"

// Guesses: guess.c and guess_rules.c. No result depends on them.

/// The low half is the header of an integer, a float, a percentage, a vector, a point or a boolean, or one of the
/// four below. The high half lists the collections around that, two bits each, from the outermost up.
typedef uint32_t ges_guess;

enum {
    GES_GUESS_NONE = GES_FORM_NOTHING, ///< No value has been seen to get here.
    GES_GUESS_OTHER = GES_FORM_TEXT,   ///< Of another kind, or of several.
    GES_GUESS_STRING = GES_FORM_TAG,   ///< A text or a tag.
    GES_GUESS_OPEN = 0xFF,             ///< From outside the program.
    GES_SOME_UNIT = 0xFF               ///< In a guess, in place of a unit that comes from there.
};

#define GES_UNIT_BITS 0xFF00U

typedef enum ges_guessed_collection {
    GES_IN_NOTHING,
    GES_IN_LIST,
    GES_IN_MAP,
    GES_IN_SEQUENCE ///< A range or an iterator.
} ges_guessed_collection;

typedef struct ges_guesses {
    ges_guess *results;    ///< By address.
    ges_guess **arguments; ///< By routine.
    bool *is_optional;     ///< By string: the program sets a member of this name to Nothing, or asks whether it is.
} ges_guesses;

/// Follows kinds and units through the whole program, by way of calls, messages and the names of members.
ges_guesses ges_guess_types(const ges_module *module, const bool *is_plannable, ges_arena *arena);
ges_guess ges_join_guesses(ges_guess first, ges_guess second);
ges_guess ges_guess_inside(ges_guessed_collection collection, ges_guess item);
ges_guess ges_guess_with_unit(ges_form form, ges_unit unit);
ges_guess ges_guess_of_item(ges_guess collection);
ges_guess ges_guess_of_component(ges_guess whole, unsigned index);
ges_guess ges_guess_of_constant(ges_value constant);
/// What a binary arithmetic opcode gives for these, or GES_GUESS_OTHER.
ges_guess ges_guess_of_arithmetic(uint8_t opcode, ges_guess left, ges_guess right);
/// The same for texts, collections and what comes from outside too.
ges_guess ges_guess_of_any_arithmetic(uint8_t opcode, ges_guess left, ges_guess right);
/// `number` is what the value would be as a number.
ges_guess ges_guess_of_cast(uint16_t type, ges_guess value, ges_guess number);

GES_INLINE ges_guessed_collection ges_collection_in(ges_guess guess) {
    return (ges_guessed_collection)(guess >> 16 & 3);
}

GES_INLINE bool ges_guesses_number(ges_guess guess) {
    return guess <= UINT16_MAX && ((uint8_t)guess | 1) == GES_FORM_FLOAT;
}

GES_INLINE bool ges_guesses_spatial(ges_guess guess) {
    return guess <= UINT16_MAX && ((uint8_t)guess | 1) == GES_FORM_POINT;
}

GES_INLINE ges_unit ges_unit_guessed(ges_guess guess) {
    return (ges_unit)(guess >> 8 & 0xFF);
}

// The planner's own data.

typedef struct ges_plan_block ges_plan_block;

/// An action before it has its place.
typedef struct ges_draft {
    ges_plan_action action;
    ges_plan_block *targets[3];
    struct ges_draft *next;
} ges_draft;

struct ges_plan_block {
    ges_draft *first;
    ges_draft *last;
    ges_plan_block *next; ///< In the order in which they got their first drafts.
    uint32_t entry;
    uint32_t place;
    bool is_reached;
};

/// A value that the planner knows of. It is written once, and states share it.
typedef struct ges_known {
    uint8_t type;
    uint8_t count;   ///< Of `parts`.
    bool is_owned;   ///< A VALUE in a register.
    bool is_settled; ///< A VALUE that has had several types, so that unboxing it where paths meet would fail.
    bool is_doubt;   ///< The unknown outcome of a condition, or what stands for it among paths that all have one.
    bool may_lack;   ///< A VALUE that is Nothing on one of the paths that met.
    uint16_t cell;
    uint16_t header;
    uint16_t first_register; ///< Where the last crossing met it.
    ges_guess guess;
    uint32_t op; ///< The address of the op that gives a CONSTANT or makes a MAP or RANGE.
    uint32_t record;
    uint32_t number;  ///< Tells it from the others of its routine.
    uint32_t meeting; ///< If it stands for different values on paths that meet, the number of that meeting.
    uint32_t seen;    ///< The last search that found it.
    uint32_t epoch;   ///< While this is its path's, nothing but `writer` knows its type.
    ges_value constant;
    struct ges_known *owner; ///< The owned value that keeps a borrowed one alive, or NULL if it needs none.
    struct ges_known **parts;
    ges_draft *writer;
    ges_plan_block *block; ///< The writer's.
} ges_known;

GES_INLINE bool ges_is_known_nothing(const ges_known *value) {
    return value->type == GES_AS_CONSTANT && ges_is_nothing(value->constant);
}

/// What has been read or converted already. `key` is the index of a member's name, or one of those below.
typedef struct ges_fact {
    ges_known *subject;
    ges_known *result;
    uint32_t key;
    uint32_t op; ///< As in a crossing's FACT.
} ges_fact;

enum {
    GES_KEY_OF_TYPE = 1 << 16, ///< Plus a ges_plan_type.
    GES_KEY_OF_TRUTH = 1 << 17,
    GES_FIRST_KEY_OF_RESULT =
        1 << 18, ///< Plus the kind of a typed action and, above that, what tells its right operand.
    GES_MOST_FACTS = 20,
    GES_MOST_RESULT_FACTS = 8,
    GES_REGISTER_WORDS = GES_MOST_PLANNED_REGISTERS / 64
};

typedef struct ges_cell_set {
    uint64_t slots;
    uint64_t registers[GES_REGISTER_WORDS];
} ges_cell_set;

/// One path's knowledge just before a node.
typedef struct ges_plan_state {
    struct ges_plan_state *next; ///< Among those that wait at one node.
    ges_plan_block *block;
    uint32_t serial; ///< Of its arrival.
    uint32_t epoch;  ///< New whenever a copy or a crossing learns of its values.
    int32_t credit;
    uint32_t exit; ///< The last crossing, if nothing observable has happened since.
    uint32_t fact_count;
    ges_cell_set exit_cells; ///< What that crossing reads.
    uint64_t filled;         ///< Which of the first 64 registers may hold an object.
    ges_fact facts[GES_MOST_FACTS];
    ges_known *registers[]; ///< Only the live ones mean anything.
} ges_plan_state;

/// What a node's result is used for.
typedef enum ges_use {
    GES_USE_ANY,
    GES_USE_INTEGER,
    GES_USE_SPATIAL,
    GES_USE_NUMBER,  ///< It cannot be a vector, but no more is known.
    GES_USE_OPTIONAL ///< The program expects it to be Nothing at times.
} ges_use;

/// An instruction at one place of the inlined routine.
typedef struct ges_plan_node {
    const ges_op *op;
    uint16_t address;
    uint16_t base; ///< To add to the op's registers.
    uint16_t out;  ///< With the base added, or GES_NO_CELL.
    uint8_t action;
    uint8_t cost;
    /// Compilers turn `a * b` into a choice between Cartesian and Multiply. This node is that whole choice, when `a` is
    /// not a list. Its address is the first check's, where the stepper takes over otherwise.
    bool is_product;
    bool needs_entry;      ///< In the general version.
    uint8_t use;           ///< A ges_use.
    uint8_t formula_depth; ///< How many arithmetic operations its result goes through.
    uint8_t open_units[2]; ///< Of its operands, once they have any. Each walk over it uses the same.
    uint32_t site;
    uint32_t next; ///< Nodes, or none.
    uint32_t target;
    uint32_t loop_end; ///< At the head of a loop, one past its last node. Otherwise 0.
    uint32_t entry;    ///< The general version's.
    int32_t credit;    ///< The most that can run from here before the end, or a jump back.
    ges_plan_state *waiting;
    ges_known *constant;
} ges_plan_node;

/// An array that grows in the plan's allocator.
#define GES_GROWING(type) \
    struct {              \
        type *items;      \
        size_t count;     \
        size_t capacity;  \
    }

typedef struct ges_planner {
    // What most code uses comes first, where the instructions that reach it are shorter.
    const ges_module *module;

    // The current node.
    ges_plan_node *node;
    ges_plan_state *state;
    int32_t cost; ///< Of the node, or 0 on the way to it.
    bool knows_busy;
    bool meets_doubts;

    // The current version.
    bool is_typed;
    bool has_guessed;
    bool gave_up; ///< It is too large or tangled. What is written from then on is thrown away.
    int64_t work_left;
    struct ges_plan_loop *loop; ///< The innermost.
    uint32_t serial;            ///< Numbers arrivals, meetings and searches.
    uint32_t epoch;             ///< The last that was given to a state.

    // The current routine, which lies in `scratch`.
    uint32_t routine;
    uint32_t register_count;
    GES_GROWING(ges_plan_node) nodes;
    size_t words;   ///< In each set of live registers.
    uint64_t *live; ///< For each node, the registers whose values it or a later one may read.
    ges_arena scratch;

    // More of the current node and version.
    ges_cell_set busy;
    ges_plan_block *first_block;
    ges_plan_block **next_block;
    ges_plan_state *spare_states;
    uint32_t known_count;
    unsigned open_units;
    uint8_t same_units[GES_MOST_OPEN_UNITS]; ///< For each open unit, itself or an earlier unit that it must be.
    ges_known truths[4];                     ///< The constants false, true, Nothing, and Nothing as a doubt.
    /// What a failed allocation gives, so that only the walk needs to look for one.
    ges_known spare_known;
    ges_known *spare_parts[GES_MOST_UNMADE_FIELDS];
    ges_draft spare_draft;
    ges_plan_block spare_block;

    // The whole program.
    ges_arena lasting; ///< Until the plan is made.
    bool out_of_memory;
    ges_guesses guesses;
    ges_plan_routine *routines;
    uint8_t *copies; ///< For each routine, how often it has been inlined with entries inside.
    bool *is_plannable;
    bool *is_queued;
    uint32_t *queue; ///< The routines that need actions of their own.
    size_t queued;
    size_t inlining_allowed; ///< The nodes that inlining may still add.
    GES_GROWING(ges_plan_action) actions;
    GES_GROWING(ges_crossing) crossings;
    GES_GROWING(ges_plan_value) values;
    GES_GROWING(ges_plan_site) sites;
    GES_GROWING(uint16_t) cells;
    GES_GROWING(ges_unit_rule) rules;
} ges_planner;

typedef struct ges_plan_loop {
    struct ges_plan_loop *outer;
    ges_plan_node *head;
    ges_plan_state *returning; ///< The paths that jump back.
    unsigned depth;
    bool changes_in_place;
    bool is_in_first_round;
} ges_plan_loop;

enum {
    GES_FALSE_EDGE,
    GES_TRUE_EDGE,
    GES_NOTHING_EDGE,
    GES_DOUBT
};

/// Adds an item, which is not initialised, to a GES_GROWING. NULL if memory runs out.
#define GES_GROW(planner, array)                                                                    \
    (GES_RESERVE(&(planner)->lasting.allocator, (array).items, (array).capacity, (array).count + 1) \
         ? &(array).items[(array).count++]                                                          \
         : ((planner)->out_of_memory = (planner)->gave_up = true, NULL))

// Nodes: expand.c and analyse.c. Both return false if the routine is left to the stepper.

/// Asks for a routine to be planned, since some call to it is not inlined.
void ges_need_routine(ges_planner *planner, const ges_routine *routine);
bool ges_expand(ges_planner *planner);
/// Finds the loops, the credits, the live registers and the uses of results.
bool ges_analyse_nodes(ges_planner *planner);

GES_FAST_INLINE const uint64_t *ges_live_at(const ges_planner *planner, const ges_plan_node *node) {
    return planner->live + (size_t)(node - planner->nodes.items) * planner->words;
}

GES_INLINE bool ges_has_bit(const uint64_t *set, unsigned bit) {
    return (set[bit / 64] >> (bit % 64) & 1) != 0;
}

GES_INLINE void ges_add_bit(uint64_t *set, unsigned bit) {
    set[bit / 64] |= UINT64_C(1) << (bit % 64);
}

/// Of a word that is not zero.
GES_INLINE unsigned ges_lowest_bit(uint64_t word) {
#ifdef __GNUC__
    return (unsigned)__builtin_ctzll(word);
#else
    return 63 - (unsigned)ges_leading_zeros(word & (0 - word));
#endif
}

/// The registers in a set, in order. `break` does not end it.
#define GES_EACH_LIVE(reg, planner, set)                                         \
    for (unsigned live_word = 0, reg; live_word < (planner)->words; live_word++) \
        for (uint64_t live_bits = (set)[live_word];                              \
             live_bits != 0 && ((reg) = live_word * 64 + ges_lowest_bit(live_bits), true); live_bits &= live_bits - 1)

GES_INLINE uint8_t ges_opcode_at(const ges_plan_node *node) {
    return node->op->instruction.opcode;
}

/// Whether an opcode asks if its first operand is Nothing.
GES_INLINE bool ges_asks_for_value(const ges_instruction *instruction) {
    uint8_t opcode = instruction->opcode;
    return opcode == GES_OP_DEFAULT || opcode == GES_OP_HAS_VALUE || opcode == GES_OP_IS_EMPTY ||
           (opcode == GES_OP_CHECK_TYPE && instruction->y == GES_TYPE_NOTHING);
}

GES_FAST_INLINE uint32_t ges_op_address(const ges_planner *planner) {
    const ges_op *op = planner->node->op;
    return (uint32_t)(op - planner->module->ops);
}

// States, cells and drafts: state.c.

ges_known *ges_new_known(ges_planner *planner, ges_plan_type type, unsigned header);
/// A MAP, RANGE or CURSOR with room for its parts.
ges_known *ges_new_whole(ges_planner *planner, ges_plan_type type, unsigned count);
/// `op` is the address of an op that has the constant, if it has an object.
ges_known *ges_new_constant(ges_planner *planner, ges_value constant, uint32_t op);
ges_plan_block *ges_new_block(ges_planner *planner);
/// A copy in a new block, or an empty state for NULL. NULL if memory runs out.
ges_plan_state *ges_copy_state(ges_planner *planner, ges_plan_state *state);
void ges_drop_state(ges_planner *planner, ges_plan_state *state);
/// Makes a state the current one, at a node or, with a cost of 0, on the way to it.
void ges_stand_at(ges_planner *planner, ges_plan_state *state, ges_plan_node *node, int32_t cost);
/// What a register of the current node's op holds.
ges_known *ges_held_in(ges_planner *planner, uint16_t reg);
/// Puts one value in another's place throughout the state.
void ges_replace(ges_planner *planner, const ges_known *old, ges_known *value);

void ges_add_cells(ges_planner *planner, ges_cell_set *set, ges_known *value);
bool ges_has_cell(const ges_cell_set *set, unsigned cell);
void ges_add_cell(ges_cell_set *set, unsigned cell);
/// The cells that a state's live registers and facts need. Forgets the facts about dead values.
ges_cell_set ges_cells_in_use(ges_planner *planner, ges_plan_state *state, const uint64_t *live);
/// The cells that nothing may be written to at the current node.
ges_cell_set *ges_busy_cells(ges_planner *planner);
/// Gives a value a cell that is not in the set, and adds it.
void ges_place_known(ges_planner *planner, ges_known *value, ges_cell_set *taken);
bool ges_has_spare_slots(ges_planner *planner);

ges_known *ges_recall(const ges_plan_state *state, const ges_known *subject, uint32_t key);
/// The same for the current node, which can count on the result keeping its cell.
ges_known *ges_reuse_fact(ges_planner *planner, const ges_known *subject, uint32_t key);
void ges_remember(ges_planner *planner, ges_fact fact);

/// Adds an action to the current block.
ges_draft *ges_draft_action(ges_planner *planner, ges_plan_kind kind, ges_plan_type type);
/// Adds one before all others.
void ges_draft_first(ges_planner *planner, ges_plan_kind kind);
/// Gives a draft a new value as its result.
ges_known *ges_give(ges_planner *planner, ges_draft *draft, ges_known *value);
/// A value's cell, for an action to read.
uint16_t ges_read_cell(ges_known *value);
/// The same, or GES_CONSTANT_CELL with the constant put into the draft as `type`.
uint16_t ges_read_operand(ges_draft *draft, ges_known *value, ges_plan_type type);
/// Ends the current block with a jump.
void ges_jump_to(ges_planner *planner, ges_plan_block *block, int32_t credit);

// Crossings: describe.c.

/// A crossing of the current state, from which the stepper goes on.
uint32_t ges_exit_to_stepper(ges_planner *planner);
/// The exit for a guess.
uint32_t ges_exit_for_guard(ges_planner *planner);
/// Lets the plan be entered at the current state's block, which must be empty.
void ges_make_entry(ges_planner *planner);
ges_value ges_portable_constant(const ges_known *value);

// Open units: open_units.c.

/// A header of this form, with an open unit for the current node's first operand or for another.
ges_guess ges_open_header(ges_planner *planner, ges_form form, bool is_first);
/// A header or guess with the earliest unit that its own must be.
ges_guess ges_settled_header(const ges_planner *planner, ges_guess header);
/// Makes two units one for the whole version. False if they are known to differ.
bool ges_unite_units(ges_planner *planner, ges_unit first, ges_unit second);
/// ges_join_guesses, after uniting the units of two numbers or vectors.
ges_guess ges_unite_headers(ges_planner *planner, ges_guess first, ges_guess second);
/// May be GES_UNIT_CLASH.
ges_unit ges_derived_unit(ges_planner *planner, ges_unit_law law, ges_unit left, ges_unit right);
/// ges_guess_of_arithmetic for the current node, on headers whose units may be open.
ges_guess ges_header_of_arithmetic(ges_planner *planner, ges_guess left, ges_guess right);
/// Ends a version: settles the units of its drafts and of the values from `first_value` on, and keeps only the rules
/// that a host must check. False if one of the others is broken.
bool ges_settle_units(ges_planner *planner, size_t first_value);

// Changing a value's type: convert.c.

/// The header that a value has or is guessed to have, with that of a float for any REAL.
ges_guess ges_header_expected(ges_planner *planner, const ges_known *value);
/// Whether it is a number or vector in a slot.
bool ges_is_unboxed(const ges_known *value);
ges_plan_type ges_type_for(ges_guess header);
/// The value as an INTEGER, REAL or VECTOR, behind a guard if need be. A constant number stays a constant.
ges_known *ges_unboxed(ges_planner *planner, ges_known *value, ges_guess header);
/// The value as a VALUE or a constant.
ges_known *ges_boxed(ges_planner *planner, ges_known *value);
/// Loads a constant as `type`. Any other value is in a cell already.
ges_known *ges_in_cell(ges_planner *planner, ges_known *value, ges_plan_type type);
/// A VALUE or constant in a new register.
ges_known *ges_owned_copy(ges_planner *planner, ges_known *value);
/// The number of fields of a MAP or of a small constant map literal, and otherwise 0.
unsigned ges_field_count(const ges_planner *planner, const ges_known *value);
ges_known *ges_field_of(ges_planner *planner, const ges_known *value, unsigned index);

// Where paths meet: meet.c.

/// A value that can stand for both at a meeting. It is `first` if that will do.
ges_known *ges_join(ges_planner *planner, uint32_t meeting, ges_known *first, ges_known *second);
/// A value that can stand for others of this one's type.
ges_known *ges_vary(ges_planner *planner, uint32_t meeting, ges_known *value);
/// Gives cells to a meeting's values, where possible those that they have in one of a list of states.
void ges_place_meeting(ges_planner *planner, uint32_t meeting, ges_plan_state *joined, const ges_plan_state *models);
/// Forgets the facts that `other` lacks. Returns whether there were any.
bool ges_keep_common_facts(ges_plan_state *joined, const ges_plan_state *other);
/// Ends a path: moves its values to where `joined` has them, and jumps there.
void ges_lead_to(ges_planner *planner, uint32_t meeting, ges_plan_state *state, ges_plan_state *joined);
/// One state for a list of them at a node, or NULL for none.
ges_plan_state *ges_meet(ges_planner *planner, ges_plan_state *states, ges_plan_node *node);

// The walk: walk.c.

/// Drafts one version of the routine. False if it gave up.
bool ges_walk_routine(ges_planner *planner);
/// Ends the current node on a path. `result` may be NULL.
void ges_go_to(ges_planner *planner, ges_plan_state *state, ges_known *result, uint32_t node);
/// A constant with the value's truth, if a path knows that.
ges_known *ges_known_truth(const ges_plan_state *state, ges_known *value);
/// A copy of the current state, as the path along an edge of a draft. NULL if memory runs out.
ges_plan_state *ges_branch_off(ges_planner *planner, ges_draft *draft, unsigned edge);

// One node. Each of these that returns a bool does nothing observable and returns false if the node is not its
// business.

/// For a node that needs no action on this path: decide.c.
bool ges_pass_freely(ges_planner *planner);
/// Branches, logic and comparisons: decide.c.
bool ges_plan_decision(ges_planner *planner);
/// Typed arithmetic: formula.c. The result, or NULL.
ges_known *ges_plan_formula(ges_planner *planner);
/// The header to unbox each of two operands with. False if they had better stay boxed.
bool ges_choose_headers(ges_planner *planner, ges_known *const *operands, ges_guess *headers);
/// The key of the fact that has this result of a left operand, or 0.
uint32_t ges_key_of_result(const ges_planner *planner, ges_plan_kind kind, const ges_known *right);
/// A typed action on one or two values. `right` may be NULL.
ges_known *ges_plan_typed(ges_planner *planner, ges_plan_kind kind, ges_guess header, ges_known *left,
                          ges_known *right);
/// Vectors and points: geometry.c. The result, or NULL.
ges_known *ges_plan_geometry(ges_planner *planner);
/// Members, items, literals and iterators: data.c.
bool ges_plan_data(ges_planner *planner);
/// An action that reads `left` behind a guard.
ges_draft *ges_draft_guard(ges_planner *planner, ges_plan_kind kind, ges_plan_type type, ges_known *left);
/// Gives a draft a result that is borrowed from `whole`.
ges_known *ges_give_part(ges_planner *planner, ges_draft *draft, ges_known *whole, ges_guess guess);
/// Loops over a map's entries: entries.c. `next` is the first op to read the iterator. The CURSOR, or NULL.
ges_known *ges_open_entries(ges_planner *planner, const ges_op *next);
bool ges_plan_next_entry(ges_planner *planner);
ges_known *ges_part_of_entry(ges_planner *planner, const ges_known *entry, ges_text name);
/// Any node, as its op: general.c.
void ges_plan_generally(ges_planner *planner);
/// Drops an iterator or builder.
void ges_plan_close(ges_planner *planner);
/// A PERFORM of the op at an address, with `operands` boxed and loaded.
ges_draft *ges_draft_op(ges_planner *planner, ges_plan_kind kind, uint32_t address, ges_known **operands, size_t count);
/// Empties the registers that hold only dead values, which could keep a live one from changing in place.
void ges_release_dead(ges_planner *planner);
/// Gives the values that are borrowed from one which is about to change references of their own.
void ges_detach_from(ges_planner *planner, const ges_known *owner);
ges_known *ges_new_owned(ges_planner *planner, ges_guess guess);
/// A read that may move its member out of a map: take.c.
bool ges_plan_taking(ges_planner *planner);
/// Follows the read of an unmade map's field, which its registers then lack if the op may take it.
void ges_forget_field(ges_planner *planner, const ges_known *map, const ges_known *field);
/// Whether a NEXT is to move its item out of a CURSOR's list, or for NULL out of an iterator's. If so, prepares that.
bool ges_takes_item(ges_planner *planner, const ges_known *list, ges_guess item);
/// Whether a guess may pay here: in a loop, or at the start of a long formula.
bool ges_is_worth_guessing(ges_planner *planner);

/// Appends the version's drafts to the plan's actions: lay_out.c.
void ges_lay_out(ges_planner *planner);

#ifdef GES_CHECKED
void ges_verify_plan(const ges_plan *plan, const ges_program *program);
#else
#define ges_verify_plan(plan, program) (void)0
#endif

#endif
