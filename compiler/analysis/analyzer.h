// What the files of the analysis share.
//
// A survey first notes which messages and words the program uses. Then each routine is followed once for every distinct
// set of argument types that reaches it: a *visit*. Checks give a node a verdict in each visit, and only a node that
// fails in all of them is reported.
#ifndef GES_COMPILER_ANALYZER_H
#define GES_COMPILER_ANALYZER_H

#include "analysis/inferred.h"
#include "syntax/tree.h"

#define GES_NEW(a, type) ((type *)ges_compilation_allocate((a)->c, 1, sizeof(type)))

typedef struct ges_pointers {
    void **items;
    size_t count;
    size_t capacity;
} ges_pointers;

/// Names among which to look for a misspelt one.
typedef struct ges_vocabulary {
    ges_pointers words;
    size_t indexed;
} ges_vocabulary;

/// What is known of a node across its visits.
typedef struct ges_note {
    const ges_ast *node;
    const ges_inferred *value; ///< Of a binding, in the visit that is under way.
    const ges_inferred *seen;  ///< In all visits. It is kept only for the index.
    const ges_inferred *given; ///< A field's argument, or the items of a combined source.
    ges_problem *failure;      ///< The first.
    struct ges_visit *visits;  ///< Of a routine.
    const ges_ast *caller;     ///< A routine's first call or send.
    bool has_other_callers;
    bool tests_types; ///< Of a routine.
    bool is_parameter;
    bool is_blamed_on_callers;
} ges_note;

/// The low bits of a node's `note`. The rest is its position in `notes`, plus one.
enum {
    GES_NOTE_PASSED = 1,   ///< Its check has passed in some visit.
    GES_NOTE_OPTIONAL = 2, ///< The script expects that it may have no value.
    GES_NOTE_SHIFT = 2
};

/// How far a failure is the fault of the routine's caller.
typedef enum ges_blame {
    GES_BLAME_NONE,
    GES_BLAME_IF_ALONE,  ///< If there is no other caller.
    GES_BLAME_IF_UNIQUE, ///< If the node passes for another caller.
    GES_BLAME_IF_ODD,    ///< In both cases.
    GES_BLAME_ARGUMENT   ///< Always: the argument does not fit the parameter's type.
} ges_blame;

typedef struct ges_visit {
    const ges_ast *routine;
    const ges_inferred *result; ///< Null until it has ended.
    const ges_ast *flaw;        ///< The failed node with the most blame.
    const ges_problem *failure;
    ges_blame blame;
    bool has_effect;
    bool is_queued;
    struct ges_visit *next;
    const ges_inferred *arguments[];
} ges_visit;

/// One end of a message: a HANDLER, MESSAGE or HANDLER_LITERAL, or else a line of the catalog.
typedef struct ges_endpoint {
    const ges_ast *node;
    const ges_declaration *declaration;
    const ges_ast *send; ///< The SEND that a MESSAGE is written in.
    const ges_atom *name;
    const ges_atom *signature; ///< Null for a handler of every message with the name.
    struct ges_endpoint *next;
} ges_endpoint;

/// A send is followed into at most so many handlers. More get any arguments instead.
#define GES_MOST_FOLLOWED_HANDLERS 16

/// A type lists at most so many fields.
#define GES_MOST_FIELDS 256

/// Whether a record has too many fields to follow each use into it. It gets any arguments instead, once.
static inline bool ges_is_too_wide(const ges_ast *record) {
    return record->count > GES_MOST_FIELDS;
}

/// The messages of one name, or of one signature.
typedef struct ges_channel {
    ges_endpoint *senders;   ///< Of a name.
    ges_endpoint *receivers; ///< Of a name.
    ges_vocabulary tags;     ///< Of a name: those that are attached.
    bool has_any_tag;
    bool has_catch_all;

    bool is_sent;
    bool is_sent_here;
    bool is_received;
    bool has_unseen_sender; ///< A handler value or another program makes such messages.
    const ges_declaration *command;
    ges_pointers handlers; ///< The program's own.

    // The search for endless exchanges.
    struct ges_relay *relays;
    struct ges_relay *taken;
    struct ges_channel *from;
    bool is_entered;
    bool is_left;
} ges_channel;

