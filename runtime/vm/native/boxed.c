// Writes the actions that have an op. Each does the commonest case of its step itself, exactly as the interpreter does,
// and calls that step for the rest.
#include "vm/fast/arithmetic.h"
#include "vm/native/generator.h"

#define OF_INTEGERS(kernel)                                                                          \
    "if (GES_ARE_INTEGERS($l, $r) && " kernel "(GES_INTEGER_IN($l), GES_INTEGER_IN($r), &integer)) " \
    "GES_GIVE_INTEGER($o, integer); else "
#define CHOSEN(choice)                                               \
    "if (GES_ARE_INTEGERS($l, $r)) { integer = GES_INTEGER_IN($l); " \
    "GES_GIVE_INTEGER($o, " choice "(integer, GES_INTEGER_IN($r))); } else "

/// An `if` up to its `else`, or nothing. Maps and comparisons are more than a pattern.
static const char *quick_case(const ges_step *step) {
    switch (step->kind) {
    case GES_STEP_ADD:
    case GES_STEP_ADD_K: return OF_INTEGERS("ges_add_exact");
    case GES_STEP_SUBTRACT:
    case GES_STEP_SUBTRACT_K: return OF_INTEGERS("ges_subtract_exact");
    case GES_STEP_MULTIPLY:
    case GES_STEP_MULTIPLY_K: return OF_INTEGERS("ges_multiply_exact");
    case GES_STEP_MODULO:
    case GES_STEP_MODULO_K:
        return "if (GES_ARE_INTEGERS($l, $r) && GES_INTEGER_IN($r) > 0) "
               "GES_GIVE_INTEGER($o, ges_mod_by_positive(GES_INTEGER_IN($l), GES_INTEGER_IN($r))); else ";
    case GES_STEP_MINIMUM:
    case GES_STEP_MINIMUM_K: return CHOSEN("GES_LESSER");
    case GES_STEP_MAXIMUM:
    case GES_STEP_MAXIMUM_K: return CHOSEN("GES_GREATER");
    case GES_STEP_ONLY_ITEM: return "if (GES_SURELY(rounds > 0)) rounds--; else ";
    case GES_STEP_PASS: return "if (GES_LIKELY(GES_PASSES($a, $l))) GES_GIVE_COPY($o, $l); else ";
    case GES_STEP_PASS_CUSTOM: return "if (GES_LIKELY(GES_IS_CACHED($a, $l))) GES_GIVE_COPY($o, $l); else ";
    case GES_STEP_DEFAULT:
        return "if ($l.header == 0) GES_GIVE_COPY($o, $r); "
               "else if (($l.header | 1) == GES_NATIVE_FLOAT) GES_GIVE_COPY($o, $l); else ";
    case GES_STEP_PROPERTY:
        return "if (GES_IS(LIST, $r) && GES_IS(INTEGER, $l) && GES_HAS_ITEM($r, $l.bits)) "
               "GES_GIVE_COPY($o, GES_ITEM($r, $l.bits)); else ";
    case GES_STEP_MEMBER: return "if (GES_LIKELY(GES_IS_CACHED($a, $l))) GES_GIVE_COPY($o, *GES_CACHED($a, $l)); else ";
    case GES_STEP_COUNT: return "if (GES_HAS_COUNT($l)) GES_GIVE_INTEGER($o, GES_COUNT($l)); else ";
    case GES_STEP_LIST_ADD:
        return "if (GES_UNLIKELY(!GES_IS(LIST_BUILDER, $l) || !ges_add_item(GES_CONTAINER($l), $r.header, $r.bits))) ";
    default: return "";
    }
}

static bool makes_small_map(const ges_step *step) {
    return step->kind == GES_STEP_MAKE_MAP && step->is_simple;
}

static void put_map(ges_generator_state *self, const ges_step *step) {
    GES_WRITE(self, "if (GES_LIKELY((map = ges_new_map(machine, &steps[$a], $0)) != NULL)) { ", step->argument_count);
    for (unsigned index = 0; index < step->argument_count; index++) {
        GES_WRITE(self, "GES_PUT($1, $c); ", step->with.arguments[index] / (int)sizeof(ges_value), index);
    }
    GES_WRITE(self, "GES_GIVE_MAP($a, $o); } else ", 0);
}

