/// Saving a host's whole state, restoring it elsewhere, and hashing it to spot a desync. See docs/determinism.md.
///
/// All three need a ready host between handlers (see ges_host_finish_handler), and fail with GES_ERROR_STATE otherwise.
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
/// Replaces a host's state with a saved one. The host must have loaded the same programs and subscribed the same
/// handlers in the same order, those that were detached with messages still pending for them included. It need not have
/// started: restoring makes it ready without running initialization. A damaged, newer or mismatched save gives
/// GES_ERROR_FORMAT and a `save.*` code, and a failing codec GES_ERROR_FAULT; both leave the host unchanged.
GES_API ges_status ges_host_restore(ges_host *host, const void *bytes, size_t size, const ges_external_codec *codec,
                                    ges_diagnostic **error);
/// A 64-bit hash of the state that a save holds. Hosts in step give the same one on every platform.
GES_API ges_status ges_host_state_hash(ges_host *host, const ges_external_codec *codec, uint64_t *hash);

GES_END_DECLARATIONS

#endif
