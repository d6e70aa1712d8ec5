/// Saving a host's whole state, restoring it, hashing it to spot a desync, and patching it. See docs/saves.md.
///
/// Saving, restoring and hashing need a host between handlers (see ges_host_finish_handler), and fail with
/// GES_ERROR_STATE otherwise.
#ifndef GES_SAVE_H
#define GES_SAVE_H

#include "ges/host.h"

GES_BEGIN_DECLARATIONS

/// The format version that this release writes. Every later release reads it.
#define GES_SAVE_VERSION 2

/// Stores every external value. Without one, a value is its type's name and its payload, which suits entity ids: the
/// type is found again in the host's catalog. A type with `release_payload` needs a codec.
typedef struct ges_external_codec {
    uint32_t struct_size;
    void *user;
    /// Writes the bytes that stand for a value.
    ges_status (*encode)(void *user, ges_value value, ges_write_fn write, void *write_user);
    /// Makes the value again from those bytes, and answers through ges_call_return.
    ges_status (*decode)(void *user, ges_call *call, const char *type_name, const void *bytes, size_t size);
} ges_external_codec;

/// Writes the queue, delayed messages, captured recipients, random stream and instances, whole or not at all. `codec`
/// is optional. An external value that cannot be saved gives GES_ERROR_FAULT. See docs/save-format.md.
GES_API ges_status ges_host_save(ges_host *host, const ges_external_codec *codec, ges_write_fn write, void *user,
                                 ges_diagnostic **error);
/// Replaces a host's state with a saved one. The host need not have started: restoring makes it ready. Its programs and
/// native handlers may have been edited, added, removed or reordered since. Pending messages go to today's handlers of
/// the same module and signature, and to native ones of the same signature and tags; the others become orphans (see
/// ges_host_orphans). Only a program that the save does not know initializes, in the next pump. A damaged or newer
/// save, or one with no program in common, gives GES_ERROR_FORMAT and a `save.*` code, and a failing codec
/// GES_ERROR_FAULT; both leave the host unchanged.
GES_API ges_status ges_host_restore(ges_host *host, const void *bytes, size_t size, const ges_external_codec *codec,
                                    ges_diagnostic **error);
/// Whether the last successful restore found just the saved programs and handlers, unchanged and in their order. Only
/// then is the host sure to go on as the one that saved, as lockstep needs.
GES_API bool ges_host_restore_was_exact(const ges_host *host);

/// Is shown an orphan, with the time that it has left, and its name and sender if it is a named timer. Returns false to
/// leave it, and true to take it. The message that it then stores in `successor`, which the host releases, goes to
/// today's handlers in the orphan's place, with its deadline, name and period. Without one the orphan is dropped. It
/// may make values, but may not change the host.
typedef bool (*ges_orphan_fn)(void *user, const ges_timer_info *orphan, ges_message **successor);
/// Shows each pending message that a restore, a reload or a rewind has left without a recipient, in the order of
/// delivery. One that is left goes to `undeliverable` in its turn, or else is that pump's `runtime.orphanedMessage`,
/// and so does a successor that nothing handles. After GES_ERROR_MEMORY, those that could not be sent on are still
/// orphans.
GES_API ges_status ges_host_orphans(ges_host *host, ges_orphan_fn adopt, void *user);

/// A 64-bit hash of the state that a save holds. Hosts in step give the same one on every platform.
GES_API ges_status ges_host_state_hash(ges_host *host, const ges_external_codec *codec, uint64_t *hash);

GES_END_DECLARATIONS

#endif
