// The state of the virtual machine, which a host owns and fills in. driver/driver.h links programs and runs them on it.
#ifndef GES_VM_VM_H
#define GES_VM_VM_H

#include "base/tree.h"
#include "ges/inspect.h"
#include "program/program.h"
#include "vm/operation.h"

/// A program linked for one host.
typedef struct ges_module ges_module;

typedef struct ges_fast_result {
    int64_t budget_left;
    bool ended; ///< The handler has returned or failed. Otherwise it goes on at `vm->step`, or leaves by `vm->exit`.
} ges_fast_result;

struct ges_vm;
struct ges_step;

/// Where the fast path begins a handler.
typedef struct ges_fast_entry {
    /// ges_run_fast, or its like for native code.
    ges_fast_result (*run)(struct ges_vm *vm, struct ges_step *step, int64_t fuel, ges_value *cells);
    struct ges_step *step; ///< NULL if it cannot.
    int64_t cost;          ///< The budget to pay in advance.
    uint32_t registers;    ///< Those that it uses itself.
} ges_fast_entry;

#define GES_NO_FAST_ENTRY INT64_MAX

/// A handler of a module. Its values are borrowed from the module.
typedef struct ges_script_handler {
    ges_module *module;
    ges_signature *signature; ///< For a handler by name, the dispatch signature `Name(message)`.
    bool by_name;
    ges_value required_tags; ///< A list of tags, or Nothing if there are none.
    ges_value excluded_tags;
    uint32_t entry;
    uint32_t registers;
    uint32_t argument_count;
    ges_fast_entry fast; ///< Its cost is GES_NO_FAST_ENTRY if the stepper must start it.
} ges_script_handler;

/// How a message leaves a script.
enum {
    GES_SEND_PUBLISH = 1,
    GES_SEND_RESULT = 2, ///< From an instruction with a result, which a full queue stops.
    GES_SEND_REPEAT = 4  ///< A named timer whose delay is its period.
};

/// A machine numbers the sending ops that it links, so that a message can tell where it came from without holding its
/// program. That number, its *origin*, lies in these bits of `how` and then of the delivery's flags. 0 is unknown.
#define GES_ORIGIN_SHIFT 8
#define GES_ORIGIN_BITS (UINT32_MAX << GES_ORIGIN_SHIFT)

/// A call in progress below the running routine.
typedef struct ges_frame {
    uint32_t call_address;
    uint32_t base; ///< The caller's first register.
} ges_frame;

/// The values that lie below the first register, for the fast path's slots.
#define GES_CELLS_BELOW 128

/// Those beyond the last that any handler needs, so that they can be checked this many at a time.
#define GES_SPARE_REGISTERS 8

/// The host fills in `env` and the group that starts with `context`, and zeroes the rest. All of a paused handler is in
/// here.
typedef struct ges_vm {
    // The fields that most code uses come first, where the instructions that reach them are shorter.
    ges_env env;
    const ges_script_handler *handler; ///< NULL between handlers.
    ges_value *registers;              ///< Each always owns its value. None holds an object between handlers.
    uint32_t registers_used;           ///< No register from here up holds an object.
    uint32_t depth;
    uint32_t base;    ///< The running routine's first register.
    uint32_t address; ///< The next instruction, or the one that is running or has failed.
    /// The fast path's place, while it is inside a call that can report a limit, or where it goes on after an
    /// instruction that overdrew its work.
    struct ges_step *step;
    int64_t step_cost; ///< The budget to pay in advance for going on from there.
    int64_t steps_left;
    ges_value *operands; ///< Where an instruction's operands are gathered.
    ges_frame *frames;

    /// Unless `step` is set, the crossing by which the fast path has yet to hand its values to the stepper, or NULL.
    const struct ges_crossing *exit;
    uint32_t slot_cells;  ///< Those of the routine that was last entered.
    bool is_falling_back; ///< It runs in its general version, and will try the typed one again...
    int64_t patience;     ///< ...after this many instructions.

    size_t register_capacity;
    size_t operand_capacity;
    size_t frame_capacity;
    int64_t step_allowance; ///< For each handler, as is the next.
    int64_t loop_allowance;
    int64_t fast_allowance; ///< What a handler may begin on the fast path with.
    bool *kinds_run;        ///< For tests. If set, a checked build marks each kind of step that it runs.

    ges_context *context; ///< For extensions.
    bool plain_stepper;
    bool skips_imports; ///< Links modules that can be listed but not run.
    /// Takes over a reference to a message. `delay` is in microseconds, or 0.
    /// Returns what a send expression gives the script. May latch a failure.
    bool (*send)(struct ges_vm *vm, ges_message *message, unsigned how, int64_t delay);
    /// The same for a plain `emit` without tags, which is most sends. False if it latched a failure.
    bool (*emit)(struct ges_vm *vm, ges_message *message, uint32_t origin);
    /// As `send`, for a timer with a borrowed name.
    bool (*arm)(struct ges_vm *vm, ges_message *message, unsigned how, int64_t delay, ges_string *name);
    /// `mode` is a GES_CANCEL_*, of which only the first has a name. Returns whether there were any such timers.
    bool (*cancel)(struct ges_vm *vm, unsigned mode, const ges_string *name);
    /// Tells the host of an error that does not end the handler.
    void (*report_error)(struct ges_vm *vm, const char *code, const char *message);
    const ges_profiler *profiler; ///< Optional.

    /// Asks the inspector about the next instruction. NULL without one.
    ges_verdict (*inspect)(struct ges_vm *vm, bool is_start);
    ges_inspector_fn inspector;
    void *inspector_user;
    uint64_t linked_sends;  ///< Of all modules so far.
    ges_tree_node *senders; ///< The modules that have sends, by their `earlier_sends`.
    bool is_at_start;       ///< The inspector has yet to let the handler's first instruction run.
} ges_vm;

/// Frees the machine's stacks. No handler may be running.
void ges_vm_close(ges_vm *vm);

#endif
