// All that generated code and the runtime know of each other. It is not for games, and may change in any release.
// runtime/vm/native/table.c checks these layouts against the runtime's own.
#ifndef GES_NATIVE_TABLE_H
#define GES_NATIVE_TABLE_H

#include <stddef.h>
#include <stdint.h>

/// Changes with anything in this folder that code already compiled depends on.
#define GES_NATIVE_VERSION 7

/// A value, or half of a slot.
typedef struct ges_native_cell {
    uint64_t header;
    uint64_t bits;
} ges_native_cell;

/// A value in an object. Its own type tells a compiler that writing one changes no cell.
typedef struct ges_native_item {
    uint64_t header;
    uint64_t bits;
} ges_native_item;

enum {
    GES_NATIVE_BOOLEAN = 0x01,
    GES_NATIVE_INTEGER = 0x02,
    GES_NATIVE_FLOAT = 0x03,
    GES_NATIVE_COUNTED = 0x80,
    GES_NATIVE_TEXT = 0x80,
    GES_NATIVE_TAG = 0x81,
    GES_NATIVE_INTEGER_RANGE = 0x84,
    GES_NATIVE_LIST = 0x87,
    GES_NATIVE_MAP = 0x88,
    GES_NATIVE_RECORD = 0x89,
    GES_NATIVE_TABLE = 0x188,
    GES_NATIVE_SHAPE = 0x8D,
    GES_NATIVE_OTHER_ITERATOR = 0x91,
    GES_NATIVE_LIST_BUILDER = 0x92,
    GES_NATIVE_LOCKSTEP = 4,
    GES_NATIVE_CARTESIAN = 5,
    GES_NATIVE_PINNED = 1 << 2,
    GES_NATIVE_PRIVATE_FORMS = 0x13, ///< From that of a shape on.
    GES_NATIVE_LIST_FLAGS = 0x02,
    GES_NATIVE_MAP_FLAGS = 0x22,
    GES_NATIVE_MESSAGE_FLAGS = 0x42,
    GES_NATIVE_SHORT_TEXT = 16, ///< Comparing fewer bytes costs no work.
    GES_NATIVE_SHORT_NAME = 64, ///< Nor does looking them up.
    GES_NATIVE_SHAPE_BUCKETS = 64,
    GES_NATIVE_TABLE_BUCKETS_AT = 28,
    GES_NATIVE_FIRST_ROOM = 7, ///< Of a list builder.
    GES_NATIVE_ITEM_LIMIT = 9, ///< The place of MaxGeneratedCollectionItems in the limits.
    GES_NATIVE_MOST_OPERANDS = 5
};

typedef struct ges_native_object {
    uint32_t references;
    uint8_t flags;
    uint8_t size_class;
    uint16_t place;
} ges_native_object;

/// A list, a map with its shape first, a builder with its list, or a message with its signature and tags first.
typedef struct ges_native_container {
    ges_native_object object;
    uint32_t count;
    uint32_t room; ///< Left in a builder, and all of that in its list. In a message, 1 if no argument has an object.
    ges_native_item items[];
} ges_native_container;

/// After its keys lie their prefixes and a byte for each bucket, or in a table an index that ends in the buckets.
typedef struct ges_native_shape {
    ges_native_object object;
    uint32_t count, hash;
    uint64_t name;
    uint32_t capacity, mask; ///< Only in a table.
    ges_native_item header;
    ges_native_item keys[];
} ges_native_shape;

typedef struct ges_native_string {
    ges_native_object object;
    uint32_t length;
    uint32_t hash;
    uint32_t scalars;
    unsigned char bytes[];
} ges_native_string;

typedef struct ges_native_spatial {
    ges_native_object object;
    double xyz[3];
} ges_native_spatial;

typedef struct ges_native_range {
    ges_native_object object;
    int64_t length, from, to, step;
} ges_native_range;

/// An iterator over several sources, as it is laid out for two.
typedef struct ges_native_pairs {
    ges_native_object object;
    uint32_t count, mode;
    ges_native_item has_ended, entry, sources[2];
    int64_t positions[2], ends[2];
} ges_native_pairs;

typedef struct ges_native_free_object {
    ges_native_object object;
    struct ges_native_free_object *next;
} ges_native_free_object;

/// The start of a heap.
typedef struct ges_native_heap {
    int64_t room;
    int64_t work_left;
    struct {
        int kind;
        const char *name;
        int64_t limit;
        void *fault;
    } failure;
    uint32_t overdrawn, holds;
    ges_native_free_object *free_objects[8]; ///< By their size, in steps of 16 bytes.
} ges_native_heap;

/// The start of the virtual machine.
typedef struct ges_native_machine {
    ges_native_heap *heap;
    int64_t loops_left;
    const int32_t *limits;
} ges_native_machine;

