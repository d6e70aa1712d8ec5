// Recognising an edited program that has no `module` line, and whose name therefore changed with its content. What is
// left to go by is the name of its source, its handlers and its place.
#include "host/pairing/pairing.h"

/// Why two programs may be the same one, from the weakest reason to the strongest.
typedef enum likeness {
    UNLIKE,
    ONLY_LEFT,     ///< The past says too little to tell.
    SAME_SOURCE,   ///< With other handlers, where both sides are of one game.
    SIMILAR,       ///< A source is unknown, and they share half the handlers of the smaller one.
    NEARLY_EQUAL,  ///< They share three quarters of all their handlers.
    SOURCE_AGREES, ///< Similar, and with the same source.
} likeness;

enum {
    TELLING_HANDLERS = 3, ///< Two mods from different files may well have fewer than so many in common.
    FULL_SHARE = 1024
};

/// Numbers of handlers, apart from `initialization`, which any program may have.
typedef struct overlap {
    size_t theirs;
    size_t ours;
    size_t common;
} overlap;

static overlap overlap_of(const ges_matcher *self, const ges_candidate *theirs, const ges_registrant *ours) {
    overlap found = {theirs->handler_count, 0, 0};
    for (size_t index = 0; index < ours->recipient_count; index++) {
        const ges_recipient *recipient = &ours->recipients[index];
        if (recipient->topic != NULL) {
            found.ours++;
            found.common += found.common < found.theirs && self->had_handler(self, theirs, recipient);
        }
    }
    return found;
}

static likeness likeness_of(const ges_matcher *self, const ges_identity *theirs, const ges_identity *ours,
                            overlap handlers, size_t share) {
    bool knows_sources = theirs->source != 0 && ours->source != 0;
    size_t fewer = handlers.theirs < handlers.ours ? handlers.theirs : handlers.ours;
    bool is_similar = handlers.common * 2 >= fewer;
    int anonymous_count = theirs->is_anonymous + ours->is_anonymous;
    // A file may also have gained or lost its `module` line.
    if (knows_sources && theirs->source == ours->source && anonymous_count != 0) {
        return is_similar ? SOURCE_AGREES : self->has_common_program ? SAME_SOURCE : UNLIKE;
    }
    if (anonymous_count != 2) {
        return UNLIKE;
    }
    if (share >= FULL_SHARE * 3 / 4 &&
        (!knows_sources || handlers.common >= TELLING_HANDLERS || !self->has_common_program)) {
        return NEARLY_EQUAL;
    }
    if (knows_sources || !is_similar) {
        return UNLIKE;
    }
    bool says_nothing = handlers.theirs == 0 && (!self->knows_handlers || handlers.ours == 0);
    return handlers.common != 0 ? SIMILAR : says_nothing ? ONLY_LEFT : UNLIKE;
}

/// The first of the host's programs that are most like a past one, if they are at least so alike.
static ges_candidate *find_most_alike(const ges_matcher *self, const ges_candidate *theirs, likeness least) {
    ges_heap *heap = self->heap;
    bool needs_source = least == SOURCE_AGREES || least == SAME_SOURCE;
    if ((needs_source && theirs->identity.source == 0) || !ges_charge(heap, self->count / 64 + theirs->handler_count)) {
        return NULL;
    }
    ges_candidate *best = NULL;
    size_t best_share = 0;
    for (size_t index = self->past_count; index < self->count && best_share != FULL_SHARE; index++) {
        ges_candidate *ours = &self->candidates[index];
        if (!ours->is_first || !ours->is_instance ||
            (needs_source && ours->identity.source != theirs->identity.source) ||
            !ges_charge(heap, 1 + ours->ours->recipient_count)) {
            continue;
        }
        overlap handlers = overlap_of(self, theirs, ours->ours);
        size_t all = handlers.theirs + (self->knows_handlers ? handlers.ours - handlers.common : 0);
        size_t share = all != 0 ? (size_t)((uint64_t)handlers.common * FULL_SHARE / all) : 0;
        if (likeness_of(self, &theirs->identity, &ours->identity, handlers, share) >= least &&
            (best == NULL || share > best_share)) {
            best_share = share;
            best = ours;
        }
    }
    return best;
}

void ges_pair_by_likeness(ges_matcher *self) {
    for (int least = SOURCE_AGREES; least != UNLIKE; least--) {
        for (size_t index = 0; index < self->past_count && !ges_failed(self->heap); index++) {
            ges_candidate *theirs = &self->candidates[index];
            ges_candidate *ours =
                theirs->is_first && theirs->is_instance ? find_most_alike(self, theirs, (likeness)least) : NULL;
            if (ours != NULL) {
                ges_pair_twins(self, theirs, ours);
            }
        }
    }
}
