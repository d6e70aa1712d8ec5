// Finds a name inside the text of its node, since the tree keeps only the span of the whole.
#include <string.h>

#include "analysis/analyzer.h"
#include "base/names.h"

ges_source_span ges_word_span(const ges_analyzer *a, ges_source_span span, const ges_atom *word) {
    const ges_unit_source *source = &a->c->sources[span.source];
    const char *text = source->text;
    for (uint32_t at = span.start; at + word->length <= span.end; at++) {
        uint32_t end = at + word->length;
        if (text[at] == '/' && at + 1 < span.end && text[at + 1] == '/') {
            while (at < span.end && text[at] != '\n' && text[at] != '\r') {
                at++;
            }
        } else if (memcmp(text + at, word->text, word->length) == 0 &&
                   (at == span.start || !ges_is_word_part(text[at - 1])) &&
                   (end == source->length || !ges_is_word_part(text[end]))) {
            return (ges_source_span){span.source, at, end};
        }
    }
    return span;
}

ges_source_span ges_name_span(const ges_analyzer *a, const ges_ast *node) {
    bool follows_operand = node->kind == GES_AST_MEMBER || node->kind == GES_AST_PREDICATE_TEST ||
                           (node->kind == GES_AST_EXTENSION && (node->flags & GES_AST_AS_PREDICATE) != 0);
    ges_source_span span = node->span;
    span.start = follows_operand && node->first != NULL ? node->first->span.end : span.start;
    return ges_word_span(a, span, node->name);
}
