// The width of a scalar on a terminal.
#include "base/display.h"

#include "base/tables/widths.h"

size_t ges_display_width(uint32_t scalar) {
    size_t low = 0;
    for (size_t count = GES_COUNT_OF(WIDTH_RUNS); count > 1; count -= count / 2) {
        low += WIDTH_RUNS[low + count / 2] / 4 <= scalar ? count / 2 : 0;
    }
    return WIDTH_RUNS[low] % 4;
}
