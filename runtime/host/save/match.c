// Pairing a save's registrants with a host's.
//
// All that are alive in the save must be alive in the host, and all that are attached to the host must be in the save,
// in the same order. Either side may have more that are past receiving messages.
#include "host/save/reader.h"

static bool is_same(const ges_saved_registrant *saved, const ges_registrant *ours) {
    if (saved->is_instance != ours->is_instance || saved->priority != ours->priority ||
        (saved->standing != GES_STANDING_RETIRED && ours->captures == 0)) {
        return false;
    }
    ges_identity identity = ges_identity_of(ours);
    return memcmp(identity.digest, saved->digest, ges_digest_size(saved->is_instance)) == 0 &&
           strcmp(identity.name, saved->name) == 0;
}

/// `surplus` is how many more are attached to the host than are alive in the save, from here on. It keeps an optional
/// one from taking the partner of an equal one that needs it.
static bool should_pair(const ges_saved_registrant *saved, const ges_registrant *ours, ptrdiff_t surplus) {
    bool is_needed = saved->standing != GES_STANDING_RETIRED;
    return is_same(saved, ours) && (is_needed == ours->attached || (is_needed ? surplus < 0 : surplus > 0));
}

void ges_match_registrants(ges_save_reader *reader, ges_saved_registrant *saved, size_t count) {
    ges_registrant *ours = reader->host->first_registrant;
    ptrdiff_t surplus = 0;
    for (const ges_registrant *each = ours; each != NULL; each = each->next) {
        surplus += each->attached;
    }
    for (size_t index = 0; index < count; index++) {
        surplus -= saved[index].standing != GES_STANDING_RETIRED;
    }
    for (ges_saved_registrant *theirs = saved; theirs != saved + count;) {
        bool is_needed = theirs->standing != GES_STANDING_RETIRED;
        if (ours != NULL && should_pair(theirs, ours, surplus)) {
            surplus += (ptrdiff_t)is_needed - (ptrdiff_t)ours->attached;
            ours->holds++;
            (theirs++)->ours = ours;
            ours = ours->next;
        } else if (!is_needed) {
            theirs++;
        } else if (ours != NULL && !ours->attached) {
            ours = ours->next;
        } else {
            ges_refuse_save(reader, GES_CODE_SAVE_MISMATCH,
                            theirs->is_instance
                                ? "The host lacks the save's program '%.200s', in that version, order and priority."
                                : "The host lacks the save's handler '%.200s', with those tags, order and priority.",
                            theirs->name);
            return;
        }
    }
    for (; ours != NULL; ours = ours->next) {
        if (ours->attached) {
            ges_refuse_save(reader, GES_CODE_SAVE_MISMATCH, "The save lacks the host's program or handler '%.200s'.",
                            ges_identity_of(ours).name);
        }
    }
}
