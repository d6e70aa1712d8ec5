// Parsing JSON text into tokens, and reporting the first problem of a document.
#include "json/syntax.h"

#include <stdio.h>

#include "base/diagnostic.h"
#include "base/utf8.h"
#include "value/keys.h"

enum {
    LONGEST_QUOTED_KEY = 40 ///< In bytes. Escaped, it still fits a message.
};

bool ges_json_refuse_key(ges_json_problem *problem, const char *code, const char *message, int64_t offset,
                         ges_text key) {
    if (problem->code == NULL) {
        *problem = (ges_json_problem){code, message, offset, key};
    }
    return false;
}

bool ges_json_refuse(ges_json_problem *problem, const char *code, const char *message, int64_t offset) {
    return ges_json_refuse_key(problem, code, message, offset, (ges_text){NULL, 0});
}

bool ges_json_visit(ges_json_problem *problem, uint32_t *visited, unsigned depth, int64_t offset) {
    if (depth > GES_JSON_DATA_DEPTH) {
        return ges_json_refuse(problem, GES_CODE_MESSAGE_RESOURCE_LIMIT, "The data is more than 64 levels deep.",
                               offset);
    }
    return ++*visited <= GES_JSON_DATA_VALUES ||
           ges_json_refuse(problem, GES_CODE_MESSAGE_RESOURCE_LIMIT, "The data has more than 65,536 values.", offset);
}

/// Puts a problem's key before its message, in printable ASCII, since the key is a stranger's text.
static const char *name_key(const ges_json_problem *problem, char message[GES_MESSAGE_SIZE]) {
    ges_text key = problem->key;
    size_t length = (size_t)snprintf(message, GES_MESSAGE_SIZE, "Key \"");
    size_t index = 0;
    while (index < key.length && index < LONGEST_QUOTED_KEY) {
        uint32_t scalar;
        index += ges_utf8_decode(key.data + index, key.length - index, &scalar);
        if (scalar < ' ' || scalar > '~' || scalar == '"' || scalar == '\\') {
            length += (size_t)snprintf(message + length, GES_MESSAGE_SIZE - length, "\\u{%X}", (unsigned)scalar);
        } else {
            message[length++] = (char)scalar;
        }
    }
    (void)snprintf(message + length, GES_MESSAGE_SIZE - length, "%s\": %s", index < key.length ? "..." : "",
                   problem->message);
    return message;
}

ges_status ges_json_report(const ges_json_problem *problem, const ges_allocator *allocator, ges_diagnostic **error) {
    char message[GES_MESSAGE_SIZE];
    ges_diagnostic draft = ges_diagnostic_draft(
        GES_PHASE_DECODE, problem->code, problem->key.data != NULL ? name_key(problem, message) : problem->message);
    draft.byte_offset = problem->offset;
    return ges_report(allocator, error, &draft, GES_ERROR_FORMAT);
}

uint64_t ges_utf16_length(const char *bytes, size_t length) {
    uint64_t units = ges_utf8_count(bytes, length);
    for (size_t index = 0; index < length; index++) {
        units += (unsigned char)bytes[index] >= 0xF0;
    }
    return units;
}

ges_text ges_json_text(const ges_json_document *document, const ges_json_token *token) {
    GES_ASSERT(token->kind == GES_JSON_STRING || token->kind == GES_JSON_INTEGER);
    const char *bytes = token->escaped ? document->unescaped : document->source.data;
    return (ges_text){bytes + token->offset + (token->kind == GES_JSON_STRING), token->length};
}

static bool malformed(ges_json_document *self, const char *message) {
    return ges_json_refuse(&self->problem, GES_CODE_MESSAGE_INVALID_JSON, message, (int64_t)self->position);
}

static bool too_large(ges_json_document *self, const char *message) {
    return ges_json_refuse(&self->problem, GES_CODE_MESSAGE_RESOURCE_LIMIT, message, (int64_t)self->position);
}

/// The next byte, or NUL at the end. No token holds a bare NUL.
static char peek(const ges_json_document *self) {
    return self->position < self->source.length ? self->source.data[self->position] : '\0';
}

static bool take(ges_json_document *self, const char *word) {
    size_t length = strlen(word);
    bool found =
        self->source.length - self->position >= length && memcmp(self->source.data + self->position, word, length) == 0;
    self->position += found ? length : 0;
    return found;
}

static void skip_whitespace(ges_json_document *self) {
    for (char next; (next = peek(self)) == ' ' || next == '\t' || next == '\n' || next == '\r';) {
        self->position++;
    }
}

static bool take_mark(ges_json_document *self, char mark) {
    skip_whitespace(self);
    bool found = peek(self) == mark;
    self->position += found;
    return found;
}

