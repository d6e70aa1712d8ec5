#include "shellcade_delta.h"

#include <stdbool.h>
#include <string.h>

uint8_t *put_integer(uint8_t *out, uint64_t value, size_t size) {
    for (size_t index = 0; index < size; index++) {
        *out++ = (uint8_t)(value >> 8 * index);
    }
    return out;
}

static void put_color(uint8_t *out, uint32_t rgb) {
    memcpy(out, (uint8_t[]){1, (uint8_t)(rgb >> 16), (uint8_t)(rgb >> 8), (uint8_t)rgb}, 4);
}

void pack_cell(uint8_t cell[CELL_BYTES], uint32_t scalar, uint32_t color, uint32_t background) {
    memset(cell, 0, CELL_BYTES);
    put_integer(cell, scalar, 4);
    put_color(cell + 12, color);
    put_color(cell + 16, background);
}

static void put_header(uint8_t *out, bool is_keyframe, uint32_t epoch, size_t run_count) {
    out = put_integer(out, is_keyframe, 1);
    out = put_integer(out, epoch, 4);
    out = put_integer(out, run_count, 2);
    out = put_integer(out, FRAME_ROWS, 1);
    put_integer(out, FRAME_COLUMNS, 1);
}

static void put_run(uint8_t *out, const packed_frame *frame, size_t start, size_t count) {
    out = put_integer(out, start, 2);
    out = put_integer(out, count, 2);
    memcpy(out, frame->cells + start, count * CELL_BYTES);
}

size_t encode_keyframe(uint8_t out[KEYFRAME_BYTES], const packed_frame *frame, uint32_t epoch) {
    put_header(out, true, epoch, 1);
    put_run(out + DELTA_HEADER_BYTES, frame, 0, FRAME_CELLS);
    return KEYFRAME_BYTES;
}

size_t encode_delta(uint8_t out[KEYFRAME_BYTES], const packed_frame *base, const packed_frame *frame, uint32_t epoch) {
    size_t size = DELTA_HEADER_BYTES;
    size_t run_count = 0;
    for (size_t start = 0; start < FRAME_CELLS;) {
        size_t end = start;
        while (end < FRAME_CELLS && memcmp(base->cells[end], frame->cells[end], CELL_BYTES) != 0) {
            end++;
        }
        if (end > start) {
            size_t run_size = RUN_HEADER_BYTES + (end - start) * CELL_BYTES;
            if (size + run_size >= KEYFRAME_BYTES) {
                return encode_keyframe(out, frame, epoch);
            }
            put_run(out + size, frame, start, end - start);
            size += run_size;
            run_count++;
        }
        start = end + 1;
    }
    put_header(out, false, epoch, run_count);
    return size;
}
