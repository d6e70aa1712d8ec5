// A list whose links lie inside their owners. A link can leave its list without knowing which that is.
#ifndef GES_BASE_LINK_H
#define GES_BASE_LINK_H

#include <stddef.h>

#include "base/attributes.h"

typedef struct ges_link {
    struct ges_link *next;
    struct ges_link **place; ///< What points to it, or NULL in no list.
} ges_link;

/// The struct that a member lies in.
#define GES_OWNER_OF(type, member, pointer) ((type *)(void *)((char *)(pointer)-offsetof(type, member)))

/// Puts a link that is in no list first in one.
GES_INLINE void ges_link_push(ges_link **list, ges_link *link) {
    *link = (ges_link){*list, list};
    if (link->next != NULL) {
        link->next->place = &link->next;
    }
    *list = link;
}

/// Takes a link out of its list, if it is in one.
GES_INLINE void ges_link_leave(ges_link *link) {
    if (link->place != NULL) {
        *link->place = link->next;
        if (link->next != NULL) {
            link->next->place = link->place;
        }
        link->place = NULL;
    }
}

/// Takes the first link out of a list that has one.
GES_INLINE ges_link *ges_link_pop(ges_link **list) {
    ges_link *first = *list;
    *list = first->next;
    if (first->next != NULL) {
        first->next->place = list;
    }
    first->place = NULL;
    return first;
}

/// Moves all of one list to the front of another, which reverses it.
GES_INLINE void ges_link_move_all(ges_link **from, ges_link **to) {
    while (*from != NULL) {
        ges_link_push(to, ges_link_pop(from));
    }
}

#endif
