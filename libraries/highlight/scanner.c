// Measures words and phrases, and joins neighbouring bytes of one scope into a span.
#include "scanner.h"

static bool is_blank(char byte) {
    return byte == ' ' || byte == '\t';
}

size_t ges_scan_while(const ges_scanner *s, size_t ahead, bool (*matches)(char)) {
    while (matches(ges_scan_peek(s, ahead))) {
        ahead++;
    }
    return ahead;
}

size_t ges_scan_word(const ges_scanner *s, size_t ahead) {
    return ges_scan_while(s, ahead, ges_scan_is_word_byte);
}

size_t ges_scan_blanks(const ges_scanner *s, size_t ahead) {
    return ges_scan_while(s, ahead, is_blank);
}

size_t ges_scan_literal(const ges_scanner *s, size_t ahead, const char *literal) {
    for (; *literal != '\0'; literal++, ahead++) {
        if (ges_scan_peek(s, ahead) != *literal) {
            return 0;
        }
    }
    return ahead;
}

static bool ends_choice(char byte) {
    return byte == '|' || byte == ' ' || byte == '\0';
}

/// Measures one of the choices before the next space, or returns 0.
static size_t scan_choices(const ges_scanner *s, size_t ahead, const char *choice) {
    for (;; choice++) {
        size_t end = ahead;
        for (; !ends_choice(*choice) && *choice == ges_scan_peek(s, end); choice++) {
            end++;
        }
        if (ends_choice(*choice) &&
            !(ges_scan_is_word_byte(choice[-1]) && ges_scan_is_word_byte(ges_scan_peek(s, end)))) {
            return end;
        }
        while (!ends_choice(*choice)) {
            choice++;
        }
        if (*choice != '|') {
            return 0;
        }
    }
}

size_t ges_scan_phrase(const ges_scanner *s, const char *phrase) {
    size_t end = scan_choices(s, 0, phrase);
    while (end != 0 && (phrase = strchr(phrase, ' ')) != NULL) {
        size_t next = ges_scan_blanks(s, end);
        end = next > end ? scan_choices(s, next, ++phrase) : 0;
    }
    return end;
}

bool ges_scan_rules(ges_scanner *s, const ges_phrase_rule *rules) {
    for (; rules->phrase != NULL; rules++) {
        if (ges_scan_accept(s, ges_scan_phrase(s, rules->phrase), rules->scope)) {
            return true;
        }
    }
    return false;
}

void ges_scan_flush(ges_scanner *s) {
    if (s->span.length > 0 && s->take != NULL && !s->stopped) {
        s->stopped = !s->take(s->user, &s->span);
    }
    s->span.length = 0;
}

static void add_scope(ges_highlight_span *span, const char *name) {
    if (name != NULL) {
        span->scopes[span->scope_count++] = name;
    }
}

void ges_scan_emit(ges_scanner *s, size_t length, const ges_scope *scope) {
    if (length == 0) {
        return;
    }
    ges_highlight_span span = {.struct_size = sizeof span, .kind = GES_SYNTAX_PLAIN, .start = s->at};
    add_scope(&span, (s->state & GES_SCAN_LISTING) != 0 ? "source.gesa" : "source.ges");
    add_scope(&span, s->embedding);
    if (scope != NULL) {
        span.kind = scope->kind;
        add_scope(&span, scope->outer != NULL ? scope->outer->name : NULL);
        add_scope(&span, scope->name);
    }
    if (s->span.length == 0 || memcmp(span.scopes, s->span.scopes, sizeof span.scopes) != 0) {
        ges_scan_flush(s);
        s->span = span;
    }
    s->span.length += length;
    s->at += length;
}
