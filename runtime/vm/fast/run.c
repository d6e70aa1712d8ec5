// The fast path's loop. A step does its common cases itself, and leaves the rest to ges_perform on its node.
#include "vm/fast/arithmetic.h"
#include "vm/fast/caches.h"
#include "vm/iterator.h"

#include <math.h>

#if defined(__GNUC__) && !defined(GES_NO_COMPUTED_GOTO) && !defined(__wasm__)
#define COMPUTED_GOTO 1
#pragma GCC diagnostic ignored "-Wpedantic"
#define STEP(name) step_##name
#define DISPATCH() goto * step->code
#else
#define COMPUTED_GOTO 0
#define STEP(name) case GES_STEP_##name
#define DISPATCH() goto dispatch
#endif

#define REGISTER(offset) ((ges_value *)(void *)((char *)registers + (offset)))
#define LEFT REGISTER(step->left)
#define RIGHT REGISTER(step->right)
#define CONSTANT (&step->constant)
#define OP (&step->node->op)

#define GO_ON()     \
    do {            \
        step++;     \
        DISPATCH(); \
    } while (0)

/// Ends a step with an owned result.
#define GIVE(value)                                    \
    do {                                               \
        ges_store(heap, REGISTER(step->out), (value)); \
        GO_ON();                                       \
    } while (0)

#define GIVE_INTEGER(integer) GIVE(ges_of_integer((integer), GES_UNIT_NONE))

/// Ends a step that may have latched a failure.
#define GO_ON_UNLESS_FAILED()                 \
    do {                                      \
        if (GES_UNLIKELY(ges_failed(heap))) { \
            goto failed;                      \
        }                                     \
        GO_ON();                              \
    } while (0)

#define GIVE_UNLESS_FAILED(value)                    \
    do {                                             \
        vm->step = step;                             \
        ges_value given = (value);                   \
        ges_store(heap, REGISTER(step->out), given); \
        GO_ON_UNLESS_FAILED();                       \
    } while (0)

#define GIVE_SPATIAL(header, x, y, z)                                                               \
    do {                                                                                            \
        if (GES_UNLIKELY(!ges_store_spatial(heap, REGISTER(step->out), (header), (x), (y), (z)))) { \
            goto failed;                                                                            \
        }                                                                                           \
        GO_ON();                                                                                    \
    } while (0)

#define TAKE_EDGE(outcome)                                                              \
    do {                                                                                \
        fuel += step->with.edges[outcome].refund;                                       \
        step = (ges_step *)(void *)((char *)step + step->with.edges[outcome].distance); \
        if (GES_UNLIKELY(fuel < 0)) {                                                   \
            goto out_of_fuel;                                                           \
        }                                                                               \
    } while (0)

#define JUMP(outcome)       \
    do {                    \
        TAKE_EDGE(outcome); \
        DISPATCH();         \
    } while (0)

#define CONCLUDE(outcome)                                                                         \
    do {                                                                                          \
        if (step->out != GES_NO_OUTPUT) {                                                         \
            ges_store(heap, REGISTER(step->out), ges_of_boolean(((outcome) ^ step->detail) & 1)); \
        }                                                                                         \
        JUMP(outcome);                                                                            \
    } while (0)

/// Ends a test. Each outcome has its own dispatch, for the processor to predict on its own.
#define DECIDE(condition) \
    do {                  \
        if (condition) {  \
            CONCLUDE(1);  \
        }                 \
        CONCLUDE(0);      \
    } while (0)

#define IS_INTEGER(value) ((value)->header == GES_FORM_INTEGER)
/// A chained step's constant is known to be an integer.
#define ALWAYS(value) true

// clang-format off
/// The two kinds of a test. `otherwise` decides the cases other than plain integers, from `left` and `right`.
#define TEST_STEPS(name, operand, is_integer, relation, otherwise)                                                     \
    STEP(name): left = LEFT;                                                                                          \
    right = (operand);                                                                                                 \
    if (GES_LIKELY(ges_are_integers(left, right))) {                                                                   \
        DECIDE(left->as.integer relation right->as.integer);                                                           \
    }                                                                                                                  \
    goto otherwise;                                                                                                    \
    STEP(name##_END): if (GES_LIKELY(is_integer(operand))) {                                                          \
        DECIDE(running relation(operand)->as.integer);                                                                 \
    }                                                                                                                  \
    goto spill_and_unchain

