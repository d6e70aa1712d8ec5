// Labels for the listing, unique among strings, among bindings and among instructions.
#include <stdio.h>

#include "base/names.h"
#include "program/dump.h"
#include "program/ordering.h"

enum {
    /// Labels take no more of a name than this, so that a long one is not copied for every jump in its routine.
    LONGEST_STEM = 120,
    LABEL_SIZE = LONGEST_STEM + 64,
    FIRST_SUFFIX = 2
};

/// What is known about the labels that are written alike, kept with the first of them.
typedef struct label_group {
    bool is_taken;
    uint32_t suffix; ///< The last one tried.
    uint32_t rival;  ///< The rank of the next label that is itself this one with a suffix.
} label_group;

typedef struct label_set {
    size_t count;
    const uint32_t *firsts; ///< For each label, and then for each label without its suffix, its group.
    const uint64_t *keys;   ///< For each label, the group without its suffix, and the suffix.
    const uint32_t *ranked; ///< The labels by key.
    label_group *groups;
} label_set;

static ges_text keep_label(ges_arena *arena, const char *label) {
    return (ges_text){ges_arena_text(arena, label, strlen(label)), strlen(label)};
}

static ges_text numbered(ges_arena *arena, ges_text stem, size_t number) {
    char label[LABEL_SIZE];
    snprintf(label, sizeof label, "%.*s_%zu", (int)stem.length, stem.data, number);
    return keep_label(arena, label);
}

/// Joins a prefix and the letters and digits of a name with underscores. If the name has none, its index stands in.
static ges_text label_for(ges_arena *arena, const char *prefix, ges_text name, size_t index) {
    char label[LABEL_SIZE];
    size_t prefix_length = strlen(prefix);
    size_t length = prefix_length;
    memcpy(label, prefix, prefix_length + 1);
    for (size_t at = 0; at < name.length && length < LONGEST_STEM; at++) {
        if (ges_is_alphanumeric(name.data[at])) {
            if (length != 0 && (at == 0 || !ges_is_alphanumeric(name.data[at - 1]))) {
                label[length++] = '_';
            }
            label[length++] = name.data[at];
        }
    }
    label[length] = '\0';
    return length != prefix_length ? keep_label(arena, label) : numbered(arena, ges_text_from(prefix), index);
}

/// Removes a suffix that `numbered` could have added, and returns its number, or 0.
static uint32_t split_suffix(ges_text *label) {
    uint32_t number = 0;
    size_t start = label->length;
    for (uint32_t scale = 1; start != 0 && ges_is_digit(label->data[start - 1]) && scale <= 1000000; scale *= 10) {
        number += (uint32_t)(label->data[--start] - '0') * scale;
    }
    if (number < FIRST_SUFFIX || start == 0 || label->data[start - 1] != '_' || label->data[start] == '0') {
        return 0;
    }
    label->length = start - 1;
    return number;
}

static bool survey(ges_arena *arena, const ges_text *labels, label_set *set) {
    size_t count = set->count;
    ges_text *texts = GES_ARENA_NEW(arena, ges_text, 2 * count);
    uint64_t *keys = GES_ARENA_NEW(arena, uint64_t, count);
    set->groups = GES_ARENA_NEW(arena, label_group, 2 * count);
    if (arena->failed) {
        return false;
    }
    for (size_t index = 0; index < count; index++) {
        texts[index] = texts[count + index] = labels[index];
        keys[index] = split_suffix(&texts[count + index]);
    }
    set->firsts = ges_first_equals(arena, 2 * count, ges_order_texts, texts);
    for (size_t index = 0; set->firsts != NULL && index < count; index++) {
        keys[index] |= (uint64_t)set->firsts[count + index] << 32;
    }
    set->keys = keys;
    set->ranked = ges_sorted_indexes(arena, count, ges_order_keys, keys);
    for (size_t rank = count; !arena->failed && rank-- != 0;) {
        set->groups[keys[set->ranked[rank]] >> 32].rival = (uint32_t)rank;
    }
    return !arena->failed;
}

/// The lowest suffix that makes a group's label new. Suffixes only go up, so the rivals are passed once.
static uint32_t next_suffix(label_set *set, uint32_t first) {
    label_group *group = &set->groups[first];
    group->suffix = group->suffix != 0 ? group->suffix + 1 : FIRST_SUFFIX;
    for (; group->rival < set->count; group->rival++) {
        uint32_t rival = set->ranked[group->rival];
        uint64_t key = (uint64_t)first << 32 | group->suffix;
        if (set->keys[rival] > key) {
            break;
        }
        group->suffix += set->keys[rival] == key && set->groups[set->firsts[rival]].is_taken;
    }
    return group->suffix;
}

