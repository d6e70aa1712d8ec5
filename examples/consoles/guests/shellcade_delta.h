// shellcade's frames, and the containers that carry the difference between two of them.
#ifndef CONSOLE_SHELLCADE_DELTA_H
#define CONSOLE_SHELLCADE_DELTA_H

#include <stddef.h>
#include <stdint.h>

enum {
    FRAME_ROWS = 24,
    FRAME_COLUMNS = 80,
    FRAME_CELLS = FRAME_ROWS * FRAME_COLUMNS,
    CELL_BYTES = 24,
    DELTA_HEADER_BYTES = 9, ///< Also the size of a delta without a change.
    RUN_HEADER_BYTES = 4,
    KEYFRAME_BYTES = DELTA_HEADER_BYTES + RUN_HEADER_BYTES + FRAME_CELLS * CELL_BYTES
};

typedef struct packed_frame {
    uint8_t cells[FRAME_CELLS][CELL_BYTES];
} packed_frame;

/// Writes the low bytes of a number, least significant first, and returns their end.
uint8_t *put_integer(uint8_t *out, uint64_t value, size_t size);

/// Packs a cell, with zeros in all that it does not use. The colours are 0xRRGGBB.
void pack_cell(uint8_t cell[CELL_BYTES], uint32_t scalar, uint32_t color, uint32_t background);

/// Encodes a whole frame, and returns KEYFRAME_BYTES.
size_t encode_keyframe(uint8_t out[KEYFRAME_BYTES], const packed_frame *frame, uint32_t epoch);
/// Encodes each longest run of changed cells, or a keyframe if that is no larger. Returns the size.
size_t encode_delta(uint8_t out[KEYFRAME_BYTES], const packed_frame *base, const packed_frame *frame, uint32_t epoch);

#endif
