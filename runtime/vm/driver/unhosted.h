// Linking a program only to read its plan.
#ifndef GES_VM_DRIVER_UNHOSTED_H
#define GES_VM_DRIVER_UNHOSTED_H

#include "vm/fast/step.h"

/// Links a program without a host or imports, and has `use` look at the module.
ges_status ges_with_module(const ges_program *program, ges_status (*use)(const ges_module *module, void *user),
                           void *user);

#endif