static ges_json_token *token_at(const ges_json_document *self, uint32_t index) {
    GES_ASSERT(index < self->tokens.count);
    return (ges_json_token *)self->tokens.items + index;
}

static ges_json_token *add_token(ges_json_document *self, ges_json_kind kind, size_t offset) {
    ges_json_token *token = GES_STACK_PUSH(self->heap, &self->tokens, ges_json_token);
    if (token != NULL) {
        *token = (ges_json_token){(uint8_t)kind, false, (uint32_t)offset, 0, 1};
    }
    return token;
}

/// Reads `\u` and four hexadecimal digits.
static bool take_code_unit(ges_json_document *self, uint32_t *unit) {
    *unit = 0;
    if (!take(self, "\\u")) {
        return false;
    }
    for (int count = 0; count < 4; count++, self->position++) {
        int digit = ges_hex_digit(peek(self));
        if (digit < 0) {
            return false;
        }
        *unit = *unit * 16 + (uint32_t)digit;
    }
    return true;
}

static bool take_escape(ges_json_document *self, uint32_t *scalar) {
    static const char letters[] = "\"\\/bfnrt";
    static const char meanings[] = "\"\\/\b\f\n\r\t";
    for (size_t index = 0; letters[index] != '\0'; index++) {
        if (take(self, (const char[]){'\\', letters[index], '\0'})) {
            *scalar = (uint32_t)meanings[index];
            return true;
        }
    }
    if (!take_code_unit(self, scalar)) {
        return malformed(self, "A string has an invalid escape.");
    }
    if (*scalar < 0xD800 || *scalar > 0xDFFF) {
        return true;
    }
    uint32_t low;
    if (*scalar > 0xDBFF || !take_code_unit(self, &low) || low < 0xDC00 || low > 0xDFFF) {
        return malformed(self, "A string has an unpaired surrogate.");
    }
    *scalar = 0x10000 + ((*scalar - 0xD800) << 10) + (low - 0xDC00);
    return true;
}

/// Moves a string's text so far to where it can be changed. An escape never takes fewer bytes than its meaning.
static bool begin_unescaping(ges_json_document *self, ges_json_token *token) {
    if (self->unescaped == NULL) {
        self->unescaped = ges_scratch_new(self->heap, self->source.length, 1);
    }
    if (self->unescaped == NULL) {
        return false;
    }
    memcpy(self->unescaped + token->offset + 1, self->source.data + token->offset + 1, token->length);
    token->escaped = true;
    return true;
}

/// Reads the rest of a string whose opening quote has been taken.
static bool parse_string(ges_json_document *self) {
    ges_json_token *token = add_token(self, GES_JSON_STRING, self->position - 1);
    if (token == NULL) {
        return false;
    }
    for (char next; (next = peek(self)) != '"';) {
        size_t end = (size_t)token->offset + 1 + token->length;
        if ((unsigned char)next < 0x20) {
            return malformed(self, "A string is not closed, or holds a control character.");
        }
        if (next == '\\') {
            uint32_t scalar;
            if (!take_escape(self, &scalar) || (!token->escaped && !begin_unescaping(self, token))) {
                return false;
            }
            token->length += (uint32_t)ges_utf8_encode(scalar, self->unescaped + end);
            continue;
        }
        if (token->escaped) {
            self->unescaped[end] = next;
        }
        token->length++;
        self->position++;
    }
    self->position++;
    return true;
}

static bool parse_integer(ges_json_document *self) {
    size_t start = self->position;
    (void)take(self, "-");
    if (!ges_is_digit(peek(self))) {
        return malformed(self, "Expected a JSON value.");
    }
    if (!take(self, "0")) {
        while (ges_is_digit(peek(self))) {
            self->position++;
        }
    }
    if (peek(self) == '.' || peek(self) == 'e' || peek(self) == 'E') {
        return malformed(self, "A bare JSON number must be an integer; write other numbers as strings.");
    }
    ges_json_token *token = add_token(self, GES_JSON_INTEGER, start);
    if (token != NULL) {
        token->length = (uint32_t)(self->position - start);
    }
    return token != NULL;
}

// It has a large frame, which must stay out of the recursion.
static GES_NOINLINE bool has_distinct_properties(ges_json_document *self, const ges_json_token *object) {
    ges_key_room room;
    ges_key *names = ges_keys_new(self->heap, &room, object->length);
    if (names == NULL) {
        return false;
    }
    const ges_json_token *name = object + 1;
    for (uint32_t index = 0; index < object->length; index++, name += 1 + name[1].span) {
        names[index] = ges_key_from(ges_json_text(self, name), name->offset);
    }
    ges_keys_sort(names, object->length);
    const ges_key *repeated = ges_keys_repeated(names, object->length);
    bool distinct = repeated == NULL ||
                    ges_json_refuse_key(&self->problem, GES_CODE_MESSAGE_INVALID_JSON, "A property appears twice.",
                                        repeated->index, (ges_text){repeated->bytes.data, repeated->length});
    ges_scratch_free(self->heap, room.scratch);
    return distinct;
}

