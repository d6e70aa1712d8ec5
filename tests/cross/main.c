// ges-cross-check JOBS [NAME]: runs the jobs that scripts/cross.py has written, or only those of one name with their
// whole transcripts. A job is a line `verb name size` and then that many bytes:
//
//   compile    a source, which becomes the current program     play       runs the current program
//   generate   the same for the seed of a random script        limits     finds where the limits stop it
//   read       the same for a .gesb file                       resume     continues a save that `play` made
//   maths      the elementary functions                        open       continues a save made without a codec
//   write      the program's native code, into the file named  entries    counts the entries into native code
//   attach     its native code, which was built in
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cross/check.h"
#include "support/script_generator.h"

static ges_program *compile(const subject *topic, ges_text text, const ges_catalog *catalog) {
    ges_source source = {sizeof source, "script.ges", text};
    ges_compile_options options = ges_default_compile_options();
    options.catalog = catalog;
    ges_program *program;
    ges_diagnostic *errors;
    ges_buffer output = GES_INIT(ges_buffer);
    if (ges_compile(&source, 1, &options, &program, &errors) != GES_OK) {
        REQUIRE(errors != NULL && ges_diagnostic_write(errors, 0, ges_buffer_write, &output) == GES_OK);
        ges_diagnostic_release(errors);
        report(topic, "errors", &output);
        return NULL;
    }
    REQUIRE(ges_program_write(program, ges_buffer_write, &output) == GES_OK);
    ges_program_release(program);
    REQUIRE(ges_program_read(output.data, output.length, NULL, &program, NULL) == GES_OK);
    report(&(subject){.name = topic->name}, "gesb", &output);
    REQUIRE(ges_program_dump(program, 0, ges_buffer_write, &output) == GES_OK);
    report(topic, "dump", &output);
    return program;
}

static ges_program *make_program(const subject *topic, const char *verb, ges_text input) {
    ges_program *program;
    if (strcmp(verb, "read") == 0) {
        REQUIRE(ges_program_read(input.data, input.length, NULL, &program, NULL) == GES_OK);
    } else if (strcmp(verb, "generate") == 0) {
        ges_buffer script = GES_INIT(ges_buffer);
        generate_script(strtoul(input.data, NULL, 10), &script);
        // These scripts have a `:Unit` of their own.
        program = compile(topic, (ges_text){script.data, script.length}, NULL);
        ges_buffer_release(&script);
    } else {
        REQUIRE(strcmp(verb, "compile") == 0);
        program = compile(topic, input, topic->catalog);
    }
    return program;
}

/// Rounds upwards where the platform has modes. WebAssembly has none, so any effect would show as a difference.
static void set_odd_mode(bool odd) {
#ifdef FE_UPWARD
    REQUIRE(fesetround(odd ? FE_UPWARD : FE_TONEAREST) == 0);
#else
    (void)odd;
#endif
}

static void run_job(subject *topic, const char *verb, ges_text input) {
    // The maths job calls functions that are not public, and those expect the standard mode.
    set_odd_mode(strcmp(verb, "maths") != 0);
    if (strcmp(verb, "maths") == 0) {
        check_maths(topic);
    } else if (strcmp(verb, "resume") == 0 || strcmp(verb, "open") == 0) {
        check_resume(topic, input, strcmp(verb, "resume") == 0);
    } else if (strcmp(verb, "write") == 0) {
        write_native(topic, input.data);
    } else if (strcmp(verb, "attach") == 0) {
        attach_native(topic);
    } else if (strcmp(verb, "entries") == 0) {
        report_entries(topic);
    } else if (strcmp(verb, "play") == 0 || strcmp(verb, "limits") == 0) {
        if (topic->program != NULL) {
            (strcmp(verb, "play") == 0 ? check_play : check_limits)(topic);
        }
    } else {
        ges_program_release((ges_program *)topic->program);
        topic->program = make_program(topic, verb, input);
    }
}

static void run_jobs(FILE *jobs, subject *topic, const char *only) {
    for (char line[256]; fgets(line, sizeof line, jobs) != NULL;) {
        const char *verb = strtok(line, " ");
        topic->name = strtok(NULL, " ");
        const char *digits = strtok(NULL, "\n");
        REQUIRE(digits != NULL);
        size_t size = strtoul(digits, NULL, 10);
        char *input = calloc(size + 1, 1);
        REQUIRE(input != NULL && fread(input, 1, size, jobs) == size);
        if (only == NULL || strcmp(only, topic->name) == 0) {
            run_job(topic, verb, (ges_text){input, size});
        }
        free(input);
    }
    topic->name = NULL;
}

int main(int count, char **arguments) {
    FILE *jobs = count == 2 || count == 3 ? fopen(arguments[1], "rb") : NULL;
    if (jobs == NULL) {
        fputs("usage: ges-cross-check JOBS [NAME]\n", stderr);
        return EXIT_FAILURE;
    }
    ges_catalog *catalog = make_catalog();
    subject topic = {.catalog = catalog, .verbose = count == 3};
    run_jobs(jobs, &topic, arguments[2]);
    ges_program_release((ges_program *)topic.program);
    ges_catalog_release(catalog);
    fclose(jobs);
    return fflush(stdout) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
