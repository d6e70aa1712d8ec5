// Shows values, and unfolds them and the host's queue, timers and state.
#include <stdlib.h>
#include <string.h>

#include "debug/debugger.h"

enum {
    LONGEST_TEXT = 1024,
    MOST_ENTRIES = 10000 ///< In one answer.
};

void ges_entries_add(ges_buffer *entries, ges_entry entry) {
    if (!ges_buffer_write(entries, &entry, sizeof entry)) {
        json_decref(entry.name);
        json_decref(entry.remark);
        ges_value_release(entry.value);
    }
}

void ges_entries_release(ges_buffer *entries) {
    for (size_t i = 0; i < GES_COUNT(ges_entry, *entries); i++) {
        const ges_entry *entry = &GES_ITEMS(ges_entry, *entries)[i];
        json_decref(entry->name);
        json_decref(entry->remark);
        ges_value_release(entry->value);
    }
    ges_buffer_release(entries);
}

static void release_handle(ges_handle *handle) {
    ges_entries_release(&handle->entries);
    ges_value_release(handle->value);
}

size_t ges_debug_add_handle(ges_debugger *self, ges_handle handle) {
    if (!ges_buffer_write(&self->handles, &handle, sizeof handle)) {
        release_handle(&handle);
        return 0;
    }
    return GES_COUNT(ges_handle, self->handles);
}

void ges_debug_drop_handles(ges_debugger *self) {
    for (size_t i = 0; i < GES_COUNT(ges_handle, self->handles); i++) {
        release_handle(&GES_ITEMS(ges_handle, self->handles)[i]);
    }
    ges_buffer_release(&self->handles);
}

// Values

static bool write_bounded(void *user, const void *bytes, size_t length) {
    const ges_buffer *buffer = user;
    size_t room = LONGEST_TEXT - buffer->length;
    size_t taken = length < room ? length : room;
    while (taken > 0 && taken < length && (((const unsigned char *)bytes)[taken] & 0xC0) == 0x80) {
        taken--;
    }
    return ges_buffer_write(user, bytes, taken) && taken == length;
}

static json_t *entry_text(const ges_entry *entry) {
    ges_kind kind = ges_value_kind(entry->value);
    if (kind == GES_KIND_NOTHING) {
        return entry->remark != NULL ? json_incref(entry->remark) : json_string("nothing");
    }
    ges_buffer text = GES_EMPTY;
    const char *quote = kind == GES_KIND_TEXT ? "\"" : "";
    ges_debug_put(&text, quote);
    bool is_whole = ges_value_write(entry->value, write_bounded, &text) == GES_OK;
    // A message reads better as it is sent than inside `:Message(...)`.
    size_t start = kind == GES_KIND_MESSAGE && text.length > strlen(":Message(") ? strlen(":Message(") : 0;
    text.length -= start > 0 && is_whole;
    ges_debug_put(&text, is_whole ? quote : "...");
    ges_debug_put(&text, ges_debug_text(entry->remark).data);
    json_t *string = ges_debug_string((ges_text){start > 0 ? text.data + start : text.data, text.length - start});
    ges_buffer_release(&text);
    return string;
}

static bool is_indexed(ges_value value) {
    ges_kind kind = ges_value_kind(value);
    return kind == GES_KIND_LIST || kind == GES_KIND_DICE || kind == GES_KIND_BYTES;
}

static size_t count_parts(ges_value value) {
    switch (ges_value_kind(value)) {
    case GES_KIND_MAP:
    case GES_KIND_RECORD: return ges_value_length(value);
    case GES_KIND_MESSAGE: return ges_message_count(ges_value_message(value));
    case GES_KIND_EXTERNAL: return ges_type_describe(ges_value_type(value))->field_count;
    default: return is_indexed(value) ? ges_value_length(value) : 0;
    }
}

/// The parts of a value of the debugger's heap are in that heap too, so copying one only counts it.
static ges_entry part_of(ges_debugger *self, ges_value value, size_t index) {
    ges_entry part = {0};
    const ges_message *message = ges_value_message(value);
    if (ges_value_kind(value) == GES_KIND_EXTERNAL) {
        part.name = json_string(ges_type_describe(ges_value_type(value))->fields[index].name);
        bool is_read = ges_value_field(self->heap, value, index, &part.value, NULL) == GES_OK;
        part.remark = is_read ? NULL : json_string("(the engine cannot read it)");
        return part;
    }
    ges_text key = ges_text_from(message != NULL ? ges_signature_label(ges_message_signature(message), index) : NULL);
    bool has_key = message != NULL ? strcmp(key.data, "_") != 0 : ges_value_key(value, index, &key);
    ges_value item = ges_message_argument(message, index);
    if (message == NULL) {
        ges_value_item(value, index, &item);
    }
    part.name = has_key ? ges_debug_string(key) : json_sprintf("[%zu]", index + 1);
    ges_debug_copy(self, item, GES_LARGE_COPY, &part.value);
    return part;
}

json_t *ges_debug_show(ges_debugger *self, const ges_entry *entry, const char *field) {
    ges_handle handle = {GES_CONTENT_VALUE, GES_EMPTY, ges_nothing()};
    size_t count = count_parts(entry->value);
    bool unfolds = count > 0 && ges_debug_copy(self, entry->value, GES_LARGE_COPY, &handle.value);
    const char *type = ges_value_type_name(entry->value);
    return json_pack("{sO* so ss sI so*}", "name", entry->name, field, entry_text(entry), "type",
                     type != NULL ? type : ges_kind_name(ges_value_kind(entry->value)), "variablesReference",
                     (json_int_t)(unfolds ? ges_debug_add_handle(self, handle) : 0), "indexedVariables",
                     is_indexed(entry->value) ? json_integer((json_int_t)count) : NULL);
}

