// Writes JUnit XML, in which a user's text stays text.
#include "test/junit.h"

#include <inttypes.h>
#include <string.h>
#include <utf8proc.h>

#include "test/trial.h"

/// What XML cannot hold, even as a reference, is spelt out.
static void put_text(ges_buffer *xml, ges_text text, bool is_attribute) {
    for (size_t at = 0; at < text.length;) {
        utf8proc_int32_t scalar = 0;
        utf8proc_ssize_t size =
            utf8proc_iterate((const utf8proc_uint8_t *)text.data + at, (utf8proc_ssize_t)(text.length - at), &scalar);
        bool is_space = scalar == '\n' || scalar == '\t' || scalar == '\r';
        if (size <= 0) {
            ges_cli_print(xml, "\\x%02X", (unsigned char)text.data[at]);
        } else if ((scalar < ' ' && !is_space) || scalar == 0xFFFE || scalar == 0xFFFF) {
            ges_cli_print(xml, "\\u{%X}", (unsigned)scalar);
        } else if (scalar < 0x80 && strchr(is_attribute ? "<>&\"\r\n\t" : "<>&\r", scalar) != NULL) {
            ges_cli_print(xml, "&#%d;", (int)scalar);
        } else {
            ges_cli_put_text(xml, (ges_text){text.data + at, (size_t)size});
        }
        at += size > 0 ? (size_t)size : 1;
    }
}

static void put_attribute(ges_buffer *xml, const char *name, const char *value) {
    ges_cli_print(xml, " %s=\"", name);
    put_text(xml, ges_text_from(value), true);
    ges_cli_put(xml, "\"");
}

static void put_problem(ges_buffer *xml, const char *element, const ges_diagnostic *problem) {
    ges_buffer text = GES_INIT(ges_buffer);
    ges_diagnostic_write(problem, 0, ges_cli_append, &text);
    ges_cli_print(xml, "      <%s", element);
    put_attribute(xml, "type", problem->code);
    put_attribute(xml, "message", problem->message);
    ges_cli_put(xml, ">");
    put_text(xml, ges_cli_contents(&text), false);
    ges_cli_print(xml, "</%s>\n", element);
    ges_buffer_release(&text);
}

void ges_cli_add_case(ges_cli_tally *suite, const char *file, const char *name, const ges_diagnostic *problem,
                      ges_text output, int64_t nanoseconds) {
    ges_buffer *xml = &suite->xml;
    suite->tests++;
    ges_cli_put(xml, "    <testcase");
    put_attribute(xml, "classname", file);
    put_attribute(xml, "name", name);
    ges_cli_print(xml, " time=\"%" PRId64 ".%03d\">\n", nanoseconds / 1000000000, (int)(nanoseconds / 1000000 % 1000));
    if (problem != NULL) {
        bool is_unmet = strcmp(problem->code, GES_CLI_CODE_EXPECTATION) == 0;
        ++*(is_unmet ? &suite->failures : &suite->errors);
        put_problem(xml, is_unmet ? "failure" : "error", problem);
    }
    if (output.length > 0) {
        ges_cli_put(xml, "      <system-out>");
        put_text(xml, output, false);
        ges_cli_put(xml, "</system-out>\n");
    }
    ges_cli_put(xml, "    </testcase>\n");
}

static void put_counts_and_parts(ges_buffer *xml, const ges_cli_tally *tally) {
    ges_cli_print(xml, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\">\n", tally->tests, tally->failures,
                  tally->errors);
    ges_cli_put_text(xml, ges_cli_contents(&tally->xml));
}

void ges_cli_add_suite(ges_cli_tally *all, ges_cli_tally *suite, const char *file) {
    if (suite->tests > 0) {
        ges_cli_put(&all->xml, "  <testsuite");
        put_attribute(&all->xml, "name", file);
        put_counts_and_parts(&all->xml, suite);
        ges_cli_put(&all->xml, "  </testsuite>\n");
    }
    all->tests += suite->tests;
    all->failures += suite->failures;
    all->errors += suite->errors;
    ges_buffer_release(&suite->xml);
}

void ges_cli_put_junit(ges_buffer *file, const ges_cli_tally *all) {
    ges_cli_put(file, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites");
    put_counts_and_parts(file, all);
    ges_cli_put(file, "</testsuites>\n");
}
