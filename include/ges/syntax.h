/// The lossless syntax tree of a script, for formatters, editors and other tools. It is in the library ges-compiler.
///
/// The leaves, in order, cover every byte of the text once, whatever the bytes are. The tree records what was written
/// and checks nothing beyond the grammar.
#ifndef GES_SYNTAX_H
#define GES_SYNTAX_H

#include "ges/compiler.h"

GES_BEGIN_DECLARATIONS

/// What a node is. Each group has its own range of numbers, in which later releases may add kinds.
///
/// The comments show a node's children: other nodes in capitals, and the rest as leaves. Spaces and comments may come
/// between any two, but only GES_NODE_SOURCE starts or ends with one.
typedef int32_t ges_node_kind;
enum {
    // Leaves, from 0.
    GES_NODE_SPACE = 0,   ///< Spaces, tabs and line breaks, or the byte order mark.
    GES_NODE_COMMENT = 1, ///< From `//` up to the line break.
    GES_NODE_KEYWORD = 2, ///< A word that belongs to the language in this place.
    GES_NODE_NAME = 3,    ///< A word of the author's, with its backticks or `$`.
    GES_NODE_NUMBER = 4,  ///< With its unit.
    GES_NODE_TEXT = 5,    ///< With its quotes. It may have several lines.
    GES_NODE_TAG = 6,
    GES_NODE_SYMBOL = 7,  ///< An operator's sign or punctuation.
    GES_NODE_ILLEGAL = 8, ///< What is no token. The sign for ohms in a TYPE is the only one that is no error.

    // The source and its declarations, from 16.
    GES_NODE_SOURCE = 16, ///< The root: declarations and semicolons.
    /// What the parser skipped after a syntax error, which may be nothing. It is the last child of each construct that
    /// the error cut short, or else starts with the whole statement or declaration that the skipped text follows.
    GES_NODE_ERROR = 17,
    GES_NODE_MODULE = 18,    ///< `module a.b`
    GES_NODE_CONSTANT = 19,  ///< `constant $name be [-] LITERAL`
    GES_NODE_RECORD = 20,    ///< `record TYPE as { FIELD... }`
    GES_NODE_PREDICATE = 21, ///< `predicate name(PARAMETER, ...) be VALUE`
    GES_NODE_FUNCTION = 22,  ///< `function name(PARAMETER, ...) be VALUE`
    GES_NODE_HANDLER = 23,   ///< `on Name [(PARAMETER, ...) | as BINDER] CLAUSE... BLOCK`

    // Parts of declarations, statements and expressions, from 32.
    GES_NODE_FIELD = 32,        ///< `[_] name: TYPE [ELEMENT_TYPE] CLAUSE...`
    GES_NODE_TYPE = 33,         ///< `:Name`, `:Quantity(unit)` or `nothing`
    GES_NODE_ELEMENT_TYPE = 34, ///< `(TYPE) [max LITERAL | exactly LITERAL]`
    GES_NODE_PARAMETER = 35,    ///< `[_] name [as TYPE]`
    GES_NODE_BINDER = 36,       ///< The name that a loop, a selector or `asm` binds.
    /// Words and what they introduce: `if a; b`, `matching #a, #b`, `default x`, `after 1s`, `with #a`, `where x`, ...
    GES_NODE_CLAUSE = 37,
    GES_NODE_ALTERNATIVES = 38,   ///< `LITERAL | LITERAL ...` in a handler's filter
    GES_NODE_LABELLED = 39,       ///< `name: [VALUE]`, an argument or an entry
    GES_NODE_BRANCH = 40,         ///< `VALUE when CONDITION`, `when CONDITION then VALUE` or `otherwise VALUE`
    GES_NODE_KEY = 41,            ///< The VALUE that a SUBSCRIPT looks up.
    GES_NODE_SELECTOR = 42,       ///< `:word` and what it takes
    GES_NODE_LAMBDA = 43,         ///< `[BINDER [be SEED],] BINDER, ... (where | by | =>) VALUE [=> VALUE]`
    GES_NODE_PATTERN = 44,        ///< `[LABELLED, ...]` after `:has`
    GES_NODE_EXTENSION_NAME = 45, ///< `:namespace.name`
    GES_NODE_INSTRUCTION = 46,    ///< `Opcode OPERAND, ...`
    GES_NODE_LABEL = 47,          ///< `name:` in `asm`

    // Statements, from 64. Any expression is one too. A BODY is a BLOCK or one statement.
    GES_NODE_BLOCK = 64,       ///< `{ STATEMENT... }`
    GES_NODE_LET = 65,         ///< `let name be VALUE`
    GES_NODE_IF = 66,          ///< `CLAUSE BODY [else CLAUSE BODY]... [else BODY]`
    GES_NODE_FOR = 67,         ///< `for BINDER, ... (in VALUE | RANGE) BODY`. A further loop starts with `and`.
    GES_NODE_SEEDED_BODY = 68, ///< `random with SEED BODY`
    GES_NODE_ASM = 69,         ///< `asm BLOCK`, which holds CLAUSE, INSTRUCTION, LABEL and SEND

