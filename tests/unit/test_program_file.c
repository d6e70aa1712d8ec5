// Reading and writing: framing, limits, retention, views and failed allocations.
#include "base/sha256.h"
#include "support/counting_allocator.h"
#include "support/sample_program.h"
#include "support/seeded.h"

static ges_buffer full_file(void) {
    sample program;
    sample_start_full(&program);
    return encoded(&program.image);
}

static size_t section_at(const ges_buffer *file, unsigned type) {
    const uint8_t *bytes = (const uint8_t *)file->data;
    size_t at = GES_FILE_HEADER_SIZE;
    while (ges_get_little(bytes + at, 2) != type) {
        at += GES_SECTION_HEADER_SIZE + (size_t)ges_get_little(bytes + at + 8, 4);
    }
    return at;
}

static void patch(ges_buffer *file, size_t at, uint64_t value, size_t size) {
    for (size_t index = 0; index < size; index++) {
        file->data[at + index] = (char)(value >> (8 * index));
    }
}

static void assert_reason(const void *bytes, size_t size, ges_format_error error, const char *reason) {
    ges_diagnostic *refusal = refused_bytes(bytes, size, NULL, error);
    assert_mentions(refusal->message, reason);
    ges_diagnostic_release(refusal);
}

static void says_what_is_wrong_with_a_whole_file(void **state) {
    (void)state;
    ges_buffer file = full_file();
    assert_reason(NULL, 0, GES_FORMAT_INVALID_MAGIC, "empty");
    assert_reason(SAMPLE_SOURCE, strlen(SAMPLE_SOURCE), GES_FORMAT_INVALID_MAGIC, "source text");
    assert_reason("\x89PNG\r\n\x1A", 7, GES_FORMAT_INVALID_MAGIC, "'GESB'");
    assert_reason(file.data, file.length + 1, GES_FORMAT_FILE_SIZE_MISMATCH, "past its end");
    for (size_t size = 1; size < file.length; size++) {
        assert_reason(file.data, size,
                      size < GES_FILE_HEADER_SIZE ? GES_FORMAT_INVALID_HEADER_SIZE : GES_FORMAT_FILE_SIZE_MISMATCH,
                      "truncated");
    }
    patch(&file, 12, GES_FILE_HEADER_SIZE + 5, 4);
    assert_reason(file.data, GES_FILE_HEADER_SIZE + 5, GES_FORMAT_TRUNCATED_SECTION_HEADER, "truncated");
    patch(&file, 12, GES_FILE_HEADER_SIZE, 4);
    assert_reason(file.data, GES_FILE_HEADER_SIZE, GES_FORMAT_MISSING_REQUIRED_SECTION, "no metadata section");
    patch(&file, 4, 2, 2);
    assert_reason(file.data, file.length, GES_FORMAT_UNSUPPORTED_FORMAT_VERSION, "newer");
    ges_buffer_release(&file);
}

