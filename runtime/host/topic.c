// The table of topics, and the audience that a signature finds in it.
#include "base/hash.h"
#include "base/names.h"
#include "host/host.h"

enum {
    FIRST_BUCKET_COUNT = 16,
    STAMP_STEP = 1 << 8 ///< Leaves the form in a stamp's lowest byte alone.
};

static const char ANY_LABELS[] = "(*)";

bool ges_router_open(ges_host *host) {
    ges_router *router = &host->router;
    router->stamp = GES_FORM_INTEGER;
    router->nobody = ges_route_new(host->heap, 0);
    router->bucket_count = FIRST_BUCKET_COUNT;
    router->buckets = ges_allocate_array(&host->allocator, FIRST_BUCKET_COUNT, sizeof *router->buckets);
    return router->nobody != NULL && router->buckets != NULL;
}

void ges_router_close(ges_host *host) {
    ges_router *router = &host->router;
    if (router->nobody != NULL) {
        ges_route_release(host->heap, router->nobody);
    }
    ges_deallocate(&host->allocator, router->buckets, router->bucket_count * sizeof *router->buckets);
}

/// The host's address keeps a program from choosing names that share a bucket. No order depends on it.
static uint64_t hash_key(const ges_host *host, ges_text key) {
    return ges_hash_word((uintptr_t)host, ges_hash_bytes(key.data, key.length));
}

static ges_topic **bucket_of(const ges_router *router, uint64_t hash) {
    return &router->buckets[hash & (router->bucket_count - 1)];
}

static ges_topic *find_topic(const ges_host *host, ges_text key) {
    ges_topic *topic = *bucket_of(&host->router, hash_key(host, key));
    while (topic != NULL && !ges_text_equal(ges_topic_key(topic), key)) {
        topic = topic->next;
    }
    return topic;
}

static void insert_topic(const ges_router *router, ges_topic *topic) {
    ges_topic **bucket = bucket_of(router, topic->hash);
    topic->next = *bucket;
    *bucket = topic;
}

static bool grow_table(ges_host *host) {
    ges_router *router = &host->router;
    ges_topic **old = router->buckets;
    size_t old_count = router->bucket_count;
    ges_topic **grown = ges_allocate_array(&host->allocator, old_count * 2, sizeof *grown);
    if (grown == NULL) {
        return false;
    }
    router->buckets = grown;
    router->bucket_count = old_count * 2;
    for (size_t index = 0; index < old_count; index++) {
        while (old[index] != NULL) {
            ges_topic *topic = old[index];
            old[index] = topic->next;
            insert_topic(router, topic);
        }
    }
    ges_deallocate(&host->allocator, old, old_count * sizeof *old);
    return true;
}

static ges_topic *make_topic(ges_host *host, ges_text key, bool by_name) {
    ges_router *router = &host->router;
    if (router->topic_count == router->bucket_count && !grow_table(host)) {
        return NULL;
    }
    size_t size = sizeof(ges_topic) + key.length + sizeof ANY_LABELS;
    ges_topic *topic = ges_allocate_array(&host->allocator, 1, size);
    if (topic == NULL) {
        return NULL;
    }
    topic->hash = hash_key(host, key);
    topic->key_length = key.length;
    topic->size = size;
    memcpy(topic->id, key.data, key.length);
    if (by_name) {
        memcpy(topic->id + key.length, ANY_LABELS, sizeof ANY_LABELS);
    }
    insert_topic(router, topic);
    router->topic_count++;
    return topic;
}

bool ges_topic_claim(ges_host *host, ges_recipient *recipient, ges_text key, bool by_name) {
    ges_topic *topic = find_topic(host, key);
    topic = topic != NULL ? topic : make_topic(host, key, by_name);
    if (topic == NULL) {
        return false;
    }
    topic->references++;
    recipient->topic = topic;
    recipient->by_name = by_name;
    recipient->dispatch_id = topic->id;
    return true;
}

