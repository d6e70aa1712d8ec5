// ges_program_dump_steps: links a program without a host, and lists the steps that it becomes. Nothing else refers to
// this file, so a game that does not call it links none of it.
#include "base/output.h"
#include "vm/driver/driver.h"

static const char *const NAMES[] = {
#define GES_KIND(name) [GES_STEP_##name] = #name,
#define GES_STEP GES_KINDS_OF_ROW
#include "vm/fast/steps.def"
    GES_LEARNT_KINDS};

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

static void put_op(ges_output *output, const ges_op *op) {
    put_number(output, op->writes, " r", op->out);
    ges_put_string(output, op->writes ? " = " : " ");
    ges_put_string(output, ges_name_of_opcode(op->instruction.opcode));
    for (unsigned index = 0; index < op->read_count + op->list_count; index++) {
        put_number(output, true, " r", index < op->read_count ? op->reads[index] : op->list[index - op->read_count]);
    }
}

static void put_operands(ges_output *output, const ges_step *step, unsigned traits) {
    bool stores = (traits & GES_USES_OUT) != 0 && step->out != GES_NO_OUTPUT;
    bool runs_on = step->node != NULL && ges_runs_on(step->node);
    put_number(output, stores && !runs_on, " r", step->out / sizeof(ges_value));
    ges_put_string(output, !stores ? "" : runs_on ? " _ =" : " =");
    put_number(output, traits & GES_USES_LEFT, " r", step->left / sizeof(ges_value));
    put_number(output, traits & GES_USES_RIGHT, " r", step->right / sizeof(ges_value));
    put_number(output, step->plain == GES_STEP_INDEX, " ", step->index + 1);
    bool has_name = step->node != NULL && step->plain == GES_STEP_MEMBER;
    if (has_name || (traits & GES_USES_CONSTANT) != 0) {
        put_constant(output, has_name ? step->node->op.link.constant : step->constant);
    }
}

/// A routine does not record how many steps it has, so this goes on for as long as some step leads further.
static void put_steps(ges_output *output, const ges_step *steps) {
    for (const ges_step *step = steps, *furthest = steps; step <= furthest && !output->failed; step++) {
        unsigned traits = ges_traits_of(step);
        put_number(output, true, "  ", step - steps);
        // A head that has no link for integers is LEARN, which says nothing of its work.
        bool learns = strcmp(NAMES[step->kind], "LEARN") == 0;
        ges_put_string(output, learns ? " LEARN " : " ");
        ges_put_string(output, NAMES[learns ? step->plain : step->kind]);
        (traits & GES_USES_OP) != 0 ? put_op(output, &step->node->op) : put_operands(output, step, traits);
        for (unsigned edge = 0; edge < ges_edge_count(step); edge++) {
            const ges_step *target = ges_edge_target(step, edge);
            put_number(output, true,
                       (traits & GES_IS_TEST) == 0 ? " -> "
                       : edge == 0                 ? " no-> "
                                                   : " yes-> ",
                       target - steps);
            furthest = target > furthest ? target : furthest;
        }
        furthest += step == furthest && (traits & GES_IS_FINAL) == 0;
        ges_put_char(output, '\n');
    }
}

ges_status ges_program_dump_steps(const ges_program *program, ges_write_fn write, void *user) {
    if (program == NULL || write == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    ges_heap heap;
    ges_heap_begin(&heap, &program->arena.allocator);
    const ges_limits limits = {.max_register_values = INT32_MAX, .max_call_depth = INT32_MAX};
    ges_vm vm = {.env = {.heap = &heap, .limits = &limits}, .skips_imports = true};
    ges_module *module;
    ges_status status = ges_module_link(&vm, program, NULL, NULL, &module, NULL);
    ges_output output;
    ges_output_begin(&output, write, user);
    output.most = GES_MAX_DUMP_BYTES;
    for (size_t index = 0; status == GES_OK && index < program->routine_count; index++) {
        const ges_routine *routine = &program->routines[index];
        const ges_binding *binding = routine->binding >= 0 ? &program->image.bindings[routine->binding] : NULL;
        const ges_step *steps = module->entries[routine->start].step;
        ges_put_string(&output, binding != NULL ? program->image.strings[binding->name].data : "(unnamed)");
        ges_put_string(&output, steps != NULL ? ":\n" : ": no steps\n");
        if (steps != NULL) {
            put_steps(&output, steps);
        }
    }
    ges_module_free(module);
    ges_vm_close(&vm);
    ges_heap_end(&heap);
    return status == GES_OK ? ges_output_end(&output) : status;
}