typedef enum ges_word_class {
    GES_WORDS_TAG,
    GES_WORDS_TIMER,
    GES_WORDS_STATE_KEY,
    GES_WORD_CLASS_COUNT
} ges_word_class;

/// How often a program writes a tag, a timer's name or a key of the state.
typedef struct ges_word_use {
    const ges_ast *first;
    uint32_t made;   ///< As a value, the name of a new timer or a key that is written.
    uint32_t tested; ///< In a comparison, a filter, a `cancel` or a read.
    bool is_foreign; ///< The catalog or another program has it.
} ges_word_use;

struct ges_analyzer {
    ges_compilation *c;
    uint32_t own_sources; ///< Those after them belong to other programs.
    bool is_whole;        ///< No source has a syntax error, so what is not found is not there.
    bool is_indexing;

    // What the catalog lists in full.
    bool knows_events;
    bool knows_commands;
    bool knows_types;

    struct ges_table_entry *table;
    size_t table_capacity;
    size_t table_count;
    /// Their addresses name parts of the table.
    struct {
        char plain, quantities, widened, values, opened, texts, outcomes, channels;
        char uses[GES_WORD_CLASS_COUNT];
        char declarations[GES_DECLARATION_COMMAND + 1];
    } memos;
    ges_pointers notes;
    ges_note spare_note;
    ges_channel spare_channel;
    void *spare_slot;
    ges_pointers warnings;
    uint32_t searches_left;

    // Types.
    ges_inferred_member *draft;
    size_t draft_count;
    size_t draft_capacity;
    size_t type_bytes_left; ///< Once it is used up, all that is new is unknown.
    ges_heap *heap;

    // The survey.
    ges_pointers endpoints; ///< The program's own.
    ges_pointers cancels;
    ges_pointers type_uses;
    ges_vocabulary sent_names;
    ges_vocabulary received_names;
    ges_vocabulary type_names;
    ges_vocabulary words[GES_WORD_CLASS_COUNT];
    ges_channel forwarded; ///< Has the tags of sends whose message is not written there.
    bool computes_timer_names;
    bool parses;
    bool forwards;

    // The visit under way.
    ges_visit *visit;
    ges_pointers queue;
    ges_pointers calls;             ///< Pairs of a call or send and the visit that it leads to.
    const ges_inferred **arguments; ///< A stack.
    size_t argument_count;
    size_t argument_capacity;
    uint32_t depth;
    uint32_t guards; ///< Conditions and loops around the node.
    uint32_t folds;
    uint32_t muted;
    uint32_t effects;
};

// Tables, notes and verdicts (notes.c).

void ges_push(ges_analyzer *a, ges_pointers *list, const void *item);
/// The entry for a pair of keys, which holds null at first. It moves when another is added.
void **ges_analyzer_slot(ges_analyzer *a, const void *table, uintptr_t key);
void *ges_lookup(const ges_analyzer *a, const void *table, uintptr_t key);
/// Never null.
ges_note *ges_note_of(ges_analyzer *a, const ges_ast *node);
void ges_set_note_bit(const ges_ast *node, uint32_t bit);
/// A stand-in for `part`, to hold the verdict on its use by `user`. The part may have one of its own as well.
const ges_ast *ges_verdict_on(ges_analyzer *a, const ges_ast *user, const ges_ast *part);
/// Gives a warning that needs no visit. Never null.
ges_problem *ges_warn(ges_analyzer *a, const char *code, ges_source_span span, const char *format, ...)
    GES_PRINTF(4, 5);
/// Gives a node its verdict for this visit, and tells whether ges_fail should follow.
bool ges_fails_unless(ges_analyzer *a, const ges_ast *node, bool passes);
/// Says why a node has failed. Never null.
ges_problem *ges_fail(ges_analyzer *a, const ges_ast *node, const char *code, const char *format, ...) GES_PRINTF(4, 5);
/// Holds the visit's caller to account for a failure, if `operand` is a parameter or part of one.
void ges_blame_caller(ges_analyzer *a, const ges_ast *node, const ges_problem *failure, const ges_ast *operand,
                      ges_blame blame);
