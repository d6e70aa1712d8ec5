// A linked program: each instruction decoded into an op with its operands and constants resolved.
#ifndef GES_VM_MODULE_H
#define GES_VM_MODULE_H

#include "ges/native/table.h"
#include "value/external.h"
#include "vm/vm.h"

/// What running an op means. Many opcodes share one.
typedef enum ges_action {
    GES_ACTION_NOP,
    GES_ACTION_CLEAR,    ///< Sets the registers of `outputs` to Nothing.
    GES_ACTION_CONSTANT, ///< `link.constant`. Staging is a load or a move into the register above the frame.
    GES_ACTION_MOVE,
    GES_ACTION_PREDICATE,    ///< The return from an inlined predicate.
    GES_ACTION_OPERATE,      ///< `link.operation`.
    GES_ACTION_MEMBER,       ///< `link.constant` is the name.
    GES_ACTION_CHECK_CUSTOM, ///< `link.constant` is the type's name.
    GES_ACTION_CONSTRUCT_DATA,
    GES_ACTION_MAKE_MAP,
    GES_ACTION_UPDATE,    ///< The map in `reads[0]`, with the keys of `link.layout` set to `list`.
    GES_ACTION_SET_KEY,   ///< The map in `reads[0]`, with the key in `reads[1]` set to `reads[2]`.
    GES_ACTION_APPEND,    ///< The union of `reads[0]` with a list of just `reads[1]`.
    GES_ACTION_ONLY_ITEM, ///< A move that pays for a round of the loop that it stands for.
    GES_ACTION_MAKE_RECORD,
    GES_ACTION_MAKE_MESSAGE, ///< `link.signature`.
    GES_ACTION_EXTENSION,
    GES_ACTION_CONSTRUCT_EXTERNAL,
    GES_ACTION_SEND, ///< `link.signature`, or NULL if the first of `reads` holds the message.
    GES_ACTION_CANCEL,
    GES_ACTION_RANDOM_PUSH,
    GES_ACTION_RANDOM_POP,
    GES_ACTION_CLOSE, ///< Writes Nothing. Unlike a load it is never removed, since it frees the iterator.

    // These may jump.
    GES_ACTION_JUMP,
    GES_ACTION_BRANCH,
    GES_ACTION_OPERATE_OR_JUMP,
    GES_ACTION_NEXT,
    GES_ACTION_NEXT_COMPONENTS,

    // These may change the frame, which only the stepper does.
    GES_ACTION_CALL,
    GES_ACTION_CAST_CUSTOM, ///< If it expects a map, `outputs` are the arguments of the constructor that it will run.
    GES_ACTION_PARSE,
    GES_ACTION_RETURN
} ges_action;

/// The keys of a map literal, and where its values go.
typedef struct ges_layout {
    ges_shape *shape;
    const uint32_t *slots; ///< For each value in the order written.
} ges_layout;

typedef struct ges_linked_extension {
    ges_function_fn call;
    void *user;
    ges_destroy_fn destroy; ///< Only if a registry gave it: a catalog runs its own.
    const char *name;       ///< `extension.function`, which is what a failed call reports.
    size_t argument_count;
} ges_linked_extension;

typedef struct ges_linked_constructor {
    const ges_type *type; ///< Counted.
    size_t index;
} ges_linked_constructor;

enum {
    GES_MOST_READS = 6,
    GES_MOST_SHARERS = 4,
    GES_MOST_SPREAD_FIELDS = 16 ///< The `outputs` of a cast.
};

/// Registers are relative to the frame. An op reads `reads`, `list` and `tags`, and then writes `out` and `outputs`.
typedef struct ges_op {
    ges_instruction instruction;
    uint8_t action;
    uint8_t read_count;
    bool writes;
    bool takes_first; ///< Nothing reads the value of `reads[0]` afterwards, so the op may move or change it.
    /// Nothing reads the member or item again through this container, so the op may move it out. For a member that
    /// also holds through the registers in `list`, which may have the same container.
    bool takes_part;
    bool lists_parent : 1; ///< The first of that `list` is the map that the container has just been read from.
    bool lists_key : 1;    ///< The last of that `list` must have the op's key, for it is that key which gets replaced.
    bool is_unbound : 1;   ///< A shared op that needs a host's values. See ges_op_at.
    bool is_target : 1;
    int16_t displacement; ///< From a no-op to the instruction that it stands for.
    uint16_t out;
    uint16_t reads[GES_MOST_READS];
    uint16_t list_count;
    uint16_t tag_count;
    uint16_t output_count;
    int32_t jump; ///< The distance to the target, in ops. From a constant, to the earlier one that it stages.
    const uint16_t *list;
    union {
        const uint16_t *tags;
        uint64_t dead; ///< Without tags: those of the first registers that neither this op nor a later one reads.
    };
    const uint16_t *outputs;
    union {
        ges_value constant; ///< Borrowed from the module.
        ges_operation operation;
        size_t own_place; ///< Of an unbound op: where each module has its own.
        struct {
            ges_signature *signature;
            uint32_t origin; ///< Of a send.
        };
        ges_layout layout;
        const ges_linked_extension *extension;
        struct {
            const ges_linked_constructor *linked;
            const uint16_t *order; ///< For each parameter, its place in `list`.
        } constructor;
        struct {
            const ges_text *type; ///< Points into the program.
            const ges_text *labels;
        } data;
        struct {
            ges_string *type_name;
            ges_shape *shape; ///< For the keys of the map that the op before makes, if it does. Otherwise NULL.
        } record;
        struct {
            const ges_routine *routine; ///< For a cast, NULL if the type is not one of the program's records.
            ges_string *type_name;
        } callee;
    } link;
} ges_op;

