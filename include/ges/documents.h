/// Documents (`.gesd`): data that designers write as literals, with units and comments. See docs/state.md.
///
/// This is the library `ges-documents`, which needs the runtime and not the compiler. It keeps nothing between calls.
#ifndef GES_DOCUMENTS_H
#define GES_DOCUMENTS_H

#include "ges/value.h"

GES_BEGIN_DECLARATIONS

/// What a document says. Start it from GES_INIT.
typedef struct ges_document {
    uint32_t struct_size;
    ges_value root;        ///< A map, or under the header `:Schema(:Unit)` a record of that type.
    ges_value schema_file; ///< The text in the header `:Schema('unit.gess')`, or Nothing. The file is not read.
    size_t comment_count;  ///< How many comments the text had. They are not kept.
} ges_document;

// The limits. A diagnostic with GES_CODE_DOCUMENT_LIMIT_EXCEEDED has the name as its symbol.

/// `MaxLiteralInputScalars` by default.
#define GES_DOCUMENT_MAX_SCALARS 33554432
/// The same in upstream.
#define GES_DOCUMENT_PORTABLE_SCALARS 1048576
/// `MaxLiteralDepth`.
#define GES_DOCUMENT_MAX_DEPTH 64
/// `MaxLiteralItems` by default.
#define GES_DOCUMENT_MAX_ITEMS 2097152
/// The same in upstream.
#define GES_DOCUMENT_PORTABLE_ITEMS 65536
/// `MaxRangeItems`.
#define GES_DOCUMENT_MAX_RANGE_ITEMS 10000

/// How to read and write. Wherever the API takes options, NULL means the defaults.
typedef struct ges_document_options {
    uint32_t struct_size;
    const ges_allocator *allocator; ///< For working memory and the diagnostic. Optional.
    const char *source_name;        ///< For the diagnostic. Optional.
    uint32_t max_scalars;           ///< Of the text.
    uint32_t max_items;             ///< Entries, items and arguments in all.
    uint32_t indentation;           ///< Writing: spaces for each level, at most 100.
    uint32_t line_width;            ///< Writing: a list or map that would pass it gets a line for each item.
    bool prefixed_units;            ///< Writing: `21.4kN` rather than `21400N`, where that is exact.
    /// Reading: in a file whose lines all end in CRLF, a quoted text of several lines keeps the CRs, as it does in
    /// upstream. By default it has LF, so that a value does not depend on how its file was saved or checked out.
    bool keep_crlf;
} ges_document_options;

/// Limits that suit a game's tables, two spaces, 100 columns and prefixed units.
static inline ges_document_options ges_default_document_options(void) {
    ges_document_options options = GES_INIT(ges_document_options);
    options.max_scalars = GES_DOCUMENT_MAX_SCALARS;
    options.max_items = GES_DOCUMENT_MAX_ITEMS;
    options.indentation = 2;
    options.line_width = 100;
    options.prefixed_units = true;
    return options;
}

/// The same with upstream's limits and line breaks, for files that another implementation must read alike.
static inline ges_document_options ges_portable_document_options(void) {
    ges_document_options options = ges_default_document_options();
    options.max_scalars = GES_DOCUMENT_PORTABLE_SCALARS;
    options.max_items = GES_DOCUMENT_PORTABLE_ITEMS;
    options.keep_crlf = true;
    return options;
}

/// Reads a whole document into `heap`. With NULL or a heap from ges_heap_create, any host on any thread can be sent it.
/// Fails with GES_ERROR_FORMAT, GES_ERROR_LIMIT or GES_ERROR_ENCODING, and the first error with its line and column.
GES_API ges_status ges_document_read(ges_heap *heap, const char *text, size_t length,
                                     const ges_document_options *options, ges_document *document,
                                     ges_diagnostic **error);
/// Releases the values of a document that was read, and leaves Nothing.
GES_API void ges_document_release(ges_document *document);

/// Writes text that reads back as an equal document under the same options, or else writes nothing. Fails with
/// GES_ERROR_LIMIT if the text would pass a limit. Fails with GES_ERROR_ARGUMENT if no text says the same: the root is
/// no map or record, a record root has a schema file, a built-in type's name or a key that is no field name, or there
/// is an external value inside.
GES_API ges_status ges_document_write(const ges_document *document, const ges_document_options *options,
                                      ges_write_fn write, void *user);

// The codes of the language's specification.
#define GES_CODE_DOCUMENT_INVALID_KEY "document.invalidKey"
#define GES_CODE_DOCUMENT_MISSING_COLON "document.missingColon"
#define GES_CODE_DOCUMENT_DUPLICATE_KEY "document.duplicateKey"
#define GES_CODE_DOCUMENT_UNQUOTED_TEXT "document.unquotedText"
#define GES_CODE_DOCUMENT_UNKNOWN_UNIT "document.unknownUnit"
#define GES_CODE_DOCUMENT_INVALID_LITERAL "document.invalidLiteral"
#define GES_CODE_DOCUMENT_UNKNOWN_TYPE "document.unknownType"
#define GES_CODE_DOCUMENT_UNEXPECTED_TOKEN "document.unexpectedToken"
#define GES_CODE_DOCUMENT_UNCLOSED_BRACKET "document.unclosedBracket"
#define GES_CODE_DOCUMENT_UNCLOSED_TEXT "document.unclosedText"
#define GES_CODE_DOCUMENT_INVALID_SCHEMA_HEADER "document.invalidSchemaHeader"
#define GES_CODE_DOCUMENT_MISPLACED_SCHEMA_HEADER "document.misplacedSchemaHeader"
#define GES_CODE_DOCUMENT_INVALID_HANDLE "document.invalidHandle"
#define GES_CODE_DOCUMENT_UNEXPECTED_MODULE "document.unexpectedModule"
#define GES_CODE_DOCUMENT_LIMIT_EXCEEDED "document.limitExceeded"

// The code that this implementation adds.
#define GES_CODE_DOCUMENT_INVALID_ENCODING "document.invalidEncoding"

GES_END_DECLARATIONS

#endif
