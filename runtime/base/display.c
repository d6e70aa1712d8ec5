// The width of a scalar on a terminal.
#include "base/display.h"

#include <utf8proc.h>

size_t ges_display_width(uint32_t scalar) {
    return (size_t)utf8proc_charwidth((utf8proc_int32_t)scalar);
}
