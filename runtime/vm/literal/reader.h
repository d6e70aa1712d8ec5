// The recogniser's place in a literal, and the parts of the grammar that its files share.
//
// A `read` function returns false if the text does not match, or with a failure latched. Either ends recognition, so
// there is no backtracking. A function that returns a value gives Nothing in those cases.
#ifndef GES_VM_LITERAL_READER_H
#define GES_VM_LITERAL_READER_H

#include "base/names.h"
#include "vm/literal/recipe.h"

typedef struct ges_literal_reader {
    ges_heap *heap;
    const ges_program *program; ///< Optional.
    const char *next;           ///< Never at white space.
    const char *end;            ///< At a NUL, which matches no token, so `*next` can always be read.
    uint32_t depth;
    uint32_t items;
    ges_list *recipe;
} ges_literal_reader;

/// Reads one item of a container. `parts` is a list for it to add to.
typedef bool (*ges_literal_item_fn)(ges_literal_reader *reader, ges_list **parts);

/// Moves past some bytes and any white space after them.
void ges_literal_advance(ges_literal_reader *reader, size_t length);
/// Moves past a character if it is next.
bool ges_literal_accept(ges_literal_reader *reader, char character);
/// The letters and digits that start at a place, if any.
ges_text ges_literal_word(const char *start);
/// Reads a number, quantity or percentage. `NaN` matches, and gives Nothing.
bool ges_literal_read_number(ges_literal_reader *reader, ges_value *number);
/// Reads a tag with its `#`.
ges_value ges_literal_read_tag(ges_literal_reader *reader);
/// Reads a quoted text.
ges_value ges_literal_read_quoted(ges_literal_reader *reader);
/// Reads a name and its colon, if both are next. Otherwise gives an empty text and stays in place.
ges_text ges_literal_read_label(ges_literal_reader *reader);
/// Whether a map's key and colon are next.
bool ges_literal_at_key(const ges_literal_reader *reader);

/// Reads a container's items, which commas separate, and its closing bracket. Its opening one has been read. Gives the
/// list of what the items added.
ges_value ges_literal_read_items(ges_literal_reader *reader, char closer, ges_literal_item_fn read_item);
/// Adds an owned value to a list. False for Nothing, which stands for a failure.
bool ges_literal_keep(ges_literal_reader *reader, ges_list **parts, ges_value part);
/// Adds a step with an owned operand to the recipe. False if anything has failed.
bool ges_literal_plan(ges_literal_reader *reader, ges_recipe_action action, uint32_t count, ges_value operand);

/// Reads any literal, and recipes its value. The depth limit bounds the recursion.
bool ges_literal_read_value(ges_literal_reader *reader);
/// The same as an item of a list.
bool ges_literal_read_item(ges_literal_reader *reader, ges_list **marks);
/// Reads a literal that starts with a colon and a type's name, and recipes its value.
bool ges_literal_read_typed(ges_literal_reader *reader);

#endif
