// The names of a diagnostic's numbered fields.
#include "base/diagnostic.h"

static const char *name_at(const char *const *names, size_t count, int32_t index) {
    return index >= 0 && (size_t)index < count ? names[index] : NULL;
}

const char *ges_phase_name(ges_phase phase) {
    static const char *const names[] = {NULL, "parse", "validate", "compile", "decode", "link", "runtime", "analysis"};
    return name_at(names, GES_COUNT_OF(names), phase);
}

const char *ges_symbol_kind_name(ges_symbol_kind kind) {
    static const char *const names[] = {"unknown", "type",    "predicate", "function",
                                        "handler", "message", "variable",  "globalDefinition"};
    return name_at(names, GES_COUNT_OF(names), kind);
}

const char *ges_format_error_code(ges_format_error error) {
    static const char *const codes[] = {
        [GES_FORMAT_INVALID_MAGIC] = "decode.invalidMagic",
        [GES_FORMAT_UNSUPPORTED_FORMAT_VERSION] = "decode.unsupportedFormatVersion",
        [GES_FORMAT_INVALID_HEADER_FLAGS] = "decode.invalidHeaderFlags",
        [GES_FORMAT_INVALID_HEADER_SIZE] = "decode.invalidHeaderSize",
        [GES_FORMAT_FILE_SIZE_MISMATCH] = "decode.fileSizeMismatch",
        [GES_FORMAT_FILE_TOO_LARGE] = "decode.fileTooLarge",
        [GES_FORMAT_TOO_MANY_SECTIONS] = "decode.tooManySections",
        [GES_FORMAT_TRUNCATED_SECTION_HEADER] = "decode.truncatedSectionHeader",
        [GES_FORMAT_TRUNCATED_SECTION_PAYLOAD] = "decode.truncatedSectionPayload",
        [GES_FORMAT_SECTION_TOO_LARGE] = "decode.sectionTooLarge",
        [GES_FORMAT_INVALID_SECTION_TYPE] = "decode.invalidSectionType",
        [GES_FORMAT_INVALID_SECTION_FLAGS] = "decode.invalidSectionFlags",
        [GES_FORMAT_INVALID_SECTION_RESERVED] = "decode.invalidSectionReserved",
        [GES_FORMAT_UNSUPPORTED_SECTION_VERSION] = "decode.unsupportedSectionVersion",
        [GES_FORMAT_UNSUPPORTED_COMPRESSION] = "decode.unsupportedCompression",
        [GES_FORMAT_MISSING_REQUIRED_SECTION] = "decode.missingRequiredSection",
        [GES_FORMAT_DUPLICATE_SECTION] = "decode.duplicateSection",
        [GES_FORMAT_UNKNOWN_REQUIRED_SECTION] = "decode.unknownRequiredSection",
        [GES_FORMAT_INVALID_PAYLOAD_LENGTH] = "decode.invalidPayloadLength",
        [GES_FORMAT_INVALID_UTF8] = "decode.invalidUtf8",
        [GES_FORMAT_TOO_MANY_ENTRIES] = "decode.tooManyEntries",
        [GES_FORMAT_INVALID_STRING_INDEX] = "decode.invalidStringIndex",
        [GES_FORMAT_INVALID_LIST_INDEX] = "decode.invalidListIndex",
        [GES_FORMAT_INVALID_BINDING_KIND] = "decode.invalidBindingKind",
        [GES_FORMAT_DUPLICATE_BINDING_ID] = "decode.duplicateBindingId",
        [GES_FORMAT_INVALID_ENTRY_ADDRESS] = "decode.invalidEntryAddress",
        [GES_FORMAT_INVALID_OPCODE] = "decode.invalidOpcode",
        [GES_FORMAT_INVALID_OPERAND] = "decode.invalidOperand",
        [GES_FORMAT_INVALID_JUMP_ADDRESS] = "decode.invalidJumpAddress",
        [GES_FORMAT_INVALID_CALL_ADDRESS] = "decode.invalidCallAddress",
        [GES_FORMAT_CYCLIC_CALL_GRAPH] = "decode.cyclicCallGraph",
        [GES_FORMAT_INVALID_RESOURCE_METADATA] = "decode.invalidResourceMetadata",
        [GES_FORMAT_INVALID_DEBUG_SYMBOL] = "decode.invalidDebugSymbol",
        [GES_FORMAT_INVALID_SOURCE_MAP] = "decode.invalidSourceMap",
        [GES_FORMAT_INVALID_SOURCE_ARCHIVE] = "decode.invalidSourceArchive",
        [GES_FORMAT_SOURCE_METADATA_MISMATCH] = "decode.sourceMetadataMismatch",
        [GES_FORMAT_READER_LIMIT_EXCEEDED] = "decode.readerLimitExceeded",
        [GES_FORMAT_INVALID_PROGRAM] = "decode.invalidProgram",
    };
    return name_at(codes, GES_COUNT_OF(codes), error);
}
