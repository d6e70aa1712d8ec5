// The message being delivered, and its way through its recipients.
#ifndef GES_HOST_DISPATCH_H
#define GES_HOST_DISPATCH_H

#include "host/delivery.h"

typedef struct ges_dispatch {
    ges_delivery delivery; ///< Its message is NULL when there is none.
    size_t next;           ///< The place in the lineup, or among an instance's handlers. SIZE_MAX once none is left.
    const ges_recipient *running; ///< NULL between handlers.
    int64_t work_left;            ///< Of a paused script handler.
    int64_t executed;             ///< By a paused script handler.
    ges_instance *initializing;   ///< The instance whose initialization this is, or NULL.
} ges_dispatch;

/// Prepares to deliver a message from its first recipient.
GES_INLINE void ges_dispatch_line_up(ges_dispatch *dispatch) {
    if (dispatch->delivery.route->topic != NULL && !ges_route_is_lined_up(dispatch->delivery.route)) {
        ges_route_line_up(dispatch->delivery.route, dispatch->delivery.message);
    }
    dispatch->next = 0;
}

/// ges_dispatch_peek for a route without a topic.
const ges_recipient *ges_dispatch_peek_initialization(ges_dispatch *dispatch);

/// Passes over those that do not take the message, and gives the next recipient or NULL. Raising `next` passes it.
GES_FAST_INLINE const ges_recipient *ges_dispatch_peek(ges_dispatch *dispatch) {
    const ges_delivery *delivery = &dispatch->delivery;
    const ges_topic *topic = delivery->route->topic;
    if (GES_UNLIKELY(topic == NULL)) {
        return ges_dispatch_peek_initialization(dispatch);
    }
    for (; dispatch->next < topic->lineup_count; dispatch->next++) {
        const ges_recipient *recipient = topic->lineup[dispatch->next];
        if (ges_recipient_takes(recipient, delivery->route, ges_signature_of(delivery->message),
                                delivery->message->tags, delivery->owner)) {
            return recipient;
        }
    }
    return NULL;
}

/// Lines the recipients up afresh, and passes those that come before a rank.
void ges_dispatch_seek(ges_dispatch *dispatch, ges_rank rank);

#endif
