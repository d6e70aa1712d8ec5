#include "heap/computing.h"

ges_computing ges_computing_interrupt(ges_heap *heap) {
    ges_computing interrupted = heap->computing;
    if (interrupted.state != GES_NOT_COMPUTING) {
        ges_computing_stop(heap);
    }
    return interrupted;
}

void ges_computing_resume(ges_heap *heap, const ges_computing *interrupted) {
    heap->computing = *interrupted;
    if (interrupted->state != GES_NOT_COMPUTING) {
        ges_float_mode left;
        ges_float_take(&left);
    }
}
