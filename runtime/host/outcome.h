// How a pump or an initialization went. Recording it never fails: without memory, a fixed diagnostic stands in.
#ifndef GES_HOST_OUTCOME_H
#define GES_HOST_OUTCOME_H

#include "base/diagnostic.h"
#include "ges/host.h"

#define GES_OUT_OF_MEMORY_MESSAGE "The allocator ran out of memory."

typedef struct ges_counters {
    uint64_t executed;
    uint64_t processed;
    uint64_t emitted;
    uint64_t published;
} ges_counters;

typedef struct ges_outcome {
    ges_run_state state;
    bool out_of_memory;
    bool has_problem; ///< It holds an error or a limit.
    ges_counters counters;
    const ges_diagnostic *error; ///< Owned or fixed, as is the diagnostic of `limit`.
    ges_limit_event limit;       ///< Valid if it has a diagnostic.
} ges_outcome;

/// Frees the diagnostics and starts again from GES_RUN_COMPLETED.
void ges_outcome_clear(ges_outcome *outcome);
/// Records the first error. An error outranks a limit.
void ges_outcome_fail(ges_outcome *outcome, const ges_allocator *allocator, const ges_diagnostic *draft);
/// Records the first limit, whose name is in static storage. One that `is_grave` shows in the state as well.
void ges_outcome_note_limit(ges_outcome *outcome, const ges_allocator *allocator, const ges_limit_event *event,
                            bool is_grave);
/// Copies what a successful initialization's run recorded into `start`, whose state stays as it is.
void ges_outcome_take_notes(ges_outcome *start, const ges_allocator *allocator, const ges_outcome *run);
/// Records a limit that ended a handler or a pump.
void ges_outcome_stop(ges_outcome *outcome, const ges_allocator *allocator, const ges_limit_event *event);
/// The same for an initialization, which also fails with `runtime.initializationLimitReached`.
void ges_outcome_stop_start(ges_outcome *outcome, const ges_allocator *allocator, const ges_limit_event *event);
/// Makes an initialization that has not ended fail as another did.
void ges_outcome_share(ges_outcome *outcome, const ges_allocator *allocator, const ges_outcome *failure);
/// Ends an initialization that will not run after all.
void ges_outcome_cancel(ges_outcome *outcome);
/// The event for MaxProcessedEventsPerRun. It takes no memory, as a busy engine meets it every frame.
ges_limit_event ges_processed_limit_event(int64_t limit);

GES_INLINE ges_run_result ges_result_of(ges_run_state state, const ges_counters *counters) {
    return (ges_run_result){sizeof(ges_run_result),
                            state,
                            counters->executed,
                            counters->processed,
                            counters->emitted,
                            counters->published,
                            NULL,
                            NULL};
}

/// Fills a caller's result, which is absent or whole.
void ges_outcome_give(const ges_outcome *outcome, ges_run_result *result);

#endif
