// Reading the numbers, bytes and strings of a save within its bounds.
#include "host/save/reader.h"

#include <stdio.h>

#include "base/output.h"
#include "base/utf8.h"

void ges_refuse_save(ges_save_reader *reader, const char *code, const char *format, const char *name) {
    if (ges_failed(reader->heap)) {
        return;
    }
    char message[GES_MESSAGE_SIZE];
    (void)snprintf(message, sizeof message, format, name);
    ges_diagnostic draft = ges_diagnostic_draft(GES_PHASE_DECODE, code, message);
    draft.byte_offset = (int64_t)reader->offset;
    ges_fail_with(reader->heap, &draft);
    reader->refused = true;
}

bool ges_expect(ges_save_reader *reader, bool condition, const char *what) {
    if (!condition) {
        ges_refuse_save(reader, GES_CODE_SAVE_DAMAGED, "The save is damaged: %s is not valid.", what);
    }
    return !ges_failed(reader->heap);
}

const uint8_t *ges_load_bytes(ges_save_reader *reader, size_t size) {
    GES_ASSERT(reader->offset <= reader->end);
    if (!ges_expect(reader, size <= reader->end - reader->offset, "a length")) {
        return NULL;
    }
    reader->offset += size;
    return reader->bytes + reader->offset - size;
}

uint64_t ges_load_fixed(ges_save_reader *reader, size_t size) {
    const uint8_t *bytes = ges_load_bytes(reader, size);
    return bytes != NULL ? ges_get_little(bytes, size) : 0;
}

/// Seven bits a byte, lowest first. The tenth byte has room for only one.
static GES_NOINLINE uint64_t load_long_count(ges_save_reader *reader, uint64_t most) {
    uint64_t value = 0;
    uint64_t byte = 0x80;
    unsigned shift = 0;
    for (; byte >= 0x80 && shift < 64; shift += 7) {
        byte = ges_load_fixed(reader, 1);
        value |= (byte & 0x7F) << shift;
    }
    return ges_expect(reader, (shift < 64 || byte <= 1) && value <= most, "a count") ? value : 0;
}

// Most of a save is counts of one byte.
uint64_t ges_load_count(ges_save_reader *reader, uint64_t most) {
    uint8_t byte = reader->offset < reader->end && !ges_failed(reader->heap) ? reader->bytes[reader->offset] : 0x80;
    if (byte >= 0x80 || byte > most) {
        return load_long_count(reader, most);
    }
    reader->offset++;
    return byte;
}

size_t ges_load_length(ges_save_reader *reader) {
    uint64_t length = ges_load_count(reader, UINT64_MAX);
    return ges_expect(reader, length <= reader->end - reader->offset, "a length") ? (size_t)length : 0;
}

const char *ges_load_string(ges_save_reader *reader) {
    size_t size = ges_load_length(reader);
    const char *string = size != 0 ? (const char *)ges_load_bytes(reader, size) : NULL;
    return string != NULL &&
                   ges_expect(reader,
                              memchr(string, '\0', size) == string + size - 1 && ges_utf8_is_valid(string, size),
                              "a string")
               ? string
               : NULL;
}

void *ges_load_array(ges_save_reader *reader, size_t count, size_t item_size) {
    void *array = !ges_failed(reader->heap) ? ges_allocate_array(&reader->host->allocator, count, item_size) : NULL;
    if (array == NULL) {
        ges_fail_memory(reader->heap);
    }
    return array;
}

void ges_save_reader_close(ges_save_reader *reader) {
    const ges_allocator *allocator = &reader->host->allocator;
    for (size_t index = reader->objects.count; index-- != 0;) {
        ges_release(reader->heap, reader->objects.items[index]);
    }
    ges_stack_end(reader->heap, &reader->mounted);
    ges_deallocate(allocator, reader->objects.items, reader->objects.capacity * sizeof(ges_value));
    ges_deallocate(allocator, reader->stack.items, reader->stack.capacity * sizeof(ges_value));
}
