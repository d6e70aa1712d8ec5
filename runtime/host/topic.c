// The table of topics.
#include "base/hash.h"
#include "base/names.h"
#include "host/host.h"

enum {
    FIRST_BUCKET_COUNT = 16
};

static const char ANY_LABELS[] = "(*)";

bool ges_router_open(ges_host *host) {
    ges_router *router = &host->router;
    router->stamp = GES_FORM_INTEGER;
    router->nobody = ges_route_new(host->heap, NULL, 0);
    return router->nobody != NULL;
}

void ges_router_close(ges_host *host) {
    ges_router *router = &host->router;
    if (router->nobody != NULL) {
        ges_route_release(host->heap, router->nobody);
    }
    ges_deallocate(&host->allocator, router->buckets, router->bucket_count * sizeof *router->buckets);
}

/// The host's address keeps a program from choosing names that share a bucket. No order depends on it.
static ges_topic **bucket_of(const ges_router *router, uint64_t hash) {
    return &router->buckets[ges_hash_word((uintptr_t)router, hash) & (router->bucket_count - 1)];
}

static ges_topic *find_topic(const ges_host *host, ges_text name, uint64_t hash) {
    ges_topic *topic = host->router.buckets != NULL ? *bucket_of(&host->router, hash) : NULL;
    while (topic != NULL && (topic->hash != hash || !ges_text_equal(ges_topic_name(topic), name))) {
        topic = topic->next;
    }
    return topic;
}

ges_topic *ges_topic_find(const ges_host *host, ges_text name) {
    return find_topic(host, name, ges_hash_bytes(name.data, name.length));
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
    size_t count = old_count != 0 ? old_count * 2 : FIRST_BUCKET_COUNT;
    ges_topic **grown = ges_allocate_array(&host->allocator, count, sizeof *grown);
    if (grown == NULL) {
        return false;
    }
    router->buckets = grown;
    router->bucket_count = count;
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

static size_t size_of_topic(size_t name_length) {
    return sizeof(ges_topic) + name_length + sizeof ANY_LABELS;
}

static ges_topic *make_topic(ges_host *host, ges_text name, uint64_t hash) {
    ges_router *router = &host->router;
    if (router->topic_count == router->bucket_count && !grow_table(host)) {
        return NULL;
    }
    ges_topic *topic = ges_allocate_array(&host->allocator, 1, size_of_topic(name.length));
    if (topic == NULL) {
        return NULL;
    }
    topic->host = host;
    topic->hash = hash;
    topic->lineup = &topic->only_place;
    topic->lineup_capacity = 1;
    topic->name_length = (uint32_t)name.length;
    memcpy(topic->id, name.data, name.length);
    memcpy(topic->id + name.length, ANY_LABELS, sizeof ANY_LABELS);
    insert_topic(router, topic);
    router->topic_count++;
    router->fallback = ges_text_is(name, GES_UNDELIVERABLE) ? topic : router->fallback;
    return topic;
}

static void free_lineup(ges_host *host, const ges_topic *topic) {
    if (topic->lineup != &topic->only_place) {
        ges_deallocate(&host->allocator, topic->lineup, topic->lineup_capacity * sizeof *topic->lineup);
    }
}

static bool grow_lineup(ges_host *host, ges_topic *topic) {
    uint32_t capacity = topic->recipient_count + topic->recipient_count / 2;
    void **grown = ges_allocate_array(&host->allocator, capacity, sizeof *grown);
    if (grown == NULL) {
        return false;
    }
    for (uint32_t index = 0; index < topic->lineup_count; index++) {
        grown[index] = topic->lineup[index];
    }
    free_lineup(host, topic);
    topic->lineup = grown;
    topic->lineup_capacity = capacity;
    return true;
}

bool ges_topic_join(ges_host *host, ges_recipient *recipient, ges_text name, const ges_signature *signature) {
    uint64_t hash = ges_hash_bytes(name.data, name.length);
    ges_topic *topic = find_topic(host, name, hash);
    topic = topic != NULL ? topic : make_topic(host, name, hash);
    if (topic == NULL) {
        return false;
    }
    topic->references++;
    topic->recipient_count++;
    recipient->topic = topic;
    recipient->signature = signature;
    recipient->dispatch_id = signature != NULL ? ges_text_of(signature->id).data : topic->id;
    return topic->recipient_count <= topic->lineup_capacity || grow_lineup(host, topic);
}

void ges_topic_leave(ges_host *host, ges_recipient *recipient) {
    if (recipient->topic != NULL) {
        ges_spans_free(host->heap, &recipient->unused_spans);
        recipient->topic->recipient_count--;
        ges_topic_release(host, recipient->topic);
    }
}

void ges_topic_release(ges_host *host, ges_topic *topic) {
    ges_router *router = &host->router;
    if (--topic->references != 0) {
        return;
    }
    ges_topic **link = bucket_of(router, topic->hash);
    while (*link != topic) {
        link = &(*link)->next;
    }
    *link = topic->next;
    router->topic_count--;
    router->fallback = router->fallback != topic ? router->fallback : NULL;
    free_lineup(host, topic);
    ges_deallocate(&host->allocator, topic, size_of_topic(topic->name_length));
}
