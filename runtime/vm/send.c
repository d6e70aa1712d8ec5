// Making messages, and handing them to the host.
#include "vm/perform.h"

#include <math.h>

#include "base/assert.h"
#include "heap/work.h"

/// Rounds a time up to whole microseconds. False unless it is in seconds, not negative and representable.
static bool to_microseconds(ges_value time, int64_t *microseconds) {
    if (time.header == GES_HEADER(GES_FORM_INTEGER, GES_UNIT_SECOND)) {
        return time.as.integer >= 0 && ges_multiply_exact(time.as.integer, 1000000, microseconds);
    }
    return time.header == GES_HEADER(GES_FORM_FLOAT, GES_UNIT_SECOND) && time.as.real > 0 &&
           ges_is_whole(ceil(time.as.real * 1e6), microseconds);
}

static GES_COLD void report_drop(ges_vm *vm, const char *code, const char *message) {
    vm->env.report_drop(&vm->env, code, message);
    (void)ges_charge(vm->env.heap, GES_REPORT_WORK);
}

/// The op's message with the tags of its `with` clause, or NULL if there is none to send.
static ges_message *compose(ges_vm *vm, const ges_op *op, const ges_value *registers) {
    ges_heap *heap = vm->env.heap;
    ges_value given = registers[op->reads[0]];
    if (op->link.signature == NULL && given.header != GES_FORM_MESSAGE) {
        return NULL;
    }
    if (op->link.signature == NULL && op->tag_count == 0) {
        return ges_retain(given).as.object;
    }
    ges_value tags = GES_NOTHING;
    for (unsigned index = 0; index < op->tag_count; index++) {
        vm->operands[index] = registers[op->tags[index]];
    }
    if (op->tag_count != 0 && !ges_tags_from(heap, GES_NOTHING, vm->operands, op->tag_count, &tags)) {
        if (!ges_failed(heap)) {
            report_drop(vm, GES_CODE_RUNTIME_INVALID_TAG,
                        "The message was not sent, because something after 'with' is not a tag.");
        }
        return NULL;
    }
    ges_message *message;
    if (op->link.signature != NULL) {
        message = ges_perform_message(heap, op, registers);
    } else {
        const ges_message *original = given.as.object;
        message = ges_message_from(heap, ges_signature_of(original), original->arguments, GES_NOTHING).as.object;
    }
    if (message == NULL) {
        ges_release(heap, tags);
        return NULL;
    }
    message->tags = tags;
    message->is_plain &= ges_is_nothing(tags);
    return message;
}

/// The timer's name that a text or tag stands for, or NULL.
static ges_string *to_name(ges_value key) {
    return key.header == GES_FORM_TEXT || key.header == GES_FORM_TAG ? ges_string_of(key) : NULL;
}

static GES_NOINLINE bool arm(ges_vm *vm, const ges_op *op, const ges_value *registers, unsigned how, int64_t delay) {
    ges_string *name = to_name(registers[op->reads[op->read_count - 1]]);
    bool repeats = ges_op_has_flag(op, GES_FLAG_REPEAT);
    if (name == NULL) {
        report_drop(vm, GES_CODE_RUNTIME_INVALID_TIMER_NAME,
                    "The message was not sent, because the name of its timer is neither a text nor a tag.");
        return false;
    }
    if (repeats && delay == 0) {
        report_drop(vm, GES_CODE_RUNTIME_INVALID_DELAY, "The message was not sent, because its period is 0s.");
        return false;
    }
    ges_message *message = compose(vm, op, registers);
    return message != NULL && vm->arm(vm, message, how | (repeats ? GES_SEND_REPEAT : 0U), delay, name);
}

bool ges_perform_cancel(ges_vm *vm, const ges_op *op, const ges_value *registers) {
    unsigned mode = ges_word_of(&op->instruction, GES_WORD_A);
    const ges_string *name = mode == GES_CANCEL_ONE ? to_name(registers[op->reads[0]]) : NULL;
    return (mode != GES_CANCEL_ONE || name != NULL) && vm->cancel(vm, mode, name);
}

bool ges_perform_send(ges_vm *vm, const ges_op *op, const ges_value *registers) {
    const ges_opcode_info *info = ges_opcode_info_of(op->instruction.opcode);
    GES_ASSERT(info->family == GES_FAMILY_EMIT || info->family == GES_FAMILY_PUBLISH);
    bool is_named = (info->traits & GES_TRAIT_NAMES) != 0;
    int64_t delay = 0;
    if ((info->traits & GES_TRAIT_DELAYS) != 0 &&
        !to_microseconds(registers[op->reads[op->read_count - 1 - is_named]], &delay)) {
        report_drop(vm, GES_CODE_RUNTIME_INVALID_DELAY,
                    "The message was not sent, because its delay is not a finite time of 0s or more.");
        return false;
    }
    unsigned how = (info->family == GES_FAMILY_PUBLISH ? GES_SEND_PUBLISH : 0U) | (op->writes ? GES_SEND_RESULT : 0U) |
                   op->link.origin;
    if (is_named) {
        return arm(vm, op, registers, how, delay);
    }
    ges_message *message = compose(vm, op, registers);
    return message != NULL && vm->send(vm, message, how, delay);
}