static bool may_update_in_place(const ges_step *step) {
    return step->kind == GES_STEP_UPDATE && step->op->takes_first && step->op->list_count <= GES_MOST_CACHED_CHANGES;
}

static void put_update(ges_generator_state *self, const ges_op *op) {
    GES_WRITE(self, "if (GES_LIKELY(GES_IS_CACHED($a, $l) && GES_IS_UNIQUE($l))) { ", 0);
    for (unsigned index = op->list_count; index-- != 0;) {
        GES_WRITE(self, "GES_CHANGE($a, $1, $l, $c); ", op->list[index], index);
    }
    GES_WRITE(self, op->out == op->reads[0] ? "} else " : "GES_GIVE_TAKEN($o, $l); } else ", 0);
}

#define COMPARED(sign) \
    "if (GES_ARE_INTEGERS($l, $r)) { integer = GES_INTEGER_IN($l); if (integer " sign " GES_INTEGER_IN($r)) $B $A } "

static const char *quick_comparison(uint8_t opcode) {
    switch (opcode) {
    case GES_OP_EQUAL: return COMPARED("==");
    case GES_OP_NOT_EQUAL: return COMPARED("!=");
    case GES_OP_LESS: return COMPARED("<");
    case GES_OP_GREATER: return COMPARED(">");
    case GES_OP_LESS_OR_EQUAL: return COMPARED("<=");
    default: return COMPARED(">=");
    }
}

static void put_comparison(ges_generator_state *self, const ges_step *step) {
    uint8_t opcode = step->op->instruction.opcode;
    if (step->kind != GES_STEP_COMPARE_K || (opcode != GES_OP_EQUAL && opcode != GES_OP_NOT_EQUAL) ||
        !ges_are_short_strings(&step->constant, &step->constant)) {
        GES_WRITE(self, quick_comparison(opcode), 0);
        return;
    }
    // Equality with a short text or tag, where the address, the length or the first byte settles it.
    const ges_string *word = ges_string_of(step->constant);
    GES_WRITE(self, "if (GES_LIKELY($l.header == $1)) { if (GES_STRING($l) == GES_STRING($r)) $E ",
              opcode == GES_OP_EQUAL, (int64_t)step->constant.header);
    GES_WRITE(self, "if (GES_LIKELY(GES_STRING($l)->length != $1 || GES_STRING($l)->bytes[0] != $2)) $E } ",
              opcode != GES_OP_EQUAL, word->length, (unsigned char)word->bytes[0]);
}

bool ges_always_calls(const ges_plan_action *action, const ges_step *step) {
    return action->kind == GES_DO_PERFORM && *quick_case(step) == '\0' && !makes_small_map(step) &&
           !may_update_in_place(step);
}

int ges_gain_of(const ges_plan_action *action, const ges_step *step) {
    if (action->operands == GES_PLAN_NONE) {
        return action->kind != GES_DO_RETURN;
    }
    return ges_always_calls(action, step) ? -2 : 0;
}

void ges_write_performance(ges_generator_state *self) {
    const ges_plan_action *action = &self->plan->actions[self->at];
    const ges_step *step = &self->module->steps[self->at];
    if (action->kind == GES_DO_COMPARE) {
        put_comparison(self, step);
    } else if (makes_small_map(step)) {
        put_map(self, step);
    } else if (may_update_in_place(step)) {
        put_update(self, step->op);
    } else {
        GES_WRITE(self, quick_case(step), 0);
    }
    ges_put_string(&self->output, "{ ");
    ges_write_slots(self, "GES_SAVE", &self->facts[self->at].live, self->facts[self->at].stored);
    if (action->edge_count == 0) {
        GES_WRITE(self, "GES_PERFORM($a, $k) }", 0);
        return;
    }
    GES_WRITE(self, ges_action_goes_on(action) ? "if (GES_STEP($a, $k) != 0) { " : "{ (void)GES_STEP($a, $k); ", 0);
    for (unsigned edge = 0; edge < action->edge_count; edge++) {
        GES_WRITE(self, "if (outcome == GES_NATIVE_EDGE + $0) $E ", edge);
    }
    GES_WRITE(self, "GES_STOP_AFTER($a); } }", 0);
}
