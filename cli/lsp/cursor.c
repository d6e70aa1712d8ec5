// Reads the tokens before the cursor, and completes a half-written declaration so that it can be analysed.
#include "lsp/cursor.h"

#include <string.h>

#include "lsp/request.h"

/// Deeper brackets than these are not looked into.
#define MAX_DEPTH 64

static size_t word_start(const char *text, size_t end) {
    while (end > 0 && ges_lsp_is_name_byte(text[end - 1])) {
        end--;
    }
    return end;
}

bool ges_lsp_follows_own_colon(const ges_lsp_document *document, size_t start) {
    const char *text = document->text.data;
    return start > 0 && text[start - 1] == ':' && word_start(text, start - 1) == start - 1;
}

size_t ges_lsp_name_start(const ges_lsp_document *document, size_t end) {
    const char *text = document->text.data;
    size_t start = word_start(text, end);
    size_t space = start > 0 && text[start - 1] == '.' ? word_start(text, start - 1) : 0;
    return ges_lsp_follows_own_colon(document, space) ? space : start;
}

/// Brackets cannot tell, since they may be open.
static bool starts_declaration(const ges_lsp_document *document, ges_lsp_span token) {
    static const char *const words[] = {"on", "function", "predicate", "record", "constant", "module"};
    const char *text = document->text.data;
    for (size_t i = 0; i < GES_CLI_COUNT(words); i++) {
        if (ges_lsp_spells(document, token, words[i])) {
            size_t at = token.start;
            while (at > 0 && (text[at - 1] == ' ' || text[at - 1] == '\t')) {
                at--;
            }
            return at <= document->mark_length || strchr("\r\n;}", text[at - 1]) != NULL;
        }
    }
    return false;
}

typedef struct brackets {
    struct {
        char sign;
        size_t offset;
        size_t commas;
    } open[MAX_DEPTH];
    size_t depth;
} brackets;

static void take_sign(brackets *self, char sign, size_t offset) {
    if ((sign == '(' || sign == '[' || sign == '{') && self->depth < MAX_DEPTH) {
        self->open[self->depth].sign = sign;
        self->open[self->depth].offset = offset;
        self->open[self->depth++].commas = 0;
    } else if (sign == ',' && self->depth > 0) {
        self->open[self->depth - 1].commas++;
    } else if (sign == ')' || sign == ']' || sign == '}') {
        self->depth -= self->depth > 0;
    }
}

static bool holds_in_prose(const char *text, const ges_syntax_node *leaf, size_t offset) {
    if (offset <= leaf->start || offset > leaf->end) {
        return false;
    }
    bool is_quoted = text[leaf->start] == '"' || text[leaf->start] == '\'';
    return leaf->kind == GES_NODE_COMMENT || (is_quoted && (offset < leaf->end || leaf->kind != GES_NODE_TEXT));
}

ges_lsp_cursor ges_lsp_read_cursor(ges_lsp_document *document, size_t offset) {
    const char *text = document->text.data;
    ges_lsp_cursor cursor = {.word = {word_start(text, offset), offset}, .declaration = {0, document->text.length}};
    while (ges_lsp_is_name_byte(text[cursor.word.end])) {
        cursor.word.end++;
    }
    brackets all = {.depth = 0};
    for (const ges_syntax_node *node = ges_lsp_syntax(document); node != NULL; node = ges_lsp_next_node(node)) {
        if (node->kind >= GES_NODE_SOURCE || node->kind == GES_NODE_SPACE) {
            continue;
        }
        ges_lsp_span token = {node->start, node->end};
        cursor.is_in_prose = cursor.is_in_prose || holds_in_prose(text, node, offset);
        if (token.start > cursor.word.end && starts_declaration(document, token)) {
            cursor.declaration.end = token.start;
            break;
        }
        if (token.end <= cursor.word.start && node->kind != GES_NODE_COMMENT) {
            if (starts_declaration(document, token)) {
                cursor.declaration.start = token.start;
                all.depth = 0;
            }
            take_sign(&all, text[token.start], token.start);
            bool names_binding = ges_lsp_spells(document, cursor.previous, "let");
            bool ends_value = strchr(";{}", text[token.start]) != NULL || ges_lsp_spells(document, token, "emit") ||
                              ges_lsp_spells(document, token, "publish");
            cursor.unbound = names_binding ? token.start : ends_value ? 0 : cursor.unbound;
            cursor.previous = token;
        }
    }
    if (cursor.unbound < document->lines[ges_lsp_position_at(document, offset).line]) {
        cursor.unbound = 0;
    }
    if (all.depth > 0) {
        cursor.bracket = all.open[all.depth - 1].sign;
    }
    for (size_t i = all.depth; i-- > 0 && all.open[i].sign != '{' && cursor.callee.start == cursor.callee.end;) {
        if (all.open[i].sign == '(') {
            cursor.callee = (ges_lsp_span){ges_lsp_name_start(document, all.open[i].offset), all.open[i].offset};
            cursor.argument = all.open[i].commas;
        }
    }
    return cursor;
}

typedef enum progress {
    WRONG,
    UNFINISHED,
    WHOLE
} progress;

/// How a text parses from an offset on.
static progress progress_of(ges_text text, size_t from) {
    const ges_source source = {sizeof source, NULL, text};
    ges_syntax_tree *tree = NULL;
    progress found = ges_syntax_parse(&source, NULL, &tree) == GES_OK ? WHOLE : WRONG;
    for (const ges_syntax_node *node = found == WHOLE ? tree->root : NULL; node != NULL && found == WHOLE;
         node = ges_lsp_next_node(node)) {
        if (node->kind == GES_NODE_ERROR && node->end >= from) {
            found = node->start == text.length ? UNFINISHED : WRONG;
        }
    }
    ges_syntax_release(tree);
    return found;
}

void ges_lsp_draft_ending(ges_lsp_document *document, const ges_lsp_cursor *cursor) {
    // The parser says which of these may come next, so that this file need not know the grammar.
    static const char *const endings[] = {")",     "]",       "}",     " {}", " otherwise 0",     " ascending",
                                          " => 0", " then 0", " to 0", " M",  " between 0 and 0", " and 0"};
    ges_buffer *draft = &document->draft;
    ges_cli_put_text(draft, ges_lsp_slice(document, (ges_lsp_span){0, cursor->word.start}));
    ges_cli_put(draft, "unwritten");
    size_t start = cursor->declaration.start;
    size_t from = draft->length - start;
    progress state = UNFINISHED;
    for (size_t next = 0, added = 0; state != WHOLE && next <= GES_CLI_COUNT(endings) && added < MAX_DEPTH; next++) {
        size_t length = draft->length;
        ges_cli_put(draft, next > 0 ? endings[next - 1] : "");
        state = progress_of((ges_text){draft->data + start, draft->length - start}, from);
        if (state == WRONG) {
            draft->length = length;
        } else if (next > 0) {
            next = 0;
            added++;
        }
    }
    ges_cli_put(draft, "\n");
    ges_cli_put_text(draft, ges_lsp_slice(document, (ges_lsp_span){cursor->declaration.end, document->text.length}));
}
