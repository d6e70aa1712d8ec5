// Random edits, reloads, saves and rewinds against a ledger, which accounts for every accepted message as delivered
// once, pending, cancelled or reported. GES_PATCH_SEEDS sets the number of games.
#include <stdio.h>
#include <string.h>

#include "ges/compiler.h"
#include "ges/snapshot.h"
#include "support/counting_allocator.h"
#include "support/heap_checker.h"
#include "support/seeded.h"

enum {
    MODULES = 4, ///< The first is always there, and the last two have no `module` line.
    STEPS = 120,
    MEMORIES = 3,
    SECOND = 1000000
};

typedef enum fate {
    PENDING,
    DELIVERED,
    CANCELLED,
    REPORTED
} fate;

/// A message carries its number. One that arms a timer passes the number on to that.
typedef struct entry {
    fate fate;
    int module;
    int spelling; ///< Of the name of a job, or -1 for a message whose name never changes.
    bool is_orphan;
    int64_t deadline;
} entry;

/// What a save or a rewind must bring back.
typedef struct ledger {
    entry entries[STEPS];
    int count;
    int errors; ///< Orphans that a pump has reported, and whose entries are still PENDING.
    int64_t now;
    bool is_present[MODULES];
    bool must_start[MODULES];
} ledger;

typedef struct game {
    ges_generator generator;
    counting_allocator memory;
    ges_catalog *catalog;
    ges_host *host;
    ges_instance *instances[MODULES];
    int spellings[MODULES];
    int edits[MODULES];
    bool has_fallback;
    ledger books;
    int listed;
    ges_buffer saves[MEMORIES];
    ledger saved_books[MEMORIES];
    ges_snapshot *snapshots[MEMORIES];
    ledger snapshot_books[MEMORIES];
} game;

static size_t totals[REPORTED + 1];
static size_t adoptions;

static int pick(game *self, int count) {
    return (int)ges_generator_integer(&self->generator, 0, count - 1);
}

static entry *entry_of(game *self, ges_value number) {
    assert_in_range(ges_value_integer(number), 0, self->books.count - 1);
    entry *found = &self->books.entries[ges_value_integer(number)];
    assert_int_equal(found->fate, PENDING);
    return found;
}

static void settle(entry *settled, fate end) {
    settled->fate = end;
    totals[end]++;
}

static entry *arrive(game *self, const ges_value *arguments) {
    entry *arrived = entry_of(self, arguments[1]);
    assert_int_equal(arrived->module, ges_value_integer(arguments[0]));
    assert_false(arrived->is_orphan);
    assert_true(arrived->deadline <= self->books.now);
    return arrived;
}

/// `:book.note(event, module, number, seconds)`
static ges_status note(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)call, (void)count;
    game *self = user;
    const char *event = ges_value_text(arguments[0]).data;
    int64_t module = ges_value_integer(arguments[1]);
    if (strcmp(event, "start") == 0) {
        assert_true(self->books.must_start[module]);
        self->books.must_start[module] = false;
    } else if (strcmp(event, "arm") == 0) {
        entry *armed = arrive(self, arguments + 1);
        armed->spelling = self->spellings[module];
        armed->deadline = self->books.now + ges_value_integer(arguments[3]) * SECOND;
    } else if (strcmp(event, "cancel") == 0) {
        settle(entry_of(self, arguments[2]), CANCELLED);
    } else {
        settle(arrive(self, arguments + 1), DELIVERED);
    }
    return GES_OK;
}

static ges_status hear_undeliverable(void *self, ges_context *context, const ges_message *message) {
    (void)context;
    entry *lost = entry_of(self, ges_message_argument(message, 0));
    assert_true(lost->is_orphan);
    settle(lost, REPORTED);
    return GES_OK;
}

static void hear_error(void *self, const ges_diagnostic *error) {
    assert_string_equal(error->code, GES_CODE_RUNTIME_ORPHANED_MESSAGE);
    ((game *)self)->books.errors++;
    totals[REPORTED]++;
}

static ges_program *compile(const game *self, int module) {
    char name[32];
    char heading[32] = "";
    char text[1024];
    int spelling = self->spellings[module];
    snprintf(name, sizeof name, "m%d.ges", module);
    if (module < 2) {
        snprintf(heading, sizeof heading, "module m%d", module);
    }
    snprintf(text, sizeof text,
             "%s\nconstant $me be %d\n"
             "on initialization { let a be :book.note('start', $me, %d, 0) }\n"
             "on Job%dV%d(id) { let a be :book.note('done', $me, id, 0) }\n"
             "on Arm%d(id, n) { let a be :book.note('arm', $me, id, n)\n"
             "  if n > 20 { emit after n * 1s Job%dV%d(id: id) }\n"
             "  else { emit after n * 1s named ('t' + id) Job%dV%d(id: id) } }\n"
             "on Stop%d(id, n) { let a be :book.note('done', $me, id, 0)\n"
             "  if cancel ('t' + n) { let b be :book.note('cancel', $me, n, 0) } }",
             heading, module, self->edits[module], module, spelling, module, module, spelling, module, spelling,
             module);
    ges_source source = {sizeof source, name, ges_text_from(text)};
    ges_program *program;
    assert_ok(ges_compile(&source, 1, NULL, &program, NULL));
    return program;
}

