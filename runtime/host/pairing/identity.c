// What a program or a native handler is known by.
#include "base/hash.h"
#include "host/pairing/pairing.h"

#define ANONYMOUS_PREFIX "anonymous.m"

static uint64_t hash_source(const ges_image *image) {
    ges_text name = image->mapped_source_count != 0     ? image->mapped_sources->name
                    : image->archived_source_count != 0 ? image->archived_sources->name
                                                        : GES_LITERAL("");
    // The compiler calls a source without a name `<source>`.
    return name.length != 0 && name.data[0] != '<' ? ges_hash_bytes(name.data, name.length) : 0;
}

void ges_identify_module(ges_identity *identity, const char *name) {
    identity->module = ges_hash_bytes(name, strlen(name));
    identity->is_anonymous = strncmp(name, ANONYMOUS_PREFIX, sizeof ANONYMOUS_PREFIX - 1) == 0;
}

ges_identity ges_identity_of(const ges_registrant *registrant) {
    ges_identity identity = {.module = 0};
    if (registrant->is_instance) {
        const ges_program *program = ((const ges_instance *)registrant)->program;
        ges_identify_module(&identity, ges_program_name(program));
        identity.source = hash_source(&program->image);
        memcpy(identity.digest, program->content_hash, sizeof identity.digest);
        return identity;
    }
    uint64_t hash = ((const ges_subscription *)registrant)->digest;
    for (size_t index = 0; index < sizeof hash; index++) {
        identity.digest[index] = (uint8_t)(hash >> (8 * index));
    }
    return identity;
}

ges_candidate ges_candidate_of(ges_registrant *registrant) {
    return (ges_candidate){.ours = registrant,
                           .is_instance = registrant->is_instance,
                           .is_needed = registrant->attached,
                           .priority = registrant->priority,
                           .identity = ges_identity_of(registrant)};
}
