// The embedding benchmarks through the GES API. Argument: `calls`, `load` or `scale`. `native` prints the script's
// native code, and a library of that may follow `calls`.
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "engine.h"
#include "ges/analysis.h"

static const char TEN_LINES[] = "function bonus@(_ level) be level * 3 + @\n"
                                "on Hit@(unit, amount) {\n"
                                "  let dealt be amount + bonus@(unit.level)\n"
                                "  if dealt > unit.hp {\n"
                                "    emit Defeated(unit: unit, cause: 'hit @')\n"
                                "  } else {\n"
                                "    emit Hurt(unit: unit, amount: dealt)\n"
                                "  }\n"
                                "}\n\n";

static const char SCALING[] = "on Arm(count) { for i from 1 to count { emit after 3600s Arm(count: 0) } }\n"
                              "on Wait(count) { for i from 1 to count { emit after 1s Ring(unit: i, at: [i, 'x']) } }\n"
                              "on Ring(unit, at) { }\n"
                              "on List(count) {\n"
                              "  let all be :Range(1, count)[:fold all be [], i => all + i]\n"
                              "  emit Score(unit: all[:count], amount: 0)\n"
                              "}\n"
                              "on Text(count) {\n"
                              "  let all be :Range(1, count)[:fold all be '', i => all + i mod 10 + ',']\n"
                              "  emit Score(unit: all[:count], amount: 0)\n"
                              "}\n";

static world game;

static void *allocate(void *user, size_t size) {
    world_count_bytes(user, 0, size);
    return malloc(size);
}

static void deallocate(void *user, void *block, size_t size) {
    world_count_bytes(user, size, 0);
    free(block);
}

typedef struct loading {
    char *source;
    ges_buffer file;
    ges_program *program;
    ges_host *first; ///< Has the program loaded.
} loading;

static void compile(void *state) {
    ges_program_release(compile_or_exit(((loading *)state)->source));
}

static void check(void *state) {
    const ges_source source = {sizeof source, "bench.ges", ges_text_from(((loading *)state)->source)};
    ges_analysis *analysis = NULL;
    require(ges_analyze(&source, 1, NULL, &analysis) == GES_OK && ges_analysis_diagnostics(analysis) == NULL,
            "checking");
    ges_analysis_release(analysis);
}

static ges_program *program_in(const ges_buffer *file) {
    ges_program *program = NULL;
    require(ges_program_read(file->data, file->length, NULL, &program, NULL) == GES_OK, "reading");
    return program;
}

static ges_host *host_with(const ges_program *program) {
    ges_host *host = NULL;
    require(ges_host_create(NULL, &host) == GES_OK && ges_host_load(host, program, 0, NULL, NULL) == GES_OK, "loading");
    return host;
}

static void only_read(void *state) {
    ges_program_release(program_in(&((loading *)state)->file));
}

static void load(void *state) {
    ges_program *program = program_in(&((loading *)state)->file);
    ges_host_destroy(host_with(program));
    ges_program_release(program);
}

static void load_again(void *state) {
    ges_host_destroy(host_with(((loading *)state)->program));
}

static void create(void *state) {
    (void)state;
    ges_host *host;
    require(ges_host_create(NULL, &host) == GES_OK, "a host");
    ges_host_destroy(host);
}

static loading loading_of(size_t lines) {
    loading self = {repeat_source(TEN_LINES, lines / 10), GES_INIT(ges_buffer), NULL, NULL};
    self.program = compile_or_exit(self.source);
    self.first = host_with(self.program);
    require(ges_program_write(self.program, ges_buffer_write, &self.file) == GES_OK, "writing");
    return self;
}

static void serve_loading(void) {
    loading sizes[] = {loading_of(1000), loading_of(10000)};
    const benchmark benchmarks[] = {{"compile-1000", compile, &sizes[0]},
                                    {"compile-10000", compile, &sizes[1]},
                                    {"check-1000", check, &sizes[0]},
                                    {"check-10000", check, &sizes[1]},
                                    {"load-1000", load, &sizes[0]},
                                    {"load-10000", load, &sizes[1]},
                                    {"read-1000", only_read, &sizes[0]},
                                    {"read-10000", only_read, &sizes[1]},
                                    {"again-1000", load_again, &sizes[0]},
                                    {"again-10000", load_again, &sizes[1]},
                                    {"create", create, NULL}};
    SERVE(benchmarks, &game, 0);
    for (size_t index = 0; index < 2; index++) {
        ges_host_destroy(sizes[index].first);
        ges_program_release(sizes[index].program);
        ges_buffer_release(&sizes[index].file);
        free(sizes[index].source);
    }
}

typedef struct job {
    ges_host *host;
    const char *signature;
    int64_t count;
    ges_buffer save;
} job;

