// Guesses the kind and unit of every value from the program alone. All members of one name share a guess, as do the
// arguments of one function or message, and the values of one key of the state.
#include "base/names.h"
#include "vm/plan/planner.h"

enum {
    MOST_ROUNDS = 6,
    MOST_PROBES = 8
};

typedef struct receiver {
    const ges_signature *signature;
    ges_guess *arguments;
} receiver;

typedef struct guesser {
    const ges_module *module;
    const bool *is_plannable;
    ges_guesses found;
    ges_guess *members; ///< By string.
    ges_guess *stored;  ///< By string: what the state has for that key.
    ges_guess *returns; ///< By routine.
    receiver *receivers;
    size_t receiver_mask;
    int round;
    bool changed;
    ges_guess registers[GES_MOST_PLANNED_REGISTERS + 1];
    bool is_unread[GES_MOST_PLANNED_REGISTERS + 1];
    bool may_lack[GES_MOST_PLANNED_REGISTERS + 1]; ///< It may have been given `nothing`.
    const ges_op *writers[GES_MOST_PLANNED_REGISTERS + 1];
} guesser;

static void widen(guesser *self, ges_guess *guess, ges_guess seen) {
    ges_guess joined = ges_join_guesses(*guess, seen);
    self->changed |= joined != *guess;
    *guess = joined;
}

static ges_guess read_register(guesser *self, unsigned reg) {
    self->is_unread[reg] = false;
    return self->registers[reg];
}

/// The arms of a choice write one register in turn, with no read in between. Each ends at a jump or at its target.
static void write_register(guesser *self, const ges_op *op, ges_guess guess) {
    unsigned reg = op->out;
    bool joins = self->is_unread[reg] &&
                 (op[1].action == GES_ACTION_JUMP || (op[1].is_target && op[1].action != GES_ACTION_NEXT));
    bool lacks = op->action == GES_ACTION_CONSTANT ? ges_is_nothing(op->link.constant)
                                                   : op->action == GES_ACTION_MOVE && self->may_lack[op->reads[0]];
    self->may_lack[reg] = lacks || (joins && self->may_lack[reg]);
    self->writers[reg] = op;
    self->registers[reg] = joins ? ges_join_guesses(self->registers[reg], guess) : guess;
    // An extension's result that no jump follows is not an arm, and often is never read.
    self->is_unread[reg] = op->action != GES_ACTION_EXTENSION || op[1].action == GES_ACTION_JUMP;
}

/// Its place, or a free one. NULL if the search takes too long.
static receiver *find_receiver(const guesser *self, const ges_signature *signature) {
    for (size_t probe = 0; signature != NULL && probe < MOST_PROBES; probe++) {
        receiver *found = &self->receivers[(signature->hash + probe) & self->receiver_mask];
        if (found->signature == NULL || found->signature == signature) {
            return found;
        }
    }
    return NULL;
}

static ges_guess *arguments_sent_by(const guesser *self, const ges_op *op) {
    const receiver *found = op->action == GES_ACTION_SEND ? find_receiver(self, op->link.signature) : NULL;
    return found != NULL && found->signature != NULL && found->signature->count == op->list_count ? found->arguments
                                                                                                  : NULL;
}

static ges_index_list keys_of(const guesser *self, const ges_op *op) {
    return ges_image_list(&self->module->program->image,
                          op->instruction.opcode == GES_OP_CREATE_MAP ? op->instruction.x : GES_NO_INDEX);
}

static void set_member(guesser *self, unsigned name, unsigned reg) {
    widen(self, &self->members[name], self->registers[reg]);
    self->found.is_optional[name] |= self->may_lack[reg];
}

