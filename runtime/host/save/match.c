// Pairing a save's registrants with a host's.
//
// All that are alive in the save must be alive in the host, and all that are attached to the host must be in the save,
// in the same order. Either side may have more that are past receiving messages.
#include "host/save/reader.h"
#include "program/migration.h"

typedef struct matcher {
    ges_save_reader *reader;
    const ges_saved_registrant *end;
    const ges_program *hashed; ///< The last one asked about, so that no instance's is hashed twice.
    uint8_t old_hash[32];
} matcher;

static bool is_needed(const ges_saved_registrant *saved) {
    return saved->standing != GES_STANDING_RETIRED;
}

/// Whether a registrant has a digest, and the kind and priority of a saved one.
static bool is_known_by(const ges_registrant *ours, const ges_saved_registrant *saved, const uint8_t *digest) {
    if (saved->is_instance != ours->is_instance || saved->priority != ours->priority) {
        return false;
    }
    ges_identity identity = ges_identity_of(ours);
    return memcmp(identity.digest, digest, ges_digest_size(saved->is_instance)) == 0;
}

/// Whether a save of release 0.1.0 means this instance, whose program had other bytes then.
static bool was_same(matcher *self, const ges_saved_registrant *saved, const ges_registrant *ours) {
    if (!saved->is_instance || !ours->is_instance || saved->priority != ours->priority) {
        return false;
    }
    const ges_program *program = ((const ges_instance *)ours)->program;
    if (program != self->hashed &&
        !ges_image_old_hash(&program->image, &self->reader->host->allocator, self->old_hash)) {
        ges_fail_memory(self->reader->heap);
        return false;
    }
    self->hashed = program;
    return memcmp(self->old_hash, saved->digest, sizeof self->old_hash) == 0;
}

static bool are_twins(const ges_saved_registrant *left, const ges_saved_registrant *right) {
    return left->is_instance == right->is_instance && left->priority == right->priority &&
           memcmp(left->digest, right->digest, ges_digest_size(left->is_instance)) == 0;
}

/// How many more twins of a pair are attached to the host than are alive in the save, from that pair on.
static ptrdiff_t surplus_of_twins(const matcher *self, const ges_saved_registrant *saved, const ges_registrant *ours) {
    ges_heap *heap = self->reader->heap;
    ges_identity identity = ges_identity_of(ours);
    ptrdiff_t surplus = 0;
    for (const ges_registrant *each = ours; each != NULL && ges_charge(heap, 1); each = each->next) {
        surplus += each->attached && is_known_by(each, saved, identity.digest);
    }
    for (const ges_saved_registrant *each = saved; each != self->end && ges_charge(heap, 1); each++) {
        surplus -= is_needed(each) && are_twins(each, saved);
    }
    return surplus;
}

/// One that could go without a partner must not take that of a twin which cannot.
static bool should_pair(matcher *self, const ges_saved_registrant *saved, const ges_registrant *ours) {
    if ((is_needed(saved) && ours->captures == 0) ||
        !(is_known_by(ours, saved, saved->digest) || was_same(self, saved, ours))) {
        return false;
    }
    if (is_needed(saved) == ours->attached) {
        return true;
    }
    ptrdiff_t surplus = surplus_of_twins(self, saved, ours);
    return ours->attached ? surplus > 0 : surplus < 0;
}

void ges_match_registrants(ges_save_reader *reader, ges_saved_registrant *saved, size_t count) {
    matcher self = {.reader = reader, .end = saved + count};
    ges_registrant *ours = reader->host->first_registrant;
    for (ges_saved_registrant *theirs = saved; theirs != saved + count && !ges_failed(reader->heap);) {
        if (ours != NULL && should_pair(&self, theirs, ours)) {
            ours->holds++;
            (theirs++)->ours = ours;
            ours = ours->next;
        } else if (!is_needed(theirs)) {
            theirs++;
        } else if (ours != NULL && !ours->attached) {
            ours = ours->next;
        } else {
            ges_refuse_save(reader, GES_CODE_SAVE_MISMATCH,
                            theirs->is_instance
                                ? "The host lacks the save's program '%.200s', in that version, order and priority."
                                : "The host lacks the save's handler '%.200s', with those tags, order and priority.",
                            theirs->name);
        }
    }
    for (; ours != NULL; ours = ours->next) {
        if (ours->attached) {
            ges_refuse_save(reader, GES_CODE_SAVE_MISMATCH, "The save lacks the host's program or handler '%.200s'.",
                            ges_identity_of(ours).name);
        }
    }
}