static void run_job(void *state) {
    const job *self = state;
    ges_signature *signature;
    ges_value count = ges_integer(self->count);
    require(ges_signature_parse(NULL, self->signature, &signature) == GES_OK &&
                ges_host_send(self->host, signature, &count, 1, NULL) == GES_OK,
            self->signature);
    ges_signature_release(signature);
    pump(self->host);
}

static void load_more(ges_host *host, const char *source) {
    ges_program *program = compile_or_exit(source);
    require(ges_host_load(host, program, 0, NULL, NULL) == GES_OK, "loading");
    ges_program_release(program);
}

static void save(void *state) {
    job *self = state;
    self->save.length = 0;
    require(ges_host_save(self->host, NULL, ges_buffer_write, &self->save, NULL) == GES_OK, "saving");
    game.check += (int64_t)self->save.length;
}

static void restore(void *state) {
    const job *self = state;
    require(ges_host_restore(self->host, self->save.data, self->save.length, NULL, NULL) == GES_OK, "restoring");
}

static void hash(void *state) {
    uint64_t value;
    require(ges_host_state_hash(((job *)state)->host, NULL, &value) == GES_OK, "hashing");
}

static void serve_scaling(void) {
    enum {
        PLAIN,
        CROWDED,
        WAITING,
        SAVED,
        ENGINE_COUNT
    };
    engine engines[ENGINE_COUNT];
    for (size_t index = 0; index < ENGINE_COUNT; index++) {
        engine_start(&engines[index], &game,
                     (ges_host_config){.struct_size = sizeof(ges_host_config), .manual_clock = true});
        load_more(engines[index].host, SCALING);
    }
    char *unrelated = repeat_source(TEN_LINES, 1000);
    load_more(engines[CROWDED].host, unrelated);
    free(unrelated);
    for (int batch = 0; batch < 20; batch++) {
        run_job(&(job){.host = engines[WAITING].host, .signature = "Arm(count)", .count = 5000});
    }
    require(ges_host_pending_messages(engines[WAITING].host) == 100000, "100,000 timers");
    job pending = {engines[SAVED].host, "Wait(count)", 1000, GES_INIT(ges_buffer)};
    run_job(&pending);
    require(ges_host_pending_messages(pending.host) == 1000, "1,000 pending messages");
    save(&pending);

    ges_host *host = engines[PLAIN].host;
    const benchmark benchmarks[] = {
        {"list-500", run_job, &(job){.host = host, .signature = "List(count)", .count = 500}},
        {"list-5000", run_job, &(job){.host = host, .signature = "List(count)", .count = 5000}},
        {"text-500", run_job, &(job){.host = host, .signature = "Text(count)", .count = 500}},
        {"text-5000", run_job, &(job){.host = host, .signature = "Text(count)", .count = 5000}},
        {"dispatch", run_sends, &engines[PLAIN]},
        {"dispatch-handlers", run_sends, &engines[CROWDED]},
        {"dispatch-timers", run_sends, &engines[WAITING]},
        {"save", save, &pending},
        {"restore", restore, &pending},
        {"hash", hash, &pending}};
    SERVE(benchmarks, &game, 0);
    ges_buffer_release(&pending.save);
    for (size_t index = 0; index < ENGINE_COUNT; index++) {
        engine_stop(&engines[index]);
    }
}

static void serve_calls(void) {
    ges_allocator allocator = {sizeof allocator, &game, allocate, deallocate};
    engine self;
    engine_start(&self, &game, (ges_host_config){.struct_size = sizeof(ges_host_config), .allocator = &allocator});
    const benchmark benchmarks[] = {{"call", run_calls, &self},       {"send", run_sends, &self},
                                    {"message", run_messages, &self}, {"extension", run_extensions, &self},
                                    {"field", run_fields, &self},     {"frame", run_frame, &self}};
    SERVE(benchmarks, &game, game.live_bytes);
    engine_stop(&self);
}

static void print_native_code(void) {
    ges_buffer source = GES_INIT(ges_buffer);
    ges_program *program = engine_program();
    require(ges_program_write_native(program, ges_buffer_write, &source) == GES_OK && fputs(source.data, stdout) >= 0,
            "native code");
    ges_program_release(program);
    ges_buffer_release(&source);
}

int main(int argc, char **argv) {
    require(argc == 2 || argc == 3, "one or two arguments");
    if (argc == 3) {
        void *library = dlopen(argv[2], RTLD_NOW);
        engine_native_code = library != NULL ? dlsym(library, "ges_native_program") : NULL;
        require(engine_native_code != NULL, argv[2]);
    }
    world_start(&game);
    if (strcmp(argv[1], "scale") == 0) {
        serve_scaling();
    } else if (strcmp(argv[1], "native") == 0) {
        print_native_code();
    } else if (strcmp(argv[1], "load") == 0) {
        serve_loading();
    } else {
        serve_calls();
    }
    return 0;
}
