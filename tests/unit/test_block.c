// A host in a fixed block calls no allocator, and goes on when the block is full.
#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/region.h"
#include "support/files.h"
#include "support/heap_checker.h"
#include "support/seeded.h"
#include "support/world.h"

enum {
    KIB = 1024,
    MIB = 1024 * KIB
};

/// The linker sends every call of malloc here, so the default allocator cannot pass unseen either.
// NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)
void *__real_malloc(size_t size);
void *__wrap_malloc(size_t size);
static bool is_forbidden;

void *__wrap_malloc(size_t size) {
    bool was_forbidden = is_forbidden;
    is_forbidden = false;
    assert_false(was_forbidden);
    return __real_malloc(size);
}
// NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp,readability-identifier-naming)

static void *never_allocate(void *user, size_t size) {
    (void)user;
    fail_msg("The allocator was asked for %zu bytes.", size);
    return NULL;
}

static void never_deallocate(void *user, void *block, size_t size) {
    (void)user;
    (void)block;
    fail_msg("The allocator was given %zu bytes.", size);
}

typedef struct rig {
    char *memory;
    ges_program *program;
    ges_host *host;
    ges_instance *instance;
    ges_run_result result;
    size_t outputs;
    size_t saved_size;
} rig;

static char saved[MIB];

static ges_status count_output(void *self, ges_context *context, const ges_message *message) {
    (void)context;
    (void)message;
    ((rig *)self)->outputs++;
    return GES_OK;
}

static bool write_save(void *user, const void *bytes, size_t length) {
    rig *self = user;
    assert_true(length <= sizeof saved - self->saved_size);
    memcpy(saved + self->saved_size, bytes, length);
    self->saved_size += length;
    return true;
}

/// The block is misaligned, and ends where its allocation does. The host is NULL if it did not fit.
static ges_status try_open(rig *self, const char *source, size_t size, const ges_limits *limits) {
    static const ges_allocator NEVER = {sizeof NEVER, NULL, never_allocate, never_deallocate};
    *self = (rig){.memory = malloc(size + 1), .program = world_compile(source), .result = GES_INIT(ges_run_result)};
    assert_non_null(self->memory);
    ges_host_config config = ges_lockstep_config(1);
    config.allocator = &NEVER;
    config.limits = limits;
    config.block = memset(self->memory + 1, 0xA5, size < MIB ? size : MIB);
    config.block_size = size;
    is_forbidden = true;
    ges_status status = ges_host_create(&config, &self->host);
    status = status == GES_OK ? ges_host_load(self->host, self->program, 0, &self->instance, NULL) : status;
    status = status == GES_OK ? ges_host_on(self->host, "ConsoleOut", count_output, self) : status;
    return status == GES_OK ? ges_host_start(self->host, NULL) : status;
}

static void close_rig(rig *self) {
    is_forbidden = false;
    if (self->host != NULL) {
        assert_heap_sound(self->host, ENGINE_HOLDS_NOTHING);
    }
    is_forbidden = true;
    ges_instance_release(self->instance);
    assert_ok(ges_host_destroy(self->host));
    is_forbidden = false;
    ges_program_release(self->program);
    free(self->memory);
}

static void send(const rig *self, const char *text) {
    ges_signature *signature;
    assert_ok(ges_signature_parse(ges_host_heap(self->host), text, &signature));
    assert_ok(ges_host_send(self->host, signature, (ges_value[]){ges_nothing()}, ges_signature_count(signature), NULL));
    ges_signature_release(signature);
}

/// Plays with a snapshot in each frame, and a rewind, a save and a restore in some. Returns the last state's hash.
static uint64_t play(rig *self, int frames) {
    ges_snapshot *snapshot = NULL;
    uint64_t hash = 0;
    send(self, "Main(args)");
    for (int frame = 0; frame < frames; frame++) {
        assert_ok(ges_host_snapshot(self->host, &snapshot));
        assert_ok(ges_host_execute_frame(self->host, 20000, &self->result));
        assert_int_equal(self->result.state, GES_RUN_PAUSED);
        assert_ok(ges_host_finish_handler(self->host, &self->result));
        assert_null(self->result.diagnostic);
        if (frame % 3 == 1) {
            assert_ok(ges_host_rewind(self->host, snapshot, NULL));
        } else if (frame % 3 == 2) {
            self->saved_size = 0;
            assert_ok(ges_host_save(self->host, NULL, write_save, self, NULL));
            assert_ok(ges_host_restore(self->host, saved, self->saved_size, NULL, NULL));
        }
    }
    assert_ok(ges_host_state_hash(self->host, NULL, &hash));
    ges_snapshot_release(snapshot);
    return hash;
}

