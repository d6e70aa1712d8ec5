// The two orders of the language: that of sorting, and that of taking the highest or lowest.
#include "base/names.h"
#include "value/scalar.h"
#include "value/walk.h"

/// Exact, so that the order stays transitive among integers that round to one binary64.
static int order_mixed(int64_t integer, double real) {
    double rounded = (double)integer;
    int64_t whole;
    if (rounded != real) {
        return GES_ORDER(rounded, real);
    }
    return ges_is_whole(real, &whole) ? GES_ORDER(integer, whole) : -1;
}

static int order_numeric(ges_value left, ges_value right) {
    if (ges_is_exact(left)) {
        int64_t integer = ges_exact_of(left);
        return ges_is_exact(right) ? GES_ORDER(integer, ges_exact_of(right)) : order_mixed(integer, right.as.real);
    }
    return ges_is_exact(right) ? -order_mixed(ges_exact_of(right), left.as.real)
                               : GES_ORDER(left.as.real, right.as.real);
}

/// For values of one rank and unit that are not both numeric.
static int order_within_rank(ges_value left, ges_value right) {
    if (ges_is_string(left) || left.header == GES_FORM_BYTES) {
        int order = ges_text_compare(ges_raw_bytes_of(left), ges_raw_bytes_of(right));
        return GES_ORDER(order, 0);
    }
    int order = 0;
    for (int axis = 0; ges_is_spatial(left) && axis < 3 && order == 0; axis++) {
        order = GES_ORDER(ges_xyz_of(left)[axis], ges_xyz_of(right)[axis]);
    }
    return order;
}

bool ges_sort_order(ges_value left, ges_value right, int *order) {
    bool numeric = ges_is_numeric(left) && ges_is_numeric(right);
    *order = numeric ? 0 : GES_ORDER(ges_facts_of(left)->sort_rank, ges_facts_of(right)->sort_rank);
    if (*order != 0) {
        return true;
    }
    if (ges_unit_of(left) != ges_unit_of(right)) {
        return false;
    }
    *order = numeric ? order_numeric(left, right) : order_within_rank(left, right);
    return true;
}

int ges_selection_order(ges_value left, ges_value right) {
    bool numeric = ges_is_numeric(left) && ges_is_numeric(right);
    int order = numeric ? 0 : GES_ORDER(ges_facts_of(left)->selection_rank, ges_facts_of(right)->selection_rank);
    if (order == 0) {
        order = GES_ORDER(ges_unit_of(left), ges_unit_of(right));
    }
    if (order != 0) {
        return order;
    }
    return numeric ? order_numeric(left, right) : order_within_rank(left, right);
}
