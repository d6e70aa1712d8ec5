// The one rule by which a restore and a rewind pair past registrants with a host's, whose scripts may have been patched
// since.
#ifndef GES_HOST_PAIRING_PAIRING_H
#define GES_HOST_PAIRING_PAIRING_H

#include "host/host.h"

/// What a registrant is known by, beside its priority.
typedef struct ges_identity {
    uint8_t digest[32]; ///< A program's content hash, or a subscription's digest.
    uint64_t module;    ///< A hash of a program's name.
    uint64_t source;    ///< A hash of the name of a program's first source, or 0 if that is unknown.
    bool is_anonymous;  ///< The compiler made up the name from the content.
} ges_identity;

typedef struct ges_candidate ges_candidate;
typedef int (*ges_candidate_order)(const ges_candidate *left, const ges_candidate *right);

/// A registrant of either side while it seeks a partner.
struct ges_candidate {
    void *past; ///< The record of a save or a snapshot. Exactly one of this and the next is set.
    ges_registrant *ours;
    bool is_instance;
    bool is_needed;  ///< A match that leaves it out is not exact: it was alive, or is attached to the host.
    bool has_failed; ///< A past program did not start.
    bool is_first;   ///< Of the twins that are left on its side.
    int32_t priority;
    size_t handler_count; ///< Of a past program, apart from `initialization`, which any may have.
    ges_identity identity;
    ges_candidate *partner;
    ges_candidate *next_twin;    ///< The next on its side that the last grouping could not tell from it.
    ges_candidate_order compare; ///< That grouping's. It is here since a sort has no other context.
};

typedef struct ges_matcher {
    ges_heap *heap; ///< Is charged for the work.
    /// Whether a past program had a handler for the same messages as one of the host's.
    bool (*had_handler)(const struct ges_matcher *self, const ges_candidate *theirs, const ges_recipient *ours);
    bool knows_handlers;       ///< The past side lists all of them.
    bool has_common_program;   ///< So both sides are of one game.
    ges_candidate *candidates; ///< The past ones and then the host's, each in the order of registration.
    size_t past_count;
    size_t count;
    void **sorted; ///< Room for a pointer to each.
} ges_matcher;

// identity.c

/// Fills in what follows from a module's name.
void ges_identify_module(ges_identity *identity, const char *name);
ges_identity ges_identity_of(const ges_registrant *registrant);
ges_candidate ges_candidate_of(ges_registrant *registrant);

// passes.c

/// Pairs all if the host has just the registrants that it had, in their order. Otherwise it pairs none.
bool ges_pair_exactly(ges_matcher *self);
/// Pairs as many as it can of those without a partner.
void ges_pair_patched(ges_matcher *self);
/// Pairs two lists of twins in order, as far as they go.
void ges_pair_twins(ges_matcher *self, ges_candidate *theirs, ges_candidate *ours);

// likeness.c

/// Pairs the programs without a module name that are left. Twins must have been grouped by their digests.
void ges_pair_by_likeness(ges_matcher *self);

#endif
