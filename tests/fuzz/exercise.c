// Everything that is done with a program once it has been accepted.
#include <stdio.h>
#include <string.h>

#include "fuzz.h"
#include "support/counting_allocator.h"
#include "support/heap_checker.h"
#include "support/transcript.h"

enum {
    MOST_HANDLERS = 6,
    MOST_ARGUMENTS = 12,
    MOST_FRAMES = 24,
    ROUNDS = 4
};

typedef struct run {
    ges_buffer log; ///< First, since the observer gets its address.
    void (*note_limit)(void *log, const ges_limit_event *event);
    /// The log's length when the byte or work limit was first reached. The fast path may reach those elsewhere.
    size_t comparable;
    ges_generator random;
    int64_t largest_budget;
    ges_host *host;
} run;

static void watch_limit(void *user, const ges_limit_event *event) {
    run *self = user;
    if (self->comparable == SIZE_MAX &&
        (strcmp(event->name, "MaxMemoryBytes") == 0 || strcmp(event->name, "MaxHandlerWork") == 0)) {
        self->comparable = self->log.length;
    }
    self->note_limit(&self->log, event);
    assert_ok(ges_diagnostic_write(event->diagnostic, 0, write_and_forget, NULL));
}

static void choose_conditions(run *self, ges_limits *limits) {
    static const int64_t BUDGETS[] = {100000, 3000, 600, 40};
    self->largest_budget = BUDGETS[pick(&self->random, GES_COUNT_OF(BUDGETS))];
    limits->max_processed_events_per_run = 8;
    if (pick(&self->random, 3) == 0) {
        limits->max_execution_steps = 10 + (int32_t)pick(&self->random, 600);
        limits->max_loop_iterations = 1 + (int32_t)pick(&self->random, 40);
        limits->max_generated_collection_items = 2 + (int32_t)pick(&self->random, 8);
        limits->max_random_scope_depth = (int32_t)pick(&self->random, 3);
        limits->max_range_items = 3 + (int32_t)pick(&self->random, 4);
        limits->max_queued_messages_per_run = (int32_t)pick(&self->random, 16);
    } else if (pick(&self->random, 6) == 0) {
        limits->max_memory_bytes = 2000 + (int64_t)pick(&self->random, 20000);
        limits->max_handler_work = 1 + (int64_t)pick(&self->random, 300);
    }
}

static const char *string_at(const ges_program *program, size_t index) {
    ges_text text;
    assert_ok(ges_program_string(program, index, &text));
    return text.data;
}

/// Integers come first and then other numbers, so that the other kinds meet steps that have settled on them.
static void send_to(run *self, const ges_program *program, const ges_binding *handler, int round) {
    size_t value_count;
    const ges_value *values = engine_values(&value_count);
    const char *labels[MOST_ARGUMENTS];
    ges_value arguments[MOST_ARGUMENTS];
    ges_index_list list;
    assert_ok(ges_program_list(program, handler->arguments, &list));
    size_t count = list.count < MOST_ARGUMENTS ? list.count : MOST_ARGUMENTS;
    for (size_t index = 0; index < count; index++) {
        size_t choices = round == 0                                  ? ENGINE_INTEGERS
                         : round == 1 || pick(&self->random, 3) == 0 ? ENGINE_NUMBERS
                                                                     : value_count;
        labels[index] = string_at(program, list.items[index]);
        arguments[index] = values[pick(&self->random, choices)];
    }
    bool calls = ges_host_is_idle(self->host) && pick(&self->random, 3) == 0;
    ges_signature *signature;
    if ((count == 0 && round != 0) ||
        ges_signature_create(calls ? ges_host_heap(self->host) : NULL, string_at(program, handler->name), labels, count,
                             &signature) != GES_OK) {
        return;
    }
    ges_run_result result = GES_INIT(ges_run_result);
    (void)(calls ? ges_host_call(self->host, signature, arguments, count, &result)
                 : ges_host_send(self->host, signature, arguments, count, NULL));
    transcript_note(&self->log, "called", result.executed_opcodes);
    ges_signature_release(signature);
}

static void send_to_handlers(run *self, const ges_program *program) {
    for (int round = 0; round < ROUNDS; round++) {
        ges_binding binding = GES_INIT(ges_binding);
        for (size_t index = 0, sent = 0;
             sent < MOST_HANDLERS && ges_program_binding(program, index, &binding) == GES_OK; index++) {
            if (binding.kind == GES_BINDING_MESSAGE_HANDLER || binding.kind == GES_BINDING_MESSAGE_NAME_HANDLER) {
                send_to(self, program, &binding, round);
                sent++;
            }
        }
    }
}

