// The state map and mounted data, as the engine and a mod's part see them.
#include "ges/host_state.h"

#include "base/names.h"
#include "base/utf8.h"
#include "host/host.h"
#include "host/trie.h"
#include "value/boundary.h"

/// A key as its user spelt it, and as the whole map has it.
typedef struct address {
    ges_text own;
    ges_text whole;
    char room[GES_MAX_STATE_KEY_BYTES];
} address;

static bool is_part_name(ges_text name) {
    return name.length != 0 && name.length < GES_MAX_STATE_KEY_BYTES && memchr(name.data, '/', name.length) == NULL;
}

/// False if the part has no valid name, or the whole key would be too long.
static GES_NOINLINE bool put_in_part(const char *part, address *place) {
    size_t start = strlen(part) + 1;
    if (!is_part_name((ges_text){part, start - 1}) || start > GES_MAX_STATE_KEY_BYTES - place->own.length) {
        return false;
    }
    memcpy(place->room, part, start);
    place->room[start - 1] = '/';
    memcpy(place->room + start, place->own.data, place->own.length);
    place->whole = (ges_text){place->room, start + place->own.length};
    return true;
}

/// Checks a call and pays for its search. Only a script pays, so that an observer's reading changes nothing.
static ges_status locate(const ges_host *host, const char *part, ges_text key, address *place) {
    if (host == NULL || !ges_is_array(key.data, key.length)) {
        return GES_ERROR_ARGUMENT;
    }
    // Copying one text from the other would load it whole, and wait for the stores of its halves.
    place->own.data = place->whole.data = key.length != 0 ? key.data : "";
    place->own.length = place->whole.length = key.length;
    if (key.length > GES_MAX_STATE_KEY_BYTES || (GES_UNLIKELY(part != NULL) && !put_in_part(part, place))) {
        return GES_ERROR_NAME;
    }
    bool is_paid = host->activity != GES_ACTIVITY_SCRIPT || ges_charge(host->heap, ges_trie_work(place->whole));
    return is_paid ? GES_OK : GES_ERROR_LIMIT;
}

static ges_status locate_for_change(const ges_host *host, const char *part, ges_text key, address *place) {
    ges_status status = locate(host, part, key, place);
    if (status != GES_OK || host->activity == GES_ACTIVITY_SEALED) {
        return status != GES_OK ? status : GES_ERROR_STATE;
    }
    return ges_utf8_is_valid(place->whole.data, place->whole.length) ? GES_OK : GES_ERROR_ENCODING;
}

/// A part's own data comes before that for everyone.
GES_LOCAL_INLINE ges_value find_mounted(const ges_host *host, ges_text own, ges_text whole) {
    if (GES_LIKELY(ges_is_nothing(host->mounts))) {
        return GES_NOTHING;
    }
    ges_value data = ges_trie_get(host->mounts, whole);
    return ges_is_nothing(data) && own.length != whole.length ? ges_trie_get(host->mounts, own) : data;
}

ges_status ges_host_read_state(ges_host *host, const char *part, ges_text key, ges_value *value) {
    address place;
    ges_status status = value != NULL ? locate(host, part, key, &place) : GES_ERROR_ARGUMENT;
    if (status != GES_OK) {
        return ges_refuse(value, status);
    }
    ges_value data = find_mounted(host, place.own, place.whole);
    *value = ges_is_nothing(data) ? ges_trie_get(host->state, place.whole) : data;
    // A key that is found was checked when it was written.
    return !ges_is_nothing(*value) || ges_utf8_is_valid(place.whole.data, place.whole.length) ? GES_OK
                                                                                              : GES_ERROR_ENCODING;
}

/// What a script stores outlasts it. So it must leave room for the queue, and a mod must leave room for the game.
static int64_t ceiling_for(const ges_host *host, const char *part) {
    return host->activity != GES_ACTIVITY_SCRIPT ? host->ceilings[GES_DELIVERY_FROM_ENGINE]
           : part != NULL                        ? host->guest_ceiling
                                                 : host->timer_ceiling;
}

