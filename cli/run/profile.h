/// `ges run --profile`, on the command's clock and files.
#ifndef GES_CLI_PROFILE_H
#define GES_CLI_PROFILE_H

#include "ges/profile.h"
#include "shared/options.h"

ges_profile *ges_cli_profile_create(void);
/// Writes the report to the file that the options name.
bool ges_cli_profile_write(const ges_profile *profile, const ges_cli_options *options);

#endif
