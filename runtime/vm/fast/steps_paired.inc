// Copies of the commonest typed steps that go straight on to a certain kind of step. The last part of ges_run_fast.
//
// These steps take less time than the indirect jump after them. A copy is only another `code` for its kind, which
// ges_thread_steps picks by the kind of the next step.
// clang-format off
#undef GO_TO_STEP
#define GO_TO_STEP() goto onward

#define PAIR(follower, leader, work)                                                                                   \
    leader##_then_##follower: {                                                                                        \
        __label__ onward;                                                                                              \
        work;                                                                                                          \
    onward:                                                                                                            \
        goto STEP(follower);                                                                                           \
    }
#define PAIR_ON(follower, leader, type, work)                                                                          \
    leader##_then_##follower:                                                                                          \
        type = SLOT(left)->type;                                                                                       \
    PAIR(follower, leader##_ON, work)
#define GES_FOLLOWER(follower, leaders) leaders(follower, PAIR, PAIR_ON)
GES_FOLLOWERS(GES_FOLLOWER)
#undef GES_FOLLOWER
