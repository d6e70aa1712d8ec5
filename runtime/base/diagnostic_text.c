// Diagnostics laid out for people. Nothing that came from a script or a file is written without escaping.
#include <stdio.h>
#include <string.h>

#include "base/diagnostic.h"
#include "base/diagnostic_json.h"
#include "base/display.h"
#include "base/memory.h"
#include "base/utf8.h"

enum {
    TAB_WIDTH = 4,
    EXCERPT_SCALARS = 120, ///< Of a longer line, only so many around the error are shown.
    SHOWN_CALLERS = 16     ///< Then come a count and the outermost.
};

#define BOLD "\x1B[1m"
#define RED "\x1B[1;31m"
#define YELLOW "\x1B[1;33m"
#define CYAN "\x1B[36m"
#define PLAIN "\x1B[0m"

typedef struct printer {
    ges_output output;
    bool colored;
    const char *accent; ///< The colour of the diagnostic's severity.
} printer;

/// The columns of a line, counted from 0, that are shown and that are marked.
typedef struct excerpt {
    size_t shown_from;
    size_t marked_from;
    size_t marked_to;
} excerpt;

static void put(printer *out, const char *string) {
    ges_put_string(&out->output, string);
}

static const char *style(const printer *out, const char *code) {
    return out->colored ? code : "";
}

static void put_repeated(printer *out, char character, size_t count) {
    for (size_t index = 0; index < count; index++) {
        ges_put_char(&out->output, character);
    }
}

/// Moves past one scalar, or one byte that is none. Returns whether it was a scalar.
static bool advance(ges_text *text, uint32_t *scalar) {
    size_t size = ges_utf8_decode(text->data, text->length, scalar);
    if (size == 0) {
        *scalar = (unsigned char)text->data[0];
    }
    text->data += size != 0 ? size : 1;
    text->length -= size != 0 ? size : 1;
    return size != 0;
}

/// Writes the first scalar of some text and moves past it. Returns the cells that it took.
static size_t put_scalar(printer *out, ges_text *text) {
    const char *start = text->data;
    uint32_t scalar = 0;
    bool is_valid = advance(text, &scalar);
    if (is_valid && !ges_is_unsafe_to_display(scalar)) {
        ges_put(&out->output, start, (size_t)(text->data - start));
        return ges_display_width(scalar);
    }
    char escape[16];
    snprintf(escape, sizeof escape, is_valid ? "\\u{%X}" : "\\x%02X", (unsigned)scalar);
    put(out, escape);
    return strlen(escape);
}

/// A lead and some text, if there is the text.
static void put_escaped(printer *out, const char *lead, const char *string) {
    put(out, string != NULL ? lead : "");
    for (ges_text text = ges_text_from(string); text.length != 0;) {
        (void)put_scalar(out, &text);
    }
}

/// A lead and a number, if it is not negative.
static void put_number(printer *out, const char *lead, int64_t number) {
    if (number >= 0) {
        put(out, lead);
        ges_put_integer(&out->output, number);
    }
}

static bool has_place(const ges_location *location) {
    return location != NULL && (location->source_name != NULL || location->line != 0);
}

/// `game.ges(2,10)`.
static void put_place(printer *out, const ges_location *location) {
    put_escaped(out, "", location->source_name != NULL ? location->source_name : "<source>");
    if (location->line != 0) {
        put_number(out, "(", location->line);
        put_number(out, ",", location->column != 0 ? (int64_t)location->column : -1);
        put(out, ")");
    }
}

static void put_first_line(printer *out, const ges_diagnostic *diagnostic) {
    if (has_place(diagnostic->location)) {
        put(out, style(out, BOLD));
        put_place(out, diagnostic->location);
        put(out, ": ");
    }
    out->accent = ges_severity_of(diagnostic)[0] == 'w' ? YELLOW : RED;
    ges_print(&out->output, "%s%s", style(out, out->accent), ges_severity_of(diagnostic));
    put_escaped(out, " ", diagnostic->code);
    put(out, style(out, PLAIN));
    put_escaped(out, ": ", diagnostic->message);
    put(out, "\n");
}

static excerpt plan_excerpt(const ges_location *location) {
    size_t length = 0;
    uint32_t scalar = 0;
    for (ges_text text = location->line_text; text.length != 0; length++) {
        (void)advance(&text, &scalar);
    }
    excerpt plan = {0, location->column - 1 < length ? location->column - 1 : length, 0};
    if (location->end_line > location->line) {
        plan.marked_to = length;
    } else if (location->end_column > location->column) {
        plan.marked_to = location->end_column - 1;
    }
    if (length > EXCERPT_SCALARS && plan.marked_from > EXCERPT_SCALARS / 2) {
        size_t centred = plan.marked_from - EXCERPT_SCALARS / 2;
        plan.shown_from = centred < length - EXCERPT_SCALARS ? centred : length - EXCERPT_SCALARS;
    }
    return plan;
}

/// The line's number or, under it, blanks.
static void put_gutter(printer *out, uint32_t line, bool is_blank) {
    char gutter[24];
    size_t length = (size_t)snprintf(gutter, sizeof gutter, "%5lu", (unsigned long)line);
    if (is_blank) {
        memset(gutter, ' ', length);
    }
    ges_print(&out->output, "%s%s | %s", style(out, CYAN), gutter, style(out, PLAIN));
}

