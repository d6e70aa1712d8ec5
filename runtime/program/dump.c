// The listing's header and its segments other than the code.
#include "program/dump.h"

#include "base/names.h"
#include "base/number_text.h"

#define RULE "// -------------------------------------------------------------------------------\n"

#define UNNAMED GES_LITERAL("")

enum {
    TAB_WIDTH = 4,
    BODY_COLUMN = 20
};

static void put(ges_dumper *dumper, const char *string) {
    ges_put_string(&dumper->output, string);
}

void ges_dump_text(ges_dumper *dumper, ges_text text) {
    ges_put(&dumper->output, text.data, text.length);
}

static void put_escaped(ges_dumper *dumper, ges_text text) {
    size_t start = 0;
    for (size_t index = 0; index < text.length && !dumper->output.failed; index++) {
        if (text.data[index] == '"' || text.data[index] == '\\') {
            ges_put(&dumper->output, text.data + start, index - start);
            put(dumper, "\\");
            start = index;
        }
    }
    ges_put(&dumper->output, text.data + start, text.length - start);
}

void ges_dump_quoted(ges_dumper *dumper, ges_text text) {
    put(dumper, "\"");
    put_escaped(dumper, text);
    put(dumper, "\"");
}

void ges_dump_indent(ges_dumper *dumper, size_t length) {
    size_t tabs = length < BODY_COLUMN ? (BODY_COLUMN - length + TAB_WIDTH - 1) / TAB_WIDTH : 1;
    ges_put(&dumper->output, "\t\t\t\t\t", tabs);
}

void ges_dump_label(ges_dumper *dumper, ges_text label) {
    ges_dump_text(dumper, label);
    put(dumper, ":");
    ges_dump_indent(dumper, label.length + 1);
}

void ges_dump_list_label(ges_dumper *dumper, size_t list) {
    const char *prefix = dumper->list_views[list].prefix;
    ges_print(&dumper->output, "%s_%u", prefix != NULL ? prefix : "U16", (unsigned)list);
}

/// A list's items with commas between. Each is a prefix, and then one of `texts` or, without those, its number.
static void put_items(ges_dumper *dumper, ges_index_list list, const char *prefix, const ges_text *texts) {
    for (size_t index = 0; index < list.count && !dumper->output.failed; index++) {
        ges_print(&dumper->output, "%s%s", index != 0 ? ", " : "", prefix);
        if (texts != NULL) {
            ges_dump_text(dumper, texts[list.items[index]]);
        } else {
            ges_put_integer(&dumper->output, list.items[index]);
        }
    }
}

static void put_bracketed(ges_dumper *dumper, const char *lead, ges_index_list list, const char *prefix,
                          const ges_text *texts) {
    ges_print(&dumper->output, "%s[", lead);
    put_items(dumper, list, prefix, texts);
    put(dumper, "]");
}

void ges_dump_quoted_list(ges_dumper *dumper, ges_index_list list) {
    for (size_t index = 0; index < list.count && !dumper->output.failed; index++) {
        put(dumper, index != 0 ? ", " : "");
        ges_dump_quoted(dumper, dumper->image->strings[list.items[index]]);
    }
}

static void put_tag_filter(ges_dumper *dumper, const char *keyword, uint16_t list) {
    ges_index_list tags = ges_image_list(dumper->image, list);
    put(dumper, tags.count != 0 ? keyword : "");
    put_items(dumper, tags, "#", dumper->image->strings);
}

static void put_tag_groups(ges_dumper *dumper, const ges_binding *binding) {
    const ges_image *image = dumper->image;
    const char *lead = ges_image_list(image, binding->required_tags).count != 0 ? ", #" : " matching #";
    ges_index_list group;
    for (ges_index_list groups = ges_image_tag_groups(image, binding);
         !dumper->output.failed && ges_take_tag_group(&groups, &group); lead = ", #") {
        for (size_t index = 0; index < group.count; index++) {
            ges_print(&dumper->output, "%s%s", index == 0 ? lead : " | #", image->strings[group.items[index]].data);
        }
    }
}

void ges_dump_signature(ges_dumper *dumper, const ges_binding *binding) {
    const ges_image *image = dumper->image;
    ges_dump_text(dumper, image->strings[binding->name]);
    if (binding->kind == GES_BINDING_MESSAGE_NAME_HANDLER) {
        put(dumper, " as message");
    } else {
        put(dumper, "(");
        put_items(dumper, ges_image_list(image, binding->arguments), "", image->strings);
        put(dumper, ")");
    }
    put_tag_filter(dumper, " matching ", binding->required_tags);
    put_tag_groups(dumper, binding);
    put_tag_filter(dumper, " without ", binding->excluded_tags);
}

static void put_header(ges_dumper *dumper) {
    const char *module = ges_program_name(dumper->program);
    char version[GES_NUMBER_TEXT_SIZE];
    version[ges_format_uint64(version, dumper->image->program_version)] = '\0';
    ges_print(&dumper->output, RULE "//  Module: %s\n//  Type: Game Event Script Assembler\n", module);
    ges_print(&dumper->output, "//  Format version: 1.0\n" RULE "\n.gesb 1\n");
    ges_print(&dumper->output, ".module \"%s\"\n.program-version %s\n", module, version);
}

/// Starts a region and its segment. Only a source's has a name.
static void open_region(ges_dumper *dumper, const char *title, const char *segment, ges_text name) {
    ges_print(&dumper->output, "\n" RULE ".region \"%s", title);
    put_escaped(dumper, name);
    ges_print(&dumper->output, "\"\n\n.segment %s", segment);
    if (name.length != 0) {
        ges_dump_quoted(dumper, name);
    }
    put(dumper, "\n\n");
}

