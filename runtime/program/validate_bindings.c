// The bindings: what a program declares and imports, with their names, labels and ids.
#include "base/names.h"
#include "program/ordering.h"
#include "program/validate.h"

static const ges_binding_rules all_rules[] = {
    {"handler", "MessageHandler", "Handler", GES_BINDING_MESSAGE_HANDLER, GES_FITS_UPPER_NAME, true, true},
    {"handler", "MessageNameHandler", "Handler", GES_BINDING_MESSAGE_NAME_HANDLER, GES_FITS_UPPER_NAME, false, true},
    {"function", "Function", "Function", GES_BINDING_FUNCTION, GES_FITS_LOWER_NAME, false, true},
    {"predicate", "Predicate", "Predicate", GES_BINDING_PREDICATE, GES_FITS_LOWER_NAME, false, true},
    {"extension", "ExtensionCall", "Extension", GES_BINDING_EXTENSION_CALL, GES_FITS_EXTENSION, false, false},
    {"message", "OutboundMessage", "Outbound", GES_BINDING_OUTBOUND_MESSAGE, GES_FITS_UPPER_NAME, true, false},
    {"record", "Record", "Record", GES_BINDING_RECORD, GES_FITS_UPPER_NAME, false, true},
    {"external type", "ExternalType", "ExternalType", GES_BINDING_EXTERNAL_TYPE, GES_FITS_UPPER_NAME, false, false}};

const ges_binding_rules *ges_rules_of(ges_binding_kind kind) {
    for (size_t index = 0; index < GES_COUNT_OF(all_rules); index++) {
        if (all_rules[index].kind == kind) {
            return &all_rules[index];
        }
    }
    return NULL;
}

static const ges_binding *visit_binding(ges_validator *validator, size_t index) {
    ges_refusal_visit(validator->refusal, GES_SECTION_BINDINGS, (int64_t)index);
    return &validator->image->bindings[index];
}

static bool check_names(ges_validator *validator, uint16_t list, uint8_t fit, const char *noun, const char *what) {
    const ges_image *image = validator->image;
    if (list == GES_NO_INDEX) {
        return true;
    }
    if (list >= image->list_count) {
        return GES_REFUSE(validator->refusal, INVALID_LIST_INDEX, "The %s of a binding are list %u, of only %zu.", what,
                          list, image->list_count);
    }
    if (validator->lists[list].bound > image->string_count) {
        return GES_REFUSE(validator->refusal, INVALID_STRING_INDEX,
                          "The %s of a binding include a string that does not exist.", what);
    }
    return (validator->lists[list].fit & fit) != 0 ||
           GES_REFUSE(validator->refusal, INVALID_PROGRAM, "The %s of a %s binding include an invalid name.", what,
                      noun);
}

static bool is_system_endpoint(const ges_image *image, const ges_binding *binding) {
    ges_text name = image->strings[binding->name];
    if (binding->kind == GES_BINDING_MESSAGE_NAME_HANDLER) {
        return ges_text_is(name, "undeliverable");
    }
    return binding->kind == GES_BINDING_MESSAGE_HANDLER && ges_text_is(name, "initialization") &&
           ges_image_list(image, binding->arguments).count == 0;
}

static bool check_alternatives(ges_validator *validator, const ges_binding *binding) {
    uint16_t list = binding->tag_alternatives;
    if (!binding->has_tag_alternatives) {
        return true;
    }
    if (list != GES_NO_INDEX && list >= validator->image->list_count) {
        return GES_REFUSE(validator->refusal, INVALID_LIST_INDEX,
                          "The tag alternatives of a binding are list %u, of only %zu.", list,
                          validator->image->list_count);
    }
    return (ges_is_handler_binding(binding) && list != GES_NO_INDEX && validator->lists[list].is_tag_groups) ||
           GES_REFUSE(validator->refusal, INVALID_PROGRAM,
                      "Only a handler has tag alternatives, in groups of two different tags or more.");
}

/// The rules that only one kind has.
static bool check_particulars(ges_validator *validator, const ges_binding *binding) {
    const ges_image *image = validator->image;
    ges_index_list labels = ges_image_list(image, binding->arguments);
    if (binding->kind == GES_BINDING_MESSAGE_NAME_HANDLER &&
        (labels.count != 1 || !ges_text_is(image->strings[labels.items[0]], "message"))) {
        return GES_REFUSE(validator->refusal, INVALID_PROGRAM, "A handler by name has only the label 'message'.");
    }
    return binding->kind != GES_BINDING_RECORD || binding->id != GES_NO_INDEX ||
           GES_REFUSE(validator->refusal, INVALID_PROGRAM, "The record '%.60s' has no id.",
                      image->strings[binding->name].data);
}

