// Writing a catalog's text form. See docs/catalog.md.
#include <string.h>

#include "base/output.h"
#include "catalog/declaration.h"
#include "value/external.h"

static void put_part_type(ges_output *output, const ges_declared_part *part) {
    if (part == NULL || part->type == NULL) {
        return;
    }
    ges_put_string(output, ": ");
    for (uint32_t depth = 0; depth < part->list_depth; depth++) {
        ges_put_string(output, "List of ");
    }
    ges_put_string(output, part->type);
    if (part->unit != GES_UNIT_NONE || part->same_unit) {
        ges_print(output, " %s", part->same_unit ? "same" : ges_unit_name(part->unit));
    }
}

static void put_type(ges_output *output, const ges_field *field) {
    put_part_type(output, &(ges_declared_part){.type = field->type, .unit = field->unit});
}

static void put_constructor(ges_output *output, const ges_type *type, const ges_constructor *constructor) {
    ges_put_string(output, "    constructor(");
    for (size_t index = 0; index < constructor->parameter_count; index++) {
        const ges_field *parameter = &constructor->parameters[index];
        const ges_field *field = &type->definition.fields[ges_type_find_field(type, ges_text_from(parameter->name))];
        ges_print(output, "%s%s", index != 0 ? ", " : "", parameter->name);
        if (parameter->unit != field->unit || strcmp(parameter->type, field->type) != 0) {
            put_type(output, parameter);
        }
    }
    ges_put_string(output, ")\n");
}

static void put_definition(ges_output *output, const ges_catalog *catalog, const ges_type *type) {
    const ges_type_definition *definition = &type->definition;
    ges_print(output, "\ntype %s\n", definition->name);
    for (size_t index = 0; index < definition->field_count; index++) {
        const ges_declaration *declared =
            ges_find_declaration(catalog, GES_DECLARATION_FIELD, ges_text_from(type->field_conversions[index].symbol));
        ges_print(output, "    field %s", definition->fields[index].name);
        if (declared != NULL) {
            put_part_type(output, declared->result);
        } else {
            put_type(output, &definition->fields[index]);
        }
        ges_put_char(output, '\n');
    }
    for (size_t index = 0; index < definition->constructor_count; index++) {
        put_constructor(output, type, &definition->constructors[index]);
    }
}

static void put_declaration(ges_output *output, const ges_declaration *declaration) {
    bool has_labels = strchr(declaration->signature, '(') != NULL;
    ges_print(output, "%s %s%s", ges_declaration_word(declaration->kind), declaration->name, has_labels ? "(" : "");
    for (size_t index = 0; index < declaration->parameter_count; index++) {
        ges_print(output, "%s%s", index != 0 ? ", " : "", declaration->parameters[index].name);
        put_part_type(output, &declaration->parameters[index]);
    }
    ges_put_string(output, has_labels ? ")" : "");
    put_part_type(output, declaration->result);
    for (size_t index = 0; index < declaration->tag_count; index++) {
        ges_print(output, "%s#%s", index != 0 ? ", " : " with ", declaration->tags[index].name);
    }
    ges_put_char(output, '\n');
}

static void put_messages(ges_output *output, const ges_catalog_definition *definition, ges_declaration_kind kind) {
    const char *gap = "\n";
    for (size_t index = 0; index < definition->declaration_count; index++) {
        if (definition->declarations[index].kind == kind) {
            ges_put_string(output, gap);
            put_declaration(output, &definition->declarations[index]);
            gap = "";
        }
    }
}

static void put_extension(ges_output *output, const ges_catalog *catalog, const char *signature) {
    const ges_declaration *declared =
        ges_find_declaration(catalog, GES_DECLARATION_EXTENSION, ges_text_from(signature));
    if (declared != NULL) {
        put_declaration(output, declared);
        return;
    }
    ges_put_string(output, "extension ");
    for (; *signature != '\0'; signature++) {
        ges_put_char(output, *signature);
        ges_put_string(output, *signature == ',' ? " " : "");
    }
    ges_put_char(output, '\n');
}

ges_status ges_catalog_write(const ges_catalog *catalog, ges_write_fn write, void *user) {
    if (catalog == NULL || write == NULL) {
        return GES_ERROR_ARGUMENT;
    }
    const ges_catalog_definition *definition = ges_catalog_describe(catalog);
    ges_output output;
    ges_output_begin(&output, write, user);
    bool needs_version_2 = false;
    for (size_t index = 0; index < definition->declaration_count; index++) {
        needs_version_2 |= ges_needs_version_2(&definition->declarations[index]);
    }
    ges_put_string(&output, needs_version_2 ? "ges-catalog 2\n" : "ges-catalog 1\n");
    for (size_t index = 0; index < definition->type_count; index++) {
        put_definition(&output, catalog, definition->types[index]);
    }
    ges_put_string(&output, definition->extension_count != 0 || definition->open_extensions ? "\n" : "");
    for (size_t index = 0; index < definition->extension_count; index++) {
        put_extension(&output, catalog, definition->extensions[index].signature);
    }
    ges_put_string(&output, definition->open_extensions ? "extension *\n" : "");
    put_messages(&output, definition, GES_DECLARATION_EVENT);
    put_messages(&output, definition, GES_DECLARATION_COMMAND);
    return ges_output_end(&output);
}