/// A literal's items are read where they were staged, since one of constants has no operands left.
static ges_guess of_literal(guesser *self, const ges_op *op) {
    ges_frame_state frame = self->module->program->frames[op - self->module->ops];
    ges_index_list keys = keys_of(self, op);
    ges_guess item = GES_GUESS_NONE;
    for (unsigned index = 0; index < frame.staged; index++) {
        ges_guess staged = read_register(self, frame.length + index);
        item = ges_join_guesses(item, staged);
        if (index < keys.count) {
            set_member(self, keys.items[index], frame.length + index);
        }
    }
    bool is_measured = ges_guesses_number(item) || item == GES_GUESS_OPEN;
    switch (op->instruction.opcode) {
    case GES_OP_CREATE_MAP: return ges_guess_inside(GES_IN_MAP, item);
    case GES_OP_CREATE_LIST: return ges_guess_inside(GES_IN_LIST, item);
    default:
        return !is_measured ? (item == GES_GUESS_NONE ? item : GES_GUESS_OTHER)
                            : ges_guess_with_unit(op->instruction.opcode == GES_OP_CREATE_VECTOR ? GES_FORM_VECTOR
                                                                                                 : GES_FORM_POINT,
                                                  item == GES_GUESS_OPEN ? GES_SOME_UNIT : ges_unit_guessed(item));
    }
}

/// The keys are those of the literal before it, which is not made.
static ges_guess of_update(guesser *self, const ges_op *op, ges_guess map) {
    const ges_image *image = &self->module->program->image;
    ges_index_list keys = ges_image_list(image, image->code[op - self->module->ops - 1].x);
    GES_ASSERT(keys.count == op->list_count);
    for (unsigned index = 0; index < keys.count; index++) {
        set_member(self, keys.items[index], op->list[index]);
        map = ges_join_guesses(map, ges_guess_inside(GES_IN_MAP, self->registers[op->list[index]]));
    }
    return map;
}

static ges_guess of_iterated(const guesser *self, const ges_op *op, ges_guess first) {
    ges_guess item = ges_guess_of_item(first);
    for (unsigned index = 0; index < op->list_count; index++) {
        item = ges_join_guesses(item, ges_guess_of_item(self->registers[op->list[index]]));
    }
    switch (op->instruction.unit_and_flags >> GES_ITERATOR_MODE_SHIFT) {
    case GES_ITERATOR_ENTRIES: return ges_guess_inside(GES_IN_MAP, item);
    case GES_ITERATOR_LOCKSTEP:
    case GES_ITERATOR_CARTESIAN: return ges_guess_inside(GES_IN_LIST, item);
    default: return item;
    }
}

static bool is_literal(const ges_op *op) {
    return op != NULL && op->action == GES_ACTION_CONSTANT;
}

static bool is_negative(const ges_op *op) {
    return is_literal(op) ? op->link.constant.as.integer < 0 : op != NULL && op->instruction.opcode == GES_OP_NEGATE;
}

