// Decodes the input of a shellcade callback. Any bytes are safe to decode, and trailing ones are ignored.
#ifndef CONSOLE_SHELLCADE_CALL_H
#define CONSOLE_SHELLCADE_CALL_H

#include "console.h"

enum {
    ROSTER_CAPACITY = 1024
};

typedef struct member {
    uint64_t identity;   ///< A hash of what outlasts a connection: the account, or else the handle. Never zero.
    uint64_t connection; ///< A hash that tells one account's terminals apart, until the room hibernates.
    char name[CONSOLE_NAME_SIZE];
} member;

typedef struct call {
    int64_t nanoseconds;
    int64_t seed;
    uint32_t member_count;
    member members[ROSTER_CAPACITY];

    uint64_t offset;
    uint64_t length;
    bool is_short; ///< A read went past the end, and gave zero.
} call;

/// Reads the context that starts every input. False if it is cut short.
bool call_read_context(call *self);
/// Reads the index of a player. False if it is missing, or not in the roster.
bool call_read_player(call *self, uint32_t *index);
/// Reads a key or a character. False if it is missing, unknown or not one of the console's buttons.
bool call_read_button(call *self, console_button *button);

#endif
