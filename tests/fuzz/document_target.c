// The fuzz target for documents.
#include <string.h>

#include "fuzz.h"
#include "ges/documents.h"

static void check_round_trip(const ges_document *document, size_t seed) {
    ges_document_options options = ges_default_document_options();
    options.indentation = seed % 5;
    options.line_width = 1 + seed % 61;
    options.prefixed_units = seed % 7 != 0;
    ges_buffer text = GES_INIT(ges_buffer);
    ges_status status = ges_document_write(document, &options, ges_buffer_write, &text);
    // A form such as `:List(range)` can stand for more than a document may spell out.
    if (status != GES_ERROR_LIMIT) {
        ges_document again = GES_INIT(ges_document);
        bool equal;
        assert_ok(status);
        assert_ok(ges_document_read(NULL, text.data, text.length, NULL, &again, NULL));
        assert_ok(ges_value_equal(document->root, again.root, &equal));
        assert_true(equal);
        ges_document_release(&again);
    }
    ges_buffer_release(&text);
}

void fuzz_document(const uint8_t *data, size_t size) {
    ges_document document = GES_INIT(ges_document);
    ges_diagnostic *error;
    if (ges_document_read(NULL, (const char *)data, size, NULL, &document, &error) == GES_OK) {
        check_round_trip(&document, size);
        ges_document_release(&document);
        return;
    }
    assert_non_null(error);
    assert_in_range(error->location->line, 1, size + 1);
    assert_in_range(error->location->column, 1, error->location->line_text.length + 1);
    assert_int_equal(ges_value_kind(document.root), GES_KIND_NOTHING);
    finish_diagnostic(error);
}

void make_document_seeds(take_seed_fn take, void *user) {
    static const char *const SEEDS[] = {
        ":Schema(:Unit) // note\nid: 'a''b', flag:\ncost: [\n  weight: 550kg\n  heat: 4kJ/(kg\xC2\xB7K),\n]\n",
        "\xEF\xBB\xBF:Schema('a.gess')\r\n'b c': \"x\r\ny\"\r\nd: [:], e: [#a, 0xff, 1e3%, nothing]",
        "a: :Vector(x: 1m, y: -0.8m)\nb: :Dice[6\n1]\nc: :Bytes[1, 2]\nd: :Series(fibonacci, offset: 2)",
        "a: :Message(Done(1, v: [2]) with #a, #b)\nb: :Handler(Done(v, _))\nc: :Record('Hit', [n: :Nothing()])",
        "a: :List(:Range(from: 1, to: 9, step: 2))\nb: :Text(:List('ab'))\nc: :Number(5, 'm')\nd: :Map([a: 1])",
        ":Store(@Unit)\nmodule a { b: @Unit:3 }"};
    for (size_t index = 0; index < GES_COUNT_OF(SEEDS); index++) {
        // A text can end in the middle of anything.
        for (size_t length = 0; length <= strlen(SEEDS[index]); length++) {
            take(user, "document", SEEDS[index], length);
        }
    }
}
