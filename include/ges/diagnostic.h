/// Structured errors from the compiler, the readers, the linker and running scripts.
#ifndef GES_DIAGNOSTIC_H
#define GES_DIAGNOSTIC_H

#include "ges/base.h"

GES_BEGIN_DECLARATIONS

/// The stage that found an error. It is also the prefix of the built-in codes.
typedef int32_t ges_phase;
enum {
    GES_PHASE_PARSE = 1,
    GES_PHASE_VALIDATE = 2,
    GES_PHASE_COMPILE = 3,
    GES_PHASE_DECODE = 4,
    GES_PHASE_LINK = 5,
    GES_PHASE_RUNTIME = 6,
    GES_PHASE_ANALYSIS = 7
};

/// What a diagnostic's symbol names.
typedef int32_t ges_symbol_kind;
enum {
    GES_SYMBOL_UNKNOWN = 0,
    GES_SYMBOL_TYPE = 1,
    GES_SYMBOL_PREDICATE = 2,
    GES_SYMBOL_FUNCTION = 3,
    GES_SYMBOL_HANDLER = 4,
    GES_SYMBOL_MESSAGE = 5,
    GES_SYMBOL_VARIABLE = 6,
    GES_SYMBOL_GLOBAL_DEFINITION = 7
};

/// Why a `.gesb` file was refused. The numbers are those of the format's specification.
typedef int32_t ges_format_error;
enum {
    GES_FORMAT_OK = 0,
    GES_FORMAT_INVALID_MAGIC = 1,
    GES_FORMAT_UNSUPPORTED_FORMAT_VERSION = 2,
    GES_FORMAT_INVALID_HEADER_FLAGS = 3,
    GES_FORMAT_INVALID_HEADER_SIZE = 4,
    GES_FORMAT_FILE_SIZE_MISMATCH = 5,
    GES_FORMAT_FILE_TOO_LARGE = 6,
    GES_FORMAT_TOO_MANY_SECTIONS = 7,
    GES_FORMAT_TRUNCATED_SECTION_HEADER = 8,
    GES_FORMAT_TRUNCATED_SECTION_PAYLOAD = 9,
    GES_FORMAT_SECTION_TOO_LARGE = 10,
    GES_FORMAT_INVALID_SECTION_TYPE = 11,
    GES_FORMAT_INVALID_SECTION_FLAGS = 12,
    GES_FORMAT_INVALID_SECTION_RESERVED = 13,
    GES_FORMAT_UNSUPPORTED_SECTION_VERSION = 14,
    GES_FORMAT_UNSUPPORTED_COMPRESSION = 15,
    GES_FORMAT_MISSING_REQUIRED_SECTION = 16,
    GES_FORMAT_DUPLICATE_SECTION = 17,
    GES_FORMAT_UNKNOWN_REQUIRED_SECTION = 18,
    GES_FORMAT_INVALID_PAYLOAD_LENGTH = 19,
    GES_FORMAT_INVALID_UTF8 = 20,
    GES_FORMAT_TOO_MANY_ENTRIES = 21,
    GES_FORMAT_INVALID_STRING_INDEX = 22,
    GES_FORMAT_INVALID_LIST_INDEX = 23,
    GES_FORMAT_INVALID_BINDING_KIND = 24,
    GES_FORMAT_DUPLICATE_BINDING_ID = 25,
    GES_FORMAT_INVALID_ENTRY_ADDRESS = 26,
    GES_FORMAT_INVALID_OPCODE = 27,
    GES_FORMAT_INVALID_OPERAND = 28,
    GES_FORMAT_INVALID_JUMP_ADDRESS = 29,
    GES_FORMAT_INVALID_CALL_ADDRESS = 30,
    GES_FORMAT_CYCLIC_CALL_GRAPH = 31,
    GES_FORMAT_INVALID_RESOURCE_METADATA = 32,
    GES_FORMAT_INVALID_DEBUG_SYMBOL = 33,
    GES_FORMAT_INVALID_SOURCE_MAP = 34,
    GES_FORMAT_INVALID_SOURCE_ARCHIVE = 35,
    GES_FORMAT_SOURCE_METADATA_MISMATCH = 36,
    GES_FORMAT_READER_LIMIT_EXCEEDED = 37,
    GES_FORMAT_INVALID_PROGRAM = 38,
};

