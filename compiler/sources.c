// Checks a caller's sources, and readies a compilation for them.
#include "sources.h"

#include <string.h>

#include "base/hash.h"
#include "base/names.h"
#include "base/utf8.h"
#include "syntax/token.h"

#define UNNAMED_SOURCE "<source>"

enum {
    BYTES_PER_SOURCE_BYTE = 48, ///< What compiling code without comments takes.
    MOST_EXPECTED_SOURCE_BYTES = 512 * 1024
};

ges_status ges_accept_sources(const ges_source *sources, size_t count) {
    if (count > 0 && !GES_IS_WHOLE(sources)) {
        return GES_ERROR_ARGUMENT;
    }
    if (count > GES_MAX_SOURCE_BYTES) {
        return GES_ERROR_LIMIT;
    }
    size_t room = GES_MAX_SOURCE_BYTES;
    for (size_t i = 0; i < count; i++) {
        const ges_source *source = GES_ELEMENT(ges_source, sources, i);
        if (source->text.data == NULL && source->text.length > 0) {
            return GES_ERROR_ARGUMENT;
        }
        if (source->name != NULL && !ges_utf8_is_valid(source->name, strlen(source->name))) {
            return GES_ERROR_ENCODING;
        }
        if (source->text.length > room) {
            return GES_ERROR_LIMIT;
        }
        room -= source->text.length;
    }
    return GES_OK;
}

ges_unit_source ges_unit_source_of(const ges_source *given) {
    ges_text text = given->text.data != NULL ? given->text : GES_LITERAL("");
    size_t mark = ges_utf8_bom_length(text.data, text.length);
    return (ges_unit_source){.name = given->name != NULL && given->name[0] != '\0' ? given->name : UNNAMED_SOURCE,
                             .text = text.data + mark,
                             .length = (uint32_t)(text.length - mark)};
}

void ges_take_sources(ges_compilation *c, const ges_source *sources, size_t count) {
    size_t length = 0;
    for (size_t i = 0; i < count; i++) {
        ges_text text = GES_ELEMENT(ges_source, sources, i)->text;
        length += text.length;
        c->hash_seed = ges_hash_word(c->hash_seed, ges_hash_bytes(text.data != NULL ? text.data : "", text.length));
    }
    c->arena.expected =
        (length < MOST_EXPECTED_SOURCE_BYTES ? length : MOST_EXPECTED_SOURCE_BYTES) * BYTES_PER_SOURCE_BYTE;
    c->sources = ges_compilation_allocate(c, count, sizeof *c->sources);
    ges_declare_words(c);
    for (uint32_t i = 0; i < count && !c->out_of_memory; i++) {
        c->sources[i] = ges_unit_source_of(GES_ELEMENT(ges_source, sources, i));
        c->source_count++;
    }
}
