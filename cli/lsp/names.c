// Finds names, their definitions and their references.
#include "lsp/names.h"

#include <stdlib.h>
#include <string.h>

ges_lsp_name ges_lsp_locate(ges_lsp_program *program, const ges_occurrence *occurrence) {
    ges_lsp_name name = {.program = program, .occurrence = occurrence};
    if (occurrence->source_id >= 0) {
        name.document = program->sources[occurrence->source_id];
        name.span.start = name.document->mark_length + occurrence->offset;
    } else if (occurrence->line > 0 && program->game->catalog_file != NULL) {
        name.document = program->game->catalog_file;
        name.span.start = ges_lsp_offset_of(name.document, occurrence->line, occurrence->column);
        name.span.start += name.document->text.data[name.span.start] == '#';
    }
    size_t length = strlen(occurrence->name);
    bool fits = name.document != NULL && name.span.start + length <= name.document->text.length;
    name.span.end = name.span.start + (fits ? length : 0);
    return name;
}

ges_lsp_name ges_lsp_name_at(const ges_lsp_request *request) {
    const ges_lsp_index *index = ges_lsp_index_of(request->program);
    int32_t source_id = ges_lsp_source_id(request->program, request->document);
    const char *text = request->document->text.data;
    size_t offset = request->offset;
    offset += text[offset] == '#' || text[offset] == '$' ||
              (text[offset] == ':' && (offset == 0 || !ges_lsp_is_name_byte(text[offset - 1])));
    ges_lsp_name found = {0};
    for (size_t i = 0; i < index->count; i++) {
        if (index->names[i].source_id == source_id) {
            ges_lsp_name name = ges_lsp_locate(request->program, &index->names[i]);
            if (name.document != NULL && name.span.start <= offset && offset <= name.span.end &&
                (found.occurrence == NULL || name.occurrence->kind != GES_NAME_LABEL)) {
                found = name;
            }
        }
    }
    return found;
}

bool ges_lsp_is_visible(const ges_lsp_request *request, const ges_lsp_program *program, ges_name_kind kind) {
    return program == request->program || (program->is_shipped && (kind == GES_NAME_MESSAGE || kind == GES_NAME_TAG));
}

bool ges_lsp_speaks_for_symbol(const ges_occurrence *name) {
    return name->is_definition || (name->definition == GES_NO_OCCURRENCE &&
                                   (name->kind == GES_NAME_TAG || name->kind == GES_NAME_MESSAGE ||
                                    name->kind == GES_NAME_EXTENSION || name->kind == GES_NAME_FIELD));
}

static bool are_equal(const char *left, const char *right) {
    return left != NULL && right != NULL && strcmp(left, right) == 0;
}

/// Whether programs share it by its spelling alone.
static bool is_global(const ges_occurrence *name) {
    bool labels_global = name->kind == GES_NAME_LABEL && name->signature != NULL &&
                         (ges_lsp_is_capital(name->signature[0]) || strchr(name->signature, '.') != NULL);
    return labels_global || name->kind == GES_NAME_MESSAGE || name->kind == GES_NAME_TAG ||
           name->kind == GES_NAME_EXTENSION;
}

static ges_lsp_name own_definition(ges_lsp_program *program, const ges_occurrence *name) {
    return name->definition != GES_NO_OCCURRENCE ? ges_lsp_locate(program, &program->index.names[name->definition])
                                                 : (ges_lsp_name){0};
}

static bool is_same_thing(ges_lsp_name name, ges_lsp_program *program, const ges_occurrence *other) {
    const ges_occurrence *own = name.occurrence;
    if (program == name.program) {
        return own->symbol == other->symbol;
    }
    if (own->kind != other->kind || !are_equal(own->name, other->name)) {
        return false;
    }
    if (is_global(own)) {
        return own->kind != GES_NAME_LABEL || are_equal(own->signature, other->signature);
    }
    // Programs may share a source, and all share the catalog.
    ges_lsp_name left = own_definition(name.program, own);
    ges_lsp_name right = own_definition(program, other);
    return left.document != NULL && left.document == right.document && left.span.start == right.span.start;
}

/// The other name at the place of a parameter that has a label, or NULL.
static const ges_occurrence *twin_of(const ges_lsp_index *index, const ges_occurrence *name) {
    size_t at = (size_t)(name - index->names);
    for (size_t i = at > 0 ? at - 1 : 1; name->source_id >= 0 && i <= at + 1 && i < index->count; i += 2) {
        if (index->names[i].source_id == name->source_id && index->names[i].offset == name->offset) {
            return &index->names[i];
        }
    }
    return NULL;
}

