// Turning a failure into a diagnostic with its place, for the observer and the results. Drafting one takes no memory.
#include <stdio.h>
#include <string.h>

#include "base/number_text.h"
#include "host/host.h"

enum {
    MOST_LOCATIONS = 16 ///< The innermost places of a chain of calls.
};

/// A draft with the storage that it points to.
typedef struct report {
    ges_diagnostic draft;
    ges_limit_event event;
    ges_location locations[MOST_LOCATIONS];
    char message[192];
} report;

static void locate(const ges_program *program, const uint32_t *addresses, size_t count, report *self) {
    const ges_location **link = &self->draft.location;
    for (size_t index = 0; index < count; index++) {
        ges_location *location = &self->locations[index];
        *location = ges_location_draft();
        if (ges_program_locate(program, addresses[index], location) == GES_OK) {
            location->caller = NULL;
            *link = location;
            link = &location->caller;
        }
    }
}

/// Adds what the draft does not say itself about the running handler. A paused one has no part in what the engine does.
static void add_context(const ges_host *host, report *self) {
    const ges_recipient *running = host->dispatch.running;
    if (running == NULL || host->activity == GES_ACTIVITY_NONE) {
        return;
    }
    if (self->draft.handler_name == NULL) {
        self->draft.handler_name = ges_quotable(running->dispatch_id);
    }
    if (running->script == NULL) {
        return;
    }
    const ges_program *program = ((const ges_instance *)running->registrant)->program;
    if (self->draft.program_name == NULL) {
        self->draft.program_name = ges_quotable(ges_program_name(program));
    }
    if (self->draft.location == NULL && host->vm.handler != NULL) {
        uint32_t addresses[MOST_LOCATIONS];
        locate(program, addresses, ges_vm_backtrace(&host->vm, addresses, MOST_LOCATIONS), self);
    }
}

/// Locates a native handler's failure at the send of its message, if the program that made that is still there.
static void blame_sender(const ges_host *host, report *self) {
    uint32_t address;
    const ges_program *program =
        ges_vm_find_origin(&host->vm, host->dispatch.delivery.flags & GES_ORIGIN_BITS, &address);
    if (program != NULL) {
        locate(program, &address, 1, self);
    }
}

static void draft_limit(const ges_host *host, report *self, const char *name, int64_t limit) {
    char digits[GES_NUMBER_TEXT_SIZE];
    int length = (int)ges_format_int64(digits, limit);
    (void)snprintf(self->message, sizeof self->message, "The limit %s (%.*s) was reached%s.", name, length, digits,
                   strcmp(name, GES_CASCADE_LIMIT) == 0 ? ": handlers keep sending to each other without a delay" : "");
    self->draft = ges_diagnostic_draft(GES_PHASE_RUNTIME, GES_CODE_RUNTIME_LIMIT_REACHED, self->message);
    self->draft.symbol = name;
    self->event = (ges_limit_event){sizeof self->event, name, limit, &self->draft};
    add_context(host, self);
}

static void tell_limit(ges_host *host, const ges_limit_event *event) {
    if (host->observer.limit_reached != NULL) {
        ges_activity outer = ges_host_enter(host, GES_ACTIVITY_SEALED);
        GES_CALL_ENGINE(host->heap, host->observer.limit_reached(host->observer.user, event));
        host->activity = outer;
    }
}

static void tell_error(ges_host *host, const ges_diagnostic *diagnostic) {
    if (host->observer.runtime_error != NULL) {
        ges_activity outer = ges_host_enter(host, GES_ACTIVITY_SEALED);
        GES_CALL_ENGINE(host->heap, host->observer.runtime_error(host->observer.user, diagnostic));
        host->activity = outer;
    }
}

