// Reads and writes whole files, and says why when it cannot.
#include "shared/files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#include "ges/compiler.h"
#include "platform/platform.h"
#include "shared/report.h"

bool ges_cli_read_start(const ges_cli_options *options, const char *path, size_t limit, ges_buffer *bytes) {
    if (ges_cli_inspect_file(path).kind == GES_CLI_DIRECTORY) {
        return ges_cli_fail(options, path, GES_CLI_CODE_IO, "This is a folder. Name its files, or use a wildcard.");
    }
    FILE *file = ges_cli_open_file(path, "rb");
    char chunk[16384];
    for (size_t size = 1; file != NULL && size > 0 && bytes->length <= limit;) {
        size = fread(chunk, 1, sizeof chunk, file);
        ges_cli_put_text(bytes, (ges_text){chunk, size});
    }
    bool whole = (file != NULL && !ferror(file)) ||
                 ges_cli_fail(options, path, GES_CLI_CODE_IO, "Cannot read the file: %s.", strerror(errno));
    if (file != NULL) {
        fclose(file);
    }
    return whole;
}

bool ges_cli_read_file(const ges_cli_options *options, const char *path, size_t limit, ges_buffer *bytes) {
    return ges_cli_read_start(options, path, limit, bytes) &&
           (bytes->length <= limit ||
            ges_cli_fail(options, path, GES_CLI_CODE_IO, "The file has more than %zu bytes.", limit));
}

/// The wide encoding that a file's first bytes give away, by its mark or by the zeros beside ASCII; or NULL.
static const char *wide_encoding(ges_text text) {
    if (text.length >= 4 && (memcmp(text.data, "\xFF\xFE\0\0", 4) == 0 || memcmp(text.data, "\0\0\xFE\xFF", 4) == 0)) {
        return "UTF-32";
    }
    bool has_mark = ges_cli_starts_with(text, "\xFF\xFE") || ges_cli_starts_with(text, "\xFE\xFF");
    return has_mark || (text.length >= 2 && (text.data[0] == '\0') != (text.data[1] == '\0')) ? "UTF-16" : NULL;
}

bool ges_cli_check_encoding(const ges_cli_options *options, const char *name, ges_text text) {
    ges_location place = ges_cli_file_location(name);
    place.line = place.column = 1;
    char message[160];
    if (wide_encoding(text) != NULL) {
        snprintf(message, sizeof message, "The text is in %s. Save it as UTF-8.", wide_encoding(text));
        return ges_cli_fail_at(options, &place, GES_CLI_CODE_ENCODING, message);
    }
    size_t at = ges_cli_starts_with(text, GES_CLI_BYTE_ORDER_MARK) ? strlen(GES_CLI_BYTE_ORDER_MARK) : 0;
    size_t line_start = at;
    while (at < text.length) {
        utf8proc_int32_t scalar = 0;
        utf8proc_ssize_t size =
            utf8proc_iterate((const utf8proc_uint8_t *)text.data + at, (utf8proc_ssize_t)(text.length - at), &scalar);
        if (size <= 0) {
            place.line_text = (ges_text){text.data + line_start, at - line_start + strcspn(text.data + at, "\r\n")};
            snprintf(message, sizeof message,
                     "The byte 0x%02X is not UTF-8. The text may be in Windows-1252 or another older encoding: save it "
                     "as UTF-8.",
                     (unsigned char)text.data[at]);
            return ges_cli_fail_at(options, &place, GES_CLI_CODE_ENCODING, message);
        }
        at += (size_t)size;
        place.column++;
        if (scalar == '\n' || (scalar == '\r' && text.data[at] != '\n')) {
            place.line++;
            place.column = 1;
            line_start = at;
        }
    }
    return true;
}

bool ges_cli_read_text(const ges_cli_options *options, const char *path, ges_buffer *text) {
    if (!ges_cli_read_file(options, path, GES_MAX_SOURCE_BYTES, text)) {
        return false;
    }
    if (ges_cli_starts_with(ges_cli_contents(text), GES_FILE_MAGIC) && strlen(text->data) < text->length) {
        return ges_cli_fail(options, path, GES_CLI_CODE_ENCODING,
                            "This is a compiled program, not text. Only run and dump take one, as a .gesb file.");
    }
    return ges_cli_check_encoding(options, path, ges_cli_contents(text));
}

/// A folder that cannot be made is left for the write to report.
static void make_parents(const char *path) {
    char *prefix = ges_cli_copy(path);
    for (char *end = strpbrk(prefix, GES_CLI_SEPARATORS); end != NULL; end = strpbrk(end + 1, GES_CLI_SEPARATORS)) {
        char separator = *end;
        *end = '\0';
        ges_cli_make_directory(prefix);
        *end = separator;
    }
    free(prefix);
}

/// `replaced` is optional, and names the file whose place this one is to take.
static bool write_in_place(const char *path, const char *replaced, ges_text bytes) {
    FILE *file = ges_cli_open_file(path, "wb");
    if (file == NULL) {
        return false;
    }
    bool written = (replaced == NULL || ges_cli_copy_permissions(replaced, file)) &&
                   fwrite(bytes.data, 1, bytes.length, file) == bytes.length;
    return fclose(file) == 0 && written;
}

static bool write_and_rename(const char *path, ges_text bytes) {
    make_parents(path);
    char *target = ges_cli_link_target(path);
    char *temporary = ges_cli_format("%s.%lu.tmp", target, ges_cli_process_id());
    bool written = write_in_place(temporary, target, bytes) && ges_cli_replace_file(temporary, target);
    int reason = errno;
    if (!written) {
        ges_cli_remove_file(temporary);
    }
    free(temporary);
    free(target);
    errno = reason;
    return written;
}

/// With more bytes than this, a file has too many characters whatever they are, and the rest need not be read.
#define MAX_DOCUMENT_BYTES (4 * (size_t)GES_DOCUMENT_MAX_SCALARS + 8)

bool ges_cli_read_document(const ges_cli_options *options, const char *path, ges_document *document) {
    ges_buffer text = GES_INIT(ges_buffer);
    bool read = ges_cli_read_start(options, path, MAX_DOCUMENT_BYTES, &text) &&
                (text.length > MAX_DOCUMENT_BYTES || ges_cli_check_encoding(options, path, ges_cli_contents(&text)));
    if (read) {
        ges_diagnostic *error;
        ges_status status = ges_document_read(NULL, text.data, text.length, NULL, document, &error);
        read = ges_cli_check(options, path, status, error);
    }
    ges_buffer_release(&text);
    return read;
}

bool ges_cli_write_file(const ges_cli_options *options, const char *path, ges_text bytes) {
    bool is_device = ges_cli_inspect_file(path).kind == GES_CLI_DEVICE;
    return (is_device ? write_in_place(path, NULL, bytes) : write_and_rename(path, bytes)) ||
           ges_cli_fail(options, path, GES_CLI_CODE_IO, "Cannot write the file: %s.", strerror(errno));
}
