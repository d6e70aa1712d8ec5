// Compares a text with its formatted form, by what the compiler and the syntax tree make of each.
#include "support/format_checks.h"

#include <string.h>

#include "ges/syntax.h"
#include "support/check.h"

static void write_comments(ges_text text, const ges_syntax_node *node, ges_buffer *out) {
    if (node->kind == GES_NODE_COMMENT) {
        uint32_t end = node->end;
        while (text.data[end - 1] == ' ' || text.data[end - 1] == '\t') {
            end--;
        }
        ges_buffer_write(out, text.data + node->start, end - node->start);
        ges_buffer_write(out, "\n", 1);
    }
    for (const ges_syntax_node *child = node->first; child != NULL; child = child->next) {
        write_comments(text, child, out);
    }
}

/// Writes the comments, and then the program without debug sections or the codes of the errors. Tells whether the
/// syntax is sound.
static bool write_meaning(const ges_source *source, const ges_catalog *catalog, ges_buffer *out) {
    ges_syntax_tree *tree = NULL;
    assert_ok(ges_syntax_parse(source, NULL, &tree));
    write_comments(source->text, tree->root, out);
    bool is_sound = tree->errors == NULL;
    ges_syntax_release(tree);

    ges_compile_options options = ges_default_compile_options();
    options.debug_info = GES_DEBUG_NONE;
    options.catalog = catalog;
    ges_program *program = NULL;
    ges_diagnostic *errors = NULL;
    if (is_sound && ges_compile(source, 1, &options, &program, &errors) == GES_OK) {
        assert_ok(ges_program_write(program, ges_buffer_write, out));
    }
    for (const ges_diagnostic *error = errors; error != NULL; error = error->next) {
        ges_buffer_write(out, error->code, strlen(error->code));
    }
    ges_program_release(program);
    ges_diagnostic_release(errors);
    return is_sound;
}

static void assert_same(const ges_buffer *first, const ges_buffer *second) {
    assert_int_equal(first->length, second->length);
    assert_memory_equal(first->data, second->data, first->length);
}

void assert_formats_faithfully(ges_text text, uint32_t line_width, const ges_catalog *catalog) {
    const ges_formatter formatter = {sizeof formatter, line_width, NULL};
    ges_source source = {sizeof source, NULL, text};
    ges_buffer before = GES_INIT(ges_buffer);
    ges_buffer after = GES_INIT(ges_buffer);
    ges_buffer once = GES_INIT(ges_buffer);
    ges_buffer twice = GES_INIT(ges_buffer);
    bool is_sound = write_meaning(&source, catalog, &before);
    assert_int_equal(ges_format_source(&source, &formatter, ges_buffer_write, &once, NULL),
                     is_sound ? GES_OK : GES_ERROR_COMPILE);
    if (is_sound) {
        source.text = (ges_text){once.data, once.length};
        assert_true(write_meaning(&source, catalog, &after));
        assert_same(&before, &after);
        assert_ok(ges_format_source(&source, &formatter, ges_buffer_write, &twice, NULL));
    }
    assert_same(&once, &twice);
    ges_buffer_release(&before);
    ges_buffer_release(&after);
    ges_buffer_release(&once);
    ges_buffer_release(&twice);
}
