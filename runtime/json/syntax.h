// JSON text as a flat array of tokens, and the limits that the reader and the writer share.
#ifndef GES_JSON_SYNTAX_H
#define GES_JSON_SYNTAX_H

#include "heap/stack.h"

enum {
    GES_JSON_DATA_DEPTH = 64, ///< The root is at depth 0.
    GES_JSON_DATA_VALUES = 65536,
    GES_JSON_UTF16_UNITS = 4194304,
    GES_JSON_SYNTAX_DEPTH = 256,
    GES_JSON_SYNTAX_VALUES = 524288
};

/// The first thing that is wrong with a document or with the value to write.
typedef struct ges_json_problem {
    const char *code; ///< NULL while there is none.
    const char *message;
    int64_t offset;
    ges_text key; ///< Borrowed: the property or map key that it is about. NULL data if there is none.
} ges_json_problem;

/// Notes a problem unless there is one already, and returns false.
bool ges_json_refuse(ges_json_problem *problem, const char *code, const char *message, int64_t offset);
/// The same for a problem with a key.
bool ges_json_refuse_key(ges_json_problem *problem, const char *code, const char *message, int64_t offset,
                         ges_text key);
/// Counts a data value or message object, and checks it against the limits.
bool ges_json_visit(ges_json_problem *problem, uint32_t *visited, unsigned depth, int64_t offset);
/// Gives GES_ERROR_FORMAT, with a diagnostic if the caller asked for one.
ges_status ges_json_report(const ges_json_problem *problem, const ges_allocator *allocator, ges_diagnostic **error);
/// The length of UTF-8 in UTF-16. It may be split anywhere.
uint64_t ges_utf16_length(const char *bytes, size_t length);

typedef enum ges_json_kind {
    GES_JSON_NULL,
    GES_JSON_FALSE,
    GES_JSON_TRUE,
    GES_JSON_INTEGER,
    GES_JSON_STRING,
    GES_JSON_ARRAY, ///< Its items follow it.
    GES_JSON_OBJECT ///< Its properties follow it, each a string and then a value.
} ges_json_kind;

typedef struct ges_json_token {
    uint8_t kind;
    bool escaped;    ///< A string whose text lies in `unescaped`.
    uint32_t offset; ///< Of its first byte.
    uint32_t length; ///< Bytes of a string or integer, or else items or properties.
    uint32_t span;   ///< The tokens from it to the next one beside it.
} ges_json_token;

typedef struct ges_json_document {
    ges_heap *heap;
    ges_text source;
    size_t position;
    uint32_t values;
    char *unescaped; ///< As long as the source, with each string at its own offset. NULL until one needs it.
    ges_json_problem problem;
    ges_stack tokens;
    ges_json_token first_tokens[64];
} ges_json_document;

/// The root token, or NULL with a problem or a latched failure. Either way, end with ges_json_end.
const ges_json_token *ges_json_parse(ges_json_document *document, ges_heap *heap, ges_text source);
void ges_json_end(ges_json_document *document);
/// The content of a string, or the digits of an integer.
ges_text ges_json_text(const ges_json_document *document, const ges_json_token *token);

#endif
