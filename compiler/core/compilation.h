// The state of one compilation: its memory, interned names, sources, routines and problems.
//
// Everything lives in an arena that goes when the compilation does. A failed allocation sets `out_of_memory`, and each
// phase is skipped once it is set. Functions that say they never return null hand out a spare object instead, so that
// their callers need not test.
#ifndef GES_COMPILER_COMPILATION_H
#define GES_COMPILER_COMPILATION_H

#include <stdarg.h>

#include "base/arena.h"
#include "base/assert.h"
#include "base/float_mode.h"
#include "ges/compiler.h"

/// Prints an atom's text or another name, cut short so that the rest of a message always fits.
#define GES_NAME "%.80s"

typedef uint8_t ges_opcode_id;
typedef struct ges_ast ges_ast;
typedef struct ges_local ges_local;
typedef struct ges_ir_routine ges_ir_routine;
typedef struct ges_register ges_register;
typedef struct ges_import_entry ges_import_entry;

/// A run of bytes in one source.
typedef struct ges_source_span {
    uint32_t source;
    uint32_t start;
    uint32_t end;
} ges_source_span;

/// Orders spans by their source, and then by their start.
static inline uint64_t ges_span_position(ges_source_span span) {
    return (uint64_t)span.source << 32 | span.start;
}

/// Interned bytes: a name, a text, a signature or a pooled list. Equal bytes are one atom, so an atom also serves as
/// every table that is keyed by them.
typedef struct ges_atom {
    const char *text; ///< With a NUL after it.
    uint32_t length;
    uint32_t hash;
    uint8_t word;  ///< The ges_token_kind of a word of the language, or zero.
    bool doubtful; ///< Text with a syntax error may have been meant to declare it.
    uint32_t mark; ///< The last search for duplicates that met it.

    ges_local *local;
    ges_ast *constant;
    ges_ast *record;
    ges_ast *callable; ///< For a name the first callable with it, for a signature the only one.
    ges_ast *unary;    ///< A predicate of this name with one parameter.
    ges_ast *field;    ///< See ges_field_key. For a label, the argument that is being put in order.
    ges_import_entry *import;
    struct ges_ir_step *label; ///< In the `asm` block being lowered.
    uint32_t unary_count;
    uint32_t handler_count;

    // Positions in the program's pools, plus one.
    uint32_t string_number;
    uint32_t list_number;
} ges_atom;

typedef struct ges_problem {
    const char *code;
    ges_source_span span;
    const char *message;
    const char *symbol;
    ges_symbol_kind symbol_kind;
    const ges_atom *hint; ///< The near name for a misspelt one.
    bool within_source;   ///< It breaks a rule that needs no other source, and those are listed first.
    uint32_t number;      ///< In the order of finding.
    struct ges_problem *next;
} ges_problem;

typedef struct ges_problem_list {
    ges_problem *first;
    ges_problem *last;
} ges_problem_list;

typedef struct ges_unit_source {
    const char *name;
    const char *text; ///< Without a byte order mark.
    uint32_t length;
    ges_atom *module;
    ges_source_span module_span;
    ges_ast *declarations;
    ges_source_span *comments; ///< In order, each from its `//` up to the line break.
    uint32_t comment_count;
} ges_unit_source;

typedef struct ges_call_edge {
    ges_ir_routine *callee;
    ges_source_span span;
    struct ges_call_edge *next;
} ges_call_edge;

/// In the order of a program's bindings.
typedef enum ges_routine_kind {
    GES_ROUTINE_HANDLER,
    GES_ROUTINE_RECORD,
    GES_ROUTINE_PREDICATE,
    GES_ROUTINE_FUNCTION,
    GES_ROUTINE_KIND_COUNT
} ges_routine_kind;

/// A handler, a record's constructor, a predicate or a function.
struct ges_ir_routine {
    ges_routine_kind kind;
    ges_ast *declaration;
    uint32_t id;
    ges_ir_routine *next;       ///< Of the same kind, in source order.
    ges_ir_routine *next_bound; ///< Of any kind, in the order of the bindings.

    // The call graph; see call_graph.h.
    ges_call_edge *calls;
    ges_ir_routine *visitor;
    uint32_t entered;
    uint32_t finished;

    // Checking.
    const ges_atom *signature; ///< Of a predicate or function.
    ges_ast *first_positional; ///< A record's first `_` field, whose `target` is the next.
    ges_ast **inputs;          ///< A record's fields that are not computed, ending with null.
    ges_problem_list problems;

    // Code.
    struct ges_ir_step *steps;
    ges_register *named; ///< Parameters, then locals.
    uint32_t parameter_count;
    uint32_t frame_size;
    uint32_t entry;
    uint32_t length;
    uint32_t required_registers;
    uint32_t required_depth;
};

