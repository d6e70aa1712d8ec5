// Ranges and series: sequences whose terms are computed, not stored.
#include <math.h>

#include "value/make.h"

enum {
    LAST_FINITE_FIBONACCI = 1476,
    LAST_FINITE_FACTORIAL = 170
};

static bool lies_ahead(int64_t from, int64_t to, int64_t step) {
    return step > 0 ? from <= to : step < 0 && from >= to;
}

/// The distance between two integers, which may be more than an int64 holds.
static uint64_t distance(int64_t first, int64_t second) {
    return first < second ? (uint64_t)second - (uint64_t)first : (uint64_t)first - (uint64_t)second;
}

ges_value ges_of_integer_range(ges_heap *heap, int64_t from, int64_t to, int64_t step) {
    ges_integer_range *range = ges_object_new(heap, sizeof *range, 0);
    if (range != NULL) {
        range->length = 0;
        if (lies_ahead(from, to, step)) {
            uint64_t steps = step == 1 ? distance(from, to) : distance(from, to) / distance(0, step);
            range->length = steps < INT64_MAX ? (int64_t)steps + 1 : INT64_MAX;
        }
        range->from = from;
        range->to = to;
        range->step = step;
    }
    return ges_of_object(GES_FORM_INTEGER_RANGE, range);
}

ges_value ges_of_float_range(ges_heap *heap, double from, double to, double step) {
    int64_t whole[3];
    if (ges_is_whole(from, &whole[0]) && ges_is_whole(to, &whole[1]) && ges_is_whole(step, &whole[2])) {
        return ges_of_integer_range(heap, whole[0], whole[1], whole[2]);
    }
    ges_float_range *range =
        isfinite(from) && isfinite(to) && isfinite(step) ? ges_object_new(heap, sizeof *range, 0) : NULL;
    if (range != NULL) {
        bool reaches = step > 0 ? from <= to : step < 0 && from >= to;
        range->length = reaches ? ges_saturate(floor(fabs(to - from) / fabs(step)) + 1) : 0;
        range->from = ges_without_negative_zero(from);
        range->to = ges_without_negative_zero(to);
        range->step = ges_without_negative_zero(step);
    }
    return ges_of_object(GES_FORM_FLOAT_RANGE, range);
}

static double float_term(const ges_float_range *range, int64_t index) {
    double offset = (double)index * range->step;
    double term = range->from + offset;
    return (range->step > 0 ? term > range->to : term < range->to) ? range->to : term;
}

ges_value ges_range_term(ges_value range, int64_t index) {
    if (range.header == GES_FORM_FLOAT_RANGE) {
        return ges_of_number(float_term(range.as.object, index), GES_UNIT_NONE);
    }
    const ges_integer_range *integers = range.as.object;
    return ges_of_integer((int64_t)((uint64_t)integers->from + (uint64_t)index * (uint64_t)integers->step),
                          GES_UNIT_NONE);
}

/// Rounding makes the terms uneven, but they never turn back, so they can be searched.
static bool float_range_contains(const ges_float_range *range, double wanted) {
    int64_t low = 0;
    int64_t high = range->length;
    while (low < high) {
        int64_t middle = low + (high - low) / 2;
        double term = float_term(range, middle);
        if (term == wanted) {
            return true;
        }
        if ((term < wanted) == (range->step > 0)) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return false;
}

bool ges_range_contains(ges_value range, ges_value value) {
    if (value.header != GES_FORM_INTEGER) {
        return value.header == GES_FORM_FLOAT && range.header == GES_FORM_FLOAT_RANGE &&
               float_range_contains(range.as.object, value.as.real);
    }
    int64_t wanted = value.as.integer;
    if (range.header == GES_FORM_FLOAT_RANGE) {
        int64_t rounded;
        return ges_is_whole((double)wanted, &rounded) && rounded == wanted &&
               float_range_contains(range.as.object, (double)wanted);
    }
    const ges_integer_range *integers = range.as.object;
    return lies_ahead(integers->from, wanted, integers->step) && lies_ahead(wanted, integers->to, integers->step) &&
           distance(integers->from, wanted) % distance(0, integers->step) == 0;
}

// Both series are computed as a script would: exactly while the terms fit an int64, and in binary64 from there on.

static ges_value fibonacci(int64_t index) {
    int64_t previous = 1;
    int64_t term = 0;
    for (int64_t next; index != 0 && ges_add_exact(previous, term, &next); index--) {
        previous = term;
        term = next;
    }
    if (index == 0) {
        return ges_of_integer(term, GES_UNIT_NONE);
    }
    double real_previous = (double)previous;
    double real_term = (double)term;
    for (; index != 0; index--) {
        double next = real_previous + real_term;
        real_previous = real_term;
        real_term = next;
    }
    return ges_of_number(real_term, GES_UNIT_NONE);
}

static ges_value factorial(int64_t index) {
    int64_t factor = 1;
    int64_t term = 1;
    for (int64_t next; factor <= index && ges_multiply_exact(term, factor, &next); factor++) {
        term = next;
    }
    if (factor > index) {
        return ges_of_integer(term, GES_UNIT_NONE);
    }
    double real_term = (double)term;
    for (; factor <= index; factor++) {
        real_term *= (double)factor;
    }
    return ges_of_number(real_term, GES_UNIT_NONE);
}

ges_value ges_series_term(ges_value series, int64_t index) {
    if (index < 0) {
        return GES_NOTHING;
    }
    bool is_fibonacci = ges_series_of(series) == GES_SERIES_FIBONACCI;
    uint64_t position = (uint64_t)series.as.integer + (uint64_t)index;
    if (position > (is_fibonacci ? LAST_FINITE_FIBONACCI : LAST_FINITE_FACTORIAL)) {
        return ges_of_number(INFINITY, GES_UNIT_NONE);
    }
    return is_fibonacci ? fibonacci((int64_t)position) : factorial((int64_t)position);
}
