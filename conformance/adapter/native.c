// The variant that runs programs by their native code. It takes two runs, with a C compiler between them.
#include <stdio.h>

#include "case.h"
#include "ges/native.h"

#if defined(__unix__) || defined(__APPLE__)
#include <dlfcn.h>

static bool write_bytes(void *file, const void *bytes, size_t length) {
    return fwrite(bytes, 1, length, file) == length;
}

static ges_status write_source(const ges_program *program, const char *path, const char *name) {
    FILE *file = fopen(path, "w");
    if (file == NULL) {
        return GES_ERROR_WRITE;
    }
    (void)fprintf(file, "#define GES_NATIVE_NAME %s\n", name);
    ges_status status = ges_program_write_native(program, write_bytes, file);
    return fclose(file) != 0 ? GES_ERROR_WRITE : status;
}

bool ges_case_use_native(ges_case *test, ges_program *program) {
    ges_program_info info = GES_INIT(ges_program_info);
    char name[80] = "code_";
    char path[4096];
    (void)ges_program_describe(program, &info);
    for (size_t index = 0; index < sizeof info.content_hash; index++) {
        (void)snprintf(name + 5 + 2 * index, 3, "%02x", info.content_hash[index]);
    }
    (void)snprintf(path, sizeof path, "%s/all.so", test->variant->native_folder);
    void *library = dlopen(path, RTLD_NOW);
    if (library == NULL) {
        (void)snprintf(path, sizeof path, "%s/%s.c", test->variant->native_folder, name);
        return ges_case_check(test, write_source(program, path, name), "write native code");
    }
    const ges_native_code *code = dlsym(library, name);
    return code == NULL || ges_case_check(test, ges_program_attach_native(program, code, NULL), "attach native code");
}

#else

bool ges_case_use_native(ges_case *test, ges_program *program) {
    (void)program;
    return ges_case_fail(test, "native code", "this system cannot load it");
}

#endif
