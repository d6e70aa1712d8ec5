// The numbers of the save format, which docs/save-format.md describes. They are permanent.
#ifndef GES_HOST_SAVE_FORMAT_H
#define GES_HOST_SAVE_FORMAT_H

#include "ges/save.h"
#include "host/pairing/pairing.h"

#define GES_SAVE_MAGIC "GESS"

enum {
    GES_SAVE_VERSION_OFFSET = 4,
    GES_SAVE_SIZE_OFFSET = 8,
    GES_SAVE_HEADER_BYTES = 16,
    GES_SAVE_CHECKSUM_BYTES = 8
};

typedef enum ges_standing {
    GES_STANDING_RETIRED = 0,
    GES_STANDING_DETACHED = 1,
    GES_STANDING_ATTACHED = 2
} ges_standing;

/// A delivery's flags are those of the queue, and this one.
enum {
    GES_SAVED_STAGED = 16
};

/// What starts a cascade, or in version 1 a route. Higher numbers repeat an earlier one.
enum {
    GES_SAVED_NONE = 0,
    GES_SAVED_NEW = 1,
    GES_SAVED_FIRST = 2
};

/// A delivery's owner. Higher numbers are later positions among the registrants.
enum {
    GES_SAVED_NO_OWNER = 0,
    GES_SAVED_UNKNOWN_OWNER = 1,
    GES_SAVED_FIRST_OWNER = 2
};

/// The instructions of the stack machine that builds a message.
typedef enum ges_saved_step {
    GES_SAVED_END = 0,
    GES_SAVED_NOTHING = 1,
    GES_SAVED_FALSE = 2,
    GES_SAVED_TRUE = 3,
    GES_SAVED_INTEGER = 4,
    GES_SAVED_FLOAT = 5,
    GES_SAVED_PERCENTAGE = 6,
    GES_SAVED_SERIES = 7,
    GES_SAVED_EXTERNAL = 8,
    GES_SAVED_REPEAT = 9,
    GES_SAVED_TAG = 10,
    GES_SAVED_VECTOR = 11,
    GES_SAVED_POINT = 12,

    // Each of the rest makes an object that GES_SAVED_REPEAT can name.
    GES_SAVED_TEXT = 13,
    GES_SAVED_COORDINATES = 14,
    GES_SAVED_INTEGER_RANGE = 15,
    GES_SAVED_FLOAT_RANGE = 16,
    GES_SAVED_DICE = 17,
    GES_SAVED_HANDLER = 18,
    GES_SAVED_ENCODED_EXTERNAL = 19,
    GES_SAVED_LIST = 20,
    GES_SAVED_SHAPE = 21,
    GES_SAVED_MAP = 22,
    GES_SAVED_MESSAGE = 23,
    GES_SAVED_INTERNED_TEXT = 24,
    GES_SAVED_INTERNED_SHAPE = 25,
    GES_SAVED_BYTES = 26,
    GES_SAVED_STORED_EXTERNAL = 27,
    GES_SAVED_COMPUTED_MAP = 28,
    GES_SAVED_MOUNTED = 29
} ges_saved_step;

#define GES_LAST_SAVED_STEP GES_SAVED_MOUNTED

GES_INLINE ges_standing ges_standing_of(const ges_registrant *registrant) {
    return registrant->attached        ? GES_STANDING_ATTACHED
           : registrant->captures != 0 ? GES_STANDING_DETACHED
                                       : GES_STANDING_RETIRED;
}

/// The bytes of a digest: a program's content hash, or a subscription's digest.
GES_INLINE size_t ges_digest_size(bool is_instance) {
    return is_instance ? 32 : 8;
}

/// A hash of the last numbers of a stream's configured sequence.
uint64_t ges_sequence_digest(const ges_random *random, size_t count);
/// Whether a host is between handlers and outside callbacks, and a codec absent or whole.
ges_status ges_check_between_handlers(const ges_host *host, const ges_external_codec *codec);

#endif