static void close_region(ges_dumper *dumper, const char *title, ges_text name) {
    ges_print(&dumper->output, "\n.region-end \"%s", title);
    put_escaped(dumper, name);
    put(dumper, "\"\n" RULE);
}

static void put_source(ges_dumper *dumper, const ges_archived_source *source) {
    open_region(dumper, "Source: ", "source ", source->name);
    const char *end = source->text.data + source->text.length;
    for (const char *line = source->text.data; line < end;) {
        const char *next = line;
        while (next < end && *next != '\n' && *next != '\r') {
            next++;
        }
        ges_put(&dumper->output, line, (size_t)(next - line));
        put(dumper, "\n");
        line = next + (next[0] == '\r' && next[1] == '\n' ? 2 : 1);
    }
    close_region(dumper, "Source: ", source->name);
}

static void put_string(ges_dumper *dumper, size_t index) {
    ges_dump_label(dumper, dumper->string_labels[index]);
    put(dumper, ".text ");
    ges_dump_quoted(dumper, dumper->image->strings[index]);
}

static void put_list(ges_dumper *dumper, size_t index) {
    ges_index_list list = dumper->image->lists[index];
    int role = dumper->list_views[index].role;
    uint64_t start = dumper->output.total;
    ges_dump_list_label(dumper, index);
    put(dumper, ":");
    ges_dump_indent(dumper, (size_t)(dumper->output.total - start));
    if (ges_role_is_string_list(role)) {
        put_bracketed(dumper, ".texts ", list, "", dumper->string_labels);
        put(dumper, list.count != 0 ? " // " : "");
        ges_dump_quoted_list(dumper, list);
    } else if (ges_role_is_register_list(role)) {
        put_bracketed(dumper, ".registers ", list, "r", NULL);
    } else {
        put_bracketed(dumper, ".u16 ", list, "", NULL);
    }
}

static void put_tags(ges_dumper *dumper, const char *lead, uint16_t list) {
    ges_index_list tags = ges_image_list(dumper->image, list);
    if (tags.count != 0) {
        put_bracketed(dumper, lead, tags, "", dumper->string_labels);
    }
}

static void put_alternatives(ges_dumper *dumper, const ges_binding *binding) {
    const char *lead = " tagAlternatives=[";
    ges_index_list group;
    for (ges_index_list groups = ges_image_tag_groups(dumper->image, binding);
         !dumper->output.failed && ges_take_tag_group(&groups, &group); lead = ", ") {
        put_bracketed(dumper, lead, group, "", dumper->string_labels);
    }
    put(dumper, binding->has_tag_alternatives ? "]" : "");
}

static void put_binding(ges_dumper *dumper, size_t index) {
    const ges_binding *binding = &dumper->image->bindings[index];
    ges_dump_label(dumper, dumper->binding_labels[index]);
    ges_print(&dumper->output, ".bind %s id=", ges_rules_of(binding->kind)->directive);
    if (binding->id != GES_NO_INDEX) {
        ges_put_integer(&dumper->output, binding->id);
    } else {
        put(dumper, "none");
    }
    ges_print(&dumper->output, " name=%s", dumper->string_labels[binding->name].data);
    put_bracketed(dumper, " args=", ges_image_list(dumper->image, binding->arguments), "", dumper->string_labels);
    if (binding->entry != GES_NO_INDEX) {
        ges_print(&dumper->output, " entry=%s", dumper->code_labels[binding->entry].data);
    }
    put_tags(dumper, " requiredTags=", binding->required_tags);
    put_alternatives(dumper, binding);
    put_tags(dumper, " excludedTags=", binding->excluded_tags);
    put(dumper, " // \"");
    ges_dump_signature(dumper, binding);
    put(dumper, "\"");
}

static void put_table(ges_dumper *dumper, const char *title, const char *segment, size_t count,
                      void (*put_entry)(ges_dumper *dumper, size_t index)) {
    open_region(dumper, title, segment, UNNAMED);
    for (size_t index = 0; index < count && !dumper->output.failed; index++) {
        put_entry(dumper, index);
        put(dumper, "\n");
    }
    close_region(dumper, title, UNNAMED);
}

ges_status ges_program_dump(const ges_program *program, uint32_t flags, ges_write_fn write, void *user) {
    if (program == NULL || write == NULL || (flags & ~(uint32_t)GES_DUMP_ADDRESSES) != 0) {
        return GES_ERROR_ARGUMENT;
    }
    const ges_image *image = &program->image;
    ges_dumper dumper = {.program = program, .image = image, .arena = {.allocator = program->arena.allocator}};
    ges_status status = GES_ERROR_MEMORY;
    if (ges_dump_make_labels(&dumper) && ges_dump_index_symbols(&dumper)) {
        ges_output_begin(&dumper.output, write, user);
        dumper.output.most = GES_MAX_DUMP_BYTES;
        put_header(&dumper);
        for (size_t index = 0; index < image->archived_source_count; index++) {
            put_source(&dumper, &image->archived_sources[index]);
        }
        put_table(&dumper, "Text", "text", image->string_count, put_string);
        put_table(&dumper, "Lists", "lists", image->list_count, put_list);
        put_table(&dumper, "Bindings", "bind", image->binding_count, put_binding);
        open_region(&dumper, "Code", "code", UNNAMED);
        ges_dump_code(&dumper, flags);
        close_region(&dumper, "Code", UNNAMED);
        status = ges_output_end(&dumper.output);
    }
    ges_arena_release(&dumper.arena);
    return status;
}
