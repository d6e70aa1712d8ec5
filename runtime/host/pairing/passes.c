// Pairing past registrants with a host's, in passes from the surest sign to the weakest. Each pass groups those
// that are left into *twins*, which it cannot tell apart, and pairs those in the order of their registration.
#include "host/pairing/pairing.h"

#include "base/sort.h"

#define ORDER(left, right) ((left) < (right) ? -1 : (left) > (right))

static int compare_digests(const ges_candidate *left, const ges_candidate *right) {
    return left->is_instance != right->is_instance
               ? ORDER(left->is_instance, right->is_instance)
               : memcmp(left->identity.digest, right->identity.digest, sizeof left->identity.digest);
}

static int compare_registrations(const ges_candidate *left, const ges_candidate *right) {
    return left->priority != right->priority ? ORDER(left->priority, right->priority) : compare_digests(left, right);
}

static int compare_modules(const ges_candidate *left, const ges_candidate *right) {
    return left->is_instance && right->is_instance ? ORDER(left->identity.module, right->identity.module)
                                                   : compare_digests(left, right);
}

static int compare_sources(const ges_candidate *left, const ges_candidate *right) {
    return ORDER(left->identity.source, right->identity.source);
}

static int compare_files(const ges_candidate *left, const ges_candidate *right) {
    return left->identity.source != right->identity.source ? compare_sources(left, right)
                                                           : compare_modules(left, right);
}

static bool precedes(const void *first, const void *second) {
    const ges_candidate *left = first;
    int order = left->compare(left, second);
    return order != 0 ? order < 0 : first < second;
}

typedef void (*twins_fn)(ges_matcher *self, ges_candidate *theirs, ges_candidate *ours);

/// Visits the twins of each group among those without a partner, or among all. Either side may have none.
static void group(ges_matcher *self, ges_candidate_order compare, bool takes_all, twins_fn visit) {
    size_t left = 0;
    for (size_t index = 0; index < self->count; index++) {
        ges_candidate *each = &self->candidates[index];
        each->is_first = false;
        each->compare = compare;
        self->sorted[left] = each;
        left += takes_all || each->partner == NULL;
    }
    ges_sort_pointers(self->sorted, left, precedes);
    while (left != 0) {
        ges_candidate *first[2] = {NULL, NULL};
        const ges_candidate *last = self->sorted[left - 1];
        for (; left != 0 && compare(self->sorted[left - 1], last) == 0; left--) {
            ges_candidate *twin = self->sorted[left - 1];
            twin->next_twin = first[twin->ours != NULL];
            first[twin->ours != NULL] = twin;
        }
        visit(self, first[0], first[1]);
    }
}

static size_t count_needed(const ges_candidate *twin) {
    size_t count = 0;
    for (; twin != NULL; twin = twin->next_twin) {
        count += twin->is_needed;
    }
    return count;
}

static void mark_first(ges_candidate *theirs, ges_candidate *ours) {
    if (theirs != NULL) {
        theirs->is_first = true;
    }
    if (ours != NULL) {
        ours->is_first = true;
    }
}

// One that could go without a partner must not take that of a twin which cannot.
void ges_pair_twins(ges_matcher *self, ges_candidate *theirs, ges_candidate *ours) {
    size_t their_needs = count_needed(theirs);
    size_t our_needs = count_needed(ours);
    while (theirs != NULL && ours != NULL && ges_charge(self->heap, 1)) {
        // An edit gives a program that failed to start another try.
        bool is_mended = theirs->has_failed && compare_digests(theirs, ours) != 0;
        bool passes_ours =
            theirs->is_needed && !ours->is_needed && (ours->ours->captures == 0 || our_needs >= their_needs);
        bool passes_theirs = is_mended || (!theirs->is_needed && ours->is_needed && their_needs >= our_needs);
        if (!passes_ours && !passes_theirs) {
            theirs->partner = ours;
            ours->partner = theirs;
            self->has_common_program |= theirs->is_instance;
        }
        if (!passes_ours) {
            their_needs -= theirs->is_needed;
            theirs->is_first = false;
            theirs = theirs->next_twin;
        }
        if (!passes_theirs) {
            our_needs -= ours->is_needed;
            ours->is_first = false;
            ours = ours->next_twin;
        }
    }
    mark_first(theirs, ours);
}