static bool parse_value(ges_json_document *self, unsigned depth);

static bool parse_property_name(ges_json_document *self) {
    if (!take_mark(self, '"')) {
        return malformed(self, "Expected a property name.");
    }
    return parse_string(self) && (take_mark(self, ':') || malformed(self, "Expected ':'."));
}

/// Reads the rest of an array or object whose opening bracket has been taken.
static bool parse_members(ges_json_document *self, ges_json_kind kind, unsigned depth) {
    bool is_object = kind == GES_JSON_OBJECT;
    uint32_t index = self->tokens.count;
    uint32_t count = 0;
    if (add_token(self, kind, self->position - 1) == NULL) {
        return false;
    }
    for (; !take_mark(self, is_object ? '}' : ']'); count++) {
        if (count != 0 && !take_mark(self, ',')) {
            return malformed(self, is_object ? "Expected ',' or '}'." : "Expected ',' or ']'.");
        }
        uint32_t name = self->tokens.count;
        if (is_object && !parse_property_name(self)) {
            return false;
        }
        if (!parse_value(self, depth + 1)) {
            if (is_object && self->problem.key.data == NULL) {
                self->problem.key = ges_json_text(self, token_at(self, name));
            }
            return false;
        }
    }
    ges_json_token *token = token_at(self, index);
    token->length = count;
    token->span = self->tokens.count - index;
    return !is_object || has_distinct_properties(self, token);
}

static bool parse_value(ges_json_document *self, unsigned depth) {
    skip_whitespace(self);
    if (depth > GES_JSON_SYNTAX_DEPTH) {
        return too_large(self, "The JSON is more than 256 levels deep.");
    }
    if (++self->values > GES_JSON_SYNTAX_VALUES) {
        return too_large(self, "The JSON has more than 524,288 values.");
    }
    if (take_mark(self, '"')) {
        return parse_string(self);
    }
    if (take_mark(self, '{')) {
        return parse_members(self, GES_JSON_OBJECT, depth);
    }
    if (take_mark(self, '[')) {
        return parse_members(self, GES_JSON_ARRAY, depth);
    }
    static const char words[][6] = {[GES_JSON_NULL] = "null", [GES_JSON_FALSE] = "false", [GES_JSON_TRUE] = "true"};
    size_t start = self->position;
    for (size_t kind = 0; kind < GES_COUNT_OF(words); kind++) {
        if (take(self, words[kind])) {
            return add_token(self, (ges_json_kind)kind, start) != NULL;
        }
    }
    return parse_integer(self);
}

static bool check_encoding(ges_json_document *self) {
    ges_text source = self->source;
    // No unit of UTF-16 takes more than three bytes of UTF-8.
    if (source.length > GES_JSON_UTF16_UNITS && (source.length / 3 > GES_JSON_UTF16_UNITS ||
                                                 ges_utf16_length(source.data, source.length) > GES_JSON_UTF16_UNITS)) {
        return too_large(self, "The JSON is longer than 4,194,304 UTF-16 units.");
    }
    if (ges_looks_like_utf16(source.data, source.length)) {
        return malformed(self, "The JSON is UTF-16; it must be UTF-8.");
    }
    if (ges_utf8_bom_length(source.data, source.length) != 0) {
        return malformed(self, "The JSON starts with a byte-order mark, which the format does not allow.");
    }
    size_t valid = ges_utf8_valid_length(source.data, source.length);
    return valid == source.length || ges_json_refuse(&self->problem, GES_CODE_MESSAGE_INVALID_JSON,
                                                     "The JSON is not valid UTF-8.", (int64_t)valid);
}

const ges_json_token *ges_json_parse(ges_json_document *document, ges_heap *heap, ges_text source) {
    document->heap = heap;
    document->source = source;
    document->position = 0;
    document->values = 0;
    document->unescaped = NULL;
    document->problem = (ges_json_problem){.code = NULL};
    document->tokens = GES_STACK_IN(document->first_tokens);
    if (!check_encoding(document) || !ges_charge(heap, source.length / 4) || !parse_value(document, 0)) {
        return NULL;
    }
    skip_whitespace(document);
    bool ended = document->position == source.length || malformed(document, "Something follows the JSON value.");
    return ended ? document->tokens.items : NULL;
}

void ges_json_end(ges_json_document *document) {
    ges_stack_end(document->heap, &document->tokens);
    ges_scratch_free(document->heap, document->unescaped);
}
