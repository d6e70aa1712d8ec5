// Decides at each instruction, and at each error, whether to stop.
#include <string.h>

#include "debug/debugger.h"

enum {
    /// So that a pause or a new breakpoint reaches a long pump.
    INSTRUCTIONS_BETWEEN_POLLS = 4096
};

static void wait_while_stopped(ges_debugger *self) {
    while (self->is_stopped) {
        ges_debug_serve(self, true);
    }
}

/// Whether the frame has to pause, since the script is stopped and does not wait here.
static bool must_pause(ges_debugger *self, const ges_stack_frame *frame) {
    if (self->config.blocks || !frame->can_stop) {
        wait_while_stopped(self);
    }
    return self->is_stopped;
}

static bool ends_step(const ges_debugger *self, const ges_stack_frame *frame, const ges_place *place) {
    if (self->stepping != GES_STEPPING_OVER && self->stepping != GES_STEPPING_OUT) {
        return self->stepping == GES_STEPPING_PAUSE || (self->stepping != GES_STEPPING_NONE && place->is_stop);
    }
    if (self->running != self->origin) {
        return place->is_stop && (self->origin == NULL || !ges_host_is_in_handler(self->origin->host));
    }
    if (self->stepping == GES_STEPPING_OUT) {
        return frame->callers < self->origin_callers;
    }
    return place->is_stop && frame->callers <= self->origin_callers;
}

static void consider_stop(ges_debugger *self, const ges_chart *chart, const ges_stack_frame *frame) {
    const ges_place *place = &chart->places[frame->address];
    if (frame->is_start && self->running == self->origin && self->stepping >= GES_STEPPING_OVER) {
        self->stepping = GES_STEPPING_IN; // The handler that was being stepped has ended.
    }
    if (place->breakpoint != 0 && ges_debug_breaks(self, chart, frame)) {
        json_int_t id = GES_ITEMS(ges_breakpoint, self->breakpoints)[place->breakpoint - 1].id;
        ges_debug_stop(self, "breakpoint", json_pack("{s[I]}", "hitBreakpointIds", id));
    } else if (ends_step(self, frame, place)) {
        const char *reason = self->stepping == GES_STEPPING_ENTRY ? "entry" : "step";
        ges_debug_stop(self, self->stepping == GES_STEPPING_PAUSE ? "pause" : reason, json_object());
    }
}

ges_verdict ges_debug_inspect(void *user, const ges_host *host, const ges_stack_frame *frame) {
    (void)host;
    ges_target *target = user;
    ges_debugger *self = target->debugger;
    if (self->awaits_programs) {
        self->awaits_programs = false;
        ges_debug_event(self, "initialized", NULL);
        while (self->has_client && !self->is_configured) {
            ges_debug_serve(self, true);
        }
    }
    if (++self->instructions % INSTRUCTIONS_BETWEEN_POLLS == 0 && !self->is_stopped) {
        ges_debug_serve(self, false);
    }
    if (must_pause(self, frame)) {
        return GES_VERDICT_STOP;
    }
    const ges_chart *chart = self->has_client && !self->only_runs ? ges_debug_chart(self, frame->program) : NULL;
    bool was_shown = target->is_replaying && (!frame->is_start || frame->address == target->sending.address);
    target->is_replaying = false;
    if (chart == NULL || was_shown) {
        return GES_VERDICT_RUN;
    }
    self->running = target;
    ges_trail_advance(target, chart, frame);
    if (self->is_configured) {
        consider_stop(self, chart, frame);
    }
    target->is_replaying = must_pause(self, frame);
    return target->is_replaying ? GES_VERDICT_STOP : GES_VERDICT_RUN;
}

void ges_debugger_report(ges_debugger *debugger, const ges_diagnostic *problem) {
    if (debugger == NULL || problem == NULL || !debugger->is_configured || debugger->only_runs ||
        debugger->is_stopped) {
        return;
    }
    bool is_limit = problem->code != NULL && strcmp(problem->code, GES_CODE_RUNTIME_LIMIT_REACHED) == 0;
    ges_stack_frame frame = GES_INIT(ges_stack_frame);
    // One host may have run another from a callback, and then failed.
    ges_target *target = debugger->running;
    for (ges_target *other = debugger->targets; other != NULL; other = other->next) {
        target = target != NULL && ges_host_frame(target->host, 0, &frame) == GES_OK ? target : other;
    }
    if (target == NULL || !(is_limit ? debugger->stops_on_limits : debugger->stops_on_errors)) {
        return;
    }
    bool has_frame = ges_host_frame(target->host, 0, &frame) == GES_OK;
    json_t *message = ges_debug_string(ges_text_from(problem->message));
    debugger->running = target;
    debugger->exception = json_pack("{so sO ss}", "exceptionId", ges_debug_string(ges_text_from(problem->code)),
                                    "description", message, "breakMode", "always");
    ges_debug_stop(debugger, "exception", json_pack("{so}", "text", message));
    if (debugger->config.blocks || (has_frame && !frame.can_stop)) {
        wait_while_stopped(debugger);
    }
}
