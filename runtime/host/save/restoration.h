// A state that has been read from a save, and waits beside the host's own.
//
// Its routes are already in their topics, at epochs that the host has yet to reach. Its spans wait among their
// recipients' unused ones, latest first.
#ifndef GES_HOST_SAVE_RESTORATION_H
#define GES_HOST_SAVE_RESTORATION_H

#include "host/save/reader.h"

/// What marks staged deliveries, as the queue that had other marks is gone.
#define GES_RESTORED_STAGE 1

/// A route of version 1: the handlers of one signature or name, in dispatch order.
typedef struct ges_listed_route {
    ges_recipient **recipients;
    size_t count;
    size_t capacity;
    uint64_t partner; ///< The number of the route that the last message had beside this one.
    ges_route *made;  ///< Borrowed: what the two became, or NULL.
} ges_listed_route;

typedef struct ges_restoration {
    ges_save_reader reader;
    uint32_t version;
    int64_t now;
    int64_t idle_span;
    uint64_t sends;
    ges_random_state random;
    ges_counters start_counters;
    ges_saved_registrant *registrants;
    size_t registrant_count;
    uint64_t last_epoch; ///< Later than every route, and no earlier than any span begins.
    bool owner_may_hold; ///< The last delivery's owner is an attached instance, which can hold a timer's name.
    ges_dispatch dispatch;
    ges_rank resumption; ///< Of the current message.
    ges_queue queue;
    ges_cascade **cascades; ///< Owned, by their number.
    size_t cascade_count;
    size_t cascade_capacity;

    // Version 1 only.
    ges_listed_route *lists;
    size_t list_count;
    size_t list_capacity;
    size_t list_numbers[2]; ///< Of the last message: its signature's, and its name's.
    size_t span_count;
} ges_restoration;

// read_pending.c

/// Reads all that follows the registrants.
void ges_load_pending(ges_restoration *self);
/// A registrant that is alive in the save, or NULL.
ges_saved_registrant *ges_load_living(ges_restoration *self);
/// Frees what ges_load_pending kept beside the messages. The registrants must still be held.
void ges_pending_reader_close(ges_restoration *self);

// read_version1.c

/// Reads a delivery's two routes and its message. False, with nothing owned, after a failure.
bool ges_load_listed_delivery(ges_restoration *self, ges_delivery *delivery);
/// Reads how far the message that was read last has come.
ges_rank ges_load_listed_progress(ges_restoration *self);
/// Gives the last entry of the queue, which version 1 would have published in its turn, a timer that is due.
void ges_split_publication(ges_restoration *self);
/// Gives the attached registrants their open spans, once all messages are read.
void ges_open_listed_spans(ges_restoration *self);

#endif
