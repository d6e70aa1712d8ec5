// The state map: its functions for scripts and the engine, its costs and limits, and its way through saves.
#include <stdio.h>
#include <string.h>

#include "base/hash.h"
#include "ges/documents.h"
#include "ges/state.h"

#include "support/heap_checker.h"
#include "support/world.h"

#define KEY(string) ges_text_from(string)

static void prepare(world *self) {
    world_prepare(self);
    ges_catalog *own = self->catalog;
    assert_ok(ges_state_catalog(own, NULL, &self->catalog));
    ges_catalog_release(own);
    self->config.catalog = self->catalog;
}

static void open_world(world *self, const char *source) {
    prepare(self);
    world_start(self, source);
}

static void play(world *self, const char *signature) {
    assert_true(world_send(self, signature));
    (void)world_run(self);
}

static int64_t integer_at(const world *self, const char *key) {
    ges_value value;
    assert_ok(ges_host_read_state(self->host, NULL, KEY(key), &value));
    return ges_value_integer(value);
}

static void mount(const world *self, const char *key, const char *text) {
    ges_document document = GES_INIT(ges_document);
    assert_ok(ges_document_read(NULL, text, strlen(text), NULL, &document, NULL));
    assert_ok(ges_host_mount(self->host, KEY(key), document.root));
    ges_document_release(&document);
}

static uint64_t hash_of(const world *self) {
    uint64_t hash;
    assert_ok(ges_host_state_hash(self->host, NULL, &hash));
    return hash;
}

static ges_buffer save_of(const world *self) {
    ges_buffer save = GES_INIT(ges_buffer);
    assert_ok(ges_host_save(self->host, NULL, ges_buffer_write, &save, NULL));
    return save;
}

static void scripts_and_the_engine_see_each_write_at_once(void **state) {
    (void)state;
    world self;
    open_world(&self, "on Go {\n"
                      "  emit Out(:state.get('gold'), :state.add(#gold, 5), :state.get('gold'), :state.add(7, 2m))\n"
                      "  emit Out(:state.set('bag/gem', [1]), :state.set('bag/', 0), :state.set('', false))\n"
                      "  emit Out(:state.keys(), :state.keys('bag/'), :state.keys('bah'), :state.get('7'))\n"
                      "  emit Out(:state.remove('bag/gem'), :state.remove('x') is nothing, :state.keys('b')) }");
    assert_ok(ges_host_write_state(self.host, NULL, KEY("gold"), ges_integer(10)));
    play(&self, "Go()");
    assert_log(&self,
               "10,15,15,2m [1],0,false [\"\", \"7\", \"bag/\", \"bag/gem\", \"gold\"],[\"bag/\", \"bag/gem\"],[],2m "
               "[1],true,[\"bag/\"]");
    assert_int_equal(integer_at(&self, "gold"), 15);
    assert_heap_sound(self.host, ENGINE_HOLDS_NOTHING);
    world_close(&self);
}

static void whole_numbers_add_and_name_keys_to_the_ends_of_their_range(void **state) {
    (void)state;
    world self;
    open_world(&self, "on Go { let most be 9223372036854775807\n"
                      "  for key in [0, -most - 1, most] { let a be :state.set(key, key) }\n"
                      "  emit Out(:state.keys(), :state.add(0, -3), :state.add(most, 1) = most + 1,\n"
                      "           :state.add(-most - 1, -most) = -2 * most) }");
    play(&self, "Go()");
    assert_log(&self, "[\"-9223372036854775808\", \"0\", \"9223372036854775807\"],-3,true,true");
    world_close(&self);
}