/// What linking makes of a binding.
typedef union ges_linked_binding {
    ges_signature *signature;
    ges_linked_extension extension;
    ges_linked_constructor constructor;
} ges_linked_binding;

typedef struct ges_plan ges_plan;

struct ges_module {
    ges_heap *heap;
    ges_program *program;
    ges_op *ops; ///< One for each instruction. Once planned, they may be the program's: see ges_op_at.
    ges_op *own_ops;
    const ges_plan *plan;                ///< NULL if only the stepper is to run.
    struct ges_step *steps;              ///< One for each of the plan's actions.
    const ges_native_fn *native_entries; ///< For NATIVE steps, as is the next.
    const ges_native_table *native_table;
    ges_linked_binding *bindings;
    ges_script_handler *handlers;
    size_t handler_count;
    ges_value *held; ///< The constants, shapes and signatures that ops borrow.
    size_t held_count;
    size_t held_capacity;
    uint64_t earlier_sends; ///< Those that the machine had linked before.
    uint32_t *sends;        ///< Their addresses, in the order of their origins.
    size_t send_count;
    size_t send_capacity;
    ges_tree_node sender;
    ges_tree_node **senders; ///< The machine's tree, once `sender` is in it.
    void *collector;
    ges_arena arena; ///< Holds the module and its tables.
};

/// The op at an address, with its link. Hosts share a program's ops, and have their own of those that hold values.
GES_FAST_INLINE const ges_op *ges_op_at(const ges_module *module, size_t address) {
    const ges_op *op = &module->ops[address];
    return op->is_unbound ? &module->own_ops[op->link.own_place] : op;
}

GES_INLINE uint32_t ges_register_limit(const ges_vm *vm) {
    int32_t limit = vm->env.limits->max_register_values;
    return limit > 0 ? (uint32_t)limit : 512;
}

GES_INLINE uint32_t ges_call_depth_limit(const ges_vm *vm) {
    int32_t limit = vm->env.limits->max_call_depth;
    return limit < 0 ? 0 : limit < UINT16_MAX ? (uint32_t)limit : UINT16_MAX;
}

/// Makes room on the machine's stacks. Pointers into them become invalid.
bool ges_vm_reserve(ges_vm *vm, size_t registers, size_t depth);

/// Whether a MAKE_RECORD op's own shape has the keys of a map's.
GES_INLINE bool ges_record_fits(const ges_op *op, const ges_shape *map_shape) {
    const ges_shape *shape = op->link.record.shape;
    bool fits = shape != NULL && shape->count == map_shape->count;
    for (uint32_t index = 0; fits && index < shape->count; index++) {
        fits = shape->keys[index].as.object == map_shape->keys[index].as.object;
    }
    return fits;
}

GES_INLINE bool ges_op_may_jump(const ges_op *op) {
    return op->action >= GES_ACTION_JUMP && op->action <= GES_ACTION_NEXT_COMPONENTS;
}

GES_INLINE bool ges_op_may_change_frame(const ges_op *op) {
    return op->action >= GES_ACTION_CALL;
}

/// Whether an op writes `out` and then simply goes on, so that it could as well write another register.
GES_INLINE bool ges_op_just_writes(const ges_op *op) {
    return op->writes && !ges_op_may_jump(op) && !ges_op_may_change_frame(op);
}

GES_INLINE bool ges_op_falls_through(const ges_op *op) {
    return op->action != GES_ACTION_JUMP && op->action != GES_ACTION_RETURN;
}

/// Which of `reads` an op changes or takes a part of.
GES_INLINE unsigned ges_subject_of(const ges_op *op) {
    return op->instruction.opcode == GES_OP_PROPERTY_ACCESS;
}

/// Whether an opcode's result may be its first operand, changed in place.
GES_INLINE bool ges_can_change_first(uint8_t opcode) {
    switch (opcode) {
    case GES_OP_UNION:
    case GES_OP_ADD:
    case GES_OP_SUBTRACT:
    case GES_OP_TAKE_FIRST:
    case GES_OP_DROP_FIRST:
    case GES_OP_TAKE_LAST:
    case GES_OP_DROP_LAST: return true;
    default: return false;
    }
}

/// Whether an op does better if nothing else holds its subject.
GES_INLINE bool ges_op_may_reuse(const ges_op *op) {
    return op->takes_part || (op->takes_first && (op->instruction.unit_and_flags & GES_FLAG_NUMERIC) == 0 &&
                              ges_can_change_first(op->instruction.opcode));
}

GES_INLINE bool ges_op_has_flag(const ges_op *op, unsigned flag) {
    return (op->instruction.unit_and_flags & flag) != 0;
}

#endif
