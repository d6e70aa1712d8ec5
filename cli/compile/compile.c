// `ges compile`, and `ges check`, which tries loading the program instead of writing it.
#include <stdlib.h>
#include <string.h>

#include "ges/host.h"
#include "ges/native.h"
#include "platform/platform.h"
#include "shared/bindings.h"
#include "shared/build.h"
#include "shared/files.h"
#include "shared/paths.h"
#include "shared/project.h"
#include "shared/report.h"

enum {
    BYTES_IN_A_LINE = 16,
    BYTES_IN_AN_INSTRUCTION = 16
};

/// The declarations give the definitions external linkage and C names, should the file be compiled as C++.
static void put_c_array(ges_buffer *source, const char *name, ges_text bytes) {
    ges_cli_print(source,
                  "/* A compiled Game Event Script program, written by `ges compile`. Do not edit. */\n"
                  "#include <stddef.h>\n\n"
                  "#ifdef __cplusplus\nextern \"C\" {\n#endif\n"
                  "extern const unsigned char %s[];\nextern const size_t %s_size;\n"
                  "#ifdef __cplusplus\n}\n#endif\n\n"
                  "const unsigned char %s[] = {",
                  name, name, name);
    for (size_t i = 0; i < bytes.length; i++) {
        ges_cli_print(source, "%s0x%02x,", i % BYTES_IN_A_LINE == 0 ? "\n    " : " ", (unsigned char)bytes.data[i]);
    }
    ges_cli_print(source, "\n};\nconst size_t %s_size = sizeof %s;\n", name, name);
}

static bool write_program(const ges_cli_options *options, const ges_program *program, const char *output) {
    ges_buffer file = GES_INIT(ges_buffer);
    ges_buffer source = GES_INIT(ges_buffer);
    bool written = ges_cli_check(
        options, output,
        (options->native ? ges_program_write_native : ges_program_write)(program, ges_buffer_write, &file), NULL);
    if (options->c_array != NULL) {
        put_c_array(&source, options->c_array, ges_cli_contents(&file));
    }
    written =
        written && ges_cli_write_file(options, output, ges_cli_contents(options->c_array != NULL ? &source : &file));
    ges_buffer_release(&file);
    ges_buffer_release(&source);
    return written;
}

static void put_bindings(ges_buffer *report, const ges_program *program, const char *title, ges_binding_kind kind) {
    size_t count = 0;
    ges_binding binding = GES_INIT(ges_binding);
    ges_cli_print(report, "%s:", title);
    for (size_t i = 0; ges_program_binding(program, i, &binding) == GES_OK; i++) {
        if (kind == GES_BINDING_MESSAGE_HANDLER ? ges_cli_is_handler(&binding) : binding.kind == kind) {
            ges_cli_put(report, "\n  ");
            ges_cli_put_binding(report, program, &binding);
            count++;
        }
    }
    ges_cli_put(report, count > 0 ? "\n" : " none\n");
}

static void put_details(ges_buffer *report, const ges_program *program, const ges_program_info *info) {
    ges_cli_print(report,
                  "Format version: %u\nBytecode: %zu instruction%s, %zu bytes\nRequired registers: %u\n"
                  "Required call depth: %u\n",
                  (unsigned)info->format_version, info->instruction_count, ges_cli_plural(info->instruction_count),
                  info->instruction_count * BYTES_IN_AN_INSTRUCTION, (unsigned)info->required_registers,
                  (unsigned)info->required_call_depth);
    put_bindings(report, program, "Handled messages", GES_BINDING_MESSAGE_HANDLER);
    put_bindings(report, program, "Outbound messages", GES_BINDING_OUTBOUND_MESSAGE);
    put_bindings(report, program, "Required extensions", GES_BINDING_EXTENSION_CALL);
    put_bindings(report, program, "Required external types", GES_BINDING_EXTERNAL_TYPE);
}

static void summarize(const ges_cli_options *options, const ges_cli_list *files, const ges_program *program,
                      const char *output, int64_t nanoseconds) {
    ges_program_info info = ges_cli_describe(program);
    ges_buffer report = GES_INIT(ges_buffer);
    ges_cli_print(&report, "%s %zu source%s:\n", output != NULL ? "Compiled" : "Checked", files->count,
                  ges_cli_plural(files->count));
    for (size_t i = 0; i < files->count; i++) {
        ges_cli_print_line(&report, "  %s", files->items[i]);
    }
    ges_cli_print_line(&report, "Module: %s", info.module_name);
    if (output != NULL) {
        ges_cli_print_line(&report, "Output: %s", output);
        ges_cli_print(&report, "Handlers: %zu\nSize: %zu bytes\nDebug: %s\n", ges_cli_count_handlers(program, true),
                      ges_program_encoded_size(program),
                      options->no_debug ? "none" : "symbols, source map, source archive");
    }
    if (options->verbose) {
        put_details(&report, program, &info);
    }
    ges_cli_print(&report, "Time: %.1f ms\n", (double)nanoseconds / 1e6);
    ges_cli_write_out(stdout, &report);
}