/// The four kinds of an integer operation. `compute(left, right, &result)` is false on overflow.
#define CHAINED_STEPS(name, operand, is_integer, compute, otherwise)                                                   \
    STEP(name): left = LEFT;                                                                                          \
    right = (operand);                                                                                                 \
    if (GES_LIKELY(ges_are_integers(left, right) && compute(left->as.integer, right->as.integer, &integer))) {         \
        GIVE_INTEGER(integer);                                                                                         \
    }                                                                                                                  \
    goto otherwise;                                                                                                    \
    STEP(name##_BEGIN): if (GES_LIKELY(IS_INTEGER(LEFT) && is_integer(operand) &&                                     \
                                        compute(LEFT->as.integer, (operand)->as.integer, &running))) {                 \
        GO_ON();                                                                                                       \
    }                                                                                                                  \
    goto unchain;                                                                                                      \
    STEP(name##_CONTINUE): if (GES_LIKELY(is_integer(operand) && compute(running, (operand)->as.integer, &integer))) { \
        running = integer;                                                                                             \
        GO_ON();                                                                                                       \
    }                                                                                                                  \
    goto spill_and_unchain;                                                                                            \
    STEP(name##_END): if (GES_LIKELY(is_integer(operand) && compute(running, (operand)->as.integer, &integer))) {     \
        GIVE_INTEGER(integer);                                                                                         \
    }                                                                                                                  \
    goto spill_and_unchain

// clang-format on

#define QUOTIENT(dividend, divisor, result) ges_quotient_by_constant(step, (dividend), (result))
#define MODULUS(dividend, divisor, result) ges_modulo_by_constant(step, (dividend), (result))

/// Advances one of the two simple iterators, and leaves their ends and limits to the general path.
#define ITERATE()                                                                                         \
    do {                                                                                                  \
        left = LEFT;                                                                                      \
        if (left->header == GES_FORM_ARRAY_ITERATOR) {                                                    \
            ges_array_iterator *array = left->as.object;                                                  \
            if (GES_LIKELY(array->next != array->end && vm->env.loops_left != 0)) {                       \
                vm->env.loops_left--;                                                                     \
                GIVE(ges_retain(((const ges_container *)array->source.as.object)->slots[array->next++])); \
            }                                                                                             \
        } else if (left->header == GES_FORM_RANGE_ITERATOR) {                                             \
            ges_range_iterator *range = left->as.object;                                                  \
            if (GES_LIKELY(range->left != 0 && vm->env.loops_left != 0)) {                                \
                vm->env.loops_left--;                                                                     \
                range->left--;                                                                            \
                integer = (int64_t)range->next;                                                           \
                range->next += range->step;                                                               \
                GIVE_INTEGER(integer);                                                                    \
            }                                                                                             \
        }                                                                                                 \
        goto perform_or_jump;                                                                             \
    } while (0)

/// Gives the stepper the frames of the calls that were inlined around a node, and returns the node's own base.
static uint32_t rebuild_frames(ges_vm *vm, const ges_site *site) {
    if (site == NULL) {
        return vm->base;
    }
    ges_value *registers = vm->registers + vm->base;
    for (uint32_t index = 0; index < site->argument_count; index++) {
        ges_store(vm->env.heap, &registers[site->base + index], ges_retain(registers[site->arguments[index]]));
    }
    uint32_t caller_base = rebuild_frames(vm, site->caller);
    vm->frames[vm->depth++] = (ges_frame){site->call_address, caller_base};
    return vm->base + site->base;
}

