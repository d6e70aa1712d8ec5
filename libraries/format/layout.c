// Measures pieces and chooses the line breaks, in a fixed number of passes over them.
#include "layout.h"

#include <string.h>

enum {
    INDENT = 4
};

static uint32_t sum(uint32_t a, uint32_t b) {
    return a + b < GES_UNBOUNDED_WIDTH ? a + b : GES_UNBOUNDED_WIDTH;
}

uint32_t ges_page_count(const ges_page *page) {
    return (uint32_t)(page->pieces.length / sizeof(ges_piece));
}

ges_piece *ges_page_piece(const ges_page *page, uint32_t index) {
    return (ges_piece *)(void *)page->pieces.data + index;
}

static void add(ges_page *page, ges_piece piece) {
    if (ges_buffer_write(&page->pieces, &piece, sizeof piece)) {
        ges_piece *group = ges_page_piece(page, page->open);
        group->width = sum(group->width, piece.width);
    }
}

void ges_page_begin(ges_page *page) {
    page->pieces.length = 0;
    page->open = 0;
    ges_page_open(page, GES_PIECE_GROUP, 0, 0);
}

/// The scalars on the last line of a text.
static uint32_t last_line_width(const ges_page *page, const ges_piece *text, bool *has_lines) {
    uint32_t width = 0;
    for (uint32_t at = text->start; at < text->end; at++) {
        char byte = page->source.data[at];
        bool ends_line = byte == '\n' || byte == '\r';
        *has_lines |= ends_line;
        width = ends_line ? 0 : width + (((unsigned char)byte & 0xC0) != 0x80);
    }
    return width;
}

void ges_page_add_text(ges_page *page, ges_piece_kind kind, unsigned flags, uint32_t start, uint32_t end) {
    ges_piece text = {.kind = (uint8_t)kind, .flags = (uint8_t)flags, .start = start, .end = end};
    bool has_lines = kind == GES_PIECE_COMMENT;
    uint32_t width = last_line_width(page, &text, &has_lines);
    text.width = has_lines ? GES_UNBOUNDED_WIDTH : width;
    add(page, text);
}

void ges_page_add_gap(ges_page *page, unsigned flags) {
    uint32_t width = ((flags & GES_PIECE_SPACED) != 0 ? 1U : 0U) + ((flags & GES_PIECE_COMMA) != 0 ? 1U : 0U);
    if (flags != 0) {
        add(page, (ges_piece){.kind = GES_PIECE_GAP,
                              .flags = (uint8_t)flags,
                              .width = (flags & GES_PIECE_FORCED) != 0 ? GES_UNBOUNDED_WIDTH : width});
    }
}

void ges_page_open(ges_page *page, ges_piece_kind kind, unsigned flags, int levels) {
    uint32_t index = ges_page_count(page);
    add(page,
        (ges_piece){.kind = (uint8_t)kind, .flags = (uint8_t)flags, .levels = (uint8_t)levels, .start = page->open});
    page->open = index;
}

uint32_t ges_page_close(ges_page *page) {
    if (page->pieces.failed) {
        return 0;
    }
    ges_piece *group = ges_page_piece(page, page->open);
    uint32_t width = group->width;
    group->end = ges_page_count(page);
    page->open = group->start;
    add(page, (ges_piece){.kind = GES_PIECE_END, .width = sum(width, group->kind == GES_PIECE_HANG)});
    return width;
}

static void measure_runs(const ges_page *page) {
    uint32_t run = 0;
    for (uint32_t index = ges_page_count(page); index-- > 0;) {
        ges_piece *piece = ges_page_piece(page, index);
        bool takes_room =
            piece->kind == GES_PIECE_TEXT || piece->kind == GES_PIECE_COMMENT || piece->kind == GES_PIECE_GAP;
        bool may_break =
            piece->kind == GES_PIECE_HANG ||
            (takes_room && (piece->width == GES_UNBOUNDED_WIDTH || (piece->flags & GES_PIECE_BREAKS) != 0));
        run = may_break ? 0 : sum(run, takes_room ? piece->width : 0);
        piece->run = run;
    }
}

typedef struct printer {
    const ges_page *page;
    ges_buffer *out; ///< Null on the pass that only finds where the comments are.
    uint32_t open;
    uint32_t flat_until; ///< The END of the outermost group that is on one line.
    uint32_t line;
    uint32_t indent; ///< Of the line that the next text goes on.
    uint32_t column; ///< Where the last text ended.
    // What is still owed before the next text. A comment after code goes before it.
    int breaks;
    bool space;
} printer;

static void put(printer *p, const char *bytes, size_t length) {
    if (p->out != NULL) {
        ges_buffer_write(p->out, bytes, length);
    }
}

static void pad_to(printer *p, uint32_t column) {
    for (; p->column < column; p->column++) {
        put(p, " ", 1);
    }
}

static uint32_t next_column(const printer *p) {
    return p->breaks > 0 ? p->indent : p->column + p->space;
}

static uint32_t indent_for(const printer *p, unsigned flags) {
    const ges_piece *group = ges_page_piece(p->page, p->open);
    return group->column + ((flags & GES_PIECE_OUTSIDE) != 0 ? 0U : group->levels * (uint32_t)INDENT);
}

