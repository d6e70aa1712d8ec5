// The public call. In GES a space or a line break can change what a script means, in rare cases where a name is also a
// word of the language. So the result is parsed again, and a declaration whose tree would change keeps its own lines.
#include "ges/format.h"

#include "nodes.h"
#include "style.h"

#define BYTE_ORDER_MARK "\xEF\xBB\xBF"

typedef struct job {
    const ges_allocator *allocator;
    ges_page page;
    ges_buffer out;
} job;

static const char *line_end_in(ges_text source, const ges_syntax_node *node) {
    for (uint32_t at = node->start; at < node->end; at++) {
        if (source.data[at] == '\n') {
            return "\n";
        }
        if (source.data[at] == '\r') {
            return at + 1 < node->end && source.data[at + 1] == '\n' ? "\r\n" : "\r";
        }
    }
    return NULL;
}

/// The first line end that is not inside a quoted text, or null.
static const char *find_line_end(ges_text source, const ges_syntax_node *node) {
    const char *found = node->kind == GES_NODE_SPACE ? line_end_in(source, node) : NULL;
    for (const ges_syntax_node *child = node->first; child != NULL && found == NULL; child = child->next) {
        found = find_line_end(source, child);
    }
    return found;
}

static const ges_syntax_node *skip_layout(ges_text source, const ges_syntax_node *node) {
    while (node != NULL && (ges_is_trivia(node) || ges_is_separator(source, node))) {
        node = node->next;
    }
    return node;
}

static bool same_tree(ges_text old_text, const ges_syntax_node *old, ges_text text, const ges_syntax_node *node) {
    if (node == NULL || node->kind != old->kind) {
        return false;
    }
    if (ges_is_leaf(old)) {
        uint32_t length = old->end - old->start;
        return node->end - node->start == length &&
               memcmp(old_text.data + old->start, text.data + node->start, length) == 0;
    }
    const ges_syntax_node *child = skip_layout(text, node->first);
    for (old = skip_layout(old_text, old->first); old != NULL; old = skip_layout(old_text, old->next)) {
        if (!same_tree(old_text, old, text, child)) {
            return false;
        }
        child = skip_layout(text, child->next);
    }
    return child == NULL;
}

/// Prints the page in place of the earlier output, and tells whether that says the same as a source or a declaration.
static ges_status print_and_compare(job *j, const ges_syntax_node *original, bool *same) {
    ges_text source = j->page.source;
    bool is_whole = original->kind == GES_NODE_SOURCE;
    bool has_mark = is_whole && source.length >= 3 && memcmp(source.data, BYTE_ORDER_MARK, 3) == 0;
    j->out.length = 0;
    ges_buffer_write(&j->out, BYTE_ORDER_MARK, has_mark ? 3 : 0);
    if (!ges_page_print(&j->page, &j->out)) {
        return GES_ERROR_MEMORY;
    }
    const ges_source printed = {sizeof printed, NULL, {j->out.data, j->out.length}};
    ges_syntax_tree *tree = NULL;
    ges_status status = ges_syntax_parse(&printed, j->allocator, &tree);
    *same = status == GES_OK && tree->errors == NULL &&
            same_tree(source, original, printed.text, is_whole ? tree->root : tree->root->first);
    ges_syntax_release(tree);
    return status;
}

static ges_status try_source(job *j, const ges_syntax_node *root, const char *as_written, bool *same) {
    ges_page_begin(&j->page);
    ges_lay_out_source(&j->page, root, as_written);
    return print_and_compare(j, root, same);
}

/// Gives `as_written` a byte for each declaration.
static ges_status find_fragile_declarations(job *j, const ges_syntax_node *root, ges_buffer *as_written) {
    ges_status status = GES_OK;
    for (const ges_syntax_node *child = root->first; child != NULL && status == GES_OK; child = child->next) {
        if (!ges_is_leaf(child)) {
            bool same = false;
            ges_page_begin(&j->page);
            ges_lay_out_declaration(&j->page, child);
            status = print_and_compare(j, child, &same);
            ges_buffer_write(as_written, same ? "\0" : "\1", 1);
        }
    }
    return as_written->failed ? GES_ERROR_MEMORY : status;
}

static ges_status format_tree(job *j, const ges_syntax_node *root) {
    const char *line_end = find_line_end(j->page.source, root);
    line_end = line_end != NULL ? line_end : line_end_in(j->page.source, root);
    j->page.line_end = line_end != NULL ? line_end : "\n";
    bool same = false;
    ges_status status = try_source(j, root, NULL, &same);
    if (status != GES_OK || same) {
        return status;
    }
    ges_buffer as_written = GES_INIT(ges_buffer);
    as_written.allocator = j->allocator;
    status = find_fragile_declarations(j, root, &as_written);
    if (status == GES_OK) {
        status = try_source(j, root, as_written.data, &same);
    }
    ges_buffer_release(&as_written);
    // Each declaration is now sound alone, so only the commas added to records can have passed the limit on tokens.
    return status == GES_OK && !same ? GES_ERROR_LIMIT : status;
}

ges_status ges_format_source(const ges_source *source, const ges_formatter *formatter, ges_write_fn write, void *user,
                             ges_diagnostic **errors) {
    if (errors != NULL) {
        *errors = NULL;
    }
    const ges_formatter defaults = GES_INIT(ges_formatter);
    formatter = formatter != NULL ? formatter : &defaults;
    if (formatter->struct_size < sizeof *formatter || write == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    ges_syntax_tree *tree = NULL;
    ges_status status = ges_syntax_parse(source, formatter->allocator, &tree);
    if (status != GES_OK) {
        return status;
    }
    job j = {formatter->allocator, {.source = source->text, .pieces = GES_INIT(ges_buffer)}, GES_INIT(ges_buffer)};
    j.page.pieces.allocator = j.out.allocator = j.allocator;
    j.page.line_width = formatter->line_width != 0 ? formatter->line_width : GES_DEFAULT_LINE_WIDTH;
    j.page.line_width = j.page.line_width < GES_MAX_SOURCE_BYTES ? j.page.line_width : GES_MAX_SOURCE_BYTES;
    if (tree->errors == NULL) {
        status = format_tree(&j, tree->root);
    } else {
        status = errors != NULL ? ges_diagnostic_keep(tree->errors, j.allocator, errors) : GES_OK;
        status = status == GES_OK ? GES_ERROR_COMPILE : status;
    }
    if (status == GES_OK && !write(user, j.out.data, j.out.length)) {
        status = GES_ERROR_WRITE;
    }
    ges_buffer_release(&j.page.pieces);
    ges_buffer_release(&j.out);
    ges_syntax_release(tree);
    return status;
}