static void a_mistake_is_an_error_at_its_line_and_changes_nothing(void **state) {
    (void)state;
    static const char *const cases[][2] = {
        {":state.set('items', 1)", "!state.readOnly"},
        {":state.remove('items')", "!state.readOnly"},
        {":state.get(nothing)", "!state.invalidKey"},
        {":state.set(1.5, 1)", "!state.invalidKey"},
        {":state.set(1m, 1)", "!state.invalidKey"},
        {":state.set((from 1 to 600)[:fold t be 'x', n => t + 'é'], 1)", "!state.invalidKey"},
        {":state.add('gold', 1m)", "!state.cannotAdd"},
        {":state.add('gold', nothing)", "!state.cannotAdd"},
        {":state.add('new', 'a')", "!state.cannotAdd"}};
    for (size_t index = 0; index < GES_COUNT_OF(cases); index++) {
        char source[200];
        world self;
        snprintf(source, sizeof source, "on Go {\n emit Out(%s) }", cases[index][0]);
        open_world(&self, source);
        mount(&self, "items", "sword: 3");
        assert_ok(ges_host_write_state(self.host, NULL, KEY("gold"), ges_integer(10)));
        uint64_t before = hash_of(&self);
        play(&self, "Go()");
        assert_log(&self, cases[index][1]);
        assert_int_equal(self.result.diagnostic->location->line, 2);
        assert_int_equal(hash_of(&self), before);
        assert_int_equal(ges_host_write_state(self.host, NULL, KEY("\xFF"), ges_integer(1)), GES_ERROR_ENCODING);
        world_close(&self);
    }
}

enum {
    MODEL_KEYS = 341 ///< Those of up to four letters out of four.
};

/// Lists the keys in ascending order. The letters differ in either half of their byte, and one is NUL.
static size_t list_model_keys(char (*keys)[5], size_t count, const char *stem) {
    memcpy(keys[count++], stem, 5);
    for (size_t letter = 0; stem[4] < 4 && letter < 4; letter++) {
        char longer[5];
        memcpy(longer, stem, 5);
        longer[(size_t)longer[4]++] = "\0abq"[letter];
        count = list_model_keys(keys, count, longer);
    }
    return count;
}

static void random_changes_agree_with_a_table_and_leave_no_history(void **state) {
    (void)state;
    char keys[MODEL_KEYS][5];
    int64_t model[MODEL_KEYS] = {0};
    world worlds[2];
    assert_int_equal(list_model_keys(keys, 0, "\0\0\0\0"), MODEL_KEYS);
    open_world(&worlds[0], NULL);
    open_world(&worlds[1], NULL);
    for (uint64_t round = 1; round <= 6000; round++) {
        uint64_t draw = ges_hash_word(1, round);
        size_t at = draw % MODEL_KEYS;
        model[at] = (draw >> 32) % 8 < (round / 1000 % 2 != 0 ? 7 : 3) ? 0 : (int64_t)round;
        assert_ok(ges_host_write_state(worlds[0].host, NULL, (ges_text){keys[at], (size_t)keys[at][4]},
                                       model[at] != 0 ? ges_integer(model[at]) : ges_nothing()));
        const char *stem = keys[(draw >> 40) % MODEL_KEYS];
        ges_text prefix = {stem, (size_t)stem[4] / (1 + round % 3)};
        ges_value listed;
        ges_value value;
        size_t count = 0;
        assert_ok(ges_host_list_state(worlds[0].host, NULL, prefix, &listed));
        for (size_t index = 0; index < MODEL_KEYS; index++) {
            ges_text key = {keys[index], (size_t)keys[index][4]};
            if (key.length >= prefix.length && memcmp(key.data, prefix.data, prefix.length) == 0) {
                assert_ok(ges_host_read_state(worlds[0].host, NULL, key, &value));
                assert_int_equal(ges_value_integer(value), model[index]);
                assert_true(model[index] == 0 ||
                            (ges_value_item(listed, count++, &value) && ges_value_text(value).length == key.length &&
                             memcmp(ges_value_text(value).data, key.data, key.length) == 0));
            }
        }
        assert_int_equal(ges_value_length(listed), count);
        ges_value_release(listed);
    }
    for (size_t at = MODEL_KEYS; at-- != 0;) {
        assert_ok(ges_host_write_state(worlds[1].host, NULL, (ges_text){keys[at], (size_t)keys[at][4]},
                                       model[at] != 0 ? ges_integer(model[at]) : ges_nothing()));
    }
    assert_int_equal(ges_host_memory_used(worlds[0].host), ges_host_memory_used(worlds[1].host));
    assert_int_equal(hash_of(&worlds[0]), hash_of(&worlds[1]));
    assert_heap_sound(worlds[0].host, ENGINE_HOLDS_NOTHING);
    world_close(&worlds[0]);
    world_close(&worlds[1]);
}

