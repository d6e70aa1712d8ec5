// What the catalog promises of the engine's values, and what it asks of arguments.
#include <string.h>

#include "analysis/analyzer.h"

void ges_index_catalog(ges_analyzer *a) {
    const ges_catalog_definition *catalog = ges_catalog_describe(a->c->catalog);
    for (size_t i = 0; catalog != NULL && i < catalog->declaration_count; i++) {
        const ges_declaration *declaration = &catalog->declarations[i];
        const ges_atom *signature = ges_atom_of_string(a->c, declaration->signature);
        *ges_analyzer_slot(a, &a->memos.declarations[declaration->kind], (uintptr_t)signature) = (void *)declaration;
        a->knows_events |= declaration->kind == GES_DECLARATION_EVENT;
        a->knows_commands |= declaration->kind == GES_DECLARATION_COMMAND;
    }
    a->knows_types = catalog != NULL && (!catalog->open_extensions || a->knows_events || a->knows_commands);
}

const ges_declaration *ges_declaration_of(const ges_analyzer *a, ges_declaration_kind kind, const ges_atom *signature) {
    return ges_lookup(a, &a->memos.declarations[kind], (uintptr_t)signature);
}

const ges_declaration *ges_field_declaration(ges_analyzer *a, const ges_atom *type, const char *field) {
    ges_buffer *key = ges_scratch_begin(a->c);
    ges_buffer_write(key, type->text, type->length);
    ges_buffer_write(key, ".", 1);
    ges_buffer_write(key, field, strlen(field));
    return ges_declaration_of(a, GES_DECLARATION_FIELD, ges_scratch_atom(a->c));
}

/// The kind that a built-in type's name stands for, or 0.
static uint32_t kind_named(const char *name) {
    for (ges_type_form form = GES_TYPE_FORM_BOOLEAN; form <= GES_TYPE_FORM_DICE; form++) {
        if (strcmp(name, ges_built_in_type_name(form)) == 0) {
            return ges_kind_of_form(form);
        }
    }
    return 0;
}

const ges_inferred *ges_custom_type(ges_analyzer *a, const ges_atom *name, uint32_t same) {
    if (name->record != NULL && !ges_is_too_wide(name->record)) {
        return ges_call_with_anything(a, name->record);
    }
    // The fields of a record that is not followed may do anything.
    a->effects += name->record != NULL;
    bool is_external = ges_catalog_find_type(a->c->catalog, name->text) != NULL;
    const ges_inferred header = {.kinds = GES_IS_RECORD,
                                 .units = is_external && same != GES_ANY_UNIT ? same : 0,
                                 .is_opaque = is_external,
                                 .name = name,
                                 .unlisted = is_external ? NULL : &ges_anything};
    return ges_finish_type(a, &header, a->draft_count);
}

static const ges_inferred *part_type(ges_analyzer *a, const ges_declared_part *part, uint32_t units) {
    uint32_t kind = kind_named(part->type);
    const ges_inferred *type =
        kind != 0 ? ges_kinds_in(a, kind == GES_IS_MAP ? GES_IS_KEYED : kind, units)
                  : ges_custom_type(a, ges_atom_of_string(a->c, part->type), part->same_unit ? units : GES_ANY_UNIT);
    for (uint32_t depth = 0; depth < part->list_depth; depth++) {
        type = ges_list_type(a, type);
    }
    return type;
}

const ges_inferred *ges_declared_type(ges_analyzer *a, const ges_declared_part *part, uint32_t same) {
    if (part == NULL || part->type == NULL) {
        return &ges_anything;
    }
    if (part->same_unit) {
        return part_type(a, part, same);
    }
    const ges_inferred *type = ges_lookup(a, part, 0);
    if (type == NULL) {
        type = part_type(a, part, UINT32_C(1) << part->unit);
        *ges_analyzer_slot(a, part, 0) = (void *)type;
    }
    return type;
}

static const ges_inferred *external_field_type(ges_analyzer *a, const ges_inferred *owner,
                                               const ges_type_definition *definition, const ges_field *field) {
    const ges_declaration *declared = ges_field_declaration(a, owner->name, field->name);
    const ges_declared_part part =
        declared != NULL ? *declared->result : (ges_declared_part){.type = field->type, .unit = field->unit};
    if (part.same_unit) {
        return part_type(a, &part, owner->kinds == GES_IS_RECORD && owner->units != 0 ? owner->units : GES_ANY_UNIT);
    }
    // A field without a unit keeps its value's. That is known to be none only if the value is the engine's own, and
    // the catalog is one that describes the engine in full.
    bool is_exact =
        part.unit != GES_UNIT_NONE || (definition->constructor_count == 0 && (a->knows_events || a->knows_commands));
    return part_type(a, &part, is_exact ? UINT32_C(1) << part.unit : GES_ANY_UNIT);
}

