// Making, joining and reading inferred types.
#include <string.h>

#include "analysis/analyzer.h"

enum {
    MOST_WORDS = 24,
    LONGEST_MEMBER = 256, ///< In bytes. Members are ordered by their text, again for each type that has them.
    DEEPEST_TYPE = 8
};

const ges_inferred ges_anything = {.kinds = UINT32_MAX,
                                   .units = GES_ANY_UNIT,
                                   .any_word = GES_IS_WORD,
                                   .item = &ges_anything,
                                   .unlisted = &ges_anything};
const ges_inferred ges_no_value = {.kinds = 0};

void ges_draft_member(ges_analyzer *a, uint32_t kind, const ges_atom *name, const ges_inferred *type) {
    if (GES_MAKE_ROOM(a->c, a->draft, a->draft_capacity, a->draft_count)) {
        a->draft[a->draft_count++] = (ges_inferred_member){kind, name, type};
    }
}

static int order(const ges_inferred_member *left, const ges_inferred_member *right) {
    if (left->kind != right->kind) {
        return left->kind < right->kind ? -1 : 1;
    }
    return left->name == right->name ? 0 : strcmp(left->name->text, right->name->text);
}

static const ges_inferred *within_depth(ges_inferred *header, const ges_inferred *part) {
    if (part == NULL || part->depth >= DEEPEST_TYPE) {
        return part != NULL ? &ges_anything : NULL;
    }
    header->depth = part->depth >= header->depth ? (uint16_t)(part->depth + 1) : header->depth;
    return part;
}

/// Drops the members that the header covers, after making it cover those that are too many or too long.
static void limit_members(ges_analyzer *a, ges_inferred *header, size_t first) {
    size_t fields = 0;
    size_t texts = 0;
    size_t tags = 0;
    for (size_t i = first; i < a->draft_count; i++) {
        const ges_inferred_member *member = &a->draft[i];
        size_t *count = member->kind == GES_IS_MAP ? &fields : member->kind == GES_IS_TEXT ? &texts : &tags;
        *count += member->name->length <= LONGEST_MEMBER ? 1 : GES_MOST_FIELDS + 1;
    }
    header->any_word |= texts > MOST_WORDS ? GES_IS_TEXT : 0;
    header->any_word |= tags > MOST_WORDS ? GES_IS_TAG : 0;
    size_t kept = first;
    for (size_t i = first; i < a->draft_count; i++) {
        ges_inferred_member member = a->draft[i];
        if (member.kind == GES_IS_MAP && fields > GES_MOST_FIELDS) {
            header->unlisted = ges_either(a, header->unlisted != NULL ? header->unlisted : member.type, member.type);
        } else if ((member.kind & header->any_word) == 0) {
            a->draft[kept++] = member;
        }
    }
    a->draft_count = kept;
}

const ges_inferred *ges_finish_type(ges_analyzer *a, const ges_inferred *start, size_t first) {
    ges_inferred header = *start;
    limit_members(a, &header, first);
    header.count = (uint16_t)(a->draft_count - first);
    header.depth = 0;
    header.item = within_depth(&header, header.item);
    header.unlisted = within_depth(&header, header.unlisted);
    for (size_t i = first; i < a->draft_count; i++) {
        ges_inferred_member member = a->draft[i];
        member.type = within_depth(&header, member.type);
        size_t place = i;
        for (; place > first && order(&member, &a->draft[place - 1]) < 0; place--) {
            a->draft[place] = a->draft[place - 1];
        }
        a->draft[place] = member;
    }
    a->draft_count = first;
    size_t size = sizeof header + header.count * sizeof *a->draft;
    if (header.kinds == 0 || size > a->type_bytes_left) {
        return header.kinds == 0 ? &ges_no_value : &ges_anything;
    }
    ges_buffer *bytes = ges_scratch_begin(a->c);
    ges_buffer_write(bytes, &header, sizeof header);
    if (header.count != 0) {
        ges_buffer_write(bytes, a->draft + first, size - sizeof header);
    }
    size_t atoms = a->c->atom_count;
    const ges_atom *atom = ges_scratch_atom(a->c);
    a->type_bytes_left -= a->c->atom_count != atoms ? size : 0;
    return atom->length == size ? (const ges_inferred *)(const void *)atom->text : &ges_anything;
}

