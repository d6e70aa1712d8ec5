// Inferred types: the set of values that an expression can have. Nothing is in every one, so a type without kinds says
// that there is never a value. They are interned and never change, so equal types have one address.
#ifndef GES_COMPILER_INFERRED_H
#define GES_COMPILER_INFERRED_H

#include "core/compilation.h"

typedef struct ges_analyzer ges_analyzer;
typedef struct ges_inferred ges_inferred;

/// One bit stands for integers and floats, one for both ranges, and one for records and external values.
enum {
    GES_IS_BOOLEAN = 1 << GES_KIND_BOOLEAN,
    GES_IS_NUMBER = 1 << GES_KIND_INTEGER,
    GES_IS_PERCENTAGE = 1 << GES_KIND_PERCENTAGE,
    GES_IS_TEXT = 1 << GES_KIND_TEXT,
    GES_IS_TAG = 1 << GES_KIND_TAG,
    GES_IS_VECTOR = 1 << GES_KIND_VECTOR,
    GES_IS_POINT = 1 << GES_KIND_POINT,
    GES_IS_RANGE = 1 << GES_KIND_INTEGER_RANGE,
    GES_IS_SERIES = 1 << GES_KIND_SERIES,
    GES_IS_DICE = 1 << GES_KIND_DICE,
    GES_IS_LIST = 1 << GES_KIND_LIST,
    GES_IS_MAP = 1 << GES_KIND_MAP,
    GES_IS_RECORD = 1 << GES_KIND_RECORD,
    GES_IS_HANDLER = 1 << GES_KIND_HANDLER,
    GES_IS_MESSAGE = 1 << GES_KIND_MESSAGE,
    GES_IS_BYTES = 1 << GES_KIND_BYTES,

    GES_IS_WORD = GES_IS_TEXT | GES_IS_TAG,
    GES_IS_SPATIAL = GES_IS_VECTOR | GES_IS_POINT,
    GES_IS_MEASURED = GES_IS_NUMBER | GES_IS_SPATIAL,
    GES_IS_NUMERIC = GES_IS_BOOLEAN | GES_IS_NUMBER | GES_IS_PERCENTAGE | GES_IS_DICE,
    GES_IS_KEYED = GES_IS_MAP | GES_IS_RECORD,
    GES_IS_ITERABLE =
        GES_IS_WORD | GES_IS_SPATIAL | GES_IS_KEYED | GES_IS_RANGE | GES_IS_DICE | GES_IS_LIST | GES_IS_BYTES,
    GES_KIND_LIMIT = GES_KIND_BYTES + 1
};

#define GES_ANY_UNIT UINT32_MAX
#define GES_NO_UNIT (UINT32_C(1) << GES_UNIT_NONE)

/// A field, or a text or tag that a value can be.
typedef struct ges_inferred_member {
    size_t kind; ///< GES_IS_MAP for a field, else GES_IS_TEXT or GES_IS_TAG.
    const ges_atom *name;
    const ges_inferred *type; ///< Of a field.
} ges_inferred_member;

/// Its bytes are its identity, so it has no padding.
struct ges_inferred {
    uint32_t kinds;
    uint32_t units;       ///< A bit for each unit that a number, vector or point can have, or a figure's `same` fields.
    uint16_t any_word;    ///< GES_IS_TEXT or GES_IS_TAG, where the members do not list them.
    uint16_t count;       ///< Of members.
    uint16_t depth;       ///< Of the types inside it.
    bool is_total;        ///< A sum of quantities, which lacks a unit only where there was nothing to add.
    bool is_opaque;       ///< An external type, whose fields are in the catalog since they may lead back to it.
    const ges_atom *name; ///< Of the record or external type, if it is always the same.
    const ges_inferred *item;      ///< Of a list.
    const ges_inferred *unlisted;  ///< What a map has under other keys than its fields'. Null if it has no others.
    ges_inferred_member members[]; ///< By kind and then by name.
};

extern const ges_inferred ges_anything;
extern const ges_inferred ges_no_value;

/// Values of some kinds, with nothing known of their words, items or fields.
const ges_inferred *ges_kinds_in(ges_analyzer *a, uint32_t kinds, uint32_t units);
/// The same with no unit.
const ges_inferred *ges_plain(ges_analyzer *a, uint32_t kinds);
const ges_inferred *ges_word_type(ges_analyzer *a, uint32_t kind, const ges_atom *word);
const ges_inferred *ges_list_type(ges_analyzer *a, const ges_inferred *item);

/// Sets a member aside for ges_finish_type. Drafts nest, each from the `draft_count` at its start.
void ges_draft_member(ges_analyzer *a, uint32_t kind, const ges_atom *name, const ges_inferred *type);
/// Makes a type of a `start` without members and the members from `first` on. One that is too large loses detail.
const ges_inferred *ges_finish_type(ges_analyzer *a, const ges_inferred *start, size_t first);

/// The values of both.
const ges_inferred *ges_either(ges_analyzer *a, const ges_inferred *left, const ges_inferred *right);
/// The values of some kinds only.
const ges_inferred *ges_only(ges_analyzer *a, const ges_inferred *type, uint32_t kinds);
/// With any text and tag wherever it lists some.
const ges_inferred *ges_without_words(ges_analyzer *a, const ges_inferred *type);
/// Marks a type that has the unit `none` as a total, or leaves that unit out of a total.
const ges_inferred *ges_as_total(ges_analyzer *a, const ges_inferred *type);
const ges_inferred *ges_unless_empty(ges_analyzer *a, const ges_inferred *type);
/// The fields of a type as those of a plain map.
const ges_inferred *ges_as_map(ges_analyzer *a, const ges_inferred *type);

const ges_inferred_member *ges_find_member(const ges_inferred *type, uint32_t kind, const ges_atom *name);
#define GES_BUILT_IN_FIELD_COUNT 8
/// The name of a part of vectors, points, messages or handlers, or null if the type has no such values.
const ges_atom *ges_built_in_field(ges_analyzer *a, const ges_inferred *type, size_t index);
/// What `.name` gives, or null if no value has such a part.
const ges_inferred *ges_field_type(ges_analyzer *a, const ges_inferred *type, const ges_atom *name);
/// What a map or record has under any key.
const ges_inferred *ges_value_types(ges_analyzer *a, const ges_inferred *type);
/// What a loop over it binds.
const ges_inferred *ges_item_types(ges_analyzer *a, const ges_inferred *type);
/// Like `units`, but booleans, percentages and dice count as numbers without one.
uint32_t ges_numeric_units(const ges_inferred *type);

/// A short text in the catalog's words, such as `List of Number meter` (describe.c).
const char *ges_describe(ges_analyzer *a, const ges_inferred *type);

#endif
