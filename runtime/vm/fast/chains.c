#include "vm/fast/chains.h"

/// The kinds of one operation, by type and by place from BEGIN on. NOP marks those that it lacks.
typedef struct family {
    uint8_t plain;
    uint8_t chained[2][3];
} family;

// clang-format off
#define PLACES(name) {GES_STEP_##name##_BEGIN, GES_STEP_##name##_CONTINUE, GES_STEP_##name##_END}
#define EITHER(name) {GES_STEP_##name, {PLACES(name), PLACES(name##_REAL)}}
#define REAL(name) {GES_STEP_##name, {{0}, PLACES(name##_REAL)}}
#define ORDER(name) {GES_STEP_##name, {{0, 0, GES_STEP_##name##_END}, {0, 0, GES_STEP_##name##_REAL_END}}}

static const family FAMILIES[] = {
    EITHER(ADD), EITHER(ADD_K), EITHER(SUBTRACT), EITHER(SUBTRACT_K), EITHER(MULTIPLY), EITHER(MULTIPLY_K),
    EITHER(SUBTRACT_FROM), EITHER(SUBTRACT_FROM_K),
    {GES_STEP_MODULO_K, {PLACES(MODULO_K), {0}}},
    {GES_STEP_QUOTIENT_K, {PLACES(QUOTIENT_K), {0}}},
    REAL(DIVIDE), REAL(DIVIDE_K), REAL(DIVIDE_INTO), REAL(DIVIDE_INTO_K),
    {GES_STEP_MEMBER, {{GES_STEP_MEMBER_BEGIN}, {GES_STEP_MEMBER_REAL_BEGIN}}},
    ORDER(TEST_LESS), ORDER(TEST_LESS_K), ORDER(TEST_GREATER), ORDER(TEST_GREATER_K),
    {GES_STEP_TEST_EQUAL, {{0, 0, GES_STEP_TEST_EQUAL_END}, {0}}},
    {GES_STEP_TEST_EQUAL_K, {{0, 0, GES_STEP_TEST_EQUAL_K_END}, {0}}},
};
// clang-format on

ges_step_kind ges_chained_kind(ges_step_kind plain, ges_chain_type type, ges_chain_place place) {
    if (place == GES_CHAIN_OUTSIDE) {
        return plain;
    }
    for (size_t index = 0; index < GES_COUNT_OF(FAMILIES); index++) {
        if (FAMILIES[index].plain == plain) {
            return (ges_step_kind)FAMILIES[index].chained[type][place - GES_CHAIN_BEGIN];
        }
    }
    return GES_STEP_NOP;
}

typedef struct role {
    ges_step_kind plain;
    ges_chain_place place;
} role;

static role role_of(const ges_step *step) {
    for (size_t index = 0; index < GES_COUNT_OF(FAMILIES); index++) {
        const family *kinds = &FAMILIES[index];
        for (int place = 0; place < 3; place++) {
            if (kinds->chained[0][place] == step->kind || kinds->chained[1][place] == step->kind) {
                return (role){(ges_step_kind)kinds->plain, (ges_chain_place)(GES_CHAIN_BEGIN + place)};
            }
        }
    }
    return (role){(ges_step_kind)step->kind, GES_CHAIN_OUTSIDE};
}

static ges_step *chain_around(ges_step *step, size_t *count) {
    while (role_of(step).place != GES_CHAIN_BEGIN) {
        step--;
    }
    *count = 2;
    while (role_of(&step[*count - 1]).place != GES_CHAIN_END) {
        ++*count;
    }
    return step;
}

static ges_step_kind real_kind(const ges_step *step) {
    role current = role_of(step);
    return ges_chained_kind(current.plain, GES_CHAIN_OF_REALS, current.place);
}

bool ges_make_chain_real(ges_step *step) {
    size_t count;
    ges_step *chain = chain_around(step, &count);
    for (size_t index = 0; index < count; index++) {
        if (real_kind(&chain[index]) == GES_STEP_NOP) {
            return false;
        }
    }
    for (size_t index = 0; index < count; index++) {
        chain[index].kind = (uint8_t)real_kind(&chain[index]);
    }
    ges_thread_steps(chain, count);
    return true;
}

void ges_unchain(ges_step *step) {
    size_t count;
    ges_step *chain = chain_around(step, &count);
    for (size_t index = 0; index < count; index++) {
        chain[index].kind = (uint8_t)role_of(&chain[index]).plain;
    }
    ges_thread_steps(chain, count);
}
