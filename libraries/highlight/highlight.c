// Documents, lines and the states between them.
#include "scanner.h"

enum {
    DEFAULT_MAX_LENGTH = 262144
};

const char *ges_syntax_kind_name(ges_syntax_kind kind) {
    static const char *const names[] = {"Plain",    "Keyword",  "Builtin", "Identifier", "Message", "Type",
                                        "Tag",      "Constant", "Number",  "String",     "Comment", "Symbol",
                                        "Function", "Module",   "Label",   "Register"};
    return kind >= GES_SYNTAX_PLAIN && kind <= GES_SYNTAX_REGISTER ? names[kind] : NULL;
}

ges_highlight_state ges_highlight_initial_state(ges_syntax_language language) {
    return (ges_highlight_state){language == GES_LANGUAGE_GESA ? GES_SCAN_LISTING : 0};
}

bool ges_highlight_state_equal(ges_highlight_state left, ges_highlight_state right) {
    return left.bits == right.bits;
}

static bool is_language(ges_syntax_language language) {
    return language == GES_LANGUAGE_GES || language == GES_LANGUAGE_GESA;
}

void ges_highlighter_init(ges_highlighter *highlighter, size_t struct_size) {
    ges_highlighter defaults = {(uint32_t)struct_size, GES_LANGUAGE_GES, DEFAULT_MAX_LENGTH};
    if (highlighter != NULL) {
        memset(highlighter, 0, struct_size);
        memcpy(highlighter, &defaults, struct_size < sizeof defaults ? struct_size : sizeof defaults);
    }
}

static ges_status check_input(const ges_highlighter *highlighter, ges_text text) {
    if (highlighter == NULL || highlighter->struct_size < sizeof *highlighter || !is_language(highlighter->language) ||
        highlighter->max_length == 0 || (text.data == NULL && text.length > 0)) {
        return GES_ERROR_ARGUMENT;
    }
    return text.length > highlighter->max_length ? GES_ERROR_LIMIT : GES_OK;
}

/// Where the line that starts at `at` ends, before its line ending.
static size_t content_end(ges_text text, size_t at) {
    while (at < text.length && text.data[at] != '\n' && text.data[at] != '\r') {
        at++;
    }
    return at;
}

static size_t ending_length(ges_text text, size_t at) {
    if (text.length - at >= 2 && text.data[at] == '\r' && text.data[at + 1] == '\n') {
        return 2;
    }
    return at < text.length ? 1 : 0;
}

static ges_status scan(ges_text text, ges_span_fn take, void *user, ges_highlight_state start,
                       ges_highlight_state *end) {
    ges_scanner s = {.text = text.data, .state = (uint32_t)start.bits, .take = take, .user = user};
    while (s.at < text.length) {
        s.end = content_end(text, s.at);
        const ges_scope *open = (s.state & GES_SCAN_LISTING) != 0 ? ges_scan_listing(&s) : ges_scan_script(&s);
        ges_scan_emit(&s, ending_length(text, s.end), open);
        ges_scan_flush(&s);
        if (s.stopped) {
            return GES_ERROR_WRITE;
        }
    }
    if (end != NULL) {
        end->bits = s.state;
    }
    return GES_OK;
}

ges_status ges_highlight(const ges_highlighter *highlighter, ges_text text, ges_span_fn take, void *user,
                         ges_highlight_state *end) {
    ges_status status = check_input(highlighter, text);
    return status == GES_OK ? scan(text, take, user, ges_highlight_initial_state(highlighter->language), end) : status;
}

ges_status ges_highlight_line(const ges_highlighter *highlighter, ges_text line, ges_span_fn take, void *user,
                              ges_highlight_state *state) {
    ges_status status = check_input(highlighter, line);
    if (status != GES_OK) {
        return status;
    }
    size_t end = content_end(line, 0);
    if (end + ending_length(line, end) != line.length || state == NULL || state->bits > GES_SCAN_ALL ||
        (state->bits & GES_SCAN_LISTING) != ges_highlight_initial_state(highlighter->language).bits) {
        return GES_ERROR_ARGUMENT;
    }
    return scan(line, take, user, *state, state);
}
