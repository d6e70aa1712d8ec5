// Matching a message's tags against a recipient's filters, which every tagged message does when sent and delivered.
#include "host/host.h"

#include "value/spelling.h"

GES_LOCAL_INLINE bool has_tag(const ges_list *tags, ges_value tag) {
    for (uint32_t index = 0; index < tags->count; index++) {
        if (ges_string_equal(ges_string_of(tags->items[index]), ges_string_of(tag))) {
            return true;
        }
    }
    return false;
}

/// Whether there is one of the tags that a text such as `a|b` names.
static GES_NOINLINE bool has_alternative(const ges_list *tags, ges_text group) {
    while (group.data != NULL) {
        ges_text name = ges_text_take(&group, '|');
        for (uint32_t index = 0; index < tags->count; index++) {
            if (ges_text_equal(ges_text_of(tags->items[index]), name)) {
                return true;
            }
        }
    }
    return false;
}

/// Whether the presence of each tag of a filter is as wanted.
GES_LOCAL_INLINE bool passes(const ges_list *tags, const ges_list *filter, bool wanted) {
    for (uint32_t index = 0; filter != NULL && index < filter->count; index++) {
        ges_value entry = filter->items[index];
        if ((entry.header == GES_FORM_TAG ? has_tag(tags, entry) : has_alternative(tags, ges_text_of(entry))) !=
            wanted) {
            return false;
        }
    }
    return true;
}

bool ges_recipient_accepts_list(const ges_recipient *recipient, const ges_list *tags) {
    return passes(tags, recipient->required_tags, true) && passes(tags, recipient->excluded_tags, false);
}
