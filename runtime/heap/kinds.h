// The forms of values and their facts, from kinds.def.
//
// A switch over forms or layouts has no `default`, so that the compiler names every place that a new one must touch.
// Code that only needs to know how a value is stored switches over its layout, and so serves every form that has it.
#ifndef GES_HEAP_KINDS_H
#define GES_HEAP_KINDS_H

#include "ges/value.h"

/// The lowest byte of a value's header. The second byte is the unit of a number, vector or point.
typedef enum ges_form {
#define GES_VALUE_FORM(form, number, ...) GES_FORM_##form = (number),
#define GES_PRIVATE_FORM GES_VALUE_FORM
#include "heap/kinds.def"
} ges_form;

/// Set in every form that points to an object.
#define GES_FORM_COUNTED 0x80
#define GES_IS_PRIVATE_FORM(form) ((form) >= GES_FORM_SHAPE && (form) < 0xA0)

// clang-format off
/// For a switch over forms: `case GES_PRIVATE_FORMS:`.
#define GES_PRIVATE_FORMS GES_FORM_SHAPE: case GES_FORM_PRIVATE: case GES_FORM_PARSE: case GES_FORM_RANGE_ITERATOR: \
    case GES_FORM_ARRAY_ITERATOR: case GES_FORM_OTHER_ITERATOR: case GES_FORM_LIST_BUILDER: case GES_FORM_MAP_BUILDER: \
    case GES_FORM_DISTINCT_BUILDER: case GES_FORM_GROUP_BUILDER: case GES_FORM_ORDER_BUILDER
/// For a switch over layouts: those whose values have nothing to count, index or loop over.
#define GES_LAYOUTS_WITHOUT_ITEMS GES_LAYOUT_WORD: case GES_LAYOUT_MESSAGE: case GES_LAYOUT_NAMES: \
    case GES_LAYOUT_BOX: case GES_LAYOUT_FIELDS: case GES_LAYOUT_OPAQUE
// clang-format on

/// How a value is stored. The structs are in object.h.
typedef enum ges_value_layout {
    GES_LAYOUT_WORD, ///< All in the payload, with no object.
    GES_LAYOUT_STRING,
    GES_LAYOUT_SPATIAL,
    GES_LAYOUT_RANGE,
    GES_LAYOUT_DICE,
    GES_LAYOUT_BYTES,
    GES_LAYOUT_LIST,
    GES_LAYOUT_MAP,
    GES_LAYOUT_MESSAGE,
    GES_LAYOUT_NAMES,  ///< A shape or signature: a container of texts, with its hash in `extra`.
    GES_LAYOUT_BOX,    ///< A ges_external_box.
    GES_LAYOUT_FIELDS, ///< A ges_list that scripts read only by its type's field names.
    GES_LAYOUT_OPAQUE  ///< The interpreter's own, which never leaves it.
} ges_value_layout;

/// What running code asks about a form. The names lie apart, so that these stay in a few cache lines.
typedef struct ges_form_facts {
    uint8_t layout, kind, sort_rank, selection_rank;
    int16_t type; ///< -1 for a private form, which no type test accepts.
} ges_form_facts;

/// Indexed by the lowest byte of any header.
extern const ges_form_facts ges_facts_by_form[256];

typedef struct ges_form_names {
    uint8_t form;
    char kind[sizeof "IntegerRange"], type[sizeof "Percentage"], json_properties[sizeof "type,from,to,step"];
} ges_form_names;

/// The first form with a type name, or NULL.
const ges_form_names *ges_form_named(ges_text type_name);

#endif
