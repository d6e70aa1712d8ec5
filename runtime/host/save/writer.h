// One walk over a host's state serves both the save and the hash. Where the save names an object that it has written
// before, the hash folds in that object's own hash, so it cannot tell a shared object from an equal copy.
#ifndef GES_HOST_SAVE_WRITER_H
#define GES_HOST_SAVE_WRITER_H

#include "base/hash.h"
#include "heap/memo.h"
#include "heap/stack.h"
#include "host/save/format.h"

/// Failures are latched on the heap.
typedef struct ges_save_writer {
    ges_heap *heap;
    const ges_external_codec *codec;
    bool hashing;
    uint64_t hash;
    ges_buffer bytes;
    ges_buffer encoded; ///< What the codec made of the last external value.
    uint64_t object_count;
    const ges_registrant **registrants; ///< Those that are saved, by their positions.
    size_t registrant_count;
    ges_memo seen;   ///< From an object to its place in `marks`, from 1.
    ges_stack marks; ///< Of uint64_t: an object's number in the save, or its hash.
    ges_stack frames;
    ges_memo mounted; ///< From an object of the mounted data to its place there, from 1. See state.h.
} ges_save_writer;

/// A container whose slots are being written.
typedef struct ges_save_frame {
    ges_value container;
    uint64_t outer_hash;
    uint64_t next;
} ges_save_frame;

/// The lowest `size` bytes.
void ges_save_fixed(ges_save_writer *writer, uint64_t value, size_t size);
/// In as few bytes as it needs.
void ges_save_count(ges_save_writer *writer, uint64_t value);
void ges_save_bytes(ges_save_writer *writer, const void *bytes, size_t size);
/// A C string, or NULL.
void ges_save_string(ges_save_writer *writer, const char *string);
void ges_save_value(ges_save_writer *writer, ges_value value);

// write_pending.c

/// Numbers the routes, and writes the living registrants' handlers with their spans.
void ges_save_handlers(ges_save_writer *writer, const ges_host *host);
void ges_save_pending(ges_save_writer *writer, ges_host *host, int64_t now);

#endif
