// Writes each action of a plan as C, in the vocabulary of ges/native/code.h. Only numbers come from the program.
//
// In a pattern, `$o`, `$l`, `$r` and `$t` are the action's operands, `$a` its number, `$h` its header and `$k` the kind
// of its step. `$O` is the register `out` as a GES_TARGET. `$(` or `$[` and `$)` enclose a guard, `$A` to `$C` take an
// edge, and `$0` to `$9` are the caller's numbers. `$c` is the VALUE in the cell that the first of them numbers, and
// `$E` takes the edge that it numbers. `$d` is an op's third operand, and `$s` a counter's stride.
#include <inttypes.h>
#include <stdio.h>

#include "base/kernels.h"
#include "vm/native/generator.h"

static const char *const TYPE_NAMES[GES_SLOT_TYPES] = {"value", "integer", "real", "vector", "counter", "cursor"};

static void put_slot(ges_generator_state *self, unsigned type, unsigned slot) {
    ges_put_string(&self->output, TYPE_NAMES[type]);
    ges_put_integer(&self->output, slot);
}

void ges_write_slots(ges_generator_state *self, const char *macro, const ges_slot_set *slots, uint64_t except) {
    for (unsigned type = 0; type < GES_SLOT_TYPES; type++) {
        for (unsigned slot = 0; slot < GES_MOST_SLOTS; slot++) {
            if (((slots->of[type] & ~except) >> slot & 1) != 0) {
                ges_put_string(&self->output, macro);
                ges_put_char(&self->output, '(');
                ges_put_string(&self->output, TYPE_NAMES[type]);
                ges_put_string(&self->output, ", ");
                put_slot(self, type, slot);
                GES_WRITE(self, ", $0); ", 2 * (int64_t)slot);
            }
        }
    }
}

static void put_constant(ges_generator_state *self, ges_value constant, unsigned type) {
    char text[80];
    uint64_t bits = (uint64_t)constant.as.integer;
    if (type == GES_AS_REAL) {
        (void)snprintf(text, sizeof text, "GES_REAL(0x%" PRIx64 ")", bits);
    } else if (type == GES_AS_INTEGER && constant.as.integer == INT64_MIN) {
        (void)snprintf(text, sizeof text, "INT64_MIN");
    } else if (type == GES_AS_INTEGER) {
        (void)snprintf(text, sizeof text, "(int64_t)%" PRId64, constant.as.integer);
    } else if (ges_is_counted(constant)) {
        (void)snprintf(text, sizeof text, "steps[%" PRIu32 "].with.constant", self->at);
    } else {
        (void)snprintf(text, sizeof text, "GES_VALUE(0x%" PRIx64 "U, 0x%" PRIx64 "U)", constant.header, bits);
    }
    ges_put_string(&self->output, text);
}

static void put_cell(ges_generator_state *self, unsigned cell, unsigned type) {
    if (cell == GES_CONSTANT_CELL) {
        put_constant(self, self->plan->actions[self->at].constant, type);
    } else if (cell == GES_NO_CELL) {
        ges_put_char(&self->output, '0');
    } else if (ges_slot_bit(cell) != 0) {
        put_slot(self, type, cell / 2);
    } else {
        GES_WRITE(self, "c[$0]", cell);
    }
}

static void put_edge(ges_generator_state *self, ges_plan_edge edge) {
    const ges_action_facts *target = &self->facts[edge.target];
    GES_WRITE(self, edge.refund != 0 ? "{ fuel += $0; " : "{ ", edge.refund);
    if (edge.refund < 0) {
        ges_slot_set slots = ges_slots_of_crossing(self->plan, self->plan->actions[edge.target].entry);
        ges_put_string(&self->output, "if (GES_HARDLY(fuel < 0)) { ");
        ges_write_slots(self, "GES_SAVE", &slots, target->stored);
        GES_WRITE(self, "GES_STOP($0, OUT_OF_FUEL); } ", edge.target);
    }
    GES_WRITE(self, target->piece == self->facts[self->at].piece ? "goto a$0; }" : "GES_STOP($0, GO_ON); }",
              edge.target);
}

