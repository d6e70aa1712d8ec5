// The functions of <ges/base.h>.
#include <string.h>

#include "base/float_mode.h"
#include "base/memory.h"

uint32_t ges_abi_version(void) {
    return GES_ABI_VERSION;
}

const char *ges_version(void) {
    return GES_VERSION;
}

void ges_in_standard_mode(void (*work)(void *user), void *user) {
    // Volatile, so that not even a link-time optimiser can move the arithmetic across the switch.
    void (*volatile opaque)(void *user) = work;
    if (work != NULL) {
        GES_IN_STANDARD_MODE(opaque(user));
    }
}

const char *ges_status_message(ges_status status) {
    switch (status) {
    case GES_OK: return "success";
    case GES_ERROR_ARGUMENT: return "an argument is missing or invalid";
    case GES_ERROR_MEMORY: return "out of memory";
    case GES_ERROR_STATE: return "the call is not allowed in this state";
    case GES_ERROR_ENCODING: return "the text is not valid UTF-8";
    case GES_ERROR_NAME: return "a name, label, tag or signature is not valid";
    case GES_ERROR_DUPLICATE: return "a name or a destroy hook is used twice";
    case GES_ERROR_CAPACITY: return "the destination is too small";
    case GES_ERROR_LIMIT: return "a limit was exceeded";
    case GES_ERROR_WRITE: return "the writer refused the output";
    case GES_ERROR_COMPILE: return "the source has errors";
    case GES_ERROR_FORMAT: return "the data is malformed or does not fit";
    case GES_ERROR_LINK: return "the program cannot be loaded";
    case GES_ERROR_START: return "a script's initialization failed";
    case GES_ERROR_FAULT: return "a callback failed";
    default: return "unknown status";
    }
}

ges_text ges_text_from(const char *string) {
    return (ges_text){string, string != NULL ? strlen(string) : 0};
}

bool ges_buffer_write(void *buffer, const void *bytes, size_t length) {
    ges_buffer *self = buffer;
    if (!GES_IS_WHOLE(self) || self->failed || (bytes == NULL && length != 0)) {
        return false;
    }
    if (length >= self->capacity - self->length) {
        ges_allocator allocator;
        self->failed = length >= SIZE_MAX - self->length || !ges_allocator_resolve(self->allocator, &allocator) ||
                       !ges_reserve(&allocator, &self->data, &self->capacity, self->length + length + 1, 1);
        if (self->failed) {
            return false;
        }
    }
    if (length != 0) {
        memcpy(self->data + self->length, bytes, length);
    }
    self->length += length;
    self->data[self->length] = '\0';
    return true;
}

void ges_buffer_release(ges_buffer *buffer) {
    ges_allocator allocator;
    if (GES_IS_WHOLE(buffer) && ges_allocator_resolve(buffer->allocator, &allocator)) {
        ges_deallocate(&allocator, buffer->data, buffer->capacity);
        buffer->data = NULL;
        buffer->length = 0;
        buffer->capacity = 0;
        buffer->failed = false;
    }
}
