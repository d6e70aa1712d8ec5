// cmocka, with the headers that it needs before it.
#ifndef GES_TESTS_CHECK_H
#define GES_TESTS_CHECK_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define assert_ok(status) assert_int_equal((status), GES_OK)

#endif
