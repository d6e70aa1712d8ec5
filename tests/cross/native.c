// Writes a program's native code, and attaches the code that was built in, so that each entry into it is counted.
#include "ges/native.h"

#include <stdio.h>
#include <stdlib.h>

#include "cross/check.h"
#include "ges/native/table.h"

/// Ends with NULL. CMakeLists.txt writes it.
extern const ges_native_code *const native_codes[];

static const ges_native_code *attached;
static ges_native_code counting;
static size_t entry_count;

static bool write_to_file(void *file, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, file) == size;
}

void write_native(const subject *topic, const char *path) {
    FILE *file = fopen(path, "wb");
    REQUIRE(file != NULL && ges_program_write_native(topic->program, write_to_file, file) == GES_OK);
    REQUIRE(fclose(file) == 0);
}

static ges_native_stop enter(ges_native_machine *machine, ges_native_cell *cells, ges_native_step *steps, int64_t fuel,
                             uint32_t at, const ges_native_table *table) {
    entry_count++;
    return attached->entries[at](machine, cells, steps, fuel, at, table);
}

void attach_native(const subject *topic) {
    ges_program *program = (ges_program *)topic->program;
    const ges_native_code *const *code = native_codes;
    while (*code != NULL && ges_program_attach_native(program, *code, NULL) != GES_OK) {
        code++;
    }
    attached = *code;
    REQUIRE(attached != NULL);
    ges_native_fn *entries = calloc(attached->entry_count, sizeof *entries);
    REQUIRE(entries != NULL);
    for (size_t at = 0; at < attached->entry_count; at++) {
        entries[at] = attached->entries[at] != NULL ? enter : NULL;
    }
    free((void *)counting.entries);
    counting = *attached;
    counting.entries = entries;
    REQUIRE(ges_program_attach_native(program, &counting, NULL) == GES_OK);
}

void report_entries(const subject *topic) {
    printf("%s entries %lu\n", topic->name, (unsigned long)entry_count);
    entry_count = 0;
}
