// The lines of a catalog that carry types, and how they are taken apart.
#ifndef GES_CATALOG_DECLARATION_H
#define GES_CATALOG_DECLARATION_H

#include "base/arena.h"
#include "ges/catalog.h"

/// What is wrong with a declaration. The culprit is a view into its text.
typedef struct ges_flaw {
    const char *message;
    ges_text culprit;
} ges_flaw;

/// The word that starts a declaration of a kind.
const char *ges_declaration_word(ges_declaration_kind kind);
/// Takes a word, which ends at a space, a tab or `(`, and trims the rest.
ges_text ges_take_word(ges_text *rest);

/// Copies a text to where there is room for it, and gives the place after it.
char *ges_copy_text(char *out, ges_text text);

/// Reads `Number meter` or `List of Unit` into all of a part but its name and column. False with a flaw.
bool ges_parse_part_type(ges_arena *arena, ges_text spelling, ges_declared_part *part, ges_flaw *flaw);
/// Fills in a declaration whose `kind` and `column` are set, from what follows its first word.
/// False with a flaw, or without one if memory ran out.
bool ges_parse_declaration(ges_arena *arena, ges_text rest, ges_declaration *declaration, ges_flaw *flaw);
/// Whether version 1 of the format could not say as much.
bool ges_needs_version_2(const ges_declaration *declaration);

/// The declaration of a kind with a signature, or NULL.
const ges_declaration *ges_find_declaration(const ges_catalog *catalog, ges_declaration_kind kind, ges_text signature);

#endif