static void put_field(ges_generator_state *self, char field, const int64_t *numbers) {
    const ges_plan_action *action = &self->plan->actions[self->at];
    ges_operand_types types = ges_operand_types_of(action);
    bool has_exit = self->facts[self->at].has_guard;
    switch (field) {
    case 'o': put_cell(self, action->out, types.out); break;
    case 'O':
        GES_WRITE(self, ges_may_hold_object(&self->facts[self->at], action->out) ? "GES_OVER($o)" : "GES_INTO($o)", 0);
        break;
    case 'l': put_cell(self, action->left, types.left); break;
    case 'r': put_cell(self, action->right, types.right); break;
    case 't': put_cell(self, action->third, types.right); break;
    case 'c': put_cell(self, (unsigned)numbers[0], GES_AS_VALUE); break;
    case 'd': put_cell(self, self->plan->cells[action->operands + 2], GES_AS_VALUE); break;
    case 's': put_constant(self, action->constant, GES_AS_INTEGER); break;
    case 'a': ges_put_integer(&self->output, self->at); break;
    case 'h':
        GES_WRITE(self, ges_has_open_unit(action->header) ? "GES_NOTED_HEADER($1, $0)" : "$0", action->header,
                  action->units);
        break;
    case 'k': ges_put_integer(&self->output, self->module->steps[self->at].kind); break;
    case '(': ges_put_string(&self->output, has_exit ? "GES_GUARD(" : "(void)("); break;
    case '[': ges_put_string(&self->output, has_exit ? "GES_EXACT(" : "(void)("); break;
    case ')': GES_WRITE(self, has_exit ? ", x$0)" : ");", self->exit); break;
    case 'E': put_edge(self, action->edges[numbers[0]]); break;
    default: put_edge(self, action->edges[field - 'A']);
    }
}

void ges_write_pattern(ges_generator_state *self, const char *pattern, const int64_t *numbers) {
    for (const char *next = pattern; *next != '\0'; next++) {
        if (*next != '$') {
            ges_put_char(&self->output, *next);
        } else if (*++next >= '0' && *next <= '9') {
            ges_put_integer(&self->output, numbers[*next - '0']);
        } else {
            put_field(self, *next, numbers);
        }
    }
}

#define DECIDE(condition) "if (" condition ") $B $A"
#define EXACT(kernel) "$[" kernel "&integer)$) $o = integer;"
#define BOUNDED(result) "real = " result "; $(ges_bounded(real)$) $o = real;"
#define OF_BOUNDED "$(ges_bounded($l)$) "
#define FINITE(result) "vector = " result "; $(ges_finite_vector(vector)$) $o = vector;"
#define DIVISION(name)                                                             \
    (action->right == GES_CONSTANT_CELL ? "$o = ges_" name "_by_constant($l, $r);" \
                                        : "$($r > 0$) $o = ges_" name "_by_positive($l, $r);")
#define REAL_DIVISION(name)                                                                        \
    (has_whole_divisor(action)                                                                     \
         ? OF_BOUNDED BOUNDED("$l >= 0 ? ges_rest_of($l, (uint32_t)$r) : table->" name "($l, $r)") \
         : OF_BOUNDED BOUNDED("table->" name "($l, $r)"))
#define ROUNDED(way) OF_BOUNDED "$o = ges_round(GES_ROUNDING_" way ", $l);"

static const char *integer_pattern(const ges_plan_action *action) {
    switch (action->kind) {
    case GES_DO_ADD: return EXACT("ges_add_exact($l, $r, ");
    case GES_DO_SUBTRACT: return EXACT("ges_subtract_exact($l, $r, ");
    case GES_DO_MULTIPLY: return EXACT("ges_multiply_exact($l, $r, ");
    case GES_DO_QUOTIENT: return DIVISION("div");
    case GES_DO_MODULO:
        return action->right == GES_CONSTANT_CELL &&
                       (action->constant.as.integer & (action->constant.as.integer - 1)) == 0
                   ? "$o = $l & ($r - 1);"
                   : DIVISION("mod");
    case GES_DO_REMAINDER: return DIVISION("rem");
    default: return EXACT("ges_abs_exact($l, ");
    }
}