/// A place in a script. Lines and columns count from 1, columns in Unicode scalars; 0 and NULL mean unknown.
typedef struct ges_location {
    uint32_t struct_size;
    int32_t source_id; ///< The source's position in its compilation, or -1.
    const char *source_name;
    const char *module_name;
    uint32_t line;
    uint32_t column;
    uint32_t end_line;
    uint32_t end_column;               ///< Exclusive.
    ges_text line_text;                ///< The first line, without its line break, if the source is at hand.
    const char *routine;               ///< At run time: the handler, function, predicate or record that was running.
    int32_t address;                   ///< At run time: the instruction. Otherwise -1.
    const struct ges_location *caller; ///< At run time: the call that led here.
} ges_location;

/// One error or warning. The library makes these and they never change. An absent string is NULL, an absent number -1.
typedef struct ges_diagnostic {
    uint32_t struct_size;
    ges_phase phase;
    const char *code;    ///< Stable; compare it with a GES_CODE_* constant.
    const char *message; ///< For people; it may change in any release.
    const char *symbol;
    ges_symbol_kind symbol_kind;
    ges_format_error format_error; ///< GES_FORMAT_OK unless a `.gesb` file was refused.
    const ges_location *location;
    const char *program_name;
    const char *handler_name;
    const char *details;               ///< For logs.
    const char *suggestion;            ///< The known name nearest to a misspelt one.
    int64_t byte_offset;               ///< Where in a file or JSON text.
    int64_t section_type;              ///< Which section of a `.gesb` file.
    int64_t entry_index;               ///< Which entry of that section.
    const struct ges_diagnostic *next; ///< The next error from the same call.
    bool is_warning;                   ///< Only ges_analyze gives warnings.
} ges_diagnostic;

/// Copies a borrowed diagnostic and those after it.
GES_API ges_status ges_diagnostic_keep(const ges_diagnostic *diagnostic, const ges_allocator *allocator,
                                       ges_diagnostic **kept);
/// Frees a diagnostic that a function returned through a `ges_diagnostic **`, and those after it.
GES_API void ges_diagnostic_release(ges_diagnostic *diagnostic);

/// How ges_diagnostic_write lays diagnostics out. The flags combine.
enum {
    GES_DIAGNOSTIC_BRIEF = 1, ///< Only the first line: no excerpt, suggestion or callers.
    GES_DIAGNOSTIC_COLOR = 2, ///< With ANSI colours.
    GES_DIAGNOSTIC_JSON = 4,  ///< One JSON object a line instead.
    GES_DIAGNOSTIC_SINGLE = 8 ///< Without the diagnostics after this one.
};

/// Writes diagnostics as `game.ges(2,10): error parse.syntax: ...`, each with its source line, a caret that lines up
/// under tabs and wide characters, a suggestion and the chain of callers. Control characters are escaped.
GES_API ges_status ges_diagnostic_write(const ges_diagnostic *diagnostic, uint32_t flags, ges_write_fn write,
                                        void *user);

/// A phase in lower case (`parse`), or NULL if there is no such phase.
GES_API const char *ges_phase_name(ges_phase phase);
/// A symbol kind in lower camel case (`globalDefinition`), or NULL if there is no such kind.
GES_API const char *ges_symbol_kind_name(ges_symbol_kind kind);
/// A format error's diagnostic code (`decode.invalidMagic`), or NULL if there is no such error.
GES_API const char *ges_format_error_code(ges_format_error error);

