// The state of reading one document.
//
// The reader knows layout: entries, separators, comments and positions. What a number, unit, text or typed form means
// is left to the runtime, through ges_value_parse_literal and ges_value_construct. It recurses once for each level of
// nesting.
//
// A function that returns false has recorded why in `fault`. One that gives a value gives an owned one, or Nothing.
#ifndef GES_DOCUMENTS_READER_H
#define GES_DOCUMENTS_READER_H

#include "syntax.h"

typedef struct ges_document_fault {
    ges_status status;
    const char *code; ///< NULL if the text is not at fault.
    const char *message;
    ges_text place;
    const char *limit_name;
    uint32_t limit;
} ges_document_fault;

/// An entry, item or argument of a container that is still open.
typedef struct ges_document_part {
    ges_text key;       ///< Its `data` is NULL without a key or label.
    ges_text key_place; ///< The key as written.
    ges_value key_text; ///< Holds a quoted key.
    ges_value value;
    ges_text place; ///< The value as written.
} ges_document_part;

typedef struct ges_document_reader {
    ges_heap *heap;
    ges_document_options options;
    const char *start;
    const char *next;
    const char *end;
    const char *opener; ///< The innermost open bracket, or NULL at the root.
    bool drops_cr;
    uint32_t depth;
    uint32_t items;
    uint64_t range_items;
    uint64_t converted; ///< The length of all that typed forms made from values of another kind.
    size_t comment_count;
    ges_value type_name; ///< From the header.
    ges_buffer parts;    ///< Of ges_document_part, the innermost container's last.
    ges_buffer keys;     ///< Of ges_text: see ges_document_gather.
    ges_buffer values;   ///< Of ges_value: likewise.
    ges_buffer spelling; ///< A literal on its way to the runtime.
    ges_document_fault fault;
    /// The first form that could not be constructed. Reading goes on, since any error in the text comes before it.
    ges_document_fault unconstructed;
} ges_document_reader;

/// The character at an offset, or NUL past the end.
static inline char peek(const ges_document_reader *reader, size_t offset) {
    return offset < (size_t)(reader->end - reader->next) ? reader->next[offset] : (char)0;
}

static inline bool accept(ges_document_reader *reader, char character) {
    bool found = peek(reader, 0) == character;
    reader->next += found;
    return found;
}

/// What has been read since a place.
static inline ges_text since(const ges_document_reader *reader, const char *place) {
    return (ges_text){place, (size_t)(reader->next - place)};
}

static inline size_t part_count(const ges_document_reader *reader) {
    return reader->parts.length / sizeof(ges_document_part);
}

static inline ges_document_part *part_at(const ges_document_reader *reader, size_t index) {
    return (ges_document_part *)(void *)reader->parts.data + index;
}

// fault.c

bool ges_document_fail(ges_document_reader *reader, const char *code, ges_text place, const char *message);
/// Fails at the token that is next.
bool ges_document_fail_here(ges_document_reader *reader, const char *code, const char *message);
/// Fails for what is next, or for the open bracket if the text has ended.
bool ges_document_unexpected(ges_document_reader *reader, const char *message);
ges_document_fault ges_document_limit(ges_text place, const char *name, uint32_t limit, const char *counted);
/// Whether a call succeeded.
bool ges_document_check(ges_document_reader *reader, ges_status status);
/// Gives the fault's status and, if it is wanted, its diagnostic.
ges_status ges_document_report(const ges_document_reader *reader, ges_diagnostic **error);

// tokens.c

/// Skips spaces and a comment, up to the end of the line.
void ges_document_skip_line_trivia(ges_document_reader *reader);
/// Skips spaces, comments and line breaks, and tells whether there was a line break.
bool ges_document_skip_trivia(ges_document_reader *reader);
/// The unquoted token that is next, which is empty at a separator or bracket.
ges_text ges_document_token(const ges_document_reader *reader);
/// Reads letters, digits and underscores.
ges_text ges_document_read_name(ges_document_reader *reader);
/// Reads letters and digits.
ges_text ges_document_read_word(ges_document_reader *reader);
/// Whether a key and its colon are next.
bool ges_document_at_key(const ges_document_reader *reader);
/// Has the runtime parse a literal, which may be in `spelling`. If it is none, `fault` has only GES_ERROR_FORMAT.
bool ges_document_parse(ges_document_reader *reader, ges_text literal, ges_value *value);
bool ges_document_read_quoted(ges_document_reader *reader, ges_value *text);
bool ges_document_read_scalar(ges_document_reader *reader, ges_value *value);

// containers.c

typedef bool (*ges_document_part_fn)(ges_document_reader *reader, ges_document_part *part);

/// Adds parts, with their separators, up to and including `closer`, or with NUL up to the end of the text.
bool ges_document_read_parts(ges_document_reader *reader, char closer, ges_document_part_fn read_part);
/// The same one level deeper, inside the bracket at `opener`, for the value that starts at `place`.
bool ges_document_read_nested(ges_document_reader *reader, const char *place, const char *opener,
                              ges_document_part_fn read_part);
/// Releases the parts from an index on.
void ges_document_drop(ges_document_reader *reader, size_t first);
/// Lays the parts from an index on out in `keys` and `values`, as the runtime takes them.
bool ges_document_gather(ges_document_reader *reader, size_t first, const ges_text **keys, const ges_value **values);
/// Whether the keys of the parts from an index on differ.
bool ges_document_check_keys(ges_document_reader *reader, size_t first);
/// Makes the parts from an index on into a map, or with a type name a record.
bool ges_document_make_map(ges_document_reader *reader, size_t first, const char *type_name, ges_value *map);
bool ges_document_make_list(ges_document_reader *reader, size_t first, ges_value *list);
bool ges_document_read_entry(ges_document_reader *reader, ges_document_part *part);
bool ges_document_read_item(ges_document_reader *reader, ges_document_part *part);

// forms.c

/// Whether a name is that of a type with a form of its own.
bool ges_document_is_form(const ges_document_reader *reader, ges_text name);
/// Reads a value that starts with a colon.
bool ges_document_read_form(ges_document_reader *reader, ges_value *value);

#endif
