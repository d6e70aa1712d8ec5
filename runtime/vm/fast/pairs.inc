// Which steps have copies in steps_paired.inc: a leader has one for each follower that lists it. Part of run.c.
// clang-format off
/// X(argument, kind, work), or X_ON(argument, kind, type, work) for a kind and its _ON variant.
#define GES_SUM_LEADERS(argument, X, X_ON)                                                            \
    X(argument, MEMBER_INTEGER, LEND_CACHED_INTEGER())                                                \
    X_ON(argument, INTEGER_ADD, integer, DO_INTEGER_ADD(SLOT(right)->integer))                        \
    X_ON(argument, INTEGER_ADD_K, integer, DO_INTEGER_ADD(step->constant.as.integer))                 \
    X_ON(argument, INTEGER_MODULO_K, integer, SURE(integer, ges_modulo_by_constant(step, integer)))
#define GES_INTEGER_LEADERS(argument, X, X_ON)                                                        \
    GES_SUM_LEADERS(argument, X, X_ON)                                                                \
    X(argument, UNBOX_INTEGER, LEND_INTEGER(LEFT))                                                    \
    X(argument, ITEM_INTEGER, FIND_ITEM(SLOT(right)->integer); LEND_INTEGER(left))                    \
    X_ON(argument, INTEGER_MULTIPLY, integer, DO_INTEGER_MULTIPLY(SLOT(right)->integer))              \
    X_ON(argument, INTEGER_MULTIPLY_K, integer, DO_INTEGER_MULTIPLY(step->constant.as.integer))
#define GES_REAL_LEADERS(argument, X, X_ON)                                                           \
    X_ON(argument, REAL_ADD, real, DO_REAL_ADD(SLOT(right)->real))                                    \
    X_ON(argument, REAL_SUBTRACT, real, DO_REAL_SUBTRACT(SLOT(right)->real))                          \
    X_ON(argument, REAL_MULTIPLY, real, DO_REAL_MULTIPLY(SLOT(right)->real))                          \
    X_ON(argument, REAL_MULTIPLY_K, real, DO_REAL_MULTIPLY(step->constant.as.real))                   \
    X_ON(argument, REAL_MULTIPLY_FRACTION, real, SURE(real, real * step->constant.as.real))

/// X(kind, its leaders)
#define GES_FOLLOWERS(X)                                                                              \
    X(INTEGER_ADD_ON, GES_INTEGER_LEADERS) X(INTEGER_ADD_K_ON, GES_INTEGER_LEADERS)                   \
    X(INTEGER_MODULO_K_ON, GES_SUM_LEADERS) X(INTEGER_EQUAL_K_ON, GES_SUM_LEADERS)                    \
    X(INTEGER_GREATER_K_ON, GES_SUM_LEADERS) X(BOX_INTEGER, GES_SUM_LEADERS)                          \
    X(JUMP_TO_COUNT, GES_SUM_LEADERS) X(JUMP_TO_ITEM, GES_SUM_LEADERS)                                \
    X(REAL_ADD_ON, GES_REAL_LEADERS) X(REAL_SUBTRACT_ON, GES_REAL_LEADERS)                            \
    X(REAL_MULTIPLY_ON, GES_REAL_LEADERS)

#define GES_LEADERS(X, X_ON) GES_INTEGER_LEADERS(0, X, X_ON) GES_REAL_LEADERS(0, X, X_ON)

// Leaders and followers are numbered from 1, as the rows and columns of a table.
#define GES_ROW(unused, kind, work) GES_LEADER_##kind,
#define GES_ROWS(unused, kind, type, work) GES_ROW(0, kind, 0) GES_ROW(0, kind##_ON, 0)
#define GES_COLUMN(kind, leaders) GES_FOLLOWER_##kind,
enum { GES_NO_LEADER, GES_LEADERS(GES_ROW, GES_ROWS) GES_LEADER_COUNT };
enum { GES_NO_FOLLOWER, GES_FOLLOWERS(GES_COLUMN) GES_FOLLOWER_COUNT };
#undef GES_ROW
#undef GES_COLUMN

#define GES_ROW(unused, kind, work) [GES_STEP_##kind] = GES_LEADER_##kind,
#define GES_COLUMN(kind, leaders) [GES_STEP_##kind] = GES_FOLLOWER_##kind,
static const uint8_t GES_AS_LEADER[GES_STEP_KIND_COUNT] = {GES_LEADERS(GES_ROW, GES_ROWS)};
static const uint8_t GES_AS_FOLLOWER[GES_STEP_KIND_COUNT] = {GES_FOLLOWERS(GES_COLUMN)};
#undef GES_ROW
#undef GES_ROWS
#undef GES_COLUMN
// clang-format on