bool ges_stems_from_parameter(ges_analyzer *a, const ges_ast *node);
/// Turns the verdicts into warnings.
void ges_report_failures(ges_analyzer *a);

// Near misses (spelling.c).

void ges_learn(ges_analyzer *a, ges_vocabulary *vocabulary, const ges_atom *word);
bool ges_knows(const ges_analyzer *a, const ges_vocabulary *vocabulary, const ges_atom *word);
/// Whether two names differ by one slip of the finger, rather than by a number or an ending that has a meaning.
bool ges_is_typo(const ges_atom *written, const ges_atom *meant);
/// A word of which another is such a typo, or null.
const ges_atom *ges_meant_word(ges_analyzer *a, ges_vocabulary *vocabulary, const ges_atom *written);
/// The same, or else the nearest word, for a name that is known to be wrong.
const ges_atom *ges_nearest_in(ges_analyzer *a, ges_vocabulary *vocabulary, const ges_atom *written);
/// The member of a kind of which a name is a typo, or if not `strictly`, else the nearest.
const ges_atom *ges_meant_member(ges_analyzer *a, const ges_inferred *type, uint32_t kind, const ges_atom *written,
                                 bool strictly);

// The whole program (survey.c, messages.c, words.c, exchanges.c and places.c).

/// The channel of a name or a signature. Never null.
ges_channel *ges_channel_of(ges_analyzer *a, const ges_atom *key);
void ges_survey(ges_analyzer *a);
void ges_check_messages(ges_analyzer *a);
void ges_check_exchanges(ges_analyzer *a);
/// Counts a literal text or tag. Without a node, it is the catalog's.
void ges_note_word(ges_analyzer *a, ges_word_class class, const ges_atom *word, const ges_ast *node, bool is_tested);
const ges_word_use *ges_use_of(const ges_analyzer *a, ges_word_class class, const ges_atom *word);
void ges_check_words(ges_analyzer *a);
/// Where a word first stands in a span. The span itself if it is not there.
ges_source_span ges_word_span(const ges_analyzer *a, ges_source_span span, const ges_atom *word);
/// Where a node's own name is written.
ges_source_span ges_name_span(const ges_analyzer *a, const ges_ast *node);

// The catalog (declared.c).

void ges_index_catalog(ges_analyzer *a);
const ges_declaration *ges_declaration_of(const ges_analyzer *a, ges_declaration_kind kind, const ges_atom *signature);
const ges_declaration *ges_field_declaration(ges_analyzer *a, const ges_atom *type, const char *field);
/// What the engine promises of a value. `same` holds the units that `same` may stand for.
const ges_inferred *ges_declared_type(ges_analyzer *a, const ges_declared_part *part, uint32_t same);
/// Any value of a record or external type.
const ges_inferred *ges_custom_type(ges_analyzer *a, const ges_atom *name, uint32_t same);
/// An external type with its fields as members. Any other type as it is.
const ges_inferred *ges_opened(ges_analyzer *a, const ges_inferred *type);
/// Checks the arguments of a node, which are on the stack from `first` on, and gives the units left for `same`.
uint32_t ges_judge_arguments(ges_analyzer *a, const ges_ast *node, const ges_declaration *declaration, size_t first);
const ges_inferred *ges_infer_extension(ges_analyzer *a, const ges_ast *node);
const ges_inferred *ges_infer_external(ges_analyzer *a, const ges_ast *node);

// Routines and statements (visit.c and statement.c).