static void locates_each_bad_field(void **state) {
    (void)state;
    // Offsets count from the section's header, or for section 0 from the start of the file.
    static const struct {
        unsigned section;
        size_t at;
        size_t size;
        uint32_t value;
        ges_format_error error;
        size_t found_at;
    } cases[] = {{0, 6, 2, 1, GES_FORMAT_INVALID_HEADER_FLAGS, 6},
                 {0, 8, 4, 20, GES_FORMAT_INVALID_HEADER_SIZE, 8},
                 {0x8001, 0, 2, 0, GES_FORMAT_INVALID_SECTION_TYPE, 0},
                 {0x8001, 0, 2, 0xFFFF, GES_FORMAT_INVALID_SECTION_TYPE, 0},
                 {0x8001, 0, 2, GES_SECTION_CODE, GES_FORMAT_DUPLICATE_SECTION, 0},
                 {0x8001, 2, 2, 2, GES_FORMAT_INVALID_SECTION_FLAGS, 2},
                 {0x8001, 2, 2, 1, GES_FORMAT_UNKNOWN_REQUIRED_SECTION, 0},
                 {0x8001, 6, 2, 1, GES_FORMAT_INVALID_SECTION_RESERVED, 6},
                 {0x8001, 8, 4, 4, GES_FORMAT_TRUNCATED_SECTION_PAYLOAD, 8},
                 {0x8001, 8, 4, UINT32_MAX, GES_FORMAT_SECTION_TOO_LARGE, 8},
                 {GES_SECTION_CODE, 2, 2, 0, GES_FORMAT_INVALID_SECTION_FLAGS, 2},
                 {GES_SECTION_SOURCE_MAP, 2, 2, 1, GES_FORMAT_INVALID_SECTION_FLAGS, 2},
                 {GES_SECTION_CODE, 2, 2, 0x11, GES_FORMAT_UNSUPPORTED_COMPRESSION, 2},
                 {GES_SECTION_CODE, 4, 2, 2, GES_FORMAT_UNSUPPORTED_SECTION_VERSION, 4},
                 {GES_SECTION_CODE, 12, 4, 0x10000, GES_FORMAT_TOO_MANY_ENTRIES, 12},
                 {GES_SECTION_CODE, 12, 4, 0xFFFF, GES_FORMAT_INVALID_PAYLOAD_LENGTH, 16},
                 {GES_SECTION_CODE, 12, 4, 1, GES_FORMAT_INVALID_PAYLOAD_LENGTH, 32},
                 {GES_SECTION_METADATA, 18, 2, 1, GES_FORMAT_INVALID_SECTION_RESERVED, 18},
                 {GES_SECTION_BINDINGS, 17, 1, 2, GES_FORMAT_INVALID_SECTION_FLAGS, 17},
                 {GES_SECTION_BINDINGS, 34, 2, 1, GES_FORMAT_INVALID_SECTION_RESERVED, 34},
                 {GES_SECTION_STRINGS, 16, 4, UINT32_MAX, GES_FORMAT_INVALID_PAYLOAD_LENGTH, 20},
                 {GES_SECTION_STRINGS, 22, 3, 0x80A0ED, GES_FORMAT_INVALID_UTF8, 22},
                 {GES_SECTION_LISTS, 16, 4, 0x80000000, GES_FORMAT_INVALID_PAYLOAD_LENGTH, 20},
                 {GES_SECTION_DEBUG_SYMBOLS, 38, 4, 2, GES_FORMAT_INVALID_DEBUG_SYMBOL, 38}};
    for (size_t index = 0; index < GES_COUNT_OF(cases); index++) {
        ges_buffer file = full_file();
        size_t start = cases[index].section != 0 ? section_at(&file, cases[index].section) : 0;
        patch(&file, start + cases[index].at, cases[index].value, cases[index].size);
        ges_diagnostic *refusal = refused_bytes(file.data, file.length, NULL, cases[index].error);
        assert_int_equal(refusal->byte_offset, start + cases[index].found_at);
        ges_diagnostic_release(refusal);
        ges_buffer_release(&file);
    }
}

static void each_limit_is_exact(void **state) {
    (void)state;
    ges_buffer file = full_file();
    ges_read_options options = ges_default_read_options();
    const struct {
        uint64_t *limit;
        uint64_t needed;
        ges_format_error error;
    } cases[] = {{&options.max_file_bytes, file.length, GES_FORMAT_FILE_TOO_LARGE},
                 {&options.max_sections, 10, GES_FORMAT_TOO_MANY_SECTIONS},
                 {&options.max_source_archive_bytes, 24 + strlen(SAMPLE_SOURCE), GES_FORMAT_READER_LIMIT_EXCEEDED},
                 {&options.max_opaque_bytes, 3, GES_FORMAT_READER_LIMIT_EXCEEDED},
                 {&options.max_instructions, AT_BODY + 3, GES_FORMAT_TOO_MANY_ENTRIES},
                 {&options.max_bindings, SAMPLE_BINDINGS, GES_FORMAT_TOO_MANY_ENTRIES},
                 {&options.max_strings, SAMPLE_STRINGS, GES_FORMAT_TOO_MANY_ENTRIES},
                 {&options.max_lists, SAMPLE_LISTS, GES_FORMAT_TOO_MANY_ENTRIES}};
    for (size_t index = 0; index < GES_COUNT_OF(cases); index++) {
        *cases[index].limit = cases[index].needed - 1;
        ges_diagnostic_release(refused_bytes(file.data, file.length, &options, cases[index].error));
        *cases[index].limit = cases[index].needed;
        ges_program *program = NULL;
        assert_ok(ges_program_read(file.data, file.length, &options, &program, NULL));
        ges_program_release(program);
    }
    ges_buffer_release(&file);
}