/// Tabs become spaces, so that the caret lines up whatever the terminal's tab stops.
static void put_excerpt(printer *out, const ges_location *location) {
    excerpt plan = plan_excerpt(location);
    ges_text text = location->line_text;
    uint32_t skipped = 0;
    for (size_t column = 0; column < plan.shown_from; column++) {
        (void)advance(&text, &skipped);
    }
    put_gutter(out, location->line, false);
    put(out, plan.shown_from != 0 ? "..." : "");
    size_t cells = plan.shown_from != 0 ? 3 : 0;
    size_t cells_before = cells;
    size_t cells_marked = 0;
    for (size_t column = plan.shown_from; text.length != 0 && column < plan.shown_from + EXCERPT_SCALARS; column++) {
        if (text.data[0] == '\t') {
            put_repeated(out, ' ', TAB_WIDTH - cells % TAB_WIDTH);
            cells += TAB_WIDTH - cells % TAB_WIDTH;
            (void)advance(&text, &skipped);
        } else {
            cells += put_scalar(out, &text);
        }
        if (column < plan.marked_from) {
            cells_before = cells;
        } else if (column < plan.marked_to) {
            cells_marked = cells - cells_before;
        }
    }
    put(out, text.length != 0 ? "...\n" : "\n");
    put_gutter(out, location->line, true);
    put_repeated(out, ' ', cells_before);
    ges_print(&out->output, "%s^", style(out, out->accent));
    put_repeated(out, '~', cells_marked != 0 ? cells_marked - 1 : 0);
    ges_print(&out->output, "%s\n", style(out, PLAIN));
}

static void begin_note(printer *out, const char *kind) {
    ges_print(&out->output, "  %s%s%s: ", style(out, CYAN), kind, style(out, PLAIN));
}

static void put_frame(printer *out, const char *lead, const ges_location *location) {
    begin_note(out, "note");
    put_escaped(out, lead, location->routine != NULL ? location->routine : "an unnamed routine");
    if (has_place(location)) {
        put(out, " at ");
        put_place(out, location);
    } else {
        put_number(out, " at address ", location->address);
    }
    put(out, "\n");
}

static void put_call_chain(printer *out, const ges_location *location) {
    put_frame(out, "in ", location);
    int64_t depth = 0;
    for (const ges_location *caller = location->caller; caller != NULL; caller = caller->caller, depth++) {
        if (caller->caller == NULL && depth > SHOWN_CALLERS) {
            begin_note(out, "note");
            put_number(out, "calls left out: ", depth - SHOWN_CALLERS);
            put(out, "\n");
        }
        if (caller->caller == NULL || depth < SHOWN_CALLERS) {
            put_frame(out, "called from ", caller);
        }
    }
}

static void put_file_position(printer *out, const ges_diagnostic *diagnostic) {
    begin_note(out, "note");
    put_number(out, "at byte ", diagnostic->byte_offset);
    if (diagnostic->section_type >= 0) {
        char section[40];
        snprintf(section, sizeof section, "in section 0x%04llX", (unsigned long long)diagnostic->section_type);
        ges_print(&out->output, "%s%s", diagnostic->byte_offset >= 0 ? ", " : "", section);
        put_number(out, ", entry ", diagnostic->entry_index);
    }
    put(out, "\n");
}

static void put_notes(printer *out, const ges_diagnostic *diagnostic) {
    const ges_location *location = diagnostic->location;
    if (diagnostic->suggestion != NULL) {
        begin_note(out, "help");
        put_escaped(out, "did you mean '", diagnostic->suggestion);
        put(out, "'?\n");
    }
    if (location != NULL && (location->routine != NULL || location->caller != NULL)) {
        put_call_chain(out, location);
    }
    // A compiler's diagnostic says enough with its place.
    bool has_owner = diagnostic->program_name != NULL || diagnostic->handler_name != NULL;
    if (has_owner && (diagnostic->phase >= GES_PHASE_LINK || !has_place(location))) {
        begin_note(out, "note");
        put_escaped(out, "while handling ", diagnostic->handler_name);
        put_escaped(out, diagnostic->handler_name != NULL ? " in module " : "in module ", diagnostic->program_name);
        put(out, "\n");
    }
    if (diagnostic->section_type >= 0 || (diagnostic->byte_offset >= 0 && (location == NULL || location->line == 0))) {
        put_file_position(out, diagnostic);
    }
    if (diagnostic->details != NULL) {
        begin_note(out, "note");
        put_escaped(out, "", diagnostic->details);
        put(out, "\n");
    }
}

static void put_diagnostic(printer *out, const ges_diagnostic *diagnostic, uint32_t flags) {
    if ((flags & GES_DIAGNOSTIC_JSON) != 0) {
        ges_put_diagnostic_json(&out->output, diagnostic);
        return;
    }
    put_first_line(out, diagnostic);
    if ((flags & GES_DIAGNOSTIC_BRIEF) != 0) {
        return;
    }
    const ges_location *location = diagnostic->location;
    if (location != NULL && location->line_text.data != NULL && location->line != 0 && location->column != 0) {
        put_excerpt(out, location);
    }
    put_notes(out, diagnostic);
}

ges_status ges_diagnostic_write(const ges_diagnostic *diagnostic, uint32_t flags, ges_write_fn write, void *user) {
    const uint32_t known = GES_DIAGNOSTIC_BRIEF | GES_DIAGNOSTIC_COLOR | GES_DIAGNOSTIC_JSON | GES_DIAGNOSTIC_SINGLE;
    if (!ges_is_diagnostic(diagnostic) || write == NULL || (flags & ~known) != 0) {
        return GES_ERROR_ARGUMENT;
    }
    printer out = {.colored = (flags & GES_DIAGNOSTIC_COLOR) != 0};
    ges_output_begin(&out.output, write, user);
    while (diagnostic != NULL && !out.output.failed) {
        put_diagnostic(&out, diagnostic, flags);
        diagnostic = (flags & GES_DIAGNOSTIC_SINGLE) == 0 ? diagnostic->next : NULL;
    }
    return ges_output_end(&out.output);
}