static void break_line(printer *p, unsigned flags) {
    p->breaks = (flags & GES_PIECE_BLANK) != 0 || p->breaks == 2 ? 2 : 1;
    p->indent = indent_for(p, flags);
}

static void print_text(printer *p, const ges_piece *text) {
    uint32_t column = next_column(p);
    // Nothing comes before the first line.
    for (int i = 0; p->column > 0 && i < p->breaks; i++, p->line++) {
        put(p, p->page->line_end, strlen(p->page->line_end));
    }
    p->column = p->breaks > 0 ? 0 : p->column;
    p->breaks = 0;
    p->space = false;
    pad_to(p, column);
    put(p, p->page->source.data + text->start, text->end - text->start);
    bool has_lines = false;
    uint32_t width = text->width != GES_UNBOUNDED_WIDTH ? text->width : last_line_width(p->page, text, &has_lines);
    p->column = (has_lines ? 0 : p->column) + width;
    p->line += has_lines ? 2 : 0;
}

static void print_comment(printer *p, ges_piece *comment) {
    if ((comment->flags & GES_PIECE_FORCED) != 0) {
        break_line(p, comment->flags);
    } else {
        comment->column = p->out == NULL ? p->column + 1 : comment->column;
        comment->line = p->line;
        pad_to(p, comment->column);
        p->space = false;
    }
    print_text(p, comment);
    break_line(p, 0);
}

static void print_gap(printer *p, const ges_piece *gap, bool is_flat) {
    if (p->breaks > 0 || (!is_flat && (gap->flags & (GES_PIECE_BREAKS | GES_PIECE_FORCED)) != 0)) {
        break_line(p, gap->flags);
        return;
    }
    if ((gap->flags & GES_PIECE_COMMA) != 0) {
        put(p, ",", 1);
        p->column++;
    }
    p->space |= (gap->flags & GES_PIECE_SPACED) != 0;
}

static bool fits(const printer *p, uint32_t column, const ges_piece *group) {
    return sum(sum(column, group->width), ges_page_piece(p->page, group->end)->run) <= p->page->line_width;
}

static void place_hang(printer *p, const ges_piece *hang) {
    p->space = true;
    if (fits(p, next_column(p), hang)) {
        return;
    }
    bool may_stay = (hang->flags & GES_PIECE_HUGS) != 0 && sum(next_column(p), hang[1].run) <= p->page->line_width;
    if (!may_stay || fits(p, indent_for(p, 0), hang)) {
        break_line(p, 0);
    }
}

static void enter(printer *p, uint32_t index) {
    ges_piece *group = ges_page_piece(p->page, index);
    if (group->kind == GES_PIECE_HANG) {
        place_hang(p, group);
        group->column = indent_for(p, 0);
    } else {
        bool aligned = (group->flags & GES_PIECE_ALIGNED) != 0 && p->breaks > 0;
        group->column = p->indent;
        group->levels = aligned ? 0 : group->levels;
    }
    p->flat_until = fits(p, next_column(p), group) ? group->end : 0;
    p->open = index;
}

static void print_pieces(const ges_page *page, ges_buffer *out) {
    printer p = {.page = page, .out = out};
    for (uint32_t index = 1; index + 1 < ges_page_count(page); index++) {
        ges_piece *piece = ges_page_piece(page, index);
        bool is_flat = index < p.flat_until;
        if (piece->kind == GES_PIECE_TEXT) {
            print_text(&p, piece);
        } else if (piece->kind == GES_PIECE_COMMENT) {
            print_comment(&p, piece);
        } else if (piece->kind == GES_PIECE_GAP) {
            print_gap(&p, piece, is_flat);
        } else if (is_flat) {
            p.space |= piece->kind == GES_PIECE_HANG;
        } else if (piece->kind == GES_PIECE_END) {
            p.open = ges_page_piece(page, p.open)->start;
        } else {
            enter(&p, index);
        }
    }
    put(&p, page->line_end, p.column > 0 ? strlen(page->line_end) : 0);
}

/// Gives the comments after code on neighbouring lines the column of the furthest, unless that is past the width.
static void align_comments(const ges_page *page) {
    for (int backwards = 0; backwards < 2; backwards++) {
        const ges_piece *neighbour = NULL;
        for (uint32_t i = 0, count = ges_page_count(page); i < count; i++) {
            ges_piece *piece = ges_page_piece(page, backwards ? count - 1 - i : i);
            if (piece->kind != GES_PIECE_COMMENT || (piece->flags & GES_PIECE_FORCED) != 0) {
                continue;
            }
            if (neighbour != NULL && (piece->line == neighbour->line + 1 || piece->line + 1 == neighbour->line) &&
                neighbour->column > piece->column && neighbour->column < page->line_width) {
                piece->column = neighbour->column;
            }
            neighbour = piece;
        }
    }
}

bool ges_page_print(ges_page *page, ges_buffer *out) {
    ges_page_close(page);
    if (page->pieces.failed) {
        return false;
    }
    measure_runs(page);
    print_pieces(page, NULL);
    align_comments(page);
    print_pieces(page, out);
    return !out->failed;
}