const ges_inferred *ges_kinds_in(ges_analyzer *a, uint32_t kinds, uint32_t units) {
    GES_ASSERT(a != NULL);
    units = (kinds & GES_IS_MEASURED) != 0 ? units : 0;
    const void *table = &a->memos.plain;
    bool is_kept = true;
    uintptr_t key = kinds;
    if ((units & ~GES_NO_UNIT) != 0) {
        // Only a single kind is worth remembering with a unit.
        is_kept = kinds == GES_IS_NUMBER;
        table = &a->memos.quantities;
        key = units;
    }
    const ges_inferred *type = is_kept ? ges_lookup(a, table, key) : NULL;
    if (type == NULL) {
        const ges_inferred header = {.kinds = units != 0 ? kinds : kinds & ~(uint32_t)GES_IS_MEASURED,
                                     .units = units,
                                     .any_word = (uint16_t)(kinds & GES_IS_WORD),
                                     .item = (kinds & GES_IS_LIST) != 0 ? &ges_anything : NULL,
                                     .unlisted = (kinds & GES_IS_KEYED) != 0 ? &ges_anything : NULL};
        type = ges_finish_type(a, &header, a->draft_count);
        if (is_kept && header.kinds == kinds) {
            *ges_analyzer_slot(a, table, key) = (void *)type;
        }
    }
    return type;
}

const ges_inferred *ges_plain(ges_analyzer *a, uint32_t kinds) {
    return ges_kinds_in(a, kinds, GES_NO_UNIT);
}

const ges_inferred *ges_word_type(ges_analyzer *a, uint32_t kind, const ges_atom *word) {
    // A sentence is never compared, and a text with a NUL would not sort.
    if (word->length > 32 || strlen(word->text) != word->length) {
        return ges_plain(a, kind);
    }
    size_t first = a->draft_count;
    ges_draft_member(a, kind, word, NULL);
    return ges_finish_type(a, &(ges_inferred){.kinds = kind}, first);
}

const ges_inferred *ges_list_type(ges_analyzer *a, const ges_inferred *item) {
    return ges_finish_type(a, &(ges_inferred){.kinds = GES_IS_LIST, .item = item}, a->draft_count);
}

/// Null stands for a part that a type does not have.
static const ges_inferred *either_part(ges_analyzer *a, const ges_inferred *left, const ges_inferred *right) {
    return left == NULL ? right : right == NULL ? left : ges_either(a, left, right);
}

static const ges_inferred *join(ges_analyzer *a, const ges_inferred *left, const ges_inferred *right) {
    bool both_keyed = (left->kinds & GES_IS_KEYED) != 0 && (right->kinds & GES_IS_KEYED) != 0;
    if (both_keyed && (left->name != right->name || left->is_opaque != right->is_opaque)) {
        left = ges_opened(a, left);
        right = ges_opened(a, right);
        if (left == &ges_anything || right == &ges_anything) {
            return &ges_anything;
        }
    }
    const ges_inferred *named = (left->kinds & GES_IS_KEYED) != 0 ? left : right;
    const ges_inferred header = {.kinds = left->kinds | right->kinds,
                                 .units = left->units | right->units,
                                 .any_word = left->any_word | right->any_word,
                                 .is_opaque = named->is_opaque,
                                 .name = both_keyed && left->name != right->name ? NULL : named->name,
                                 .item = either_part(a, left->item, right->item),
                                 .unlisted = either_part(a, left->unlisted, right->unlisted)};
    size_t first = a->draft_count;
    for (size_t l = 0, r = 0; l < left->count || r < right->count;) {
        int side = l == left->count ? 1 : r == right->count ? -1 : order(&left->members[l], &right->members[r]);
        const ges_inferred_member *member = side <= 0 ? &left->members[l] : &right->members[r];
        const ges_inferred *type = NULL;
        if (member->kind == GES_IS_MAP) {
            type = either_part(a, side <= 0 ? left->members[l].type : left->unlisted,
                               side >= 0 ? right->members[r].type : right->unlisted);
        }
        ges_draft_member(a, (uint32_t)member->kind, member->name, type);
        l += side <= 0;
        r += side >= 0;
    }
    return ges_finish_type(a, &header, first);
}

