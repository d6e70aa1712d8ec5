// `ges test`: gathers the game and its test scripts, runs each test and reports.
#include <stdlib.h>
#include <string.h>

#include "platform/platform.h"
#include "shared/bindings.h"
#include "shared/build.h"
#include "shared/files.h"
#include "shared/paths.h"
#include "shared/project.h"
#include "shared/report.h"
#include "test/junit.h"
#include "test/trial.h"

#define GES_CLI_CODE_NO_TESTS "cli.noTests"

// What to test

static void replace_unless_empty(ges_cli_list *list, ges_cli_list *other) {
    if (other->count > 0) {
        ges_cli_list_release(list);
        *list = *other;
        *other = (ges_cli_list){0};
    }
}

/// Sorts the command line's files into the game and its tests. Sources make one program, and each binary its own.
static bool sort_files(const ges_cli_options *options, const ges_cli_list *files, ges_cli_project *project,
                       ges_cli_list *tests) {
    ges_cli_list sources = {0};
    bool sorted = true;
    for (size_t i = 0; sorted && i < files->count; i++) {
        const char *path = files->items[i];
        size_t known = tests->count;
        bool is_scenario = false;
        for (size_t other = 0; other < project->scenario.count; other++) {
            is_scenario = is_scenario || ges_cli_is_same_file(path, project->scenario.items[other]);
        }
        if (ges_cli_inspect_file(path).kind == GES_CLI_DIRECTORY) {
            sorted = ges_cli_find_tests(options, path, tests) &&
                     (tests->count > known ||
                      ges_cli_fail(options, path, GES_CLI_CODE_NO_TESTS, "The folder has no .test.ges file."));
        } else if (ges_cli_is_binary(path)) {
            ges_cli_list binary = {0};
            ges_cli_list_add(&binary, ges_cli_copy(path));
            ges_cli_add_program(project, &binary);
        } else if (!is_scenario) {
            ges_cli_list_add(ges_cli_is_test_script(path) ? tests : &sources, ges_cli_copy(path));
        }
    }
    if (sources.count > 0) {
        ges_cli_add_program(project, &sources);
    }
    return sorted;
}

/// Gives an exit code. The project needs releasing either way.
static int gather(const ges_cli_options *options, ges_cli_project *project) {
    ges_cli_list files = {0};
    ges_cli_list tests = {0};
    int code = ges_cli_expand(options, &options->inputs, &files);
    code = code == GES_CLI_SUCCESS ? ges_cli_expand(options, &options->scenarios, &project->scenario) : code;
    code = code == GES_CLI_SUCCESS && !sort_files(options, &files, project, &tests) ? GES_CLI_FAILURE : code;
    if (code == GES_CLI_SUCCESS && project->program_count == 0) {
        ges_cli_list scenario = project->scenario;
        code = ges_cli_open_project(options, project);
        replace_unless_empty(&project->scenario, &scenario);
    } else if (code == GES_CLI_SUCCESS && options->project != NULL) {
        ges_cli_refuse(options, "--project names the game's sources, so only tests can be given beside it.");
        code = GES_CLI_USAGE;
    } else if (code == GES_CLI_SUCCESS && tests.count == 0 && !ges_cli_find_tests(options, ".", &tests)) {
        code = GES_CLI_FAILURE;
    }
    replace_unless_empty(&project->tests, &tests);
    ges_cli_list_release(&files);
    return code;
}

static bool check_output(const ges_cli_options *options, const ges_cli_project *project, const char *output) {
    char *own[] = {project->path};
    const ges_cli_list others[] = {project->tests, project->scenario, options->data_files, {own, own[0] != NULL}};
    bool is_free = true;
    for (size_t i = 0; output != NULL && is_free && i < GES_CLI_COUNT(others) + project->program_count; i++) {
        is_free = ges_cli_check_output(
            options, output, i < GES_CLI_COUNT(others) ? &others[i] : &project->programs[i - GES_CLI_COUNT(others)]);
    }
    return is_free;
}

// Running

/// The name of a handler that is a test, such as `TestGate` or `Test_Gate`. Otherwise NULL.
static const char *test_name(const ges_program *script, const ges_binding *binding) {
    ges_text name = {"", 0};
    ges_program_string(script, binding->name, &name);
    bool is_test = ges_cli_is_handler(binding) && ges_cli_starts_with(name, "Test") &&
                   (name.data[strlen("Test")] < 'a' || name.data[strlen("Test")] > 'z');
    return is_test ? name.data : NULL;
}

