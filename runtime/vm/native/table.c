// The way into native code, and the functions that it calls. The steps on boxed values are the interpreter's own
// source, compiled here as one function each, so that they cannot cost other bytes or work.
#include "vm/collection/collection.h"
#include "vm/collection/sequence.h"
#include "vm/extension.h"
#include "vm/fast/arithmetic.h"
#include "vm/fast/caches.h"
#include "vm/fast/dispatch.h"
#include "vm/fast/open_units.h"
#include "vm/iterator.h"
#include "vm/native/native.h"

#define SAME(mirrored, own) _Static_assert((size_t)(mirrored) == (size_t)(own), "ges/native/table.h is out of date")
SAME(GES_NATIVE_BOOLEAN, GES_FORM_BOOLEAN);
SAME(GES_NATIVE_INTEGER, GES_FORM_INTEGER);
SAME(GES_NATIVE_FLOAT, GES_FORM_FLOAT);
SAME(GES_NATIVE_COUNTED, GES_FORM_COUNTED);
SAME(GES_NATIVE_TEXT, GES_FORM_TEXT);
SAME(GES_NATIVE_TAG, GES_FORM_TAG);
SAME(GES_NATIVE_MAP, GES_FORM_MAP);
SAME(GES_NATIVE_RECORD, GES_FORM_RECORD);
SAME(GES_NATIVE_TABLE, GES_TABLE_HEADER);
SAME(GES_NATIVE_SHAPE, GES_FORM_SHAPE);
SAME(GES_NATIVE_LIST, GES_FORM_LIST);
SAME(GES_NATIVE_LIST_BUILDER, GES_FORM_LIST_BUILDER);
SAME(GES_NATIVE_INTEGER_RANGE, GES_FORM_INTEGER_RANGE);
SAME(GES_NATIVE_OTHER_ITERATOR, GES_FORM_OTHER_ITERATOR);
SAME(GES_NATIVE_LOCKSTEP, GES_ITERATOR_LOCKSTEP);
SAME(GES_NATIVE_CARTESIAN, GES_ITERATOR_CARTESIAN);
SAME(offsetof(ges_native_range, from), offsetof(ges_integer_range, from));
SAME(offsetof(ges_native_range, step), offsetof(ges_integer_range, step));
SAME(offsetof(ges_native_pairs, mode), offsetof(ges_compound, mode));
SAME(offsetof(ges_native_pairs, has_ended), offsetof(ges_compound, current));
SAME(offsetof(ges_native_pairs, sources), offsetof(ges_compound, sources));
SAME(GES_NATIVE_PINNED, GES_OBJECT_PINNED);
SAME(GES_NATIVE_MAP_FLAGS, GES_CONTAINER_FLAGS(GES_MAP_FIELDS));
SAME(GES_NATIVE_LIST_FLAGS, GES_CONTAINER_FLAGS(0));
SAME(GES_NATIVE_SHAPE + GES_NATIVE_PRIVATE_FORMS, GES_FORM_BYTES);
SAME(GES_NATIVE_FIRST_ROOM, GES_FIRST_DRAFT_ROOM);
SAME(GES_NATIVE_ITEM_LIMIT * sizeof(int32_t), offsetof(ges_limits, max_generated_collection_items));
SAME(offsetof(ges_native_machine, limits), offsetof(ges_vm, env.limits));
SAME(offsetof(ges_native_object, size_class), offsetof(ges_object, size_class));
SAME(GES_NATIVE_MESSAGE_FLAGS, GES_CONTAINER_FLAGS(GES_MESSAGE_FIELDS));
SAME(GES_NATIVE_SHORT_NAME, GES_FREE_NAME_BYTES);
SAME(GES_NATIVE_SHAPE_BUCKETS, GES_SHAPE_BUCKETS);
SAME(GES_NATIVE_TABLE_BUCKETS_AT, offsetof(ges_table_index, buckets));
SAME(offsetof(ges_native_shape, mask), offsetof(ges_shape, table.mask));
SAME(offsetof(ges_native_shape, keys), offsetof(ges_shape, keys));
SAME(offsetof(ges_native_container, room), offsetof(ges_message, is_plain));
SAME(offsetof(ges_native_heap, failure.kind), offsetof(ges_heap, failure.kind));
SAME(offsetof(ges_native_heap, overdrawn), offsetof(ges_heap, overdrawn));
SAME(sizeof(ges_native_cell), sizeof(ges_value));
SAME(offsetof(ges_native_object, flags), offsetof(ges_object, flags));
SAME(offsetof(ges_native_container, count), offsetof(ges_list, count));
SAME(offsetof(ges_native_container, items), offsetof(ges_list, items));
SAME(offsetof(ges_native_container, items) + sizeof(ges_value), offsetof(ges_map, values));
SAME(offsetof(ges_native_container, room), offsetof(ges_list_builder, room));
SAME(offsetof(ges_native_container, items), offsetof(ges_list_builder, list));
SAME(offsetof(ges_native_string, length), offsetof(ges_string, length));
SAME(offsetof(ges_native_string, scalars), offsetof(ges_string, scalars));
SAME(offsetof(ges_native_string, bytes), offsetof(ges_string, bytes));
SAME(offsetof(ges_native_spatial, xyz), offsetof(ges_spatial, xyz));
SAME(offsetof(ges_native_free_object, next), offsetof(ges_free_object, next));
SAME(offsetof(ges_native_heap, room), offsetof(ges_heap, room));
SAME(offsetof(ges_native_heap, free_objects), offsetof(ges_heap, free_objects));
SAME(offsetof(ges_native_machine, heap), offsetof(ges_vm, env.heap));
SAME(offsetof(ges_native_machine, loops_left), offsetof(ges_vm, env.loops_left));
SAME(GES_NATIVE_FIRST_OPEN_UNIT, GES_FIRST_OPEN_UNIT);
SAME(GES_NATIVE_MOST_OPEN_UNITS, GES_MOST_OPEN_UNITS);
SAME(sizeof(ges_native_step), sizeof(ges_step));
SAME(offsetof(ges_native_step, with.constant), offsetof(ges_step, constant));
SAME(offsetof(ges_native_step, with.member.header), offsetof(ges_step, member.header));
SAME(offsetof(ges_native_step, with.member.offset), offsetof(ges_step, member.offset));
SAME(offsetof(ges_native_step, with.member.header), offsetof(ges_step, record_header));
SAME(offsetof(ges_native_step, with.pass.ignored), offsetof(ges_step, pass.ignored));
SAME(offsetof(ges_native_step, with.changes.slots), offsetof(ges_step, changes.slots));