const ges_inferred *ges_either(ges_analyzer *a, const ges_inferred *left, const ges_inferred *right) {
    if (left == right || right == &ges_no_value || left == &ges_anything) {
        return left;
    }
    if (left == &ges_no_value || right == &ges_anything) {
        return right;
    }
    const ges_inferred *both = ges_lookup(a, left, (uintptr_t)right);
    if (both == NULL) {
        // Remembering costs memory too, even where the result is not new.
        size_t cost = sizeof *left + ((size_t)left->count + right->count);
        if (cost > a->type_bytes_left || a->c->out_of_memory) {
            return &ges_anything;
        }
        a->type_bytes_left -= cost;
        both = join(a, left, right);
        *ges_analyzer_slot(a, left, (uintptr_t)right) = (void *)both;
    }
    return both;
}

const ges_inferred *ges_only(ges_analyzer *a, const ges_inferred *type, uint32_t kinds) {
    if ((type->kinds & ~kinds) == 0 || type == &ges_anything) {
        return type == &ges_anything ? ges_kinds_in(a, kinds, GES_ANY_UNIT) : type;
    }
    kinds &= type->kinds;
    bool is_keyed = (kinds & GES_IS_KEYED) != 0;
    const ges_inferred header = {.kinds = kinds,
                                 .units = is_keyed || (kinds & GES_IS_MEASURED) != 0 ? type->units : 0,
                                 .any_word = (uint16_t)(type->any_word & kinds),
                                 .is_opaque = is_keyed && type->is_opaque,
                                 .name = is_keyed ? type->name : NULL,
                                 .item = (kinds & GES_IS_LIST) != 0 ? type->item : NULL,
                                 .unlisted = is_keyed ? type->unlisted : NULL};
    size_t first = a->draft_count;
    for (const ges_inferred_member *member = type->members; member < type->members + type->count; member++) {
        if (member->kind == GES_IS_MAP ? is_keyed : (member->kind & kinds) != 0) {
            ges_draft_member(a, (uint32_t)member->kind, member->name, member->type);
        }
    }
    return ges_finish_type(a, &header, first);
}

const ges_inferred *ges_without_words(ges_analyzer *a, const ges_inferred *type) {
    if (type == NULL || (type->count == 0 && type->depth == 0)) {
        return type;
    }
    const ges_inferred *wider = ges_lookup(a, &a->memos.widened, (uintptr_t)type);
    if (wider == NULL && !a->c->out_of_memory) {
        ges_inferred header = *type;
        header.any_word = (uint16_t)(type->kinds & GES_IS_WORD);
        header.item = ges_without_words(a, type->item);
        header.unlisted = ges_without_words(a, type->unlisted);
        size_t first = a->draft_count;
        for (const ges_inferred_member *member = type->members; member < type->members + type->count; member++) {
            ges_draft_member(a, (uint32_t)member->kind, member->name, ges_without_words(a, member->type));
        }
        wider = ges_finish_type(a, &header, first);
        *ges_analyzer_slot(a, &a->memos.widened, (uintptr_t)type) = (void *)wider;
    }
    return wider != NULL ? wider : &ges_anything;
}

const ges_inferred *ges_as_total(ges_analyzer *a, const ges_inferred *type) {
    if ((type->kinds & ~(uint32_t)GES_IS_MEASURED) != 0 || (type->units & GES_NO_UNIT) == 0 ||
        type->units == GES_NO_UNIT) {
        return type;
    }
    return ges_finish_type(a, &(ges_inferred){.kinds = type->kinds, .units = type->units, .is_total = true},
                           a->draft_count);
}

const ges_inferred *ges_unless_empty(ges_analyzer *a, const ges_inferred *type) {
    return type->is_total ? ges_kinds_in(a, type->kinds, type->units & ~GES_NO_UNIT) : type;
}

const ges_inferred *ges_as_map(ges_analyzer *a, const ges_inferred *type) {
    type = ges_opened(a, type);
    size_t first = a->draft_count;
    for (const ges_inferred_member *member = type->members; member < type->members + type->count; member++) {
        if (member->kind == GES_IS_MAP) {
            ges_draft_member(a, GES_IS_MAP, member->name, member->type);
        }
    }
    const ges_inferred *unlisted = (type->kinds & GES_IS_SPATIAL) != 0 ? &ges_anything : type->unlisted;
    for (size_t i = first; unlisted == &ges_anything && i < a->draft_count; i++) {
        a->draft[i].type = (type->kinds & GES_IS_SPATIAL) != 0 ? unlisted : a->draft[i].type;
    }
    return ges_finish_type(a, &(ges_inferred){.kinds = GES_IS_MAP, .unlisted = unlisted}, first);
}

