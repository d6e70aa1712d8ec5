// The same bytes in every locale. French has a decimal comma, and Turkish other cases for the letter I.
// The build generates both locales, and CTest sets LOCPATH to where they are.
#include <ctype.h>
#include <locale.h>
#include <string.h>

#include "support/check.h"
#include "support/pipeline.h"

static void compare_with_c(const char *name, bool (*is_in_force)(void)) {
    ges_buffer expected = GES_INIT(ges_buffer);
    ges_buffer actual = GES_INIT(ges_buffer);
    if (setlocale(LC_ALL, name) == NULL) {
        print_message("Skipped: the locale %s is missing.\n", name);
        skip();
    }
    assert_true(is_in_force());
    assert_ok(run_pipeline(NULL, &actual));
    assert_string_equal(setlocale(LC_ALL, NULL), name);
    assert_true(is_in_force());

    assert_non_null(setlocale(LC_ALL, "C"));
    assert_ok(run_pipeline(NULL, &expected));
    assert_int_equal(actual.length, expected.length);
    assert_memory_equal(actual.data, expected.data, expected.length);
    ges_buffer_release(&expected);
    ges_buffer_release(&actual);
}

static bool has_decimal_comma(void) {
    return strcmp(localeconv()->decimal_point, ",") == 0;
}

static bool has_dotless_i(void) {
    return tolower('I') != 'i' && isalpha(0xFD);
}

static void french(void **state) {
    (void)state;
    compare_with_c("fr_FR.ISO-8859-1", has_decimal_comma);
}

static void turkish(void **state) {
    (void)state;
    compare_with_c("tr_TR.ISO-8859-9", has_dotless_i);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(french), cmocka_unit_test(turkish)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
