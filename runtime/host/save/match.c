// Shows a save's registrants to the pairing, and finds their handlers by name.
#include "host/save/match.h"

#include "base/sort.h"

static const char *id_at(const ges_saved_registrant *saved, size_t place) {
    return ((const ges_saved_handler *)saved->by_id[place])->id;
}

static bool precedes(const void *first, const void *second) {
    const ges_saved_handler *left = first;
    const ges_saved_handler *right = second;
    int order = left->id != right->id ? strcmp(left->id, right->id) : 0;
    return order != 0 ? order < 0 : left < right;
}

/// Fills in `by_id`, or latches the lack of memory.
static void sort_handlers(ges_save_reader *reader, ges_saved_registrant *saved) {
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

static bool had_handler(const ges_matcher *self, const ges_candidate *theirs, const ges_recipient *ours) {
    // Version 1 reveals messages and not handlers, so one by name goes by that name and its bracket.
    ges_text id = ges_text_from(ours->dispatch_id);
    id.length = !self->knows_handlers && ours->signature == NULL ? id.length - 2 : id.length;
    return ges_find_saved_handler(theirs->past, id) != NULL;
}

static void pair_patched(ges_matcher *self, ges_save_reader *reader) {
    bool has_program = false;
    for (ges_candidate *each = self->candidates; each != self->candidates + self->past_count; each++) {
        if (each->is_instance) {
            has_program |= each->is_needed;
            sort_handlers(reader, each->past);
            each->handler_count = !ges_failed(reader->heap) ? count_handlers(self, each->past) : 0;
        }
    }
    ges_pair_patched(self);
    if (has_program && !self->has_common_program) {
        ges_refuse_save(reader, GES_CODE_SAVE_MISMATCH, "The save is of another game: %s.",
                        "the host has none of its programs");
    }
}

static void list_candidates(ges_matcher *self, const ges_host *host, ges_saved_registrant *saved) {
    ges_candidate *next = self->candidates;
    for (ges_saved_registrant *each = saved; each != saved + self->past_count; each++) {
        *next++ = (ges_candidate){.past = each,
                                  .is_instance = each->is_instance,
                                  .is_needed = each->standing != GES_STANDING_RETIRED,
                                  .has_failed = each->start.error != NULL,
                                  .priority = each->priority,
                                  .identity = each->identity};
    }
    for (ges_registrant *each = host->first_registrant; each != NULL; each = each->next) {
        *next++ = ges_candidate_of(each);
    }
}

bool ges_match_registrants(ges_save_reader *reader, ges_saved_registrant *saved, size_t count, bool knows_handlers) {
    const ges_allocator *allocator = &reader->host->allocator;
    ges_matcher self = {.heap = reader->heap,
                        .had_handler = had_handler,
                        .knows_handlers = knows_handlers,
                        .past_count = count,
                        .count = count};
    for (const ges_registrant *each = reader->host->first_registrant; each != NULL; each = each->next) {
        self.count++;
    }
    self.candidates = ges_load_array(reader, self.count, sizeof *self.candidates);
    self.sorted = ges_load_array(reader, self.count, sizeof *self.sorted);
    bool is_exact = false;
    if (self.candidates != NULL && self.sorted != NULL) {
        list_candidates(&self, reader->host, saved);
        is_exact = ges_pair_exactly(&self);
        if (!is_exact) {
            pair_patched(&self, reader);
        }
        for (size_t index = 0; index < count; index++) {
            const ges_candidate *partner = self.candidates[index].partner;
            if (partner != NULL) {
                saved[index].ours = partner->ours;
                partner->ours->holds++;
                saved[index].is_unchanged = memcmp(saved[index].identity.digest, partner->identity.digest,
                                                   sizeof partner->identity.digest) == 0;
            }
        }
    }
    ges_deallocate(allocator, self.candidates, self.count * sizeof *self.candidates);
    ges_deallocate(allocator, self.sorted, self.count * sizeof *self.sorted);
    return is_exact;
}
