// The command's strings, lists and buffers.
#include "shared/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "ges/highlight.h"

enum {
    TAB_WIDTH = 4
};

_Noreturn void ges_cli_run_out_of_memory(void) {
    fputs("error cli.outOfMemory: The command ran out of memory.\n", stderr);
    exit(EXIT_FAILURE);
}

void *ges_cli_resize(void *block, size_t count, size_t size) {
    void *resized = count < SIZE_MAX / size ? realloc(block, count > 0 ? count * size : 1) : NULL;
    if (resized == NULL) {
        ges_cli_run_out_of_memory();
    }
    return resized;
}

void *ges_cli_zeroed(size_t count, size_t size) {
    return memset(ges_cli_resize(NULL, count, size), 0, count * size);
}

char *ges_cli_copy(const char *string) {
    return ges_cli_format("%s", string);
}

char *ges_cli_format_list(const char *format, va_list arguments) {
    va_list again;
    va_copy(again, arguments);
    int length = vsnprintf(NULL, 0, format, again);
    va_end(again);
    size_t size = length > 0 ? (size_t)length + 1 : 1;
    char *string = ges_cli_zeroed(size, 1);
    vsnprintf(string, size, format, arguments);
    return string;
}

char *ges_cli_format(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string = ges_cli_format_list(format, arguments);
    va_end(arguments);
    return string;
}

void ges_cli_list_add(ges_cli_list *list, char *string) {
    bool is_full = (list->count & (list->count - 1)) == 0; // The capacity is the next power of two.
    if (is_full) {
        list->items = ges_cli_resize(list->items, list->count > 0 ? list->count * 2 : 1, sizeof *list->items);
    }
    list->items[list->count++] = string;
}

void ges_cli_list_release(ges_cli_list *list) {
    for (size_t i = 0; i < list->count; i++) {
        free(list->items[i]);
    }
    free(list->items);
    *list = (ges_cli_list){0};
}

void ges_cli_put_text(ges_buffer *buffer, ges_text text) {
    if (text.length > 0 && !ges_buffer_write(buffer, text.data, text.length)) {
        ges_cli_run_out_of_memory();
    }
}

void ges_cli_put(ges_buffer *buffer, const char *string) {
    ges_cli_put_text(buffer, ges_text_from(string));
}

void ges_cli_print(ges_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string = ges_cli_format_list(format, arguments);
    va_end(arguments);
    ges_cli_put(buffer, string);
    free(string);
}

bool ges_cli_append(void *buffer, const void *bytes, size_t length) {
    ges_cli_put_text(buffer, (ges_text){bytes, length});
    return true;
}

/// Writes each `special` character as a backslash and its letter. The highlighter spells out the other controls.
static void put_escaping(ges_buffer *buffer, ges_text text, const char *special, const char *letters) {
    size_t start = 0;
    for (size_t at = 0; at < text.length; at++) {
        const char *found = text.data[at] != '\0' ? strchr(special, text.data[at]) : NULL;
        if (found != NULL) {
            ges_write_ansi((ges_text){text.data + start, at - start}, NULL, 0, NULL, ges_cli_append, buffer);
            ges_cli_put_text(buffer, (ges_text){(char[]){'\\', letters[found - special]}, 2});
            start = at + 1;
        }
    }
    if (start < text.length) {
        ges_write_ansi((ges_text){text.data + start, text.length - start}, NULL, 0, NULL, ges_cli_append, buffer);
    }
}

void ges_cli_put_escaped(ges_buffer *buffer, ges_text text) {
    put_escaping(buffer, text, "\t\n\r", "tnr");
}

void ges_cli_put_quoted(ges_buffer *buffer, ges_text text) {
    ges_cli_put(buffer, "\"");
    put_escaping(buffer, text, "\t\n\r\"\\", "tnr\"\\");
    ges_cli_put(buffer, "\"");
}

void ges_cli_print_line(ges_buffer *buffer, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *string = ges_cli_format_list(format, arguments);
    va_end(arguments);
    ges_cli_put_escaped(buffer, ges_text_from(string));
    ges_cli_put(buffer, "\n");
    free(string);
}

void ges_cli_put_without_tabs(ges_buffer *buffer, ges_text text) {
    size_t cells = 0;
    for (size_t at = 0; at < text.length;) {
        utf8proc_int32_t scalar = 0;
        utf8proc_ssize_t size =
            utf8proc_iterate((const utf8proc_uint8_t *)text.data + at, (utf8proc_ssize_t)(text.length - at), &scalar);
        ges_text piece = {text.data + at, size > 0 ? (size_t)size : 1};
        at += piece.length;
        if (scalar == '\t') {
            piece = (ges_text){"    ", TAB_WIDTH - cells % TAB_WIDTH};
        }
        ges_cli_put_text(buffer, piece);
        cells += scalar == '\t' || size <= 0 ? piece.length : (size_t)utf8proc_charwidth(scalar);
        cells = scalar == '\n' || scalar == '\r' ? 0 : cells;
    }
}

ges_text ges_cli_contents(const ges_buffer *buffer) {
    return (ges_text){buffer->length > 0 ? buffer->data : "", buffer->length};
}

bool ges_cli_starts_with(ges_text text, const char *prefix) {
    return text.length >= strlen(prefix) && memcmp(text.data, prefix, strlen(prefix)) == 0;
}

char ges_cli_lower(char character) {
    return (char)(character >= 'A' && character <= 'Z' ? character - 'A' + 'a' : character);
}

const char *ges_cli_plural(uint64_t count) {
    return count == 1 ? "" : "s";
}
