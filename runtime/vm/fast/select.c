// Lays out a routine's steps, and joins them by their edges.
#include "vm/fast/kinds.h"
#include "vm/perform.h"

/// While selecting, an edge's `distance` is the index of the node that it leads to.
typedef struct selection {
    ges_translator *translator;
    ges_step *steps;
    size_t count;
    size_t capacity;
    uint8_t *edge_counts;
    size_t edge_capacity;
    const ges_node *node; ///< The lasting copy of the current node, made on first need.
} selection;

static const ges_assumption NO_ASSUMPTION = {-1, false, false};

static ges_edge edge_to(ges_landing landing) {
    return (ges_edge){(int32_t)landing.node, landing.refund};
}

/// Gives a test its edges. False if neither outcome decides a jump, so that the test would gain nothing.
static bool plan_test(const ges_translator *translator, size_t index, ges_step *step) {
    const ges_draft *draft = &translator->drafts[index];
    if (!ges_test_step(draft, step)) {
        return false;
    }
    bool needs_store = false;
    bool decided = false;
    for (int outcome = 0; outcome < 2; outcome++) {
        ges_assumption result = {draft->node.op.out, outcome != (step->detail & 1), false};
        ges_landing landing = ges_follow_edge(translator, index, index + 1, result);
        step->with.edges[outcome] = edge_to(landing);
        needs_store |= landing.needs_store;
        decided |= landing.decided;
    }
    step->out = needs_store ? step->out : GES_NO_OUTPUT;
    return decided;
}

/// Whether the node `reader` can take `reg` from the step before it, and is the last to read it.
static bool takes_over(const ges_translator *translator, size_t reader, uint16_t reg) {
    const ges_draft *draft = &translator->drafts[reader];
    const ges_op *op = &draft->node.op;
    ges_step test;
    bool can_follow = ges_is_comparison(op) ? plan_test(translator, reader, &test) : op->action != GES_ACTION_MEMBER;
    // The register of a folded constant may be the one that the step before wrote, and no longer holds that value.
    int index = op->reads[0] == reg ? 0 : op->reads[1] == reg && ges_may_swap(op) ? 1 : draft->folded;
    return can_follow && op->reads[0] != op->reads[1] && index != draft->folded &&
           ges_is_last_use(translator, reader, reg);
}

static void form_chains(ges_translator *translator) {
    for (size_t index = 0; index < translator->count; index++) {
        ges_draft *draft = &translator->drafts[index];
        unsigned types = draft->place == GES_CHAIN_END ? draft->types : ges_chain_types(draft);
        size_t next = types != 0 && !ges_is_comparison(&draft->node.op) ? ges_next_in_block(translator, index) : 0;
        ges_draft *reader = &translator->drafts[next];
        types &= next != 0 ? ges_chain_types(reader) : 0;
        if (types != 0 && takes_over(translator, next, draft->node.op.out)) {
            draft->place = draft->place == GES_CHAIN_END ? GES_CHAIN_CONTINUE : GES_CHAIN_BEGIN;
            reader->place = GES_CHAIN_END;
            reader->types = (uint8_t)types;
            reader->swapped = reader->node.op.reads[1] == draft->node.op.out;
        }
    }
    // Only a chain's last step knows what all of them can do.
    uint8_t types = 0;
    for (size_t index = translator->count; index-- > 0;) {
        ges_draft *draft = &translator->drafts[index];
        types = draft->place == GES_CHAIN_END ? draft->types : types;
        draft->types = types;
    }
}

static const uint16_t *keep_list(ges_arena *arena, const uint16_t *list, size_t count) {
    uint16_t *kept = count != 0 ? GES_ARENA_NEW(arena, uint16_t, count) : NULL;
    return kept != NULL ? memcpy(kept, list, count * sizeof *list) : NULL;
}

static const ges_node *keep_node(ges_arena *arena, const ges_node *node) {
    ges_node *kept = GES_ARENA_NEW(arena, ges_node, 1);
    if (kept != NULL) {
        *kept = *node;
        kept->op.list = keep_list(arena, node->op.list, node->op.list_count);
        kept->op.tags = keep_list(arena, node->op.tags, node->op.tag_count);
        kept->op.outputs = keep_list(arena, node->op.outputs, node->op.output_count);
    }
    return kept;
}

static void add_step(selection *state, size_t index, ges_step step, uint8_t edge_count) {
    ges_translator *translator = state->translator;
    // Steps that cannot fail or fall back never look at their node.
    bool needs_node = step.kind != GES_STEP_JUMP && (step.kind < GES_STEP_LOAD || step.kind > GES_STEP_MOVE);
    if (state->node == NULL && needs_node) {
        state->node = keep_node(&translator->module->arena, &translator->drafts[index].node);
    }
    if (GES_ARENA_RESERVE(&translator->scratch, state->steps, state->capacity, state->count + 1) &&
        GES_ARENA_RESERVE(&translator->scratch, state->edge_counts, state->edge_capacity, state->count + 1)) {
        step.node = state->node;
        state->edge_counts[state->count] = edge_count;
        state->steps[state->count++] = step;
    }
}

