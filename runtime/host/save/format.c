// What writing and restoring a save share: the sequence's digest and when a host may do either.
#include "host/save/format.h"

#include "base/hash.h"

uint64_t ges_sequence_digest(const ges_random *random, size_t count) {
    uint64_t hash = 0;
    for (size_t index = random->sequence_count - count; index < random->sequence_count; index++) {
        hash = ges_hash_word(hash, ges_binary64_bits(random->sequence[index]));
    }
    return hash;
}

ges_status ges_check_between_handlers(const ges_host *host, const ges_external_codec *codec) {
    if (host == NULL || !GES_IS_ABSENT_OR_WHOLE(codec)) {
        return GES_ERROR_ARGUMENT;
    }
    return host->activity == GES_ACTIVITY_NONE && host->dispatch.running == NULL ? GES_OK : GES_ERROR_STATE;
}
