// Inferred types as text, for warnings and tools.
#include <string.h>

#include "analysis/analyzer.h"

enum {
    LONGEST_LIST = 4,
    LONGEST_WORD = 32,
    ROOM = 72 ///< Once the text is this long, it goes into no more detail.
};

typedef struct describer {
    ges_buffer *text;
    const char *separator;
} describer;

static void put(ges_buffer *text, const char *string) {
    ges_buffer_write(text, string, strlen(string));
}

static void put_name(ges_buffer *text, const ges_atom *name) {
    ges_buffer_write(text, name->text, name->length < LONGEST_WORD ? name->length : LONGEST_WORD);
}

static void begin_alternative(describer *self, const char *start) {
    put(self->text, self->separator);
    put(self->text, start);
    self->separator = " or ";
}

static void put_type(ges_buffer *text, const ges_inferred *type);

static void put_units(ges_buffer *text, uint32_t units) {
    if ((units & (units - 1)) != 0) {
        put(text, " of any unit");
    }
    for (ges_unit unit = GES_UNIT_NONE + 1; unit < 32; unit++) {
        if (units == UINT32_C(1) << unit && ges_unit_name(unit) != NULL) {
            put(text, " ");
            put(text, ges_unit_name(unit));
        }
    }
}

static void put_tags(describer *self, const ges_inferred *type) {
    size_t count = 0;
    for (size_t i = 0; i < type->count; i++) {
        count += type->members[i].kind == GES_IS_TAG;
    }
    if (count == 0 || count > LONGEST_LIST || self->text->length > ROOM) {
        begin_alternative(self, "Tag");
        return;
    }
    for (size_t i = 0; i < type->count; i++) {
        if (type->members[i].kind == GES_IS_TAG) {
            begin_alternative(self, "#");
            put_name(self->text, type->members[i].name);
        }
    }
}

static void put_fields(describer *self, const ges_inferred *type) {
    ges_buffer *text = self->text;
    size_t shown = 0;
    for (size_t i = 0; i < type->count && type->name == NULL; i++) {
        if (type->members[i].kind != GES_IS_MAP) {
            continue;
        }
        if (shown++ == 0) {
            begin_alternative(self, "[");
        } else {
            put(text, ", ");
        }
        if (text->length > ROOM) {
            put(text, "...");
            break;
        }
        put_name(text, type->members[i].name);
        put(text, ": ");
        put_type(text, type->members[i].type);
    }
    if (shown != 0) {
        put(text, "]");
    } else if (type->name != NULL) {
        begin_alternative(self, "");
        put_name(text, type->name);
        put_units(text, type->units == GES_ANY_UNIT || type->kinds != GES_IS_RECORD ? 0 : type->units);
    } else {
        begin_alternative(self, type->unlisted != NULL ? "Map" : "[:]");
    }
}

static void put_type(ges_buffer *text, const ges_inferred *type) {
    if (type == &ges_anything || type == &ges_no_value) {
        put(text, type == &ges_anything ? "any" : "nothing");
        return;
    }
    describer self = {text, ""};
    for (ges_kind kind = GES_KIND_BOOLEAN; kind < GES_KIND_LIMIT; kind++) {
        uint32_t bit = type->kinds & UINT32_C(1) << kind;
        if (bit == GES_IS_TAG) {
            put_tags(&self, type);
        } else if (bit != 0 && (bit & GES_IS_KEYED) == 0) {
            begin_alternative(&self, bit == GES_IS_NUMBER  ? "Number"
                                     : bit == GES_IS_RANGE ? "Range"
                                                           : ges_kind_name(kind));
            put_units(text, (bit & GES_IS_MEASURED) != 0 ? type->units & ~(type->is_total ? GES_NO_UNIT : 0) : 0);
        }
        if (bit == GES_IS_LIST && type->item != &ges_anything && type->item != &ges_no_value && text->length <= ROOM) {
            put(text, " of ");
            put_type(text, type->item);
        }
    }
    if ((type->kinds & GES_IS_KEYED) != 0) {
        put_fields(&self, type);
    }
}

const char *ges_describe(ges_analyzer *a, const ges_inferred *type) {
    const ges_atom *text = ges_lookup(a, &a->memos.texts, (uintptr_t)type);
    if (text == NULL) {
        put_type(ges_scratch_begin(a->c), type);
        text = ges_scratch_atom(a->c);
        *ges_analyzer_slot(a, &a->memos.texts, (uintptr_t)type) = (void *)text;
    }
    return text->text;
}
