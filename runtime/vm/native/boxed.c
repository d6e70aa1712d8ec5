// Writes the actions that have an op. Each does the commonest case of its step itself, exactly as the interpreter does,
// and calls the runtime for the rest.
#include "vm/fast/arithmetic.h"
#include "vm/native/generator.h"

#define OF_REALS(sign) \
    "GES_ARE_PLAIN_NUMBERS($l, $r) && ges_give_real($O, GES_NATIVE_FLOAT, ges_rounded(real " sign " other))"
#define OF_NUMBERS(kernel, sign) \
    "GES_ARE_INTEGERS($l, $r) ? GES_EXACTLY(" kernel ", $l, $r) && ges_give($O, GES_INTEGER(integer)) : " OF_REALS(sign)
#define BY_POSITIVE(name)                                                                      \
    "GES_ARE_INTEGERS($l, $r) && GES_INTEGER_IN($r) > 0 && ges_give($O, GES_INTEGER(ges_" name \
    "_by_positive(GES_INTEGER_IN($l), GES_INTEGER_IN($r))))"
#define APPENDED "ges_append_in_place(table, $l, $r) && ges_give($O, GES_TAKEN($l))"
#define CHOSEN(choice)                                                                            \
    "GES_ARE_INTEGERS($l, $r) && (integer = GES_INTEGER_IN($l), ges_give($O, GES_INTEGER(" choice \
    "(integer, GES_INTEGER_IN($r)))))"

/// A condition that holds if it has done the step, or NULL. Making a collection, updating and comparing are more than a
/// pattern.
static const char *quick_case(const ges_step *step) {
    switch (step->kind) {
    case GES_STEP_ADD:
    case GES_STEP_ADD_K: return ges_is_counted(step->constant) ? NULL : OF_NUMBERS("ges_add_exact", "+");
    case GES_STEP_SUBTRACT:
    case GES_STEP_SUBTRACT_K: return OF_NUMBERS("ges_subtract_exact", "-");
    case GES_STEP_MULTIPLY:
    case GES_STEP_MULTIPLY_K: return OF_NUMBERS("ges_multiply_exact", "*");
    case GES_STEP_DIVIDE:
    case GES_STEP_DIVIDE_K: return OF_REALS("/");
    case GES_STEP_MODULO:
    case GES_STEP_MODULO_K: return BY_POSITIVE("mod");
    case GES_STEP_QUOTIENT:
    case GES_STEP_QUOTIENT_K: return BY_POSITIVE("div");
    case GES_STEP_MINIMUM:
    case GES_STEP_MINIMUM_K: return CHOSEN("GES_LESSER");
    case GES_STEP_MAXIMUM:
    case GES_STEP_MAXIMUM_K: return CHOSEN("GES_GREATER");
    case GES_STEP_ONLY_ITEM: return "rounds > 0 && (rounds--, true)";
    case GES_STEP_PASS: return "GES_PASSES($a, $l) && ges_give_copy($O, $l)";
    case GES_STEP_PASS_CUSTOM: return "GES_IS_CACHED($a, $l) && ges_give_copy($O, $l)";
    case GES_STEP_CHECK: return "ges_give($O, GES_BOOLEAN((uint8_t)$l.header == $0))";
    case GES_STEP_DEFAULT:
        return "$l.header == 0 ? ges_give_copy($O, $r) : ($l.header | 1) == GES_NATIVE_FLOAT && ges_give($O, $l)";
    case GES_STEP_PROPERTY: return "(part = ges_probe_item($r, $l)) != NULL && ges_give_copy($O, GES_READ(*part))";
    case GES_STEP_MEMBER: return "GES_IS_CACHED($a, $l) && ges_give_copy($O, GES_READ(*GES_CACHED($a, $l)))";
    case GES_STEP_TAKE_MEMBER:
        return step->op->lists_key ? NULL
                                   : "GES_IS_CACHED($a, $l) && GES_IS_COUNTED(*(part = GES_CACHED($a, $l))) && "
                                     "GES_IS_UNIQUE($l) && ges_give($O, GES_TAKEN(*part))";
    case GES_STEP_SET_KEY:
        return !step->may_change ? NULL
                                 : "(uint8_t)$l.header == GES_NATIVE_MAP && GES_IS_UNIQUE($l) && "
                                   "(part = ges_probe($l, $r)) != NULL && "
                                   "(ges_replace_item(machine, table, part, $d), ges_give($O, GES_TAKEN($l)))";
    case GES_STEP_IS_EMPTY:
        return "$l.header == 0 ? ges_give($O, GES_BOOLEAN($0)) : (GES_IS(LIST, $l) || GES_IS_MAP($l)) && "
               "GES_CONTAINER($l)->count != 0 && ges_give($O, GES_BOOLEAN(!$0))";
    case GES_STEP_CONTAINS: return "ges_probe($r, $l) != NULL && ges_give($O, GES_BOOLEAN(1))";
    case GES_STEP_CLAMP: return "ges_clamp_boxed($O, $l, $r, $d)";
    case GES_STEP_ABSOLUTE:
        return "GES_IS(INTEGER, $l) && ges_abs_exact(GES_INTEGER_IN($l), &integer) && "
               "ges_give($O, GES_INTEGER(integer))";
    case GES_STEP_APPEND: return step->may_change ? APPENDED : NULL;
    case GES_STEP_LIST_BEGIN: return "ges_begin_list($O)";
    case GES_STEP_COUNT: return "GES_HAS_COUNT($l) && ges_give($O, GES_INTEGER(GES_COUNT($l)))";
    case GES_STEP_LIST_ADD: return "ges_add_item($l, $r)";
    case GES_STEP_LIST_ADD_TAKEN: return "ges_move_item($l, &$r)";
    case GES_STEP_MAKE_SPATIAL:
        return step->op->list_count == 3 ? "ges_make_spatial($O, $0, $l, $r, $d)"
                                         : "ges_make_spatial($O, $0, $l, $r, GES_INTEGER(0))";
    default: return NULL;
    }
}