/// Gives each label that an earlier one has taken the first free suffix: `T_a`, `T_a_2`, `T_a_3`.
static bool make_unique(ges_arena *arena, ges_text *labels, size_t count) {
    label_set set = {.count = count};
    if (!survey(arena, labels, &set)) {
        return false;
    }
    for (size_t index = 0; index < count; index++) {
        label_group *group = &set.groups[set.firsts[index]];
        uint32_t suffix = (uint32_t)set.keys[index];
        if (group->is_taken || (suffix != 0 && suffix <= set.groups[set.keys[index] >> 32].suffix)) {
            labels[index] = numbered(arena, labels[index], next_suffix(&set, set.firsts[index]));
        }
        group->is_taken = true;
    }
    return !arena->failed;
}

static bool label_tables(ges_dumper *dumper) {
    const ges_image *image = dumper->image;
    ges_arena *arena = &dumper->arena;
    ges_text *strings = GES_ARENA_NEW(arena, ges_text, image->string_count);
    ges_text *bindings = GES_ARENA_NEW(arena, ges_text, image->binding_count);
    if (arena->failed) {
        return false;
    }
    for (size_t index = 0; index < image->string_count; index++) {
        strings[index] = label_for(arena, "T", image->strings[index], index);
    }
    for (size_t index = 0; index < image->binding_count; index++) {
        const ges_binding *binding = &image->bindings[index];
        bindings[index] =
            label_for(arena, ges_rules_of(binding->kind)->label_prefix, image->strings[binding->name], index);
    }
    dumper->string_labels = strings;
    dumper->binding_labels = bindings;
    return make_unique(arena, strings, image->string_count) && make_unique(arena, bindings, image->binding_count);
}

static const char *list_prefix(const ges_instruction *instruction, int role) {
    switch (role) {
    case GES_ROLE_WRITE_LIST: return "Targets";
    case GES_ROLE_READ_LIST: return ges_has_trait(instruction, GES_TRAIT_ITERATOR_MODE) ? "Sources" : "Args";
    case GES_ROLE_TAG_LIST: return "Tags";
    case GES_ROLE_NAME_LIST: return "Names";
    case GES_ROLE_KEY_LIST: return "Keys";
    case GES_ROLE_SHAPE_LIST: return "Shape";
    default: return NULL;
    }
}

static void find_references(const ges_image *image, ges_list_view *views, bool *is_target) {
    for (size_t address = 0; address < image->instruction_count; address++) {
        ges_shown_operands operands = ges_shown_operands_of(&image->code[address]);
        for (int index = 0; index < GES_WORD_COUNT; index++) {
            uint8_t role = operands.roles[index];
            const char *prefix = list_prefix(&image->code[address], role);
            if (role == GES_ROLE_TARGET || role == GES_ROLE_ENTRY) {
                is_target[operands.words[index]] = true;
            } else if (prefix != NULL && views[operands.words[index]].prefix == NULL) {
                views[operands.words[index]] = (ges_list_view){prefix, role};
            }
        }
    }
}

/// Bound routines are named first. Any other target is named after the last of those before it.
static bool label_code(ges_dumper *dumper, const bool *is_target) {
    const ges_program *program = dumper->program;
    const ges_image *image = dumper->image;
    ges_arena *arena = &dumper->arena;
    ges_text *labels = GES_ARENA_NEW(arena, ges_text, image->instruction_count);
    uint16_t *addresses = GES_ARENA_NEW(arena, uint16_t, image->instruction_count);
    ges_text *placed = GES_ARENA_NEW(arena, ges_text, image->instruction_count);
    if (arena->failed) {
        return false;
    }
    size_t count = 0;
    for (size_t index = 0; index < program->routine_count; index++) {
        if (program->routines[index].binding >= 0) {
            const ges_binding *binding = &image->bindings[program->routines[index].binding];
            const char *prefix = ges_is_handler_binding(binding) ? "" : ges_rules_of(binding->kind)->noun;
            addresses[count] = binding->entry;
            labels[count++] = label_for(arena, prefix, image->strings[binding->name], index);
        }
    }
    if (!make_unique(arena, labels, count)) {
        return false;
    }
    size_t bound_count = count;
    ges_text owner = GES_LITERAL("L");
    for (size_t address = 0, next = 0; address < image->instruction_count; address++) {
        if (next < bound_count && addresses[next] == address) {
            owner = labels[next++];
        } else if (is_target[address]) {
            addresses[count] = (uint16_t)address;
            labels[count++] = numbered(arena, owner, address);
        }
    }
    if (!make_unique(arena, labels, count)) {
        return false;
    }
    for (size_t index = 0; index < count; index++) {
        placed[addresses[index]] = labels[index];
    }
    dumper->code_labels = placed;
    return true;
}

bool ges_dump_make_labels(ges_dumper *dumper) {
    ges_list_view *views = GES_ARENA_NEW(&dumper->arena, ges_list_view, dumper->image->list_count);
    bool *is_target = GES_ARENA_NEW(&dumper->arena, bool, dumper->image->instruction_count);
    if (views == NULL || is_target == NULL) {
        return false;
    }
    find_references(dumper->image, views, is_target);
    dumper->list_views = views;
    return label_tables(dumper) && label_code(dumper, is_target);
}
