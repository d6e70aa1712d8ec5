// A state that has been read from a save, and waits beside the host's own.
//
// Its routes are already in their topics, at epochs that the host has yet to reach. Its spans wait among their
// recipients' unused ones, latest first.
#ifndef GES_HOST_SAVE_RESTORATION_H
#define GES_HOST_SAVE_RESTORATION_H

#include "host/save/match.h"

/// What marks staged deliveries, as the queue that had other marks is gone.
#define GES_RESTORED_STAGE 1

/// A handler in a list of version 1.
typedef struct ges_listed_handler {
    ges_saved_registrant *registrant;
    uint64_t index;
} ges_listed_handler;

/// A route of version 1: the handlers of one signature or name, in dispatch order.
typedef struct ges_listed_route {
    ges_listed_handler *handlers;
    size_t count;
    const ges_recipient *known; ///< One of them that the host has unchanged, or NULL.
    uint64_t partner;           ///< The number of the route that the last message had beside this one.
    ges_route *made;            ///< Borrowed: what the two became, or NULL.
} ges_listed_route;

/// A message of version 1, which is read before its recipients can be known.
typedef struct ges_listed_message {
    ges_message *message; ///< Borrowed from the reader.
    size_t lists[2];      ///< The numbers of its signature's, and of its name's.
    size_t end;           ///< The offset after it.
} ges_listed_message;

typedef struct ges_restoration {
    ges_save_reader reader;
    uint32_t version;
    bool is_exact;
    bool has_stage; ///< The save's current message is an initialization, though the host may have lost that.
    int64_t now;
    int64_t idle_span;
    uint64_t sends;
    ges_random_state random;
    ges_counters start_counters;
    ges_saved_registrant *registrants; ///< The save's, and then the attached ones that it does not know.
    size_t saved_count;
    size_t registrant_count;
    size_t registrant_capacity;
    size_t span_count;
    uint64_t last_epoch;               ///< Later than every route, and no earlier than any span begins.
    const ges_saved_registrant *owner; ///< Of the last delivery, or NULL.
    ges_dispatch dispatch;
    ges_rank resumption; ///< Of the current message.
    ges_queue queue;
    ges_value state;
    ges_cascade **cascades; ///< Owned, by their number.
    size_t cascade_count;
    size_t cascade_capacity;

    // Version 1 only.
    ges_listed_route *lists;
    size_t list_count;
    size_t list_capacity;
    ges_listed_message *messages;
    size_t message_count;
    size_t message_capacity;
    size_t messages_taken;
} ges_restoration;

/// Whether it is alive in the save, and the host has it.
GES_INLINE bool ges_lives_on(const ges_saved_registrant *saved) {
    return saved->standing != GES_STANDING_RETIRED && saved->ours != NULL;
}

/// The first epoch of a restored state, which is kept for resume.c.
GES_INLINE uint64_t ges_resumed_epoch(const ges_restoration *self) {
    return self->reader.host->router.epoch + 1;
}

// read_handlers.c

uint64_t ges_epoch_of(ges_restoration *self, uint64_t generation);
/// The epoch of a topic's next route.
uint64_t ges_next_epoch(const ges_restoration *self, const ges_topic *topic);
/// Refuses a save that needs far more spans than it has bytes.
bool ges_count_span(ges_restoration *self);
/// Notes a handler whose spans come next. False after a latched failure.
bool ges_add_saved_handler(ges_save_reader *reader, ges_saved_registrant *saved, const char *id);
/// Reads and checks a living registrant's handlers, before it has a partner.
void ges_load_handlers(ges_restoration *self, ges_saved_registrant *saved);
/// Gives the partner's handlers the spans of the saved ones.
void ges_inherit_saved_spans(ges_restoration *self, ges_saved_registrant *saved);
/// Stretches a recipient's latest span, or adds one, to hold epochs that are later than its others.
void ges_cover(ges_restoration *self, ges_recipient *recipient, uint64_t from, uint64_t until);
/// Lets new messages reach each handler of an attached registrant, once all messages are read.
void ges_open_spans(ges_restoration *self, const ges_saved_registrant *saved);

// read_pending.c

/// Reads the messages, once the registrants have their partners.
void ges_load_pending(ges_restoration *self);
/// A registrant that is alive in the save, or NULL.
ges_saved_registrant *ges_living_at(ges_restoration *self, uint64_t position);

// resume.c

/// Reads how far the current message has come.
void ges_load_progress(ges_restoration *self);
/// Settles who still gets the current message after a match that is not exact, once all messages are read.
void ges_resume_patched(ges_restoration *self);

// read_version1.c

/// Reads ahead through the messages, which are all that tells of the handlers.
void ges_survey_listed_messages(ges_restoration *self);
/// Checks the lists against the handlers that the host has unchanged.
void ges_check_lists(ges_restoration *self);
/// Takes the next message with its route. False, with nothing owned, after a failure.
bool ges_load_listed_delivery(ges_restoration *self, ges_delivery *delivery);
/// Reads how far the current message has come.
void ges_load_listed_progress(ges_restoration *self);
/// Gives the last entry of the queue, which version 1 would have published in its turn, a timer that is due.
void ges_split_publication(ges_restoration *self);
void ges_lists_close(ges_restoration *self);

#endif
