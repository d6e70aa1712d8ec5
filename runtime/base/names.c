// Comparing and trimming texts, and recognising names.
#include "base/names.h"

extern inline bool ges_text_equal(ges_text left, ges_text right);
extern inline bool ges_text_is(ges_text text, const char *string);

int ges_text_compare(ges_text left, ges_text right) {
    size_t common = left.length < right.length ? left.length : right.length;
    int order = common != 0 ? memcmp(left.data, right.data, common) : 0;
    return order != 0 ? order : (left.length > right.length) - (left.length < right.length);
}

static bool is_blank(char character) {
    return character == ' ' || character == '\t';
}

ges_text ges_text_trim(ges_text text) {
    while (text.length != 0 && is_blank(text.data[0])) {
        text.data++;
        text.length--;
    }
    while (text.length != 0 && is_blank(text.data[text.length - 1])) {
        text.length--;
    }
    return text;
}

static size_t alphanumeric_length(ges_text name) {
    size_t length = 0;
    while (length < name.length && ges_is_alphanumeric(name.data[length])) {
        length++;
    }
    return length;
}

bool ges_is_lower_name(ges_text name) {
    return name.length != 0 && ges_is_lower(name.data[0]) && alphanumeric_length(name) == name.length;
}

bool ges_is_upper_name(ges_text name) {
    bool starts_segment = true;
    for (size_t index = 0; index < name.length; index++) {
        char character = name.data[index];
        if (starts_segment ? !ges_is_upper(character) : !ges_is_alphanumeric(character) && character != '_') {
            return false;
        }
        starts_segment = character == '_';
    }
    return !starts_segment;
}

bool ges_is_variable_name(ges_text name) {
    size_t stem = alphanumeric_length(name);
    if (stem == 0 || !ges_is_lower(name.data[0])) {
        return false;
    }
    if (stem == name.length) {
        return true;
    }
    size_t digits = name.length - stem - 1;
    if (name.data[stem] != '_' || digits == 0 || (digits > 1 && name.data[stem + 1] == '0')) {
        return false;
    }
    for (size_t index = stem + 1; index < name.length; index++) {
        if (!ges_is_digit(name.data[index])) {
            return false;
        }
    }
    return true;
}
