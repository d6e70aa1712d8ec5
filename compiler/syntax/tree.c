// What several phases ask of the tree.
#include "syntax/tree.h"

ges_atom *ges_label_of(ges_compilation *c, const ges_ast *node) {
    return node->label != NULL ? node->label : ges_atom_of_string(c, "_");
}

ges_atom *ges_signature_atom(ges_compilation *c, const ges_atom *name, const ges_ast *list) {
    ges_buffer *signature = ges_scratch_begin(c);
    ges_buffer_write(signature, name->text, name->length);
    ges_buffer_write(signature, "(", 1);
    for (const ges_ast *item = list->first; item != NULL; item = item->next) {
        const ges_atom *label = ges_label_of(c, item);
        ges_buffer_write(signature, label->text, label->length);
        ges_buffer_write(signature, ",", item->next != NULL);
    }
    ges_buffer_write(signature, ")", 1);
    return ges_scratch_atom(c);
}

unsigned ges_type_operand(ges_type_form form) {
    static const uint16_t operands[] = {
        [GES_TYPE_FORM_NOTHING] = GES_TYPE_NOTHING, [GES_TYPE_FORM_BOOLEAN] = GES_TYPE_BOOLEAN,
        [GES_TYPE_FORM_NUMBER] = GES_TYPE_FLOAT,    [GES_TYPE_FORM_PERCENTAGE] = GES_TYPE_PERCENTAGE,
        [GES_TYPE_FORM_VECTOR] = GES_TYPE_VECTOR,   [GES_TYPE_FORM_POINT] = GES_TYPE_POINT,
        [GES_TYPE_FORM_SERIES] = GES_TYPE_SERIES,   [GES_TYPE_FORM_RANGE] = GES_TYPE_RANGE,
        [GES_TYPE_FORM_MESSAGE] = GES_TYPE_MESSAGE, [GES_TYPE_FORM_HANDLER] = GES_TYPE_HANDLER,
        [GES_TYPE_FORM_TAG] = GES_TYPE_TAG,         [GES_TYPE_FORM_TEXT] = GES_TYPE_TEXT,
        [GES_TYPE_FORM_LIST] = GES_TYPE_LIST,       [GES_TYPE_FORM_MAP] = GES_TYPE_MAP,
        [GES_TYPE_FORM_DICE] = GES_TYPE_DICE,       [GES_TYPE_FORM_BYTES] = GES_TYPE_BYTES,
    };
    GES_ASSERT(form != GES_TYPE_FORM_ABSENT && (size_t)form < GES_COUNT_OF(operands));
    return operands[form];
}
