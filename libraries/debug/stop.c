// A stopped script: its stack and its scopes.
#include <string.h>

#include "debug/debugger.h"

static void add_remark(ges_buffer *entries, const char *name, json_t *remark) {
    ges_entries_add(entries, (ges_entry){json_string(name), ges_nothing(), remark, 0});
}

/// Whether the handler at an address has the message's arguments as its parameters, and not the message itself.
static bool takes_arguments(const ges_program *program, uint32_t address) {
    ges_binding binding = GES_INIT(ges_binding);
    ges_binding nearest = binding;
    for (size_t i = 0; ges_program_binding(program, i, &binding) == GES_OK; i++) {
        nearest = binding.entry != GES_NO_INDEX && binding.entry <= address && binding.entry >= nearest.entry ? binding
                                                                                                              : nearest;
    }
    return nearest.kind == GES_BINDING_MESSAGE_HANDLER;
}

static size_t describe_message(ges_debugger *self, ges_target *target, size_t level) {
    ges_stack_frame handler = GES_INIT(ges_stack_frame);
    ges_host_frame(target->host, level, &handler);
    const ges_signature *signature = ges_message_signature(handler.message);
    ges_buffer entries = GES_EMPTY;
    add_remark(&entries, "(message)", json_string(ges_signature_id(signature)));
    add_remark(&entries, "(sender)",
               handler.can_stop ? ges_trail_sender(target, handler.send_id) : json_string("the engine"));
    ges_buffer tags = GES_EMPTY;
    for (size_t i = 0; i < ges_message_tag_count(handler.message); i++) {
        ges_debug_put(&tags, i > 0 ? ", #" : "#");
        ges_debug_put(&tags, ges_message_tag(handler.message, i));
    }
    if (tags.length > 0) {
        add_remark(&entries, "(tags)", json_string(tags.data));
    }
    ges_buffer_release(&tags);
    for (uint32_t i = 0; i < ges_signature_count(signature); i++) {
        const char *label = ges_signature_label(signature, i);
        ges_value argument = ges_message_argument(handler.message, i);
        ges_entry entry = {.name =
                               strcmp(label, "_") != 0 ? json_string(label) : json_sprintf("[%u]", (unsigned)i + 1)};
        bool was_taken =
            ges_value_kind(argument) == GES_KIND_NOTHING && takes_arguments(handler.program, handler.address);
        bool is_known = was_taken ? ges_trail_read(target, level, i, &entry.value, NULL)
                                  : ges_debug_copy(self, argument, GES_LARGE_COPY, &entry.value);
        entry.remark = is_known ? NULL : json_string("(not kept)");
        ges_entries_add(&entries, entry);
    }
    return ges_debug_add_handle(self, (ges_handle){.entries = entries});
}

void ges_debug_stop(ges_debugger *self, const char *reason, json_t *body) {
    ges_target *target = self->running;
    ges_stack_frame frame = GES_INIT(ges_stack_frame);
    bool has_frames = ges_host_frame(target->host, 0, &frame) == GES_OK;
    self->is_stopped = self->has_new_stop = true;
    self->origin = target;
    self->origin_callers = frame.callers;
    self->part = frame.part != NULL ? json_string(frame.part) : NULL;
    size_t message = has_frames ? describe_message(self, target, frame.callers) : 0;
    for (size_t level = 0; ges_host_frame(target->host, level, &frame) == GES_OK; level++) {
        const ges_chart *chart = ges_debug_chart(self, frame.program);
        if (chart != NULL) {
            ges_handle variables = {.entries = ges_trail_variables(target, level, chart)};
            ges_stopped_frame stopped = {chart, frame.address, ges_debug_add_handle(self, variables), message};
            ges_buffer_write(&self->frames, &stopped, sizeof stopped);
        }
    }
    json_object_set_new(body, "reason", json_string(reason));
    json_object_set_new(body, "threadId", json_integer(GES_THREAD_ID));
    json_object_set_new(body, "allThreadsStopped", json_true());
    ges_debug_event(self, "stopped", body);
}

void ges_debug_resume(ges_debugger *self, ges_stepping stepping) {
    self->is_stopped = self->has_new_stop = false;
    self->stepping = stepping;
    ges_buffer_release(&self->frames);
    ges_debug_drop_handles(self);
    json_decref(self->part);
    json_decref(self->exception);
    self->part = self->exception = NULL;
}

const ges_stopped_frame *ges_debug_frame(const ges_debugger *self, const json_t *arguments) {
    const json_t *id = json_object_get(arguments, "frameId");
    uint64_t index = id != NULL ? (uint64_t)json_integer_value(id) - 1 : 0;
    return index < GES_COUNT(ges_stopped_frame, self->frames) ? &GES_ITEMS(ges_stopped_frame, self->frames)[index]
                                                              : NULL;
}

static json_t *describe_frame(const ges_debugger *self, size_t index) {
    const ges_stopped_frame *frame = &GES_ITEMS(ges_stopped_frame, self->frames)[index];
    ges_location place = GES_INIT(ges_location);
    ges_program_locate(frame->chart->program, frame->address, &place);
    bool is_mapped = place.line != 0 && place.source_id >= 0;
    return json_pack("{sI ss sI sI so*}", "id", (json_int_t)index + 1, "name",
                     place.routine != NULL ? place.routine : "(unnamed)", "line",
                     is_mapped ? (json_int_t)place.line + self->line_shift : 0, "column",
                     is_mapped ? (json_int_t)place.column + self->column_shift : 0, "source",
                     is_mapped ? ges_debug_describe_source(self, frame->chart, (uint32_t)place.source_id) : NULL);
}

json_t *ges_debug_stack_trace(ges_debugger *self, json_t *arguments, json_t **error) {
    (void)error;
    size_t count = GES_COUNT(ges_stopped_frame, self->frames);
    uint64_t first = (uint64_t)json_integer_value(json_object_get(arguments, "startFrame"));
    uint64_t most = (uint64_t)json_integer_value(json_object_get(arguments, "levels"));
    json_t *frames = json_array();
    for (uint64_t i = first; i < count && (most == 0 || i - first < most); i++) {
        json_array_append_new(frames, describe_frame(self, (size_t)i));
    }
    return json_pack("{so sI}", "stackFrames", frames, "totalFrames", (json_int_t)count);
}

json_t *ges_debug_scopes(ges_debugger *self, json_t *arguments, json_t **error) {
    const ges_stopped_frame *frame = ges_debug_frame(self, arguments);
    if (frame == NULL) {
        return ges_debug_refuse(error, "There is no such frame.");
    }
    const struct {
        const char *name;
        size_t handle;
    } scopes[] = {{"Variables", frame->variables},
                  {"Message", frame->message},
                  {"Queue", ges_debug_add_handle(self, (ges_handle){GES_CONTENT_QUEUE, GES_EMPTY, ges_nothing()})},
                  {"Timers", ges_debug_add_handle(self, (ges_handle){GES_CONTENT_TIMERS, GES_EMPTY, ges_nothing()})},
                  {"State", ges_debug_add_handle(self, (ges_handle){GES_CONTENT_STATE, GES_EMPTY, ges_nothing()})}};
    json_t *list = json_array();
    for (size_t i = 0; i < sizeof scopes / sizeof *scopes; i++) {
        json_array_append_new(list, json_pack("{ss sI sb}", "name", scopes[i].name, "variablesReference",
                                              (json_int_t)scopes[i].handle, "expensive", false));
    }
    return json_pack("{so}", "scopes", list);
}