/// Only the engine has the imports. A host looks for them last, so a missing one means that all else is well.
static bool can_load(const ges_cli_options *options, const ges_program *program) {
    ges_host_config config = ges_lockstep_config(0);
    config.limits = &options->limits;
    ges_host *host = NULL;
    if (!ges_cli_check(options, NULL, ges_host_create(&config, &host), NULL)) {
        return false;
    }
    ges_diagnostic *error = NULL;
    ges_status status = ges_host_load(host, program, 0, NULL, &error);
    ges_host_destroy(host);
    bool lacks_import = error != NULL && (strcmp(error->code, GES_CODE_LINK_MISSING_EXTENSION) == 0 ||
                                          strcmp(error->code, GES_CODE_LINK_MISSING_EXTERNAL_TYPE_CONSTRUCTOR) == 0);
    return ges_cli_check(options, NULL, lacks_import ? GES_OK : status, error);
}

static bool build(const ges_cli_options *options, const ges_cli_list *files, const char *output, int64_t start) {
    bool is_binary = options->native && files->count == 1 && ges_cli_is_binary(files->items[0]);
    ges_program *program =
        is_binary ? ges_cli_read_program(options, files->items[0]) : ges_cli_compile_files(options, files);
    bool built =
        program != NULL && (output == NULL ? can_load(options, program) : write_program(options, program, output));
    if (built && !options->quiet) {
        summarize(options, files, program, output, ges_cli_nanoseconds() - start);
    }
    ges_program_release(program);
    return built;
}

/// NULL after a usage error.
static char *choose_output(const ges_cli_options *options, const ges_cli_list *files) {
    if (options->output == NULL && files->count > 1) {
        ges_cli_refuse(options, "Several sources make one program: name it with --output.");
        return NULL;
    }
    char *output =
        options->output != NULL
            ? ges_cli_copy(options->output)
            : ges_cli_with_extension(files->items[0], options->c_array != NULL || options->native ? ".c" : ".gesb");
    if (!ges_cli_check_output(options, output, files)) {
        free(output);
        return NULL;
    }
    return output;
}

static void add_sources(ges_cli_list *list, const ges_cli_list *files) {
    for (size_t i = 0; i < files->count && !ges_cli_is_binary(files->items[i]); i++) {
        ges_cli_list_add(list, ges_cli_copy(files->items[i]));
    }
}

/// Checks files as one program among the project's. `own` is their place there, unless they are a test script's.
static bool check_member(const ges_cli_options *options, const ges_cli_project *project, const ges_cli_list *files,
                         const ges_cli_list *own) {
    ges_cli_options among = ges_cli_project_options(options, project);
    among.others = (ges_cli_list){0};
    add_sources(&among.others, &options->others);
    for (size_t i = 0; i < project->program_count; i++) {
        if (&project->programs[i] != own) {
            add_sources(&among.others, &project->programs[i]);
        }
    }
    bool passed = build(&among, files, NULL, ges_cli_nanoseconds());
    ges_cli_list_release(&among.others);
    return passed;
}

static int check_project(const ges_cli_options *options) {
    ges_cli_project project;
    int code = ges_cli_open_project(options, &project);
    bool is_read = code == GES_CLI_SUCCESS;
    for (size_t i = 0; is_read && i < project.program_count; i++) {
        const ges_cli_list *files = &project.programs[i];
        if (!ges_cli_is_binary(files->items[0]) && !check_member(options, &project, files, files)) {
            code = GES_CLI_FAILURE;
        }
    }
    for (size_t i = 0; is_read && i < project.tests.count; i++) {
        ges_cli_list files = ges_cli_test_sources(&project, i);
        code = check_member(options, &project, &files, NULL) ? code : GES_CLI_FAILURE;
        ges_cli_list_release(&files);
    }
    ges_cli_release_project(&project);
    return code;
}

int ges_cli_compile(const ges_cli_options *options) {
    if (options->inputs.count == 0) {
        return check_project(options);
    }
    int64_t start = ges_cli_nanoseconds();
    ges_cli_list files = {0};
    char *output = NULL;
    int code = ges_cli_expand(options, &options->inputs, &files);
    if (code == GES_CLI_SUCCESS && options->command == GES_CLI_COMPILE) {
        output = choose_output(options, &files);
        code = output != NULL ? GES_CLI_SUCCESS : GES_CLI_USAGE;
    }
    if (code == GES_CLI_SUCCESS && !build(options, &files, output, start)) {
        code = GES_CLI_FAILURE;
    }
    free(output);
    ges_cli_list_release(&files);
    return code;
}
