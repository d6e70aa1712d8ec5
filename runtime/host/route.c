// Making routes, and letting go of what only a route kept.
#include "host/host.h"

ges_route *ges_route_new(ges_heap *heap, ges_topic *topic, uint64_t epoch) {
    ges_route *route = ges_object_new_uncharged(heap, sizeof *route, 0);
    if (route != NULL) {
        *route = (ges_route){.object = route->object, .topic = topic, .node = {.key = {epoch, 0}, .reach = 1}};
        if (topic != NULL) {
            topic->references++;
            ges_tree_insert(&topic->routes, &route->node);
        }
    }
    return route;
}

/// Erases the ended spans that lay between the neighbours of a route that has gone.
static void erase_departures(ges_topic *topic, uint64_t epoch) {
    const ges_tree_node *before = ges_tree_before(topic->routes, epoch);
    const ges_tree_node *after = ges_tree_from(topic->routes, epoch);
    ges_tree_query query = {.low = {epoch + 1, 0},
                            .high = {after != NULL ? after->key.major : UINT64_MAX, UINT64_MAX},
                            .beyond = before != NULL ? before->key.major : 0};
    for (ges_tree_node *node; (node = ges_tree_search(topic->departures, &query)) != NULL;) {
        ges_span_erase(topic->host, GES_OWNER_OF(ges_span, departure, node));
    }
}

void ges_route_destroy(ges_heap *heap, ges_route *route) {
    ges_topic *topic = route->topic;
    if (topic != NULL) {
        ges_tree_remove(&topic->routes, &route->node);
        erase_departures(topic, ges_route_epoch(route));
        ges_topic_release(topic->host, topic);
    } else if (route->initialized != NULL) {
        ges_registrant_uncapture(&route->initialized->registrant);
    }
    ges_object_destroy(heap, &route->object);
}

/// Notes a handler that requires no tag, and stops at a second one.
static bool is_second_without_tags(void *first, ges_tree_node *member) {
    const ges_recipient *recipient = GES_OWNER_OF(ges_span, member, member)->recipient;
    const ges_recipient **found = first;
    if (recipient->required_tags != NULL) {
        return false;
    }
    bool is_second = *found != NULL;
    *found = recipient;
    return is_second;
}

static void find_sole_recipients(const ges_host *host, ges_route *route) {
    enum {
        MOST_TRIED = 8
    };
    const ges_topic *topic = route->topic;
    const ges_recipient *only = NULL;
    ges_tree_query attached = {.high = {UINT64_MAX, UINT64_MAX},
                               .beyond = GES_STILL_ATTACHED - 1,
                               .visit = is_second_without_tags,
                               .user = &only};
    if (topic->attached_count <= MOST_TRIED && !host->is_watched &&
        ges_tree_search(topic->members, &attached) == NULL && only != NULL && only->signature != NULL &&
        only->filter_size == 0) {
        route->sole_without_tags = only;
        route->sole = topic->attached_count == 1 ? only : NULL;
    }
}

void ges_route_offer_direct_call(const ges_host *host, ges_route *route) {
    const ges_recipient *only = route->sole_without_tags;
    route->script =
        only != NULL && only->script != NULL && host->vm.inspect == NULL && host->vm.profiler == NULL ? only : NULL;
}

ges_route *ges_topic_route(ges_host *host, ges_topic *topic) {
    if (topic == NULL || topic->attached_count == 0) {
        return host->router.nobody;
    }
    if (topic->route == NULL && (topic->route = ges_route_new(host->heap, topic, host->router.epoch)) != NULL) {
        find_sole_recipients(host, topic->route);
        ges_route_offer_direct_call(host, topic->route);
    }
    return topic->route;
}

void ges_topic_change(ges_host *host, ges_topic *topic) {
    ges_route *route = topic->route;
    host->router.epoch++;
    host->router.stamp += GES_STAMP_STEP;
    topic->route = NULL;
    if (route != NULL) {
        route->sole = route->sole_without_tags = route->script = NULL;
        ges_route_release(host->heap, route);
    }
}

ges_route *ges_router_resolve(ges_host *host, ges_signature *signature) {
    ges_route *route = ges_topic_route(host, ges_topic_find(host, ges_text_of(signature->name)));
    if (route != NULL) {
        bool takes_untagged = ges_route_find(route, signature, GES_NOTHING, 0) != NULL;
        signature->route = (ges_value){host->router.stamp + (takes_untagged ? 0 : GES_STAMP_PICKY), {.object = route}};
    }
    return route;
}
