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