static void a_mod_has_its_own_part_and_the_mounted_data(void **state) {
    (void)state;
    static const char mod[] = "on initialization { let a be :state.add('loads', 1) }\n"
                              "on Go { emit Out(:state.add('gold', 1), :state.get('items').sword, :state.get('own').x,"
                              " :state.keys()); let b be :state.set('items', 1) }";
    world self;
    ges_instance *instance;
    open_world(&self, "on Go { emit Out(:state.add('gold', 100)) }");
    mount(&self, "items", "sword: 3");
    mount(&self, "frost/own", "x: 4");
    world_load(&self, mod, 0, &instance);
    assert_int_equal(ges_instance_confine(instance, "a/b"), GES_ERROR_NAME);
    assert_int_equal(ges_instance_confine(instance, ""), GES_ERROR_NAME);
    assert_ok(ges_instance_confine(instance, "frost"));
    play(&self, "Go()");
    assert_log(&self, "!state.readOnly 100 1,3,4,[\"gold\", \"loads\"]");

    ges_program *program = world_compile(mod);
    assert_ok(ges_instance_replace(instance, program, NULL));
    ges_program_release(program);
    play(&self, "Go()");
    program = world_compile(mod);
    assert_ok(ges_instance_reload(instance, program, NULL));
    ges_program_release(program);
    play(&self, "Go()");
    assert_int_equal(integer_at(&self, "gold"), 300);
    assert_int_equal(integer_at(&self, "frost/gold"), 3);
    assert_int_equal(integer_at(&self, "frost/loads"), 2);
    assert_int_equal(integer_at(&self, "loads"), 0);

    uint64_t before = hash_of(&self);
    program = world_compile("on initialization { emit Out(:state.remove('gold'), :state.add('loads', 1),"
                            " :state.set('new', 1), :test.fail()) }");
    assert_int_equal(ges_instance_replace(instance, program, NULL), GES_ERROR_START);
    assert_int_equal(hash_of(&self), before);
    ges_program_release(program);
    ges_instance_release(instance);
    assert_heap_sound(self.host, ENGINE_HOLDS_NOTHING);
    world_close(&self);
}

static void a_flood_leaves_room_for_the_rest(void **state) {
    (void)state;
    enum {
        LIMIT = 1 << 20
    };
    static const char flood[] = "on %s { for n from 1 to 50000 { let a be :state.set(n, n) } }\n"
                                "on Go { emit Out(:state.add(1, 1), :state.remove(2)) }";
    char source[200];
    world self;
    ges_instance *mod;
    prepare(&self);
    self.limits.max_memory_bytes = LIMIT;
    snprintf(source, sizeof source, flood, "Game");
    world_start(&self, source);
    snprintf(source, sizeof source, flood, "Mod");
    world_load(&self, source, 0, &mod);
    assert_ok(ges_instance_confine(mod, "mod"));
    ges_instance_release(mod);
    play(&self, "Mod()");
    assert_in_range(ges_host_memory_used(self.host), LIMIT / 4 - 1024, LIMIT / 4 + 1024);
    play(&self, "Game()");
    assert_in_range(ges_host_memory_used(self.host), LIMIT / 2 - 1024, LIMIT / 2 + 1024);
    play(&self, "Go()");
    assert_log(&self, "^MaxMemoryBytes ^MaxMemoryBytes 2,2 2,2");

    static const char zeros[LIMIT];
    ges_value large;
    uint64_t used = ges_host_memory_used(self.host);
    assert_ok(ges_make_bytes(NULL, zeros, LIMIT, &large));
    assert_int_equal(ges_host_mount(self.host, KEY("large"), large), GES_ERROR_LIMIT);
    assert_int_equal(ges_host_write_state(self.host, NULL, KEY("large"), large), GES_ERROR_LIMIT);
    assert_int_equal(ges_host_memory_used(self.host), used);
    ges_value_release(large);
    world_close(&self);
}

/// How many rounds of reading and writing a handler gets for its work, beside this many other keys.
static int64_t rounds_beside(int others) {
    world self;
    prepare(&self);
    self.limits.max_handler_work = 10000;
    world_start(&self, "on Go { for n from 1 to 50000 { let a be :state.add('key1', 1) } }");
    for (int index = 1; index <= others; index++) {
        char key[20];
        snprintf(key, sizeof key, "key%d", index);
        assert_ok(ges_host_write_state(self.host, NULL, KEY(key), ges_integer(0)));
    }
    play(&self, "Go()");
    assert_log(&self, "^MaxHandlerWork");
    int64_t rounds = integer_at(&self, "key1");
    world_close(&self);
    return rounds;
}