static ges_guess of_operation(guesser *self, const ges_op *op, ges_guess first, ges_guess second) {
    uint8_t opcode = op->instruction.opcode;
    ges_guess number = ges_guesses_number(first) || first == GES_GUESS_NONE ? first
                       : first == GES_GUESS_OPEN                            ? GES_FORM_FLOAT | GES_UNIT_BITS
                                                                            : GES_FORM_FLOAT;
    switch (opcode) {
    case GES_OP_POWER:
        return ges_unit_guessed(number) != GES_UNIT_NONE ? number | GES_UNIT_BITS
               : number == GES_GUESS_NONE || (second == GES_FORM_INTEGER && !is_negative(self->writers[op->reads[1]]))
                   ? number
                   : GES_FORM_FLOAT;
    case GES_OP_RANDOM_TAKE_FLOAT:
    case GES_OP_HYPOT_2D:
    case GES_OP_HYPOT_3D:
    case GES_OP_DISTANCE_2D:
    case GES_OP_DISTANCE_3D: return number == GES_GUESS_NONE ? number : number | 1;
    case GES_OP_CAST_NUMERIC: return number;
    case GES_OP_CAST_UNIT:
        return ges_guess_with_unit(ges_guesses_spatial(first) ? (ges_form)(uint8_t)first : GES_FORM_FLOAT,
                                   op->instruction.unit_and_flags & GES_FLAG_UNIT_MASK);
    case GES_OP_CAST: return ges_guess_of_cast(op->instruction.y, first, number);
    case GES_OP_ABS:
    case GES_OP_DISTANCE: return ges_guesses_spatial(first) ? ges_guess_of_item(first) : number;
    case GES_OP_MOVE:
    case GES_OP_NEGATE:
    case GES_OP_CROSS: return first;
    case GES_OP_CROSS_3D:
    case GES_OP_NORMALIZE:
    case GES_OP_NORMALIZE_2D:
    case GES_OP_NORMALIZE_3D: return GES_FORM_VECTOR;
    case GES_OP_CLAMP: return ges_join_guesses(ges_join_guesses(first, second), self->registers[op->reads[2]]);
    case GES_OP_RANDOM_TAKE:
    case GES_OP_DEFAULT:
    case GES_OP_UNION: return ges_join_guesses(first, second);
    case GES_OP_TAKE_FIRST:
    case GES_OP_DROP_FIRST:
    case GES_OP_TAKE_LAST:
    case GES_OP_DROP_LAST:
    case GES_OP_TAKE_HIGHEST:
    case GES_OP_TAKE_LOWEST:
    case GES_OP_DROP_HIGHEST:
    case GES_OP_DROP_LOWEST:
    case GES_OP_REVERSE:
        // Dice and Bytes keep their kind, and so does a range. An iterator becomes a list.
        return first == GES_GUESS_OTHER ? first : ges_guess_inside(GES_IN_LIST, ges_guess_of_item(first));
    case GES_OP_PROPERTY_ACCESS: return ges_guess_of_item(second);
    case GES_OP_INDEX_ACCESS:
    case GES_OP_FIRST:
    case GES_OP_LAST:
    case GES_OP_SINGLE:
    case GES_OP_ONE_WEIGHTED:
    case GES_OP_ONE_RANDOM: return ges_guess_of_item(first);
    case GES_OP_CREATE_RANGE_ITERATOR_SHORT:
    case GES_OP_CREATE_RANGE:
    case GES_OP_CREATE_RANGE_ITERATOR:
        // A computed start is nearly always whole, even where it is guessed to be real.
        return ges_guess_inside(
            GES_IN_SEQUENCE, op->read_count != 0 && is_literal(self->writers[op->reads[0]]) ? first : GES_FORM_INTEGER);
    case GES_OP_CREATE_RANGE_WITH_STEP:
    case GES_OP_CREATE_RANGE_ITERATOR_WITH_STEP:
        return ges_guess_inside(GES_IN_SEQUENCE, ges_join_guesses(first, self->registers[op->reads[2]]));
    case GES_OP_ITERATOR_CREATE:
    case GES_OP_ITERATOR_CREATE_OR_JUMP: return ges_guess_inside(GES_IN_SEQUENCE, of_iterated(self, op, first));
    case GES_OP_SPLIT_TEXT:
    case GES_OP_KEYS_OF_MAP: return ges_guess_inside(GES_IN_LIST, GES_GUESS_STRING);
    case GES_OP_ENTRIES_OF_MAP:
        return ges_guess_inside(GES_IN_LIST, ges_guess_inside(GES_IN_MAP, ges_guess_of_item(first)));
    case GES_OP_ZIP: return ges_guess_inside(GES_IN_LIST, ges_guess_inside(GES_IN_MAP, GES_GUESS_OPEN));
    case GES_OP_CARTESIAN: return GES_GUESS_NONE; // Nearly always the arm of a product that is not taken.
    case GES_OP_MAP_BUILDER_FINISH: return ges_guess_inside(GES_IN_MAP, first);
    case GES_OP_GROUP_BUILDER_FINISH: return ges_guess_inside(GES_IN_MAP, ges_guess_inside(GES_IN_LIST, first));
    default: break;
    }
    switch (ges_family_of(opcode)) {
    case GES_FAMILY_ARITHMETIC: return ges_guess_of_any_arithmetic(opcode, first, second);
    case GES_FAMILY_ROUNDING:
        return ges_unit_guessed(number) == GES_UNIT_NONE || ges_unit_guessed(number) == GES_SOME_UNIT ? GES_FORM_INTEGER
                                                                                                      : number;
    case GES_FAMILY_LIST_BUILDER:
    case GES_FAMILY_MAP_BUILDER:
    case GES_FAMILY_DISTINCT_BUILDER:
    case GES_FAMILY_GROUP_BUILDER:
    case GES_FAMILY_ORDER_BUILDER:
        // A builder is known by what has been added to it.
        if (!op->writes) {
            self->registers[op->reads[0]] = ges_join_guesses(first, self->registers[op->reads[op->read_count - 1]]);
        }
        return op->read_count == 0 ? GES_GUESS_NONE : ges_guess_inside(GES_IN_LIST, first);
    default:
        switch (ges_opcode_info_of(opcode)->result) {
        case GES_RESULT_COLLECTION: return ges_guess_inside(GES_IN_LIST, ges_guess_of_item(first));
        case GES_RESULT_TRUTH: return GES_FORM_BOOLEAN;
        case GES_RESULT_WHOLE: return GES_FORM_INTEGER;
        case GES_RESULT_PLAIN: return GES_FORM_FLOAT;
        case GES_RESULT_DEGREES: return GES_HEADER(GES_FORM_FLOAT, GES_UNIT_DEGREE);
        case GES_RESULT_OBJECT: return GES_GUESS_OTHER;
        default: return GES_GUESS_OPEN;
        }
    }
}

