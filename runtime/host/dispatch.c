// Finding the next recipient of an initialization, and the place to go on from after a change.
#include "host/dispatch.h"

extern inline const ges_recipient *ges_dispatch_peek(ges_dispatch *dispatch);

const ges_recipient *ges_dispatch_peek_initialization(ges_dispatch *dispatch) {
    const ges_instance *instance = dispatch->delivery.route->initialized;
    for (; instance != NULL && dispatch->next < instance->registrant.recipient_count; dispatch->next++) {
        if (instance->registrant.recipients[dispatch->next].topic == NULL) {
            return &instance->registrant.recipients[dispatch->next];
        }
    }
    return NULL;
}

void ges_dispatch_seek(ges_dispatch *dispatch, ges_rank rank) {
    ges_dispatch_line_up(dispatch);
    for (const ges_recipient *next = ges_dispatch_peek(dispatch);
         next != NULL && ges_rank_precedes(ges_rank_of(next), rank); next = ges_dispatch_peek(dispatch)) {
        dispatch->next++;
    }
}
