// What casts make of a type, also those of parameters and of a record's fields.
#include "analysis/analyzer.h"

uint32_t ges_kind_of_form(ges_type_form form) {
    static const uint32_t kinds[GES_TYPE_FORM_CUSTOM + 1] = {[GES_TYPE_FORM_BOOLEAN] = GES_IS_BOOLEAN,
                                                             [GES_TYPE_FORM_NUMBER] = GES_IS_NUMBER,
                                                             [GES_TYPE_FORM_PERCENTAGE] = GES_IS_PERCENTAGE,
                                                             [GES_TYPE_FORM_VECTOR] = GES_IS_VECTOR,
                                                             [GES_TYPE_FORM_POINT] = GES_IS_POINT,
                                                             [GES_TYPE_FORM_SERIES] = GES_IS_SERIES,
                                                             [GES_TYPE_FORM_RANGE] = GES_IS_RANGE,
                                                             [GES_TYPE_FORM_MESSAGE] = GES_IS_MESSAGE,
                                                             [GES_TYPE_FORM_HANDLER] = GES_IS_HANDLER,
                                                             [GES_TYPE_FORM_TAG] = GES_IS_TAG,
                                                             [GES_TYPE_FORM_TEXT] = GES_IS_TEXT,
                                                             [GES_TYPE_FORM_LIST] = GES_IS_LIST,
                                                             [GES_TYPE_FORM_MAP] = GES_IS_MAP,
                                                             [GES_TYPE_FORM_BYTES] = GES_IS_BYTES,
                                                             [GES_TYPE_FORM_DICE] = GES_IS_DICE};
    return kinds[form];
}

static void judge_cast(ges_analyzer *a, const ges_ast *node, const ges_inferred *source, bool converts) {
    if (source == &ges_no_value || !ges_fails_unless(a, node, converts || (node->note & GES_NOTE_OPTIONAL) != 0)) {
        return;
    }
    bool is_quantity = node->type.form == GES_TYPE_FORM_QUANTITY;
    const char *name = is_quantity ? ges_unit_name(node->type.unit) : ges_type_symbol(&node->type);
    ges_problem *problem =
        ges_fail(a, node, GES_CODE_ANALYSIS_ALWAYS_NOTHING,
                 "Expected a value that converts to %s'" GES_NAME "' but found %.110s, which gives nothing.",
                 is_quantity ? "the unit " : "", name, ges_describe(a, source));
    bool is_cast = node->kind == GES_AST_CAST;
    ges_blame_caller(a, node, problem, is_cast ? node->first : node, is_cast ? GES_BLAME_IF_ODD : GES_BLAME_ARGUMENT);
}

static const ges_inferred *cast_to_custom(ges_analyzer *a, const ges_ast *node, const ges_inferred *source) {
    const ges_atom *name = node->type.name;
    const ges_ast *record = name->record;
    bool is_known = record != NULL || ges_catalog_find_type(a->c->catalog, name->text) != NULL;
    bool may_be_it = (source->kinds & GES_IS_RECORD) != 0 && (source->name == NULL || source->name == name);
    judge_cast(a, node, source, !is_known || may_be_it || (record != NULL && (source->kinds & GES_IS_KEYED) != 0));
    if (source->kinds == GES_IS_RECORD && source->name == name) {
        return source;
    }
    if (record == NULL || ges_is_too_wide(record) || may_be_it || (source->kinds & GES_IS_KEYED) == 0) {
        return source != &ges_no_value ? ges_custom_type(a, name, GES_ANY_UNIT) : source;
    }
    size_t first = a->argument_count;
    for (ges_ast **input = record->routine->inputs; *input != NULL; input++) {
        const ges_inferred *field = ges_field_type(a, source, (*input)->name);
        ges_push_argument(a, field != NULL ? field : &ges_no_value);
    }
    const ges_inferred *type = ges_call_routine(a, record, first, ges_verdict_on(a, record, node));
    if (node->kind == GES_AST_CAST) {
        ges_check_new_keys(a, node->first, type);
    }
    return type;
}

/// The casts whose result has a unit. That of a text or of a collection's parts depends on the value.
static const ges_inferred *cast_to_measure(ges_analyzer *a, const ges_ast *node, const ges_inferred *source,
                                           ges_instruction instruction) {
    ges_type_form form = node->type.form;
    bool is_quantity = form == GES_TYPE_FORM_QUANTITY;
    const ges_probed *outcome = ges_probe(a, instruction, &source, 1, NULL);
    judge_cast(a, node, source, outcome == NULL || outcome->gives_value);
    uint32_t unsure = form == GES_TYPE_FORM_NUMBER ? GES_IS_TEXT : is_quantity ? 0 : GES_IS_LIST | GES_IS_KEYED;
    if (outcome != NULL && (source->kinds & unsure) == 0) {
        return ges_kinds_in(a, outcome->kinds, outcome->units);
    }
    return is_quantity ? ges_kinds_in(a, source->kinds & GES_IS_MEASURED, UINT32_C(1) << node->type.unit)
                       : ges_kinds_in(a, ges_kind_of_form(form), GES_ANY_UNIT);
}

const ges_inferred *ges_infer_cast(ges_analyzer *a, const ges_ast *node, const ges_inferred *source) {
    ges_type_form form = node->type.form;
    uint32_t kind = ges_kind_of_form(form);
    switch (form) {
    case GES_TYPE_FORM_ABSENT: return source;
    case GES_TYPE_FORM_NOTHING: return &ges_no_value;
    case GES_TYPE_FORM_RECORD:
    case GES_TYPE_FORM_UNKNOWN_QUANTITY: return &ges_anything;
    case GES_TYPE_FORM_CUSTOM: return cast_to_custom(a, node, source);
    case GES_TYPE_FORM_NUMBER:
        return cast_to_measure(a, node, source, (ges_instruction){.opcode = GES_OP_CAST_NUMERIC});
    case GES_TYPE_FORM_QUANTITY:
        return cast_to_measure(a, node, source,
                               (ges_instruction){.opcode = GES_OP_CAST_UNIT, .unit_and_flags = node->type.unit});
    case GES_TYPE_FORM_PERCENTAGE:
    case GES_TYPE_FORM_VECTOR:
    case GES_TYPE_FORM_POINT:
        return cast_to_measure(a, node, source,
                               (ges_instruction){.opcode = GES_OP_CAST, .y = (uint16_t)ges_type_operand(form)});
    case GES_TYPE_FORM_LIST:
        return ges_list_type(a, ges_item_types(a, ges_only(a, source, GES_IS_ITERABLE & ~(uint32_t)GES_IS_KEYED)));
    case GES_TYPE_FORM_MAP: return ges_as_map(a, source);
    case GES_TYPE_FORM_TAG:
        judge_cast(a, node, source, (source->kinds & (GES_IS_WORD | GES_IS_BOOLEAN)) != 0);
        return source->kinds == GES_IS_TAG ? source : ges_plain(a, kind);
    default: return ges_plain(a, kind);
    }
}