static ges_status store(ges_heap *heap, ges_value *trie, ges_text key, ges_value value, int64_t ceiling) {
    ges_value spare = ges_adopt(heap, value);
    // What cannot take more memory is always allowed.
    if (ges_heap_used(heap) > ceiling && !ges_is_nothing(spare) &&
        (ges_is_counted(spare) || ges_is_nothing(ges_trie_get(*trie, key)))) {
        ges_fail_bytes(heap);
    }
    if (!ges_failed(heap)) {
        ges_trie_exchange(heap, trie, key, &spare);
    }
    ges_status status = ges_failed(heap) ? ges_heap_status(heap, NULL) : GES_OK;
    // This comes last, since it may run a hook of the engine's.
    ges_release(heap, spare);
    return status;
}

void ges_host_set_state(ges_host *host, ges_value state) {
    GES_SWAP(ges_value, host->state, state);
    ges_release(host->heap, state);
}

ges_status ges_host_write_state(ges_host *host, const char *part, ges_text key, ges_value value) {
    address place;
    ges_status status = locate_for_change(host, part, key, &place);
    if (status != GES_OK) {
        return status;
    }
    return ges_is_nothing(find_mounted(host, place.own, place.whole))
               ? store(host->heap, &host->state, place.whole, value, ceiling_for(host, part))
               : GES_ERROR_DUPLICATE;
}

ges_status ges_host_mount(ges_host *host, ges_text key, ges_value data) {
    address place;
    ges_status status = locate_for_change(host, NULL, key, &place);
    if (status != GES_OK) {
        return status;
    }
    host->mounts_digest = 0;
    return store(host->heap, &host->mounts, place.whole, data, ceiling_for(host, NULL));
}

ges_status ges_host_list_state(ges_host *host, const char *part, ges_text prefix, ges_value *keys) {
    address place;
    ges_status status = keys != NULL ? locate_for_change(host, part, prefix, &place) : GES_ERROR_ARGUMENT;
    if (status != GES_OK) {
        return ges_refuse(keys, status);
    }
    ges_heap *heap = host->heap;
    ges_list *list = ges_list_new(heap, 0);
    size_t start = place.whole.length - place.own.length;
    for (const ges_trie_entry *entry = ges_trie_first(host->state, place.whole); entry != NULL && !ges_failed(heap);
         entry = ges_trie_next(host->state, entry)) {
        ges_text whole = ges_key_of(entry);
        if (!ges_charge(heap, ges_trie_work(whole) + GES_OBJECT_WORK) || whole.length < place.whole.length ||
            memcmp(whole.data, place.whole.data, place.whole.length) != 0) {
            break;
        }
        ges_text own = {whole.data + start, whole.length - start};
        if (ges_is_nothing(find_mounted(host, own, whole))) {
            (void)ges_list_push_text(heap, &list, own);
        }
    }
    if (!ges_failed(heap) && ges_list_is_loose(list)) {
        (void)ges_list_resize(heap, &list, list->count);
    }
    return ges_hand_over(heap, ges_of_list(list), keys);
}

ges_status ges_instance_confine(ges_instance *instance, const char *part) {
    if (instance == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    const ges_host *host = instance->registrant.host;
    if (host == NULL || host->activity > GES_ACTIVITY_NATIVE || instance->module == NULL) {
        return GES_ERROR_STATE;
    }
    ges_value name = GES_NOTHING;
    ges_status status = part == NULL                        ? GES_OK
                        : is_part_name(ges_text_from(part)) ? ges_make_text(host->heap, part, strlen(part), &name)
                                                            : GES_ERROR_NAME;
    if (status == GES_OK) {
        ges_release(host->heap, instance->part);
        instance->part = name;
    }
    return status;
}

const char *ges_context_part(ges_context *context) {
    if (context == NULL || context->host->activity != GES_ACTIVITY_SCRIPT) {
        return NULL;
    }
    ges_value part = ((const ges_instance *)context->host->dispatch.running->registrant)->part;
    return !ges_is_nothing(part) ? ges_string_of(part)->bytes : NULL;
}