static void pump(run *self) {
    ges_run_result result = GES_INIT(ges_run_result);
    for (int frames = 0, limits = 0; frames < MOST_FRAMES && limits < 3 && !ges_host_is_idle(self->host); frames++) {
        int64_t budget = ges_generator_integer(&self->random, 1, self->largest_budget);
        assert_ok(ges_host_execute_frame(self->host, budget, &result));
        assert_true(result.executed_opcodes <= (uint64_t)budget);
        if ((frames & (frames - 1)) == 0) {
            assert_heap_sound(self->host, ENGINE_HOLDS_NOTHING);
        }
        transcript_note(&self->log, "state", (uint64_t)result.state);
        transcript_note(&self->log, "opcodes", result.executed_opcodes);
        limits += result.processed_messages >= 8;
        assert_ok(ges_host_advance_clock(self->host, 500000));
    }
}

/// Restoring a host's own save changes nothing. Only the byte limit may refuse it.
static void check_save(run *self) {
    ges_buffer save = GES_INIT(ges_buffer);
    uint64_t before;
    uint64_t after;
    assert_ok(ges_host_finish_handler(self->host, NULL));
    assert_ok(ges_host_state_hash(self->host, engine_codec(), &before));
    transcript_note(&self->log, "hash", before);
    assert_ok(ges_host_save(self->host, engine_codec(), ges_buffer_write, &save, NULL));
    ges_diagnostic *error;
    ges_status status = ges_host_restore(self->host, save.data, save.length, engine_codec(), &error);
    if (status != GES_OK && status != GES_ERROR_LIMIT) {
        fail_msg("The host refuses its own save: %s", error != NULL ? error->message : ges_status_message(status));
    }
    ges_diagnostic_release(error);
    assert_ok(ges_host_state_hash(self->host, engine_codec(), &after));
    assert_int_equal(before, after);
    ges_buffer_release(&save);
}

static run run_on(const ges_program *program, uint64_t seed, bool stepper) {
    run self = {.log = GES_INIT(ges_buffer), .comparable = SIZE_MAX};
    ges_generator_seed(&self.random, (int64_t)seed);
    counting_allocator memory;
    counting_allocator_start(&memory, 0);
    ges_observer observer = transcript_observer(&self.log);
    self.note_limit = observer.limit_reached;
    observer.limit_reached = watch_limit;
    ges_limits limits;
    ges_host_config config = engine_config(&limits);
    choose_conditions(&self, &limits);
    config.plain_stepper = stepper;
    config.allocator = &memory.allocator;
    config.observer = &observer;

    assert_ok(ges_host_create(&config, &self.host));
    ges_status status = ges_host_load(self.host, program, 0, NULL, NULL);
    transcript_note(&self.log, "load", (uint64_t)status);
    if (status == GES_OK && ges_host_start(self.host, NULL) == GES_OK) {
        send_to_handlers(&self, program);
        pump(&self);
        if (pick(&self.random, 2) == 0) {
            check_save(&self);
        }
    }
    assert_ok(ges_host_destroy(self.host));
    assert_int_equal(memory.live_bytes, 0);
    assert_int_equal(engine_crates(), 0);
    return self;
}

static void check_round_trip(const ges_program *program) {
    ges_buffer first = GES_INIT(ges_buffer);
    ges_buffer second = GES_INIT(ges_buffer);
    ges_program *again;
    assert_ok(ges_program_write(program, ges_buffer_write, &first));
    assert_ok(ges_program_read(first.data, first.length, NULL, &again, NULL));
    assert_ok(ges_program_write(again, ges_buffer_write, &second));
    assert_int_equal(first.length, second.length);
    assert_memory_equal(first.data, second.data, first.length);
    assert_ok(ges_program_dump(again, GES_DUMP_ADDRESSES, write_and_forget, NULL));
    ges_status listed = ges_program_dump_steps(again, write_and_forget, NULL);
    assert_true(listed == GES_OK || listed == GES_ERROR_LINK);
    ges_program_release(again);
    ges_buffer_release(&first);
    ges_buffer_release(&second);
}

static bool write_to_file(void *file, const void *bytes, size_t length) {
    return fwrite(bytes, 1, length, file) == length;
}

void exercise_program(const ges_program *program, uint64_t seed) {
    if (seed % 4 == 0) {
        check_round_trip(program);
    }
    run fast = run_on(program, seed, false);
    run plain = run_on(program, seed, true);
    if (!transcripts_agree(&fast.log, &plain.log,
                           fast.comparable < plain.comparable ? fast.comparable : plain.comparable)) {
        (void)ges_program_dump(program, GES_DUMP_ADDRESSES, write_to_file, stderr);
        fail_msg("%s", "The fast path differs from the plain stepper.");
    }
    ges_buffer_release(&fast.log);
    ges_buffer_release(&plain.log);
}
