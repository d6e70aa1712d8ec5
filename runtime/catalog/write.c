// Writing a catalog's text form. See docs/catalog.md.
#include "base/names.h"
#include "base/output.h"
#include "value/external.h"

static void put_type(ges_output *output, const ges_field *field) {
    ges_put_string(output, ": ");
    ges_put_string(output, field->type);
    if (field->unit != GES_UNIT_NONE) {
        ges_put_char(output, ' ');
        ges_put_string(output, ges_unit_name(field->unit));
    }
}

static void put_constructor(ges_output *output, const ges_type *type, const ges_constructor *constructor) {
    ges_put_string(output, "    constructor(");
    for (size_t index = 0; index < constructor->parameter_count; index++) {
        const ges_field *parameter = &constructor->parameters[index];
        const ges_field *field = &type->definition.fields[ges_type_find_field(type, ges_text_from(parameter->name))];
        ges_put_string(output, index != 0 ? ", " : "");
        ges_put_string(output, parameter->name);
        if (parameter->unit != field->unit || strcmp(parameter->type, field->type) != 0) {
            put_type(output, parameter);
        }
    }
    ges_put_string(output, ")\n");
}

static void put_definition(ges_output *output, const ges_type *type) {
    const ges_type_definition *definition = &type->definition;
    ges_put_string(output, "\ntype ");
    ges_put_string(output, definition->name);
    ges_put_char(output, '\n');
    for (size_t index = 0; index < definition->field_count; index++) {
        ges_put_string(output, "    field ");
        ges_put_string(output, definition->fields[index].name);
        put_type(output, &definition->fields[index]);
        ges_put_char(output, '\n');
    }
    for (size_t index = 0; index < definition->constructor_count; index++) {
        put_constructor(output, type, &definition->constructors[index]);
    }
}

static void put_extension(ges_output *output, const char *signature) {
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
    ges_put_string(&output, "ges-catalog 1\n");
    for (size_t index = 0; index < definition->type_count; index++) {
        put_definition(&output, definition->types[index]);
    }
    ges_put_string(&output, definition->extension_count != 0 || definition->open_extensions ? "\n" : "");
    for (size_t index = 0; index < definition->extension_count; index++) {
        put_extension(&output, definition->extensions[index].signature);
    }
    ges_put_string(&output, definition->open_extensions ? "extension *\n" : "");
    return ges_output_end(&output);
}