// The codes of the language's specification.
#define GES_CODE_PARSE_SYNTAX "parse.syntax"
#define GES_CODE_PARSE_SOURCE_NESTING_EXCEEDED "parse.sourceNestingExceeded"
#define GES_CODE_VALIDATE_DUPLICATE_TYPE "validate.duplicateType"
#define GES_CODE_VALIDATE_DUPLICATE_PREDICATE "validate.duplicatePredicate"
#define GES_CODE_VALIDATE_DUPLICATE_FUNCTION "validate.duplicateFunction"
#define GES_CODE_VALIDATE_PREDICATE_FUNCTION_CONFLICT "validate.predicateFunctionConflict"
#define GES_CODE_VALIDATE_MISSING_CALLABLE "validate.missingCallable"
#define GES_CODE_VALIDATE_INVALID_PREDICATE "validate.invalidPredicate"
#define GES_CODE_VALIDATE_WRONG_PREDICATE_ARITY "validate.wrongPredicateArity"
#define GES_CODE_VALIDATE_WRONG_FUNCTION_ARITY "validate.wrongFunctionArity"
#define GES_CODE_VALIDATE_DUPLICATE_HANDLER_PARAMETER "validate.duplicateHandlerParameter"
#define GES_CODE_VALIDATE_DUPLICATE_CONSTANT "validate.duplicateConstant"
#define GES_CODE_VALIDATE_DUPLICATE_DEFINITION_PARAMETER "validate.duplicateDefinitionParameter"
#define GES_CODE_VALIDATE_DUPLICATE_PUBLISH_ARGUMENT "validate.duplicatePublishArgument"
#define GES_CODE_VALIDATE_DUPLICATE_VARIABLE "validate.duplicateVariable"
#define GES_CODE_VALIDATE_SHADOWED_VARIABLE "validate.shadowedVariable"
#define GES_CODE_VALIDATE_UNRESOLVED_VARIABLE "validate.unresolvedVariable"
#define GES_CODE_VALIDATE_INVALID_TAG "validate.invalidTag"
#define GES_CODE_VALIDATE_INVALID_TAG_FILTER "validate.invalidTagFilter"
#define GES_CODE_VALIDATE_INVALID_IDENTIFIER_CASE "validate.invalidIdentifierCase"
#define GES_CODE_VALIDATE_INVALID_MESSAGE_CASE "validate.invalidMessageCase"
#define GES_CODE_VALIDATE_INVALID_TYPE_CONSTRUCTOR "validate.invalidTypeConstructor"
#define GES_CODE_COMPILE_UNSUPPORTED_CONSTRUCT "compile.unsupportedConstruct"
#define GES_CODE_COMPILE_INVALID_ARITY "compile.invalidArity"
#define GES_CODE_COMPILE_UNRESOLVED_SYMBOL "compile.unresolvedSymbol"
#define GES_CODE_COMPILE_NUMERIC_LIMIT_EXCEEDED "compile.numericLimitExceeded"
#define GES_CODE_COMPILE_CYCLIC_CALL_GRAPH "compile.cyclicCallGraph"
#define GES_CODE_COMPILE_INVALID_RESOURCE_METADATA "compile.invalidResourceMetadata"
#define GES_CODE_COMPILE_INVARIANT_VIOLATION "compile.invariantViolation"
#define GES_CODE_COMPILE_INVALID_ASSEMBLY "compile.invalidAssembly"
#define GES_CODE_LINK_REQUIRED_REGISTER_COUNT_EXCEEDED "link.requiredRegisterCountExceeded"
#define GES_CODE_LINK_REQUIRED_CALL_STACK_DEPTH_EXCEEDED "link.requiredCallStackDepthExceeded"
#define GES_CODE_LINK_INVALID_EXTENSION_REFERENCE "link.invalidExtensionReference"
#define GES_CODE_LINK_MISSING_EXTENSION "link.missingExtension"
#define GES_CODE_LINK_MISSING_EXTERNAL_TYPE_CONSTRUCTOR "link.missingExternalTypeConstructor"
#define GES_CODE_LINK_MISMATCHED_EXTERNAL_TYPE_CONSTRUCTOR "link.mismatchedExternalTypeConstructor"
#define GES_CODE_LINK_MISMATCHED_NATIVE_CODE "link.mismatchedNativeCode"
#define GES_CODE_LINK_CYCLIC_CALL_GRAPH "link.cyclicCallGraph"
#define GES_CODE_LINK_INVALID_PROGRAM "link.invalidProgram"
#define GES_CODE_LINK_INITIALIZATION_QUEUE_FULL "link.initializationQueueFull"
#define GES_CODE_RUNTIME_VM_STATE_CONFLICT "runtime.vmStateConflict"
#define GES_CODE_RUNTIME_PREPARATION_FAILED "runtime.preparationFailed"
#define GES_CODE_RUNTIME_INSTRUCTION_POINTER_OUT_OF_RANGE "runtime.instructionPointerOutOfRange"
#define GES_CODE_RUNTIME_ILLEGAL_OPCODE "runtime.illegalOpcode"
#define GES_CODE_RUNTIME_REGISTER_OVERFLOW "runtime.registerOverflow"
#define GES_CODE_RUNTIME_CALL_STACK_OVERFLOW "runtime.callStackOverflow"
#define GES_CODE_RUNTIME_RANDOM_STACK_UNDERFLOW "runtime.randomStackUnderflow"
#define GES_CODE_RUNTIME_RANDOM_SCOPE_IMBALANCE "runtime.randomScopeImbalance"
#define GES_CODE_RUNTIME_INVALID_RECORD_CONSTRUCTOR "runtime.invalidRecordConstructor"
#define GES_CODE_RUNTIME_INVALID_EXTENSION_BINDING "runtime.invalidExtensionBinding"
#define GES_CODE_RUNTIME_INVALID_EXTERNAL_TYPE_BINDING "runtime.invalidExternalTypeBinding"
#define GES_CODE_RUNTIME_INVALID_MESSAGE_SHAPE "runtime.invalidMessageShape"
#define GES_CODE_RUNTIME_INVALID_SERIES_KIND "runtime.invalidSeriesKind"
#define GES_CODE_RUNTIME_UNHANDLED_FAILURE "runtime.unhandledFailure"
#define GES_CODE_RUNTIME_NATIVE_HANDLER_FAILURE "runtime.nativeHandlerFailure"
#define GES_CODE_RUNTIME_PUBLISH_SINK_FAILURE "runtime.publishSinkFailure"
#define GES_CODE_RUNTIME_EXTENSION_CALL_FAILED "runtime.extensionCallFailed"
#define GES_CODE_RUNTIME_EXTERNAL_CONSTRUCTOR_FAILED "runtime.externalConstructorFailed"
#define GES_CODE_RUNTIME_EXTERNAL_FIELD_ACCESS_FAILED "runtime.externalFieldAccessFailed"
#define GES_CODE_RUNTIME_INITIALIZATION_LIMIT_REACHED "runtime.initializationLimitReached"
#define GES_CODE_MESSAGE_INVALID_JSON "message.invalidJson"
#define GES_CODE_MESSAGE_INVALID_VALUE "message.invalidValue"
#define GES_CODE_MESSAGE_UNSUPPORTED_VERSION "message.unsupportedVersion"
#define GES_CODE_MESSAGE_UNSUPPORTED_SERIES "message.unsupportedSeries"
#define GES_CODE_MESSAGE_RESOURCE_LIMIT "message.resourceLimit"

