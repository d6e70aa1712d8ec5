// Lays out a routine's steps, and joins them by their edges.
#include "vm/fast/translator.h"
#include "vm/perform.h"

/// While selecting, an edge's `distance` is the index of the node that it leads to.
typedef struct selection {
    ges_translator *translator;
    ges_step *steps;
    size_t count;
    size_t capacity;
    const ges_node *node; ///< The lasting copy of the current node, made on first need.
} selection;

static ges_edge edge_to(ges_landing landing) {
    return (ges_edge){(int32_t)landing.node, landing.refund};
}

bool ges_plan_test(const ges_translator *translator, size_t index, ges_step *step) {
    const ges_draft *draft = &translator->drafts[index];
    if (!ges_test_step(draft, step)) {
        return false;
    }
    bool needs_store = false;
    bool decided = false;
    for (int outcome = 0; outcome < 2; outcome++) {
        const ges_op *op = &draft->node.op;
        const ges_assumption known[] = {{op->out, outcome != step->is_inverted, false}, {op->reads[0], outcome, true}};
        bool knows_operand = step->kind == GES_STEP_TEST_TRUTH && op->reads[0] != op->out;
        ges_landing landing = ges_follow_edge(translator, index, index + 1, known, knows_operand ? 2 : 1);
        step->with.edges[outcome] = edge_to(landing);
        needs_store |= landing.needs_store;
        decided |= landing.decided;
    }
    step->out = needs_store ? step->out : GES_NO_OUTPUT;
    return decided;
}

size_t ges_find_accumulation(const ges_translator *translator, size_t index) {
    const ges_op *branch = &translator->drafts[index].node.op;
    if (branch->action != GES_ACTION_BRANCH || branch->instruction.opcode != GES_OP_JUMP_IF_TRUE || branch->jump <= 0) {
        return 0;
    }
    size_t target = index + (size_t)branch->jump;
    const ges_op *add = &translator->drafts[target].node.op;
    bool accumulates = ges_is_operation(add, GES_OP_ADD) && translator->drafts[target].folded < 0 &&
                       add->out == add->reads[0] && add->reads[1] != add->out && add->reads[1] != branch->reads[0];
    return accumulates ? target : 0;
}

static const uint16_t *keep_list(ges_arena *arena, const uint16_t *list, size_t count) {
    uint16_t *kept = count != 0 ? GES_ARENA_NEW(arena, uint16_t, count) : NULL;
    return kept != NULL ? memcpy(kept, list, count * sizeof *list) : NULL;
}

/// Drafts are scratch, so a node that a step may fall back on is copied into the module.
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

