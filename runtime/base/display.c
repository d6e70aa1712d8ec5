// The width of a scalar on a terminal.
#include "base/display.h"

#include "base/tables/widths.h"

size_t ges_display_width(uint32_t scalar) {
    const uint16_t *page = &WIDTH_PAGES[scalar / WIDTH_PAGE_SIZE];
    size_t low = page[0];
    for (size_t count = page[1] - low; count > 1; count -= count / 2) {
        low += WIDTH_RUNS[low + count / 2] / 4U <= scalar % WIDTH_PAGE_SIZE ? count / 2 : 0;
    }
    return WIDTH_RUNS[low] % 4U;
}