static void work_is_paid_for_and_does_not_grow_with_the_map(void **state) {
    (void)state;
    assert_in_range(rounds_beside(1), 500, 1000);
    assert_int_equal(rounds_beside(20000), rounds_beside(1));
}

static void a_value_that_is_taken_out_changes_in_place(void **state) {
    (void)state;
    world self;
    prepare(&self);
    self.limits.max_handler_work = 200000;
    world_start(&self, "on Go { for n from 1 to 5000 { :state.set('log', (:state.remove('log') default []) | [n]) }\n"
                       ":state.set('count', :state.get('log')[:count]) }");
    play(&self, "Go()");
    assert_int_equal(integer_at(&self, "count"), 5000);
    world_close(&self);
}

static void a_warm_host_allocates_nothing(void **state) {
    (void)state;
    world self;
    open_world(&self,
               "on Go { for n from 1 to 200 { let a be [:state.add('sum', 0.5m), :state.set(n, [n, 'x' + n])] }\n"
               "  for key in :state.keys() { let b be [:state.get(key), :state.remove(key)] } }");
    ges_signature *go;
    assert_ok(ges_signature_parse(ges_host_heap(self.host), "Go()", &go));
    size_t calls = 0;
    for (int frame = 0; frame < 10; frame++) {
        calls = frame <= 2 ? self.memory.allocations : calls;
        assert_ok(ges_host_call(self.host, go, NULL, 0, &self.result));
        assert_int_equal(self.result.state, GES_RUN_COMPLETED);
    }
    assert_int_equal(self.memory.allocations, calls);
    ges_signature_release(go);
    world_close(&self);
}

static const char KEEPER[] =
    "on Keep { let items be :state.get('items')\n"
    "  let a be [:state.set('boss', :test.unit(7)), :state.set('weapon', items.sword), :state.set('at', "
    "items.bow.at),\n"
    "    :state.set('kind', items.bow.kind), :state.set('all', items)]\n"
    "  emit after 1s Show(items.bow) }\n"
    "on Show(_ bow) { emit Out(:state.get('boss').id, :state.get('weapon').cost, :state.get('items').sword.cost,\n"
    "  :state.get('kind') = #ranged, bow.at = :state.get('at')) }";
static const char ITEMS[] = "sword: [cost: 80, name: 'Sword']\nbow: [kind: #ranged, at: :Point(1m, 2m)]";

static void a_restore_gives_the_same_state_bytes_and_hash(void **state) {
    (void)state;
    world from;
    world to;
    open_world(&from, KEEPER);
    open_world(&to, KEEPER);
    mount(&from, "items", ITEMS);
    mount(&to, "items", ITEMS);
    assert_ok(ges_host_write_state(to.host, NULL, KEY("stale"), ges_integer(1)));
    play(&from, "Keep()");
    ges_buffer save = save_of(&from);
    assert_ok(ges_host_restore(to.host, save.data, save.length, NULL, NULL));
    assert_int_equal(hash_of(&to), hash_of(&from));
    assert_int_equal(ges_host_memory_used(to.host), ges_host_memory_used(from.host));
    ges_buffer again = save_of(&to);
    assert_int_equal(again.length, save.length);
    assert_memory_equal(again.data, save.data, save.length);
    (void)world_wait(&to, 1000000);
    assert_log(&to, "7,80,80,true,true");

    // A patch changes the data, and not what the game had taken from it.
    mount(&to, "items", "axe: [1]\nsword: [cost: 79, name: 'Sword']");
    assert_ok(ges_host_restore(to.host, save.data, save.length, NULL, NULL));
    assert_int_not_equal(hash_of(&to), hash_of(&from));
    (void)world_wait(&to, 1000000);
    assert_log(&to, "7,80,79,true,true");
    assert_heap_sound(to.host, ENGINE_HOLDS_NOTHING);

    uint64_t before = hash_of(&from);
    assert_ok(ges_host_write_state(from.host, NULL, KEY("kind"), ges_integer(1)));
    assert_int_not_equal(hash_of(&from), before);
    ges_buffer_release(&save);
    ges_buffer_release(&again);
    world_close(&from);
    world_close(&to);
}

