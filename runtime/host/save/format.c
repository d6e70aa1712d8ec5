// What writing and restoring a save share: identities, the sequence's digest and when a host may do either.
#include "host/save/format.h"

#include "base/hash.h"

static uint64_t hash_source(const ges_image *image) {
    ges_text name = image->mapped_source_count != 0     ? image->mapped_sources->name
                    : image->archived_source_count != 0 ? image->archived_sources->name
                                                        : GES_LITERAL("");
    // The compiler calls a source without a name `<source>`.
    return name.length != 0 && name.data[0] != '<' ? ges_hash_bytes(name.data, name.length) : 0;
}

ges_identity ges_identity_of(const ges_registrant *registrant) {
    ges_identity identity = {NULL, {0}, 0};
    if (registrant->is_instance) {
        const ges_program *program = ((const ges_instance *)registrant)->program;
        identity.name = ges_program_name(program);
        identity.source = hash_source(&program->image);
        memcpy(identity.digest, program->content_hash, sizeof identity.digest);
        return identity;
    }
    uint64_t hash = ((const ges_subscription *)registrant)->digest;
    identity.name = registrant->recipients != NULL ? registrant->recipients->dispatch_id : "";
    for (size_t index = 0; index < sizeof hash; index++) {
        identity.digest[index] = (uint8_t)(hash >> (8 * index));
    }
    return identity;
}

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
