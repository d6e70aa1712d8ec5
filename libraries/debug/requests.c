// Reads the client's requests, and answers those about the session and about going on.
#include <stdlib.h>
#include <string.h>

#include "debug/debugger.h"

static json_t *initialize(ges_debugger *self, json_t *arguments, json_t **error) {
    (void)error;
    self->has_left = false;
    self->line_shift = json_is_false(json_object_get(arguments, "linesStartAt1")) ? -1 : 0;
    self->column_shift = json_is_false(json_object_get(arguments, "columnsStartAt1")) ? -1 : 0;
    return json_pack("{sb sb sb sb s[{ss ss sb} {ss ss sb}]}", "supportsConfigurationDoneRequest", true,
                     "supportsConditionalBreakpoints", true, "supportsEvaluateForHovers", true,
                     "supportsExceptionInfoRequest", true, "exceptionBreakpointFilters", "filter", "error", "label",
                     "Errors", "default", true, "filter", "limit", "label", "Limits", "default", true);
}

static json_t *attach(ges_debugger *self, json_t *arguments, json_t **error) {
    if (self->config.launch != NULL && !self->awaits_programs) {
        return ges_debug_refuse(error, "This debugger launches scripts. To attach, connect to the game's own port.");
    }
    if (self->has_client) {
        return ges_debug_refuse(error, "The session has begun already.");
    }
    self->has_client = true;
    self->has_left = false;
    self->only_runs = json_is_true(json_object_get(arguments, "noDebug"));
    self->stepping = json_is_true(json_object_get(arguments, "stopOnEntry")) ? GES_STEPPING_ENTRY : GES_STEPPING_NONE;
    self->root = json_incref(json_object_get(arguments, "sourceRoot"));
    return NULL;
}

static json_t *launch(ges_debugger *self, json_t *arguments, json_t **error) {
    if (self->config.launch != NULL && !self->has_client) {
        char *text = json_dumps(arguments, JSON_COMPACT);
        const char *refusal = self->config.launch(self->config.user, ges_text_from(text != NULL ? text : "{}"));
        free(text);
        if (refusal != NULL) {
            return ges_debug_refuse(error, refusal);
        }
        self->awaits_programs = true;
    }
    return attach(self, arguments, error);
}

static json_t *finish_configuration(ges_debugger *self, json_t *arguments, json_t **error) {
    (void)arguments;
    self->is_configured = self->has_client;
    return self->has_client ? NULL : ges_debug_refuse(error, "Launch or attach first.");
}

static json_t *set_exception_breakpoints(ges_debugger *self, json_t *arguments, json_t **error) {
    (void)error;
    const json_t *filters = json_object_get(arguments, "filters");
    self->stops_on_errors = self->stops_on_limits = false;
    for (size_t i = 0; i < json_array_size(filters); i++) {
        const char *filter = ges_debug_text(json_array_get(filters, i)).data;
        self->stops_on_errors = self->stops_on_errors || strcmp(filter, "error") == 0;
        self->stops_on_limits = self->stops_on_limits || strcmp(filter, "limit") == 0;
    }
    return NULL;
}

static json_t *list_threads(ges_debugger *self, json_t *arguments, json_t **error) {
    (void)self;
    (void)arguments;
    (void)error;
    return json_pack("{s[{si ss}]}", "threads", "id", GES_THREAD_ID, "name", "Scripts");
}

static json_t *describe_exception(ges_debugger *self, json_t *arguments, json_t **error) {
    (void)arguments;
    return self->exception != NULL ? json_incref(self->exception) : ges_debug_refuse(error, "Nothing has failed.");
}

static const struct request {
    const char *command;
    ges_request_fn *answer; ///< Optional.
    bool needs_stop;        ///< If so and without an answer, it goes on from there.
    ges_stepping stepping;
} requests[] = {
    {"initialize", initialize, false, GES_STEPPING_NONE},
    {"launch", launch, false, GES_STEPPING_NONE},
    {"attach", attach, false, GES_STEPPING_NONE},
    {"disconnect", NULL, false, GES_STEPPING_NONE},
    {"configurationDone", finish_configuration, false, GES_STEPPING_NONE},
    {"setBreakpoints", ges_debug_set_breakpoints, false, GES_STEPPING_NONE},
    {"setExceptionBreakpoints", set_exception_breakpoints, false, GES_STEPPING_NONE},
    {"threads", list_threads, false, GES_STEPPING_NONE},
    {"source", ges_debug_source, false, GES_STEPPING_NONE},
    {"pause", NULL, false, GES_STEPPING_PAUSE},
    {"stackTrace", ges_debug_stack_trace, true, GES_STEPPING_NONE},
    {"scopes", ges_debug_scopes, true, GES_STEPPING_NONE},
    {"variables", ges_debug_variables, true, GES_STEPPING_NONE},
    {"evaluate", ges_debug_evaluate, true, GES_STEPPING_NONE},
    {"exceptionInfo", describe_exception, true, GES_STEPPING_NONE},
    {"continue", NULL, true, GES_STEPPING_NONE},
    {"next", NULL, true, GES_STEPPING_OVER},
    {"stepIn", NULL, true, GES_STEPPING_IN},
    {"stepOut", NULL, true, GES_STEPPING_OUT},
};

static void see_off(ges_debugger *self) {
    bool was_here = !self->has_left;
    ges_debug_dismiss(self);
    if (was_here && self->config.client_left != NULL) {
        self->config.client_left(self->config.user);
    }
}

static void answer(ges_debugger *self, const json_t *message) {
    const char *command = ges_debug_text(json_object_get(message, "command")).data;
    const struct request *request = NULL;
    for (size_t i = 0; i < sizeof requests / sizeof *requests; i++) {
        request = strcmp(requests[i].command, command) == 0 ? &requests[i] : request;
    }
    bool had_client = self->has_client;
    json_t *error = NULL;
    json_t *body = NULL;
    if (request == NULL) {
        ges_debug_refuse(&error, "The debugger has no such command.");
    } else if (request->needs_stop && !self->is_stopped) {
        ges_debug_refuse(&error, "No script is stopped.");
    } else if (request->answer != NULL) {
        body = request->answer(self, json_object_get(message, "arguments"), &error);
    } else if (request->needs_stop) {
        ges_debug_resume(self, request->stepping);
        body = json_object();
    } else if (!self->is_stopped) {
        self->stepping = request->stepping;
    }
    ges_debug_respond(self, message, body, error);
    if (self->has_client && !had_client && !self->awaits_programs) {
        ges_debug_event(self, "initialized", NULL);
    }
    if (strcmp(command, "disconnect") == 0) {
        see_off(self);
    }
}

static void take_message(ges_debugger *self) {
    const ges_protocol_reader *reader = &self->reader;
    json_t *message = reader->error == NULL ? json_loadb(reader->body.data, reader->body.length, 0, NULL) : NULL;
    if (json_is_object(message)) {
        answer(self, message);
    } else {
        const char *reason = reader->error != NULL ? reader->error : "The message is no JSON object.";
        ges_debug_respond(self, NULL, NULL, json_string(reason));
    }
    json_decref(message);
}

void ges_debug_serve(ges_debugger *self, bool waits) {
    char bytes[16384];
    size_t count = 0;
    if (!self->config.read(self->config.user, bytes, sizeof bytes, waits, &count)) {
        ges_buffer_release(&self->reader.body);
        self->reader = (ges_protocol_reader)GES_INIT(ges_protocol_reader);
        see_off(self);
        return;
    }
    for (ges_text input = {bytes, count}; ges_protocol_read(&self->reader, &input);) {
        take_message(self);
    }
}
