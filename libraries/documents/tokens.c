// Trivia, names, quoted text and unquoted values.
#include "reader.h"

static bool at_comment(const ges_document_reader *reader, size_t offset) {
    return peek(reader, offset) == '/' && peek(reader, offset + 1) == '/';
}

void ges_document_skip_line_trivia(ges_document_reader *reader) {
    while (is_one_of(peek(reader, 0), " \t")) {
        reader->next++;
    }
    if (at_comment(reader, 0)) {
        reader->comment_count++;
        while (reader->next < reader->end && !is_one_of(*reader->next, "\r\n")) {
            reader->next++;
        }
    }
}

bool ges_document_skip_trivia(ges_document_reader *reader) {
    bool broke = false;
    ges_document_skip_line_trivia(reader);
    while (accept(reader, '\n') || accept(reader, '\r')) {
        broke = true;
        ges_document_skip_line_trivia(reader);
    }
    return broke;
}

ges_text ges_document_token(const ges_document_reader *reader) {
    ges_text token = {reader->next, 0};
    // A unit may have parentheses of its own, as `J/(kg·K)` does.
    bool in_unit = false;
    for (; token.data + token.length < reader->end; token.length++) {
        char character = token.data[token.length];
        if (is_one_of(character, " \t\r\n,[]") || (character == ')' && !in_unit) || at_comment(reader, token.length)) {
            break;
        }
        if (character == '(' || character == ')') {
            in_unit = character == '(' && token.length > 0 && token.data[token.length - 1] == '/';
        }
    }
    return token;
}

static size_t word_length(const ges_document_reader *reader) {
    size_t length = 0;
    while (is_alphanumeric(peek(reader, length))) {
        length++;
    }
    return length;
}

ges_text ges_document_read_word(ges_document_reader *reader) {
    ges_text word = {reader->next, word_length(reader)};
    reader->next += word.length;
    return word;
}

ges_text ges_document_read_name(ges_document_reader *reader) {
    const char *start = reader->next;
    do {
        reader->next += word_length(reader);
    } while (accept(reader, '_'));
    return since(reader, start);
}

/// The length of the quoted text that is next, with its quotes, or 0 if it is never closed.
static size_t quoted_length(const ges_document_reader *reader) {
    char quote = *reader->next;
    for (size_t index = 1; reader->next + index < reader->end; index++) {
        if (reader->next[index] == quote && peek(reader, ++index) != quote) {
            return index;
        }
    }
    return 0;
}

bool ges_document_at_key(const ges_document_reader *reader) {
    char first = peek(reader, 0);
    size_t length = is_lower(first) ? word_length(reader) : is_one_of(first, "'\"") ? quoted_length(reader) : 0;
    while (length > 0 && is_one_of(peek(reader, length), " \t")) {
        length++;
    }
    return length > 0 && peek(reader, length) == ':';
}

bool ges_document_parse(ges_document_reader *reader, ges_text literal, ges_value *value) {
    const char *name = NULL;
    int64_t limit = 0;
    ges_status status = reader->spelling.failed
                            ? GES_ERROR_MEMORY
                            : ges_value_parse_literal(reader->heap, literal, true, value, &name, &limit);
    if (status == GES_ERROR_LIMIT) {
        // Only raised limits let one literal grow past the runtime's.
        reader->fault = ges_document_limit((ges_text){reader->next, 0}, name, (uint32_t)limit, "parts in one literal");
        return false;
    }
    return ges_document_check(reader, status);
}

static ges_text without_cr(ges_buffer *buffer, ges_text text) {
    buffer->length = 0;
    for (size_t index = 0; index < text.length; index++) {
        // The text ends in a quote, so something follows a CR.
        if (text.data[index] != '\r' || text.data[index + 1] != '\n') {
            ges_buffer_write(buffer, text.data + index, 1);
        }
    }
    return (ges_text){buffer->data, buffer->length};
}

bool ges_document_read_quoted(ges_document_reader *reader, ges_value *text) {
    ges_text quoted = {reader->next, quoted_length(reader)};
    if (quoted.length == 0) {
        return ges_document_fail(reader, GES_CODE_DOCUMENT_UNCLOSED_TEXT, (ges_text){reader->next, 1},
                                 "This text is never closed.");
    }
    ges_text literal = quoted;
    if (reader->drops_cr && memchr(quoted.data, '\n', quoted.length) != NULL) {
        literal = without_cr(&reader->spelling, quoted);
    }
    bool read = ges_document_parse(reader, literal, text);
    reader->next += quoted.length;
    return read;
}

static size_t after_digits(const ges_document_reader *reader, size_t offset) {
    if (is_digit(peek(reader, offset))) {
        while (is_digit(peek(reader, offset)) || peek(reader, offset) == '_') {
            offset++;
        }
    }
    return offset;
}

/// Whether the token that is next, which is no literal, looks like a decimal number and a unit.
static bool at_unknown_unit(const ges_document_reader *reader) {
    size_t sign = is_one_of(peek(reader, 0), "+-");
    if (!is_digit(peek(reader, sign + (peek(reader, sign) == '.'))) ||
        (peek(reader, sign) == '0' && peek(reader, sign + 1) == 'x')) {
        return false;
    }
    size_t end = after_digits(reader, sign);
    if (peek(reader, end) == '.') {
        end = after_digits(reader, end + 1);
    }
    size_t exponent = end + 1 + is_one_of(peek(reader, end + 1), "+-");
    if (is_one_of(peek(reader, end), "eE") && is_digit(peek(reader, exponent))) {
        end = after_digits(reader, exponent);
    }
    char suffix = peek(reader, end);
    bool is_degree = suffix == '\xC2' && peek(reader, end + 1) == '\xB0';
    return is_lower(suffix) || is_upper(suffix) || is_degree || (suffix == '/' && !at_comment(reader, end));
}

static bool refuse_token(ges_document_reader *reader) {
    char first = *reader->next;
    if (is_lower(first) || is_upper(first) || first == '_') {
        return ges_document_fail_here(reader, GES_CODE_DOCUMENT_UNQUOTED_TEXT,
                                      "A text needs quotes around it, and a tag a '#' before it.");
    }
    if (at_unknown_unit(reader)) {
        return ges_document_fail_here(reader, GES_CODE_DOCUMENT_UNKNOWN_UNIT, "This number has an unknown unit.");
    }
    return ges_document_fail_here(reader, GES_CODE_DOCUMENT_INVALID_LITERAL,
                                  first == '#' ? "A tag is a lower-case letter and then letters and digits."
                                               : "This is not a value.");
}

bool ges_document_read_scalar(ges_document_reader *reader, ges_value *value) {
    ges_text token = ges_document_token(reader);
    if (token.length == 0) {
        return ges_document_unexpected(reader, "Expected a value.");
    }
    if (!ges_document_parse(reader, token, value)) {
        return reader->fault.status == GES_ERROR_FORMAT && refuse_token(reader);
    }
    if (ges_value_kind(*value) == GES_KIND_NOTHING && !text_is(token, "nothing")) {
        return ges_document_fail_here(reader, GES_CODE_DOCUMENT_INVALID_LITERAL, "This number has no value.");
    }
    reader->next += token.length;
    return true;
}
