#include "support/sample_program.h"

#include "base/sha256.h"

#define LIST(...) \
    { (const uint16_t[]){__VA_ARGS__}, sizeof((uint16_t[]){__VA_ARGS__}) / sizeof(uint16_t) }

static const ges_index_list lists[SAMPLE_LISTS] = {
    {NULL, 0},     LIST(S_VALUE), LIST(S_BLANK),         LIST(S_BLANK, S_BLANK),
    LIST(0),       LIST(0, 1),    LIST(S_DONE, S_VALUE), LIST(S_VALUE, S_VALUE_AGAIN),
    LIST(S_PROSE), LIST(500)};

static ges_binding binding(ges_binding_kind kind, uint16_t name, uint16_t arguments, uint16_t entry) {
    return (ges_binding){.kind = kind,
                         .name = name,
                         .arguments = arguments,
                         .required_tags = L_EMPTY,
                         .excluded_tags = GES_NO_INDEX,
                         .entry = entry};
}

void sample_start(sample *program, const ges_instruction *body, size_t count) {
    static const char *const strings[SAMPLE_STRINGS] = {"sample", "Start", "value",       "_",         "twice",
                                                        "Item",   "ready", "Done",        "game.roll", "Unit",
                                                        "range",  "value", "say \"hi\\\""};
    *program = (sample){.bindings = {binding(GES_BINDING_MESSAGE_HANDLER, S_START, L_VALUE, AT_START),
                                     binding(GES_BINDING_FUNCTION, S_TWICE, L_BLANK, AT_TWICE),
                                     binding(GES_BINDING_RECORD, S_ITEM, L_VALUE, AT_ITEM),
                                     binding(GES_BINDING_PREDICATE, S_READY, L_VALUE, AT_READY),
                                     binding(GES_BINDING_OUTBOUND_MESSAGE, S_DONE, L_VALUE, GES_NO_INDEX),
                                     binding(GES_BINDING_EXTENSION_CALL, S_EXTENSION, L_BLANK, GES_NO_INDEX),
                                     binding(GES_BINDING_EXTERNAL_TYPE, S_UNIT, L_VALUE, GES_NO_INDEX)},
                        .code = {OP(REGISTER_LOCALS, 0, 0, 0), OP(RETURN_VALUE, 0, 0, 0), OP(REGISTER_LOCALS, 0, 0, 0),
                                 OP(RETURN_VALUE, 0, 0, 0), OP(REGISTER_LOCALS, 0, 0, 0), OP(RETURN_VALUE, 0, 0, 0),
                                 OP(REGISTER_LOCALS, 0, 3, 0)}};
    for (size_t index = 0; index < SAMPLE_STRINGS; index++) {
        program->strings[index] = ges_text_from(strings[index]);
    }
    memcpy(program->lists, lists, sizeof lists);
    assert_true(AT_BODY + count < GES_COUNT_OF(program->code));
    for (size_t index = 0; index < count; index++) {
        program->code[AT_BODY + index] = body[index];
    }
    program->code[AT_BODY + count].opcode = GES_OP_RETURN_VOID;
    program->image = (ges_image){.module_name = S_MODULE,
                                 .required_registers = program->bindings[B_START].required_registers = 10,
                                 .required_call_depth = program->bindings[B_START].required_call_depth = 2,
                                 .strings = program->strings,
                                 .string_count = SAMPLE_STRINGS,
                                 .lists = program->lists,
                                 .list_count = SAMPLE_LISTS,
                                 .bindings = program->bindings,
                                 .binding_count = SAMPLE_BINDINGS,
                                 .code = program->code,
                                 .instruction_count = AT_BODY + count + 1,
                                 .symbols = program->symbols,
                                 .mapped_sources = program->mapped,
                                 .mappings = program->mappings,
                                 .archived_sources = program->archived,
                                 .opaque_sections = program->opaque};
}

