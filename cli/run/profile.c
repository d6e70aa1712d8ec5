// Gives the library's profile a clock and a file.
#include "run/profile.h"

#include "platform/platform.h"
#include "shared/files.h"
#include "shared/report.h"

static int64_t read_clock(void *user) {
    (void)user;
    return ges_cli_nanoseconds();
}

ges_profile *ges_cli_profile_create(void) {
    ges_profile *profile = NULL;
    if (ges_profile_create(read_clock, NULL, NULL, &profile) != GES_OK) {
        ges_cli_run_out_of_memory();
    }
    return profile;
}

bool ges_cli_profile_write(const ges_profile *profile, const ges_cli_options *options) {
    ges_buffer report = GES_INIT(ges_buffer);
    bool written = ges_cli_check(options, NULL, ges_profile_write(profile, ges_cli_append, &report), NULL) &&
                   ges_cli_write_file(options, options->profile, ges_cli_contents(&report));
    ges_buffer_release(&report);
    return written;
}