typedef enum ges_import_kind {
    GES_IMPORT_MESSAGE,
    GES_IMPORT_EXTENSION,
    GES_IMPORT_CONSTRUCTOR,
    GES_IMPORT_KIND_COUNT
} ges_import_kind;

/// An outbound message, extension function or external constructor that the code uses.
struct ges_import_entry {
    ges_atom *name;
    const ges_ast *first_use; ///< Its children have the labels.
    uint32_t id;
    ges_import_entry *next;
};

typedef struct ges_compilation {
    const ges_allocator *allocator;
    const ges_catalog *catalog;
    ges_float_mode caller_mode;
    ges_arena arena;
    ges_buffer scratch;
    bool out_of_memory;
    bool portable; ///< As upstream does, stop at the first source with a syntax error.
    bool broken;   ///< A source has a syntax error, so the tree has ERROR nodes and is only checked.

    // The reference compiler's code is kept for every program that a host with the portable limits can load. Any other
    // is compiled a second time, frugally: large literals are built in pieces, and locals share registers.
    bool crowded; ///< A routine needs more than GES_PORTABLE_REGISTERS.
    bool frugal;

    ges_atom **atoms; ///< Open addressing; the capacity is a power of two.
    size_t atom_capacity;
    size_t atom_count;
    uint64_t hash_seed; ///< From all the source, so that a source cannot choose names that collide.
    uint32_t last_mark;

    ges_unit_source *sources;
    uint32_t source_count;
    uint32_t token_count;
    ges_atom *module;
    ges_ir_routine *first_bound;
    struct {
        ges_ir_routine *first;
        ges_ir_routine *last;
        uint32_t count;
    } routines[GES_ROUTINE_KIND_COUNT];
    struct {
        ges_import_entry *first;
        ges_import_entry *last;
        uint32_t count;
    } imports[GES_IMPORT_KIND_COUNT];

    uint32_t problem_count;
    uint32_t muted; ///< While it is positive, problems are dropped: they may only follow from a syntax error.
    uint32_t compared_letters; ///< Spent on suggestions.
    ges_problem_list reported;
    ges_problem_list *problems; ///< Where reports go: `reported`, or a list that joins it later.

    ges_atom spare_atom;
    ges_problem spare_problem;
} ges_compilation;

/// The allocator is a resolved one. Until the end the thread is in the standard floating-point mode, so that literals
/// and folded constants round alike whatever mode the engine uses.
void ges_compilation_begin(ges_compilation *c, const ges_allocator *allocator, const ges_catalog *catalog);
void ges_compilation_end(ges_compilation *c);

/// Whether to stop: there is a problem to report, or no memory.
static inline bool ges_compilation_failed(const ges_compilation *c) {
    return c->out_of_memory || c->reported.first != NULL;
}

/// Zeroed memory for `count` items, or null.
void *ges_compilation_allocate(ges_compilation *c, size_t count, size_t size);
/// Makes room for one more item after the `count` of a growing array. False without memory.
#define GES_MAKE_ROOM(c, items, capacity, count) \
    (GES_ARENA_RESERVE(&(c)->arena, items, capacity, (count) + 1) || ((c)->out_of_memory = true, false))
/// An empty buffer on the compilation's allocator, which the caller releases.
ges_buffer ges_compilation_buffer(const ges_compilation *c);
/// A number that no atom's `mark` has yet.
uint32_t ges_new_mark(ges_compilation *c);

// These never return null.

ges_atom *ges_atom_of(ges_compilation *c, const char *bytes, size_t length);
ges_atom *ges_atom_of_string(ges_compilation *c, const char *string);
/// Empties the one buffer in which bytes are put together for ges_scratch_atom.
ges_buffer *ges_scratch_begin(ges_compilation *c);
ges_atom *ges_scratch_atom(ges_compilation *c);
/// A problem that is in no list yet.
ges_problem *ges_new_problem(ges_compilation *c, const char *code, ges_source_span span, const char *format,
                             va_list arguments) GES_PRINTF(4, 0);
ges_problem *ges_complain(ges_compilation *c, const char *code, ges_source_span span, const char *format, ...)
    GES_PRINTF(4, 5);
/// Says what a problem is about.
ges_problem *ges_about(ges_problem *problem, ges_symbol_kind kind, const char *symbol);

bool ges_atom_is(const ges_atom *atom, const char *string);
/// Moves the problems of `more` to the end of `list`.
void ges_problems_join(ges_problem_list *list, ges_problem_list *more);

#endif