/// The counts, flags and hash of a file read in one mode.
static ges_program_info retained(const ges_buffer *file, ges_retention retention) {
    ges_read_options options = ges_default_read_options();
    options.retention = retention;
    ges_program *program = NULL;
    ges_program_info info = GES_INIT(ges_program_info);
    assert_ok(ges_program_read(file->data, file->length, &options, &program, NULL));
    assert_ok(ges_program_describe(program, &info));
    ges_program_release(program);
    return info;
}

static void retention_decides_what_is_kept_but_not_the_hash(void **state) {
    (void)state;
    ges_buffer file = full_file();
    uint8_t hash[GES_SHA256_SIZE];
    ges_sha256(file.data + GES_FILE_HEADER_SIZE, section_at(&file, GES_SECTION_DEBUG_SYMBOLS) - GES_FILE_HEADER_SIZE,
               hash);
    for (ges_retention retention = GES_RETAIN_ALL; retention <= GES_RETAIN_RUNTIME; retention++) {
        ges_program_info info = retained(&file, retention);
        assert_memory_equal(info.content_hash, hash, sizeof hash);
        assert_int_equal(info.opaque_section_count, retention == GES_RETAIN_ALL);
        assert_int_equal(info.has_debug_symbols + info.has_source_map + info.has_source_archive +
                             (info.compiler_id.length != 0),
                         retention != GES_RETAIN_RUNTIME ? 4 : 0);
    }
    // A known optional section in a form that we cannot read is treated like an unknown one.
    patch(&file, section_at(&file, GES_SECTION_DEBUG_SYMBOLS) + 4, 2, 2);
    patch(&file, section_at(&file, GES_SECTION_SOURCE_ARCHIVE) + 2, 0x10, 2);
    assert_int_equal(retained(&file, GES_RETAIN_ALL).opaque_section_count, 3);
    ges_program_info known = retained(&file, GES_RETAIN_KNOWN);
    assert_true(known.has_source_map && !known.has_debug_symbols && !known.has_source_archive);
    assert_int_equal(known.opaque_section_count, 0);
    ges_buffer_release(&file);
}

static void sections_are_rewritten_in_canonical_order(void **state) {
    (void)state;
    ges_buffer file = full_file();
    ges_buffer moved = GES_INIT(ges_buffer);
    size_t cut = section_at(&file, GES_SECTION_CODE);
    ges_buffer_write(&moved, file.data, GES_FILE_HEADER_SIZE);
    ges_buffer_write(&moved, file.data + cut, file.length - cut);
    ges_buffer_write(&moved, file.data + GES_FILE_HEADER_SIZE, cut - GES_FILE_HEADER_SIZE);
    ges_program *program = NULL;
    assert_ok(ges_program_read(moved.data, moved.length, NULL, &program, NULL));
    assert_int_equal(ges_program_encoded_size(program), file.length);

    size_t written = 1;
    moved.data[0] = 'x';
    assert_int_equal(ges_program_encode(program, moved.data, file.length - 1, &written), GES_ERROR_CAPACITY);
    assert_true(written == 0 && moved.data[0] == 'x');
    assert_ok(ges_program_encode(program, moved.data, file.length, &written));
    assert_int_equal(written, file.length);
    assert_memory_equal(moved.data, file.data, file.length);
    assert_int_equal(ges_program_write(program, write_nowhere, NULL), GES_ERROR_WRITE);
    ges_program_release(program);
    ges_buffer_release(&moved);
    ges_buffer_release(&file);
}

