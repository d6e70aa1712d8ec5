// Finding a message's recipients in its route, without meeting the handlers of other signatures, epochs or tags.
#include "base/sort.h"
#include "host/route.h"

enum {
    CROWD = 16, ///< A tag that so many handlers are filed under counts as common.
    FEW = 8     ///< Trying each of so many handlers is quicker than looking them up.
};

/// No hash is 0, which stands for any signature and for no tag.
static uint64_t key_of(const ges_signature *signature, const ges_string *tag) {
    return (uint64_t)(signature != NULL ? signature->hash : 0) << 32 | (tag != NULL ? ges_string_hash(tag) : 0);
}

static bool count_to_crowd(void *count, ges_tree_node *node) {
    (void)node;
    return ++*(size_t *)count == CROWD;
}

uint64_t ges_recipient_index_key(ges_recipient *recipient) {
    const ges_list *tags = recipient->index_tag == NULL ? recipient->required_tags : NULL;
    size_t fewest = SIZE_MAX;
    for (uint32_t index = 0; tags != NULL && index < tags->count && fewest != 0; index++) {
        if (tags->items[index].header != GES_FORM_TAG) {
            continue;
        }
        const ges_string *tag = ges_string_of(tags->items[index]);
        uint64_t key = key_of(recipient->signature, tag);
        size_t count = 0;
        ges_tree_query query = {.low = {key, 0}, .high = {key, UINT64_MAX}, .visit = count_to_crowd, .user = &count};
        (void)ges_tree_search(recipient->topic->members, &query);
        if (count <= fewest) {
            fewest = count;
            recipient->index_tag = tag;
        }
    }
    return key_of(recipient->signature, recipient->index_tag);
}

typedef struct search {
    const ges_route *route;
    const ges_signature *signature;
    ges_value tags;
    uint64_t owner;
    const ges_string *tag; ///< The one being looked up, or NULL.
} search;

static ges_recipient *recipient_at(ges_tree_node *member) {
    return GES_OWNER_OF(ges_span, member, member)->recipient;
}

/// Whether a span that ends after a route's epoch holds it.
static bool has_begun(const search *self, const ges_tree_node *member) {
    return member->key.minor <= ges_route_epoch(self->route);
}

/// Visits the route's handlers of the signature and of the name, under no tag and under each of the message's. Where
/// there are few, it visits all whose spans end after the route.
static ges_tree_node *visit_candidates(search *self, bool (*visit)(void *, ges_tree_node *), bool is_unordered) {
    const ges_topic *topic = self->route->topic;
    const ges_list *tags = !ges_is_nothing(self->tags) && topic->has_tag_index ? ges_list_of(self->tags) : NULL;
    uint64_t epoch = ges_route_epoch(self->route);
    ges_tree_query query = {{0, 0}, {0, epoch}, epoch, is_unordered, visit, self};
    if (topic->recipient_count <= FEW) {
        query.high = (ges_tree_key){UINT64_MAX, UINT64_MAX};
        return ges_tree_search(topic->members, &query);
    }
    for (size_t index = 0; index <= (tags != NULL ? tags->count : 0); index++) {
        self->tag = index != 0 ? ges_string_of(tags->items[index - 1]) : NULL;
        for (size_t by_name = 0; by_name < 2; by_name++) {
            query.low.major = query.high.major = key_of(by_name ? NULL : self->signature, self->tag);
            ges_tree_node *found = ges_tree_search(topic->members, &query);
            if (found != NULL) {
                return found;
            }
        }
    }
    return NULL;
}

static bool takes(void *user, ges_tree_node *member) {
    const search *self = user;
    return has_begun(self, member) &&
           ges_recipient_takes(recipient_at(member), self->route, self->signature, self->tags, self->owner);
}

ges_recipient *ges_route_find(const ges_route *route, const ges_signature *signature, ges_value tags, uint64_t owner) {
    if (route->topic != NULL && ges_route_is_lined_up(route)) {
        for (size_t index = 0; index < route->topic->lineup_count; index++) {
            if (ges_recipient_takes(route->topic->lineup[index], route, signature, tags, owner)) {
                return route->topic->lineup[index];
            }
        }
        return NULL;
    }
    search self = {route, signature, tags, owner, NULL};
    ges_tree_node *found = route->topic != NULL ? visit_candidates(&self, takes, true) : NULL;
    return found != NULL ? recipient_at(found) : NULL;
}

static bool line_up(void *user, ges_tree_node *member) {
    const search *self = user;
    ges_recipient *recipient = recipient_at(member);
    // Two of the message's tags may have one hash, and would both lead here.
    if (has_begun(self, member) && (self->tag == NULL || ges_string_equal(self->tag, recipient->index_tag))) {
        ges_topic *topic = self->route->topic;
        topic->lineup[topic->lineup_count++] = recipient;
    }
    return false;
}

static bool precedes(const void *first, const void *second) {
    return ges_rank_precedes(ges_rank_of(first), ges_rank_of(second));
}

void ges_route_line_up(const ges_route *route, const ges_message *message) {
    ges_topic *topic = route->topic;
    search self = {route, ges_signature_of(message), message->tags, 0, NULL};
    bool has_all = topic->recipient_count <= FEW;
    uint64_t epoch = has_all || ges_is_nothing(message->tags) || !topic->has_tag_index ? ges_route_epoch(route) : 0;
    uint32_t hash = has_all ? 0 : self.signature->hash;
    if (epoch != 0 && topic->lineup_epoch == epoch && topic->lineup_hash == hash) {
        return;
    }
    topic->lineup_count = 0;
    topic->lineup_epoch = epoch;
    topic->lineup_hash = hash;
    (void)visit_candidates(&self, line_up, false);
    ges_sort_pointers(topic->lineup, topic->lineup_count, precedes);
}
