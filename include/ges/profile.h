/// Where scripts spend their time, as a report in Markdown: by opcode, source line and instruction.
///
/// This is the library `ges-profile`, which needs the runtime and `ges-highlight`. See docs/editors.md.
#ifndef GES_PROFILE_H
#define GES_PROFILE_H

#include "ges/inspect.h"

GES_BEGIN_DECLARATIONS

/// The measurements of any hosts that take turns on one thread.
typedef struct ges_profile ges_profile;

/// Reads a monotonic clock.
typedef int64_t (*ges_nanoseconds_fn)(void *user);

/// Makes an empty profile. `allocator` is optional.
GES_API ges_status ges_profile_create(ges_nanoseconds_fn now, void *user, const ges_allocator *allocator,
                                      ges_profile **profile);
/// Frees a profile that no host uses any more.
GES_API void ges_profile_release(ges_profile *profile);
/// The callbacks that fill a profile, for ges_host_profile or a host's configuration.
GES_API const ges_profiler *ges_profile_hooks(const ges_profile *profile);
/// Writes the report on all that was measured so far. Fails with GES_ERROR_MEMORY if a program could not be.
GES_API ges_status ges_profile_write(const ges_profile *profile, ges_write_fn write, void *user);

GES_END_DECLARATIONS

#endif
