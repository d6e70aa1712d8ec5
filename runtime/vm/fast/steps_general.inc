// Steps that run any op, and the endings that other steps share. Part of ges_run_fast.
// clang-format off
// GIVE comes here, after its store, with the object that was in the register.
release_replaced:
    if (GES_UNLIKELY(--replaced->references == 0)) {
    destroy_replaced:
        ges_object_destroy(HEAP, replaced);
    }
    GO_ON();
give_unless_failed:
    if (GES_UNLIKELY(ges_failed_or_overdrawn(HEAP))) {
        ges_store(HEAP, OUT, given);
        goto failed_or_overdrawn;
    }
    GIVE(given);

STEP(MOVE):
move:
    given = ges_copy_of(LEFT);
    *LEFT = GES_NOTHING;
    GIVE(given);
STEP(OPERATE):
operate: {
    const ges_op *op = OP;
    const ges_value operands[] = {ges_copy_of(LEFT), ges_copy_of(RIGHT), ges_copy_of(CELL(step->third))};
    vm->step = step;
    given = op->link.operation(&vm->env, &op->instruction, operands, op->read_count);
    goto give_if_written;
}
STEP(OPERATE_OR_JUMP):
    vm->step = step;
    given = OP->link.operation(&vm->env, &OP->instruction, LEFT, 1);
    if (GES_LIKELY(!ges_is_nothing(given))) {
        goto give_unless_failed;
    }
    ges_store(HEAP, OUT, given);
    integer = 0;
    goto take_edge_unless_failed;
STEP(CHANGE):
change:
    GIVE_UNLESS_FAILED(ges_perform_change(vm, OP, cells));
STEP(OPERATE_ON_MANY):
operate_on_many:
    vm->step = step;
    given = ges_perform_operation(vm, OP, cells);
give_if_written:
    if (GES_LIKELY(OP->writes)) {
        goto give_unless_failed;
    }
    GO_ON_UNLESS_FAILED();
perform_binary:
    if (right != CONSTANT && left != CONSTANT) {
        goto operate_on_many;
    }
    goto operate_with_constant;
operate_with_constant: STEP(OPERATE_K):
    *RIGHT = step->constant;
    goto operate_on_many;
STEP(PERFORM):
perform:
    vm->step = step;
    (void)ges_perform(vm, OP, cells);
    GO_ON_UNLESS_FAILED();
STEP(PERFORM_OR_JUMP):
perform_or_jump:
    vm->step = step;
    if (!ges_perform(vm, OP, cells)) {
        GO_ON_UNLESS_FAILED();
    }
    integer = 0;
    goto take_edge_unless_failed;
