// The public functions that run an operation without a host.
#include "base/names.h"
#include "base/utf8.h"
#include "heap/computing.h"
#include "program/data_form.h"
#include "vm/parse.h"

/// A stand-in for a host with the default limits. Operations need a local heap, and the caller's may be shared.
typedef struct workshop {
    ges_env env;
    ges_limits limits;
    ges_heap *target; ///< Where the result goes.
    ges_heap target_storage;
    ges_heap own_storage;
    ges_computing computing;
} workshop;

/// There is no handler to go on with, so every limit is a failure.
static void fail_at_limit(ges_env *env, const char *name, int64_t limit) {
    ges_fail_limit(env->heap, name, limit);
}

/// `calls_engine` says that an external value's getter may run, and keep what it makes in the heap.
static bool open_workshop(workshop *shop, ges_heap *target, bool calls_engine) {
    shop->target = ges_heap_resolve(target, &shop->target_storage);
    ges_heap *heap = &shop->own_storage;
    if (calls_engine) {
        heap = ges_heap_open(&shop->target->allocator);
    } else {
        ges_heap_begin(heap, &shop->target->allocator);
    }
    if (heap == NULL) {
        ges_fail_memory(shop->target);
        return false;
    }
    shop->limits = ges_default_limits();
    shop->env = (ges_env){heap, shop->limits.max_loop_iterations, &shop->limits, NULL, fail_at_limit, NULL};
    heap->byte_limit = shop->limits.max_memory_bytes;
    heap->work_limit = shop->limits.max_handler_work;
    ges_heap_meter(heap, true, heap->byte_limit, heap->work_limit);
    ges_computing_begin(heap, &shop->computing);
    return true;
}

/// Takes an owned result, and gives the caller a copy in the target heap.
static ges_status close_workshop(workshop *shop, ges_value made, ges_value *result) {
    ges_heap *heap = shop->env.heap;
    ges_heap_meter(heap, false, GES_UNLIMITED, GES_UNLIMITED);
    ges_status status = ges_heap_status(heap, NULL);
    if (status == GES_OK) {
        status = ges_value_keep(shop->target, made, result);
    }
    ges_release(heap, made);
    ges_computing_end(heap, &shop->computing);
    if (heap == &shop->own_storage) {
        ges_heap_end(heap);
    } else {
        ges_heap_close(heap);
    }
    return status;
}

static bool has_valid_flags(const ges_instruction *instruction, unsigned traits) {
    unsigned allowed = ((traits & GES_TRAIT_UNIT) != 0 ? GES_FLAG_UNIT_MASK : 0U) |
                       ((traits & GES_TRAIT_NUMERIC) != 0 ? GES_FLAG_NUMERIC : 0U);
    return (instruction->unit_and_flags & ~allowed) == 0 &&
           ges_unit_name(instruction->unit_and_flags & GES_FLAG_UNIT_MASK) != NULL;
}

/// Whether an instruction is well formed, and reads just `count` ordinary values.
static bool accepts(const ges_instruction *instruction, size_t count) {
    unsigned traits = ges_opcode_info_of(instruction->opcode)->traits;
    ges_roles roles = ges_roles_of(instruction);
    size_t reads = 0;
    for (int word = 0; word < GES_WORD_COUNT; word++) {
        int role = roles.of[word];
        if (role == GES_ROLE_BUILDER ||
            (ges_role_is_kind(role) && ges_name_of_kind(role, ges_word_of(instruction, word)) == NULL)) {
            return false;
        }
        reads += ges_role_reads_register(role);
    }
    return has_valid_flags(instruction, traits) && (reads == count || (traits & GES_TRAIT_TAKES_STAGE) != 0);
}

/// Whether there is no object to copy, and no external value to ask.
static bool are_plain(const ges_value *values, size_t count) {
    for (size_t index = 0; index < count; index++) {
        if (ges_is_counted(values[index]) || ges_is_external(values[index])) {
            return false;
        }
    }
    return true;
}

static ges_list *adopt_all(ges_heap *heap, const ges_value *values, size_t count) {
    ges_list *copies = ges_list_new(heap, count);
    for (size_t index = 0; !ges_failed(heap) && index < count; index++) {
        ges_list_put(copies, ges_adopt(heap, values[index]));
    }
    return copies;
}

static ges_value operate_on_copies(ges_env *env, ges_operation operation, const ges_instruction *instruction,
                                   const ges_value *operands, size_t count) {
    ges_list *copies = adopt_all(env->heap, operands, count);
    ges_value made = ges_failed(env->heap) ? GES_NOTHING : operation(env, instruction, copies->items, count);
    ges_release(env->heap, ges_of_list(copies));
    return made;
}