static void a_forged_state_is_read_soundly_or_changes_nothing(void **state) {
    (void)state;
    world self;
    open_world(&self, KEEPER);
    mount(&self, "items", ITEMS);
    play(&self, "Keep()");
    ges_buffer save = save_of(&self);
    uint64_t before = hash_of(&self);
    size_t end = save.length - 8;
    size_t refused = 0;
    for (size_t trial = end / 2 * 4; trial < end * 4; trial++) {
        ges_buffer forged = GES_INIT(ges_buffer);
        assert_true(ges_buffer_write(&forged, save.data, save.length));
        uint8_t *bytes = (uint8_t *)forged.data;
        bytes[trial / 4] = (uint8_t)(trial % 4 == 0 ? 0 : trial % 4 == 1 ? 0xC3 : bytes[trial / 4] + trial % 4 * 2 - 5);
        uint64_t checksum = ges_hash_bytes(bytes, end);
        for (size_t index = 0; index < 8; index++) {
            bytes[end + index] = (uint8_t)(checksum >> (8 * index));
        }
        ges_status status = ges_host_restore(self.host, bytes, save.length, NULL, NULL);
        refused += status == GES_ERROR_FORMAT;
        assert_heap_sound(self.host, ENGINE_HOLDS_NOTHING);
        assert_true(status == GES_ERROR_FORMAT || ges_host_restore(self.host, save.data, save.length, NULL, NULL) == 0);
        assert_int_equal(hash_of(&self), before);
        ges_buffer_release(&forged);
    }
    assert_true(refused > end / 2);
    ges_buffer_release(&save);
    world_close(&self);
}

static void a_rewind_takes_the_state_back_and_a_snapshot_does_not_show(void **state) {
    (void)state;
    enum {
        FRAMES = 12
    };
    static const char game[] =
        "on Go { for n from 1 to 40 { let key be random from 1 to 90\n"
        "  :state.set(key, [key, 'x' + n, :state.get('items').sword] when n mod 3 > 0 otherwise nothing)\n"
        "  :state.set('log', (:state.get('log') default []) + n) } }";
    world worlds[2];
    ges_snapshot *snapshots[FRAMES] = {NULL};
    uint64_t hashes[FRAMES + 1];
    uint64_t bytes[FRAMES + 1];
    for (size_t index = 0; index < 2; index++) {
        open_world(&worlds[index], game);
        mount(&worlds[index], "items", ITEMS);
    }
    world *self = &worlds[1];
    for (size_t frame = 0; frame <= FRAMES; frame++) {
        hashes[frame] = hash_of(&worlds[0]);
        bytes[frame] = ges_host_memory_used(worlds[0].host);
        play(&worlds[0], "Go()");
    }
    for (size_t round = 0; round < 3 * FRAMES; round++) {
        size_t frame = round < FRAMES ? round : round * 5 % FRAMES;
        assert_ok(round < FRAMES ? ges_host_snapshot(self->host, &snapshots[frame])
                                 : ges_host_rewind(self->host, snapshots[frame], NULL));
        assert_int_equal(hash_of(self), hashes[frame]);
        assert_int_equal(ges_host_memory_used(self->host), bytes[frame]);
        play(self, "Go()");
        assert_int_equal(hash_of(self), hashes[frame + 1]);
        assert_int_equal(ges_host_memory_used(self->host), bytes[frame + 1]);
    }
    assert_log(self, "");
    for (size_t frame = 0; frame < FRAMES; frame++) {
        ges_snapshot_release(snapshots[frame]);
    }
    assert_heap_sound(self->host, ENGINE_HOLDS_NOTHING);
    world_close(&worlds[0]);
    world_close(self);
}

