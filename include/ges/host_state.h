/// A host's lasting state: one map from texts to values, which saves, snapshots and the state hash cover.
///
/// Scripts reach it through the library in state.h. A write is seen at once. A read or write takes a time that depends
/// on the key's length, whatever else the map holds. See docs/state.md.
///
/// `part` is NULL for the whole map. Otherwise the call sees what a mod with that part does: `key` stands for
/// `part/key`, and mounted data is visible too. A key or part that breaks the rules here gives GES_ERROR_NAME.
#ifndef GES_HOST_STATE_H
#define GES_HOST_STATE_H

#include "ges/host.h"

GES_BEGIN_DECLARATIONS

/// The most bytes in a key, its part and slash included.
#define GES_MAX_STATE_KEY_BYTES 1024

/// Gives the value of a key, or Nothing. It is borrowed until the next call that may change the host.
GES_API ges_status ges_host_read_state(ges_host *host, const char *part, ges_text key, ges_value *value);
/// Sets a key to a value, or removes it if that is Nothing. Fails with GES_ERROR_DUPLICATE if data is mounted there,
/// GES_ERROR_LIMIT past `max_memory_bytes`, and GES_ERROR_STATE from an observer.
GES_API ges_status ges_host_write_state(ges_host *host, const char *part, ges_text key, ges_value value);
/// Makes a list, in the host's heap, of the keys that start with `prefix`, in the order of their bytes. Mounted data is
/// left out. Release the result. Fails with GES_ERROR_STATE from an observer.
GES_API ges_status ges_host_list_state(ges_host *host, const char *part, ges_text prefix, ges_value *keys);
/// Copies in read-only data, which hides what was written to its key. Nothing unmounts it. Like a program, it is no
/// part of a save or snapshot and outlasts a reset, but the state hash covers it. Fails as a write does.
GES_API ges_status ges_host_mount(ges_host *host, ges_text key, ges_value data);

/// Confines a loaded program to a part of the state, also after it is replaced, or with NULL frees it. A part's name is
/// not empty and has no slash. Call it before the program initializes.
GES_API ges_status ges_instance_confine(ges_instance *instance, const char *part);
/// The part of the script that called an extension, or NULL.
GES_API const char *ges_context_part(ges_context *context);

GES_END_DECLARATIONS

#endif