static void announce(const ges_cli_options *options, const char *file, const char *name, const ges_cli_trial *trial) {
    if (trial->problem == NULL && !options->verbose) {
        return;
    }
    ges_buffer text = GES_INIT(ges_buffer);
    ges_cli_print_line(&text, "%s %s: %s", trial->problem != NULL ? "FAIL" : "ok  ", file, name);
    for (ges_text rest = ges_cli_contents(&trial->output); rest.length > 0;) {
        size_t length = (size_t)((const char *)memchr(rest.data, '\n', rest.length) - rest.data);
        ges_cli_put(&text, "  printed: ");
        ges_cli_put_escaped(&text, (ges_text){rest.data, length});
        ges_cli_put(&text, "\n");
        rest = (ges_text){rest.data + length + 1, rest.length - length - 1};
    }
    ges_cli_write_out(stdout, &text);
    ges_cli_report(options, NULL, trial->problem);
}

static void run_test(const ges_cli_bench *bench, const ges_program *script, const ges_binding *test, const char *file,
                     ges_cli_tally *suite) {
    int64_t start = ges_cli_nanoseconds();
    const char *name = test_name(script, test);
    ges_cli_trial trial;
    ges_cli_run_trial(&trial, bench, script, test);
    announce(bench->options, file, name, &trial);
    ges_cli_add_case(suite, file, name, trial.problem, ges_cli_contents(&trial.output), ges_cli_nanoseconds() - start);
    ges_cli_release_trial(&trial);
}

/// What keeps tests from running counts as one that failed, so that no report looks clean.
static void add_breakdown(ges_cli_tally *suite, const char *file, const char *code, const char *message) {
    ges_location place = ges_cli_file_location(file);
    ges_diagnostic problem = ges_cli_diagnostic(&place, code, message);
    ges_cli_add_case(suite, file, "(loading)", &problem, ges_text_from(""), 0);
}

/// Why a script's tests cannot run, or NULL. The caller frees it.
static char *find_flaw(const ges_program *script) {
    ges_binding binding = GES_INIT(ges_binding);
    bool *is_taken = ges_cli_zeroed(ges_cli_describe(script).string_count, sizeof *is_taken);
    char *flaw = ges_cli_copy("The script has no test, which is a handler such as 'on TestGate { ... }'.");
    for (size_t i = 0; ges_program_binding(script, i, &binding) == GES_OK; i++) {
        if (test_name(script, &binding) == NULL) {
            continue;
        }
        free(flaw);
        flaw = NULL;
        if (is_taken[binding.name]) {
            flaw = ges_cli_format("Two tests have the name %s.", test_name(script, &binding));
            break;
        }
        is_taken[binding.name] = true;
    }
    free(is_taken);
    return flaw;
}

static void run_script(const ges_cli_bench *bench, const ges_cli_project *project, size_t index, ges_cli_tally *all) {
    const char *file = project->tests.items[index];
    const char *filter = bench->options->filter;
    ges_cli_tally suite = {.xml = GES_INIT(ges_buffer)};
    ges_cli_list sources = ges_cli_test_sources(project, index);
    ges_program *script = ges_cli_engine_compile(bench->engine, &sources);
    char *flaw = script != NULL ? find_flaw(script) : NULL;
    if (script == NULL) {
        add_breakdown(&suite, file, GES_CLI_CODE_INVALID_TEST, "The test script does not compile.");
    } else if (flaw != NULL) {
        ges_cli_fail(bench->options, file, GES_CLI_CODE_INVALID_TEST, "%s", flaw);
        add_breakdown(&suite, file, GES_CLI_CODE_INVALID_TEST, flaw);
    }
    ges_binding binding = GES_INIT(ges_binding);
    for (size_t i = 0; flaw == NULL && ges_program_binding(script, i, &binding) == GES_OK; i++) {
        const char *name = test_name(script, &binding);
        if (name != NULL && (filter == NULL || strstr(name, filter) != NULL)) {
            run_test(bench, script, &binding, file, &suite);
        }
    }
    ges_cli_add_suite(all, &suite, file);
    free(flaw);
    ges_program_release(script);
    ges_cli_list_release(&sources);
}