const ges_inferred *ges_opened(ges_analyzer *a, const ges_inferred *type) {
    if (!type->is_opaque) {
        return type;
    }
    const ges_inferred *opened = ges_lookup(a, &a->memos.opened, (uintptr_t)type);
    if (opened != NULL) {
        return opened;
    }
    // A field may be a record whose constructor reads this type.
    *ges_analyzer_slot(a, &a->memos.opened, (uintptr_t)type) = (void *)&ges_anything;
    const ges_type_definition *definition = ges_type_describe(ges_catalog_find_type(a->c->catalog, type->name->text));
    size_t first = a->draft_count;
    for (size_t i = 0; i < type->count; i++) {
        ges_draft_member(a, (uint32_t)type->members[i].kind, type->members[i].name, NULL);
    }
    for (const ges_field *field = definition->fields; field < definition->fields + definition->field_count; field++) {
        const ges_inferred *field_type = external_field_type(a, type, definition, field);
        ges_draft_member(a, GES_IS_MAP, ges_atom_of_string(a->c, field->name), field_type);
    }
    ges_inferred header = *type;
    header.is_opaque = false;
    opened = ges_finish_type(a, &header, first);
    *ges_analyzer_slot(a, &a->memos.opened, (uintptr_t)type) = (void *)opened;
    return opened;
}

/// Whether some value of `given` is one of `wanted`.
static bool fits(const ges_inferred *given, const ges_inferred *wanted) {
    if (given == &ges_no_value || given == &ges_anything || wanted == &ges_anything) {
        return true;
    }
    uint32_t shared = given->kinds & wanted->kinds;
    const uint32_t ratios = GES_IS_NUMBER | GES_IS_PERCENTAGE;
    if ((given->kinds & ratios) != 0 && (wanted->kinds & ratios) != 0 &&
        (ges_numeric_units(given) & ges_numeric_units(wanted)) != 0) {
        return true;
    }
    bool are_other_types = given->name != NULL && wanted->name != NULL && given->name != wanted->name;
    return (shared & ~(uint32_t)(GES_IS_MEASURED | GES_IS_LIST | GES_IS_RECORD)) != 0 ||
           ((shared & GES_IS_MEASURED) != 0 && (given->units & wanted->units) != 0) ||
           ((shared & GES_IS_RECORD) != 0 && !are_other_types) ||
           ((shared & GES_IS_LIST) != 0 && fits(given->item, wanted->item));
}

/// The units that an argument leaves for `same`.
static uint32_t units_of_same(const ges_inferred *given, const ges_declared_part *part) {
    for (uint32_t depth = 0; depth < part->list_depth; depth++) {
        given = given->kinds == GES_IS_LIST ? given->item : &ges_anything;
    }
    bool is_known = (given->kinds & ~(uint32_t)GES_IS_MEASURED) == 0 || given->kinds == GES_IS_RECORD;
    return is_known && given->units != 0 ? given->units : GES_ANY_UNIT;
}

static void judge_argument(ges_analyzer *a, const ges_ast *call, const ges_ast *argument, const ges_inferred *given,
                           const ges_inferred *wanted, bool passes) {
    const ges_ast *verdict = ges_verdict_on(a, call, argument);
    if (ges_fails_unless(a, verdict, passes)) {
        const char *name = (call->name != NULL ? call->name : call->type.name)->text;
        ges_problem *problem =
            ges_fail(a, verdict, GES_CODE_ANALYSIS_WRONG_ARGUMENT,
                     "Expected %.110s for '" GES_NAME "' of '" GES_NAME "' but found %.110s.", ges_describe(a, wanted),
                     ges_label_of(a->c, argument)->text, name, ges_describe(a, given));
        ges_blame_caller(a, verdict, ges_about(problem, GES_SYMBOL_UNKNOWN, name), argument, GES_BLAME_IF_ODD);
    }
}

/// Gives the units that are left for `same`.
static uint32_t check_argument(ges_analyzer *a, const ges_ast *call, const ges_ast *argument, const ges_inferred *given,
                               const ges_declared_part *part, uint32_t same) {
    given = part->same_unit ? given : ges_unless_empty(a, given);
    const ges_inferred *wanted = ges_declared_type(a, part, same);
    uint32_t left = part->same_unit ? same & units_of_same(given, part) : same;
    if (wanted != &ges_anything && given != &ges_no_value) {
        if (left == 0 && (given->kinds & GES_IS_RECORD) != 0 && given->name != NULL) {
            wanted = ges_custom_type(a, given->name, same);
        }
        judge_argument(a, call, argument, given, wanted, left != 0 && fits(given, wanted));
    }
    return left != 0 ? left : same;
}

