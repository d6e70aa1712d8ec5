// What happens when a portion of work runs out.
#include "heap/work.h"

int64_t ges_work_set_limits(ges_heap *heap, int64_t handler_work, int64_t instruction_work, bool in_portions) {
    int64_t first_portion = in_portions ? GES_SMALLER(handler_work, GES_WORK_PORTION) : handler_work;
    heap->work_limit = handler_work != GES_UNLIMITED ? handler_work : 0;
    heap->instruction_work = instruction_work;
    ges_work_reset(heap, handler_work, first_portion);
    return first_portion;
}

bool ges_charge_beyond_portion(ges_heap *heap, uint64_t units) {
    if (heap->metered && !heap->overdrawn && heap->work_reserve != 0) {
        int64_t overdraft = GES_SMALLER(heap->instruction_work, heap->work_reserve);
        heap->work_reserve -= overdraft;
        heap->work_left += overdraft;
        heap->overdrawn = true;
        if (units <= (uint64_t)heap->work_left) {
            heap->work_left -= (int64_t)units;
            return true;
        }
    }
    // Some work is paid for after it is done, so what was refused counts as spent.
    heap->work_left = 0;
    if (heap->work_reserve != 0) {
        ges_fail_limit(heap, "MaxInstructionWork", heap->instruction_work);
    } else {
        ges_fail_limit(heap, "MaxHandlerWork", heap->work_limit);
    }
    return false;
}

bool ges_work_renew(ges_heap *heap) {
    ges_work_settle(heap);
    GES_ASSERT(heap->work_mark >= 0);
    heap->work_left = GES_SMALLER(heap->work_mark, GES_WORK_PORTION);
    heap->work_reserve = heap->work_mark - heap->work_left;
    heap->overdrawn = false;
    return heap->frame_work >= 0;
}
