// The style: it turns a syntax tree into the pieces of a page.
#ifndef GES_FORMAT_STYLE_H
#define GES_FORMAT_STYLE_H

#include "ges/syntax.h"
#include "layout.h"

/// Lays out a source. `as_written` is optional, and has a byte for each declaration, which is 1 to keep its lines.
void ges_lay_out_source(ges_page *page, const ges_syntax_node *root, const char *as_written);
void ges_lay_out_declaration(ges_page *page, const ges_syntax_node *declaration);

#endif
