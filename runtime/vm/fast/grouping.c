// Finds the formulas in each block that can run as chains. See step.h.
#include "vm/fast/translator.h"

#if GES_HAS_CHAINS

/// Consecutive nodes of which only the last has a result that others may read.
typedef struct formula {
    size_t head;
    size_t last;
    unsigned types; ///< A bit for each ges_chain_type that all its steps have.
    unsigned length;
    unsigned held; ///< The most values that it holds at once.
} formula;

/// The latest formulas, which follow each other with nothing in between.
typedef struct grouping {
    ges_translator *translator;
    formula open[GES_MOST_HELD + 1];
    unsigned count;
} grouping;

static unsigned types_at(const ges_draft *draft, ges_step_kind plain, ges_chain_place place, bool takes_held) {
    bool of_integers = (draft->folded < 0 || draft->constant.header == GES_FORM_INTEGER) &&
                       ges_link_kind(plain, GES_CHAIN_OF_INTEGERS, place, takes_held) != GES_STEP_NOP;
    return (unsigned)of_integers << GES_CHAIN_OF_INTEGERS |
           (unsigned)(ges_link_kind(plain, GES_CHAIN_OF_REALS, place, takes_held) != GES_STEP_NOP)
               << GES_CHAIN_OF_REALS;
}

/// Which operand of a node can be a value that the node is the last to read, or -1.
static int operand_taking(const ges_translator *translator, size_t reader, uint16_t reg) {
    const ges_draft *draft = &translator->drafts[reader];
    const ges_op *op = &draft->node.op;
    bool is_binary = op->read_count == 2;
    int operand = op->reads[0] == reg ? 0 : is_binary && op->reads[1] == reg && ges_may_swap(op) ? 1 : -1;
    // The register of a folded constant may be the one that the step before wrote, and no longer holds that value.
    bool is_sole = operand != draft->folded && !(is_binary && op->reads[0] == op->reads[1]);
    return is_sole && ges_is_last_use(translator, reader, reg) ? operand : -1;
}

static uint16_t result_of(const grouping *state, const formula *source) {
    return state->translator->drafts[source->last].node.op.out;
}

static bool touches(const grouping *state, const formula *within, uint16_t reg) {
    for (size_t index = within->head; index <= within->last; index++) {
        const ges_op *op = &state->translator->drafts[index].node.op;
        if ((op->writes && op->out == reg) || (op->read_count > 0 && op->reads[0] == reg) ||
            (op->read_count > 1 && op->reads[1] == reg)) {
            return true;
        }
    }
    return false;
}

/// Makes a formula's result flow on into the steps after it.
static void leave_open(const grouping *state, const formula *source) {
    ges_node *last = &state->translator->drafts[source->last].node;
    last->place = source->length == 1 ? GES_CHAIN_BEGIN : GES_CHAIN_CONTINUE;
}

/// Joins the last two formulas, if the node that has just ended the second reads the first one's result too.
static void try_holding(grouping *state, size_t reader, size_t previous, ges_step_kind plain) {
    ges_draft *draft = &state->translator->drafts[reader];
    formula *right = &state->open[state->count - 1];
    GES_ASSERT(state->count > 1);
    formula *left = right - 1;
    unsigned types = left->types & right->types & types_at(draft, plain, GES_CHAIN_END, true);
    uint16_t reg = result_of(state, left);
    if (types == 0 || right->held == GES_MOST_HELD || left->length + right->length > GES_LONGEST_CHAIN ||
        operand_taking(state->translator, reader, reg) != 0 ||
        touches(state, &(formula){.head = right->head, .last = previous}, reg)) {
        return;
    }
    leave_open(state, left);
    state->translator->drafts[right->head].node.is_head = false;
    draft->node.takes_held = true;
    *left = (formula){left->head, reader, types, left->length + right->length,
                      left->held > right->held ? left->held : right->held + 1};
    state->count--;
}

/// The kind of step with which a node would take over a result, or NOP. Leaves `swapped` set for that.
static ges_step_kind kind_taking(const ges_translator *translator, size_t reader, uint16_t reg) {
    ges_draft *draft = &translator->drafts[reader];
    size_t addition = ges_find_accumulation(translator, reader);
    if (addition != 0) {
        bool is_term = translator->drafts[addition].node.op.reads[1] == reg;
        return is_term && ges_is_last_use(translator, addition, reg) ? GES_STEP_ACCUMULATE : GES_STEP_NOP;
    }
    int operand = ges_formula_kind(draft) != GES_STEP_NOP ? operand_taking(translator, reader, reg) : -1;
    ges_step test;
    if (operand < 0 || (ges_is_comparison(&draft->node.op) && !ges_plan_test(translator, reader, &test))) {
        return GES_STEP_NOP;
    }
    draft->swapped = operand == 1;
    return ges_formula_kind(draft);
}

/// Makes a node the new end of the latest formula, if it alone reads that result and they share a type of chain.
static bool try_extending(grouping *state, size_t reader) {
    ges_draft *drafts = state->translator->drafts;
    ges_draft *draft = &drafts[reader];
    formula *latest = &state->open[state->count - 1];
    bool was_swapped = draft->swapped;
    ges_step_kind plain = kind_taking(state->translator, reader, result_of(state, latest));
    unsigned types = latest->types & types_at(draft, plain, GES_CHAIN_END, false);
    if (types == 0 || latest->length == GES_LONGEST_CHAIN) {
        draft->swapped = was_swapped;
        return false;
    }
    size_t previous = latest->last;
    leave_open(state, latest);
    draft->node.place = GES_CHAIN_END;
    *latest = (formula){latest->head, reader, types, latest->length + 1, latest->held};
    if (state->count > 1 && draft->swapped && draft->folded < 0) {
        try_holding(state, reader, previous, plain);
    }
    latest = &state->open[state->count - 1];
    drafts[latest->head].node.is_head = true;
    drafts[latest->head].types = (uint8_t)latest->types;
    if (types_at(draft, plain, GES_CHAIN_CONTINUE, false) == 0) {
        state->count = 0;
    }
    return true;
}

static void begin(grouping *state, size_t index) {
    const ges_draft *draft = &state->translator->drafts[index];
    unsigned types = types_at(draft, ges_formula_kind(draft), GES_CHAIN_BEGIN, false);
    if (types == 0) {
        state->count = 0;
        return;
    }
    if (state->count == GES_COUNT_OF(state->open)) {
        memmove(state->open, state->open + 1, --state->count * sizeof *state->open);
    }
    state->open[state->count++] = (formula){index, index, types, 1, 0};
}

void ges_form_chains(ges_translator *translator) {
    grouping state = {.translator = translator};
    for (size_t index = 0; index < translator->count; index++) {
        const ges_draft *draft = &translator->drafts[index];
        state.count = draft->starts_block ? 0 : state.count;
        if (draft->node.op.action != GES_ACTION_NOP && (state.count == 0 || !try_extending(&state, index))) {
            begin(&state, index);
        }
    }
}

#endif