static void the_workloads_run_in_a_block_as_small_as_their_high_water_mark(void **state) {
    (void)state;
    static const char *const NAMES[] = {"arith",   "events", "formulas", "grid", "lookups", "loops",   "nbody",
                                        "records", "rules",  "targets",  "text", "updates", "vectors", "nbody_units"};
    for (size_t index = 0; index < GES_COUNT_OF(NAMES); index++) {
        char path[1024];
        ges_buffer source = GES_INIT(ges_buffer);
        (void)snprintf(path, sizeof path, "%s/bench/workloads/%s.ges", GES_SOURCE_DIR, NAMES[index]);
        assert_true(read_whole_file(path, &source));
        rig self;
        assert_ok(try_open(&self, source.data, (size_t)4 * MIB, NULL));
        uint64_t hash = play(&self, 9);
        size_t peak = ges_host_block_peak(self.host);
        assert_in_range(peak, ges_host_memory_used(self.host), MIB);
        close_rig(&self);
        assert_ok(try_open(&self, source.data, peak, NULL));
        assert_int_equal(play(&self, 9), hash);
        assert_int_equal(ges_host_block_peak(self.host), peak);
        close_rig(&self);
        ges_buffer_release(&source);
    }
}

static void assert_located(const ges_diagnostic *diagnostic, const char *code, uint32_t line) {
    assert_non_null(diagnostic);
    assert_string_equal(diagnostic->code, code);
    assert_non_null(diagnostic->location);
    assert_true(line == 0 || diagnostic->location->line == line);
}

static void a_full_block_ends_the_handler_with_its_place_and_the_host_goes_on(void **state) {
    (void)state;
    static const char *const GLUTTONS[] = {"\n emit ConsoleOut(:Range(1, 40)[:fold all be 'ab', n => all + all])",
                                           "\n emit ConsoleOut(:Range(1, 90000)[:fold all be [], n => [all, n]])",
                                           "\n for n from 1 to 90000 { emit after 1s Later(n) }",
                                           "\n for n from 1 to 90000 { emit Later(n) }",
                                           "\n for n from 1 to 90000 { emit after 1s named ('t' + n) Later(n) }"};
    for (size_t index = 0; index < GES_COUNT_OF(GLUTTONS); index++) {
        char source[256];
        (void)snprintf(source, sizeof source,
                       "on Main(args) {%s }\n on Later(_ n) { }\n on Ping { emit ConsoleOut(1) }", GLUTTONS[index]);
        rig self;
        assert_ok(try_open(&self, source, (size_t)200 * KIB, NULL));
        for (size_t round = 1; round <= 40; round++) {
            send(&self, "Main(args)");
            assert_int_equal(ges_host_run_to_completion(self.host, &self.result), GES_ERROR_MEMORY);
            assert_located(self.result.diagnostic, GES_CODE_RUNTIME_OUT_OF_MEMORY, 2);
            assert_ok(ges_host_advance_clock(self.host, 1000000));
            assert_ok(ges_host_run_to_completion(self.host, &self.result));
            send(&self, "Ping()");
            assert_ok(ges_host_run_to_completion(self.host, &self.result));
            assert_int_equal(self.outputs, round);
        }
        close_rig(&self);
    }
}

static void the_hostile_scripts_end_in_a_block(void **state) {
    (void)state;
    static const char *const NAMES[] = {"deep-release", "emit-fan-out",  "huge-powers", "quadratic-opcodes",
                                        "shared-equal", "shared-export", "shared-text", "text-doubling"};
    for (size_t index = 0; index < GES_COUNT_OF(NAMES) * 2; index++) {
        char path[1024];
        ges_buffer source = GES_INIT(ges_buffer);
        (void)snprintf(path, sizeof path, "%s/../shared/hostile/%s.ges", GES_SOURCE_DIR, NAMES[index / 2]);
        if (!read_whole_file(path, &source)) {
            print_message("Skipped: ../shared/hostile is missing.\n");
            skip();
        }
        // With the lower limit on bytes, that must strike before the block is full.
        bool is_limited = index % 2 != 0;
        ges_limits limits = ges_default_limits();
        limits.max_handler_work = 3000000;
        limits.max_memory_bytes = is_limited ? MIB : limits.max_memory_bytes;
        rig self;
        assert_ok(try_open(&self, source.data, (size_t)(is_limited ? 8 : 2) * MIB, &limits));
        send(&self, "Main(args)");
        size_t reports = 0;
        for (int frame = 0; frame < 60 && !ges_host_is_idle(self.host); frame++) {
            ges_status status = ges_host_execute_frame(self.host, 100000, &self.result);
            if (status != GES_OK) {
                assert_false(is_limited);
                assert_located(self.result.diagnostic, GES_CODE_RUNTIME_OUT_OF_MEMORY, 0);
            } else if (self.result.limit != NULL) {
                assert_located(self.result.limit->diagnostic, GES_CODE_RUNTIME_LIMIT_REACHED, 0);
            }
            reports += status != GES_OK || self.result.limit != NULL;
        }
        assert_true(reports + self.outputs != 0);
        assert_ok(ges_instance_unload(self.instance));
        size_t outputs = self.outputs;
        send(&self, "ConsoleOut()");
        assert_ok(ges_host_run_to_completion(self.host, &self.result));
        assert_true(self.outputs > outputs && ges_host_is_idle(self.host));
        close_rig(&self);
        ges_buffer_release(&source);
    }
}

