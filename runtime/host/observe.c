// Telling the observer what becomes of each send, under its ID.
#include "host/host.h"
#include "host/named.h"

#define TELL(host, id, callback, ...)                                                                     \
    do {                                                                                                  \
        if ((host)->observer.callback != NULL) {                                                          \
            ges_activity outer = ges_host_enter(host, GES_ACTIVITY_SEALED);                               \
            (host)->observed_id = (id);                                                                   \
            GES_CALL_ENGINE((host)->heap, (host)->observer.callback((host)->observer.user, __VA_ARGS__)); \
            (host)->observed_id = 0;                                                                      \
            (host)->activity = outer;                                                                     \
        }                                                                                                 \
    } while (0)

ges_timer_info ges_timer_info_of(const ges_delivery *delivery, int64_t deadline, int64_t now,
                                 const ges_registrant *sender) {
    const ges_named_timer *named = ges_named_timer_of(delivery);
    return (ges_timer_info){.struct_size = sizeof(ges_timer_info),
                            .publishes = (delivery->flags & GES_DELIVERY_PUBLISH) != 0,
                            .name = named != NULL ? ges_of_object(GES_FORM_TEXT, named->name) : GES_NOTHING,
                            .deadline = deadline,
                            .delay = deadline > now ? deadline - now : 0,
                            .period = named != NULL ? named->period : 0,
                            .message = delivery->message,
                            .sender = (const ges_instance *)sender};
}

void ges_host_observe_emit(ges_host *host, const ges_message *message, bool accepted, uint64_t id) {
    TELL(host, id, message_emitted, message, accepted);
}

void ges_host_observe_publish(ges_host *host, const ges_message *message, const ges_publish_result *result,
                              uint64_t id) {
    TELL(host, id, message_published, message, result);
}

void ges_host_observe_schedule(ges_host *host, const ges_delivery *delivery, int64_t deadline,
                               const ges_registrant *sender) {
    if (host->observer.message_scheduled != NULL) {
        ges_timer_info info = ges_timer_info_of(delivery, deadline, ges_host_now(host), sender);
        TELL(host, delivery->id, message_scheduled, &info);
    }
}

void ges_host_observe_discard(ges_host *host, const ges_delivery *delivery) {
    TELL(host, delivery->id, message_discarded, delivery->message);
}

void ges_host_observe_dispatch(ges_host *host, const ges_recipient *recipient, bool has_ended) {
    const ges_delivery *delivery = &host->dispatch.delivery;
    if (has_ended) {
        TELL(host, delivery->id, dispatch_completed, delivery->message, recipient->dispatch_id);
    } else {
        TELL(host, delivery->id, dispatch_started, delivery->message, recipient->dispatch_id);
    }
}

uint64_t ges_host_send_id(const ges_host *host) {
    return host != NULL ? host->observed_id : 0;
}