static void add_step(selection *state, size_t index, ges_step step) {
    ges_translator *translator = state->translator;
    GES_ASSERT(step.kind <= UINT8_MAX);
    step.plain = (uint8_t)step.kind;
    if (state->node == NULL && (ges_traits_of(&step) & GES_IS_SURE) == 0) {
        state->node = keep_node(&translator->module->arena, &translator->drafts[index].node);
    }
    if (GES_ARENA_RESERVE(&translator->scratch, state->steps, state->capacity, state->count + 1)) {
        step.node = state->node;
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

/// Its edge leads past the addition, and gets back what the jump to that skips too.
static void add_accumulation(selection *state, size_t index, size_t addition) {
    const ges_draft *drafts = state->translator->drafts;
    const ges_node *add = &drafts[addition].node;
    ges_step step = {.kind = GES_STEP_ACCUMULATE,
                     .left = ges_offset_of(drafts[index].node.op.reads[0]),
                     .right = ges_offset_of(add->op.out),
                     .out = ges_offset_of(add->op.reads[1])};
    step.with.edges[0] = edge_to(ges_follow_edge(state->translator, addition, addition + 1, NULL, 0));
    step.with.edges[0].refund += (int32_t)(drafts[index].node.cost_after - add->cost_after - add->cost);
    add_step(state, index, step);
}

/// Puts the steps that may decide a jump quickly before the one that can decide it for any value.
static void add_jump(selection *state, size_t index) {
    const ges_translator *translator = state->translator;
    const ges_op *op = &translator->drafts[index].node.op;
    size_t target = index + (size_t)op->jump;
    ges_step step = ges_step_with_operands(&translator->drafts[index]);
    size_t addition = ges_find_accumulation(translator, index);
    if (addition != 0) {
        add_accumulation(state, index, addition);
    }
    if (op->action == GES_ACTION_BRANCH && op->instruction.opcode != GES_OP_JUMP_IF_NOTHING) {
        ges_step test = {.kind = GES_STEP_TEST_TRUTH, .left = step.left, .out = GES_NO_OUTPUT};
        for (int outcome = 0; outcome < 2; outcome++) {
            bool taken = ges_branch_is_taken(op->instruction.opcode, ges_of_boolean(outcome));
            ges_assumption condition = {op->reads[0], outcome, true};
            test.with.edges[outcome] =
                edge_to(ges_follow_edge(translator, index, taken ? target : index + 1, &condition, 1));
        }
        add_step(state, index, test);
    }
    step.kind = (uint16_t)jump_kind(op);
    step.with.edges[0] = edge_to(ges_follow_edge(translator, index, target, NULL, 0));
    add_step(state, index, step);
}

static void add_node(selection *state, size_t index) {
    const ges_draft *draft = &state->translator->drafts[index];
    ges_step test;
    if (ges_op_may_jump(&draft->node.op)) {
        add_jump(state, index);
    } else if (draft->node.op.action != GES_ACTION_NOP) {
        if (ges_plan_test(state->translator, index, &test)) {
            add_step(state, index, test);
        }
        add_step(state, index, ges_plain_step(draft));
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
            add_step(state, index, (ges_step){.kind = GES_STEP_NOP});
        }
        last_entry = draft->is_entry ? state->count : last_entry;
        draft->step = (uint32_t)state->count;
        add_node(state, index);
    }
}

/// Turns edges from nodes into distances, now that the steps have their places, and publishes the entries.
static void join(const selection *state, ges_step *steps) {
    const ges_translator *translator = state->translator;
    for (size_t index = 0; index < state->count; index++) {
        ges_step *step = &steps[index];
        for (unsigned edge = 0; edge < ges_edge_count(step); edge++) {
            const ges_step *target = &steps[translator->drafts[step->with.edges[edge].distance].step];
            step->with.edges[edge].distance = (int32_t)((const char *)target - (const char *)step);
            if (step->kind == GES_STEP_JUMP && target->kind == GES_STEP_NEXT) {
                step->kind = step->plain = GES_STEP_JUMP_TO_NEXT;
            }
        }
    }
    for (size_t index = 0; index < translator->count; index++) {
        const ges_draft *draft = &translator->drafts[index];
#if GES_HAS_CHAINS
        if (draft->node.is_head) {
            ges_start_chain(&steps[draft->step], draft->types);
        }
#endif
        if (draft->is_entry) {
            steps[draft->step].resume = draft->node.address;
            translator->module->entries[draft->node.address] =
                (ges_fast_entry){&steps[draft->step], draft->node.cost_after + draft->node.cost};
        }
    }
    ges_verify_steps(translator, steps, state->count);
    ges_thread_steps(steps, state->count);
}

bool ges_select_steps(ges_translator *translator) {
    selection state = {.translator = translator};
#if GES_HAS_CHAINS
    ges_form_chains(translator);
    ges_verify_drafts(translator);
#endif
    lay_out(&state);
    ges_step *steps = GES_ARENA_NEW(&translator->module->arena, ges_step, state.count);
    if (translator->scratch.failed || translator->module->arena.failed || state.steps == NULL) {
        return false;
    }
    join(&state, memcpy(steps, state.steps, state.count * sizeof *steps));
    return true;
}