static bool may_add_to_list(const ges_generator_state *self, const ges_step *step) {
    return step->kind == GES_STEP_ADD && step->op->takes_first && !ges_op_has_flag(step->op, GES_FLAG_NUMERIC) &&
           ges_may_hold_object(&self->facts[self->at], step->op->reads[0]);
}

static bool makes_small_map(const ges_step *step) {
    return step->kind == GES_STEP_MAKE_MAP && step->is_simple;
}

static void put_map(ges_generator_state *self, const ges_step *step) {
    GES_WRITE(self, "if (GES_LIKELY((made = ges_new_map(machine, &steps[$a], $0)) != NULL)) { ", step->argument_count);
    for (unsigned index = 0; index < step->argument_count; index++) {
        GES_WRITE(self, "ges_put_item(&made->items[$1], $c); ", step->with.arguments[index] / (int)sizeof(ges_value),
                  index + 1);
    }
    GES_WRITE(self, "ges_give($O, GES_MADE_MAP($a)); } else ", 0);
}

static bool makes_short_list(const ges_step *step) {
    return step->kind == GES_STEP_MAKE_LIST && step->op->list_count <= GES_NATIVE_FIRST_ROOM;
}

static void put_list(ges_generator_state *self, const ges_op *op) {
    ges_put_string(&self->output, "if (GES_LIKELY(");
    for (unsigned index = 0; index < op->list_count; index++) {
        GES_WRITE(self, "!GES_IS_PRIVATE($c) && ", op->list[index]);
    }
    GES_WRITE(self, "(made = ges_new_list(machine, &steps[$a], $0)) != NULL)) { ", op->list_count);
    for (unsigned index = 0; index < op->list_count; index++) {
        GES_WRITE(self, "ges_put_item(&made->items[$1], $c); ", op->list[index], index);
    }
    GES_WRITE(self, "ges_give($O, GES_VALUE(GES_NATIVE_LIST, ges_bits_of(made))); } else ", 0);
}

static bool may_update_in_place(const ges_step *step) {
    return step->kind == GES_STEP_UPDATE && step->op->takes_first && step->op->list_count <= GES_MOST_CACHED_CHANGES;
}

static void put_update(ges_generator_state *self, const ges_op *op) {
    GES_WRITE(self, "if (GES_LIKELY(GES_IS_CACHED($a, $l) && GES_IS_UNIQUE($l))) { ", 0);
    for (unsigned index = op->list_count; index-- != 0;) {
        GES_WRITE(self, "GES_CHANGE($a, $1, $l, $c); ", op->list[index], index);
    }
    GES_WRITE(self, op->out == op->reads[0] ? "} else " : "ges_give($O, GES_TAKEN($l)); } else ", 0);
}

