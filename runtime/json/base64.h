// Padded standard Base64 (RFC 4648, section 4), which is how JSON holds Bytes.
#ifndef GES_JSON_BASE64_H
#define GES_JSON_BASE64_H

#include "base/output.h"
#include "value/make.h"

void ges_put_base64(ges_output *output, const ges_bytes *bytes);
/// Nothing after a failure, and for any spelling but the one that ges_put_base64 writes.
ges_value ges_bytes_of_base64(ges_heap *heap, ges_text text);

#endif
