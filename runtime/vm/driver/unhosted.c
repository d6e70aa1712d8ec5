// Linking a program only to read its plan.
#include "vm/driver/unhosted.h"

#include "vm/driver/driver.h"

ges_status ges_with_module(const ges_program *program, ges_status (*use)(const ges_module *module, void *user),
                           void *user) {
    ges_heap heap;
    ges_heap_begin(&heap, &program->arena.allocator);
    const ges_limits limits = {.max_register_values = INT32_MAX, .max_call_depth = INT32_MAX};
    ges_vm vm = {.env = {.heap = &heap, .limits = &limits}, .skips_imports = true};
    ges_module *module;
    ges_status status = ges_module_link(&vm, program, NULL, NULL, &module, NULL);
    status = status == GES_OK ? use(module, user) : status;
    ges_module_free(module);
    ges_vm_close(&vm);
    ges_heap_end(&heap);
    return status;
}