static void a_reset_empties_the_state_and_keeps_the_mounts(void **state) {
    (void)state;
    world self;
    open_world(&self,
               "on Go { emit Out(:state.keys(), :state.get('items').sword, :state.set('b', :test.blob(1)).id) }");
    assert_ok(ges_host_write_state(self.host, NULL, KEY("items"), ges_integer(1)));
    mount(&self, "items", "sword: 3");
    play(&self, "Go()");
    assert_int_equal(self.live_blobs, 1);
    assert_ok(ges_host_reset(self.host));
    assert_int_equal(self.live_blobs, 0);
    assert_ok(ges_host_start(self.host, NULL));
    play(&self, "Go()");
    assert_log(&self, "[],3,1 [],3,1");
    assert_ok(ges_host_mount(self.host, KEY("items"), ges_nothing()));
    assert_int_equal(integer_at(&self, "items"), 0);
    world_close(&self);
}

static void a_lack_of_memory_leaves_the_map_whole(void **state) {
    (void)state;
    for (size_t spare = 1; spare < 6; spare++) {
        world self;
        open_world(&self, NULL);
        self.memory.fail_at = self.memory.allocations + spare;
        int64_t count = 0;
        char key[24];
        for (ges_status status = GES_OK; !self.memory.failed; count += status == GES_OK) {
            snprintf(key, sizeof key, "%d", (int)count);
            status = ges_host_write_state(self.host, NULL, KEY(key), ges_integer(count));
        }
        ges_value keys;
        assert_ok(ges_host_list_state(self.host, NULL, KEY(""), &keys));
        assert_int_equal(ges_value_length(keys), count);
        ges_value_release(keys);
        assert_heap_sound(self.host, ENGINE_HOLDS_NOTHING);
        world_close(&self);
    }
}

static ges_status answer_own(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)arguments;
    (void)count;
    return ges_call_return(call, ges_integer(*(int *)user));
}

static void count_destruction(void *user) {
    ++*(int *)user;
}

static void the_library_yields_to_the_engine(void **state) {
    (void)state;
    int destroyed = 0;
    const ges_extension extensions[] = {{sizeof *extensions, "state.keys", answer_own, &destroyed, count_destruction},
                                        {sizeof *extensions, "state.get(_: Text)", NULL, NULL, NULL}};
    const ges_catalog_definition table = {.struct_size = sizeof table, .extensions = extensions, .extension_count = 2};
    ges_catalog *catalogs[3];
    assert_ok(ges_catalog_create(&table, NULL, &catalogs[0]));
    assert_ok(ges_state_catalog(catalogs[0], NULL, &catalogs[1]));
    assert_ok(ges_state_catalog(catalogs[1], NULL, &catalogs[2]));
    ges_catalog_release(catalogs[0]);
    ges_catalog_release(catalogs[1]);
    assert_int_equal(ges_catalog_describe(catalogs[2])->declaration_count, 1);
    world self;
    world_prepare(&self);
    self.config.catalog = catalogs[2];
    world_start(&self, "on Go { emit Out(:state.set('a', 2), :state.get('a'), :state.keys()) }");
    ges_catalog_release(catalogs[2]);
    play(&self, "Go()");
    assert_log(&self, "2,2,0");
    world_close(&self);
    assert_int_equal(destroyed, 1);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(scripts_and_the_engine_see_each_write_at_once),
        cmocka_unit_test(whole_numbers_add_and_name_keys_to_the_ends_of_their_range),
        cmocka_unit_test(a_mistake_is_an_error_at_its_line_and_changes_nothing),
        cmocka_unit_test(random_changes_agree_with_a_table_and_leave_no_history),
        cmocka_unit_test(a_mod_has_its_own_part_and_the_mounted_data),
        cmocka_unit_test(a_flood_leaves_room_for_the_rest),
        cmocka_unit_test(work_is_paid_for_and_does_not_grow_with_the_map),
        cmocka_unit_test(a_value_that_is_taken_out_changes_in_place),
        cmocka_unit_test(a_warm_host_allocates_nothing),
        cmocka_unit_test(a_restore_gives_the_same_state_bytes_and_hash),
        cmocka_unit_test(a_forged_state_is_read_soundly_or_changes_nothing),
        cmocka_unit_test(a_rewind_takes_the_state_back_and_a_snapshot_does_not_show),
        cmocka_unit_test(a_reset_empties_the_state_and_keeps_the_mounts),
        cmocka_unit_test(a_lack_of_memory_leaves_the_map_whole),
        cmocka_unit_test(the_library_yields_to_the_engine),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
