// Writing spans for a terminal.
#include <stdio.h>
#include <string.h>

#include "ges/highlight.h"

enum {
    BLACK = 30,
    GREEN = 32,
    YELLOW = 33,
    BLUE = 34,
    MAGENTA = 35,
    CYAN = 36,
    WHITE = 37,
    TERMINAL_DEFAULT = 39,
    BRIGHT = 60
};

typedef struct painter {
    ges_text text;
    ges_ansi_style style;
    ges_write_fn write;
    void *user;
    size_t at;
    ges_ansi_color color;
    ges_status status;
} painter;

ges_ansi_color ges_ansi_default_color(ges_syntax_kind kind) {
    switch (kind) {
    case GES_SYNTAX_KEYWORD: return MAGENTA;
    case GES_SYNTAX_BUILTIN: return BRIGHT + MAGENTA;
    case GES_SYNTAX_MESSAGE:
    case GES_SYNTAX_LABEL: return YELLOW;
    case GES_SYNTAX_FUNCTION: return BRIGHT + YELLOW;
    case GES_SYNTAX_TAG:
    case GES_SYNTAX_REGISTER: return CYAN;
    case GES_SYNTAX_TYPE:
    case GES_SYNTAX_MODULE: return BRIGHT + CYAN;
    case GES_SYNTAX_NUMBER: return BLUE;
    case GES_SYNTAX_CONSTANT: return BRIGHT + BLUE;
    case GES_SYNTAX_STRING: return GREEN;
    case GES_SYNTAX_COMMENT: return BRIGHT + BLACK;
    default: return GES_ANSI_NO_COLOR;
    }
}

static bool is_color(ges_ansi_color color) {
    return color == GES_ANSI_NO_COLOR || color == TERMINAL_DEFAULT || (color >= BLACK && color <= WHITE) ||
           (color >= BRIGHT + BLACK && color <= BRIGHT + WHITE);
}

/// The size of the character at `at`, or 0 if there is no valid one.
static size_t decode(ges_text text, size_t at, uint32_t *scalar) {
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    uint32_t lead = (unsigned char)text.data[at];
    *scalar = lead;
    if (lead < 0xC0 || lead >= 0xF8) {
        return lead < 0x80 ? 1 : 0;
    }
    size_t size = 2 + (size_t)(lead >= 0xE0) + (size_t)(lead >= 0xF0);
    *scalar = lead & (0x7FU >> size);
    for (size_t i = 1; i < size; i++) {
        if (at + i == text.length || ((unsigned char)text.data[at + i] & 0xC0) != 0x80) {
            return 0;
        }
        *scalar = *scalar << 6 | ((unsigned char)text.data[at + i] & 0x3FU);
    }
    bool is_surrogate = *scalar >= 0xD800 && *scalar <= 0xDFFF;
    return *scalar >= smallest[size] && *scalar <= 0x10FFFF && !is_surrogate ? size : 0;
}

static bool splits_character(ges_text text, size_t at) {
    uint32_t scalar = 0;
    for (size_t back = 1; back < 4 && back <= at; back++) {
        if (decode(text, at - back, &scalar) > back) {
            return true;
        }
    }
    return false;
}

static void put(painter *p, const char *bytes, size_t length) {
    if (length > 0 && p->status == GES_OK && !p->write(p->user, bytes, length)) {
        p->status = GES_ERROR_WRITE;
    }
}

static void set_color(painter *p, ges_ansi_color color) {
    char sequence[16];
    if (color != p->color) {
        put(p, sequence, (size_t)snprintf(sequence, sizeof sequence, "\x1B[%dm", (int)color));
        p->color = color;
    }
}

/// Writes the text up to `end` as it is.
static void copy_to(painter *p, size_t end) {
    if (end > p->at) {
        put(p, p->text.data + p->at, end - p->at);
        p->at = end;
    }
}

/// Whether a scalar could drive a terminal, reorder or break the text around it, or hide in it. The runtime's
/// diagnostics escape the same ones, and a test compares the two.
static bool is_unsafe_to_display(uint32_t scalar) {
    bool is_control = scalar < 0x20 || (scalar >= 0x7F && scalar <= 0x9F);
    bool sets_direction = scalar == 0x061C || scalar == 0x200E || scalar == 0x200F ||
                          (scalar >= 0x202A && scalar <= 0x202E) || (scalar >= 0x2066 && scalar <= 0x2069);
    return is_control || sets_direction || scalar == 0x2028 || scalar == 0x2029 || scalar == 0x200B || scalar == 0xFEFF;
}