static bool check_entry(ges_validator *validator, const ges_binding *binding, const ges_binding_rules *rules) {
    const ges_image *image = validator->image;
    if (!rules->has_code) {
        return binding->entry == GES_NO_INDEX ||
               GES_REFUSE(validator->refusal, INVALID_ENTRY_ADDRESS, "An imported %s cannot have code.", rules->noun);
    }
    return ges_is_entry(image, binding->entry) ||
           GES_REFUSE(validator->refusal, INVALID_ENTRY_ADDRESS,
                      "A %s starts at address %u, where no RegisterLocals opens a routine.", rules->noun,
                      binding->entry);
}

static bool check_binding(ges_validator *validator, const ges_binding *binding) {
    const ges_image *image = validator->image;
    ges_refusal *refusal = validator->refusal;
    const ges_binding_rules *rules = ges_rules_of(binding->kind);
    if (rules == NULL) {
        return GES_REFUSE(refusal, INVALID_BINDING_KIND, "A binding has the unknown kind 0x%02X.",
                          (unsigned)binding->kind);
    }
    if (binding->name >= image->string_count) {
        return GES_REFUSE(refusal, INVALID_STRING_INDEX, "A binding's name is string %u, of only %zu.", binding->name,
                          image->string_count);
    }
    if (!check_names(validator, binding->arguments, GES_FITS_LABEL, rules->noun, "labels") ||
        !check_names(validator, binding->required_tags, GES_FITS_LOWER_NAME, rules->noun, "required tags") ||
        !check_names(validator, binding->excluded_tags, GES_FITS_LOWER_NAME, rules->noun, "excluded tags")) {
        return false;
    }
    if ((validator->string_fit[binding->name] & rules->name_fit) == 0 && !is_system_endpoint(image, binding)) {
        return GES_REFUSE(refusal, INVALID_PROGRAM, "'%.60s' is not a valid name for this %s.",
                          image->strings[binding->name].data, rules->noun);
    }
    if (rules->is_message && binding->arguments != GES_NO_INDEX && !validator->lists[binding->arguments].is_labels) {
        return GES_REFUSE(refusal, INVALID_PROGRAM, "The %s '%.60s' has a label twice.", rules->noun,
                          image->strings[binding->name].data);
    }
    return check_alternatives(validator, binding) && check_particulars(validator, binding) &&
           check_entry(validator, binding, rules);
}

/// Ids are unique within a kind, and a handler's only within its message's name. Also indexes the bindings by id.
static bool check_ids(ges_validator *validator) {
    const ges_image *image = validator->image;
    uint64_t *keys = GES_ARENA_NEW(validator->scratch, uint64_t, image->binding_count);
    if (keys == NULL) {
        return false;
    }
    for (size_t index = 0; index < image->binding_count; index++) {
        const ges_binding *binding = &image->bindings[index];
        validator->program->first_outbound += binding->kind < GES_BINDING_OUTBOUND_MESSAGE;
        keys[index] = (uint64_t)binding->kind << 32 | (uint64_t)binding->id << 16 |
                      (ges_is_handler_binding(binding) ? validator->first_string[binding->name] : 0);
    }
    const uint32_t *sorted = ges_sorted_indexes(validator->arena, image->binding_count, ges_order_keys, keys);
    if (sorted == NULL) {
        return false;
    }
    for (size_t rank = 1; rank < image->binding_count; rank++) {
        const ges_binding *binding = visit_binding(validator, sorted[rank]);
        if (keys[sorted[rank]] == keys[sorted[rank - 1]] && binding->id != GES_NO_INDEX) {
            return GES_REFUSE(validator->refusal, DUPLICATE_BINDING_ID, "Two %s bindings have the id %u.",
                              ges_rules_of(binding->kind)->noun, binding->id);
        }
    }
    validator->program->bindings_by_id = sorted;
    return true;
}

/// The labels of a list, where the index after the last list stands for the absent one. Other lists count as empty.
static ges_index_list labels_in(const ges_validator *validator, uint32_t list) {
    bool has_labels = list < validator->image->list_count && (validator->lists[list].fit & GES_FITS_LABEL) != 0;
    return has_labels ? validator->image->lists[list] : (ges_index_list){NULL, 0};
}

