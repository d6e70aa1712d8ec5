// An observer that writes down all that two runs of a program must have in common.
#ifndef GES_TESTS_TRANSCRIPT_H
#define GES_TESTS_TRANSCRIPT_H

#include "ges/ges.h"

/// Appends messages to `log` (the start and the hash of a long one), and errors and limits with their addresses.
ges_observer transcript_observer(ges_buffer *log);
/// A started lockstep host for a program, with that observer. NULL if anything fails.
ges_host *transcript_host(const ges_program *program, bool stepper, ges_buffer *log);
/// Appends a line of the test's own.
void transcript_note(ges_buffer *log, const char *label, uint64_t number);
/// Whether two transcripts agree in their first `length` bytes. If not, prints where they part.
bool transcripts_agree(const ges_buffer *fast, const ges_buffer *plain, size_t length);

#endif
