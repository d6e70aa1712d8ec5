// Tags: those that a send attaches, and a handler's filter, whose groups of alternatives it reduces to those that
// matter.
#include "check/checker.h"

/// Groups are compared in pairs, so a filter with more keeps its needless ones, which change no result.
#define MAX_COMPARED_GROUPS 64

void ges_check_tags(ges_checker *k, const ges_ast *node) {
    if (node->kind == GES_AST_LITERAL && node->literal.kind == GES_LITERAL_NOTHING) {
        ges_complain(k->c, GES_CODE_VALIDATE_INVALID_TAG, node->span,
                     "Expected a tag but found 'nothing'; an empty list stands for no tags.");
    } else if (node->kind == GES_AST_LIST || node->kind == GES_AST_GROUP) {
        for (const ges_ast *item = node->first; item != NULL; item = item->next) {
            ges_check_tags(k, item);
        }
    }
}

static void unlink_child(ges_ast *parent, ges_ast **link) {
    *link = (*link)->next;
    parent->count--;
}

/// Drops a group's repeated tags, and makes a group of one that tag.
static void simplify_group(ges_compilation *c, ges_ast *group) {
    uint32_t mark = ges_new_mark(c);
    for (ges_ast **link = &group->first; *link != NULL;) {
        if ((*link)->literal.text->mark == mark) {
            unlink_child(group, link);
        } else {
            (*link)->literal.text->mark = mark;
            group->last = *link;
            link = &(*link)->next;
        }
    }
    if (group->first != NULL && group->first->next == NULL) {
        ges_ast *next = group->next;
        *group = *group->first;
        group->next = next;
    }
}

/// Whether a tag, or every tag of a group, has the mark.
static bool is_marked(const ges_ast *entry, uint32_t mark) {
    if (entry->kind == GES_AST_LITERAL) {
        return entry->literal.text->mark == mark;
    }
    const ges_ast *tag = entry->first;
    while (tag != NULL && tag->literal.text->mark == mark) {
        tag = tag->next;
    }
    return tag == NULL;
}

/// Whether a message that passes the rest of the filter passes this group too. Of equal groups, the first counts.
static bool is_implied(ges_compilation *c, const ges_ast *required, const ges_ast *group) {
    uint32_t mark = ges_new_mark(c);
    for (const ges_ast *tag = group->first; tag != NULL; tag = tag->next) {
        tag->literal.text->mark = mark;
    }
    bool is_earlier = true;
    for (const ges_ast *other = required->first; other != NULL; other = other->next) {
        is_earlier &= other != group;
        if ((is_earlier || other->count < group->count) && is_marked(other, mark)) {
            return true;
        }
    }
    return false;
}

void ges_check_filter(ges_checker *k, ges_ast *required, const ges_ast *excluded) {
    for (const ges_ast *entry = excluded->first; entry != NULL; entry = entry->next) {
        if (entry->kind == GES_AST_GROUP) {
            ges_complain(k->c, GES_CODE_VALIDATE_INVALID_TAG_FILTER, entry->span,
                         "Expected ',' but found '|'; 'without' already refuses a message with any of its tags.")
                ->within_source = true;
        }
    }
    uint32_t groups = 0;
    for (ges_ast *entry = required->first; entry != NULL; entry = entry->next) {
        if (entry->kind == GES_AST_GROUP) {
            simplify_group(k->c, entry);
            groups++;
        }
    }
    for (ges_ast **link = &required->first; *link != NULL && groups <= MAX_COMPARED_GROUPS;) {
        if ((*link)->kind == GES_AST_GROUP && is_implied(k->c, required, *link)) {
            unlink_child(required, link);
        } else {
            required->last = *link;
            link = &(*link)->next;
        }
    }
}
