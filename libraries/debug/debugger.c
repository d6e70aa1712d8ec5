// The engine's side: making a debugger, attaching hosts and polling.
#include "debug/debugger.h"

#include <stdlib.h>
#include <string.h>

static void *allocate(void *user, size_t size) {
    ges_debugger *self = user;
    if (size > self->allowance) {
        return NULL;
    }
    self->allowance -= size;
    return malloc(size);
}

static void deallocate(void *user, void *block, size_t size) {
    (void)user;
    (void)size;
    free(block);
}

bool ges_debug_copy(ges_debugger *self, ges_value value, size_t allowance, ges_value *copy) {
    self->allowance = allowance;
    ges_status status = ges_value_keep(self->heap, value, copy);
    self->allowance = SIZE_MAX;
    return status == GES_OK;
}

ges_status ges_debugger_create(const ges_debug_config *config, ges_debugger **debugger) {
    if (debugger == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    *debugger = NULL;
    if (config == NULL || config->struct_size < sizeof *config || config->read == NULL || config->write == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    ges_debugger *self = malloc(sizeof *self);
    if (self == NULL) {
        return GES_ERROR_MEMORY;
    }
    *self = (ges_debugger){.config = *config,
                           .allowance = SIZE_MAX,
                           .stops_on_errors = true,
                           .stops_on_limits = true,
                           .breakpoints = GES_EMPTY,
                           .frames = GES_EMPTY,
                           .handles = GES_EMPTY};
    const ges_allocator allocator = {sizeof allocator, self, allocate, deallocate};
    ges_status status = ges_heap_create(&allocator, &self->heap);
    if (status != GES_OK) {
        free(self);
        return status;
    }
    self->own_root = ges_debug_string(ges_text_from(config->source_root));
    *debugger = self;
    return GES_OK;
}

const ges_target *ges_debug_game(const ges_debugger *self) {
    return self->config.launch != NULL ? self->targets : self->is_stopped ? self->origin : self->running;
}

void ges_debug_dismiss(ges_debugger *self) {
    ges_debug_resume(self, GES_STEPPING_NONE);
    ges_debug_clear_breakpoints(self);
    for (ges_target *target = self->targets; target != NULL; target = target->next) {
        ges_trail_clear(target);
    }
    while (self->charts != NULL) {
        ges_chart *chart = self->charts;
        self->charts = chart->older;
        ges_chart_release(chart);
    }
    json_decref(self->root);
    self->root = NULL;
    self->has_client = self->is_configured = self->awaits_programs = false;
    self->stops_on_errors = self->stops_on_limits = self->has_left = true;
}

void ges_debugger_end(ges_debugger *debugger, int32_t exit_code) {
    if (debugger != NULL && debugger->has_client) {
        ges_debug_event(debugger, "exited", json_pack("{si}", "exitCode", (int)exit_code));
        ges_debug_event(debugger, "terminated", NULL);
    }
}

void ges_debugger_destroy(ges_debugger *debugger) {
    if (debugger == NULL) {
        return;
    }
    ges_debug_dismiss(debugger);
    while (debugger->targets != NULL) {
        ges_debugger_detach(debugger, debugger->targets->host);
    }
    ges_buffer_release(&debugger->reader.body);
    ges_heap_release(debugger->heap);
    json_decref(debugger->own_root);
    free(debugger);
}

static void inspect(ges_target *target, bool is_wanted) {
    if (target->is_inspected != is_wanted &&
        ges_host_inspect(target->host, is_wanted ? ges_debug_inspect : NULL, target) == GES_OK) {
        target->is_inspected = is_wanted;
    }
}

static ges_target **find_target(ges_debugger *self, const ges_host *host) {
    ges_target **link = &self->targets;
    while (*link != NULL && (*link)->host != host) {
        link = &(*link)->next;
    }
    return link;
}

ges_status ges_debugger_attach(ges_debugger *debugger, ges_host *host) {
    if (debugger == NULL || host == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    ges_target **link = find_target(debugger, host);
    if (*link != NULL) {
        return GES_ERROR_DUPLICATE;
    }
    *link = malloc(sizeof **link);
    if (*link == NULL) {
        return GES_ERROR_MEMORY;
    }
    **link = (ges_target){
        .debugger = debugger, .host = host, .levels = GES_EMPTY, .shadows = GES_EMPTY, .senders = GES_EMPTY};
    inspect(*link, debugger->has_client);
    return GES_OK;
}

void ges_debugger_detach(ges_debugger *debugger, ges_host *host) {
    ges_target **link = debugger != NULL ? find_target(debugger, host) : NULL;
    ges_target *target = link != NULL ? *link : NULL;
    if (target == NULL) {
        return;
    }
    if (debugger->origin == target && debugger->is_stopped) {
        ges_debug_resume(debugger, GES_STEPPING_NONE);
        ges_debug_event(debugger, "continued", json_pack("{si}", "threadId", GES_THREAD_ID));
    }
    debugger->origin = debugger->origin != target ? debugger->origin : NULL;
    debugger->running = debugger->running != target ? debugger->running : NULL;
    inspect(target, false);
    ges_trail_clear(target);
    *link = target->next;
    free(target);
}

ges_debugger_state ges_debugger_poll(ges_debugger *debugger, bool waits) {
    if (debugger == NULL) {
        return GES_DEBUGGER_LEFT;
    }
    // The engine has to see each stop, to know that the frame was cut short.
    if (!debugger->has_new_stop) {
        ges_debug_serve(debugger, waits);
    }
    debugger->has_new_stop = false;
    for (ges_target *target = debugger->targets; target != NULL; target = target->next) {
        inspect(target, debugger->has_client);
    }
    return debugger->is_stopped      ? GES_DEBUGGER_STOPPED
           : debugger->is_configured ? GES_DEBUGGER_RUNNING
           : debugger->has_left      ? GES_DEBUGGER_LEFT
                                     : GES_DEBUGGER_WAITING;
}

void ges_debugger_output(ges_debugger *debugger, ges_text text, bool is_error) {
    if (debugger != NULL && debugger->has_client && text.data != NULL) {
        ges_debug_event(
            debugger, "output",
            json_pack("{ss so}", "category", is_error ? "stderr" : "stdout", "output", ges_debug_string(text)));
    }
}
