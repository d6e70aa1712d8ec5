// Comparisons and searches whose answer never changes.
#include "analysis/analyzer.h"

static bool is_nothing(const ges_ast *node) {
    return node->kind == GES_AST_LITERAL && node->literal.kind == GES_LITERAL_NOTHING;
}

/// Gives `node` its verdict, and tells whether the comparison can hold for such kinds and units.
static bool can_hold(ges_analyzer *a, const ges_ast *node, ges_opcode_id op, const ges_inferred *left,
                     const ges_inferred *right) {
    const ges_inferred *operands[] = {left, right};
    const ges_probed *outcome = ges_probe(a, (ges_instruction){.opcode = op}, operands, 2, NULL);
    bool are_other_types = (left->kinds | right->kinds) == GES_IS_RECORD && left->name != NULL && right->name != NULL &&
                           left->name != right->name;
    if (outcome == NULL || (outcome->gives_true && !are_other_types) || !ges_fails_unless(a, node, false)) {
        return true;
    }
    ges_problem *problem =
        ges_fail(a, node, GES_CODE_ANALYSIS_CONSTANT_COMPARISON,
                 "Expected values that can be compared but found %.110s and %.110s, which %s.", ges_describe(a, left),
                 ges_describe(a, right), op == GES_OP_EQUAL ? "are never equal" : "have no order");
    for (const ges_ast *operand = node->first; operand != NULL; operand = operand->next) {
        ges_blame_caller(a, node, problem, operand, GES_BLAME_IF_ALONE);
    }
    return false;
}

void ges_check_order(ges_analyzer *a, const ges_ast *node, const ges_inferred *left, const ges_inferred *right) {
    left = ges_unless_empty(a, left);
    right = ges_unless_empty(a, right);
    if (left != &ges_no_value && right != &ges_no_value && can_hold(a, node, GES_OP_LESS_OR_EQUAL, left, right)) {
        ges_set_note_bit(node, GES_NOTE_PASSED);
    }
}

/// Whether a literal word is plainly not among those that the other side can be. A function may well handle more cases
/// than its callers bring, so it takes a near miss, or a tag that nothing makes.
static bool is_stray_word(ges_analyzer *a, const ges_ast *node, const ges_ast *word, const ges_ast *other_node,
                          const ges_inferred *other) {
    if (word->kind != GES_AST_LITERAL || word->literal.kind < GES_LITERAL_TEXT) {
        return false;
    }
    const ges_atom *name = word->literal.text;
    uint32_t kind = word->literal.kind == GES_LITERAL_TAG ? GES_IS_TAG : GES_IS_TEXT;
    if ((other->kinds & ~(uint32_t)other->any_word & kind) == 0 || ges_find_member(other, kind, name) != NULL) {
        return false;
    }
    const ges_word_use *use = kind == GES_IS_TAG ? ges_use_of(a, GES_WORDS_TAG, name) : NULL;
    bool is_unmade = use != NULL && use->made == 0 && !use->is_foreign && a->is_whole;
    const ges_atom *meant = ges_meant_member(a, other, kind, name, !is_unmade);
    if (kind == GES_IS_TAG ? !is_unmade || (meant == NULL && ges_stems_from_parameter(a, other_node)) : meant == NULL) {
        return false;
    }
    if (ges_fails_unless(a, node, false)) {
        ges_problem *problem = ges_fail(
            a, node, kind == GES_IS_TAG ? GES_CODE_ANALYSIS_UNKNOWN_TAG : GES_CODE_ANALYSIS_CONSTANT_COMPARISON,
            "Expected a %s that the value can be but found '%s" GES_NAME "'.", kind == GES_IS_TAG ? "tag" : "text",
            kind == GES_IS_TAG ? "#" : "", name->text);
        problem->span = word->span;
        ges_about(problem, GES_SYMBOL_UNKNOWN, name->text)->hint = meant;
    }
    return true;
}

void ges_check_equality(ges_analyzer *a, const ges_ast *node, const ges_ast *left_node, const ges_inferred *left,
                        const ges_ast *right_node, const ges_inferred *right) {
    if (left != &ges_no_value && right != &ges_no_value && can_hold(a, node, GES_OP_EQUAL, left, right) &&
        !is_stray_word(a, node, right_node, left_node, left) && !is_stray_word(a, node, left_node, right_node, right)) {
        ges_set_note_bit(node, GES_NOTE_PASSED);
    }
}

static void check_search(ges_analyzer *a, const ges_ast *node, const ges_ast *needle_node, const ges_inferred *needle,
                         const ges_ast *container_node, const ges_inferred *container) {
    if (container->kinds == GES_IS_LIST) {
        ges_check_equality(a, node, container_node, container->item, needle_node, needle);
        return;
    }
    // The script asks whether the key is there.
    if ((container->kinds & GES_IS_KEYED) != 0) {
        ges_doubt(a, container_node);
    }
    bool needs_word = (container->kinds & ~(uint32_t)(GES_IS_KEYED | GES_IS_WORD)) == 0;
    bool can_find = (container->kinds & GES_IS_ITERABLE) != 0 && (!needs_word || (needle->kinds & GES_IS_WORD) != 0);
    if (needle != &ges_no_value && container != &ges_no_value && ges_fails_unless(a, node, can_find)) {
        ges_fail(a, node, GES_CODE_ANALYSIS_CONSTANT_COMPARISON,
                 "Expected a collection that can hold %.110s but found %.110s.", ges_describe(a, needle),
                 ges_describe(a, container));
    }
}

void ges_check_comparison(ges_analyzer *a, const ges_ast *node, const ges_inferred *left, const ges_inferred *right) {
    if (node->op == GES_OP_CONTAINS) {
        if ((node->flags & GES_AST_REVERSED) != 0) {
            check_search(a, node, node->last, right, node->first, left);
        } else {
            check_search(a, node, node->first, left, node->last, right);
        }
    } else if (is_nothing(node->first) || is_nothing(node->last)) {
        if (ges_fails_unless(a, node, false)) {
            ges_fail(
                a, node, GES_CODE_ANALYSIS_CONSTANT_COMPARISON,
                "Expected 'is nothing' or 'is not nothing' but found a comparison with nothing, which is never true.");
        }
    } else if (node->op == GES_OP_EQUAL || node->op == GES_OP_NOT_EQUAL) {
        ges_check_equality(a, node, node->first, left, node->last, right);
    } else {
        ges_check_order(a, node, left, right);
    }
}
