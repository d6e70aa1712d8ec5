// The embedding benchmarks through the GES API. Argument: `calls`, `frame`, `load` or `scale`.
#include <stdlib.h>
#include <string.h>

#include "engine.h"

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
} loading;

static void compile(void *state) {
    ges_program_release(compile_or_exit(((loading *)state)->source));
}

static void load(void *state) {
    const ges_buffer *file = &((loading *)state)->file;
    ges_program *program = NULL;
    ges_host *host = NULL;
    require(ges_program_read(file->data, file->length, NULL, &program, NULL) == GES_OK &&
                ges_host_create(NULL, &host) == GES_OK && ges_host_load(host, program, 0, NULL, NULL) == GES_OK,
            "loading");
    ges_host_destroy(host);
    ges_program_release(program);
}

static void create(void *state) {
    (void)state;
    ges_host *host;
    require(ges_host_create(NULL, &host) == GES_OK, "a host");
    ges_host_destroy(host);
}

static void measure_loading(size_t lines, const char *compile_name, const char *load_name) {
    loading self = {repeat_source(TEN_LINES, lines / 10), GES_INIT(ges_buffer)};
    ges_program *program = compile_or_exit(self.source);
    require(ges_program_write(program, ges_buffer_write, &self.file) == GES_OK, "writing");
    ges_program_release(program);
    print_figure(compile_name, median_time(compile, &self, 100000 / lines), 0);
    print_figure(load_name, median_time(load, &self, 100000 / lines), 0);
    ges_buffer_release(&self.file);
    free(self.source);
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

static void measure_fold(const char *name, ges_host *host, const char *signature, int64_t count) {
    job fold = {.host = host, .signature = signature, .count = count};
    game.check = 0;
    run_job(&fold);
    int64_t length = game.check;
    print_figure(name, median_time(run_job, &fold, 300), length);
}

static void save(void *state) {
    job *self = state;
    self->save.length = 0;
    require(ges_host_save(self->host, NULL, ges_buffer_write, &self->save, NULL) == GES_OK, "saving");
}

static void restore(void *state) {
    const job *self = state;
    require(ges_host_restore(self->host, self->save.data, self->save.length, NULL, NULL) == GES_OK, "restoring");
}

static void hash(void *state) {
    uint64_t value;
    require(ges_host_state_hash(((job *)state)->host, NULL, &value) == GES_OK, "hashing");
}

static void measure_scaling(engine *self) {
    load_more(self->host, SCALING);
    measure_fold("list-500", self->host, "List(count)", 500);
    measure_fold("list-5000", self->host, "List(count)", 5000);
    measure_fold("text-500", self->host, "Text(count)", 500);
    measure_fold("text-5000", self->host, "Text(count)", 5000);
    measure_calls("dispatch", run_sends, self, &game);

    job pending = {self->host, "Wait(count)", 1000, GES_INIT(ges_buffer)};
    run_job(&pending);
    print_figure("save", median_time(save, &pending, 300), (int64_t)ges_host_pending_messages(self->host));
    print_figure("restore", median_time(restore, &pending, 300), (int64_t)pending.save.length);
    print_figure("hash", median_time(hash, &pending, 300), (int64_t)ges_host_pending_messages(self->host));
    ges_buffer_release(&pending.save);
    require(ges_host_advance_clock(self->host, 1000000) == GES_OK, "advancing the clock");
    pump(self->host);

    char *unrelated = repeat_source(TEN_LINES, 1000);
    load_more(self->host, unrelated);
    free(unrelated);
    measure_calls("dispatch-handlers", run_sends, self, &game);
    for (int batch = 0; batch < 20; batch++) {
        run_job(&(job){.host = self->host, .signature = "Arm(count)", .count = 5000});
    }
    require(ges_host_pending_messages(self->host) == 100000, "100,000 timers");
    measure_calls("dispatch-timers", run_sends, self, &game);
}

int main(int argc, char **argv) {
    require(argc == 2, "one argument");
    world_start(&game);
    ges_allocator allocator = {sizeof allocator, &game, allocate, deallocate};
    bool scales = strcmp(argv[1], "scale") == 0;
    engine self;
    engine_start(
        &self, &game,
        (ges_host_config){.struct_size = sizeof(ges_host_config), .manual_clock = scales, .allocator = &allocator});
    print_figure("idle-memory", (double)game.live_bytes, 0);
    if (scales) {
        measure_scaling(&self);
    } else if (strcmp(argv[1], "load") == 0) {
        measure_loading(1000, "compile-1000", "load-1000");
        measure_loading(10000, "compile-10000", "load-10000");
        print_figure("create", median_time(create, NULL, 1000), 0);
    } else if (strcmp(argv[1], "frame") == 0) {
        measure_frames(run_frame, &self, &game);
    } else {
        measure_calls("call", run_calls, &self, &game);
        measure_calls("send", run_sends, &self, &game);
        measure_calls("message", run_messages, &self, &game);
        measure_calls("extension", run_extensions, &self, &game);
        measure_calls("field", run_fields, &self, &game);
    }
    engine_stop(&self);
    return 0;
}
