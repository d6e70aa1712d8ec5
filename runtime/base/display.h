// Showing users' text on a terminal: what must be escaped, and how wide the rest is.
#ifndef GES_BASE_DISPLAY_H
#define GES_BASE_DISPLAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/attributes.h"

/// Whether a scalar could drive a terminal, reorder or break the text around it, or hide in it.
GES_INLINE bool ges_is_unsafe_to_display(uint32_t scalar) {
    bool is_control = scalar < 0x20 || (scalar >= 0x7F && scalar <= 0x9F);
    bool sets_direction = scalar == 0x061C || scalar == 0x200E || scalar == 0x200F ||
                          (scalar >= 0x202A && scalar <= 0x202E) || (scalar >= 0x2066 && scalar <= 0x2069);
    return is_control || sets_direction || scalar == 0x2028 || scalar == 0x2029 || scalar == 0x200B || scalar == 0xFEFF;
}

/// The cells that a scalar takes: 0, 1 or 2.
size_t ges_display_width(uint32_t scalar);

#endif