#undef STEP
#undef GO_ON
#undef JUMP
#define STEP(name) case GES_STEP_##name
#define GO_ON() return GES_NATIVE_GO_ON
#define JUMP(edge) return GES_NATIVE_EDGE + ((edge) ^ (unsigned)step->is_inverted)

// NOLINTNEXTLINE(readability-function-size): each caller keeps only one kind's part of it.
GES_LOCAL_INLINE uint32_t run_step(ges_step_kind kind, ges_vm *vm, ges_step *step, ges_value *cells) {
    int64_t integer = 0;
    double real = 0;
    double real_y;
    double real_z;
    uint64_t real_header;
    ges_value given;
    ges_object *replaced;
    const ges_value *left;
    const ges_value *right;
    // clang-format off
    switch (kind) {
#include "vm/fast/steps_arithmetic.inc"
#include "vm/fast/steps_data.inc"
#include "vm/fast/steps_general.inc"
    default: break;
    }
    // clang-format on
leave:
    return GES_NATIVE_LEAVE;
out_of_rounds:
    return GES_NATIVE_OUT_OF_ROUNDS;
take_edge_unless_failed:
    return (uint32_t)integer + (ges_failed_or_overdrawn(HEAP) ? GES_NATIVE_TROUBLED_EDGE : GES_NATIVE_EDGE);
failed:
failed_or_overdrawn:
    return GES_NATIVE_TROUBLED;
}

#define GES_STEP(name)                                                                                       \
    static uint32_t run_##name(ges_native_machine *machine, ges_native_step *step, ges_native_cell *cells) { \
        return run_step(GES_STEP_##name, (void *)machine, (void *)step, (void *)cells);                      \
    }
#include "vm/fast/steps.def"

static ges_value value_of(uint64_t header, uint64_t bits) {
    return (ges_value){header, {(int64_t)bits}};
}

static void destroy(void *heap, void *object) {
    ges_object_destroy(heap, object);
}

static ges_native_item *find_member(ges_native_step *step, uint64_t header, uint64_t bits) {
    return (void *)ges_find_uncached_member((void *)step, value_of(header, bits));
}

static ges_native_item *find_key(uint64_t header, uint64_t bits, uint64_t key_header, uint64_t key_bits) {
    return (void *)ges_find_by_key(value_of(header, bits), value_of(key_header, key_bits));
}

static int bind_unit(const ges_native_machine *machine, const ges_native_step *step, uint64_t found) {
    return ges_bind_unit_at((const void *)machine, (const void *)step, found);
}

static int truth(uint64_t header, uint64_t bits) {
    return (int)ges_truth_of(value_of(header, bits));
}

static int allows_range(const ges_native_machine *machine, int64_t last_index) {
    int64_t limit = ((const ges_vm *)(const void *)machine)->env.limits->max_range_items;
    return limit <= 0 || last_index < limit;
}

static double function(const ges_native_step *step, double argument) {
    return ((const ges_step *)(const void *)step)->with.function(ges_without_negative_zero(argument));
}

static double real_modulo(double dividend, double divisor) {
    return ges_mod_real(dividend, divisor);
}

static double real_remainder(double dividend, double divisor) {
    return ges_rem_real(dividend, divisor);
}

static void box_real(void *heap, ges_native_cell *out, uint64_t header, double real) {
    ges_store(heap, (void *)out, ges_of_number(real, (ges_unit)(header >> 8)));
}

static int box_vector(void *heap, ges_native_cell *out, uint64_t header, double x, double y, double z) {
    return ges_store_spatial(heap, (void *)out, header, x, y, z);
}

