// Reading a save from any origin. The first failure is latched on the heap, and every read after it gives zero.
#ifndef GES_HOST_SAVE_READER_H
#define GES_HOST_SAVE_READER_H

#include "heap/stack.h"
#include "host/save/format.h"

typedef struct ges_values {
    ges_value *items;
    size_t count;
    size_t capacity;
} ges_values;

typedef struct ges_save_reader {
    ges_host *host;
    ges_heap *heap;
    const ges_external_codec *codec;
    const uint8_t *bytes;
    size_t offset;
    size_t end;
    bool refused;       ///< The latched fault is about the save, and not the codec's own.
    ges_values objects; ///< Owned: all that have been read, by their number.
    ges_values stack;   ///< Borrowed from `objects`.
    ges_stack mounted;  ///< Of ges_value: the objects of the mounted data, once a step has needed them.
    ges_value first_mounted[4];
} ges_save_reader;

/// Latches a `save.*` error. `format` takes the name, if it takes anything.
GES_COLD void ges_refuse_save(ges_save_reader *reader, const char *code, const char *format, const char *name);
/// Refuses the save as damaged unless a condition holds. False after any failure.
bool ges_expect(ges_save_reader *reader, bool condition, const char *what);

uint64_t ges_load_fixed(ges_save_reader *reader, size_t size);
/// A number up to `most`.
uint64_t ges_load_count(ges_save_reader *reader, uint64_t most);
/// The number of things to come, each of which takes at least a byte.
size_t ges_load_length(ges_save_reader *reader);
/// Borrowed from the save, or NULL.
const uint8_t *ges_load_bytes(ges_save_reader *reader, size_t size);
/// Borrowed from the save. NULL if it is absent.
const char *ges_load_string(ges_save_reader *reader);
/// A zeroed array from the host's allocator, or NULL after a latched failure.
void *ges_load_array(ges_save_reader *reader, size_t count, size_t item_size);
/// Makes room for one more item after the `count` of an array from that allocator, or latches the lack of memory.
#define GES_LOAD_RESERVE(reader, items, capacity, count) \
    (GES_RESERVE(&(reader)->host->allocator, items, capacity, (count) + 1) || (ges_fail_memory((reader)->heap), false))
/// Borrowed from the reader. Nothing after a failure.
ges_value ges_load_value(ges_save_reader *reader);
/// The object of a value that must have this form. Borrowed from the reader, or NULL.
void *ges_load_object(ges_save_reader *reader, unsigned form, const char *what);
void ges_save_reader_close(ges_save_reader *reader);

#endif