/// An entry is guessed as a map of its value alone.
static ges_guess of_member(const guesser *self, const ges_op *op, ges_guess object) {
    ges_guess member = self->members[op->instruction.x];
    ges_text name = ges_text_of(op->link.constant);
    bool may_be_entry =
        member == GES_GUESS_OPEN && (ges_collection_in(object) == GES_IN_MAP || object == GES_GUESS_NONE);
    return ges_guesses_spatial(object) || (may_be_entry && ges_text_is(name, "value")) ? ges_guess_of_item(object)
           : may_be_entry && ges_text_is(name, "key")                                  ? GES_GUESS_OTHER
                                                                                       : member;
}

/// Only the state's functions are known, and only with a literal key.
static ges_guess of_extension(guesser *self, const ges_op *op) {
    const ges_op *key = op->list_count != 0 ? self->writers[op->list[0]] : NULL;
    if (!is_literal(key) || !ges_is_string(key->link.constant)) {
        return GES_GUESS_OPEN;
    }
    const ges_program *program = self->module->program;
    ges_text name =
        program->image.strings[ges_program_find_binding(program, GES_BINDING_EXTENSION_CALL, op->instruction.x)->name];
    ges_guess *stored = &self->stored[key[key->jump].instruction.x];
    if (ges_text_is(name, "state.set")) {
        widen(self, stored, self->registers[op->list[op->list_count - 1]]);
    } else if (!ges_text_is(name, "state.get") && !ges_text_is(name, "state.remove")) {
        return GES_GUESS_OPEN;
    }
    // After one round it is clear whether the program sets that key.
    self->changed |= self->round == 0;
    return *stored == GES_GUESS_NONE && self->round != 0 ? GES_GUESS_OPEN : *stored;
}

