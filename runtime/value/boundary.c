// Refusing a public call, and lending a heap to one that only reads a value.
#include "value/boundary.h"

#include "value/external.h"

extern inline ges_heap *ges_heap_enter(ges_heap *heap, ges_heap *storage);
extern inline ges_status ges_hand_over(ges_heap *heap, ges_value made, ges_value *value);

ges_status ges_refuse(ges_value *value, ges_status status) {
    if (value != NULL) {
        *value = GES_NOTHING;
    }
    return status;
}

ges_status ges_withhold(ges_heap *heap, ges_value made, ges_value *value) {
    ges_drop(heap, made);
    return ges_refuse(value, ges_heap_status(heap, NULL));
}

ges_heap *ges_loan_begin(ges_loan *loan, ges_value value) {
    ges_heap *heap = ges_is_counted(value) ? ges_heap_of(value.as.object) : NULL;
    if (heap == NULL) {
        heap = ges_heap_resolve(NULL, &loan->storage);
        heap->allocator =
            ges_form_of(value) == GES_FORM_EXTERNAL ? ges_type_of(value)->arena.allocator : ges_allocator_of(value);
    }
    loan->heap = heap;
    loan->metered = heap->metered;
    loan->work_left = heap->work_left;
    loan->failure = heap->failure;
    heap->failure = (ges_failure){GES_FAILURE_NONE, NULL, 0, NULL};
    ges_heap_stop_meter(heap);
    ges_computing_begin(heap, &loan->computing);
    return heap;
}

ges_status ges_loan_end(ges_loan *loan, ges_diagnostic **error) {
    ges_computing_end(loan->heap, &loan->computing);
    ges_status status = ges_heap_status(loan->heap, error);
    loan->heap->failure = loan->failure;
    ges_heap_meter(loan->heap, loan->metered, loan->heap->ceiling, loan->work_left);
    return status;
}