static int may_open_map(const ges_native_machine *machine, uint64_t header, uint64_t bits) {
    return ges_may_open_map(&((const ges_vm *)(const void *)machine)->env, value_of(header, bits));
}

static int make_entry(void *heap, ges_native_cell *out, ges_native_cell key, ges_native_cell value) {
    ges_store(heap, (void *)out,
              ges_entry_of(heap, value_of(key.header, key.bits), value_of(value.header, value.bits)));
    return !ges_failed(heap);
}

static int begin_list(ges_native_machine *machine, ges_native_cell *out, int64_t count) {
    ges_vm *vm = (void *)machine;
    ges_store(HEAP, (void *)out, ges_list_builder_for(&vm->env, count));
    return !ges_failed(HEAP);
}

static int make_changeable(void *heap, ges_native_cell *list) {
    return ges_make_changeable(heap, (void *)list);
}

static ges_native_cell cell_of(ges_value value) {
    return (ges_native_cell){value.header, (uint64_t)value.as.integer};
}

static GES_NOINLINE ges_native_cell any_member(ges_vm *vm, ges_step *step, ges_value object) {
    if (ges_is_spatial(object) && step->axis < 3) {
        return cell_of(ges_component_of(object, step->axis));
    }
    if (object.header == step->with.external.header && ges_is_map(object)) {
        return cell_of(GES_NOTHING);
    }
    bool is_field = object.header == step->with.external.header && ges_has_cached_field(step, ges_type_of(object));
    return cell_of(is_field ? ges_external_field(HEAP, object, step->field)
                            : ges_read_uncached_member(vm, step, object));
}

/// Native code reads a map's cached member itself, so what is left is mostly a field of the engine's.
static ges_native_cell read_member(ges_native_machine *machine, ges_native_step *native_step, uint64_t header,
                                   uint64_t bits) {
    ges_vm *vm = (void *)machine;
    ges_step *step = vm->step = (void *)native_step;
    ges_value object = value_of(header, bits);
    ges_heap *heap = HEAP;
    if (GES_LIKELY(header == step->with.external.header) && GES_LIKELY(ges_is_quick_to_ask(heap, step, object))) {
        return cell_of(ges_ask_for_field(heap, step, object));
    }
    return any_member(vm, step, object);
}

static ges_native_cell operate(ges_native_machine *machine, ges_native_step *step, ges_native_cell *operands) {
    ges_vm *vm = (void *)machine;
    const ges_op *op = step->op;
    vm->step = (void *)step;
    return cell_of(op->link.operation(&vm->env, &op->instruction, (const void *)operands, op->read_count));
}

static ges_native_cell extension(ges_native_machine *machine, ges_native_step *native_step, ges_native_cell *operands) {
    ges_vm *vm = (void *)machine;
    const ges_step *step = vm->step = (void *)native_step;
    return cell_of(ges_call_extension(vm, OP, (const void *)operands));
}

static void emit(ges_native_machine *machine, ges_native_step *native_step, ges_native_container *message) {
    ges_vm *vm = (void *)machine;
    ges_step *step = vm->step = (void *)native_step;
    ges_message_sign((void *)message, step->signature);
    (void)vm->emit(vm, (void *)message, step->origin);
}

static GES_NOINLINE ges_fast_result go_on_from(ges_vm *vm, ges_native_stop stop) {
    ges_step onward = {.kind = GES_STEP_NATIVE_STOP, .stop = stop};
    ges_thread_steps(&onward, 1);
    return ges_run_fast(vm, &onward, 0, ges_cells_at(vm, 0));
}

ges_fast_result ges_begin_natively(ges_vm *vm, ges_step *step, int64_t fuel, ges_value *cells) {
    ges_native_stop stop = ges_run_native(vm, step, cells, fuel);
    if (GES_UNLIKELY(stop.outcome != GES_NATIVE_RETURN)) {
        return go_on_from(vm, stop);
    }
    vm->step = vm->handler->module->steps + stop.action;
    return (ges_fast_result){stop.fuel + vm->step->credit, true};
}

const ges_native_table ges_native_functions = {.lends_pools = GES_POISON_GAP == 0,
                                               .bytes_by_class = ges_bytes_by_class,
                                               .destroy = destroy,
                                               .find_member = find_member,
                                               .find_key = find_key,
                                               .bind_unit = bind_unit,
                                               .truth = truth,
                                               .allows_range = allows_range,
                                               .function = function,
                                               .modulo = real_modulo,
                                               .remainder = real_remainder,
                                               .box_real = box_real,
                                               .box_vector = box_vector,
                                               .may_open_map = may_open_map,
                                               .make_entry = make_entry,
                                               .begin_list = begin_list,
                                               .make_changeable = make_changeable,
                                               .member = read_member,
                                               .operate = operate,
                                               .extension = extension,
                                               .emit = emit,
                                               .steps = {
#define GES_STEP(name) [GES_STEP_##name] = GES_STEP_##name >= GES_STEP_PERFORM ? run_##name : NULL,
#include "vm/fast/steps.def"
                                               }};
