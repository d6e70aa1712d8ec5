// `ges dump`.
#include "shared/build.h"
#include "shared/color.h"
#include "shared/files.h"
#include "shared/paths.h"
#include "shared/report.h"

static bool deliver(const ges_cli_options *options, ges_text listing) {
    ges_buffer shown = GES_INIT(ges_buffer);
    if (options->output == NULL) {
        ges_cli_put_listing(&shown, listing, GES_LANGUAGE_GESA, stdout, options->color);
    } else if (ges_cli_write_file(options, options->output, listing)) {
        ges_cli_print_line(&shown, "Wrote %s", options->output);
    } else {
        return false;
    }
    ges_cli_write_out(stdout, &shown);
    return true;
}

int ges_cli_dump(const ges_cli_options *options) {
    const char *path = options->inputs.items[0];
    if (options->output != NULL && !ges_cli_check_output(options, options->output, &options->inputs)) {
        return GES_CLI_USAGE;
    }
    ges_program *program = ges_cli_read_program(options, path);
    if (program == NULL) {
        return GES_CLI_FAILURE;
    }
    ges_buffer listing = GES_INIT(ges_buffer);
    ges_status status = options->steps ? ges_program_dump_steps(program, ges_buffer_write, &listing)
                                       : ges_program_dump(program, options->addresses ? GES_DUMP_ADDRESSES : 0,
                                                          ges_buffer_write, &listing);
    bool dumped = ges_cli_check(options, path, status, NULL) && deliver(options, ges_cli_contents(&listing));
    ges_buffer_release(&listing);
    ges_program_release(program);
    return dumped ? GES_CLI_SUCCESS : GES_CLI_FAILURE;
}
