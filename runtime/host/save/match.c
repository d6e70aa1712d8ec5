// Pairing a save's registrants with a host's.
//
// All that are alive in the save must be alive in the host, and all that are attached to the host must be in the save,
// in the same order. Either side may have more that are past receiving messages.
#include "host/save/reader.h"

static bool is_needed(const ges_saved_registrant *saved) {
    return saved->standing != GES_STANDING_RETIRED;
}

static bool is_same(const ges_saved_registrant *saved, const ges_registrant *ours) {
    if (saved->is_instance != ours->is_instance || saved->priority != ours->priority) {
        return false;
    }
    ges_identity identity = ges_identity_of(ours);
    return memcmp(identity.digest, saved->digest, ges_digest_size(saved->is_instance)) == 0;
}

/// How many more twins of a pair are attached to the host than are alive in the save, from that pair on.
static ptrdiff_t surplus_of_twins(ges_heap *heap, const ges_saved_registrant *saved, const ges_saved_registrant *end,
                                  const ges_registrant *ours) {
    ptrdiff_t surplus = 0;
    for (const ges_registrant *each = ours; each != NULL && ges_charge(heap, 1); each = each->next) {
        surplus += each->attached && is_same(saved, each);
    }
    for (const ges_saved_registrant *each = saved; each != end && ges_charge(heap, 1); each++) {
        surplus -= is_needed(each) && is_same(each, ours);
    }
    return surplus;
}

/// One that could go without a partner must not take that of a twin which cannot.
static bool should_pair(ges_heap *heap, const ges_saved_registrant *saved, const ges_saved_registrant *end,
                        const ges_registrant *ours) {
    if ((is_needed(saved) && ours->captures == 0) || !is_same(saved, ours)) {
        return false;
    }
    if (is_needed(saved) == ours->attached) {
        return true;
    }
    ptrdiff_t surplus = surplus_of_twins(heap, saved, end, ours);
    return ours->attached ? surplus > 0 : surplus < 0;
}

void ges_match_registrants(ges_save_reader *reader, ges_saved_registrant *saved, size_t count) {
    ges_registrant *ours = reader->host->first_registrant;
    for (ges_saved_registrant *theirs = saved; theirs != saved + count && !ges_failed(reader->heap);) {
        if (ours != NULL && should_pair(reader->heap, theirs, saved + count, ours)) {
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
