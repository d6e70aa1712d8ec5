// Catalogs and their text form.
#include <stdio.h>

#include "support/compiling.h"
#include "support/value_checks.h"

#define HEADER "ges-catalog 1\n"
#define TYPED "ges-catalog 2\n"

static const char canonical[] = HEADER "\ntype Aim\n"
                                       "    field bearing: Number degree\n"
                                       "    field range: Number meter\n"
                                       "    field direction: Vector\n"
                                       "    field target: Unit\n"
                                       "    constructor(bearing, range)\n"
                                       "    constructor(target, range: Number)\n"
                                       "    constructor()\n"
                                       "\ntype Unit\n"
                                       "    field name: Text\n"
                                       "\nextension nav.shortestTurn(from, to)\n"
                                       "extension clock.now()\n"
                                       "extension math.floor(_)\n"
                                       "extension log.write\n"
                                       "extension *\n";

static const char typed[] = TYPED "\ntype Ring\n"
                                  "    field radius: Number same\n"
                                  "    field marks: List of List of Point meter\n"
                                  "\nextension world.near(at: Point meter, _): List of Ring\n"
                                  "extension log.write: Boolean\n"
                                  "extension clock.now()\n"
                                  "\nevent Hit(ring: Ring, _: Number second) with #fire, #ice\n"
                                  "event Tick()\n"
                                  "\ncommand Hit(ring, _)\n";

static void assert_rewritten(const char *text, size_t length, const char *expected) {
    ges_catalog *catalog;
    ges_buffer written = GES_INIT(ges_buffer);
    assert_ok(ges_catalog_read(text, length, NULL, NULL, &catalog, NULL));
    assert_ok(ges_catalog_write(catalog, ges_buffer_write, &written));
    assert_string_equal(written.data, expected);
    assert_int_equal(ges_catalog_write(catalog, refuse_output, NULL), GES_ERROR_WRITE);
    ges_buffer_release(&written);
    ges_catalog_release(catalog);
}

static void version_1_still_reads(void **state) {
    (void)state;
    char text[1024];
    FILE *file = fopen(GES_SOURCE_DIR "/tests/fixtures/version-1.catalog", "rb");
    assert_non_null(file);
    size_t length = fread(text, 1, sizeof text, file);
    fclose(file);
    assert_rewritten(text, length, canonical);
    assert_rewritten(canonical, strlen(canonical), canonical);
}

static void layout_and_line_ends_do_not_matter(void **state) {
    (void)state;
    static const char text[] = "\xEF\xBB\xBF// caf\xC3\xA9\r\n\tges-catalog\t1//\rtype :A\r\n\r\nconstructor ( b )\n"
                               "field b:Point m\rextension a.b ( c ,d ) ";
    assert_rewritten(text, strlen(text),
                     HEADER "\ntype A\n    field b: Point meter\n    constructor(b)\n\nextension a.b(c, d)\n");
    assert_rewritten(HEADER, strlen(HEADER), HEADER);
}

