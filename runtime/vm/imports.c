// Resolving a program's extension functions and external constructors.
#include "vm/linker.h"

#include "base/names.h"

/// The first instruction that uses the import being resolved, or the end of the code.
static size_t first_use(const ges_linker *linker) {
    const ges_image *image = linker->image;
    uint8_t use =
        linker->import->kind == GES_BINDING_EXTENSION_CALL ? GES_OP_CALL_EXTERNAL : GES_OP_CREATE_EXTERNAL_TYPE;
    size_t address = 0;
    while (address < image->instruction_count &&
           (image->code[address].opcode != use || image->code[address].x != linker->import->id)) {
        address++;
    }
    return address;
}

/// Describes a binding. The id lives as long as the module, the rest only while linking.
static bool describe_import(ges_linker *linker, const ges_binding *binding, ges_import *import) {
    ges_index_list names = ges_image_list(linker->image, binding->arguments);
    ges_text name = linker->image->strings[binding->name];
    const char **labels = GES_ARENA_NEW(&linker->scratch, const char *, names.count);
    ges_buffer id = {.struct_size = sizeof id, .allocator = &linker->module->heap->allocator};
    (void)ges_buffer_write(&id, name.data, name.length);
    (void)ges_buffer_write(&id, "(", 1);
    for (size_t index = 0; labels != NULL && index < names.count; index++) {
        ges_text label = linker->image->strings[names.items[index]];
        labels[index] = label.data;
        (void)ges_buffer_write(&id, ",", index != 0);
        (void)ges_buffer_write(&id, label.data, label.length);
    }
    *import = (ges_import){sizeof *import, name.data, NULL, labels, names.count, NULL};
    if (ges_buffer_write(&id, ")", 1) && labels != NULL) {
        import->id = ges_arena_text(&linker->module->arena, id.data, id.length);
    }
    ges_buffer_release(&id);
    return import->id != NULL;
}

static ges_status link_extension(ges_linker *linker, ges_import *import, const ges_catalog *catalog,
                                 const ges_registry *registry, ges_linked_extension *linked) {
    const char *dot = strchr(import->name, '.');
    if (dot == NULL) {
        return ges_link_error(linker, first_use(linker), GES_CODE_LINK_INVALID_EXTENSION_REFERENCE, import->id,
                              "'%.100s' is not of the form 'extension.function'.", import->name);
    }
    const char *name = ges_arena_text(&linker->module->arena, import->name, strlen(import->name));
    if (name == NULL) {
        return GES_ERROR_MEMORY;
    }
    const ges_extension *listed = catalog != NULL ? ges_catalog_find_extension(catalog, import->id) : NULL;
    if (listed != NULL && listed->call != NULL) {
        *linked = (ges_linked_extension){listed->call, listed->user, NULL, name, import->label_count};
        return GES_OK;
    }
    import->function = dot + 1;
    import->name = ges_arena_text(&linker->scratch, import->name, (size_t)(dot - import->name));
    if (import->name == NULL) {
        return GES_ERROR_MEMORY;
    }
    ges_extension found = GES_INIT(ges_extension);
    bool exists = false;
    if (registry != NULL && registry->find_extension != NULL) {
        GES_CALL_ENGINE(linker->module->heap, exists = registry->find_extension(registry->user, import, &found));
    }
    if (exists) {
        *linked = (ges_linked_extension){found.call, found.user, found.destroy, name, import->label_count};
    }
    if (linked->call == NULL) {
        return ges_link_error(linker, first_use(linker), GES_CODE_LINK_MISSING_EXTENSION, import->id,
                              "The host has no extension function ':%.200s'.", import->id);
    }
    return GES_OK;
}

