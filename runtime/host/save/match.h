// Pairing the registrants of a save with those of a host, whose scripts may have been patched since.
#ifndef GES_HOST_SAVE_MATCH_H
#define GES_HOST_SAVE_MATCH_H

#include "host/save/reader.h"

/// A handler as the save lists it.
typedef struct ges_saved_handler {
    const char *id; ///< `Hit(target)`, or `Hit(*)` by name.
    size_t spans;   ///< Where they are in a save of version 2.
} ges_saved_handler;

/// A registrant as the save lists it, or one of the host's that the save does not know.
typedef struct ges_saved_registrant {
    bool is_instance;
    ges_standing standing;
    int32_t priority;
    ges_identity identity;
    ges_outcome start;
    ges_saved_handler *handlers; ///< In its program's order. Version 1 reveals only those that have messages pending.
    size_t handler_count;
    size_t handler_capacity;
    void **by_id; ///< Its handlers, sorted. NULL if the match is exact.

    ges_registrant *ours;    ///< Held. NULL if the host lacks it.
    bool is_unchanged;       ///< Ours has the same digest, and so the same handlers.
    bool has_initialization; ///< Its delivery has been read.
    uint64_t *restarts;      ///< For each of our recipients, or NULL if all are 0.
    size_t served[2]; ///< How many of its handlers have had the current message: by its signature, and by its name.
} ges_saved_registrant;

/// Gives each saved registrant its partner, if it has one, and refuses another game's save. True if the match is exact.
bool ges_match_registrants(ges_save_reader *reader, ges_saved_registrant *saved, size_t count, bool knows_handlers);
/// The first of a registrant's sorted handlers whose id starts with a text, or NULL.
const ges_saved_handler *ges_find_saved_handler(const ges_saved_registrant *saved, ges_text start);

#endif