static bool has_whole_divisor(const ges_plan_action *action) {
    double divisor = action->constant.as.real;
    return action->right == GES_CONSTANT_CELL && divisor >= 1 && divisor <= INT32_MAX && !ges_has_fraction(divisor);
}

static const char *real_pattern(const ges_plan_action *action) {
    switch (action->kind) {
    case GES_DO_ADD: return BOUNDED("$l + $r");
    case GES_DO_SUBTRACT: return BOUNDED("$l - $r");
    case GES_DO_MULTIPLY: return BOUNDED("ges_rounded($l * $r)");
    case GES_DO_DIVIDE: return BOUNDED("ges_rounded($l / $r)");
    case GES_DO_QUOTIENT:
        return OF_BOUNDED "real = ges_rounded($l / $r); $(ges_bounded(real)$) "
                          "$o = (double)ges_floor(real);";
    case GES_DO_MODULO: return REAL_DIVISION("modulo");
    case GES_DO_REMAINDER: return REAL_DIVISION("remainder");
    default: return "$o = fabs($l);";
    }
}

static const char *vector_pattern(const ges_plan_action *action) {
    switch (action->kind) {
    case GES_DO_ADD: return FINITE("GES_COMBINED($l, +, $r)");
    case GES_DO_SUBTRACT: return FINITE("GES_COMBINED($l, -, $r)");
    case GES_DO_MULTIPLY: return FINITE("GES_SCALED($l, *, $r)");
    default: return "$(ges_is_within($r, (double)INFINITY)$) " FINITE("GES_SCALED($l, /, $r)");
    }
}

static const char *rounding_pattern(uint8_t opcode) {
    switch (opcode) {
    case GES_OP_FLOOR: return OF_BOUNDED "$o = ges_floor($l);";
    case GES_OP_CEIL: return OF_BOUNDED "$o = -ges_floor(-$l);";
    case GES_OP_ROUND_HALF_UP: return ROUNDED("HALF_UP");
    case GES_OP_ROUND_HALF_DOWN: return ROUNDED("HALF_DOWN");
    case GES_OP_ROUND_HALF_EVEN: return OF_BOUNDED "$o = ges_round_half_even($l);";
    default: return OF_BOUNDED "$o = (int64_t)$l;";
    }
}

static const char *next_pattern(const ges_plan_action *action) {
    if (action->type == GES_AS_COUNTER) {
        return "if (GES_UNLIKELY($l.left == 0)) $A GES_PAY_FOR_ROUND($a) $l.left--; $o = (int64_t)$l.next; $l.next += "
               "(uint64_t)$s;";
    }
#define ADVANCE "if (GES_UNLIKELY($l.next == $l.end)) $A GES_PAY_FOR_ROUND($a) "
    return action->takes_part ? ADVANCE "GES_TAKE_ITEM($a, $l, $r); ges_give($O, value);"
                              : ADVANCE "GES_COPY($o, *$l.next); $l.next++;";
}