static ges_guess of_op(guesser *self, size_t routine, const ges_op *op) {
    const ges_program *program = self->module->program;
    uint8_t opcode = op->instruction.opcode;
    if (opcode == GES_OP_CREATE_MAP || opcode == GES_OP_CREATE_LIST || opcode == GES_OP_CREATE_VECTOR ||
        opcode == GES_OP_CREATE_POINT) {
        return of_literal(self, op);
    }
    ges_guess operands[GES_MOST_READS] = {0};
    for (unsigned index = 0; index < op->read_count; index++) {
        operands[index] = read_register(self, op->reads[index]);
    }
    size_t callee = op->action == GES_ACTION_CALL ? (size_t)(op->link.callee.routine - program->routines) : 0;
    ges_guess *passed = op->action == GES_ACTION_CALL ? self->found.arguments[callee] : arguments_sent_by(self, op);
    for (unsigned index = 0; index < op->list_count; index++) {
        ges_guess argument = read_register(self, op->list[index]);
        if (passed != NULL && (op->action != GES_ACTION_CALL || index < op->link.callee.routine->argument_count)) {
            widen(self, &passed[index], argument);
        }
    }
    switch (op->action) {
    case GES_ACTION_CONSTANT:
        return op->jump != 0 ? read_register(self, op->reads[0]) : ges_guess_of_constant(op->link.constant);
    case GES_ACTION_CLOSE: return GES_GUESS_NONE;
    case GES_ACTION_UPDATE: return of_update(self, op, operands[0]);
    case GES_ACTION_APPEND:
        return ges_collection_in(operands[0]) == GES_IN_MAP
                   ? operands[0]
                   : ges_join_guesses(operands[0], ges_guess_inside(GES_IN_LIST, operands[1]));
    case GES_ACTION_SET_KEY: return ges_join_guesses(operands[0], ges_guess_inside(GES_IN_MAP, operands[2]));
    case GES_ACTION_ONLY_ITEM:
    case GES_ACTION_MOVE:
    case GES_ACTION_MAKE_RECORD: return operands[0];
    case GES_ACTION_CALL: return self->returns[callee];
    case GES_ACTION_CAST_CUSTOM:
        return op->link.callee.routine != NULL ? ges_guess_inside(GES_IN_MAP, GES_GUESS_OPEN) : GES_GUESS_OTHER;
    case GES_ACTION_EXTENSION: return of_extension(self, op);
    case GES_ACTION_CONSTRUCT_DATA:
    case GES_ACTION_CONSTRUCT_EXTERNAL: return GES_GUESS_OTHER;
    case GES_ACTION_RETURN: widen(self, &self->returns[routine], operands[0]); return GES_GUESS_NONE;
    case GES_ACTION_NEXT_COMPONENTS:
    case GES_ACTION_NEXT: return ges_guess_of_item(operands[0]);
    case GES_ACTION_MEMBER: return of_member(self, op, operands[0]);
    case GES_ACTION_OPERATE:
    case GES_ACTION_OPERATE_OR_JUMP: return of_operation(self, op, operands[0], operands[1]);
    default: return GES_GUESS_OPEN;
    }
}

static void follow_routine(guesser *self, size_t index) {
    const ges_routine *routine = &self->module->program->routines[index];
    memset(self->is_unread, 0, routine->registers + 1);
    memset(self->writers, 0, (routine->registers + 1) * sizeof(ges_op *));
    memset(self->registers, 0, (routine->registers + 1) * sizeof *self->registers);
    for (uint32_t argument = 0; argument < routine->argument_count; argument++) {
        self->registers[argument] = self->found.arguments[index][argument];
    }
    for (uint32_t address = routine->start; address < routine->end; address++) {
        const ges_op *op = &self->module->ops[address];
        ges_guess result = of_op(self, index, op);
        const ges_op *asked =
            op->read_count != 0 && ges_asks_for_value(&op->instruction) ? self->writers[op->reads[0]] : NULL;
        if (asked != NULL && asked->action == GES_ACTION_MEMBER) {
            self->found.is_optional[asked->instruction.x] = true;
        }
        if (op->writes) {
            write_register(self, op, result);
        }
        self->found.results[address] = result;
        for (unsigned output = 0; output < op->output_count; output++) {
            self->registers[op->outputs[output]] =
                op->action == GES_ACTION_CLEAR ? GES_GUESS_NONE : ges_guess_of_component(result, output);
        }
    }
}