// The host

typedef struct gathering {
    ges_debugger *debugger;
    const ges_target *target;
    ges_handle *handle;
} gathering;

/// One entry more than is shown tells the client that there are others.
static bool is_full(const gathering *self) {
    return GES_COUNT(ges_entry, self->handle->entries) > MOST_ENTRIES;
}

static void gather(gathering *self, ges_entry entry, ges_value value) {
    if (!ges_debug_copy(self->debugger, value, GES_LARGE_COPY, &entry.value)) {
        json_decref(entry.remark);
        entry.remark = json_string("(too large to show)");
    }
    ges_entries_add(&self->handle->entries, entry);
}

static void gather_message(void *user, const ges_timer_info *pending) {
    gathering *self = user;
    bool is_queued = pending->deadline < 0;
    if (is_queued != (self->handle->content == GES_CONTENT_QUEUE) || is_full(self)) {
        return;
    }
    json_t *sender = ges_trail_sender(self->target, ges_host_send_id(self->target->host));
    json_t *delay = is_queued ? NULL : json_sprintf(" in %gs", (double)pending->delay / 1e6);
    json_t *period = pending->period == 0 ? NULL : json_sprintf(" every %gs", (double)pending->period / 1e6);
    ges_text name = ges_value_text(pending->name);
    gather(self,
           (ges_entry){.name = name.length > 0 ? ges_debug_string(name) : NULL,
                       .remark = json_sprintf("%s%s, from %s", ges_debug_text(delay).data, ges_debug_text(period).data,
                                              ges_debug_text(sender).data),
                       .order = pending->deadline},
           ges_message_value(pending->message));
    json_decref(sender);
    json_decref(delay);
    json_decref(period);
}

static void gather_state(void *user, ges_text key, ges_value value, bool is_mounted) {
    if (!is_full(user)) {
        gather(user,
               (ges_entry){.name = ges_debug_string(key), .remark = is_mounted ? json_string(" (mounted)") : NULL},
               value);
    }
}

static int by_order(const void *left, const void *right) {
    int64_t first = ((const ges_entry *)left)->order;
    int64_t second = ((const ges_entry *)right)->order;
    return (first > second) - (first < second);
}

static void read_host(ges_debugger *self, ges_handle *handle) {
    gathering found = {self, ges_debug_game(self), handle};
    if (handle->content == GES_CONTENT_STATE) {
        ges_host_visit_state(found.target->host, gather_state, &found);
    } else {
        ges_host_visit_messages(found.target->host, gather_message, &found);
    }
    ges_entry *entries = GES_ITEMS(ges_entry, handle->entries);
    size_t count = GES_COUNT(ges_entry, handle->entries);
    if (handle->content == GES_CONTENT_TIMERS && count > 0) {
        qsort(entries, count, sizeof *entries, by_order);
    }
    for (size_t i = 0; i < count; i++) {
        entries[i].name = entries[i].name != NULL ? entries[i].name : json_sprintf("[%zu]", i + 1);
    }
    handle->content = GES_CONTENT_ENTRIES;
}

json_t *ges_debug_variables(ges_debugger *self, json_t *arguments, json_t **error) {
    uint64_t index = (uint64_t)json_integer_value(json_object_get(arguments, "variablesReference")) - 1;
    if (index >= GES_COUNT(ges_handle, self->handles)) {
        return ges_debug_refuse(error, "There are no such variables, or the script has gone on since.");
    }
    if (GES_ITEMS(ges_handle, self->handles)[index].content >= GES_CONTENT_QUEUE) {
        read_host(self, &GES_ITEMS(ges_handle, self->handles)[index]);
    }
    // Showing adds handles, which may move this one.
    const ges_handle handle = GES_ITEMS(ges_handle, self->handles)[index];
    bool is_value = handle.content == GES_CONTENT_VALUE;
    size_t count = is_value ? count_parts(handle.value) : GES_COUNT(ges_entry, handle.entries);
    const char *filter = ges_debug_text(json_object_get(arguments, "filter")).data;
    count = strcmp(filter, is_indexed(handle.value) ? "named" : "indexed") == 0 ? 0 : count;
    uint64_t first = (uint64_t)json_integer_value(json_object_get(arguments, "start"));
    uint64_t most = (uint64_t)json_integer_value(json_object_get(arguments, "count"));
    json_t *shown = json_array();
    for (uint64_t i = first; i < count && (most == 0 || i - first < most); i++) {
        if (i - first == MOST_ENTRIES) {
            json_array_append_new(
                shown, json_pack("{ss ss si}", "name", "...", "value", "(more are left out)", "variablesReference", 0));
            break;
        }
        ges_entry part = is_value ? part_of(self, handle.value, (size_t)i) : (ges_entry){0};
        json_array_append_new(
            shown, ges_debug_show(self, is_value ? &part : &GES_ITEMS(ges_entry, handle.entries)[i], "value"));
        json_decref(part.name);
        json_decref(part.remark);
        ges_value_release(part.value);
    }
    return json_pack("{so}", "variables", shown);
}