ges_status ges_value_operate(ges_heap *heap, ges_instruction instruction, const ges_value *operands, size_t count,
                             ges_value *result) {
    if (result == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    ges_operation operation = ges_operation_of(instruction.opcode);
    // The result may be one of the operands, so it is written last.
    ges_value kept = GES_NOTHING;
    ges_status status = GES_ERROR_ARGUMENT;
    if (operation != NULL && !ges_has_trait(&instruction, GES_TRAIT_NEEDS_HOST | GES_TRAIT_MAKES_INTERNAL) &&
        accepts(&instruction, count) && (operands != NULL || count == 0)) {
        workshop shop;
        bool plain = are_plain(operands, count);
        if (open_workshop(&shop, heap, !plain)) {
            ges_value made = plain ? operation(&shop.env, &instruction, operands, count)
                                   : operate_on_copies(&shop.env, operation, &instruction, operands, count);
            status = close_workshop(&shop, made, &kept);
        } else {
            status = ges_heap_status(shop.target, NULL);
        }
    }
    *result = kept;
    return status;
}

/// Gives what `parse` does, and tells whether the text was a literal.
static bool parse_text(ges_env *env, ges_text text, ges_value *made) {
    *made = GES_NOTHING;
    // No scalar has more than four bytes, so such a text need not be copied or counted.
    if (text.length > 4 * (size_t)GES_MAX_LITERAL_SCALARS) {
        ges_fail_limit(env->heap, "MaxLiteralInputScalars", GES_MAX_LITERAL_SCALARS);
        return false;
    }
    ges_value string = ges_of_string(env->heap, GES_FORM_TEXT, text);
    *made = ges_parse_begin(env, NULL, string, string);
    bool is_literal = made->header != GES_FORM_TEXT || made->as.object != string.as.object;
    ges_release(env->heap, string);
    return is_literal;
}

ges_status ges_value_parse_literal(ges_heap *heap, ges_text text, bool strict, ges_value *value,
                                   const char **limit_name, int64_t *limit) {
    ges_failure failure = {GES_FAILURE_NONE, NULL, 0, NULL};
    ges_value kept = GES_NOTHING;
    ges_status status = GES_ERROR_ARGUMENT;
    if (value != NULL && (text.data != NULL || text.length == 0)) {
        status = ges_utf8_is_valid(text.data, text.length) ? GES_OK : GES_ERROR_ENCODING;
    }
    if (status == GES_OK) {
        workshop shop;
        (void)open_workshop(&shop, heap, false);
        shop.limits.max_range_items = ges_portable_limits().max_range_items;
        ges_value made;
        bool refused = !parse_text(&shop.env, text, &made) && strict;
        failure = shop.env.heap->failure;
        if (refused) {
            ges_release(shop.env.heap, made);
        }
        status = close_workshop(&shop, refused ? GES_NOTHING : made, &kept);
        status = status == GES_OK && refused ? GES_ERROR_FORMAT : status;
    }
    if (value != NULL) {
        *value = kept;
    }
    if (limit_name != NULL) {
        *limit_name = failure.limit_name;
    }
    if (limit != NULL) {
        *limit = failure.limit;
    }
    return status;
}

ges_status ges_value_parse(ges_heap *heap, const char *bytes, size_t length, ges_value *value) {
    return ges_value_parse_literal(heap, (ges_text){bytes, length}, false, value, NULL, NULL);
}

static ges_value construct_from_copies(ges_env *env, ges_text type, const ges_text *labels, const ges_value *arguments,
                                       size_t count) {
    ges_list *copies = adopt_all(env->heap, arguments, count);
    ges_value made = ges_failed(env->heap) ? GES_NOTHING : ges_construct_data(env, type, labels, copies->items, count);
    ges_release(env->heap, ges_of_list(copies));
    return made;
}

static ges_status check_call(ges_text type, const ges_text *labels, size_t count, ges_text names[GES_DATA_ARGUMENTS]) {
    if (type.data == NULL || !ges_is_data_form(type) || !ges_is_upper_name(type)) {
        return GES_ERROR_NAME;
    }
    for (size_t index = 0; index < count && index < GES_DATA_ARGUMENTS; index++) {
        names[index] = labels[index].data != NULL && labels[index].length != 0 ? labels[index] : GES_LITERAL("_");
    }
    ges_data_call call;
    return ges_resolve_data_call(type, names, count, &call) ? GES_OK : GES_ERROR_ARGUMENT;
}

ges_status ges_value_construct(ges_heap *heap, ges_text type, const ges_text *labels, const ges_value *arguments,
                               size_t count, ges_value *value) {
    if (value == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    ges_text names[GES_DATA_ARGUMENTS];
    ges_value kept = GES_NOTHING;
    bool has_arrays = count == 0 || (labels != NULL && arguments != NULL);
    ges_status status = has_arrays ? check_call(type, labels, count, names) : GES_ERROR_ARGUMENT;
    if (status == GES_OK) {
        workshop shop;
        status = open_workshop(&shop, heap, !are_plain(arguments, count))
                     ? close_workshop(&shop, construct_from_copies(&shop.env, type, names, arguments, count), &kept)
                     : ges_heap_status(shop.target, NULL);
    }
    *value = kept;
    return status;
}