// The codes that this implementation adds.
#define GES_CODE_VALIDATE_UNKNOWN_EXTENSION "validate.unknownExtension"
#define GES_CODE_RUNTIME_OUT_OF_MEMORY "runtime.outOfMemory"
#define GES_CODE_RUNTIME_LIMIT_REACHED "runtime.limitReached"
#define GES_CODE_RUNTIME_INVALID_DELAY "runtime.invalidDelay"
#define GES_CODE_RUNTIME_INVALID_TAG "runtime.invalidTag"
#define GES_CODE_RUNTIME_INVALID_TIMER_NAME "runtime.invalidTimerName"
#define GES_CODE_RUNTIME_INITIALIZATION_CANCELLED "runtime.initializationCancelled"
#define GES_CODE_RUNTIME_ORPHANED_MESSAGE "runtime.orphanedMessage"
#define GES_CODE_CATALOG_INVALID "catalog.invalid"
#define GES_CODE_CATALOG_UNSUPPORTED_VERSION "catalog.unsupportedVersion"
#define GES_CODE_SAVE_NOT_A_SAVE "save.notASave"
#define GES_CODE_SAVE_TRUNCATED "save.truncated"
#define GES_CODE_SAVE_DAMAGED "save.damaged"
#define GES_CODE_SAVE_UNSUPPORTED_VERSION "save.unsupportedVersion"
#define GES_CODE_SAVE_MISMATCH "save.mismatch"
#define GES_CODE_SAVE_EXTERNAL_VALUE "save.externalValue"

// The warnings of ges_analyze.
#define GES_CODE_ANALYSIS_UNKNOWN_FIELD "analysis.unknownField"
#define GES_CODE_ANALYSIS_UNKNOWN_TYPE "analysis.unknownType"
#define GES_CODE_ANALYSIS_UNKNOWN_TAG "analysis.unknownTag"
#define GES_CODE_ANALYSIS_UNKNOWN_TIMER "analysis.unknownTimer"
#define GES_CODE_ANALYSIS_UNKNOWN_KEY "analysis.unknownKey"
#define GES_CODE_ANALYSIS_UNHANDLED_MESSAGE "analysis.unhandledMessage"
#define GES_CODE_ANALYSIS_UNREACHED_HANDLER "analysis.unreachedHandler"
#define GES_CODE_ANALYSIS_WRONG_LABELS "analysis.wrongLabels"
#define GES_CODE_ANALYSIS_WRONG_ARGUMENT "analysis.wrongArgument"
#define GES_CODE_ANALYSIS_ALWAYS_NOTHING "analysis.alwaysNothing"
#define GES_CODE_ANALYSIS_CONSTANT_COMPARISON "analysis.constantComparison"
#define GES_CODE_ANALYSIS_NOT_A_CONDITION "analysis.notACondition"
#define GES_CODE_ANALYSIS_NO_EFFECT "analysis.noEffect"
#define GES_CODE_ANALYSIS_ENDLESS_EXCHANGE "analysis.endlessExchange"

GES_END_DECLARATIONS

#endif
