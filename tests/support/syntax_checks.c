// Walks the public syntax tree, as a tool would.
#include "support/syntax_checks.h"

#include "support/check.h"

/// Appends the leaves under `node` to `spelt`, and returns the number of ERROR nodes.
static size_t spell(ges_text text, const ges_syntax_node *node, ges_buffer *spelt) {
    size_t errors = node->kind == GES_NODE_ERROR;
    assert_int_equal(node->start, spelt->length);
    assert_in_range(node->end, node->start, text.length);
    if (node->kind < GES_NODE_SOURCE) {
        assert_true(node->first == NULL && node->end > node->start);
        assert_true(ges_buffer_write(spelt, text.data + node->start, node->end - node->start));
    }
    for (const ges_syntax_node *child = node->first; child != NULL; child = child->next) {
        assert_ptr_equal(child->parent, node);
        errors += spell(text, child, spelt);
    }
    assert_int_equal(node->end, spelt->length);
    return errors;
}

void assert_lossless(ges_text text) {
    const ges_source source = {sizeof source, NULL, text};
    ges_syntax_tree *tree = NULL;
    ges_buffer spelt = GES_INIT(ges_buffer);
    assert_ok(ges_syntax_parse(&source, NULL, &tree));
    assert_int_equal(spell(text, tree->root, &spelt) != 0, tree->errors != NULL);
    assert_int_equal(spelt.length, text.length);
    assert_memory_equal(spelt.data, text.data, text.length);
    ges_buffer_release(&spelt);
    ges_syntax_release(tree);
}
