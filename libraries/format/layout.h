// A layout is a flat list of pieces: texts, the gaps between them, and groups around them. A group that fits in the
// rest of its line stays there, and any other breaks at each of its own gaps that allows it.
#ifndef GES_FORMAT_LAYOUT_H
#define GES_FORMAT_LAYOUT_H

#include "ges/base.h"

typedef enum ges_piece_kind {
    GES_PIECE_TEXT,
    GES_PIECE_COMMENT, ///< A line break follows it.
    GES_PIECE_GAP,
    GES_PIECE_GROUP,
    /// A space and what follows it, which moves to the next line if it does not fit on this one. It indents as a gap of
    /// the group around it does.
    GES_PIECE_HANG,
    GES_PIECE_END ///< Of a group or a hang.
} ges_piece_kind;

/// The flags of a piece.
enum {
    GES_PIECE_SPACED = 1 << 0,  ///< A gap that is a space unless it breaks.
    GES_PIECE_COMMA = 1 << 1,   ///< A gap that starts with a comma unless it breaks.
    GES_PIECE_BREAKS = 1 << 2,  ///< A gap that breaks with its group.
    GES_PIECE_FORCED = 1 << 3,  ///< A gap that always breaks, or a comment that starts its line.
    GES_PIECE_OUTSIDE = 1 << 4, ///< A gap that leads back to the indentation of its group's first line.
    GES_PIECE_BLANK = 1 << 5,   ///< A gap or a comment with an empty line, if it breaks.
    GES_PIECE_ALIGNED = 1 << 6, ///< A group that does not indent if it starts its line.
    GES_PIECE_HUGS = 1 << 7     ///< A hang that stays and breaks inside, if it is too long for any line.
};

typedef struct ges_piece {
    uint8_t kind;
    uint8_t flags;
    uint8_t levels;  ///< Of a group: how far its gaps indent.
    uint32_t width;  ///< On one line, or GES_UNBOUNDED_WIDTH if it cannot be.
    uint32_t run;    ///< The width from here to the next place where a line may break.
    uint32_t start;  ///< Of a text or comment, in the source. Of a group or a hang, its parent piece.
    uint32_t end;    ///< Of a text or comment, in the source. Of a group or a hang, its END piece.
    uint32_t column; ///< Of a group, the indentation of its first line. Of a comment after code, where it starts.
    uint32_t line;   ///< Of a comment after code.
} ges_piece;

#define GES_UNBOUNDED_WIDTH (UINT32_C(1) << 30)

typedef struct ges_page {
    ges_text source;
    const char *line_end;
    uint32_t line_width;
    ges_buffer pieces; ///< If memory runs out, it has failed and later pieces are dropped.
    uint32_t open;     ///< The innermost group or hang.
} ges_page;

uint32_t ges_page_count(const ges_page *page);
ges_piece *ges_page_piece(const ges_page *page, uint32_t index);

/// Empties the page, and opens the group around everything.
void ges_page_begin(ges_page *page);
/// Adds a TEXT or a COMMENT.
void ges_page_add_text(ges_page *page, ges_piece_kind kind, unsigned flags, uint32_t start, uint32_t end);
void ges_page_add_gap(ges_page *page, unsigned flags);
/// Opens a GROUP or a HANG.
void ges_page_open(ges_page *page, ges_piece_kind kind, unsigned flags, int levels);
/// Closes the innermost, and returns its width.
uint32_t ges_page_close(ges_page *page);
/// Closes the outermost group, and appends the lines to `out`. False if memory ran out at any time.
bool ges_page_print(ges_page *page, ges_buffer *out);

#endif