void ges_topic_release(ges_host *host, ges_topic *topic) {
    if (topic == NULL || --topic->references != 0) {
        return;
    }
    ges_topic **link = bucket_of(&host->router, topic->hash);
    while (*link != topic) {
        link = &(*link)->next;
    }
    *link = topic->next;
    host->router.topic_count--;
    ges_deallocate(&host->allocator, topic, topic->size);
}

static void forget_route(ges_host *host, ges_topic *topic) {
    host->router.stamp += STAMP_STEP;
    if (topic->route != NULL) {
        ges_route_release(host->heap, topic->route);
        topic->route = NULL;
    }
}

void ges_topic_add(ges_host *host, ges_recipient *recipient) {
    ges_topic *topic = recipient->topic;
    if (topic == NULL) {
        return;
    }
    bool follows_newest = topic->newest != NULL && topic->newest->registrant == recipient->registrant;
    ges_recipient *previous = follows_newest ? topic->newest : topic->last;
    if (!follows_newest && previous != NULL && ges_recipient_precedes(recipient, topic->first)) {
        previous = NULL;
    }
    while (previous != NULL && ges_recipient_precedes(recipient, previous)) {
        previous = previous->previous;
    }
    ges_recipient **link = previous != NULL ? &previous->next : &topic->first;
    recipient->previous = previous;
    recipient->next = *link;
    *link = recipient;
    *(recipient->next != NULL ? &recipient->next->previous : &topic->last) = recipient;
    topic->newest = recipient;
    topic->count++;
    forget_route(host, topic);
}

void ges_topic_remove(ges_host *host, ges_recipient *recipient) {
    ges_topic *topic = recipient->topic;
    if (topic == NULL) {
        return;
    }
    *(recipient->previous != NULL ? &recipient->previous->next : &topic->first) = recipient->next;
    *(recipient->next != NULL ? &recipient->next->previous : &topic->last) = recipient->previous;
    topic->newest = NULL;
    topic->count--;
    forget_route(host, topic);
}

/// The topic with a key, if it has any recipient.
static ges_topic *find_heard_topic(const ges_host *host, ges_text key) {
    ges_topic *topic = find_topic(host, key);
    return topic != NULL && topic->count != 0 ? topic : NULL;
}

static ges_route *route_of(ges_host *host, ges_topic *topic) {
    if (topic == NULL) {
        return host->router.nobody;
    }
    if (topic->route == NULL) {
        topic->route = ges_route_new(host->heap, topic->count);
        for (const ges_recipient *each = topic->first; each != NULL && topic->route != NULL; each = each->next) {
            ges_route_put(topic->route, each);
        }
    }
    return topic->route;
}

const ges_audience *ges_router_resolve(ges_host *host, ges_signature *signature) {
    ges_topic *exact = find_heard_topic(host, ges_text_of(signature->id));
    ges_topic *named = find_heard_topic(host, ges_text_of(signature->name));
    ges_topic *fallback = find_heard_topic(host, GES_LITERAL(GES_UNDELIVERABLE));
    ges_audience found = {route_of(host, exact), route_of(host, named), route_of(host, fallback), NULL};
    if (found.exact == NULL || found.named == NULL || found.fallback == NULL) {
        return NULL;
    }
    const ges_recipient *sole = found.named->count == 0 && !host->is_watched ? found.exact->sole : NULL;
    found.script = sole != NULL && sole->script != NULL ? sole : NULL;
    bool takes_untagged = found.exact->takes_untagged || found.named->takes_untagged;
    ges_audience *audience = exact != NULL   ? &exact->audience
                             : named != NULL ? &named->audience
                                             : &host->router.unheard;
    *audience = found;
    signature->route = (ges_value){host->router.stamp + (takes_untagged ? 0 : GES_STAMP_PICKY), {.object = audience}};
    return audience;
}
