// Which registers hold a value that may still be read.
#include "vm/fast/translator.h"

extern inline bool ges_is_live_after(const ges_translator *translator, size_t node, unsigned reg);

/// Compiled code settles in about as many rounds as its loops are deep, which the language keeps to 32.
enum {
    MOST_ROUNDS = 48,
    MOST_WORDS = GES_MOST_TRANSLATED_REGISTERS / 64 + 1
};

static void add(uint64_t *set, unsigned reg) {
    set[reg / 64] |= UINT64_C(1) << (reg % 64);
}

/// Returns whether the register was in the set.
static bool take_out(uint64_t *set, unsigned reg) {
    uint64_t bit = set[reg / 64] & UINT64_C(1) << (reg % 64);
    set[reg / 64] ^= bit;
    return bit != 0;
}

/// Turns the registers live after a node into those live before it.
static void step_back(const ges_draft *draft, uint64_t *set) {
    const ges_op *op = &draft->node.op;
    bool result_is_read = op->writes && take_out(set, op->out);
    // A move that nobody reads will be pruned, so it must not keep its source alive.
    if (!result_is_read && (op->action == GES_ACTION_MOVE || op->action == GES_ACTION_PREDICATE)) {
        return;
    }
    for (unsigned index = 0; index < op->output_count; index++) {
        (void)take_out(set, op->outputs[index]);
    }
    for (int index = 0; index < op->read_count; index++) {
        if (index != draft->folded) {
            add(set, op->reads[index]);
        }
    }
    for (unsigned index = 0; index < op->list_count; index++) {
        add(set, op->list[index]);
    }
    for (unsigned index = 0; index < op->tag_count; index++) {
        add(set, op->tags[index]);
    }
}

/// Returns whether the head of a loop changed, which calls for another round.
static bool sweep(ges_translator *translator) {
    size_t words = translator->words;
    GES_ASSERT(words <= MOST_WORDS);
    bool changed = false;
    uint64_t set[MOST_WORDS] = {0};
    for (size_t index = translator->count; index-- > 0;) {
        const ges_draft *draft = &translator->drafts[index];
        const ges_op *op = &draft->node.op;
        uint64_t *before = translator->live + index * words;
        const uint64_t *next = ges_op_falls_through(op) ? before + words : NULL;
        const uint64_t *target = ges_op_may_jump(op) ? before + (ptrdiff_t)op->jump * (ptrdiff_t)words : NULL;
        for (size_t word = 0; word < words; word++) {
            set[word] = (next != NULL ? next[word] : 0) | (target != NULL ? target[word] : 0);
        }
        step_back(draft, set);
        for (size_t word = 0; word < words; word++) {
            changed |= draft->is_entry && before[word] != set[word];
            before[word] = set[word];
        }
    }
    return changed;
}

bool ges_find_liveness(ges_translator *translator) {
    translator->live = GES_ARENA_NEW(&translator->scratch, uint64_t, (translator->count + 1) * translator->words);
    if (translator->live == NULL) {
        return false;
    }
    for (int round = 0; sweep(translator); round++) {
        if (round == MOST_ROUNDS) {
            return false;
        }
    }
    for (size_t index = 0; index < translator->count; index++) {
        ges_op *op = &translator->drafts[index].node.op;
        op->takes_first = op->read_count != 0 && ges_is_last_use(translator, index, op->reads[0]);
    }
    return true;
}
