/// The event console's views of what is loaded. None of them runs a script.
#ifndef GES_CLI_INSPECT_H
#define GES_CLI_INSPECT_H

#include "run/session.h"

/// Finds the one program with a module name, or an id written as `2` or `@2`. Otherwise reports why not.
bool ges_cli_select(const ges_cli_session *session, const char *selector, size_t *index);
void ges_cli_put_programs(ges_buffer *view, const ges_cli_session *session);
void ges_cli_put_handlers(ges_buffer *view, const ges_cli_session *session);
void ges_cli_put_timers(ges_buffer *view, const ges_cli_session *session);
void ges_cli_put_dump(ges_buffer *view, const ges_cli_session *session, size_t index);
void ges_cli_put_source(ges_buffer *view, const ges_cli_session *session, size_t index);

#endif