/// The members that no literal has, and the arguments that no script sends, come from outside.
static void find_open_values(guesser *self) {
    const ges_module *module = self->module;
    const ges_program *program = module->program;
    for (size_t index = 0; index < program->image.string_count; index++) {
        self->members[index] = GES_GUESS_OPEN;
    }
    for (size_t index = 0; index < module->handler_count; index++) {
        const ges_script_handler *handler = &module->handlers[index];
        size_t routine = ges_program_routine_at(program, handler->entry);
        uint32_t count = program->routines[routine].argument_count;
        ges_guess **arguments = &self->found.arguments[routine];
        if (*arguments == NULL) {
            continue;
        }
        receiver *found = handler->signature->count == count ? find_receiver(self, handler->signature) : NULL;
        if (found != NULL) {
            *arguments = found->signature != NULL ? found->arguments : *arguments;
            *found = (receiver){handler->signature, *arguments};
        }
        for (uint32_t argument = 0; argument < count; argument++) {
            (*arguments)[argument] = GES_GUESS_OPEN;
        }
    }
    for (size_t routine = 0; routine < program->routine_count; routine++) {
        uint32_t end = self->is_plannable[routine] ? program->routines[routine].end : 0;
        for (uint32_t address = program->routines[routine].start; address < end; address++) {
            const ges_op *op = &module->ops[address];
            ges_index_list keys = keys_of(self, op);
            for (size_t index = 0; index < keys.count && index < program->frames[address].staged; index++) {
                self->members[keys.items[index]] = GES_GUESS_NONE;
            }
            if (arguments_sent_by(self, op) != NULL) {
                memset(arguments_sent_by(self, op), 0, op->list_count * sizeof(ges_guess));
            }
        }
    }
}

ges_guesses ges_guess_types(const ges_module *module, const bool *is_plannable, ges_arena *arena) {
    const ges_program *program = module->program;
    guesser *self = GES_ARENA_NEW(arena, guesser, 1);
    if (self == NULL) {
        return (ges_guesses){0};
    }
    self->module = module;
    self->is_plannable = is_plannable;
    while (self->receiver_mask < 2 * module->handler_count) {
        self->receiver_mask = self->receiver_mask * 2 + 1;
    }
    self->receivers = GES_ARENA_NEW(arena, receiver, self->receiver_mask + 1);
    self->members = GES_ARENA_NEW(arena, ges_guess, program->image.string_count);
    self->stored = GES_ARENA_NEW(arena, ges_guess, program->image.string_count);
    self->returns = GES_ARENA_NEW(arena, ges_guess, program->routine_count);
    self->found = (ges_guesses){GES_ARENA_NEW(arena, ges_guess, program->image.instruction_count),
                                GES_ARENA_NEW(arena, ges_guess *, program->routine_count),
                                GES_ARENA_NEW(arena, bool, program->image.string_count)};
    for (size_t index = 0; index < program->routine_count && !arena->failed; index++) {
        uint32_t count = is_plannable[index] ? program->routines[index].argument_count : 0;
        self->found.arguments[index] = count != 0 ? GES_ARENA_NEW(arena, ges_guess, count) : NULL;
    }
    if (arena->failed) {
        return self->found;
    }
    find_open_values(self);
    self->changed = true;
    for (; self->round < MOST_ROUNDS && self->changed; self->round++) {
        self->changed = false;
        for (size_t index = 0; index < program->routine_count; index++) {
            if (is_plannable[index]) {
                follow_routine(self, index);
            }
        }
    }
    return self->found;
}