static void errors_have_a_place(void **state) {
    (void)state;
    static const struct {
        const char *text;
        uint32_t line, column;
        const char *words;
    } cases[] = {{"", 1, 1, "starts with"},
                 {"\n type A", 2, 2, "starts with"},
                 {"ges-catalog one", 1, 1, "starts with"},
                 {"\xFF\xFEg", 1, 1, "UTF-16"},
                 {HEADER "// \xC3\xA9\xE9\n", 2, 5, "UTF-8"},
                 {HEADER "\r\n\rtypo A", 4, 1, "Expected 'type'"},
                 {HEADER "type a", 2, 6, "type name"},
                 {HEADER "type A\ntype A\n", 3, 6, "type appears twice"},
                 {HEADER "type A\nextension a.b\nfield a: Text", 4, 1, "below a 'type'"},
                 {HEADER "type A\nfield", 3, 6, "field name"},
                 {HEADER "type A\nfield a", 3, 7, "Expected ':'"},
                 {HEADER "type A\nfield a: text", 3, 10, "Expected a type"},
                 {HEADER "type A\nfield a: Number foot", 3, 17, "'meter'"},
                 {HEADER "type A\nfield a: Text meter", 3, 15, "Only Number"},
                 {HEADER "type A\nfield a: Text\nfield a: Tag", 4, 7, "field appears twice"},
                 {HEADER "type A\nconstructor a", 3, 13, "parentheses"},
                 {HEADER "type A\nconstructor(a)", 3, 13, "name of a field"},
                 {HEADER "type A\nfield a: Text\nconstructor(a,)", 4, 15, "field name"},
                 {HEADER "type A\nfield a: Text\nconstructor(a, a)", 4, 16, "parameter appears twice"},
                 {HEADER "type A\nfield a: Text\nconstructor(a)\nconstructor(a: Tag)", 5, 12, "constructor appears"},
                 {HEADER "extension a", 2, 11, "signature"},
                 {HEADER "extension a.b(c)\nextension a.b( c )", 3, 11, "extension appears twice"},
                 {HEADER "event A", 2, 7, "needs 'ges-catalog 2'"},
                 {HEADER "extension a.b(c: Tag)", 2, 11, "needs 'ges-catalog 2'"},
                 {HEADER "type A\nfield a: List of A", 3, 7, "needs 'ges-catalog 2'"},
                 {TYPED "event a", 2, 7, "such as 'Hit'"},
                 {TYPED "event A(b", 2, 8, "Expected ')'"},
                 {TYPED "event A(b, b)", 2, 12, "parameter appears twice"},
                 {TYPED "event A(B)", 2, 9, "label"},
                 {TYPED "event A(b: List of)", 2, 19, "Expected a type"},
                 {TYPED "event A(b: Tag meter)", 2, 16, "Only Number"},
                 {TYPED "event A #b", 2, 9, "'with'"},
                 {TYPED "event A with #b, c", 2, 18, "a tag"},
                 {TYPED "event A\nevent A()", 3, 7, "event appears twice"},
                 {TYPED "command A: Text", 2, 10, "end of the line"},
                 {TYPED "command A(b)\ncommand A(b: Tag)", 3, 9, "command appears twice"},
                 {TYPED "extension a.b() Text", 2, 17, "Expected ':'"},
                 {"ges-catalog 3\nanything", 1, 13, "only versions 1 and 2"}};
    for (size_t index = 0; index < GES_COUNT_OF(cases); index++) {
        ges_catalog *catalog;
        ges_diagnostic *error;
        const char *text = cases[index].text;
        assert_int_equal(ges_catalog_read(text, strlen(text), "a.catalog", NULL, &catalog, &error), GES_ERROR_FORMAT);
        assert_null(catalog);
        assert_string_equal(error->code, index + 1 == GES_COUNT_OF(cases) ? GES_CODE_CATALOG_UNSUPPORTED_VERSION
                                                                          : GES_CODE_CATALOG_INVALID);
        assert_non_null(strstr(error->message, cases[index].words));
        assert_string_equal(error->location->source_name, "a.catalog");
        assert_int_equal(error->location->line, cases[index].line);
        assert_int_equal(error->location->column, cases[index].column);
        ges_diagnostic_release(error);
    }
}

static void copies_of_type_names_are_bounded(void **state) {
    (void)state;
    // Fields copy their owner's name, and parameters that of their field's type.
    static const char *const parts[][3] = {{HEADER "type ", "\n", "field f@: Text\n"},
                                           {HEADER "type A\nfield a: ", "\n", "constructor (a)\n"}};
    for (size_t index = 0; index < 2 * GES_COUNT_OF(parts); index++) {
        bool is_too_much = index % 2 != 0;
        ges_buffer text = GES_INIT(ges_buffer);
        compiling_repeat(&text, parts[index / 2][0], 1);
        compiling_repeat(&text, "BBBBBBBB", 1 << 17);
        compiling_repeat(&text, parts[index / 2][1], 1);
        compiling_repeat(&text, parts[index / 2][2], is_too_much ? 65 : 1);
        ges_catalog *catalog;
        ges_diagnostic *error;
        assert_int_equal(ges_catalog_read(text.data, text.length, NULL, NULL, &catalog, &error),
                         is_too_much ? GES_ERROR_FORMAT : GES_OK);
        assert_true(!is_too_much || strstr(error->message, "64 MiB") != NULL);
        ges_diagnostic_release(error);
        ges_catalog_release(catalog);
        ges_buffer_release(&text);
    }
}