bool ges_gives_pairs(const ges_step *step) {
    return step->kind == GES_STEP_NEXT_COMPONENTS && step->op->output_count == 2;
}

static void put_pair(ges_generator_state *self, const ges_op *op) {
    GES_WRITE(self, "if (GES_LIKELY(rounds > 0 && ges_give_pair(GES_OVER($c), ", op->outputs[0]);
    GES_WRITE(self, "&$c, $l))) { rounds--; } else ", op->outputs[1]);
}

#define COMPARED(sign) \
    "if (GES_ARE_INTEGERS($l, $r)) { integer = GES_INTEGER_IN($l); if (integer " sign " GES_INTEGER_IN($r)) $B $A } "
#define ORDERED(sign) COMPARED(sign) "if (GES_ARE_PLAIN_NUMBERS($l, $r)) { if (real " sign " other) $B $A } "
#define SAME_WORDS(same, other) \
    "integer = ges_same_words($l, $r); if (integer == 0) " other " if (integer == 1) " same " "

static void put_comparison(ges_generator_state *self, const ges_step *step) {
    uint8_t opcode = step->op->instruction.opcode;
    bool has_constant = step->kind == GES_STEP_EQUAL_K;
    if (opcode != GES_OP_EQUAL && opcode != GES_OP_NOT_EQUAL) {
        GES_WRITE(self,
                  opcode == GES_OP_LESS            ? ORDERED("<")
                  : opcode == GES_OP_GREATER       ? ORDERED(">")
                  : opcode == GES_OP_LESS_OR_EQUAL ? ORDERED("<=")
                                                   : ORDERED(">="),
                  0);
    } else if (has_constant && ges_are_short_strings(&step->constant, &step->constant)) {
        // As ges_same_words, with what is known of the constant.
        const ges_string *word = ges_string_of(step->constant);
        GES_WRITE(self, "if (GES_LIKELY($l.header == $1)) { if (GES_STRING($l) == GES_STRING($r)) $E ",
                  opcode == GES_OP_EQUAL, (int64_t)step->constant.header);
        GES_WRITE(self, "if (GES_LIKELY(GES_STRING($l)->bytes[0] != $2 || GES_STRING($l)->length != $1)) $E } ",
                  opcode != GES_OP_EQUAL, word->length, (unsigned char)word->bytes[0]);
    } else {
        GES_WRITE(self, opcode == GES_OP_EQUAL ? COMPARED("==") : COMPARED("!="), 0);
        GES_WRITE(self,
                  has_constant             ? ""
                  : opcode == GES_OP_EQUAL ? SAME_WORDS("$B", "$A")
                                           : SAME_WORDS("$A", "$B"),
                  0);
    }
}

bool ges_always_calls(const ges_plan_action *action, const ges_step *step) {
    return action->kind == GES_DO_PERFORM && quick_case(step) == NULL && !makes_small_map(step) &&
           !makes_short_list(step) && !may_update_in_place(step) && !ges_gives_pairs(step);
}

int ges_gain_of(const ges_plan_action *action, const ges_step *step) {
    if (action->operands == GES_PLAN_NONE) {
        return action->kind != GES_DO_RETURN;
    }
    return ges_always_calls(action, step) ? -1 : 1;
}

void ges_write_performance(ges_generator_state *self) {
    const ges_plan_action *action = &self->plan->actions[self->at];
    const ges_step *step = &self->module->steps[self->at];
    if (action->kind == GES_DO_COMPARE) {
        put_comparison(self, step);
    } else if (makes_small_map(step)) {
        put_map(self, step);
    } else if (makes_short_list(step)) {
        put_list(self, step->op);
    } else if (may_update_in_place(step)) {
        put_update(self, step->op);
    } else if (ges_gives_pairs(step)) {
        put_pair(self, step->op);
    } else if (quick_case(step) != NULL) {
        GES_WRITE(self, may_add_to_list(self, step) ? "if (!(GES_ADDS_ITEM($a, $l, $r) && " APPENDED ")) " : "", 0);
        // A member that the plan does not read itself may well be the engine's.
        ges_put_string(&self->output, step->kind == GES_STEP_MEMBER ? "if ((!(" : "if (GES_UNLIKELY(!(");
        GES_WRITE(self, quick_case(step), step->form);
        ges_put_string(&self->output, "))) ");
    }
    ges_write_call(self);
}
