// Pairing a save's registrants with a host's.
//
// All that are alive in the save must be alive in the host, and all that are attached to the host must be in the save,
// in the same order. Either side may have more that are past receiving messages.
#include "base/sort.h"
#include "host/save/reader.h"
#include "program/migration.h"

/// A registrant of the save or of the host, among those that nothing but their order tells apart.
typedef struct twin {
    ges_identity identity;
    bool is_instance;
    int32_t priority;
    size_t count; ///< Of it and its later twins, those that must find a partner.
} twin;

typedef struct matcher {
    ges_save_reader *reader;
    const ges_saved_registrant *first;
    size_t saved_count;
    twin *twins; ///< The save's, then the host's at their `position`. NULL until they are needed.
    size_t twin_count;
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

static int compare_twins(const twin *left, const twin *right) {
    if (left->is_instance != right->is_instance || left->priority != right->priority) {
        return (left->is_instance != right->is_instance ? right->is_instance : left->priority < right->priority) ? -1
                                                                                                                 : 1;
    }
    return memcmp(left->identity.digest, right->identity.digest, sizeof left->identity.digest);
}

static bool precedes(const void *first, const void *second) {
    int order = compare_twins(first, second);
    return order != 0 ? order < 0 : (const twin *)first < (const twin *)second;
}

/// Adds to each count those of the later twins.
static void sum_twins(twin *twins, size_t count, void **sorted) {
    for (size_t index = 0; index < count; index++) {
        sorted[index] = &twins[index];
    }
    ges_sort_pointers(sorted, count, precedes);
    for (size_t index = count; index > 1; index--) {
        const twin *later = sorted[index - 1];
        twin *earlier = sorted[index - 2];
        earlier->count += compare_twins(earlier, later) == 0 ? later->count : 0;
    }
}

static bool count_twins(matcher *self) {
    const ges_host *host = self->reader->host;
    self->twin_count = self->saved_count;
    for (ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        each->position = self->twin_count++;
    }
    void **sorted = ges_allocate_array(&host->allocator, self->twin_count, sizeof *sorted);
    self->twins = sorted != NULL ? ges_allocate_array(&host->allocator, self->twin_count, sizeof(twin)) : NULL;
    if (self->twins != NULL) {
        for (size_t index = 0; index < self->saved_count; index++) {
            const ges_saved_registrant *saved = &self->first[index];
            self->twins[index] = (twin){{NULL, {0}}, saved->is_instance, saved->priority, is_needed(saved)};
            memcpy(self->twins[index].identity.digest, saved->digest, ges_digest_size(saved->is_instance));
        }
        for (const ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
            self->twins[each->position] =
                (twin){ges_identity_of(each), each->is_instance, each->priority, each->attached};
        }
        sum_twins(self->twins, self->saved_count, sorted);
        sum_twins(self->twins + self->saved_count, self->twin_count - self->saved_count, sorted);
    } else {
        ges_fail_memory(host->heap);
    }
    ges_deallocate(&host->allocator, sorted, self->twin_count * sizeof *sorted);
    return self->twins != NULL;
}

/// How many more twins of a pair are attached to the host than are alive in the save, from that pair on.
static ptrdiff_t surplus_of_twins(matcher *self, const ges_saved_registrant *saved, const ges_registrant *ours) {
    if (self->twins == NULL && !count_twins(self)) {
        return 0;
    }
    return (ptrdiff_t)self->twins[ours->position].count - (ptrdiff_t)self->twins[saved - self->first].count;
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
    matcher self = {.reader = reader, .first = saved, .saved_count = count};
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
    ges_deallocate(&reader->host->allocator, self.twins, self.twin_count * sizeof *self.twins);
    for (; ours != NULL; ours = ours->next) {
        if (ours->attached) {
            ges_refuse_save(reader, GES_CODE_SAVE_MISMATCH, "The save lacks the host's program or handler '%.200s'.",
                            ges_identity_of(ours).name);
        }
    }
}
