// Copies the index of names and its types out of the compilation, in their public form.
#include "analysis/index.h"
#include "base/sort.h"
#include "base/utf8.h"

typedef struct exporter {
    ges_analyzer *a;
    ges_arena *arena;
    /// Types to fill in. External ones lead to each other without end, so this is no recursion.
    ges_pointers pending;
} exporter;

static const char *export_text(exporter *self, const ges_atom *atom) {
    void **slot = atom != NULL ? ges_analyzer_slot(self->a, &self->arena, (uintptr_t)atom) : NULL;
    if (slot != NULL && *slot == NULL) {
        *slot = ges_arena_text(self->arena, atom->text, atom->length);
    }
    return slot != NULL ? *slot : NULL;
}

static ges_inferred_type *export_type(exporter *self, const ges_inferred *type) {
    void **slot = type != NULL ? ges_analyzer_slot(self->a, &self->pending, (uintptr_t)type) : NULL;
    if (slot != NULL && *slot == NULL) {
        *slot = GES_ARENA_NEW(self->arena, ges_inferred_type, 1);
        ges_push(self->a, &self->pending, type);
    }
    return slot != NULL ? *slot : NULL;
}

static uint32_t public_kinds(uint32_t kinds) {
    return (kinds & ((UINT32_C(1) << GES_KIND_LIMIT) - 1)) | UINT32_C(1) << GES_KIND_NOTHING |
           ((kinds & GES_IS_NUMBER) != 0 ? UINT32_C(1) << GES_KIND_FLOAT : 0) |
           ((kinds & GES_IS_RANGE) != 0 ? UINT32_C(1) << GES_KIND_FLOAT_RANGE : 0) |
           ((kinds & GES_IS_RECORD) != 0 ? UINT32_C(1) << GES_KIND_EXTERNAL : 0);
}

static void fill_type(exporter *self, const ges_inferred *type, ges_inferred_type *exported) {
    ges_analyzer *a = self->a;
    const ges_inferred *opened = ges_opened(a, type);
    size_t most = (size_t)opened->count + GES_BUILT_IN_FIELD_COUNT;
    bool has_fields =
        type != &ges_anything && (type->kinds & (GES_IS_KEYED | GES_IS_SPATIAL | GES_IS_MESSAGE | GES_IS_HANDLER)) != 0;
    const char **names = GES_ARENA_NEW(self->arena, const char *, has_fields ? most : 0);
    const ges_inferred_type **types = GES_ARENA_NEW(self->arena, const ges_inferred_type *, has_fields ? most : 0);
    *exported = (ges_inferred_type){.struct_size = sizeof *exported,
                                    .kinds = public_kinds(type->kinds),
                                    .units = type->units,
                                    .text = export_text(self, ges_atom_of_string(a->c, ges_describe(a, type))),
                                    .name = export_text(self, type->name),
                                    .item = type != &ges_anything ? export_type(self, type->item) : exported,
                                    .field_names = names,
                                    .field_types = types,
                                    .has_other_fields = opened->unlisted != NULL};
    for (size_t i = 0; has_fields && i < most && !self->arena->failed; i++) {
        bool is_listed = i < opened->count;
        const ges_atom *name = is_listed ? opened->members[i].name : ges_built_in_field(a, type, i - opened->count);
        if (name != NULL && is_listed == (ges_find_member(opened, GES_IS_MAP, name) != NULL) &&
            (!is_listed || opened->members[i].kind == GES_IS_MAP)) {
            names[exported->field_count] = export_text(self, name);
            types[exported->field_count++] = export_type(self, ges_field_type(a, opened, name));
        }
    }
}

static bool precedes(const void *left, const void *right) {
    const ges_index_entry *first = left;
    const ges_index_entry *second = right;
    if (ges_span_position(first->span) != ges_span_position(second->span)) {
        return ges_span_position(first->span) < ges_span_position(second->span);
    }
    return first->number < second->number;
}

/// Counts lines and columns on from the occurrence before.
static void locate(const ges_unit_source *source, const ges_occurrence *before, ges_occurrence *occurrence) {
    bool continues = before != NULL && before->source_id == occurrence->source_id;
    occurrence->line = continues ? before->line : 1;
    occurrence->column = continues ? before->column : 1;
    for (uint32_t at = continues ? before->offset : 0; at < occurrence->offset; at++) {
        char character = source->text[at];
        if (character == '\n' || (character == '\r' && source->text[at + 1] != '\n')) {
            occurrence->line++;
            occurrence->column = 1;
        } else {
            occurrence->column += !ges_utf8_is_continuation(character);
        }
    }
}

/// The ends of a symbol's chain of occurrences.
typedef struct symbol {
    size_t first;
    size_t last;
    size_t definition;
} symbol;

static void link_symbol(ges_analyzer *a, const ges_index_entry *entry, ges_occurrence *all, size_t index) {
    const uintptr_t key[] = {(uintptr_t)entry->kind, (uintptr_t)entry->name, (uintptr_t)entry->scope};
    void **slot = ges_analyzer_slot(a, all, (uintptr_t)ges_atom_of(a->c, (const char *)key, sizeof key));
    symbol *chain = *slot != NULL ? *slot : GES_NEW(a, symbol);
    if (chain == NULL) {
        return;
    }
    if (*slot == NULL) {
        *chain = (symbol){index, index, GES_NO_OCCURRENCE};
        *slot = chain;
    } else {
        all[chain->last].next = index;
        chain->last = index;
    }
    if (entry->is_definition && (chain->definition == GES_NO_OCCURRENCE ||
                                 (all[index].source_id < 0 && all[chain->definition].source_id >= 0))) {
        chain->definition = index;
    }
    all[index].symbol = chain->first;
    all[chain->first].definition = chain->definition;
}

void ges_export_index(ges_analyzer *a, ges_pointers *entries, ges_name_index *index) {
    exporter self = {.a = a, .arena = index->arena};
    ges_occurrence *all = GES_ARENA_NEW(index->arena, ges_occurrence, entries->count);
    ges_sort_pointers(entries->items, entries->count, precedes);
    for (size_t i = 0; i < entries->count && !index->arena->failed; i++) {
        const ges_index_entry *entry = entries->items[i];
        bool is_in_catalog = entry->span.source == GES_IN_CATALOG;
        all[i] = (ges_occurrence){.struct_size = sizeof *all,
                                  .kind = entry->kind,
                                  .name = export_text(&self, entry->name),
                                  .source_id = is_in_catalog ? -1 : (int32_t)entry->span.source,
                                  .line = entry->line,
                                  .column = entry->column,
                                  .offset = entry->span.start,
                                  .is_definition = entry->is_definition,
                                  .next = GES_NO_OCCURRENCE,
                                  .signature = export_text(&self, entry->signature),
                                  .type = export_type(&self, entry->type),
                                  .owner = export_type(&self, entry->owner),
                                  .scope_end = entry->scope_end};
        if (!is_in_catalog) {
            locate(&a->c->sources[entry->span.source], i != 0 ? &all[i - 1] : NULL, &all[i]);
        }
        link_symbol(a, entry, all, i);
    }
    for (size_t i = 0; i < self.pending.count && !index->arena->failed && !a->c->out_of_memory; i++) {
        fill_type(&self, self.pending.items[i], export_type(&self, self.pending.items[i]));
    }
    a->c->out_of_memory |= index->arena->failed;
    for (size_t i = 0; i < entries->count && !a->c->out_of_memory; i++) {
        all[i].definition = all[all[i].symbol].definition;
    }
    index->occurrences = all;
    index->count = entries->count;
}
