/// Strings, lists of them and growing text. Unlike the libraries, the command just ends if its own memory runs out.
#ifndef GES_CLI_TEXT_H
#define GES_CLI_TEXT_H

#include <stdarg.h>

#include "ges/base.h"

#define GES_CLI_COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define GES_CLI_BYTE_ORDER_MARK "\xEF\xBB\xBF"

#if defined(__MINGW32__) && !defined(__clang__)
#define GES_CLI_PRINTF(format_at, first) __attribute__((format(gnu_printf, format_at, first)))
#elif defined(__GNUC__)
#define GES_CLI_PRINTF(format_at, first) __attribute__((format(printf, format_at, first)))
#else
#define GES_CLI_PRINTF(format_at, first)
#endif

/// Ends the command.
_Noreturn void ges_cli_run_out_of_memory(void);
/// Resizes an array, or makes one from NULL. The result is never NULL.
void *ges_cli_resize(void *block, size_t count, size_t size);
/// A zeroed array.
void *ges_cli_zeroed(size_t count, size_t size);

// The caller frees these strings.

char *ges_cli_copy(const char *string);
char *ges_cli_format(const char *format, ...) GES_CLI_PRINTF(1, 2);
char *ges_cli_format_list(const char *format, va_list arguments) GES_CLI_PRINTF(1, 0);

typedef struct ges_cli_list {
    char **items;
    size_t count;
} ges_cli_list;

/// Appends a string and takes it over.
void ges_cli_list_add(ges_cli_list *list, char *string);
void ges_cli_list_release(ges_cli_list *list);

void ges_cli_put_text(ges_buffer *buffer, ges_text text);
void ges_cli_put(ges_buffer *buffer, const char *string);
void ges_cli_print(ges_buffer *buffer, const char *format, ...) GES_CLI_PRINTF(2, 3);
/// A ges_write_fn that cannot fail.
bool ges_cli_append(void *buffer, const void *bytes, size_t length);
/// Writes a user's text on one line, with whatever could drive a terminal spelt out, as `\n` or `\u{1B}`.
void ges_cli_put_escaped(ges_buffer *buffer, ges_text text);
/// Writes a line that has a user's text in it, escaped, and a line break.
void ges_cli_print_line(ges_buffer *buffer, const char *format, ...) GES_CLI_PRINTF(2, 3);
/// Writes escaped text in double quotes, within which quotes and backslashes are escaped too.
void ges_cli_put_quoted(ges_buffer *buffer, ges_text text);
/// Writes text with each tab as spaces up to the next stop of four columns.
void ges_cli_put_without_tabs(ges_buffer *buffer, ges_text text);
/// What a buffer holds. Its `data` is never NULL.
ges_text ges_cli_contents(const ges_buffer *buffer);

bool ges_cli_starts_with(ges_text text, const char *prefix);
/// Lowers an ASCII letter, whatever the locale.
char ges_cli_lower(char character);
/// `s` unless the count is one.
const char *ges_cli_plural(uint64_t count);

#endif
