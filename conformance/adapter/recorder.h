/// Writes down what a host's observer and sink see during one phase of a scenario.
#ifndef GES_ADAPTER_RECORDER_H
#define GES_ADAPTER_RECORDER_H

#include "case.h"

typedef struct ges_recorder {
    ges_case *test;
    json_t *phase;         ///< NULL while nothing is written down, as when measuring.
    const char *sink_mode; ///< `accept`, `reject` or `throw`.
    ges_host *const *host;
} ges_recorder;

ges_observer ges_recorder_observer(ges_recorder *recorder);
ges_sink ges_recorder_sink(ges_recorder *recorder);
/// A timer's name as the protocol quotes it.
json_t *ges_recorder_timer_name(ges_value name);
/// Starts a phase with empty logs.
void ges_recorder_begin(ges_recorder *recorder);
/// Adds an entry, which this takes over, to one of the phase's logs.
void ges_recorder_log(ges_recorder *recorder, const char *log, json_t *entry);
/// Ends the phase and hands it over.
json_t *ges_recorder_end(ges_recorder *recorder);

#endif