uint32_t ges_judge_arguments(ges_analyzer *a, const ges_ast *node, const ges_declaration *declaration, size_t first) {
    uint32_t same = GES_ANY_UNIT;
    const ges_ast *argument = node->first;
    for (size_t i = 0; i < declaration->parameter_count && first + i < a->argument_count; i++) {
        same = check_argument(a, node, argument, a->arguments[first + i], &declaration->parameters[i], same);
        argument = argument->next;
    }
    return same;
}

const ges_inferred *ges_infer_extension(ges_analyzer *a, const ges_ast *node) {
    size_t first = ges_infer_arguments(a, node);
    const ges_extension *extension =
        ges_catalog_find_extension(a->c->catalog, ges_signature_atom(a->c, node->name, node)->text);
    const ges_declaration *declaration =
        extension != NULL
            ? ges_declaration_of(a, GES_DECLARATION_EXTENSION, ges_atom_of_string(a->c, extension->signature))
            : NULL;
    const ges_inferred *result = &ges_anything;
    if (declaration != NULL) {
        result = ges_declared_type(a, declaration->result, ges_judge_arguments(a, node, declaration, first));
    }
    a->argument_count = first;
    a->effects++;
    return (node->flags & GES_AST_AS_PREDICATE) != 0 ? ges_plain(a, GES_IS_BOOLEAN) : result;
}

/// A constructor converts its arguments, so it takes more than an extension does. A unit other than the declared one
/// would be replaced without rescaling.
static void check_converted(ges_analyzer *a, const ges_ast *call, const ges_ast *argument, const ges_inferred *given,
                            const ges_field *parameter) {
    uint32_t kind = kind_named(parameter->type);
    if (kind == GES_IS_BOOLEAN || kind == GES_IS_TEXT || given == &ges_no_value) {
        return;
    }
    const ges_declared_part part = {.type = parameter->type};
    uint32_t unit = UINT32_C(1) << parameter->unit;
    const ges_inferred *wanted = part_type(a, &part, unit);
    uint32_t others = (kind & GES_IS_NUMERIC & ~(uint32_t)GES_IS_DICE) != 0 ? GES_IS_NUMERIC | GES_IS_TEXT
                      : (kind & GES_IS_SPATIAL) != 0                        ? GES_IS_SPATIAL
                      : kind == GES_IS_TAG                                  ? GES_IS_TEXT
                                                                            : 0;
    const ges_inferred *taken = ges_kinds_in(a, others, unit == GES_NO_UNIT ? GES_ANY_UNIT : unit | GES_NO_UNIT);
    judge_argument(a, call, argument, given, wanted, fits(given, wanted) || fits(given, taken));
}

const ges_inferred *ges_infer_external(ges_analyzer *a, const ges_ast *node) {
    const ges_type_definition *type = ges_type_describe(ges_catalog_find_type(a->c->catalog, node->type.name->text));
    bool is_resolved = type != NULL && (size_t)node->immediate < type->constructor_count &&
                       type->constructors[node->immediate].parameter_count == node->count;
    uint32_t same = GES_ANY_UNIT;
    for (const ges_ast *argument = node->first; argument != NULL; argument = argument->next) {
        const ges_inferred *given = ges_infer(a, argument);
        for (size_t i = 0; is_resolved && argument->label != NULL && i < node->count; i++) {
            const ges_field *parameter = &type->constructors[node->immediate].parameters[i];
            if (!ges_atom_is(argument->label, parameter->name)) {
                continue;
            }
            const ges_declaration *field = ges_field_declaration(a, node->type.name, parameter->name);
            if (field != NULL && field->result->same_unit) {
                // The conversion takes a vector for a point, and the other way round.
                uint32_t kind = kind_named(parameter->type) & GES_IS_SPATIAL;
                bool swaps = kind != 0 && (given->kinds & GES_IS_SPATIAL) == (GES_IS_SPATIAL ^ kind);
                given = swaps ? ges_kinds_in(a, kind, given->units) : given;
                same = check_argument(a, node, argument, given, field->result, same);
            } else {
                check_converted(a, node, argument, given, parameter);
            }
        }
    }
    a->effects++;
    return type != NULL ? ges_custom_type(a, node->type.name, same) : &ges_anything;
}