/// Whether a constructor has the import's labels, in whatever order the script wrote them.
static bool constructor_fits(const ges_type *type, size_t index, const ges_import *import) {
    const ges_type_definition *definition = &type->definition;
    if (index >= definition->constructor_count || strcmp(definition->name, import->name) != 0) {
        return false;
    }
    const ges_constructor *constructor = &definition->constructors[index];
    if (constructor->construct == NULL || constructor->parameter_count != import->label_count) {
        return false;
    }
    for (size_t parameter = 0; parameter < constructor->parameter_count; parameter++) {
        size_t label = 0;
        while (label < import->label_count &&
               strcmp(import->labels[label], constructor->parameters[parameter].name) != 0) {
            label++;
        }
        if (label == import->label_count) {
            return false;
        }
    }
    return true;
}

/// Prefers the constructor with the labels in the same order.
static const ges_type *find_listed_constructor(const ges_catalog *catalog, const ges_import *import, size_t *index) {
    const ges_type *type = catalog != NULL ? ges_catalog_find_type(catalog, import->name) : NULL;
    bool found = false;
    for (size_t candidate = 0; type != NULL && candidate < type->definition.constructor_count; candidate++) {
        if (constructor_fits(type, candidate, import) &&
            (!found || strcmp(ges_type_constructor_id(type, candidate), import->id) == 0)) {
            *index = candidate;
            found = true;
        }
    }
    return found ? type : NULL;
}

static ges_status link_constructor(ges_linker *linker, const ges_import *import, const ges_catalog *catalog,
                                   const ges_registry *registry, ges_linked_constructor *linked) {
    size_t index = 0;
    const ges_type *type = find_listed_constructor(catalog, import, &index);
    if (type == NULL && registry != NULL && registry->find_constructor != NULL) {
        GES_CALL_ENGINE(linker->module->heap, type = registry->find_constructor(registry->user, import, &index));
    }
    if (type == NULL) {
        return ges_link_error(linker, first_use(linker), GES_CODE_LINK_MISSING_EXTERNAL_TYPE_CONSTRUCTOR, import->id,
                              "The host has no constructor ':%.200s'.", import->id);
    }
    if (!constructor_fits(type, index, import)) {
        return ges_link_error(linker, first_use(linker), GES_CODE_LINK_MISMATCHED_EXTERNAL_TYPE_CONSTRUCTOR, import->id,
                              "The host's registry answered ':%.200s' with another constructor, of ':%.100s'.",
                              import->id, type->definition.name);
    }
    *linked = (ges_linked_constructor){ges_type_retain(type), index};
    return GES_OK;
}

ges_status ges_link_imports(ges_linker *linker, const ges_catalog *catalog, const ges_registry *registry) {
    ges_status status = GES_OK;
    for (size_t index = 0; status == GES_OK && index < linker->image->binding_count; index++) {
        const ges_binding *binding = &linker->image->bindings[index];
        ges_linked_binding *linked = &linker->module->bindings[index];
        ges_import import;
        if (binding->kind != GES_BINDING_EXTENSION_CALL && binding->kind != GES_BINDING_EXTERNAL_TYPE) {
            continue;
        }
        linker->import = binding;
        if (!describe_import(linker, binding, &import)) {
            status = GES_ERROR_MEMORY;
        } else if (binding->kind == GES_BINDING_EXTENSION_CALL) {
            status = link_extension(linker, &import, catalog, registry, &linked->extension);
        } else {
            status = link_constructor(linker, &import, catalog, registry, &linked->constructor);
        }
    }
    linker->import = NULL;
    return status;
}

void ges_unlink_imports(ges_module *module) {
    const ges_image *image = &module->program->image;
    for (size_t index = 0; module->bindings != NULL && index < image->binding_count; index++) {
        const ges_linked_binding *linked = &module->bindings[index];
        if (image->bindings[index].kind == GES_BINDING_EXTENSION_CALL && linked->extension.destroy != NULL) {
            GES_CALL_ENGINE(module->heap, linked->extension.destroy(linked->extension.user));
        } else if (image->bindings[index].kind == GES_BINDING_EXTERNAL_TYPE) {
            ges_type_release((ges_type *)linked->constructor.type);
        }
    }
}
