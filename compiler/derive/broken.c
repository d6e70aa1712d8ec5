// What a syntax error leaves: an ERROR node with the sound parts, and doubt about the names that the text may have been
// meant to declare. The checker reports nothing about a doubtful name, so that one mistake gives one error.
#include "base/names.h"
#include "derive/deriver.h"

/// Reads the next word, or gives null. This works on bytes, since a stray quote makes code look like text. It drops
/// NULs, so that it also reads UTF-16.
static ges_atom *next_word(ges_compilation *c, ges_text text, size_t *at) {
    ges_buffer *word = ges_scratch_begin(c);
    for (; *at < text.length; ++*at) {
        char ch = text.data[*at];
        if (ges_is_alphanumeric(ch) ||
            (ch == '_' && *at + 1 < text.length && ges_is_alphanumeric(text.data[*at + 1]))) {
            ges_buffer_write(word, &ch, 1);
        } else if (ch != '\0' && word->length > 0) {
            break;
        }
    }
    return word->length > 0 || word->failed ? ges_scratch_atom(c) : NULL;
}

/// Any word may be a binding. One after a declaration's keyword may be a global name, and so may the first two of a
/// declaration whose keyword is missing or misspelt.
static void doubt_names(ges_deriver *d, const ges_cst *broken) {
    const ges_cst *intended = ges_intended(broken);
    ges_text text = ges_tokens_text(&d->parser, intended->has_head ? intended->name : broken->start, broken->end - 1);
    bool is_declaration = broken == d->parser.root.first;
    int global_names = is_declaration && !ges_is_declaration_word(broken->start->kind) ? 2 : 0;
    d->doubt = d->doubt != 0 ? d->doubt : ges_new_mark(d->c);
    size_t at = 0;
    for (ges_atom *word = NULL; !d->c->out_of_memory && (word = next_word(d->c, text, &at)) != NULL;) {
        word->mark = d->doubt;
        word->doubtful |= global_names > 0;
        global_names = ges_is_declaration_word((ges_token_kind)word->word) ? 1 : global_names - (global_names > 0);
    }
}

static void salvage(ges_deriver *d, ges_ast *error, const ges_cst *child) {
    for (; child != NULL; child = child->next) {
        if (ges_cst_is_statement(child) && (!child->broken || child->kind == GES_NODE_LET)) {
            ges_ast_append(d, error, ges_derive_statement(d, child));
        } else if (child->kind == GES_NODE_BINDER && !child->broken) {
            ges_ast_append(d, error, ges_ast_from(d, GES_AST_BINDER, child));
        } else {
            salvage(d, error, child->first);
        }
    }
}

ges_ast *ges_derive_error(ges_deriver *d, const ges_cst *broken, const ges_cst *child) {
    GES_ASSERT(broken->end > broken->start);
    ges_ast *error = ges_ast_between(d, GES_AST_ERROR, broken->start, broken->end - 1);
    bool nested = d->in_error;
    if (!nested) {
        doubt_names(d, broken);
    }
    d->in_error = true;
    salvage(d, error, child);
    d->in_error = nested;
    return error;
}
