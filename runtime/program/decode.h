// From the bytes of a file to an image, which has yet to be validated.
#ifndef GES_PROGRAM_DECODE_H
#define GES_PROGRAM_DECODE_H

#include "program/image.h"
#include "program/refusal.h"

typedef struct ges_decoder {
    const uint8_t *file;
    size_t at;
    size_t end; ///< Of the file while reading its framing, and of the section while reading a payload.
    const ges_read_options *options;
    ges_image *image;
    ges_arena *arena; ///< For the image.
    ges_arena *scratch;
    ges_refusal *refusal;
    bool failed; ///< From then on every read gives zero, so that steps need not check each one.
    const uint8_t *required[GES_SECTION_CODE + 1]; ///< By type, where each required section's header is.
} ges_decoder;

/// Decodes the `end` bytes of a whole file.
bool ges_decode_file(ges_decoder *decoder);
/// The SHA-256 of a decoded file's required sections. Each has only one valid form, and they are taken in order.
void ges_hash_required_sections(const ges_decoder *decoder, uint8_t hash[32]);
/// Decodes the payload of a known section, from `at` to `end`.
bool ges_decode_payload(ges_decoder *decoder, ges_section_type type);

/// The section's name in a sentence, or NULL for one that this release does not know.
const char *ges_section_name(ges_section_type type);

#endif
