// What the public functions on values share: finding a heap to work in, and turning its latch into a status.
#ifndef GES_VALUE_BOUNDARY_H
#define GES_VALUE_BOUNDARY_H

#include "base/units.h"
#include "heap/computing.h"
#include "value/make.h"
#include "value/walk.h"

/// ges_heap_resolve, with a host's heap inline.
GES_FAST_INLINE ges_heap *ges_heap_enter(ges_heap *heap, ges_heap *storage) {
    return GES_LIKELY(heap != NULL && !heap->shared) ? heap : ges_heap_resolve(heap, storage);
}

/// After a failure: releases what was made, and gives Nothing and the status.
GES_COLD ges_status ges_withhold(ges_heap *heap, ges_value made, ges_value *value);

/// Gives the caller what was made, unless something failed.
GES_FAST_INLINE ges_status ges_hand_over(ges_heap *heap, ges_value made, ges_value *value) {
    if (GES_LIKELY(!ges_failed(heap))) {
        *value = made;
        return GES_OK;
    }
    return ges_withhold(heap, made, value);
}

/// Clears an optional result and returns `status`.
GES_COLD ges_status ges_refuse(ges_value *value, ges_status status);

// The engine makes numbers and vectors too often to switch the floating-point mode for each. These work on the bits.

GES_INLINE bool ges_is_nan_in_any_mode(double real) {
    return ges_binary64_bits(real) << 1 > GES_BINARY64_INFINITY << 1;
}

/// The bits of ges_without_negative_zero.
GES_INLINE uint64_t ges_canonical_bits(double real) {
    uint64_t bits = ges_binary64_bits(real);
    return bits != GES_BINARY64_SIGN ? bits : 0;
}

/// What ges_of_spatial gives.
GES_INLINE ges_value ges_of_spatial_in_any_mode(ges_heap *heap, uint64_t header, double x, double y, double z) {
    bool valid = !ges_is_nan_in_any_mode(x) && !ges_is_nan_in_any_mode(y) && !ges_is_nan_in_any_mode(z);
    ges_spatial *spatial = valid ? ges_object_new(heap, sizeof *spatial, 0) : NULL;
    if (GES_LIKELY(spatial != NULL)) {
        const uint64_t bits[] = {ges_canonical_bits(x), ges_canonical_bits(y), ges_canonical_bits(z)};
        memcpy(spatial->xyz, bits, sizeof bits);
    }
    return ges_of_object(header, spatial);
}

/// Whether a caller's array is present if it has to be.
GES_INLINE bool ges_is_array(const void *items, size_t count) {
    return items != NULL || count == 0;
}

/// Working memory for reading a value on the engine's behalf. A host's value borrows its pools, with the limits and the
/// latch of any running handler set aside. Any other gets a private heap on its allocator. A loan is computing.
typedef struct ges_loan {
    ges_heap *heap;
    bool metered;
    int64_t work_left;
    ges_failure failure;
    ges_computing computing;
    ges_heap storage;
} ges_loan;

ges_heap *ges_loan_begin(ges_loan *loan, ges_value value);
/// Gives what failed during the loan, as ges_heap_status does.
ges_status ges_loan_end(ges_loan *loan, ges_diagnostic **error);

#endif