static bool is_shown_as_it_is(ges_text text, size_t at, uint32_t scalar) {
    if (scalar == '\r') {
        return at + 1 < text.length && text.data[at + 1] == '\n';
    }
    return scalar == '\t' || scalar == '\n' || !is_unsafe_to_display(scalar);
}

static void put_stand_in(painter *p, size_t size, uint32_t scalar) {
    char spelling[16] = "\n";
    if (size == 0) {
        snprintf(spelling, sizeof spelling, "\\x%02X", (unsigned)(unsigned char)p->text.data[p->at]);
    } else if (scalar != '\r') {
        snprintf(spelling, sizeof spelling, "\\u{%X}", (unsigned)scalar);
    }
    put(p, spelling, strlen(spelling));
}

static void paint_to(painter *p, size_t end, ges_ansi_color color) {
    if (end > p->at) {
        set_color(p, color);
    }
    for (size_t at = p->at; at < end && !p->style.verbatim && p->status == GES_OK;) {
        uint32_t scalar = 0;
        size_t size = decode(p->text, at, &scalar);
        size_t next = at + (size > 0 ? size : 1);
        if (size == 0 || !is_shown_as_it_is(p->text, at, scalar)) {
            copy_to(p, at);
            put_stand_in(p, size, scalar);
            p->at = next;
        }
        at = next;
    }
    copy_to(p, end);
}

static bool paint_span(void *user, const ges_highlight_span *span) {
    painter *p = user;
    ges_ansi_color color =
        p->style.color != NULL ? p->style.color(p->style.user, span) : ges_ansi_default_color(span->kind);
    if (!is_color(color)) {
        set_color(p, GES_ANSI_NO_COLOR);
        p->status = GES_ERROR_ARGUMENT;
        return false;
    }
    paint_to(p, span->start, GES_ANSI_NO_COLOR);
    paint_to(p, span->start + span->length, color);
    return p->status == GES_OK;
}

static bool start(painter *p, ges_text text, const ges_ansi_style *style, ges_write_fn write, void *user) {
    *p = (painter){.text = text, .write = write, .user = user};
    if (style != NULL && style->struct_size >= sizeof *style) {
        p->style = *style;
    } else if (style != NULL) {
        return false;
    }
    return write != NULL && (text.data != NULL || text.length == 0);
}

static ges_status finish(painter *p) {
    paint_to(p, p->text.length, GES_ANSI_NO_COLOR);
    set_color(p, GES_ANSI_NO_COLOR);
    return p->status;
}

static const ges_highlight_span *span_at(const ges_highlight_span *spans, size_t index) {
    return (const void *)((const char *)spans + index * spans->struct_size);
}

static bool are_valid(ges_text text, const ges_highlight_span *spans, size_t count) {
    if (count > 0 && (spans == NULL || spans->struct_size < sizeof *spans)) {
        return false;
    }
    size_t end = 0;
    for (size_t index = 0; index < count; index++) {
        const ges_highlight_span *span = span_at(spans, index);
        if (span->start < end || span->start > text.length || span->length == 0 ||
            span->length > text.length - span->start) {
            return false;
        }
        end = span->start + span->length;
        if (splits_character(text, span->start) || splits_character(text, end)) {
            return false;
        }
    }
    return true;
}

ges_status ges_write_ansi(ges_text text, const ges_highlight_span *spans, size_t count, const ges_ansi_style *style,
                          ges_write_fn write, void *user) {
    painter p;
    if (!start(&p, text, style, write, user) || !are_valid(text, spans, count)) {
        return GES_ERROR_ARGUMENT;
    }
    for (size_t index = 0; index < count && p.status == GES_OK; index++) {
        paint_span(&p, span_at(spans, index));
    }
    return finish(&p);
}

ges_status ges_highlight_ansi(const ges_highlighter *highlighter, ges_text text, const ges_ansi_style *style,
                              ges_write_fn write, void *user) {
    painter p;
    if (!start(&p, text, style, write, user)) {
        return GES_ERROR_ARGUMENT;
    }
    ges_status status = ges_highlight(highlighter, text, paint_span, &p, NULL);
    return status == GES_OK || status == GES_ERROR_WRITE ? finish(&p) : status;
}