static int order_labels(const void *context, uint32_t left_index, uint32_t right_index) {
    const ges_validator *validator = context;
    ges_index_list left = labels_in(validator, left_index);
    ges_index_list right = labels_in(validator, right_index);
    int order = ges_order_of(left.count, right.count);
    for (size_t index = 0; order == 0 && index < left.count; index++) {
        order = ges_order_of(validator->first_string[left.items[index]], validator->first_string[right.items[index]]);
    }
    return order;
}

static bool is_callable(const ges_binding *binding) {
    return binding->kind == GES_BINDING_FUNCTION || binding->kind == GES_BINDING_PREDICATE;
}

/// No two callables share a signature, and no function shares even its name with a predicate.
static bool check_callables(ges_validator *validator) {
    const ges_image *image = validator->image;
    const uint32_t *first_list = ges_first_equals(validator->scratch, image->list_count + 1, order_labels, validator);
    uint64_t *keys = GES_ARENA_NEW(validator->scratch, uint64_t, image->binding_count);
    if (first_list == NULL || keys == NULL) {
        return false;
    }
    for (size_t index = 0; index < image->binding_count; index++) {
        const ges_binding *binding = &image->bindings[index];
        size_t list = binding->arguments != GES_NO_INDEX ? binding->arguments : image->list_count;
        keys[index] = is_callable(binding) ? (uint64_t)validator->first_string[binding->name] << 32 | first_list[list]
                                           : UINT64_MAX;
    }
    const uint32_t *sorted = ges_sorted_indexes(validator->scratch, image->binding_count, ges_order_keys, keys);
    if (sorted == NULL) {
        return false;
    }
    for (size_t rank = 1; rank < image->binding_count && keys[sorted[rank]] != UINT64_MAX; rank++) {
        const ges_binding *binding = visit_binding(validator, sorted[rank]);
        uint64_t difference = keys[sorted[rank]] ^ keys[sorted[rank - 1]];
        if (difference == 0 || (difference >> 32 == 0 && binding->kind != image->bindings[sorted[rank - 1]].kind)) {
            return GES_REFUSE(validator->refusal, INVALID_PROGRAM, "The %s '%.60s' clashes with another definition.",
                              ges_rules_of(binding->kind)->noun, image->strings[binding->name].data);
        }
    }
    return true;
}

/// Records by name, then everything else.
static int order_records(const void *context, uint32_t left_index, uint32_t right_index) {
    const ges_image *image = context;
    const ges_binding *left = &image->bindings[left_index];
    const ges_binding *right = &image->bindings[right_index];
    if (left->kind != GES_BINDING_RECORD || right->kind != GES_BINDING_RECORD) {
        return ges_order_of(left->kind != GES_BINDING_RECORD, right->kind != GES_BINDING_RECORD);
    }
    return ges_text_compare(image->strings[left->name], image->strings[right->name]);
}

/// A cast finds its record by name, so no two may share one.
static bool index_records(ges_validator *validator) {
    const ges_image *image = validator->image;
    ges_program *program = validator->program;
    validator->record_named = GES_ARENA_NEW(validator->scratch, const ges_binding *, image->string_count);
    if (validator->record_named == NULL) {
        return false;
    }
    program->record_count = 0;
    for (size_t index = 0; index < image->binding_count; index++) {
        const ges_binding *binding = visit_binding(validator, index);
        if (binding->kind != GES_BINDING_RECORD) {
            continue;
        }
        const ges_binding **named = &validator->record_named[validator->first_string[binding->name]];
        if (*named != NULL) {
            return GES_REFUSE(validator->refusal, INVALID_PROGRAM, "The record '%.60s' is defined twice.",
                              image->strings[binding->name].data);
        }
        *named = binding;
        program->record_count++;
    }
    program->records_by_name = ges_sorted_indexes(validator->arena, image->binding_count, order_records, image);
    return program->records_by_name != NULL;
}

bool ges_validate_bindings(ges_validator *validator) {
    for (size_t index = 0; index < validator->image->binding_count; index++) {
        if (!check_binding(validator, visit_binding(validator, index))) {
            return false;
        }
    }
    return check_ids(validator) && check_callables(validator) && index_records(validator);
}
