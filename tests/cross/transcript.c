#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "cross/check.h"

void give_up(const char *file, int line, const char *condition) {
    fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
    exit(EXIT_FAILURE);
}

void note(ges_buffer *transcript, const char *format, ...) {
    char line[512];
    va_list arguments;
    va_start(arguments, format);
    int length = vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    REQUIRE(length >= 0 && (size_t)length < sizeof line && ges_buffer_write(transcript, line, (size_t)length));
}

void note_diagnostic(ges_buffer *transcript, const ges_diagnostic *diagnostic) {
    note(transcript, "%s", diagnostic->code);
    for (const ges_location *place = diagnostic->location; place != NULL; place = place->caller) {
        note(transcript, " at %" PRId32, place->address);
    }
    note(transcript, "\n");
}

void note_result(ges_buffer *transcript, const ges_run_result *result) {
    note(transcript, "state %" PRId32 ", ran %" PRIu64 ", handled %" PRIu64 ", sent %" PRIu64 " and %" PRIu64 "\n",
         result->state, result->executed_opcodes, result->processed_messages, result->emitted_messages,
         result->published_messages);
}

static const char *text_of(const ges_buffer *transcript) {
    return transcript->length != 0 ? transcript->data : "";
}

static void print_whole(const ges_buffer *transcript) {
    fwrite(text_of(transcript), 1, transcript->length, stdout);
}

void report(const subject *topic, const char *aspect, ges_buffer *transcript) {
    REQUIRE(!transcript->failed);
    if (topic->verbose) {
        print_whole(transcript);
    }
    printf("%s %s %016" PRIx64 "\n", topic->name, aspect, ges_hash_bytes(text_of(transcript), transcript->length));
    ges_buffer_release(transcript);
}

void compare(const subject *topic, const char *what, const ges_buffer *expected, const ges_buffer *actual) {
    if (expected->length != actual->length || memcmp(text_of(expected), text_of(actual), actual->length) != 0) {
        printf("%s FAILED %s\n", topic->name, what);
        if (topic->verbose) {
            print_whole(expected);
            puts("-- became --");
            print_whole(actual);
        }
    }
}