    // Expressions, from 96.
    GES_NODE_LITERAL = 96,
    GES_NODE_REFERENCE = 97,      ///< `name` or `$name`
    GES_NODE_PARENTHESES = 98,    ///< `(VALUE)`
    GES_NODE_PREFIX = 99,         ///< `-`, `not`, `empty` or `parse [strict]`, and a VALUE
    GES_NODE_BINARY = 100,        ///< `LEFT operator RIGHT`. The product `2x` has no operator.
    GES_NODE_POSTFIX = 101,       ///< A VALUE and `has value`, or the sign for a square or a cube
    GES_NODE_CAST = 102,          ///< `VALUE as TYPE`
    GES_NODE_TEST = 103,          ///< `[VALUE] is [not] ...`
    GES_NODE_CHOICE = 104,        ///< `BRANCH, [or] BRANCH ...`
    GES_NODE_MEMBER = 105,        ///< `VALUE.name`
    GES_NODE_SUBSCRIPT = 106,     ///< `VALUE[KEY SELECTOR...]`. `[:zip a, b]` and its like have no VALUE.
    GES_NODE_LIST = 107,          ///< `[VALUE, ...]`
    GES_NODE_MAP = 108,           ///< `[LABELLED, ...]` or `[:]`
    GES_NODE_CALL = 109,          ///< `name(ARGUMENT, ...)`
    GES_NODE_BUILT_IN_CALL = 110, ///< `distance(VALUE, ...)` and its like
    GES_NODE_INTRINSIC = 111,     ///< `floor VALUE` and its like, or `clamp VALUE between LOW and HIGH`
    GES_NODE_EXTREMUM = 112,      ///< `min of VALUE and ...` or `max of VALUE and ...`
    GES_NODE_EXTENSION = 113,     ///< EXTENSION_NAME and its arguments
    GES_NODE_CONSTRUCTOR = 114,   ///< `TYPE(ARGUMENT, ...)` or `TYPE[LITERAL, ...]`
    GES_NODE_GENERATOR = 115,     ///< `TYPE[:select BINDER, ... (in VALUE | RANGE) CLAUSE...]`
    GES_NODE_MESSAGE = 116,       ///< `Name[(ARGUMENT, ...)]`
    GES_NODE_HANDLER_VALUE = 117, ///< `Name(PARAMETER, ...)`
    GES_NODE_SEND = 118,          ///< `(emit | publish) CLAUSE... VALUE [CLAUSE]`
    GES_NODE_CANCEL = 119,        ///< `cancel (VALUE | named | all)`
    GES_NODE_RANGE = 120,         ///< `from VALUE to VALUE [step VALUE]`
    GES_NODE_RANDOM = 121,        ///< `random [from] VALUE to VALUE`
    GES_NODE_SEEDED = 122,        ///< `random with SEED VALUE`
    GES_NODE_DICE_ROLL = 123,     ///< `roll dice LITERAL (d6 | d LITERAL)`
    GES_NODE_SERIES = 124         ///< `series fibonacci` or `series factorial`
};

/// A stretch of the text. It lasts as long as its tree.
typedef struct ges_syntax_node {
    uint32_t struct_size;
    ges_node_kind kind;
    uint32_t start; ///< In bytes from the start of the text, with its byte order mark.
    uint32_t end;   ///< After the last byte. Only an empty source and the nodes at an error can be empty.
    const struct ges_syntax_node *parent;
    const struct ges_syntax_node *first; ///< The first child.
    const struct ges_syntax_node *next;  ///< The next sibling.
} ges_syntax_node;

/// A parsed script. It does not refer to the text, and any thread may read it.
typedef struct ges_syntax_tree {
    uint32_t struct_size;
    const ges_syntax_node *root;
    const ges_diagnostic *errors; ///< The syntax errors, or NULL. There is one exactly if there is a GES_NODE_ERROR.
} ges_syntax_tree;

/// Parses any bytes, in time and memory in proportion to them. Syntax errors are no failure: they are in the tree.
/// `allocator` is optional. More than GES_MAX_SOURCE_BYTES gives GES_ERROR_LIMIT.
GES_API ges_status ges_syntax_parse(const ges_source *source, const ges_allocator *allocator, ges_syntax_tree **tree);
/// Frees a tree with its nodes and errors. Accepts NULL.
GES_API void ges_syntax_release(ges_syntax_tree *tree);

GES_END_DECLARATIONS

#endif
