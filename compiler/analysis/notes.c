// The analysis' memory: one table for all that it looks up, the notes on nodes, and their verdicts.
#include "analysis/analyzer.h"

enum {
    FIRST_TABLE_CAPACITY = 256,
    LONGEST_ALIAS_CHAIN = 8
};

/// Addresses decide the entries' order, so nothing walks over them.
typedef struct ges_table_entry {
    const void *table;
    uintptr_t key;
    void *value;
} ges_table_entry;

void ges_push(ges_analyzer *a, ges_pointers *list, const void *item) {
    if (GES_MAKE_ROOM(a->c, list->items, list->capacity, list->count)) {
        list->items[list->count++] = (void *)item;
    }
}

static ges_table_entry *find_entry(const ges_analyzer *a, const void *table, uintptr_t key) {
    const uint64_t odd = UINT64_C(0x9E3779B97F4A7C15);
    for (size_t i = (size_t)((((uint64_t)(uintptr_t)table * odd + key) * odd) >> 36);; i++) {
        ges_table_entry *entry = &a->table[i & (a->table_capacity - 1)];
        if (entry->table == NULL || (entry->table == table && entry->key == key)) {
            return entry;
        }
    }
}

void *ges_lookup(const ges_analyzer *a, const void *table, uintptr_t key) {
    return a->table != NULL ? find_entry(a, table, key)->value : NULL;
}

static bool grow_table(ges_analyzer *a) {
    const ges_table_entry *old = a->table;
    size_t old_capacity = a->table_capacity;
    size_t capacity = old == NULL ? FIRST_TABLE_CAPACITY : 4 * old_capacity;
    ges_table_entry *table = ges_compilation_allocate(a->c, capacity, sizeof *table);
    if (table == NULL) {
        return false;
    }
    a->table = table;
    a->table_capacity = capacity;
    for (size_t i = 0; i < old_capacity; i++) {
        if (old[i].table != NULL) {
            *find_entry(a, old[i].table, old[i].key) = old[i];
        }
    }
    return true;
}

void **ges_analyzer_slot(ges_analyzer *a, const void *table, uintptr_t key) {
    if (3 * a->table_count >= 2 * a->table_capacity && !grow_table(a)) {
        a->spare_slot = NULL;
        return &a->spare_slot;
    }
    ges_table_entry *entry = find_entry(a, table, key);
    a->table_count += entry->table == NULL;
    entry->table = table;
    entry->key = key;
    return &entry->value;
}

void ges_set_note_bit(const ges_ast *node, uint32_t bit) {
    ((ges_ast *)node)->note |= bit;
}

ges_note *ges_note_of(ges_analyzer *a, const ges_ast *node) {
    if (node->note >> GES_NOTE_SHIFT == 0) {
        ges_note *note = GES_NEW(a, ges_note);
        ges_push(a, &a->notes, note);
        if (a->c->out_of_memory) {
            a->spare_note = (ges_note){.node = node};
            return &a->spare_note;
        }
        note->node = node;
        ges_set_note_bit(node, (uint32_t)a->notes.count << GES_NOTE_SHIFT);
    }
    return a->notes.items[(node->note >> GES_NOTE_SHIFT) - 1];
}

const ges_ast *ges_verdict_on(ges_analyzer *a, const ges_ast *user, const ges_ast *part) {
    ges_ast *verdict = ges_lookup(a, user, (uintptr_t)part);
    if (verdict == NULL) {
        verdict = GES_NEW(a, ges_ast);
        if (verdict == NULL) {
            return part;
        }
        verdict->span = ges_labelled_span(part);
        *ges_analyzer_slot(a, user, (uintptr_t)part) = verdict;
    }
    return verdict;
}

ges_problem *ges_warn(ges_analyzer *a, const char *code, ges_source_span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ges_problem *problem = ges_new_problem(a->c, code, span, format, arguments);
    va_end(arguments);
    ges_push(a, &a->warnings, problem);
    return problem;
}

bool ges_fails_unless(ges_analyzer *a, const ges_ast *node, bool passes) {
    ges_set_note_bit(node, passes && a->muted == 0 ? GES_NOTE_PASSED : 0);
    return !passes && a->muted == 0;
}

ges_problem *ges_fail(ges_analyzer *a, const ges_ast *node, const char *code, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    ges_problem *problem = ges_new_problem(a->c, code, node->span, format, arguments);
    va_end(arguments);
    ges_note *note = ges_note_of(a, node);
    note->failure = note->failure != NULL ? note->failure : problem;
    return problem;
}

bool ges_stems_from_parameter(ges_analyzer *a, const ges_ast *node) {
    for (int aliases = 0; node != NULL && aliases < LONGEST_ALIAS_CHAIN;) {
        switch (node->kind) {
        case GES_AST_MEMBER:
        case GES_AST_INDEX:
        case GES_AST_LET: node = node->first; break;
        case GES_AST_NAME:
            node = node->target;
            aliases++;
            break;
        default: return node->note >> GES_NOTE_SHIFT != 0 && ges_note_of(a, node)->is_parameter;
        }
    }
    return false;
}

void ges_blame_caller(ges_analyzer *a, const ges_ast *node, const ges_problem *failure, const ges_ast *operand,
                      ges_blame blame) {
    // Behind a condition, the script may be telling its callers apart.
    blame = blame == GES_BLAME_IF_ODD && a->guards != 0 ? GES_BLAME_IF_ALONE : blame;
    bool is_whole_parameter = operand->kind != GES_AST_MEMBER && operand->kind != GES_AST_INDEX;
    if (blame > a->visit->blame && is_whole_parameter && ges_stems_from_parameter(a, operand)) {
        a->visit->flaw = node;
        a->visit->failure = failure;
        a->visit->blame = blame;
    }
}

static bool is_callers_fault(ges_analyzer *a, const ges_visit *visit) {
    if (visit->blame == GES_BLAME_NONE || visit->blame == GES_BLAME_ARGUMENT) {
        return visit->blame == GES_BLAME_ARGUMENT;
    }
    if ((visit->flaw->note & GES_NOTE_PASSED) != 0) {
        return visit->blame != GES_BLAME_IF_ALONE;
    }
    return visit->blame != GES_BLAME_IF_UNIQUE && !ges_note_of(a, visit->routine)->has_other_callers;
}

static void judge_call(ges_analyzer *a, const ges_ast *site, const ges_visit *visit) {
    if (ges_fails_unless(a, site, !is_callers_fault(a, visit))) {
        const ges_atom *name = visit->routine->name;
        ges_about(ges_fail(a, site, GES_CODE_ANALYSIS_WRONG_ARGUMENT,
                           "Expected arguments that '" GES_NAME
                           "' can use but found these, with which it fails: %.220s",
                           name->text, visit->failure->message),
                  GES_SYMBOL_UNKNOWN, name->text);
        ges_note_of(a, visit->flaw)->is_blamed_on_callers |= visit->blame == GES_BLAME_ARGUMENT;
    }
}

void ges_report_failures(ges_analyzer *a) {
    for (size_t i = 0; i + 1 < a->calls.count; i += 2) {
        judge_call(a, a->calls.items[i], a->calls.items[i + 1]);
    }
    for (size_t i = 0; i < a->notes.count && !a->c->out_of_memory; i++) {
        const ges_note *note = a->notes.items[i];
        if (note->failure != NULL && (note->node->note & GES_NOTE_PASSED) == 0 && !note->is_blamed_on_callers) {
            ges_push(a, &a->warnings, note->failure);
        }
    }
}