static void lookups_prefer_the_exact_signature(void **state) {
    (void)state;
    static const char text[] = HEADER "type B\ntype A\nextension a.b\nextension a.b(c)\nextension a.c()";
    ges_catalog *catalog;
    assert_ok(ges_catalog_read(text, strlen(text), NULL, NULL, &catalog, NULL));
    const ges_catalog_definition *definition = ges_catalog_describe(catalog);
    assert_ptr_equal(ges_catalog_find_type(catalog, " :A"), definition->types[1]);
    assert_ptr_equal(ges_catalog_find_extension(catalog, "a.b(c)"), &definition->extensions[1]);
    assert_ptr_equal(ges_catalog_find_extension(catalog, "a.b(d)"), &definition->extensions[0]);
    assert_true(ges_catalog_find_type(catalog, "C") == NULL && ges_catalog_find_type(catalog, NULL) == NULL);
    assert_true(ges_catalog_find_extension(catalog, "a.c(d)") == NULL &&
                ges_catalog_find_extension(NULL, "a.b") == NULL);
    assert_null(ges_catalog_find_extension(catalog, NULL));

    ges_catalog *twice;
    const ges_type *types[] = {definition->types[0], definition->types[0], NULL};
    ges_catalog_definition repeated = {.struct_size = sizeof repeated, .types = types, .type_count = 2};
    assert_int_equal(ges_catalog_create(&repeated, NULL, &twice), GES_ERROR_DUPLICATE);
    repeated.type_count = 3;
    assert_int_equal(ges_catalog_create(&repeated, NULL, &twice), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_catalog_create(NULL, NULL, &twice), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_catalog_read(NULL, 1, NULL, NULL, &twice, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_catalog_write(catalog, NULL, NULL), GES_ERROR_ARGUMENT);
    ges_catalog_release(catalog);
}

static void declarations_keep_their_types_and_places(void **state) {
    (void)state;
    assert_rewritten(typed, strlen(typed), typed);
    ges_catalog *read;
    ges_catalog *copy;
    assert_ok(ges_catalog_read(typed, strlen(typed), NULL, NULL, &read, NULL));
    assert_ok(ges_catalog_create(ges_catalog_describe(read), NULL, &copy));
    ges_catalog_release(read);
    const ges_catalog_definition *definition = ges_catalog_describe(copy);
    assert_int_equal(definition->declaration_count, 9);
    assert_string_equal(ges_type_describe(definition->types[0])->fields[1].type, "List");
    const ges_declaration *marks = &definition->declarations[2];
    assert_string_equal(marks->name, "Ring.marks");
    assert_true(marks->line == 5 && marks->column == 11 && marks->result->list_depth == 2);
    const ges_declaration *hit = &definition->declarations[6];
    assert_string_equal(hit->signature, "Hit(ring,_)");
    assert_true(hit->kind == GES_DECLARATION_EVENT && hit->line == 11 && hit->column == 7);
    assert_true(hit->parameters[1].column == 23 && hit->parameters[1].unit == GES_UNIT_SECOND);
    assert_string_equal(hit->tags[1].name, "ice");
    ges_catalog_release(copy);
}

static void an_engine_declares_all_of_it(void **state) {
    (void)state;
    static const struct {
        const char *text;
        ges_status status;
    } cases[] = {{" command  Hit( ring,_ )", GES_OK},
                 {"event Tick()", GES_ERROR_DUPLICATE},
                 {"extension log.write: Text", GES_ERROR_DUPLICATE},
                 {"extension log.read", GES_ERROR_ARGUMENT},
                 {"field Ring.width: Number", GES_ERROR_ARGUMENT},
                 {"field Ring.radius: Text", GES_ERROR_ARGUMENT},
                 {"type Disc", GES_ERROR_ARGUMENT},
                 {NULL, GES_ERROR_ARGUMENT},
                 {"order Hit", GES_ERROR_NAME},
                 {"field Ring.radius", GES_ERROR_NAME}};
    const ges_field fields[] = {{sizeof *fields, "radius", "Number", 0}, {sizeof *fields, "marks", "List", 0}};
    const ges_type_definition ring = {.struct_size = sizeof ring, .name = "Ring", .fields = fields, .field_count = 2};
    ges_type *type;
    assert_ok(ges_type_create(&ring, NULL, &type));
    const ges_extension extensions[] = {{sizeof *extensions, .signature = "world.near(at:Point m, _):List of :Ring"},
                                        {sizeof *extensions, .signature = "log.write : Boolean"},
                                        {sizeof *extensions, .signature = "clock.now()"}};
    for (size_t index = 0; index < GES_COUNT_OF(cases); index++) {
        const ges_declaration lines[] = {{sizeof *lines, .text = "field Ring.radius: Number same"},
                                         {sizeof *lines, .text = "field Ring.marks: List of List of Point meter"},
                                         {sizeof *lines, .text = "event Hit(ring: Ring, _: Number s) with #fire, #ice"},
                                         {sizeof *lines, .text = "event Tick"},
                                         {sizeof *lines, .text = cases[index].text}};
        ges_catalog_definition definition = {
            sizeof definition, (const ges_type *const *)&type, 1, extensions, 3, false, lines, 5};
        ges_catalog *catalog;
        assert_int_equal(ges_catalog_create(&definition, NULL, &catalog), cases[index].status);
        if (catalog != NULL) {
            ges_buffer written = GES_INIT(ges_buffer);
            assert_ok(ges_catalog_write(catalog, ges_buffer_write, &written));
            assert_string_equal(written.data, typed);
            assert_non_null(ges_catalog_find_extension(catalog, "world.near(at,_)"));
            ges_buffer_release(&written);
            ges_catalog_release(catalog);
        }
        // An engine that was built against release 0.1.0 has no declarations, whatever lies behind its struct.
        definition.struct_size = offsetof(ges_catalog_definition, declarations);
        assert_ok(ges_catalog_create(&definition, NULL, &catalog));
        assert_int_equal(ges_catalog_describe(catalog)->declaration_count, 2);
        ges_catalog_release(catalog);
    }
    ges_type_release(type);
}

static void count_call(void *user) {
    ++*(int *)user;
}

static void hooks_run_only_for_a_catalog_that_was_made(void **state) {
    (void)state;
    static const struct {
        const char *signature;
        ges_status status;
    } cases[] = {{"a.c(_, _)", GES_OK},     {" a.b( )", GES_ERROR_DUPLICATE}, {NULL, GES_ERROR_ARGUMENT},
                 {"a .c", GES_ERROR_NAME},  {"a.b.c", GES_ERROR_NAME},        {"a.c(", GES_ERROR_NAME},
                 {"a.c(D)", GES_ERROR_NAME}};
    for (size_t index = 0; index < GES_COUNT_OF(cases); index++) {
        int destroyed = 0;
        // As from a later release, in which the struct has grown.
        const struct {
            ges_extension extension;
            uint64_t addition;
        } table[] = {{{sizeof table[0], "a.b()", NULL, &destroyed, count_call}, 0},
                     {{sizeof table[0], cases[index].signature, NULL, &destroyed, count_call}, 0}};
        const ges_catalog_definition definition = {
            .struct_size = sizeof definition, .extensions = &table[0].extension, .extension_count = 2};
        ges_catalog *catalog;
        assert_int_equal(ges_catalog_create(&definition, NULL, &catalog), cases[index].status);
        assert_int_equal(destroyed, 0);
        ges_catalog_release(catalog);
        assert_int_equal(destroyed, cases[index].status == GES_OK ? 2 : 0);
    }
}

static ges_status read_catalog(ges_heap *heap, void *user) {
    const ges_buffer *text = user;
    ges_catalog *catalog;
    ges_status status = ges_catalog_read(text->data, text->length, NULL, &heap->allocator, &catalog, NULL);
    ges_catalog_release(catalog);
    return status;
}

static void damage_each_byte(ges_buffer *text) {
    for (size_t index = 0; index < text->length; index++) {
        char original = text->data[index];
        for (const char *damage = "\n():,\xFF"; *damage != '\0'; damage++) {
            ges_catalog *catalog;
            ges_diagnostic *error;
            text->data[index] = *damage;
            ges_status status = ges_catalog_read(text->data, text->length, NULL, NULL, &catalog, &error);
            assert_true(status == GES_OK || (status == GES_ERROR_FORMAT && error->location->line != 0));
            ges_diagnostic_release(error);
            ges_catalog_release(catalog);
        }
        text->data[index] = original;
    }
}

static void reading_survives_damage_and_running_out(void **state) {
    (void)state;
    ges_buffer text = GES_INIT(ges_buffer);
    ges_buffer_write(&text, canonical, strlen(canonical));
    damage_each_byte(&text);
    text.length = 0;
    ges_buffer_write(&text, typed, strlen(typed));
    damage_each_byte(&text);
    // Memory comes in chunks, so longer and longer names move the end of one to each request in turn.
    static const char rest[] = ": Text\nconstructor()\nextension a.b(c): Tag\nevent A(b) with #c\n";
    ges_buffer_write(&text, "type Long\nfield a", 17);
    for (size_t stem = text.length; stem < sizeof canonical + 2000; stem += 8) {
        text.length = stem;
        ges_buffer_write(&text, "abcdefgh", 8);
        ges_buffer_write(&text, rest, strlen(rest));
        fail_each_allocation(read_catalog, &text, true);
    }
    ges_buffer_release(&text);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(version_1_still_reads),
                                       cmocka_unit_test(layout_and_line_ends_do_not_matter),
                                       cmocka_unit_test(errors_have_a_place),
                                       cmocka_unit_test(copies_of_type_names_are_bounded),
                                       cmocka_unit_test(lookups_prefer_the_exact_signature),
                                       cmocka_unit_test(declarations_keep_their_types_and_places),
                                       cmocka_unit_test(an_engine_declares_all_of_it),
                                       cmocka_unit_test(hooks_run_only_for_a_catalog_that_was_made),
                                       cmocka_unit_test(reading_survives_damage_and_running_out)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
