// Misspelt tags, timers, keys of the state and type names. Nothing declares the first three, so a word is suspect if
// the program has it once and has a near twin.
#include "analysis/analyzer.h"

const ges_word_use *ges_use_of(const ges_analyzer *a, ges_word_class class, const ges_atom *word) {
    return ges_lookup(a, &a->memos.uses[class], (uintptr_t)word);
}

void ges_note_word(ges_analyzer *a, ges_word_class class, const ges_atom *word, const ges_ast *node, bool is_tested) {
    ges_word_use *use = ges_lookup(a, &a->memos.uses[class], (uintptr_t)word);
    if (use == NULL) {
        use = GES_NEW(a, ges_word_use);
        if (use == NULL) {
            return;
        }
        use->first = node;
        *ges_analyzer_slot(a, &a->memos.uses[class], (uintptr_t)word) = use;
        ges_push(a, &a->words[class].words, word);
    }
    use->is_foreign |= node == NULL || node->span.source >= a->own_sources;
    *(is_tested ? &use->tested : &use->made) += 1;
}

static void check_lone_word(ges_analyzer *a, ges_word_class class, const ges_atom *word) {
    static const struct {
        const char *code;
        const char *expected;
    } classes[] = {[GES_WORDS_TAG] = {GES_CODE_ANALYSIS_UNKNOWN_TAG, "a tag"},
                   [GES_WORDS_TIMER] = {GES_CODE_ANALYSIS_UNKNOWN_TIMER, "a timer's name"},
                   [GES_WORDS_STATE_KEY] = {GES_CODE_ANALYSIS_UNKNOWN_KEY, "a key"}};
    const ges_word_use *use = ges_use_of(a, class, word);
    if (use == NULL || use->is_foreign || use->made + use->tested != 1) {
        return;
    }
    const ges_atom *meant = ges_meant_word(a, &a->words[class], word);
    const ges_word_use *twin = meant != NULL ? ges_use_of(a, class, meant) : NULL;
    if (twin == NULL) {
        return;
    }
    // Two words that are each made once, or each tested once, are two cases. So may be `bow` and `blow`, unless the
    // twin lacks just what this word is.
    bool completes_twin = use->made != 0 ? twin->made == 0 : twin->tested == 0;
    bool is_short = word->length != meant->length && word->length + meant->length <= 7;
    if (completes_twin || (!is_short && (twin->is_foreign || twin->made + twin->tested > 1))) {
        ges_problem *problem = ges_warn(a, classes[class].code, use->first->span,
                                        "Expected %s that is used elsewhere too but found '%s" GES_NAME "'.",
                                        classes[class].expected, class == GES_WORDS_TAG ? "#" : "", word->text);
        ges_about(problem, GES_SYMBOL_UNKNOWN, word->text)->hint = meant;
    }
}

static void check_cancel(ges_analyzer *a, const ges_ast *name) {
    const ges_atom *word = name->literal.text;
    const ges_word_use *use = ges_use_of(a, GES_WORDS_TIMER, word);
    if (use != NULL && use->made == 0) {
        ges_problem *problem =
            ges_warn(a, GES_CODE_ANALYSIS_UNKNOWN_TIMER, name->span,
                     "Expected the name of a timer that this program starts but found '" GES_NAME "'.", word->text);
        ges_about(problem, GES_SYMBOL_UNKNOWN, word->text)->hint = ges_nearest_in(a, &a->words[GES_WORDS_TIMER], word);
    }
}

/// The built-in type that other languages call by a name.
static const ges_atom *translated(ges_analyzer *a, const ges_atom *name) {
    static const char *const names[][2] = {{"String", "Text"},  {"Int", "Number"}, {"Double", "Number"},
                                           {"Bool", "Boolean"}, {"Array", "List"}, {"Dictionary", "Map"}};
    for (size_t i = 0; i < GES_COUNT_OF(names); i++) {
        if (ges_atom_is(name, names[i][0])) {
            return ges_atom_of_string(a->c, names[i][1]);
        }
    }
    return NULL;
}

static void check_type_name(ges_analyzer *a, const ges_ast *node) {
    const ges_atom *name = node->type.name;
    if (ges_knows(a, &a->type_names, name) || name->doubtful || ges_atom_is(name, "Integer") ||
        ges_atom_is(name, "Float")) {
        return;
    }
    const ges_atom *meant = translated(a, name);
    meant = meant != NULL ? meant : (a->knows_types ? ges_nearest_in : ges_meant_word)(a, &a->type_names, name);
    // A record can have any name, such as a document's schema, so a test for one is no mistake in itself.
    if (meant != NULL || (a->knows_types && node->kind != GES_AST_TYPE_TEST)) {
        ges_source_span span = node->span;
        span.start = node->first != NULL ? node->first->span.end : span.start;
        ges_problem *problem =
            ges_warn(a, GES_CODE_ANALYSIS_UNKNOWN_TYPE, ges_word_span(a, span, name),
                     "Expected a built-in type, a record or an external type but found ':" GES_NAME "'.", name->text);
        ges_about(problem, GES_SYMBOL_TYPE, name->text)->hint = meant;
    }
}

void ges_check_words(ges_analyzer *a) {
    for (size_t i = 0; i < a->cancels.count && a->is_whole && !a->computes_timer_names; i++) {
        check_cancel(a, a->cancels.items[i]);
    }
    for (ges_word_class class = GES_WORDS_TAG; class < GES_WORD_CLASS_COUNT; class ++) {
        for (size_t i = 0; i < a->words[class].words.count; i++) {
            check_lone_word(a, class, a->words[class].words.items[i]);
        }
    }
    for (int form = GES_TYPE_FORM_NOTHING; form < GES_TYPE_FORM_RECORD && a->type_uses.count != 0; form++) {
        ges_learn(a, &a->type_names, ges_atom_of_string(a->c, ges_built_in_type_name((ges_type_form)form)));
    }
    for (size_t i = 0; i < a->type_uses.count; i++) {
        check_type_name(a, a->type_uses.items[i]);
    }
}
