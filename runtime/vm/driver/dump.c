// ges_program_dump_steps: links a program without a host, and lists its plan. Nothing else refers to this file, so a
// game that does not call it links none of it.
#include "base/output.h"
#include "base/units.h"
#include "vm/driver/unhosted.h"

static const char *const KINDS[] = {
#define GES_PLAN_KIND(name, ends) #name,
#include "vm/plan/kinds.def"
};

static const char *const TYPES[] = {"", ".integer", ".real", ".vector", ".counter", ".cursor"};

static const char *const SYMBOLS[] = {
#define ROW(id, name, symbol) symbol,
    GES_UNITS(ROW)};

static bool put_bytes(void *output, const void *bytes, size_t length) {
    ges_put(output, bytes, length);
    return true;
}

static void put_number(ges_output *output, bool applies, const char *prefix, int64_t number) {
    if (applies) {
        ges_put_string(output, prefix);
        ges_put_integer(output, number);
    }
}

/// A text is quoted, so that it cannot pass for a line of the listing. Other objects may be large, and show their kind.
static void put_constant(ges_output *output, ges_value value) {
    ges_put_char(output, ' ');
    if (ges_is_string(value)) {
        ges_put_json_string(output, ges_text_of(value).data, ges_text_of(value).length);
    } else if (ges_is_counted(value) || ges_is_nothing(value)) {
        ges_put_string(output, ges_kind_name(ges_value_kind(value)));
    } else {
        (void)ges_value_write(value, put_bytes, output);
    }
}

static void put_cell(ges_output *output, const ges_module *module, const ges_plan_action *action, uint16_t cell) {
    if (cell == GES_CONSTANT_CELL || cell == GES_SPARE_SLOT) {
        ges_value constant = ges_constant_in(module, action->constant);
        put_constant(output,
                     constant.header == GES_FORM_FLOAT ? ges_of_number(constant.as.real, GES_UNIT_NONE) : constant);
    } else if (cell < GES_FIRST_REGISTER) {
        put_number(output, true, " s", cell / 2);
    } else {
        put_number(output, cell != GES_NO_CELL, " r", cell - GES_FIRST_REGISTER);
    }
}

static void put_operands(ges_output *output, const ges_module *module, const ges_plan_action *action) {
    const ges_op *op = ges_op_at(module, action->op);
    if (action->operands != GES_PLAN_NONE) {
        ges_put_char(output, ' ');
        ges_put_string(output, ges_name_of_opcode(op->instruction.opcode));
        ges_put_string(output, action->takes_first || action->takes_part || action->handed != 0 ? " taking" : "");
        unsigned inputs = (unsigned)op->read_count + op->list_count + op->tag_count;
        for (unsigned index = 0; index < inputs + op->output_count; index++) {
            ges_put_string(output, index == inputs ? " giving" : "");
            put_cell(output, module, action, module->plan->cells[action->operands + index]);
        }
    } else {
        put_cell(output, module, action, action->left);
        put_cell(output, module, action, action->right);
        put_cell(output, module, action, action->third);
    }
    if (action->kind == GES_DO_MEMBER || (action->kind == GES_DO_PERFORM && action->op_action == GES_ACTION_MEMBER)) {
        put_constant(output, op->link.constant);
    }
}

static void put_action(ges_output *output, const ges_module *module, const ges_plan_routine *routine, uint32_t index) {
    const ges_plan_action *action = &module->plan->actions[index];
    put_number(output, true, action->entry != GES_PLAN_NONE ? "> " : "  ", index - routine->first_action);
    ges_put_char(output, ' ');
    ges_put_string(output, KINDS[action->kind]);
    ges_put_string(output, TYPES[action->type]);
    if (ges_has_open_unit(action->header)) {
        put_number(output, true, " u", (action->header >> 8) - GES_FIRST_OPEN_UNIT);
    } else if (action->header >> 8 != GES_UNIT_NONE && action->type != GES_AS_VALUE) {
        ges_put_char(output, ' ');
        ges_put_string(output, SYMBOLS[action->header >> 8]);
    }
    put_cell(output, module, action, action->out);
    ges_put_string(output, action->out != GES_NO_CELL ? " =" : "");
    put_operands(output, module, action);
    for (unsigned edge = 0; edge < action->edge_count; edge++) {
        put_number(output, true, edge == 0 ? " -> " : ", ", action->edges[edge].target - routine->first_action);
    }
    const ges_crossing *exit = action->exit != GES_PLAN_NONE ? &module->plan->crossings[action->exit] : NULL;
    if (exit != NULL && exit->next != GES_PLAN_NONE) {
        put_number(output, true, " else ", module->plan->crossings[exit->next].action - routine->first_action);
    } else if (exit != NULL && action->kind != GES_DO_RETURN) {
        put_number(output, true, " else @", exit->address);
    }
    ges_put_char(output, '\n');
}

static ges_status put_routines(const ges_module *module, void *user) {
    ges_output *output = user;
    const ges_program *program = module->program;
    for (size_t index = 0; index < program->routine_count; index++) {
        const ges_routine *routine = &program->routines[index];
        const ges_binding *binding = routine->binding >= 0 ? &program->image.bindings[routine->binding] : NULL;
        const ges_plan_routine *planned = &module->plan->routines[index];
        ges_put_string(output, binding != NULL ? program->image.strings[binding->name].data : "(unnamed)");
        ges_put_string(output, planned->entry != GES_PLAN_NONE ? ":\n" : ": no steps\n");
        for (uint32_t at = planned->first_action; at < planned->end_action && !output->failed; at++) {
            ges_put_string(output, at == planned->first_fallback ? "  general:\n" : "");
            put_action(output, module, planned, at);
        }
    }
    return ges_output_end(output);
}

ges_status ges_program_dump_steps(const ges_program *program, ges_write_fn write, void *user) {
    if (program == NULL || write == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    ges_output output;
    ges_output_begin(&output, write, user);
    output.most = GES_MAX_DUMP_BYTES;
    return ges_with_module(program, put_routines, &output);
}
