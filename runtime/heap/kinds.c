// The tables that kinds.def fills, and the checks on its numbers.
#include "base/names.h"
#include "ges/bytecode.h"
#include "heap/object.h"

// Code tests a form's number where a look at the table would cost too much, so the two must agree.
#define GES_VALUE_FORM(form, number, layout, ...) \
    _Static_assert(!GES_IS_PRIVATE_FORM(number) && ((number) < GES_FORM_COUNTED) == !GES_LAYOUT_##layout, #form);
#define GES_PRIVATE_FORM(form, number, layout) _Static_assert(GES_IS_PRIVATE_FORM(number), #form);
#include "heap/kinds.def"

const ges_form_facts ges_facts_by_form[256] = {
#define GES_VALUE_FORM(form, number, layout, kind, kind_name, type, type_name, sort, selection, json) \
    [number] = {GES_LAYOUT_##layout, GES_KIND_##kind, sort, selection, GES_TYPE_##type},
// A hand-written program can sort an iterator. It ranks with the records.
#define GES_PRIVATE_FORM(form, number, layout) [number] = {GES_LAYOUT_##layout, GES_KIND_NOTHING, 8, 121, -1},
#include "heap/kinds.def"
};

static const ges_form_names names[] = {
#define GES_VALUE_FORM(form, number, layout, kind, kind_name, type, type_name, sort, selection, json) \
    {number, kind_name, type_name, json},
#define GES_PRIVATE_FORM(...)
#include "heap/kinds.def"
};

const ges_form_names *ges_form_named(ges_text type_name) {
    for (size_t row = 0; type_name.length != 0 && row < GES_COUNT_OF(names); row++) {
        if (ges_text_is(type_name, names[row].type)) {
            return &names[row];
        }
    }
    return NULL;
}

const char *ges_kind_name(ges_kind kind) {
    for (size_t row = 0; row < GES_COUNT_OF(names); row++) {
        if (ges_facts_by_form[names[row].form].kind == kind) {
            return names[row].kind;
        }
    }
    return NULL;
}