static bool open_bench(ges_cli_bench *bench, const ges_cli_options *options, const ges_cli_project *project) {
    *bench = (ges_cli_bench){.options = options,
                             .engine = ges_cli_engine_open(options),
                             .programs = ges_cli_zeroed(project->program_count, sizeof(ges_program *)),
                             .program_count = project->program_count,
                             .tracer = ges_cli_tracer_create(options)};
    bool built = bench->engine != NULL;
    for (size_t i = 0; bench->engine != NULL && i < project->program_count; i++) {
        const ges_cli_list *files = &project->programs[i];
        bench->programs[i] = ges_cli_is_binary(files->items[0]) ? ges_cli_read_program(options, files->items[0])
                                                                : ges_cli_compile_files(options, files);
        built = built && bench->programs[i] != NULL;
    }
    if (built && (options->coverage || options->lcov != NULL)) {
        bench->coverage = ges_cli_coverage_create(bench->programs, bench->program_count);
    }
    return built;
}

static void close_bench(ges_cli_bench *bench) {
    ges_cli_coverage_release(bench->coverage);
    ges_cli_tracer_release(bench->tracer);
    for (size_t i = 0; i < bench->program_count; i++) {
        ges_program_release(bench->programs[i]);
    }
    free(bench->programs);
    ges_cli_engine_close(bench->engine);
}

// Reporting

static bool report_coverage(const ges_cli_bench *bench) {
    const ges_cli_options *options = bench->options;
    ges_buffer summary = GES_INIT(ges_buffer);
    ges_buffer lcov = GES_INIT(ges_buffer);
    ges_cli_put_coverage(bench->coverage, &summary, &lcov);
    summary.length = options->coverage ? summary.length : 0;
    ges_cli_write_out(stdout, &summary);
    bool written = options->lcov == NULL || ges_cli_write_file(options, options->lcov, ges_cli_contents(&lcov));
    ges_buffer_release(&lcov);
    return written;
}

static bool write_junit(const ges_cli_options *options, const ges_cli_tally *all) {
    ges_buffer xml = GES_INIT(ges_buffer);
    ges_cli_put_junit(&xml, all);
    bool written = ges_cli_write_file(options, options->junit, ges_cli_contents(&xml));
    ges_buffer_release(&xml);
    return written;
}

static bool run_all(const ges_cli_options *options, const ges_cli_project *project) {
    ges_cli_tally all = {.xml = GES_INIT(ges_buffer)};
    ges_cli_bench bench;
    bool built = open_bench(&bench, options, project);
    if (!built) {
        ges_cli_tally suite = {.xml = GES_INIT(ges_buffer)};
        add_breakdown(&suite, project->programs[0].items[0], GES_CLI_CODE_FAILED, "The game does not build.");
        ges_cli_add_suite(&all, &suite, project->programs[0].items[0]);
    }
    for (size_t i = 0; built && i < project->tests.count; i++) {
        run_script(&bench, project, i, &all);
    }
    size_t failed = all.failures + all.errors;
    bool passed = (bench.coverage == NULL || report_coverage(&bench)) && failed == 0;
    if (all.tests == 0) {
        passed = ges_cli_fail(options, NULL, GES_CLI_CODE_NO_TESTS, "%s",
                              project->tests.count == 0 ? "No test script was found. Their names end in .test.ges."
                                                        : "No test has the text of --filter in its name.");
    } else if (built && !options->quiet) {
        ges_buffer line = GES_INIT(ges_buffer);
        ges_cli_print(&line, "%zu passed, %zu failed.\n", all.tests - failed, failed);
        ges_cli_write_out(stdout, &line);
    }
    passed = (options->junit == NULL || write_junit(options, &all)) && passed;
    close_bench(&bench);
    ges_buffer_release(&all.xml);
    return passed;
}

int ges_cli_test(const ges_cli_options *options) {
    ges_cli_project project = {0};
    int code = gather(options, &project);
    ges_cli_options merged = ges_cli_project_options(options, &project);
    merged.seed = options->has_seed ? options->seed : 1;
    if (code == GES_CLI_SUCCESS &&
        !(check_output(&merged, &project, options->junit) && check_output(&merged, &project, options->lcov))) {
        code = GES_CLI_USAGE;
    }
    if (code == GES_CLI_SUCCESS && !run_all(&merged, &project)) {
        code = GES_CLI_FAILURE;
    }
    ges_cli_release_project(&project);
    return code;
}
