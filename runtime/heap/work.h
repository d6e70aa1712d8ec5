// Sharing out work among instructions, handlers and frames, at no cost to the instructions that do little.
//
// A handler gets its work a portion at a time. The instruction that uses up a portion may overdraw it by the limit for
// one instruction. The interpreter then calls ges_work_renew, and pauses if the frame has had its share. Portions are
// counted from the handler's start, so no budget changes where a limit strikes.
#ifndef GES_HEAP_WORK_H
#define GES_HEAP_WORK_H

#include "heap/heap.h"

enum {
    GES_WORK_PORTION = 65536,
    GES_REPORT_WORK = 128,    ///< For a diagnostic, whether or not anyone listens.
    GES_FREE_REGISTERS = 1024 ///< Clearing no more than these after a routine is constant work.
};

GES_INLINE uint32_t ges_register_work(uint32_t registers) {
    return registers > GES_FREE_REGISTERS ? registers / 8 : 0;
}

/// Sets the limits of a heap, each GES_UNLIMITED if it is off, and readies it for a handler. Without `in_portions`, a
/// handler gets all of its work at once. Returns the work that every handler's meter starts with.
int64_t ges_work_set_limits(ges_heap *heap, int64_t handler_work, int64_t instruction_work, bool in_portions);

/// Has the frame pay for the running handler's work so far.
GES_INLINE void ges_work_settle(ges_heap *heap) {
    int64_t left = heap->work_left + heap->work_reserve;
    heap->frame_work -= heap->work_mark - left;
    heap->work_mark = left;
}

/// Settles, and starts the next portion. False if the frame has had its share.
bool ges_work_renew(ges_heap *heap);

/// Readies the heap for the next handler, whose meter will start with `first_portion`.
GES_INLINE void ges_work_reset(ges_heap *heap, int64_t handler_work, int64_t first_portion) {
    heap->overdrawn = false;
    heap->work_epoch++;
    heap->work_mark = handler_work;
    heap->work_reserve = handler_work - first_portion;
}

/// Whether the interpreter must look up from its instructions.
GES_INLINE bool ges_failed_or_overdrawn(const ges_heap *heap) {
    return ((uint32_t)heap->failure.kind | heap->overdrawn) != 0;
}

#endif