/// Whatever survives a few changed bytes must write, read back and dump to the same bytes.
static void damaged_files_are_refused_or_round_trip(void **state) {
    (void)state;
    ges_generator random = seeded(7);
    size_t survivors = 0;
    for (int round = 0; round < 5000; round++) {
        ges_buffer file = full_file();
        for (int64_t change = ges_generator_integer(&random, 1, 3); change > 0; change--) {
            size_t at = (size_t)ges_generator_integer(&random, 0, (int64_t)file.length - 1);
            patch(&file, at, (uint64_t)ges_generator_integer(&random, 0, round % 2 != 0 ? 12 : 255), 1);
        }
        ges_program *first = NULL;
        ges_status status = ges_program_read(file.data, file.length, NULL, &first, NULL);
        assert_int_equal(status, first != NULL ? GES_OK : GES_ERROR_FORMAT);
        if (first != NULL) {
            ges_program *second = accepted(&first->image);
            ges_buffer again = GES_INIT(ges_buffer);
            file.length = 0;
            assert_ok(ges_program_write(first, ges_buffer_write, &file));
            assert_int_equal(file.length, ges_program_encoded_size(first));
            assert_ok(ges_program_dump(first, 0, ges_buffer_write, &file));
            assert_ok(ges_program_write(second, ges_buffer_write, &again));
            assert_ok(ges_program_dump(second, 0, ges_buffer_write, &again));
            assert_int_equal(file.length, again.length);
            assert_memory_equal(file.data, again.data, file.length);
            ges_buffer_release(&again);
            ges_program_release(second);
            ges_program_release(first);
            survivors++;
        }
        ges_buffer_release(&file);
    }
    assert_true(survivors > 200);
}

static void views_show_each_table(void **state) {
    (void)state;
    sample source;
    sample_start_full(&source);
    ges_program *first_owner = accepted(&source.image);
    ges_program *program = ges_program_keep(first_owner);
    ges_program_release(first_owner);

    ges_program_info info = GES_INIT(ges_program_info);
    assert_ok(ges_program_describe(program, &info));
    assert_string_equal(info.module_name, "sample");
    assert_string_equal(info.compiler_id.data, "test");
    assert_true(info.program_version == UINT64_MAX && info.required_registers == 10 && info.required_call_depth == 2);

    ges_text text;
    assert_ok(ges_program_string(program, S_DONE, &text));
    assert_string_equal(text.data, "Done");
    assert_int_equal(ges_program_string(program, info.string_count, &text), GES_ERROR_ARGUMENT);
    assert_null(text.data);
    ges_index_list list;
    assert_ok(ges_program_list(program, L_SHAPE, &list));
    assert_true(list.count == 2 && list.items[0] == S_DONE);
    assert_ok(ges_program_list(program, GES_NO_INDEX, &list));
    assert_int_equal(list.count, 0);
    assert_int_equal(ges_program_list(program, info.list_count, &list), GES_ERROR_ARGUMENT);
    ges_instruction instruction;
    assert_ok(ges_program_instruction(program, AT_BODY + 1, &instruction));
    assert_string_equal(ges_opcode_name(instruction.opcode), "Add");

    ges_binding binding = GES_INIT(ges_binding);
    assert_ok(ges_program_binding(program, B_ITEM, &binding));
    assert_true(binding.struct_size == sizeof binding && binding.kind == GES_BINDING_RECORD &&
                binding.entry == AT_ITEM);
    ges_debug_symbol symbol = GES_INIT(ges_debug_symbol);
    assert_ok(ges_program_symbol(program, 2, &symbol));
    assert_string_equal(symbol.name.data, "value");
    assert_int_equal(program->image.symbol_name_count, 2);
    ges_mapped_source mapped = GES_INIT(ges_mapped_source);
    assert_ok(ges_program_mapped_source(program, 0, &mapped));
    assert_true(mapped.line_count == 4 && mapped.line_starts[1] == 19);
    ges_mapping mapping = GES_INIT(ges_mapping);
    assert_ok(ges_program_mapping(program, 1, &mapping));
    assert_int_equal(mapping.source_start, 29);
    ges_archived_source archived = GES_INIT(ges_archived_source);
    assert_ok(ges_program_archived_source(program, 0, &archived));
    assert_string_equal(archived.text.data, SAMPLE_SOURCE);
    ges_opaque_section opaque = GES_INIT(ges_opaque_section);
    assert_ok(ges_program_opaque_section(program, 0, &opaque));
    assert_true(opaque.type == 0x8001 && opaque.version == 7 && opaque.ordinal == 9 && opaque.size == 3);
    assert_int_equal(ges_program_opaque_section(program, 1, &opaque), GES_ERROR_ARGUMENT);
    ges_program_release(program);
}

