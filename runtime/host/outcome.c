// Recording the errors and limits of a pump or an initialization, and which of them shows in its state.
#include "host/outcome.h"

#include <string.h>

#include "heap/heap.h"

enum {
    OUT_OF_MEMORY,
    LIMIT,
    START_LIMIT,
    PROCESSED_LIMIT,
    CANCELLED
};

#define FIXED(its_code, its_message, its_symbol)                                                                   \
    {                                                                                                              \
        .struct_size = sizeof(ges_diagnostic), .phase = GES_PHASE_RUNTIME, .code = (its_code),                     \
        .message = (its_message), .symbol = (its_symbol), .byte_offset = -1, .section_type = -1, .entry_index = -1 \
    }

static const ges_diagnostic FIXED_DIAGNOSTICS[] = {
    [OUT_OF_MEMORY] = FIXED(GES_CODE_RUNTIME_OUT_OF_MEMORY, GES_OUT_OF_MEMORY_MESSAGE, NULL),
    [LIMIT] = FIXED(GES_CODE_RUNTIME_LIMIT_REACHED, "A limit was reached.", NULL),
    [START_LIMIT] = FIXED(GES_CODE_RUNTIME_INITIALIZATION_LIMIT_REACHED, "The initialization reached a limit.", NULL),
    [PROCESSED_LIMIT] =
        FIXED(GES_CODE_RUNTIME_LIMIT_REACHED,
              "The limit MaxProcessedEventsPerRun was reached with more messages queued. They wait for the next pump; "
              "ges_limits.max_processed_events_per_run raises it.",
              "MaxProcessedEventsPerRun"),
    [CANCELLED] =
        FIXED(GES_CODE_RUNTIME_INITIALIZATION_CANCELLED, "The program was unloaded before it had started.", NULL)};

static bool is_fixed(const ges_diagnostic *diagnostic) {
    for (size_t index = 0; index < GES_COUNT_OF(FIXED_DIAGNOSTICS); index++) {
        if (diagnostic == &FIXED_DIAGNOSTICS[index]) {
            return true;
        }
    }
    return false;
}

static const ges_diagnostic *keep(const ges_allocator *allocator, const ges_diagnostic *draft, int stand_in) {
    ges_allocator for_reports = ges_allocator_for_reports(allocator);
    const ges_diagnostic *copy = is_fixed(draft) ? draft : ges_diagnostic_copy(&for_reports, draft);
    return copy != NULL ? copy : &FIXED_DIAGNOSTICS[stand_in];
}

static void drop(const ges_diagnostic *diagnostic) {
    if (!is_fixed(diagnostic)) {
        ges_diagnostic_release((ges_diagnostic *)diagnostic);
    }
}

void ges_outcome_clear(ges_outcome *outcome) {
    drop(outcome->error);
    drop(outcome->limit.diagnostic);
    *outcome = (ges_outcome){.state = GES_RUN_COMPLETED};
}

static bool is_out_of_memory(const ges_diagnostic *diagnostic) {
    return strcmp(diagnostic->code, GES_CODE_RUNTIME_OUT_OF_MEMORY) == 0;
}

void ges_outcome_fail(ges_outcome *outcome, const ges_allocator *allocator, const ges_diagnostic *draft) {
    if (outcome->error == NULL) {
        outcome->state = GES_RUN_ERROR;
        outcome->has_problem = true;
        outcome->error = keep(allocator, draft, OUT_OF_MEMORY);
    }
    outcome->out_of_memory |= is_out_of_memory(draft) || is_out_of_memory(outcome->error);
}

void ges_outcome_note_limit(ges_outcome *outcome, const ges_allocator *allocator, const ges_limit_event *event,
                            bool is_grave) {
    // A limit that the state does not show gives way to one that it does.
    if (outcome->limit.diagnostic == NULL || (is_grave && outcome->state == GES_RUN_COMPLETED)) {
        drop(outcome->limit.diagnostic);
        outcome->limit = *event;
        outcome->limit.diagnostic = keep(allocator, event->diagnostic, LIMIT);
        outcome->has_problem = true;
    }
    if (is_grave && outcome->error == NULL) {
        outcome->state = GES_RUN_LIMIT_REACHED;
    }
}

void ges_outcome_take_notes(ges_outcome *start, const ges_allocator *allocator, const ges_outcome *run) {
    if (run->limit.diagnostic != NULL) {
        ges_outcome_note_limit(start, allocator, &run->limit, false);
    }
    if (run->error != NULL && start->error == NULL) {
        start->error = keep(allocator, run->error, OUT_OF_MEMORY);
    }
}

void ges_outcome_stop(ges_outcome *outcome, const ges_allocator *allocator, const ges_limit_event *event) {
    ges_outcome_note_limit(outcome, allocator, event, true);
}

void ges_outcome_stop_start(ges_outcome *outcome, const ges_allocator *allocator, const ges_limit_event *event) {
    ges_outcome_stop(outcome, allocator, event);
    if (outcome->error == NULL) {
        ges_diagnostic draft = *event->diagnostic;
        draft.code = GES_CODE_RUNTIME_INITIALIZATION_LIMIT_REACHED;
        outcome->error = keep(allocator, &draft, START_LIMIT);
    }
}

void ges_outcome_share(ges_outcome *outcome, const ges_allocator *allocator, const ges_outcome *failure) {
    if (outcome->state != GES_RUN_PENDING) {
        return;
    }
    ges_counters counters = outcome->counters;
    ges_outcome_clear(outcome);
    outcome->counters = counters;
    if (failure->state == GES_RUN_LIMIT_REACHED) {
        ges_outcome_stop_start(outcome, allocator, &failure->limit);
    } else {
        ges_outcome_fail(outcome, allocator, failure->error);
    }
}

void ges_outcome_cancel(ges_outcome *outcome) {
    if (outcome->state == GES_RUN_PENDING) {
        drop(outcome->error);
        outcome->state = GES_RUN_ERROR;
        outcome->error = &FIXED_DIAGNOSTICS[CANCELLED];
    }
}

void ges_outcome_give(const ges_outcome *outcome, ges_run_result *result) {
    ges_run_result ours = ges_result_of(outcome->state, &outcome->counters);
    ours.diagnostic = outcome->error;
    ours.limit = outcome->limit.diagnostic != NULL ? &outcome->limit : NULL;
    if (result != NULL) {
        GES_FILL(result, ours);
    }
}

ges_limit_event ges_processed_limit_event(int64_t limit) {
    const ges_diagnostic *diagnostic = &FIXED_DIAGNOSTICS[PROCESSED_LIMIT];
    return (ges_limit_event){sizeof(ges_limit_event), diagnostic->symbol, limit, diagnostic};
}