/// The interpreter's step for an action, which has the host's constants and caches.
typedef struct ges_native_step {
    const void *code;
    uint8_t operands[14];
    union {
        /// For a step that makes a map, its header and shape, and for one that makes or adds to a list, true. Nothing
        /// if only the runtime may do that.
        ges_native_cell constant;
        struct {
            uint64_t header;
            uint64_t ignored;
        } pass;
        struct {
            uint64_t header;
            size_t offset;
        } member;
        struct {
            uint64_t header;
            uint8_t slots[8];
        } changes;
    } with;
    uint16_t sources[8];
    const void *op;
} ges_native_step;

/// The first step of a routine with open units has a byte for each, from `with` on.
#define GES_NATIVE_FIRST_OPEN_UNIT 32
#define GES_NATIVE_MOST_OPEN_UNITS 32

/// How a step ended, or why native code has stopped at one. The interpreter does whatever that calls for.
typedef enum ges_native_outcome {
    GES_NATIVE_GO_ON,
    GES_NATIVE_EDGE,                                ///< Plus the edge's number, as is the next.
    GES_NATIVE_TROUBLED_EDGE = GES_NATIVE_EDGE + 3, ///< With a failure, or overdrawn work.
    GES_NATIVE_TROUBLED = GES_NATIVE_TROUBLED_EDGE + 3,
    GES_NATIVE_RETURN,
    GES_NATIVE_LEAVE,
    GES_NATIVE_OUT_OF_FUEL,
    GES_NATIVE_OUT_OF_ROUNDS
} ges_native_outcome;

typedef struct ges_native_stop {
    int64_t fuel;
    uint32_t action;
    uint32_t outcome;
} ges_native_stop;

#define GES_NATIVE_MOST_STEP_KINDS 320

/// The runtime's functions. Generated code calls no others.
typedef struct ges_native_table {
    /// Whether native code may take small objects from the pools itself. A sanitizer would have to be told of that.
    int lends_pools;
    const uint32_t *bytes_by_class;
    void (*destroy)(void *heap, void *object);
    /// These two give NULL if the action's guard fails.
    ges_native_item *(*find_member)(ges_native_step *step, uint64_t header, uint64_t bits);
    ges_native_item *(*find_key)(uint64_t header, uint64_t bits, uint64_t key_header, uint64_t key_bits);
    /// Zero if the step's open unit cannot be that of this header.
    int (*bind_unit)(const ges_native_machine *machine, const ges_native_step *step, uint64_t found);
    /// 0, 1 or 2 for false, true or unknown.
    int (*truth)(uint64_t header, uint64_t bits);
    int (*allows_range)(const ges_native_machine *machine, int64_t last_index);
    double (*function)(const ges_native_step *step, double argument);
    double (*modulo)(double dividend, double divisor);
    double (*remainder)(double dividend, double divisor);
    void (*box_real)(void *heap, ges_native_cell *out, uint64_t header, double real);
    /// Zero after a failure.
    int (*box_vector)(void *heap, ges_native_cell *out, uint64_t header, double x, double y, double z);
    int (*may_open_map)(const ges_native_machine *machine, uint64_t header, uint64_t bits);
    /// These two give zero after a failure.
    int (*make_entry)(void *heap, ges_native_cell *out, ges_native_cell key, ges_native_cell value);
    int (*begin_list)(ges_native_machine *machine, ges_native_cell *out, int64_t count);
    /// Exchanges a list that a snapshot holds for a copy. Zero after a failure.
    int (*make_changeable)(void *heap, ges_native_cell *list);
    /// These three give an op's owned result, and may leave the heap troubled.
    ges_native_cell (*member)(ges_native_machine *machine, ges_native_step *step, uint64_t header, uint64_t bits);
    ges_native_cell (*operate)(ges_native_machine *machine, ges_native_step *step, ges_native_cell *operands);
    ges_native_cell (*extension)(ges_native_machine *machine, ges_native_step *step, ges_native_cell *operands);
    /// Signs and sends a message that has its arguments. It may too.
    void (*emit)(ges_native_machine *machine, ges_native_step *step, ges_native_container *message);
    /// Each runs one kind of step on boxed values as the interpreter does, and gives a ges_native_outcome.
    uint32_t (*steps[GES_NATIVE_MOST_STEP_KINDS])(ges_native_machine *machine, ges_native_step *step,
                                                  ges_native_cell *cells);
} ges_native_table;

/// Runs from the action `at`, with the slots in `cells`, and leaves there those that are needed after it.
typedef ges_native_stop (*ges_native_fn)(ges_native_machine *machine, ges_native_cell *cells, ges_native_step *steps,
                                         int64_t fuel, uint32_t at, const ges_native_table *table);

/// The first two fields are the same in every release.
struct ges_native_code {
    uint32_t version;
    char release[28];
    uint8_t content_hash[32];
    uint64_t plan_hash;
    uint32_t entry_count;
    const ges_native_fn *entries; ///< For each action, the function that can start there, or NULL.
};

#endif