static void lookups_find_routines_bindings_and_places(void **state) {
    (void)state;
    sample source;
    sample_start_full(&source);
    ges_program *program = accepted(&source.image);
    assert_int_equal(ges_program_routine_at(program, AT_ITEM + 1), 1);
    assert_int_equal(ges_program_routine_at(program, AT_BODY + 3), program->routine_count);
    assert_ptr_equal(ges_program_find_binding(program, GES_BINDING_RECORD, 0), &program->image.bindings[B_ITEM]);
    assert_null(ges_program_find_binding(program, GES_BINDING_RECORD, 1));
    assert_null(ges_program_find_binding(program, GES_BINDING_RECORD, GES_NO_INDEX));
    assert_ptr_equal(ges_program_find_record(program, GES_LITERAL("Item")), &program->image.bindings[B_ITEM]);
    assert_null(ges_program_find_record(program, GES_LITERAL("Done")));
    assert_null(ges_program_find_record(program, GES_LITERAL("Unit")));

    ges_location place = GES_INIT(ges_location);
    assert_ok(ges_program_locate(program, AT_BODY, &place));
    assert_string_equal(place.source_name, "game.ges");
    assert_string_equal(place.routine, "Start");
    assert_true(place.line == 2 && place.column == 11 && place.end_line == 2 && place.end_column == 14);
    assert_true(ges_text_is(place.line_text, "\tlet a be '\xC3\xA9' + value"));
    assert_ok(ges_program_locate(program, AT_START, &place));
    assert_true(place.end_line == 3 && place.end_column == 2 && ges_text_is(place.line_text, "on Start(value) {"));
    assert_ok(ges_program_locate(program, AT_BODY + 1, &place));
    assert_true(place.line != 0 && place.source_id == 0 && place.address == AT_BODY + 1);
    assert_int_equal(ges_program_locate(program, AT_BODY + 3, &place), GES_ERROR_ARGUMENT);
    ges_program_release(program);

    source.image.has_source_archive = false;
    program = accepted(&source.image);
    assert_ok(ges_program_locate(program, AT_BODY, &place));
    assert_true(place.line == 2 && place.end_column == 15 && place.line_text.data == NULL);
    ges_program_release(program);
}