static const char *pattern_of(const ges_plan_action *action, const ges_step *step) {
    static const char *const BOXES[] = {
        [GES_AS_INTEGER] = "ges_give($O, GES_INTEGER($l));",
        [GES_AS_REAL] = "if (!ges_give_real($O, $h, $l)) table->box_real(machine->heap, &$o, $h, $l);",
        [GES_AS_VECTOR] = "if (!ges_give_vector($O, $h, $l)) { GES_BOX_VECTOR($a, $o, $h, $l); }"};
    static const char *const AXES[] = {"$o = $l.x;", "$o = $l.y;", "$o = $l.z;"};
    bool is_integer = action->type == GES_AS_INTEGER;
    switch ((ges_plan_kind)action->kind) {
    case GES_DO_JUMP: return "$A";
    case GES_DO_EXIT: return "GES_STOP($a, LEAVE);";
    case GES_DO_RETURN: return "GES_STOP($a, RETURN);";
    case GES_DO_UNITS: return "ges_unbind_notes(GES_NOTES($a));";
    case GES_DO_SET:
        return action->type == GES_AS_VALUE ? "GES_COPY($o, $l);" : action->out == action->left ? "" : "$o = $l;";
    case GES_DO_COPY: return "ges_give_copy($O, $l);";
    case GES_DO_MOVE: return "ges_give($O, GES_TAKEN($l));";
    case GES_DO_BOX: return BOXES[action->type];
    case GES_DO_UNBOX: return "GES_COPY(value, $l); ";
    case GES_DO_CONVERT:
        return is_integer ? "$(ges_bounded($l) && !ges_has_fraction($l)$) $o = (int64_t)$l;"
                          : "$(ges_bounded_integer($l)$) $o = (double)$l;";
    case GES_DO_TRUTH: return "integer = GES_TRUTH($l); if (integer == 1) $B if (integer == 0) $A $C";
    case GES_DO_IS_NOTHING: return DECIDE("$l.header == 0");
    // A compiler would warn of a slot that is compared with itself.
    case GES_DO_LESS: return is_integer ? "integer = $l; " DECIDE("integer < $r") : "real = $l; " DECIDE("real < $r");
    case GES_DO_GREATER:
        return is_integer ? "integer = $l; " DECIDE("integer > $r") : "real = $l; " DECIDE("real > $r");
    case GES_DO_EQUAL: return is_integer ? "integer = $l; " DECIDE("integer == $r") : DECIDE("ges_same_reals($l, $r)");
    case GES_DO_MINIMUM:
        return is_integer ? "integer = $l; $o = GES_LESSER(integer, $r);" : "real = $l; $o = GES_LESSER(real, $r);";
    case GES_DO_MAXIMUM:
        return is_integer ? "integer = $l; $o = GES_GREATER(integer, $r);" : "real = $l; $o = GES_GREATER(real, $r);";
    case GES_DO_MEMBER:
        return "if (GES_SURELY(GES_IS_CACHED($a, $l))) part = GES_CACHED($a, $l); "
               "else { $((part = table->find_member(&steps[$a], $l.header, $l.bits)) != NULL$) } "
               "GES_COPY(value, *part); ";
    case GES_DO_ITEM:
        // A missing item is Nothing, which fails the guard of any type.
        return action->type != GES_AS_VALUE
                   ? "$(GES_IS(LIST, $l)$) $(GES_HAS_ITEM($l, $r)$) GES_COPY(value, GES_ITEM($l, $r)); "
                   : "if (GES_SURELY(GES_IS(LIST, $l) && GES_HAS_ITEM($l, $r))) GES_COPY(value, GES_ITEM($l, $r)); "
                     "else { $(GES_IS(LIST, $l) || $l.header == 0$) value = GES_VALUE(0, 0); } ";
    case GES_DO_KEY: return "$(GES_FINDS_KEY($l, $r)$) GES_COPY(value, *part); ";
    case GES_DO_COUNT: return "$(GES_IS(LIST, $l)$) $o = GES_CONTAINER($l)->count;";
#define COUNT_UP(limit)                                                          \
    "$(ges_subtract_exact($r, $l, &integer) && integer != INT64_MAX" limit "$) " \
    "$o.next = (uint64_t)$l; $o.left = integer < 0 ? 0 : integer + 1;"
    case GES_DO_COUNT_UP:
        return step->is_limited ? COUNT_UP(" && table->allows_range(machine, integer)") : COUNT_UP("");
    case GES_DO_OPEN:
        return "$(GES_IS(LIST, $l)$) $o.next = GES_CONTAINER($l)->items; $o.end = $o.next + GES_CONTAINER($l)->count;";
    case GES_DO_OPEN_MAP:
        return "$(table->may_open_map(machine, $l.header, $l.bits)$) "
               "$o.next = GES_CONTAINER($l)->items + 1; $o.end = $o.next + GES_CONTAINER($l)->count;";
    case GES_DO_LAST_KEY: return "GES_COPY($o, GES_LAST_KEY($l, $r));";
    case GES_DO_ENTRY: return "if (!table->make_entry(machine->heap, &$o, $l, $r)) GES_STOP($a, TROUBLED);";
    case GES_DO_BUILDER:
#define BUILDER(count) "if (GES_HARDLY(!table->begin_list(machine, &$o, " count "))) GES_STOP($a, TROUBLED);"
        return action->type == GES_AS_COUNTER ? BUILDER("$l.left") : BUILDER("$l.end - $l.next");
    case GES_DO_NEXT: return next_pattern(action);
    case GES_DO_ADD:
    case GES_DO_SUBTRACT:
    case GES_DO_MULTIPLY:
    case GES_DO_DIVIDE:
    case GES_DO_QUOTIENT:
    case GES_DO_MODULO:
    case GES_DO_REMAINDER:
    case GES_DO_ABSOLUTE:
        return is_integer                    ? integer_pattern(action)
               : action->type == GES_AS_REAL ? real_pattern(action)
                                             : vector_pattern(action);
    case GES_DO_ROOT: return "$($l >= 0$) " BOUNDED("ges_root($l)");
    case GES_DO_FUNCTION: return BOUNDED("table->function(&steps[$a], $l)");
    case GES_DO_ROUND: return rounding_pattern(step->op->instruction.opcode);
    case GES_DO_VECTOR: return "$o = GES_VECTOR($l, $r, $t);";
    case GES_DO_AXIS: return AXES[action->constant.as.integer];
    case GES_DO_DOT: return BOUNDED("GES_DOT($l, $r)");
    case GES_DO_PERFORM:
    case GES_DO_COMPARE:
    case GES_PLAN_KIND_COUNT: break;
    }
    return "";
}

