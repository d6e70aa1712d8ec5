// What reading and writing share: the classes of characters, and the check of the options.
#ifndef GES_DOCUMENTS_SYNTAX_H
#define GES_DOCUMENTS_SYNTAX_H

#include <string.h>

#include "ges/documents.h"

static inline bool is_lower(char character) {
    return character >= 'a' && character <= 'z';
}

static inline bool is_upper(char character) {
    return character >= 'A' && character <= 'Z';
}

static inline bool is_digit(char character) {
    return character >= '0' && character <= '9';
}

static inline bool is_alphanumeric(char character) {
    return is_lower(character) || is_upper(character) || is_digit(character);
}

static inline bool is_one_of(char character, const char *set) {
    return character != '\0' && strchr(set, character) != NULL;
}

/// Whether a byte of UTF-8 is the first of its scalar.
static inline bool starts_scalar(char byte) {
    return ((unsigned char)byte & 0xC0) != 0x80;
}

static inline bool text_is(ges_text text, const char *string) {
    return text.length == strlen(string) && memcmp(text.data, string, text.length) == 0;
}

/// Whether a key needs no quotes.
static inline bool is_field_name(ges_text key) {
    size_t length = 0;
    while (length < key.length && is_alphanumeric(key.data[length])) {
        length++;
    }
    return length == key.length && length > 0 && is_lower(key.data[0]);
}

static inline bool resolve_options(const ges_document_options *given, ges_document_options *options) {
    if (given != NULL && given->struct_size < sizeof *given) {
        return false;
    }
    *options = given != NULL ? *given : ges_default_document_options();
    return options->max_scalars > 0 && options->max_items > 0 && options->indentation <= 100 && options->line_width > 0;
}

static inline ges_buffer buffer_for(const ges_document_options *options) {
    return (ges_buffer){.struct_size = sizeof(ges_buffer), .allocator = options->allocator};
}

#endif
