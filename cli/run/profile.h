/// `ges run --profile`: times every instruction, and writes a report in Markdown.
#ifndef GES_CLI_PROFILE_H
#define GES_CLI_PROFILE_H

#include "shared/options.h"

typedef struct ges_cli_profile ges_cli_profile;

ges_cli_profile *ges_cli_profile_create(void);
/// Accepts NULL.
void ges_cli_profile_release(ges_cli_profile *profile);
/// The callbacks that fill a profile.
ges_profiler ges_cli_profile_hooks(ges_cli_profile *profile);
/// Writes the report to the file that the options name.
bool ges_cli_profile_write(const ges_cli_profile *profile, const ges_cli_options *options);

#endif