/// Where only some instances of a program were edited, they pair in order with the rest of their module.
static void pair_unless_split(ges_matcher *self, ges_candidate *theirs, ges_candidate *ours) {
    if (theirs != NULL && (!theirs->is_instance || count_needed(theirs) == count_needed(ours))) {
        ges_pair_twins(self, theirs, ours);
    }
}

static bool has_one_digest(const ges_candidate *twin) {
    while (twin != NULL && twin->next_twin != NULL && compare_digests(twin, twin->next_twin) == 0) {
        twin = twin->next_twin;
    }
    return twin == NULL || twin->next_twin == NULL;
}

/// A source's name says nothing if the engine gives it to several programs.
static void forget_shared_source(ges_matcher *self, ges_candidate *theirs, ges_candidate *ours) {
    (void)self;
    if (!has_one_digest(theirs) || !has_one_digest(ours)) {
        for (; theirs != NULL; theirs = theirs->next_twin) {
            theirs->identity.source = 0;
        }
        for (; ours != NULL; ours = ours->next_twin) {
            ours->identity.source = 0;
        }
    }
}

static void pair_if_sourced(ges_matcher *self, ges_candidate *theirs, ges_candidate *ours) {
    if (theirs != NULL && theirs->identity.source != 0) {
        ges_pair_twins(self, theirs, ours);
    }
}

static ges_candidate *without_retired(ges_candidate *twins) {
    for (ges_candidate **link = &twins; *link != NULL;) {
        if ((*link)->ours != NULL ? (*link)->ours->captures != 0 : (*link)->is_needed) {
            link = &(*link)->next_twin;
        } else {
            *link = (*link)->next_twin;
        }
    }
    return twins;
}

/// A retired program has no handlers to be recognised by.
static void mark_first_living(ges_matcher *self, ges_candidate *theirs, ges_candidate *ours) {
    (void)self;
    mark_first(without_retired(theirs), without_retired(ours));
}

/// Whether all that need a partner have one, and those that were alive are in the same order.
static bool is_complete(const ges_matcher *self) {
    const ges_candidate *last = self->candidates;
    for (const ges_candidate *each = self->candidates; each != self->candidates + self->count; each++) {
        bool is_ordered = each->is_needed && each->past != NULL;
        if (each->is_needed && (each->partner == NULL || (is_ordered && each->partner < last))) {
            return false;
        }
        last = is_ordered ? each->partner : last;
    }
    return true;
}

/// The usual case, which needs no sorting: the host was built just as it was.
static bool pair_alike(ges_matcher *self) {
    ges_candidate *ours = self->candidates + self->past_count;
    bool is_alike = self->count == 2 * self->past_count;
    for (size_t index = 0; is_alike && index < self->past_count; index++) {
        is_alike = self->candidates[index].is_needed == ours[index].is_needed &&
                   compare_registrations(&self->candidates[index], &ours[index]) == 0;
    }
    for (size_t index = 0; is_alike && index < self->past_count; index++) {
        self->candidates[index].partner = &ours[index];
        ours[index].partner = &self->candidates[index];
    }
    return is_alike;
}

bool ges_pair_exactly(ges_matcher *self) {
    if (!pair_alike(self)) {
        group(self, compare_registrations, false, ges_pair_twins);
    }
    if (is_complete(self)) {
        return true;
    }
    self->has_common_program = false;
    for (size_t index = 0; index < self->count; index++) {
        self->candidates[index].partner = NULL;
    }
    return false;
}

void ges_pair_patched(ges_matcher *self) {
    group(self, compare_sources, true, forget_shared_source);
    group(self, compare_registrations, false, pair_unless_split);
    group(self, compare_digests, false, pair_unless_split);
    group(self, compare_files, false, pair_if_sourced);
    group(self, compare_modules, false, ges_pair_twins);
    group(self, compare_digests, false, mark_first_living);
    ges_pair_by_likeness(self);
}