static void a_block_that_is_too_small_is_refused(void **state) {
    (void)state;
    ges_status status = GES_ERROR_MEMORY;
    size_t size = 1;
    for (; status != GES_OK; size += 257) {
        rig self;
        status = try_open(&self, "on initialization { emit after 1s ConsoleOut([1]) }", size, NULL);
        assert_true(status == GES_OK || status == GES_ERROR_MEMORY);
        close_rig(&self);
    }
    assert_in_range(size, 12 * KIB, 48 * KIB);

    ges_host *host;
    ges_host_config config = {.struct_size = sizeof config, .block_size = MIB};
    assert_int_equal(ges_host_create(&config, &host), GES_ERROR_ARGUMENT);
    config.struct_size = offsetof(ges_host_config, block);
    assert_ok(ges_host_create(&config, &host));
    assert_int_equal(ges_host_block_peak(host), 0);
    assert_ok(ges_host_destroy(host));
}

typedef struct piece {
    unsigned char *bytes;
    size_t size;
} piece;

enum {
    PIECES = 300
};

static ges_allocator region;

static void free_piece(piece *each) {
    for (size_t index = 0; index < each->size; index++) {
        assert_int_equal(each->bytes[index], (unsigned char)each->size);
    }
    ges_deallocate(&region, each->bytes, each->size);
    *each = (piece){NULL, 0};
}

static void shuffle_pieces(piece *pieces, ges_generator *generator, int steps) {
    for (int step = 0; step < steps; step++) {
        piece *each = &pieces[ges_generator_next(generator) % PIECES];
        free_piece(each);
        size_t size = 1 + (size_t)(ges_generator_next(generator) % (UINT64_C(2) << (step % 13)));
        each->bytes = ges_allocate(&region, size);
        if (each->bytes != NULL) {
            assert_int_equal((uintptr_t)each->bytes % 8, 0);
            memset(each->bytes, (int)size, each->size = size);
        }
    }
}

static void *free_pieces(void *pieces) {
    for (size_t index = 0; index < PIECES; index++) {
        free_piece((piece *)pieces + index);
    }
    return NULL;
}

static void pieces_never_overlap_and_join_again_whichever_thread_frees_them(void **state) {
    (void)state;
    static char memory[256 * KIB];
    static piece pieces[2][PIECES];
    ges_generator generator = seeded(1);
    pthread_t other;
    assert_true(ges_region_open(memory, sizeof memory, &region));
    size_t whole = sizeof memory - ges_region_peak(&region) - 16;
    shuffle_pieces(pieces[0], &generator, 10000);
    assert_int_equal(pthread_create(&other, NULL, free_pieces, pieces[0]), 0);
    shuffle_pieces(pieces[1], &generator, 10000);
    assert_int_equal(pthread_join(other, NULL), 0);
    assert_null(ges_allocate(&region, whole));
    (void)free_pieces(pieces[1]);
    assert_null(ges_allocate(&region, SIZE_MAX));
    assert_non_null(ges_allocate(&region, whole));
    assert_non_null(ges_region_take_reserve(&region, (size_t)4 * KIB));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_workloads_run_in_a_block_as_small_as_their_high_water_mark),
        cmocka_unit_test(a_full_block_ends_the_handler_with_its_place_and_the_host_goes_on),
        cmocka_unit_test(the_hostile_scripts_end_in_a_block),
        cmocka_unit_test(a_block_that_is_too_small_is_refused),
        cmocka_unit_test(pieces_never_overlap_and_join_again_whichever_thread_frees_them),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