void sample_start_full(sample *program) {
    sample_start(program, CODE(OP(LOAD_TEXT, 2, S_PROSE, 0), OP(ADD, 1, 2, 0)));
    ges_text name = GES_LITERAL("game.ges");
    ges_text text = GES_LITERAL(SAMPLE_SOURCE);
    program->symbols[0] = (ges_debug_symbol){0, GES_DEBUG_PARAMETER, GES_LITERAL("value"), 0, AT_START, 4};
    program->symbols[1] = (ges_debug_symbol){0, GES_DEBUG_LOCAL, GES_LITERAL("a"), 1, AT_START, 4};
    program->symbols[2] = (ges_debug_symbol){0, GES_DEBUG_PARAMETER, program->strings[S_VALUE], 0, AT_ITEM, 2};
    memcpy(program->line_starts, (uint32_t[]){0, 19, 42, 44}, sizeof program->line_starts);
    program->mapped[0] = (ges_mapped_source){
        .byte_length = (uint32_t)text.length, .name = name, .line_starts = program->line_starts, .line_count = 4};
    ges_sha256(text.data, text.length, program->mapped[0].sha256);
    program->mappings[0] = (ges_mapping){.code_start = AT_START, .code_length = 1, .source_length = 43};
    program->mappings[1] =
        (ges_mapping){.code_start = AT_BODY, .code_length = 1, .source_start = 29, .source_length = 4};
    program->archived[0] = (ges_archived_source){.name = name, .text = text};
    program->opaque[0] =
        (ges_opaque_section){.type = 0x8001, .version = 7, .payload = (const uint8_t *)"own", .size = 3};

    ges_image *image = &program->image;
    image->program_version = UINT64_MAX;
    image->has_debug_symbols = image->has_source_map = image->has_source_archive = true;
    image->symbol_count = 3;
    image->mapping_count = 2;
    image->mapped_source_count = image->archived_source_count = image->opaque_section_count = 1;
    image->compiler_id = GES_LITERAL("test");
    image->compiler_version = GES_LITERAL("1");
}

ges_buffer encoded(const ges_image *image) {
    ges_buffer file = GES_INIT(ges_buffer);
    assert_ok(ges_image_encode(image, NULL, ges_buffer_write, &file));
    return file;
}

ges_program *accepted(const ges_image *image) {
    ges_buffer file = encoded(image);
    ges_program *program = NULL;
    ges_diagnostic *error = NULL;
    ges_status status = ges_program_read(file.data, file.length, NULL, &program, &error);
    assert_string_equal(error != NULL ? error->message : "", "");
    assert_ok(status);
    ges_buffer_release(&file);
    return program;
}

ges_diagnostic *refused_bytes(const void *bytes, size_t size, const ges_read_options *options, ges_format_error error) {
    ges_program *program = NULL;
    ges_diagnostic *refusal = NULL;
    ges_status status = ges_program_read(bytes, size, options, &program, &refusal);
    if (refusal == NULL || refusal->format_error != error) {
        fail_msg("Expected %s, but: %s", ges_format_error_code(error), refusal != NULL ? refusal->message : "valid");
        return NULL;
    }
    assert_int_equal(status, GES_ERROR_FORMAT);
    assert_null(program);
    assert_int_equal(refusal->phase, GES_PHASE_DECODE);
    assert_string_equal(refusal->code, ges_format_error_code(error));
    return refusal;
}

void assert_refused(const ges_image *image, ges_format_error error, int64_t section_type, int64_t entry_index) {
    ges_buffer file = encoded(image);
    ges_diagnostic *refusal = refused_bytes(file.data, file.length, NULL, error);
    if (refusal->section_type != section_type || refusal->entry_index != entry_index) {
        fail_msg("Expected entry %d of section %d, not %d of %d: %s", (int)entry_index, (int)section_type,
                 (int)refusal->entry_index, (int)refusal->section_type, refusal->message);
    }
    ges_diagnostic_release(refusal);
    ges_buffer_release(&file);
}

void assert_mentions(const char *text, const char *part) {
    if (strstr(text, part) == NULL) {
        fail_msg("Expected [%s] in [%s]", part, text);
    }
}

bool write_nowhere(void *user, const void *bytes, size_t length) {
    (void)user;
    (void)bytes;
    (void)length;
    return false;
}
