// Finds what is being called at the cursor, and shows its signatures.
#include "lsp/cursor.h"
#include "lsp/names.h"

void ges_lsp_find_callees(const ges_lsp_request *request, ges_lsp_span callee, ges_lsp_take_callee_fn take,
                          void *user) {
    for (ges_lsp_program *program = request->program->game->programs; program != NULL; program = program->next) {
        const ges_lsp_index *index =
            ges_lsp_is_visible(request, program, GES_NAME_MESSAGE) ? ges_lsp_index_of(program) : NULL;
        // The catalog's come last in an index, and have the declared types.
        for (size_t i = index != NULL ? index->count : 0; i-- > 0;) {
            const ges_occurrence *name = &index->names[i];
            bool is_called = name->kind == GES_NAME_TYPE || (name->signature != NULL && name->kind != GES_NAME_LABEL);
            bool has_colon = ges_lsp_follows_own_colon(request->document, callee.start);
            if (is_called && has_colon == (name->kind == GES_NAME_TYPE || name->kind == GES_NAME_EXTENSION) &&
                ges_lsp_speaks_for_symbol(name) && ges_lsp_is_visible(request, program, name->kind) &&
                ges_lsp_spells(request->document, callee, name->name)) {
                take(user, ges_lsp_locate(program, name));
            }
        }
    }
}

/// Adds to an object that has a signature's help under its labels.
static void add_signature(void *signatures, ges_lsp_name callee) {
    const ges_occurrence *name = callee.occurrence;
    if (name->signature != NULL && json_object_get(signatures, name->signature) == NULL) {
        ges_buffer label = GES_INIT(ges_buffer);
        json_t *parameters = json_array();
        ges_lsp_put_signature(&label, &callee.program->index, name, parameters);
        json_object_set_new(signatures, name->signature,
                            json_pack("{ss so so*}", "label", label.data, "parameters", parameters, "documentation",
                                      name->is_definition ? ges_lsp_documentation(callee, NULL) : NULL));
        ges_buffer_release(&label);
    }
}

json_t *ges_lsp_signature_help(ges_lsp_request *request) {
    ges_lsp_cursor cursor = ges_lsp_read_cursor(request->document, request->offset);
    json_t *found = json_object();
    ges_lsp_find_callees(request, cursor.callee, add_signature, found);
    json_t *signatures = json_array();
    size_t active = SIZE_MAX;
    for (void *at = json_object_iter(found); at != NULL; at = json_object_iter_next(found, at)) {
        json_t *signature = json_object_iter_value(at);
        if (active == SIZE_MAX && cursor.argument < json_array_size(json_object_get(signature, "parameters"))) {
            active = json_array_size(signatures);
        }
        json_array_append(signatures, signature);
    }
    json_t *help =
        json_array_size(signatures) == 0
            ? NULL
            : json_pack("{sO sI sI}", "signatures", signatures, "activeSignature",
                        (json_int_t)(active != SIZE_MAX ? active : 0), "activeParameter", (json_int_t)cursor.argument);
    json_decref(signatures);
    json_decref(found);
    return help;
}
