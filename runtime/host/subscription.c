// Native handlers.
#include "host/host.h"

#include "base/hash.h"
#include "base/names.h"
#include "value/spelling.h"

/// Reads `#a | #b` as the text `a|b`.
static ges_status make_alternatives(ges_heap *heap, const char *written, ges_value *group) {
    char *joined = ges_scratch_new(heap, strlen(written) + 1, 1);
    if (joined == NULL) {
        return ges_heap_status(heap, NULL);
    }
    size_t length = 0;
    bool valid = true;
    for (ges_text rest = ges_text_from(written); valid && rest.data != NULL;) {
        ges_text name;
        valid = ges_normalize_tag(ges_text_take(&rest, '|'), &name) && name.length != 0;
        if (valid) {
            memcpy(joined + length, name.data, name.length);
            length += name.length;
            joined[length++] = '|';
        }
    }
    ges_status status = valid ? ges_make_text(heap, joined, length - 1, group) : GES_ERROR_NAME;
    ges_scratch_free(heap, joined);
    return status;
}

static ges_status make_tags(ges_heap *heap, const char *const *names, size_t count, bool are_required,
                            ges_value *tags) {
    if (count == 0) {
        return GES_OK;
    }
    ges_list *list = ges_list_new(heap, count);
    if (list == NULL) {
        return ges_heap_status(heap, NULL);
    }
    *tags = ges_of_list(list);
    ges_status status = GES_OK;
    for (size_t index = 0; index < count && status == GES_OK; index++) {
        ges_value tag = GES_NOTHING;
        bool is_group = are_required && names[index] != NULL && strchr(names[index], '|') != NULL;
        status = is_group ? make_alternatives(heap, names[index], &tag) : ges_make_tag(heap, names[index], &tag);
        ges_list_put(list, tag);
    }
    return status;
}

/// Reads `Hit(target)` into a signature and its id, or `Hit` into the name alone.
static ges_status read_signature(ges_heap *heap, const char *text, ges_value *signature, ges_text *key) {
    if (strchr(text, '(') == NULL) {
        *key = ges_text_trim(ges_text_from(text));
        return ges_is_upper_name(*key) || ges_text_is(*key, GES_UNDELIVERABLE) ? GES_OK : GES_ERROR_NAME;
    }
    ges_signature *parsed;
    ges_status status = ges_signature_parse(heap, text, &parsed);
    if (status == GES_OK) {
        *signature = ges_signature_value(parsed);
        *key = ges_text_of(parsed->id);
    }
    return status;
}

static uint64_t fold_tags(uint64_t hash, const ges_list *tags) {
    uint32_t count = tags != NULL ? tags->count : 0;
    hash = ges_hash_word(hash, count);
    for (uint32_t index = 0; index < count; index++) {
        ges_text name = ges_text_of(tags->items[index]);
        hash = ges_hash_word(hash, ges_hash_bytes(name.data, name.length));
    }
    return hash;
}

static ges_status fill(ges_host *host, ges_subscription *subscription, const ges_handler *handler) {
    ges_heap *heap = host->heap;
    ges_recipient *recipient = subscription->registrant.recipients;
    ges_text key;
    ges_status status = read_signature(heap, handler->signature, &subscription->signature, &key);
    if (status == GES_OK) {
        status =
            make_tags(heap, handler->required_tags, handler->required_tag_count, true, &subscription->required_tags);
    }
    if (status == GES_OK) {
        status =
            make_tags(heap, handler->excluded_tags, handler->excluded_tag_count, false, &subscription->excluded_tags);
    }
    if (status != GES_OK) {
        return status;
    }
    const ges_signature *signature =
        !ges_is_nothing(subscription->signature) ? subscription->signature.as.object : NULL;
    if (!ges_topic_join(host, recipient, signature != NULL ? ges_text_of(signature->name) : key, signature) ||
        !ges_registrant_prepare(&subscription->registrant)) {
        return GES_ERROR_MEMORY;
    }
    ges_recipient_filter(recipient, subscription->required_tags, subscription->excluded_tags);
    subscription->digest =
        fold_tags(fold_tags(ges_hash_bytes(key.data, key.length), recipient->required_tags), recipient->excluded_tags);
    subscription->handle = handler->handle;
    subscription->user = handler->user;
    subscription->destroy = handler->destroy;
    return GES_OK;
}

ges_status ges_host_subscribe(ges_host *host, const ges_handler *handler, ges_subscription **subscription) {
    GES_CLEAR(subscription);
    if (host == NULL || !GES_IS_WHOLE(handler) || handler->signature == NULL || handler->handle == NULL ||
        (handler->required_tags == NULL && handler->required_tag_count != 0) ||
        (handler->excluded_tags == NULL && handler->excluded_tag_count != 0)) {
        return GES_ERROR_ARGUMENT;
    }
    if (host->activity == GES_ACTIVITY_SEALED) {
        return GES_ERROR_STATE;
    }
    ges_subscription *made = ges_registrant_new(host, false, handler->priority, 1);
    if (made == NULL) {
        return GES_ERROR_MEMORY;
    }
    ges_status status = fill(host, made, handler);
    if (status == GES_OK) {
        ges_registrant_attach(&made->registrant);
        if (subscription != NULL) {
            made->registrant.holds++;
            *subscription = made;
        }
    }
    ges_registrant_uncapture(&made->registrant);
    ges_host_tidy(host);
    return status;
}

ges_status ges_host_on(ges_host *host, const char *signature, ges_handler_fn handle, void *user) {
    ges_handler handler = {.struct_size = sizeof handler, .signature = signature, .handle = handle, .user = user};
    return ges_host_subscribe(host, &handler, NULL);
}

bool ges_subscription_unsubscribe(ges_subscription *subscription) {
    return ges_registrant_withdraw((ges_registrant *)subscription);
}

bool ges_subscription_is_subscribed(const ges_subscription *subscription) {
    return subscription != NULL && subscription->registrant.attached;
}

void ges_subscription_release(ges_subscription *subscription) {
    ges_registrant_release((ges_registrant *)subscription);
}
