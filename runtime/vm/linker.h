// The state that the steps of linking share.
#ifndef GES_VM_LINKER_H
#define GES_VM_LINKER_H

#include "vm/module.h"

/// What has been made of an index list so far. Many instructions may share one, so each is made once.
typedef struct ges_linked_list {
    ges_signature *signature;
    ges_layout layout;
    ges_value tags;
    const ges_text *labels;
} ges_linked_list;

typedef struct ges_shared_code ges_shared_code;

/// A failed allocation is latched on the heap or on an arena, and the steps carry on harmlessly until one looks.
typedef struct ges_linker {
    ges_module *module;
    ges_env *env;
    const ges_image *image;
    ges_arena scratch;
    ges_value *strings; ///< Nothing until first needed.
    ges_linked_list *lists;
    ges_value *gathered; ///< Room for the strings of one list.
    size_t gathered_capacity;
    const uint16_t *ascending; ///< 0, 1, 2, ...: any run of registers, as a list.
    size_t ascending_count;
    bool shares; ///< The module is to use the program's shared code, so ops that are decoded for it do not last.
    const ges_shared_code *shared; ///< What an earlier host left, if this one can use it.
    size_t most_operands;          ///< Of any one op.
    const ges_binding *import;     ///< The one being resolved, or NULL.
    ges_diagnostic **error;
} ges_linker;

GES_INLINE bool ges_linker_failed(const ges_linker *linker) {
    return ges_failed(linker->module->heap) || linker->module->arena.failed || linker->scratch.failed;
}

// What these return is held by the module.

/// Hands an owned value to the module.
ges_value ges_link_hold(ges_linker *linker, ges_value value);
/// A string constant as a text.
ges_value ges_link_string(ges_linker *linker, uint16_t index);
/// The signature of a name and its labels, or NULL. The validator lets only those of a handler by name repeat.
ges_signature *ges_link_signature(ges_linker *linker, uint16_t name, ges_index_list labels, bool may_repeat);
/// The signature in a list that starts with the name, or NULL.
ges_signature *ges_link_shape_list(ges_linker *linker, uint16_t list);
/// A list of tag names as a list of tags, or Nothing if it is empty.
ges_value ges_link_tags(ges_linker *linker, uint16_t list);
/// The same for what a handler requires, with a text such as `a|b` for each group of alternatives.
ges_value ges_link_required_tags(ges_linker *linker, const ges_binding *binding);
/// The layout of a list of keys.
ges_layout ges_link_layout(ges_linker *linker, uint16_t list);
/// A map's shape with a record's type name, or NULL.
ges_shape *ges_link_record_shape(ges_linker *linker, const ges_shape *shape, ges_value type_name);
/// A list of labels as text views.
const ges_text *ges_link_labels(ges_linker *linker, uint16_t list);

/// Fails the link with a diagnostic about the program, located at an instruction if the source map has it.
/// `symbol` is optional.
ges_status ges_link_error(ges_linker *linker, size_t address, const char *code, const char *symbol, const char *format,
                          ...) GES_PRINTF(5, 6);

/// Refuses a program that needs more than the host allows, whatever its imports are.
ges_status ges_check_requirements(ges_linker *linker, const ges_vm *vm);
/// Resolves every extension and external constructor.
ges_status ges_link_imports(ges_linker *linker, const ges_catalog *catalog, const ges_registry *registry);
/// Releases what ges_link_imports took.
void ges_unlink_imports(ges_module *module);
/// Decodes every reachable instruction into `module->ops`, without their links.
void ges_decode_code(ges_linker *linker);
/// Sets the ops' links, before or after they are fused.
void ges_bind_code(ges_linker *linker);
/// The same for one op. False if its action has no link.
bool ges_bind_op(ges_linker *linker, size_t address);
/// False if a bound op's link is sure to be the same in every host.
bool ges_op_binds_to_host(const ges_op *op);

#endif
