// Names, labels, tags and signatures as an engine spells them: checked, and without the spaces and tabs around them.
#ifndef GES_VALUE_SPELLING_H
#define GES_VALUE_SPELLING_H

#include "base/names.h"

/// A tag's name, without its optional `#`. Blank text is valid and gives an empty name, which stands for no tag.
bool ges_normalize_tag(ges_text spelling, ges_text *name);
/// A label. Blank text gives `_`.
bool ges_normalize_label_text(ges_text spelling, ges_text *label);
/// A type's name, without its optional `:`.
bool ges_normalize_type_name(ges_text spelling, ges_text *name);

/// Takes from `rest` all up to its first `separator`, and that too, and returns it trimmed. If there is none, it takes
/// everything and sets `rest->data` to NULL.
ges_text ges_text_take(ges_text *rest, char separator);
/// Splits `head(a, b)`. `items` is for ges_text_take, and its `data` is NULL if there are none.
bool ges_split_parentheses(ges_text spelling, ges_text *head, ges_text *items);
/// Takes the next label from such items. Unlike a label on its own, it may not be blank.
bool ges_take_label(ges_text *items, ges_text *label);

#endif
