#include "recorder.h"

#include <string.h>

#include "wire.h"

void ges_recorder_begin(ges_recorder *recorder) {
    recorder->phase =
        json_pack("{s[] s[] s[] s[] s[] s[]}", "local", "outbound", "diagnostics", "runtimeLimits", "trace", "actions");
}

void ges_recorder_log(ges_recorder *recorder, const char *log, json_t *entry) {
    if (recorder->phase == NULL) {
        json_decref(entry);
    } else if (json_array_append_new(json_object_get(recorder->phase, log), entry) != 0) {
        ges_case_fail(recorder->test, "an entry could not be written down", log);
    }
}

json_t *ges_recorder_end(ges_recorder *recorder) {
    json_t *phase = recorder->phase;
    recorder->phase = NULL;
    return phase;
}

/// The ID of the send that the observer is being told of, or NULL in a protocol without them.
static json_t *send_id(const ges_recorder *recorder) {
    return recorder->test->variant->later ? ges_wire_integer((int64_t)ges_host_send_id(*recorder->host)) : NULL;
}

static void record_send(ges_recorder *recorder, const char *event, const ges_message *message, const char *key,
                        json_t *outcome) {
    json_t *form = ges_wire_message(recorder->test, message);
    ges_recorder_log(
        recorder, "trace",
        json_pack("{ss sO so so*}", "event", event, "message", form, key, outcome, "id", send_id(recorder)));
    ges_recorder_log(recorder, "local", form);
}

static void on_emitted(void *user, const ges_message *message, bool accepted) {
    ges_recorder *recorder = user;
    if (recorder->phase != NULL) {
        record_send(recorder, "emit", message, "accepted", json_boolean(accepted));
    }
}

static void on_published(void *user, const ges_message *message, const ges_publish_result *result) {
    ges_recorder *recorder = user;
    if (recorder->phase != NULL) {
        // The protocol has no word for a deferred publication, and defines `anyAccepted` without it.
        record_send(recorder, "publish", message, "result",
                    json_pack("{sb sb sb sb}", "localAccepted", result->local_accepted, "outboundAttempted",
                              result->outbound_attempted, "outboundAccepted", result->outbound_accepted, "anyAccepted",
                              result->outbound_deferred ? result->local_accepted : result->any_accepted));
    }
}

static void record_dispatch(ges_recorder *recorder, const char *event, const ges_message *message,
                            const char *signature_id) {
    if (recorder->phase != NULL) {
        ges_recorder_log(recorder, "trace",
                         json_pack("{ss so ss so*}", "event", event, "message",
                                   ges_wire_message(recorder->test, message), "signatureId", signature_id, "id",
                                   send_id(recorder)));
    }
}

static void on_dispatch_started(void *user, const ges_message *message, const char *signature_id) {
    record_dispatch(user, "dispatchStarted", message, signature_id);
}

static void on_dispatch_completed(void *user, const ges_message *message, const char *signature_id) {
    record_dispatch(user, "dispatchCompleted", message, signature_id);
}

json_t *ges_recorder_timer_name(ges_value name) {
    ges_text text = ges_value_text(name);
    ges_buffer quoted = GES_INIT(ges_buffer);
    bool written = ges_buffer_write(&quoted, "'", 1);
    for (size_t i = 0; i < text.length; i++) {
        written = written && ges_buffer_write(&quoted, text.data + i, 1) &&
                  ges_buffer_write(&quoted, "'", text.data[i] == '\'');
    }
    json_t *form = written && ges_buffer_write(&quoted, "'", 1) ? json_stringn(quoted.data, quoted.length) : NULL;
    ges_buffer_release(&quoted);
    return form;
}

static void on_scheduled(void *user, const ges_timer_info *timer) {
    ges_recorder *recorder = user;
    bool named = ges_value_kind(timer->name) != GES_KIND_NOTHING;
    if (recorder->phase != NULL) {
        ges_recorder_log(recorder, "trace",
                         json_pack("{ss so so so sb so* so*}", "event", "scheduled", "message",
                                   ges_wire_message(recorder->test, timer->message), "id", send_id(recorder),
                                   "deadline", ges_wire_integer(timer->deadline), "publish", timer->publishes, "name",
                                   named ? ges_recorder_timer_name(timer->name) : NULL, "period",
                                   named ? ges_wire_integer(timer->period) : NULL));
    }
}

static void on_discarded(void *user, const ges_message *message) {
    (void)message;
    ges_recorder_log(user, "trace", json_pack("{ss so}", "event", "discarded", "id", send_id(user)));
}

static void on_reset(void *user) {
    ges_recorder_log(user, "trace", json_pack("{ss}", "event", "reset"));
}

static void record_problem(ges_recorder *recorder, const char *event, const char *log, json_t *form) {
    ges_recorder_log(recorder, "trace", json_pack("{ss sO}", "event", event, event, form));
    ges_recorder_log(recorder, log, form);
}

static void on_limit(void *user, const ges_limit_event *event) {
    const char *name = ges_case_limit_name(((const ges_recorder *)user)->test, event->name);
    json_int_t limit = event->limit < INT32_MAX ? event->limit : INT32_MAX;
    record_problem(user, "runtimeLimit", "runtimeLimits", json_pack("{ss sI}", "name", name, "limit", limit));
}

static void on_error(void *user, const ges_diagnostic *diagnostic) {
    record_problem(user, "diagnostic", "diagnostics", ges_wire_diagnostic(diagnostic));
}

ges_observer ges_recorder_observer(ges_recorder *recorder) {
    bool later = recorder->test->variant->later;
    return (ges_observer){.struct_size = sizeof(ges_observer),
                          .user = recorder,
                          .message_emitted = on_emitted,
                          .message_published = on_published,
                          .dispatch_started = on_dispatch_started,
                          .dispatch_completed = on_dispatch_completed,
                          .limit_reached = on_limit,
                          .runtime_error = on_error,
                          .message_scheduled = later ? on_scheduled : NULL,
                          .message_discarded = later ? on_discarded : NULL,
                          .host_reset = later ? on_reset : NULL};
}

static ges_status on_outbound(void *user, const ges_message *message, bool *accepted) {
    ges_recorder *recorder = user;
    if (recorder->phase != NULL) {
        ges_recorder_log(recorder, "outbound", ges_wire_message(recorder->test, message));
    }
    *accepted = strcmp(recorder->sink_mode, "reject") != 0;
    return strcmp(recorder->sink_mode, "throw") == 0 ? GES_ERROR_STATE : GES_OK;
}

ges_sink ges_recorder_sink(ges_recorder *recorder) {
    return (ges_sink){.struct_size = sizeof(ges_sink), .user = recorder, .publish = on_outbound};
}
