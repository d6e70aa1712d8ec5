// Trimming, splitting and checking the names that an engine passes.
#include "value/spelling.h"

static ges_text without_mark(ges_text text, char mark) {
    return text.length != 0 && text.data[0] == mark ? (ges_text){text.data + 1, text.length - 1} : text;
}

bool ges_normalize_tag(ges_text spelling, ges_text *name) {
    ges_text trimmed = ges_text_trim(spelling);
    *name = without_mark(trimmed, '#');
    return trimmed.length == 0 || ges_is_lower_name(*name);
}

bool ges_normalize_label_text(ges_text spelling, ges_text *label) {
    ges_text trimmed = ges_text_trim(spelling);
    *label = trimmed.length != 0 ? trimmed : GES_LITERAL("_");
    return ges_text_is(*label, "_") || ges_is_lower_name(*label);
}

bool ges_normalize_type_name(ges_text spelling, ges_text *name) {
    *name = without_mark(ges_text_trim(spelling), ':');
    return ges_is_upper_name(*name);
}

ges_text ges_text_take(ges_text *rest, char separator) {
    ges_text taken = *rest;
    const char *end = taken.length != 0 ? memchr(taken.data, separator, taken.length) : NULL;
    if (end == NULL) {
        *rest = (ges_text){NULL, 0};
    } else {
        taken.length = (size_t)(end - taken.data);
        *rest = (ges_text){end + 1, rest->length - taken.length - 1};
    }
    return ges_text_trim(taken);
}

bool ges_split_parentheses(ges_text spelling, ges_text *head, ges_text *items) {
    *items = ges_text_trim(spelling);
    *head = ges_text_take(items, '(');
    if (items->length == 0 || items->data[items->length - 1] != ')') {
        return false;
    }
    items->length--;
    if (ges_text_trim(*items).length == 0) {
        *items = (ges_text){NULL, 0};
    }
    return true;
}

bool ges_take_label(ges_text *items, ges_text *label) {
    *label = ges_text_take(items, ',');
    return label->length != 0 && ges_normalize_label_text(*label, label);
}