static void add_symbol(ges_lsp_names *all, ges_lsp_program *program, size_t symbol) {
    for (size_t i = symbol; i != GES_NO_OCCURRENCE; i = program->index.names[i].next) {
        ges_lsp_name name = ges_lsp_locate(program, &program->index.names[i]);
        if (name.document != NULL) {
            if ((all->count & (all->count - 1)) == 0) {
                all->items = ges_cli_resize(all->items, all->count * 2 + 1, sizeof name);
            }
            all->items[all->count++] = name;
        }
    }
}

static int compare_places(const void *left_item, const void *right_item) {
    const ges_lsp_name *left = left_item;
    const ges_lsp_name *right = right_item;
    return left->document != right->document
               ? strcmp(left->document->uri, right->document->uri)
               : (left->span.start > right->span.start) - (left->span.start < right->span.start);
}

static void sort_without_repeats(ges_lsp_names *all) {
    if (all->count > 0) {
        qsort(all->items, all->count, sizeof *all->items, compare_places);
        size_t kept = 1;
        for (size_t i = 1; i < all->count; i++) {
            if (compare_places(&all->items[kept - 1], &all->items[i]) != 0) {
                all->items[kept++] = all->items[i];
            }
        }
        all->count = kept;
    }
}

ges_lsp_names ges_lsp_find_all(ges_lsp_name name, bool with_labels) {
    ges_lsp_names all = {NULL, 0};
    if (name.occurrence == NULL) {
        return all;
    }
    const ges_occurrence *defined = own_definition(name.program, name.occurrence).occurrence;
    const ges_occurrence *label = defined != NULL ? twin_of(&name.program->index, defined) : NULL;
    name.occurrence = with_labels && label != NULL && label->kind == GES_NAME_LABEL ? label : name.occurrence;
    for (ges_lsp_program *program = name.program->game->programs; program != NULL; program = program->next) {
        const ges_lsp_index *index = ges_lsp_index_of(program);
        for (size_t i = 0; i < index->count; i++) {
            if (index->names[i].symbol == i && is_same_thing(name, program, &index->names[i])) {
                add_symbol(&all, program, i);
            }
        }
    }
    for (size_t i = 0, count = all.count; with_labels && name.occurrence->kind == GES_NAME_LABEL && i < count; i++) {
        const ges_occurrence *parameter = twin_of(&all.items[i].program->index, all.items[i].occurrence);
        if (parameter != NULL) {
            add_symbol(&all, all.items[i].program, parameter->symbol);
        }
    }
    sort_without_repeats(&all);
    return all;
}

/// How well a definition answers for a name, from 1 up: the same labels count most, and then being the catalog's.
static int rank(ges_lsp_name name, const ges_occurrence *other) {
    return !other->is_definition
               ? 0
               : 1 + 2 * are_equal(name.occurrence->signature, other->signature) + (other->source_id < 0);
}

ges_lsp_name ges_lsp_definition_of(ges_lsp_name name) {
    ges_lsp_name best = own_definition(name.program, name.occurrence);
    if (is_global(name.occurrence) && (best.occurrence == NULL || rank(name, best.occurrence) < 3)) {
        ges_lsp_names all = ges_lsp_find_all(name, false);
        for (size_t i = 0; i < all.count; i++) {
            if (rank(name, all.items[i].occurrence) > (best.occurrence != NULL ? rank(name, best.occurrence) : 0)) {
                best = all.items[i];
            }
        }
        free(all.items);
    }
    return best;
}

static json_t *list_places(ges_lsp_name name, bool with_definitions, bool with_uses) {
    ges_lsp_names all = ges_lsp_find_all(name, false);
    json_t *places = json_array();
    for (size_t i = 0; i < all.count; i++) {
        if (all.items[i].occurrence->is_definition ? with_definitions : with_uses) {
            json_array_append_new(places, ges_lsp_location(all.items[i].document, all.items[i].span));
        }
    }
    free(all.items);
    return places;
}

json_t *ges_lsp_definitions(ges_lsp_request *request) {
    return list_places(ges_lsp_name_at(request), true, false);
}

json_t *ges_lsp_references(ges_lsp_request *request) {
    const json_t *context = json_object_get(request->parameters, "context");
    ges_lsp_name name = ges_lsp_name_at(request);
    // From an `emit`, the handlers are what one looks for.
    bool is_sent =
        name.occurrence != NULL && name.occurrence->kind == GES_NAME_MESSAGE && !name.occurrence->is_definition;
    return list_places(name, is_sent || json_is_true(json_object_get(context, "includeDeclaration")), true);
}
