// Writes the calls to the runtime for the actions that have an op. The commonest hand over their operands and get the
// result back. The rest run the interpreter's step on the cells.
#include "vm/native/generator.h"

bool ges_passes_operands(const ges_step *step) {
    return step->kind == GES_STEP_MEMBER || step->kind == GES_STEP_OPERATE ||
           (step->kind == GES_STEP_EXTENSION && step->op->list_count <= GES_NATIVE_MOST_OPERANDS);
}

static void put_stop_if_troubled(ges_generator_state *self, const char *test) {
    GES_WRITE(self, test, 0);
    ges_write_slots(self, "GES_SAVE", &self->facts[self->at + 1].live, self->facts[self->at].stored);
    GES_WRITE(self, "GES_STOP($a, TROUBLED); } ", 0);
}

static void put_passing_call(ges_generator_state *self, const ges_step *step) {
    const ges_op *op = step->op;
    unsigned count = step->kind == GES_STEP_MEMBER ? 0 : op->read_count + op->list_count;
    for (unsigned index = 0; index < count; index++) {
        GES_WRITE(self, "GES_COPY(operands[$1], $c); ",
                  index < op->read_count ? op->reads[index] : op->list[index - op->read_count], index);
    }
    GES_WRITE(self,
              step->kind == GES_STEP_MEMBER
                  ? "GES_CALL(value = table->member(machine, &steps[$a], $l.header, $l.bits)); "
              : step->kind == GES_STEP_OPERATE ? "GES_CALL(value = table->operate(machine, &steps[$a], operands)); "
                                               : "GES_CALL(value = table->extension(machine, &steps[$a], operands)); ",
              0);
    GES_WRITE(self, op->writes ? "integer = GES_IS_TROUBLED; ges_give($O, value); " : "integer = GES_IS_TROUBLED; ", 0);
    put_stop_if_troubled(self, "if (GES_HARDLY(integer)) { ");
}

static void put_emit(ges_generator_state *self, const ges_step *step) {
    const ges_op *op = step->op;
    GES_WRITE(self, "if (GES_LIKELY((made = ges_new_message(machine, table, $0)) != NULL)) { ", op->list_count);
    for (unsigned index = op->list_count; index-- != 0;) {
        GES_WRITE(self,
                  (step->handed >> index & 1) != 0 ? "ges_move_argument(made, $1, &$c); "
                                                   : "ges_put_argument(made, $1, $c); ",
                  op->list[index], index);
    }
    GES_WRITE(self, "GES_CALL(table->emit(machine, &steps[$a], made)); ", 0);
    put_stop_if_troubled(self, "if (GES_HARDLY(GES_IS_TROUBLED)) { ");
    ges_put_string(&self->output, "} else ");
}

static void put_step(ges_generator_state *self, const ges_plan_action *action) {
    ges_write_slots(self, "GES_SAVE", &self->facts[self->at].live, self->facts[self->at].stored);
    if (action->edge_count == 0) {
        GES_WRITE(self, "GES_PERFORM($a, $k) ", 0);
        return;
    }
    GES_WRITE(self, ges_action_goes_on(action) ? "if (GES_STEP($a, $k) != 0) { " : "{ (void)GES_STEP($a, $k); ", 0);
    for (unsigned edge = 0; edge < action->edge_count; edge++) {
        GES_WRITE(self, "if (outcome == GES_NATIVE_EDGE + $0) $E ", edge);
    }
    GES_WRITE(self, "GES_STOP_AFTER($a); } ", 0);
}

void ges_write_call(ges_generator_state *self) {
    const ges_step *step = &self->module->steps[self->at];
    if (step->kind == GES_STEP_EMIT && step->op->list_count <= GES_NATIVE_MOST_OPERANDS) {
        put_emit(self, step);
    }
    ges_put_string(&self->output, "{ ");
    if (ges_passes_operands(step)) {
        put_passing_call(self, step);
    } else {
        put_step(self, &self->plan->actions[self->at]);
    }
    ges_put_char(&self->output, '}');
}
