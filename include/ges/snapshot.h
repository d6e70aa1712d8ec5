/// Snapshots for rollback: take one every frame, and go back to any of them. See docs/saves.md.
///
/// A snapshot holds what a save does, but stays inside its host and copies no value. Keeping one changes nothing that a
/// script, a limit or the state hash can see.
#ifndef GES_SNAPSHOT_H
#define GES_SNAPSHOT_H

#include "ges/host.h"

GES_BEGIN_DECLARATIONS

/// A host's state at one moment. Use it on the host's thread. It stays safe to release after its host is gone.
typedef struct ges_snapshot ges_snapshot;

/// Makes a snapshot if `*snapshot` is NULL, and otherwise overwrites that one, which must be this host's.
/// Needs a ready host between handlers (see ges_host_finish_handler), and fails with GES_ERROR_STATE otherwise.
/// After GES_ERROR_MEMORY the snapshot is released and `*snapshot` is NULL, so that it cannot pass for the new one.
GES_API ges_status ges_host_snapshot(ges_host *host, ges_snapshot **snapshot);

/// Takes a host back to one of its snapshots, at once or not at all. All snapshots stay usable, as do the values,
/// signatures and handles that the engine holds. A paused handler is dropped. Fails with GES_ERROR_STATE from a
/// callback.
///
/// Programs and native handlers stay as they are now, and get the snapshot's messages as they would a save's. `exact`
/// is optional, and tells whether they are just those of the snapshot, as lockstep needs.
GES_API ges_status ges_host_rewind(ges_host *host, const ges_snapshot *snapshot, bool *exact);

/// Frees a snapshot, and the values that only it kept.
GES_API void ges_snapshot_release(ges_snapshot *snapshot);

GES_END_DECLARATIONS

#endif