static void misuse_is_an_error(void **state) {
    (void)state;
    ges_buffer file = full_file();
    ges_program *program = NULL;
    ges_read_options options = ges_default_read_options();
    assert_int_equal(ges_program_read(file.data, file.length, NULL, NULL, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_program_read(NULL, 1, NULL, &program, NULL), GES_ERROR_ARGUMENT);
    options.retention = 3;
    assert_int_equal(ges_program_read(file.data, file.length, &options, &program, NULL), GES_ERROR_ARGUMENT);
    ges_read_options_init(&options, sizeof options - 8);
    assert_int_equal(ges_program_read(file.data, file.length, &options, &program, NULL), GES_ERROR_ARGUMENT);

    ges_program_info info = GES_INIT(ges_program_info);
    ges_binding binding = {.struct_size = 4};
    assert_int_equal(ges_program_describe(NULL, &info), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_program_validate(NULL, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_program_write(NULL, write_nowhere, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_program_encode(NULL, NULL, 0, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_program_encoded_size(NULL), 0);
    assert_null(ges_program_keep(NULL));
    ges_program_release(NULL);
    assert_ok(ges_program_read(file.data, file.length, NULL, &program, NULL));
    assert_int_equal(ges_program_binding(program, 0, &binding), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_program_string(program, 0, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_program_locate(program, 0, NULL), GES_ERROR_ARGUMENT);
    assert_int_equal(ges_program_dump(program, 2, write_nowhere, NULL), GES_ERROR_ARGUMENT);
    ges_program_release(program);
    ges_buffer_release(&file);
}

/// Encodes, reads, validates and dumps, as far as memory lasts.
static ges_status use_fully(const ges_image *image, const ges_allocator *allocator) {
    ges_buffer file = GES_INIT(ges_buffer);
    ges_read_options options = ges_default_read_options();
    options.allocator = allocator;
    ges_program *program = NULL;
    ges_diagnostic *error = NULL;
    ges_status status = ges_image_encode(image, allocator, ges_buffer_write, &file);
    status = status == GES_OK ? ges_program_read(file.data, file.length, &options, &program, &error) : status;
    status = status == GES_OK ? ges_program_validate(program, &error) : status;
    status = status == GES_OK ? ges_program_dump(program, 0, ges_buffer_write, &file) : status;
    assert_int_equal(error != NULL, status == GES_ERROR_FORMAT);
    ges_diagnostic_release(error);
    ges_program_release(program);
    ges_buffer_release(&file);
    return status;
}

static void survives_each_failed_allocation(void **state) {
    (void)state;
    // Arenas allocate in chunks, so tables of many sizes are needed for the failure to fall on each request.
    for (size_t padding = 0; padding < 120; padding++) {
        sample program;
        sample_start_full(&program);
        program.code[AT_BODY] = (ges_instruction)OP(LIST_BUILDER_CREATE, 3, 0, 0);
        ges_text strings[SAMPLE_STRINGS + 120];
        ges_instruction code[AT_BODY + 3 + 360] = {0};
        for (size_t index = 0; index < GES_COUNT_OF(strings); index++) {
            strings[index] = program.strings[index < SAMPLE_STRINGS ? index : S_PROSE];
        }
        memcpy(code, program.code, sizeof program.code);
        program.image.strings = strings;
        program.image.string_count += padding % 7 * padding / 7;
        program.image.code = code;
        program.image.instruction_count += 3 * padding;
        bool valid = padding % 10 != 0;
        program.image.compiler_version.length = valid;
        counting_allocator counter = {.failed = true};
        for (size_t attempt = 1; counter.failed; attempt++) {
            counting_allocator_start(&counter, attempt);
            ges_status status = use_fully(&program.image, &counter.allocator);
            assert_int_equal(status, counter.failed ? GES_ERROR_MEMORY : (valid ? GES_OK : GES_ERROR_FORMAT));
            assert_int_equal(counter.live_bytes, 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(says_what_is_wrong_with_a_whole_file),
        cmocka_unit_test(locates_each_bad_field),
        cmocka_unit_test(each_limit_is_exact),
        cmocka_unit_test(retention_decides_what_is_kept_but_not_the_hash),
        cmocka_unit_test(sections_are_rewritten_in_canonical_order),
        cmocka_unit_test(damaged_files_are_refused_or_round_trip),
        cmocka_unit_test(views_show_each_table),
        cmocka_unit_test(lookups_find_routines_bindings_and_places),
        cmocka_unit_test(misuse_is_an_error),
        cmocka_unit_test(survives_each_failed_allocation),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
