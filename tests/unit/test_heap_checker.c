// The heap checker accepts a busy host, and names each kind of damage done to it.
#include "host/host.h"
#include "support/heap_checker.h"
#include "support/world.h"
#include "value/make.h"

#define assert_fault(w, expected) assert_string_equal(heap_fault((w)->host, ENGINE_HOLDS_NOTHING), (expected))

/// Changes a field, expects a fault, and puts the field back.
#define assert_caught(w, field, change, expected) \
    do {                                          \
        (field) += (change);                      \
        assert_fault((w), (expected));            \
        (field) -= (change);                      \
        assert_fault((w), "");                    \
    } while (0)

static void damage_is_named(void **state) {
    (void)state;
    world w;
    world_open(&w, "on Go(a) { let row be [left: a, right: 'text']\n emit Out([row, row], [a]) }");
    assert_true(world_send(&w, "Go(a)"));
    ges_heap *heap = w.host->heap;
    while (w.host->queue.count == 0 || ges_queue_at(&w.host->queue, 0)->message->count != 2) {
        assert_false(ges_host_is_idle(w.host));
        assert_ok(ges_host_execute_frame(w.host, 1, NULL));
        assert_fault(&w, "");
    }
    ges_list *list = ges_list_of(ges_queue_at(&w.host->queue, 0)->message->arguments[0]);
    ges_map *row = ges_map_of(list->items[0]);
    assert_caught(&w, row->object.references, -1, "a count is too low");
    assert_caught(&w, row->object.references, 1, "a count is too high");
    assert_caught(&w, heap->room, 16, "the byte account is wrong");
    assert_caught(&w, heap->reserved_bytes, 16, "the reserved bytes are not those of the blocks");
    assert_caught(&w, heap->interned_count, 1, "the table's count is wrong");
    assert_caught(&w, ges_string_of(row->values[1])->scalars, 1, "a value is not in its canonical form");
    assert_caught(&w, ges_shape_prefixes(ges_shape_of(row))[0], 1, "a value is not in its canonical form");

    ges_object *spare = ges_object_new(heap, 16, 0);
    ges_object_recycle(heap, spare);
    ges_free_object *free_objects = heap->free_objects[0];
    heap->free_objects[0] = NULL;
    assert_fault(&w, "a free object is in no list");
    heap->free_objects[0] = free_objects;

    ges_value item = list->items[1];
    list->items[1].as.object = spare;
    assert_fault(&w, "a reference leads to no living object");
    list->items[1] = item;
    world_close(&w);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(damage_is_named)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
