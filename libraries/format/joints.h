// The rules for what stands between two children of a node.
#ifndef GES_FORMAT_JOINTS_H
#define GES_FORMAT_JOINTS_H

#include "layout.h"
#include "nodes.h"

/// How the contents of brackets are laid out when they do not fit on the line.
typedef enum ges_bracket_style {
    GES_BRACKETS_NONE,     ///< Outside any.
    GES_BRACKETS_CLOSED,   ///< They break only inside their one item.
    GES_BRACKETS_EXPANDED, ///< A line for each item.
    GES_BRACKETS_FILLED,   ///< As many plain items on each line as fit, or as the author put there.
    GES_BRACKETS_BODY      ///< Only the body of their one selector moves to a line of its own.
} ges_bracket_style;

/// The flags of a gap, or with this of a hang.
#define GES_JOINT_HANGS 0x100U

typedef struct ges_joint {
    ges_text source;
    const ges_syntax_node *left; ///< Neither is a space, a comment or a needless separator.
    const ges_syntax_node *right;
    ges_bracket_style brackets; ///< Of the two nodes' parent, if the joint is inside them.
    bool in_body_brackets;      ///< The parent is part of the one selector in GES_BRACKETS_BODY.
    bool was_broken;            ///< The author has a line break here.
} ges_joint;

unsigned ges_choose_joint(const ges_joint *joint);
ges_bracket_style ges_choose_brackets(ges_text source, const ges_syntax_node *opening);
/// Whether a BINARY node goes on with the chain of its parent, as the `a + b` of `a + b - c` does.
bool ges_continues_chain(ges_text source, const ges_syntax_node *binary);

#endif