static ges_step_kind jump_kind(const ges_op *op) {
    switch (op->action) {
    case GES_ACTION_JUMP: return GES_STEP_JUMP;
    case GES_ACTION_NEXT: return GES_STEP_NEXT;
    case GES_ACTION_BRANCH:
        return op->instruction.opcode == GES_OP_JUMP_IF_NOTHING ? GES_STEP_JUMP_IF_NOTHING : GES_STEP_PERFORM_OR_JUMP;
    case GES_ACTION_OPERATE_OR_JUMP:
        return op->instruction.unit_and_flags == GES_ITERATOR_NORMAL ? GES_STEP_ITERATE : GES_STEP_PERFORM_OR_JUMP;
    default: return GES_STEP_PERFORM_OR_JUMP;
    }
}

static void add_jump(selection *state, size_t index) {
    const ges_translator *translator = state->translator;
    const ges_op *op = &translator->drafts[index].node.op;
    size_t target = index + (size_t)op->jump;
    ges_step step = ges_step_with_operands(&translator->drafts[index]);
    if (op->action == GES_ACTION_BRANCH && op->instruction.opcode != GES_OP_JUMP_IF_NOTHING) {
        ges_step test = {.kind = GES_STEP_TEST_TRUTH, .left = step.left, .out = GES_NO_OUTPUT};
        for (int outcome = 0; outcome < 2; outcome++) {
            bool taken = ges_branch_is_taken(op->instruction.opcode, ges_of_boolean(outcome));
            ges_assumption condition = {op->reads[0], outcome, true};
            test.with.edges[outcome] =
                edge_to(ges_follow_edge(translator, index, taken ? target : index + 1, condition));
        }
        add_step(state, index, test, 2);
    }
    step.kind = (uint8_t)jump_kind(op);
    step.with.edges[0] = edge_to(ges_follow_edge(translator, index, target, NO_ASSUMPTION));
    add_step(state, index, step, 1);
}

static void add_node(selection *state, size_t index) {
    const ges_draft *draft = &state->translator->drafts[index];
    ges_step test;
    if (ges_op_may_jump(&draft->node.op)) {
        add_jump(state, index);
    } else if (draft->node.op.action != GES_ACTION_NOP) {
        if (plan_test(state->translator, index, &test)) {
            add_step(state, index, test, 2);
        }
        add_step(state, index, ges_plain_step(draft), 0);
    }
}

static void lay_out(selection *state) {
    ges_translator *translator = state->translator;
    size_t last_entry = SIZE_MAX;
    for (size_t index = 0; index < translator->count; index++) {
        ges_draft *draft = &translator->drafts[index];
        state->node = NULL;
        // A step can remember only one address to resume at.
        if (draft->is_entry && last_entry == state->count) {
            add_step(state, index, (ges_step){.kind = GES_STEP_NOP}, 0);
        }
        last_entry = draft->is_entry ? state->count : last_entry;
        draft->step = (uint32_t)state->count;
        add_node(state, index);
    }
}

static void join(const selection *state, ges_step *steps) {
    const ges_translator *translator = state->translator;
    for (size_t index = 0; index < state->count; index++) {
        ges_step *step = &steps[index];
        for (unsigned edge = 0; edge < state->edge_counts[index]; edge++) {
            const ges_step *target = &steps[translator->drafts[step->with.edges[edge].distance].step];
            step->with.edges[edge].distance = (int32_t)((const char *)target - (const char *)step);
            if (step->kind == GES_STEP_JUMP && target->kind == GES_STEP_NEXT) {
                step->kind = GES_STEP_JUMP_TO_NEXT;
            }
        }
    }
    for (size_t index = 0; index < translator->count; index++) {
        const ges_draft *draft = &translator->drafts[index];
        if (draft->is_entry) {
            steps[draft->step].resume = draft->node.address;
            translator->module->entries[draft->node.address] =
                (ges_fast_entry){&steps[draft->step], draft->node.cost_after + draft->node.cost};
        }
    }
    ges_thread_steps(steps, state->count);
}

bool ges_select_steps(ges_translator *translator) {
    selection state = {.translator = translator};
    form_chains(translator);
    lay_out(&state);
    ges_step *steps = GES_ARENA_NEW(&translator->module->arena, ges_step, state.count);
    if (translator->scratch.failed || translator->module->arena.failed || state.steps == NULL) {
        return false;
    }
    join(&state, memcpy(steps, state.steps, state.count * sizeof *steps));
    return true;
}