static void load(game *self, int module) {
    ges_program *program = compile(self, module);
    assert_ok(ges_host_load(self->host, program, pick(self, 2), &self->instances[module], NULL));
    ges_program_release(program);
    self->books.is_present[module] = self->books.must_start[module] = true;
}

static void edit(game *self, int module) {
    self->edits[module] += pick(self, 2);
    self->spellings[module] ^= pick(self, 4) == 0;
}

/// Builds a host from some of the modules, in any order.
static void open_host(game *self) {
    ges_observer observer = {.struct_size = sizeof observer, .user = self, .runtime_error = hear_error};
    ges_host_config config = ges_lockstep_config(1);
    config.allocator = &self->memory.allocator;
    config.catalog = self->catalog;
    config.observer = &observer;
    assert_ok(ges_host_create(&config, &self->host));
    if (self->has_fallback) {
        assert_ok(ges_host_on(self->host, "undeliverable", hear_undeliverable, self));
    }
    int first = pick(self, MODULES);
    for (int turn = 0; turn < MODULES; turn++) {
        int module = (first + turn) % MODULES;
        edit(self, module);
        if (module == 0 || pick(self, 5) != 0) {
            load(self, module);
        }
    }
}

static void close_host(game *self) {
    for (int index = 0; index < MEMORIES; index++) {
        ges_snapshot_release(self->snapshots[index]);
        self->snapshots[index] = NULL;
    }
    assert_ok(ges_host_destroy(self->host));
    for (int module = 0; module < MODULES; module++) {
        ges_instance_release(self->instances[module]);
        self->instances[module] = NULL;
    }
    assert_int_equal(self->memory.live_bytes, 0);
}

/// The rule: what today's programs no longer take is an orphan, and only a program that is new initializes.
static void expect_patched(game *self, ledger past) {
    self->books = past;
    for (int module = 0; module < MODULES; module++) {
        bool is_present = self->instances[module] != NULL;
        self->books.is_present[module] = is_present;
        self->books.must_start[module] = is_present && (!past.is_present[module] || past.must_start[module]);
    }
    for (entry *each = self->books.entries; each != self->books.entries + past.count; each++) {
        each->is_orphan |= self->instances[each->module] == NULL ||
                           (each->spelling >= 0 && each->spelling != self->spellings[each->module]);
    }
}

static ges_message *make_message(const char *signature_text, int64_t number, int64_t operand) {
    const ges_value arguments[] = {ges_integer(number), ges_integer(operand)};
    ges_signature *signature;
    ges_message *message;
    assert_ok(ges_signature_parse(NULL, signature_text, &signature));
    assert_ok(ges_message_create(NULL, signature, arguments, ges_signature_count(signature), &message));
    ges_signature_release(signature);
    return message;
}

static ges_message *make_job(const game *self, int module, int64_t number) {
    char signature[32];
    snprintf(signature, sizeof signature, "Job%dV%d(id)", module, self->spellings[module]);
    return make_message(signature, number, 0);
}

static void send(game *self, int module) {
    char signature[32];
    int kind = pick(self, 6);
    int number = self->books.count++;
    snprintf(signature, sizeof signature, "%s%d(id, n)", kind == 1 ? "Stop" : "Arm", module);
    int operand = kind == 1 ? number - pick(self, 6) : 1 + pick(self, 40);
    ges_message *message = kind == 0 ? make_job(self, module, number) : make_message(signature, number, operand);
    bool accepted;
    assert_ok(ges_host_receive(self->host, message, &accepted));
    assert_true(accepted);
    ges_message_release(message);
    self->books.entries[number] = (entry){PENDING, module, kind == 0 ? self->spellings[module] : -1, false, 0};
}

static void pump(game *self) {
    ges_run_result result = GES_INIT(ges_run_result);
    int errors = self->books.errors;
    int64_t span = pick(self, 6) * SECOND;
    self->books.now += span;
    assert_ok(ges_host_advance_clock(self->host, span));
    assert_ok(ges_host_execute_frame(self->host, pick(self, 2) != 0 ? 1 + pick(self, 30) : 100000, &result));
    assert_int_equal(result.state == GES_RUN_ERROR, self->books.errors != errors);
    assert_ok(ges_host_finish_handler(self->host, NULL));
}

static bool count_orphan(void *user, const ges_timer_info *orphan, ges_message **successor) {
    (void)successor;
    game *self = user;
    const entry *listed = entry_of(self, ges_message_argument(orphan->message, 0));
    assert_true(listed->is_orphan);
    assert_int_equal(orphan->delay, listed->deadline > self->books.now ? listed->deadline - self->books.now : 0);
    self->listed++;
    return false;
}

