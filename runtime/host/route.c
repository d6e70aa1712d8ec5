#include "host/route.h"

ges_route *ges_route_new(ges_heap *heap, size_t capacity) {
    ges_route *route =
        ges_object_new_uncharged(heap, sizeof *route + (uint64_t)capacity * sizeof *route->recipients, 0);
    if (route != NULL) {
        *route = (ges_route){.object = route->object};
    }
    return route;
}

static void append(ges_route *route, const ges_recipient *recipient) {
    route->recipients[route->count++] = recipient;
    route->takes_untagged |= recipient->required_tags == NULL;
    route->takes_all |= recipient->filter_size == 0;
    route->filter_size += recipient->filter_size;
    route->sole = route->count == 1 && route->takes_all ? recipient : NULL;
}

void ges_route_put(ges_route *route, const ges_recipient *recipient) {
    recipient->registrant->captures++;
    append(route, recipient);
}

bool ges_route_cancel(ges_route *route, ges_registrant *registrant) {
    uint32_t count = route->count;
    *route = (ges_route){.object = route->object, .visit = route->visit};
    for (uint32_t index = 0; index < count; index++) {
        if (route->recipients[index]->registrant == registrant) {
            ges_registrant_uncapture(registrant);
        } else {
            append(route, route->recipients[index]);
        }
    }
    return route->count != count;
}

bool ges_route_accepts(const ges_route *route, const ges_message *message) {
    if (route->takes_all || ges_is_nothing(message->tags)) {
        return route->takes_untagged;
    }
    for (uint32_t index = 0; index < route->count; index++) {
        if (ges_recipient_accepts(route->recipients[index], message)) {
            return true;
        }
    }
    return false;
}

void ges_route_destroy(ges_heap *heap, ges_route *route) {
    for (uint32_t index = 0; index < route->count; index++) {
        ges_registrant_uncapture(route->recipients[index]->registrant);
    }
    ges_object_destroy(heap, &route->object);
}
