// Runs the parts of the analysis in order, and puts their warnings in the order of the source.
#include "analysis/analysis.h"

#include <string.h>

#include "analysis/index.h"
#include "base/diagnostic.h"
#include "base/names.h"
#include "base/sort.h"

#define SILENCER "ges-ignore"
#define CODE_PREFIX "analysis."

enum {
    MOST_SEARCHES = 50,
    LEAST_TYPE_BYTES = 1024 * 1024,
    TYPE_BYTES_PER_SOURCE_BYTE = 16
};

/// Of two warnings at one place, that with a suggestion comes first.
static bool precedes(const void *left, const void *right) {
    const ges_problem *first = left;
    const ges_problem *second = right;
    if (ges_span_position(first->span) != ges_span_position(second->span)) {
        return ges_span_position(first->span) < ges_span_position(second->span);
    }
    if (strcmp(first->code, second->code) != 0) {
        return strcmp(first->code, second->code) < 0;
    }
    return (first->hint != NULL) != (second->hint != NULL) ? first->hint != NULL : first->number < second->number;
}

/// Whether a comment is `// ges-ignore`, alone or with a list of codes that has this one. A reason may follow those.
static bool names_code(ges_text comment, const char *code) {
    ges_text rest = ges_text_trim((ges_text){comment.data + 2, comment.length - 2});
    if (rest.length < strlen(SILENCER) || memcmp(rest.data, SILENCER, strlen(SILENCER)) != 0) {
        return false;
    }
    bool lists_codes = false;
    for (size_t at = strlen(SILENCER), end = at; at < rest.length; at = ++end) {
        while (end < rest.length && (ges_is_alphanumeric(rest.data[end]) || rest.data[end] == '.')) {
            end++;
        }
        ges_text word = {rest.data + at, end - at};
        word.length -= word.length != 0 && word.data[word.length - 1] == '.';
        if (ges_text_is(word, code)) {
            return true;
        }
        lists_codes |= word.length > strlen(CODE_PREFIX) && memcmp(word.data, CODE_PREFIX, strlen(CODE_PREFIX)) == 0;
    }
    return !lists_codes;
}

/// The comments of one source, and the text that the next of them speaks of: its line, or if it stands alone the next.
typedef struct comment_cursor {
    uint32_t source;
    uint32_t next;
    uint32_t start[2];
    uint32_t end[2];
    ges_text text[2];
} comment_cursor;

static void take_comment(const ges_unit_source *source, comment_cursor *cursor) {
    ges_source_span comment = source->comments[cursor->next++];
    uint32_t start = comment.start;
    uint32_t end = comment.end;
    bool stands_alone = true;
    for (; start > 0 && !ges_is_line_break(source->text[start - 1]); start--) {
        stands_alone &= source->text[start - 1] == ' ' || source->text[start - 1] == '\t';
    }
    while (stands_alone && end < source->length && ges_is_line_break(source->text[end])) {
        end++;
    }
    while (stands_alone && end < source->length && !ges_is_line_break(source->text[end])) {
        end++;
    }
    cursor->start[0] = cursor->start[1];
    cursor->end[0] = cursor->end[1];
    cursor->text[0] = cursor->text[1];
    cursor->start[1] = start;
    cursor->end[1] = end;
    size_t length = comment.end - comment.start;
    cursor->text[1] = (ges_text){source->text + comment.start, length < GES_LONGEST_QUOTE ? length : GES_LONGEST_QUOTE};
}

/// Warnings come in order, so the cursor only moves on. It holds the two comments that can speak of a line.
static bool is_silenced(const ges_compilation *c, comment_cursor *cursor, const ges_problem *warning) {
    const ges_unit_source *source = &c->sources[warning->span.source];
    uint32_t at = warning->span.start;
    if (cursor->source != warning->span.source) {
        *cursor = (comment_cursor){.source = warning->span.source};
    }
    while (cursor->next < source->comment_count && source->comments[cursor->next].start < at) {
        take_comment(source, cursor);
    }
    if (cursor->next < source->comment_count && cursor->start[1] <= at) {
        take_comment(source, cursor);
    }
    for (size_t i = 0; i < GES_COUNT_OF(cursor->text); i++) {
        if (cursor->start[i] <= at && at < cursor->end[i] && names_code(cursor->text[i], warning->code)) {
            return true;
        }
    }
    return false;
}

static ges_problem_list settle_warnings(ges_analyzer *a) {
    ges_problem_list list = {NULL, NULL};
    for (size_t i = 0; i < a->warnings.count; i++) {
        ((ges_problem *)a->warnings.items[i])->number = (uint32_t)i;
    }
    ges_sort_pointers(a->warnings.items, a->warnings.count, precedes);
    comment_cursor cursor = {.source = 0};
    ges_problem before = {.code = ""};
    for (size_t i = 0, count = 0; i < a->warnings.count && count < GES_MAX_COMPILE_DIAGNOSTICS; i++) {
        ges_problem *warning = a->warnings.items[i];
        bool repeats = warning->span.source == before.span.source && warning->span.start == before.span.start &&
                       strcmp(warning->code, before.code) == 0;
        before = *warning;
        if (repeats || is_silenced(a->c, &cursor, warning)) {
            continue;
        }
        // An editor replaces the span with the suggestion.
        if (warning->hint != NULL) {
            warning->span = ges_word_span(a, warning->span, ges_atom_of_string(a->c, warning->symbol));
        }
        ges_problems_join(&list, &(ges_problem_list){warning, warning});
        count++;
    }
    return list;
}

ges_problem_list ges_run_analysis(ges_compilation *c, uint32_t own_sources, bool is_whole, ges_name_index *index) {
    ges_analyzer a = {.c = c,
                      .own_sources = own_sources,
                      .is_whole = is_whole,
                      .is_indexing = index != NULL,
                      .searches_left = MOST_SEARCHES,
                      .type_bytes_left = LEAST_TYPE_BYTES};
    for (uint32_t i = 0; i < own_sources; i++) {
        a.type_bytes_left += (size_t)c->sources[i].length * TYPE_BYTES_PER_SOURCE_BYTE;
    }
    c->out_of_memory |= ges_heap_create(c->allocator, &a.heap) != GES_OK;
    static void (*const parts[])(ges_analyzer *) = {ges_index_catalog,   ges_survey,         ges_visit_all,
                                                    ges_report_failures, ges_check_messages, ges_check_exchanges,
                                                    ges_check_words};
    for (size_t i = 0; i < GES_COUNT_OF(parts) && !c->out_of_memory; i++) {
        parts[i](&a);
    }
    ges_problem_list warnings = c->out_of_memory ? (ges_problem_list){NULL, NULL} : settle_warnings(&a);
    if (index != NULL && !c->out_of_memory) {
        a.muted++;
        ges_index_names_in(&a, index);
    }
    ges_heap_release(a.heap);
    return warnings;
}