void ges_visit_all(ges_analyzer *a);
void ges_push_argument(ges_analyzer *a, const ges_inferred *type);
/// Infers a node's children onto the stack of arguments, and returns where they start.
size_t ges_infer_arguments(ges_analyzer *a, const ges_ast *node);
/// The result of a function or record for the arguments from `first` on. A handler is only queued. `site` is optional.
const ges_inferred *ges_call_routine(ges_analyzer *a, const ges_ast *routine, size_t first, const ges_ast *site);
const ges_inferred *ges_call_with_anything(ges_analyzer *a, const ges_ast *routine);
void ges_bind_value(ges_analyzer *a, const ges_ast *binder, const ges_inferred *type);
void ges_infer_statement(ges_analyzer *a, const ges_ast *node);
/// Infers a condition, and then takes its type tests for true until ges_stop_assuming.
void ges_assume(ges_analyzer *a, const ges_ast *condition);
void ges_stop_assuming(ges_analyzer *a, const ges_ast *condition);
void ges_check_truth(ges_analyzer *a, const ges_ast *node, const ges_inferred *type);
const ges_inferred *ges_infer_send(ges_analyzer *a, const ges_ast *node);
const ges_inferred *ges_infer_message(ges_analyzer *a, const ges_ast *node, const ges_inferred *tags);

// Expressions (expression.c, cast.c, operation.c, comparison.c and selector.c).

const ges_inferred *ges_infer(ges_analyzer *a, const ges_ast *node);
const ges_inferred *ges_literal_type(ges_analyzer *a, const ges_literal *literal);
/// A cast, or the type of a parameter or field. `node` has the type and gets the verdict.
const ges_inferred *ges_infer_cast(ges_analyzer *a, const ges_ast *node, const ges_inferred *source);
/// Gives up what is known of the binding that a value comes from, since the script tests for other cases.
void ges_doubt(ges_analyzer *a, const ges_ast *node);
const ges_inferred *ges_read_field(ges_analyzer *a, const ges_ast *node, const ges_ast *object_node,
                                   const ges_inferred *object, const ges_atom *name);
void ges_check_new_keys(ges_analyzer *a, const ges_ast *map, const ges_inferred *known);
const ges_inferred *ges_infer_operation(ges_analyzer *a, const ges_ast *node);
/// An opcode on the arguments from `first` on, with a verdict for `node`.
const ges_inferred *ges_operate(ges_analyzer *a, const ges_ast *node, ges_instruction instruction, size_t first);
/// The kind that a built-in type's values have, or 0.
uint32_t ges_kind_of_form(ges_type_form form);
void ges_check_comparison(ges_analyzer *a, const ges_ast *node, const ges_inferred *left, const ges_inferred *right);
void ges_check_order(ges_analyzer *a, const ges_ast *node, const ges_inferred *left, const ges_inferred *right);
/// Gives `node` its verdict on whether `=` can ever hold.
void ges_check_equality(ges_analyzer *a, const ges_ast *node, const ges_ast *left_node, const ges_inferred *left,
                        const ges_ast *right_node, const ges_inferred *right);
/// The items of `source`, with a verdict for `node` on whether it has any.
const ges_inferred *ges_iterate_type(ges_analyzer *a, const ges_ast *node, const ges_ast *source,
                                     const ges_inferred *type);
/// Binds the names of a loop or selector to the items of `source`.
void ges_bind_items(ges_analyzer *a, const ges_ast *binders, const ges_ast *source, const ges_inferred *item);
const ges_inferred *ges_infer_selector(ges_analyzer *a, const ges_ast *node);
const ges_inferred *ges_infer_combined(ges_analyzer *a, const ges_ast *node);
const ges_inferred *ges_infer_generator(ges_analyzer *a, const ges_ast *node);

// The runtime's own operations (probe.c).

typedef struct ges_probed {
    uint32_t kinds;
    uint32_t units;
    bool gives_value; ///< For some operands that all have one.
    bool gives_true;  ///< For some operands that all stand for 1.
} ges_probed;

/// Runs an instruction on a sample of each kind and unit. `exponent`, unless null, is the last operand's only sample.
/// Null if there are too many.
const ges_probed *ges_probe(ges_analyzer *a, ges_instruction instruction, const ges_inferred *const *operands,
                            size_t count, const double *exponent);

#endif
