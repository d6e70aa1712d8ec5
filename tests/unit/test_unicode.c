// The runtime's own UTF-8 and display widths, against utf8proc.
#include <utf8proc.h>

#include "base/display.h"
#include "base/tables/widths.h"
#include "base/utf8.h"
#include "support/check.h"

static void every_scalar_is_encoded_and_as_wide_as_in_utf8proc(void **state) {
    (void)state;
    bool has_same_widths = strcmp(utf8proc_unicode_version(), WIDTHS_UNICODE_VERSION) == 0;
    for (uint32_t scalar = 0; scalar <= 0x10FFFF; scalar += scalar == 0xD7FF ? 0x801 : 1) {
        char ours[4];
        utf8proc_uint8_t theirs[4];
        uint32_t decoded;
        size_t size = ges_utf8_encode(scalar, ours);
        assert_int_equal(size, utf8proc_encode_char((utf8proc_int32_t)scalar, theirs));
        assert_memory_equal(ours, theirs, size);
        assert_true(ges_utf8_decode(ours, size, &decoded) == size && decoded == scalar);
        assert_int_equal(ges_utf8_decode(ours, size - 1, &decoded), 0);
        assert_true(!has_same_widths || ges_display_width(scalar) == (size_t)utf8proc_charwidth((int32_t)scalar));
    }
    assert_true(ges_display_width('a') == 1 && ges_display_width(0x0301) == 0 && ges_display_width(0x4E2D) == 2);
}

static void the_same_bytes_are_refused(void **state) {
    (void)state;
    static const uint8_t ENDS[] = {0x00, 0x7F, 0x80, 0xBF, 0xC0};
    for (unsigned start = 0; start <= UINT16_MAX; start++) {
        for (size_t end = 0; end < sizeof ENDS * sizeof ENDS; end++) {
            const uint8_t bytes[] = {(uint8_t)(start >> 8), (uint8_t)start, ENDS[end / sizeof ENDS],
                                     ENDS[end % sizeof ENDS]};
            utf8proc_int32_t theirs;
            uint32_t ours;
            utf8proc_ssize_t size = utf8proc_iterate(bytes, sizeof bytes, &theirs);
            assert_int_equal(ges_utf8_decode((const char *)bytes, sizeof bytes, &ours), size > 0 ? size : 0);
        }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_scalar_is_encoded_and_as_wide_as_in_utf8proc),
                                       cmocka_unit_test(the_same_bytes_are_refused)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