const ges_inferred_member *ges_find_member(const ges_inferred *type, uint32_t kind, const ges_atom *name) {
    for (const ges_inferred_member *member = type->members; member < type->members + type->count; member++) {
        if (member->name == name && member->kind == kind) {
            return member;
        }
    }
    return NULL;
}

static const struct {
    const char *name;
    uint32_t owners;
    uint32_t kind;
} built_in_fields[GES_BUILT_IN_FIELD_COUNT] = {{"x", GES_IS_SPATIAL, GES_IS_NUMBER},
                                               {"y", GES_IS_SPATIAL, GES_IS_NUMBER},
                                               {"z", GES_IS_SPATIAL, GES_IS_NUMBER},
                                               {"name", GES_IS_MESSAGE | GES_IS_HANDLER, GES_IS_TEXT},
                                               {"signature", GES_IS_MESSAGE | GES_IS_HANDLER, GES_IS_TEXT},
                                               {"parameters", GES_IS_HANDLER, GES_IS_LIST},
                                               {"arguments", GES_IS_MESSAGE, GES_IS_MAP},
                                               {"tags", GES_IS_MESSAGE, GES_IS_LIST}};

const ges_atom *ges_built_in_field(ges_analyzer *a, const ges_inferred *type, size_t index) {
    return (type->kinds & built_in_fields[index].owners) != 0 ? ges_atom_of_string(a->c, built_in_fields[index].name)
                                                              : NULL;
}

static const ges_inferred *built_in_field(ges_analyzer *a, const ges_inferred *type, const ges_atom *name) {
    for (size_t i = 0; i < GES_BUILT_IN_FIELD_COUNT; i++) {
        if ((type->kinds & built_in_fields[i].owners) != 0 && ges_atom_is(name, built_in_fields[i].name)) {
            return ges_kinds_in(a, built_in_fields[i].kind, type->units);
        }
    }
    return NULL;
}

const ges_inferred *ges_field_type(ges_analyzer *a, const ges_inferred *type, const ges_atom *name) {
    type = ges_opened(a, type);
    if (type == &ges_anything) {
        return type;
    }
    const ges_inferred_member *member = ges_find_member(type, GES_IS_MAP, name);
    const ges_inferred *field = member != NULL ? member->type : type->unlisted;
    return (type->kinds & ~(uint32_t)GES_IS_KEYED) != 0 ? either_part(a, field, built_in_field(a, type, name)) : field;
}

const ges_inferred *ges_value_types(ges_analyzer *a, const ges_inferred *type) {
    type = ges_opened(a, type);
    const ges_inferred *values = ges_lookup(a, &a->memos.values, (uintptr_t)type);
    if (values == NULL) {
        values = type->unlisted != NULL ? type->unlisted : &ges_no_value;
        for (const ges_inferred_member *member = type->members; member < type->members + type->count; member++) {
            values = either_part(a, values, member->type);
        }
        *ges_analyzer_slot(a, &a->memos.values, (uintptr_t)type) = (void *)values;
    }
    return values;
}

const ges_inferred *ges_item_types(ges_analyzer *a, const ges_inferred *type) {
    const ges_inferred *items = type->item != NULL ? type->item : &ges_no_value;
    if (type->kinds == GES_IS_LIST || type == &ges_anything) {
        return items;
    }
    if ((type->kinds & GES_IS_KEYED) != 0) {
        items = ges_either(a, items, ges_value_types(a, type));
    }
    if ((type->kinds & GES_IS_WORD) != 0) {
        items = ges_either(a, items, ges_plain(a, GES_IS_TEXT));
    }
    if ((type->kinds & GES_IS_SPATIAL) != 0) {
        items = ges_either(a, items, ges_kinds_in(a, GES_IS_NUMBER, type->units));
    }
    if ((type->kinds & (GES_IS_RANGE | GES_IS_SERIES | GES_IS_DICE | GES_IS_BYTES)) != 0) {
        items = ges_either(a, items, ges_plain(a, GES_IS_NUMBER));
    }
    return items;
}

uint32_t ges_numeric_units(const ges_inferred *type) {
    return type->units | ((type->kinds & GES_IS_NUMERIC & ~(uint32_t)GES_IS_NUMBER) != 0 ? GES_NO_UNIT : 0);
}