// With a NULL `vm`, this only sets the `code` of `fuel` steps, since labels cannot be named outside their function.
// NOLINTNEXTLINE(readability-function-size): one function, so that its state stays in machine registers.
ges_fast_result ges_run_fast(ges_vm *vm, ges_step *step, int64_t fuel) {
    if (GES_UNLIKELY(vm == NULL)) {
#if COMPUTED_GOTO
#define LABEL(name) &&step_##name,
        static const void *const labels[] = {GES_STEPS(LABEL)};
        for (int64_t index = 0; index < fuel; index++) {
            step[index].code = labels[step[index].kind];
        }
#endif
        return (ges_fast_result){0, true};
    }
    ges_heap *const heap = vm->env.heap;
    ges_value *const registers = vm->registers + vm->base;
    int64_t running = 0;
    int64_t integer;
    const ges_value *left;
    const ges_value *right;

    // clang-format off
#if COMPUTED_GOTO
    DISPATCH();
    {
#else
dispatch:
    switch ((ges_step_kind)step->kind) {
#endif
    STEP(NOP):
        GO_ON();
    STEP(LOAD):
        GIVE(step->constant);
    STEP(LOAD_COUNTED):
        GIVE(ges_retain(step->constant));
    STEP(COPY):
        GIVE(ges_retain(*LEFT));
    STEP(MOVE):
        GIVE(ges_take(LEFT));
    STEP(PASS):
        if (GES_UNLIKELY((LEFT->header | (uint64_t)step->constant.as.integer) != step->constant.header)) {
            goto perform;
        }
        if (step->out == step->left) {
            GO_ON();
        }
        GIVE(ges_retain(*LEFT));
    STEP(PASS_CUSTOM):
        if (LEFT->header != step->constant.header && !ges_cache_custom_type(vm->env.heap, step, *LEFT)) {
            goto leave;
        }
        GIVE(ges_retain(*LEFT));

    STEP(JUMP):
        JUMP(0);
    STEP(JUMP_IF_NOTHING):
        if (ges_is_nothing(*LEFT)) {
            JUMP(0);
        }
        GO_ON();
    STEP(JUMP_TO_NEXT):
        TAKE_EDGE(0);
        ITERATE();
    STEP(NEXT):
        ITERATE();

    STEP(TEST_TRUTH):
        if (GES_LIKELY(LEFT->header == GES_FORM_BOOLEAN)) {
            DECIDE(LEFT->as.integer != 0);
        }
        GO_ON();
    STEP(TEST_LOGIC):
        if (GES_LIKELY(LEFT->header == GES_FORM_BOOLEAN && RIGHT->header == GES_FORM_BOOLEAN)) {
            DECIDE(((step->detail >> (LEFT->as.integer * 2 + RIGHT->as.integer)) & 2) != 0);
        }
        GO_ON();
    TEST_STEPS(TEST_LESS, RIGHT, IS_INTEGER, <, test_less);
    TEST_STEPS(TEST_LESS_K, CONSTANT, ALWAYS, <, test_less);
    TEST_STEPS(TEST_GREATER, RIGHT, IS_INTEGER, >, test_greater);
    TEST_STEPS(TEST_GREATER_K, CONSTANT, ALWAYS, >, test_greater);
    TEST_STEPS(TEST_EQUAL, RIGHT, IS_INTEGER, ==, test_equal);
    TEST_STEPS(TEST_EQUAL_K, CONSTANT, ALWAYS, ==, test_equal);
    test_less:
        if (ges_are_like_numbers(left, right)) {
            DECIDE(ges_order_numbers(left, right) < 0);
        }
        GO_ON();
    test_greater:
        if (ges_are_like_numbers(left, right)) {
            DECIDE(ges_order_numbers(left, right) > 0);
        }
        GO_ON();
    test_equal:
        if (ges_are_short_strings(left, right)) {
            DECIDE(ges_string_equal(ges_string_of(*left), ges_string_of(*right)));
        }
        GO_ON();
    STEP(LOGIC):
        if (GES_LIKELY(LEFT->header == GES_FORM_BOOLEAN && RIGHT->header == GES_FORM_BOOLEAN)) {
            GIVE(ges_of_boolean((step->detail >> (LEFT->as.integer * 2 + RIGHT->as.integer)) & 1));
        }
        goto operate;
    STEP(COMPARE):
        right = RIGHT;
        goto compare;
    STEP(COMPARE_K):
        right = CONSTANT;
    compare:
        left = LEFT;
        // Equality with a float has a tolerance. It is the case in which less and greater give the same.
        if (ges_are_like_numbers(left, right) &&
            (ges_are_both_exact(left, right) || ((step->detail ^ step->detail >> 2) & 1) != 0)) {
            GIVE(ges_of_boolean((step->detail >> (ges_order_numbers(left, right) + 1)) & 1));
        }
        goto perform_binary;

    CHAINED_STEPS(ADD, RIGHT, IS_INTEGER, ges_add_exact, add);
    CHAINED_STEPS(ADD_K, CONSTANT, ALWAYS, ges_add_exact, add);
    CHAINED_STEPS(SUBTRACT, RIGHT, IS_INTEGER, ges_subtract_exact, subtract);
    CHAINED_STEPS(SUBTRACT_K, CONSTANT, ALWAYS, ges_subtract_exact, subtract);
    CHAINED_STEPS(MULTIPLY, RIGHT, IS_INTEGER, ges_multiply_exact, multiply);
    CHAINED_STEPS(MULTIPLY_K, CONSTANT, ALWAYS, ges_multiply_exact, multiply);
    CHAINED_STEPS(MODULO_K, CONSTANT, ALWAYS, MODULUS, perform_binary);
    CHAINED_STEPS(QUOTIENT_K, CONSTANT, ALWAYS, QUOTIENT, perform_binary);
    add:
        if (ges_are_like_numbers(left, right)) {
            if (ges_are_both_exact(left, right) && ges_add_exact(left->as.integer, right->as.integer, &integer)) {
                GIVE(ges_of_integer(integer, ges_unit_in(left)));
            }
            GIVE(ges_of_number(ges_number_as_real(left) + ges_number_as_real(right), ges_unit_in(left)));
        }
        if (left->header == right->header && ges_form_of(*left) == GES_FORM_VECTOR &&
            !ges_op_has_flag(OP, GES_FLAG_NUMERIC)) {
            const double *first = ges_xyz_of(*left);
            const double *second = ges_xyz_of(*right);
            GIVE_SPATIAL(left->header, first[0] + second[0], first[1] + second[1], first[2] + second[2]);
        }
        if (right != CONSTANT) {
            ges_value joined;
            if (ges_append(heap, OP, &registers[OP->reads[0]], registers[OP->reads[1]], &joined)) {
                GIVE_UNLESS_FAILED(joined);
            }
        }
        goto perform_binary;
    subtract:
        if (ges_are_like_numbers(left, right)) {
            if (ges_are_both_exact(left, right) && ges_subtract_exact(left->as.integer, right->as.integer, &integer)) {
                GIVE(ges_of_integer(integer, ges_unit_in(left)));
            }
            GIVE(ges_of_number(ges_number_as_real(left) - ges_number_as_real(right), ges_unit_in(left)));
        }
        if (left->header == right->header && ges_is_spatial(*left) && !ges_op_has_flag(OP, GES_FLAG_NUMERIC)) {
            const double *first = ges_xyz_of(*left);
            const double *second = ges_xyz_of(*right);
            GIVE_SPATIAL(GES_HEADER(GES_FORM_VECTOR, ges_unit_in(left)),
                         first[0] - second[0], first[1] - second[1], first[2] - second[2]);
        }
        goto perform_binary;
    multiply:
        if (ges_is_plain_number(right)) {
            double factor = ges_number_as_real(right);
            if (ges_is_number(*left) && !ges_are_both_exact(left, right)) {
                GIVE(ges_of_number(ges_number_as_real(left) * factor, ges_unit_in(left)));
            }
            if (ges_form_of(*left) == GES_FORM_VECTOR && isfinite(factor) && !ges_op_has_flag(OP, GES_FLAG_NUMERIC)) {
                const double *xyz = ges_xyz_of(*left);
                GIVE_SPATIAL(left->header, xyz[0] * factor, xyz[1] * factor, xyz[2] * factor);
            }
        }
        if (step->node->cost == GES_CHOSEN_PRODUCT_COST && registers[OP->reads[0]].header == GES_FORM_LIST) {
            goto leave;
        }
        goto perform_binary;
    STEP(DIVIDE):
        right = RIGHT;
        goto divide;
    STEP(DIVIDE_K):
        right = CONSTANT;
    divide:
        if (ges_is_plain_number(LEFT) && ges_is_plain_number(right)) {
            GIVE(ges_of_number(ges_number_as_real(LEFT) / ges_number_as_real(right), GES_UNIT_NONE));
        }
        goto perform_binary;
    STEP(MODULO):
        if (GES_LIKELY(ges_are_integers(LEFT, RIGHT) && LEFT->as.integer >= 0 && RIGHT->as.integer > 0)) {
            GIVE_INTEGER((int64_t)((uint64_t)LEFT->as.integer % (uint64_t)RIGHT->as.integer));
        }
        goto operate;
    STEP(MINIMUM):
        if (ges_are_integers(LEFT, RIGHT)) {
            GIVE_INTEGER(LEFT->as.integer < RIGHT->as.integer ? LEFT->as.integer : RIGHT->as.integer);
        }
        goto operate;
    STEP(MAXIMUM):
        if (ges_are_integers(LEFT, RIGHT)) {
            GIVE_INTEGER(LEFT->as.integer > RIGHT->as.integer ? LEFT->as.integer : RIGHT->as.integer);
        }
        goto operate;
    STEP(CLAMP):
        right = &registers[OP->reads[2]];
        if (ges_are_integers(LEFT, RIGHT) && IS_INTEGER(right) && RIGHT->as.integer <= right->as.integer) {
            integer = LEFT->as.integer > RIGHT->as.integer ? LEFT->as.integer : RIGHT->as.integer;
            GIVE_INTEGER(integer < right->as.integer ? integer : right->as.integer);
        }
        goto operate;
    STEP(FLOOR):
        if (LEFT->header == GES_FORM_FLOAT && fabs(LEFT->as.real) < 0x1p62) {
            // A float is never whole here.
            GIVE_INTEGER((int64_t)LEFT->as.real - (LEFT->as.real < 0));
        }
        goto operate;
    STEP(DOT):
        if (LEFT->header == GES_FORM_VECTOR && RIGHT->header == GES_FORM_VECTOR) {
            const double *first = ges_xyz_of(*LEFT);
            const double *second = ges_xyz_of(*RIGHT);
            GIVE(ges_of_number(first[0] * second[0] + first[1] * second[1] + first[2] * second[2], GES_UNIT_NONE));
        }
        goto operate;
    STEP(MAKE_VECTOR): {
        const ges_value *x = &registers[OP->list[0]];
        const ges_value *y = &registers[OP->list[1]];
        const ges_value *z = &registers[OP->list[2]];
        if (ges_are_like_numbers(x, y) && ges_are_like_numbers(x, z)) {
            GIVE_SPATIAL(GES_HEADER(GES_FORM_VECTOR, ges_unit_in(x)),
                         ges_number_as_real(x), ges_number_as_real(y), ges_number_as_real(z));
        }
        goto perform;
    }

    STEP(MEMBER):
        if (GES_LIKELY(LEFT->header == step->constant.header)) {
            GIVE(ges_retain(ges_map_of(*LEFT)->values[step->constant.as.integer]));
        }
        GIVE_UNLESS_FAILED(ges_read_uncached_member(vm, step, *LEFT));
    STEP(MEMBER_BEGIN):
        if (GES_LIKELY(LEFT->header == step->constant.header) || ges_cache_member(step, *LEFT)) {
            right = &ges_map_of(*LEFT)->values[step->constant.as.integer];
            if (GES_LIKELY(IS_INTEGER(right))) {
                running = right->as.integer;
                GO_ON();
            }
        }
        goto unchain;
    STEP(INDEX):
        if (LEFT->header == GES_FORM_LIST && step->right < ges_list_of(*LEFT)->count) {
            GIVE(ges_retain(ges_list_of(*LEFT)->items[step->right]));
        }
        goto perform;
    STEP(PROPERTY):
        if (RIGHT->header == GES_FORM_LIST && IS_INTEGER(LEFT) &&
            (uint64_t)LEFT->as.integer - 1 < ges_list_of(*RIGHT)->count) {
            GIVE(ges_retain(ges_list_of(*RIGHT)->items[LEFT->as.integer - 1]));
        }
        goto operate;
    STEP(COUNT):
        if (LEFT->header == GES_FORM_LIST) {
            GIVE_INTEGER(ges_list_of(*LEFT)->count);
        }
        if (ges_is_string(*LEFT)) {
            GIVE_INTEGER(ges_string_of(*LEFT)->scalars);
        }
        goto operate;
    STEP(LIST_ADD):
        if (GES_LIKELY(LEFT->header == GES_FORM_LIST_BUILDER)) {
            const ges_list_builder *builder = LEFT->as.object;
            if (GES_LIKELY(builder->room != 0 && ges_list_of(builder->list)->count < builder->room)) {
                ges_list_put(ges_list_of(builder->list), ges_retain(*RIGHT));
                GO_ON();
            }
        }
        goto operate;
    STEP(MAKE_MAP):
        GIVE_UNLESS_FAILED(ges_perform_map(heap, OP, registers));
    STEP(EXTENSION):
        GIVE_UNLESS_FAILED(ges_perform_extension(vm, OP, registers));
    STEP(EMIT): {
        ges_message *message = ges_perform_message(heap, OP, registers);
        if (GES_UNLIKELY(message == NULL)) {
            goto failed;
        }
        vm->step = step;
        vm->emit(vm, message);
        GO_ON_UNLESS_FAILED();
    }
    STEP(SEND): {
        vm->step = step;
        bool accepted = ges_perform_send(vm, OP, registers);
        if (OP->writes) {
            ges_store(heap, REGISTER(step->out), ges_of_boolean(accepted));
        }
        GO_ON_UNLESS_FAILED();
    }

    STEP(OPERATE):
    operate: {
        const ges_op *op = OP;
        const ges_value operands[] = {*LEFT, *RIGHT, registers[op->reads[2]]};
        vm->step = step;
        ges_value result = step->with.operation(&vm->env, &op->instruction, operands, op->read_count);
        if (op->writes) {
            ges_store(heap, REGISTER(step->out), result);
        }
        GO_ON_UNLESS_FAILED();
    }
    perform_binary:
        // The op still names the register whose load was folded away.
        if (right == CONSTANT) {
            ges_store(heap, RIGHT, ges_retain(step->constant));
        }
        goto perform;
    STEP(PERFORM):
    perform:
        vm->step = step;
        (void)ges_perform(vm, OP, registers);
        GO_ON_UNLESS_FAILED();
    STEP(PERFORM_OR_JUMP):
    perform_or_jump:
        vm->step = step;
        if (ges_perform(vm, OP, registers) && !ges_failed(heap)) {
            JUMP(0);
        }
        GO_ON_UNLESS_FAILED();

    STEP(RETURN):
        if (GES_LIKELY(vm->depth == 0)) {
            vm->step = step;
            return (ges_fast_result){fuel + step->node->cost_after, true};
        }
        goto leave;
    STEP(EXIT):
        goto leave;
    }
    // clang-format on

spill_and_unchain:
    ges_store(heap, LEFT, ges_of_integer(running, GES_UNIT_NONE));
unchain:
    ges_unchain(step);
    DISPATCH();

leave:
    vm->step = NULL;
    vm->base = rebuild_frames(vm, step->node->site);
    vm->address = step->node->address;
    return (ges_fast_result){fuel + step->node->cost_after + step->node->cost, false};

out_of_fuel:
    vm->step = NULL;
    vm->address = step->resume;
    return (ges_fast_result){fuel + vm->handler->module->entries[step->resume].cost, false};

failed:
    vm->step = step;
    return (ges_fast_result){fuel + step->node->cost_after + (heap->failure.kind != GES_FAILURE_LIMIT), true};
}

void ges_thread_steps(ges_step *steps, size_t count) {
    (void)ges_run_fast(NULL, steps, (int64_t)count);
}
