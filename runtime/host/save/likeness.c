// Recognising an edited program that has no `module` line, and whose name therefore changed with its content. What is
// left to go by is the name of its source, its handlers and its place.
#include "base/sort.h"
#include "host/save/match.h"

#define ANONYMOUS_PREFIX "anonymous.m"

/// Why two programs may be the same one, from the weakest reason to the strongest.
typedef enum likeness {
    UNLIKE,
    ONLY_LEFT,     ///< The save says too little to tell.
    SAME_SOURCE,   ///< With other handlers, in a save that is of this game.
    SIMILAR,       ///< A source is unknown, and they share half the handlers of the smaller one.
    NEARLY_EQUAL,  ///< They share three quarters of all their handlers.
    SOURCE_AGREES, ///< Similar, and with the same source.
} likeness;

enum {
    TELLING_HANDLERS = 3, ///< Two mods from different files may well have fewer than so many in common.
    FULL_SHARE = 1024
};

bool ges_is_anonymous(const char *module) {
    return strncmp(module, ANONYMOUS_PREFIX, sizeof ANONYMOUS_PREFIX - 1) == 0;
}

static const char *id_at(const ges_saved_registrant *saved, size_t place) {
    return ((const ges_saved_handler *)saved->by_id[place])->id;
}

static bool precedes(const void *first, const void *second) {
    const ges_saved_handler *left = first;
    const ges_saved_handler *right = second;
    int order = left->id != right->id ? strcmp(left->id, right->id) : 0;
    return order != 0 ? order < 0 : left < right;
}

void ges_sort_saved_handlers(ges_save_reader *reader, ges_saved_registrant *saved) {
    saved->by_id = ges_load_array(reader, saved->handler_count, sizeof *saved->by_id);
    if (saved->by_id != NULL) {
        for (size_t index = 0; index < saved->handler_count; index++) {
            saved->by_id[index] = &saved->handlers[index];
        }
        ges_sort_pointers(saved->by_id, saved->handler_count, precedes);
    }
}

static bool lies_before(const void *saved, size_t place, const void *start) {
    return strncmp(id_at(saved, place), ((const ges_text *)start)->data, ((const ges_text *)start)->length) < 0;
}

const ges_saved_handler *ges_find_saved_handler(const ges_saved_registrant *saved, ges_text start) {
    size_t low = ges_count_before(saved, saved->handler_count, lies_before, &start);
    bool is_found = low < saved->handler_count && strncmp(id_at(saved, low), start.data, start.length) == 0;
    return is_found ? saved->by_id[low] : NULL;
}

/// Numbers of handlers, apart from `initialization`, which any program may have.
typedef struct overlap {
    size_t theirs;
    size_t ours;
    size_t common;
} overlap;

static size_t count_handlers(const ges_matcher *self, const ges_saved_registrant *saved) {
    size_t count = 0;
    for (size_t place = 0; place < saved->handler_count; place++) {
        // Version 1 names a handler again for each list that has it.
        bool is_repeat =
            !self->knows_handlers && place != 0 && strcmp(id_at(saved, place - 1), id_at(saved, place)) == 0;
        count += !is_repeat && strcmp(id_at(saved, place), GES_INITIALIZATION_ID) != 0;
    }
    return count;
}

static overlap overlap_of(const ges_matcher *self, const ges_saved_registrant *saved, size_t saved_count,
                          const ges_registrant *ours) {
    overlap found = {saved_count, 0, 0};
    for (size_t index = 0; index < ours->recipient_count; index++) {
        const ges_recipient *recipient = &ours->recipients[index];
        if (recipient->topic != NULL) {
            // Version 1 reveals messages and not handlers, so one by name goes by that name and its bracket.
            ges_text id = ges_text_from(recipient->dispatch_id);
            id.length = !self->knows_handlers && recipient->signature == NULL ? id.length - 2 : id.length;
            found.ours++;
            found.common += found.common < saved_count && ges_find_saved_handler(saved, id) != NULL;
        }
    }
    return found;
}

static likeness likeness_of(const ges_matcher *self, const ges_identity *theirs, const ges_identity *ours,
                            overlap handlers, size_t share) {
    bool knows_sources = theirs->source != 0 && ours->source != 0;
    size_t fewer = handlers.theirs < handlers.ours ? handlers.theirs : handlers.ours;
    bool is_similar = handlers.common * 2 >= fewer;
    int anonymous_count = ges_is_anonymous(theirs->name) + ges_is_anonymous(ours->name);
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

/// The first of the host's programs that are most like a saved one, if they are at least so alike.
static ges_candidate *find_most_alike(const ges_matcher *self, const ges_candidate *theirs, likeness least) {
    ges_heap *heap = self->reader->heap;
    bool needs_source = least == SOURCE_AGREES || least == SAME_SOURCE;
    if ((needs_source && theirs->identity.source == 0) ||
        !ges_charge(heap, self->count / 64 + theirs->saved->handler_count)) {
        return NULL;
    }
    size_t saved_count = count_handlers(self, theirs->saved);
    ges_candidate *best = NULL;
    size_t best_share = 0;
    for (size_t index = self->saved_count; index < self->count && best_share != FULL_SHARE; index++) {
        ges_candidate *ours = &self->candidates[index];
        if (!ours->is_first || !ours->is_instance ||
            (needs_source && ours->identity.source != theirs->identity.source) ||
            !ges_charge(heap, 1 + ours->ours->recipient_count)) {
            continue;
        }
        overlap handlers = overlap_of(self, theirs->saved, saved_count, ours->ours);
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
        for (size_t index = 0; index < self->saved_count && !ges_failed(self->reader->heap); index++) {
            ges_candidate *theirs = &self->candidates[index];
            ges_candidate *ours =
                theirs->is_first && theirs->is_instance ? find_most_alike(self, theirs, (likeness)least) : NULL;
            if (ours != NULL) {
                ges_pair_twins(self, theirs, ours);
            }
        }
    }
}