static bool adopt(void *user, const ges_timer_info *orphan, ges_message **successor) {
    game *self = user;
    ges_value number = ges_message_argument(orphan->message, 0);
    entry *adopted = entry_of(self, number);
    int choice = pick(self, 3);
    if (choice == 1) {
        settle(adopted, CANCELLED);
    } else if (choice == 2) {
        *adopted = (entry){PENDING, 0, self->spellings[0], false, adopted->deadline};
        *successor = make_job(self, 0, ges_value_integer(number));
        adoptions++;
    }
    return choice != 0;
}

static void balance(game *self) {
    int pending = -self->books.errors;
    int orphans = -self->books.errors;
    for (const entry *each = self->books.entries; each != self->books.entries + self->books.count; each++) {
        pending += each->fate == PENDING;
        orphans += each->fate == PENDING && each->is_orphan;
    }
    for (int module = 0; module < MODULES; module++) {
        pending += self->books.must_start[module];
    }
    self->listed = 0;
    assert_ok(ges_host_orphans(self->host, count_orphan, self));
    assert_int_equal(self->listed, orphans);
    assert_int_equal(ges_host_pending_messages(self->host), pending);
    assert_heap_sound(self->host, ENGINE_HOLDS_NOTHING);
}

static uint64_t hash_of(const game *self) {
    uint64_t hash;
    assert_ok(ges_host_state_hash(self->host, NULL, &hash));
    return hash;
}

static void reload(game *self, int module) {
    int before = self->edits[module] * 2 + self->spellings[module];
    uint64_t hash = hash_of(self);
    edit(self, module);
    ges_program *program = compile(self, module);
    assert_ok(ges_instance_reload(self->instances[module], program, NULL));
    ges_program_release(program);
    assert_int_equal(hash_of(self) == hash, self->edits[module] * 2 + self->spellings[module] == before);
    expect_patched(self, self->books);
}

static void restore(game *self, int slot) {
    if (pick(self, 3) != 0) {
        close_host(self);
        open_host(self);
    }
    assert_ok(ges_host_restore(self->host, self->saves[slot].data, self->saves[slot].length, NULL, NULL));
    expect_patched(self, self->saved_books[slot]);
}

static void step(game *self) {
    int module = pick(self, MODULES);
    int slot = pick(self, MEMORIES);
    int choice = pick(self, 20);
    if (choice < 9 && self->instances[module] == NULL) {
        load(self, module);
    } else if (choice < 7) {
        send(self, module);
    } else if (choice < 9) {
        reload(self, module);
    } else if (choice < 11) {
        self->saves[slot].length = 0;
        self->saved_books[slot] = self->books;
        assert_ok(ges_host_save(self->host, NULL, ges_buffer_write, &self->saves[slot], NULL));
    } else if (choice == 11 && self->saves[slot].length != 0) {
        restore(self, slot);
    } else if (choice == 12 || choice == 13) {
        self->snapshot_books[slot] = self->books;
        assert_ok(ges_host_snapshot(self->host, &self->snapshots[slot]));
    } else if (choice == 14 && self->snapshots[slot] != NULL) {
        assert_ok(ges_host_rewind(self->host, self->snapshots[slot], NULL));
        expect_patched(self, self->snapshot_books[slot]);
    } else if (choice == 15) {
        assert_ok(ges_host_orphans(self->host, adopt, self));
    } else {
        pump(self);
    }
}

static void play(int64_t seed) {
    static game self;
    self = (game){.generator = seeded(seed), .has_fallback = seed % 2 != 0};
    counting_allocator_start(&self.memory, 0);
    const ges_extension extension = {sizeof extension, "book.note", note, &self, NULL};
    const ges_catalog_definition definition = {
        .struct_size = sizeof definition, .extensions = &extension, .extension_count = 1};
    assert_ok(ges_catalog_create(&definition, NULL, &self.catalog));
    for (int slot = 0; slot < MEMORIES; slot++) {
        self.saves[slot] = (ges_buffer)GES_INIT(ges_buffer);
    }
    open_host(&self);
    assert_ok(ges_host_start(self.host, NULL));
    for (int turn = 0; turn < STEPS; turn++) {
        step(&self);
        balance(&self);
    }
    for (int round = 0; round < 2; round++) {
        self.books.now += 100 * SECOND;
        assert_ok(ges_host_advance_clock(self.host, 100 * SECOND));
        assert_ok(ges_host_run_to_completion(self.host, NULL));
    }
    assert_true(ges_host_is_idle(self.host));
    balance(&self);
    close_host(&self);
    ges_catalog_release(self.catalog);
    for (int slot = 0; slot < MEMORIES; slot++) {
        ges_buffer_release(&self.saves[slot]);
    }
}

static void accounts_for_every_accepted_message(void **state) {
    (void)state;
    for (uint64_t seed = 0; seed < setting("GES_PATCH_SEEDS", 100); seed++) {
        play((int64_t)seed);
    }
    assert_true(totals[DELIVERED] > 1000 && totals[CANCELLED] > 20 && totals[REPORTED] > 100 && adoptions > 20);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(accounts_for_every_accepted_message)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