void ges_write_action(ges_generator_state *self) {
    static const char *const UNBOXINGS[] = {[GES_AS_VALUE] = "GES_COPY($o, value);",
                                            [GES_AS_INTEGER] = "$(GES_IS(INTEGER, value)$) $o = GES_INTEGER_IN(value);",
                                            [GES_AS_REAL] =
                                                "$(ges_unbox_real(value.header, value.bits, $h, &real)$) $o = real;",
                                            [GES_AS_VECTOR] = "$(value.header == $h$) $o = GES_VECTOR_IN(value);"};
    const ges_plan_action *action = &self->plan->actions[self->at];
    const ges_step *step = &self->module->steps[self->at];
    if (action->operands != GES_PLAN_NONE) {
        ges_write_performance(self);
        return;
    }
    if (action->kind == GES_DO_EXIT || action->kind == GES_DO_RETURN) {
        ges_slot_set slots = ges_slots_of_crossing(self->plan, action->exit);
        ges_write_slots(self, "GES_SAVE", &slots, 0);
    }
    GES_WRITE(self, pattern_of(action, step), 0);
    if (action->kind == GES_DO_UNBOX || action->kind == GES_DO_MEMBER || action->kind == GES_DO_ITEM ||
        action->kind == GES_DO_KEY) {
        GES_WRITE(self, ges_has_open_unit(action->header) ? "$(GES_BINDS_UNIT($a, $1, $0, value)$) " : "",
                  action->header, action->units);
        GES_WRITE(self, UNBOXINGS[action->type], 0);
    }
    if (ges_action_goes_on(action)) {
        const ges_action_facts *next = &self->facts[self->at + 1];
        ges_operand_types types = ges_operand_types_of(action);
        ges_slot_set written = {{0}};
        written.of[types.out] = ges_slot_bit(action->out);
        written.of[types.left] |= action->kind == GES_DO_NEXT ? ges_slot_bit(action->left) : 0;
        ges_put_char(&self->output, ' ');
        ges_write_slots(self, "GES_SAVE", &written, next->piece == next[-1].piece ? ~next->stored : 0);
    }
}