void ges_host_note_limit(ges_host *host, const char *name, int64_t limit) {
    // Outside a pump, the last one's result is on loan, so the next one's will tell.
    if (host->activity == GES_ACTIVITY_NONE) {
        host->refusal = (ges_limit_event){.name = name, .limit = limit};
        host->run.has_problem = true;
    }
    bool is_news = host->activity != GES_ACTIVITY_NONE && host->run.limit.diagnostic == NULL;
    if (!is_news && host->observer.limit_reached == NULL) {
        return;
    }
    report self;
    draft_limit(host, &self, name, limit);
    if (is_news) {
        ges_outcome_note_limit(&host->run, &host->allocator, &self.event, !host->limits.portable_reports);
    }
    tell_limit(host, &self.event);
}

void ges_host_note_error(ges_host *host, const char *code, const char *message) {
    report self;
    self.draft = ges_diagnostic_draft(GES_PHASE_RUNTIME, code, message);
    add_context(host, &self);
    if (!host->limits.portable_reports) {
        ges_outcome_fail(&host->run, &host->allocator, &self.draft);
    }
    tell_error(host, &self.draft);
}

void ges_host_note_orphan(ges_host *host) {
    char message[GES_MESSAGE_SIZE];
    (void)snprintf(
        message, sizeof message,
        "The message %.200s was not delivered: the handler that it was sent to has since been changed or removed.",
        ges_text_of(ges_signature_of(host->dispatch.delivery.message)->id).data);
    ges_host_note_error(host, GES_CODE_RUNTIME_ORPHANED_MESSAGE, message);
}

void ges_host_note_drop(ges_env *env, const char *code, const char *message) {
    ges_host *host = (ges_host *)env;
    if (!host->limits.portable_reports) {
        ges_host_note_error(host, code, message);
    }
}

void ges_host_renew_outcome(ges_host *host) {
    ges_outcome_clear(&host->run);
    if (host->refusal.name != NULL) {
        report self;
        draft_limit(host, &self, host->refusal.name, host->refusal.limit);
        ges_outcome_note_limit(&host->run, &host->allocator, &self.event, !host->limits.portable_reports);
        host->refusal.name = NULL;
    }
}

static void report_limit(ges_host *host, const ges_failure *failure, ges_outcome *start) {
    report self;
    draft_limit(host, &self, failure->limit_name, failure->limit);
    ges_outcome_stop(&host->run, &host->allocator, &self.event);
    if (start != NULL) {
        ges_outcome_stop_start(start, &host->allocator, &self.event);
    }
    if (!host->limit_announced) {
        tell_limit(host, &self.event);
    }
    host->stop |= host->limits.portable_reports != 0;
}

static void report_error(ges_host *host, const ges_failure *failure, ges_outcome *start) {
    report self;
    self.draft = failure->fault != NULL ? *failure->fault
                                        : ges_diagnostic_draft(GES_PHASE_RUNTIME, GES_CODE_RUNTIME_OUT_OF_MEMORY,
                                                               GES_OUT_OF_MEMORY_MESSAGE);
    add_context(host, &self);
    if (host->dispatch.running != NULL && host->dispatch.running->script == NULL && self.draft.location == NULL) {
        blame_sender(host, &self);
    }
    ges_outcome_fail(&host->run, &host->allocator, &self.draft);
    if (start != NULL) {
        ges_outcome_fail(start, &host->allocator, &self.draft);
    }
    tell_error(host, &self.draft);
}

void ges_host_report_failure(ges_host *host) {
    ges_failure failure = host->heap->failure;
    host->heap->failure = (ges_failure){GES_FAILURE_NONE, NULL, 0, NULL};
    ges_dispatch *dispatch = &host->dispatch;
    ges_outcome *start = NULL;
    if (dispatch->initializing != NULL) {
        // One instance's initialization handlers fail together.
        start = &dispatch->initializing->start;
        dispatch->next = SIZE_MAX;
    }
    if (failure.kind == GES_FAILURE_LIMIT) {
        report_limit(host, &failure, start);
    } else {
        report_error(host, &failure, start);
    }
    host->limit_announced = false;
    ges_diagnostic_release(failure.fault);
}

void ges_host_report_processed_limit(ges_host *host) {
    ges_limit_event event = ges_processed_limit_event(host->limits.max_processed_events_per_run);
    ges_outcome_stop(&host->run, &host->allocator, &event);
    tell_limit(host, &event);
}
