// Bindings, instructions and the pools that they refer to. The pools are filled in the order of first need: by the
// bindings, then by the instructions, and last by the module's name.
#include "base/sha256.h"
#include "core/code.h"
#include "emit/emit.h"
#include "syntax/tree.h"

#define ANONYMOUS_DIGEST_BYTES 8

typedef struct emitter {
    ges_compilation *c;
    ges_image *image;
    ges_source_span span; ///< What is being emitted, in case a pool overflows.
    ges_text *strings;
    size_t string_capacity;
    ges_index_list *lists;
    size_t list_capacity;
    ges_buffer items; ///< The list being put together.
    ges_binding *bindings;
} emitter;

static bool has_room(emitter *e, size_t count, const char *what) {
    if (count >= GES_FORMAT_LIMIT && !ges_compilation_failed(e->c)) {
        ges_complain_of_size(e->c, e->span, what);
    }
    return count < GES_FORMAT_LIMIT && !ges_compilation_failed(e->c);
}

static uint16_t pool_string(emitter *e, ges_atom *text) {
    ges_image *image = e->image;
    if (text->string_number == 0 && has_room(e, image->string_count, "different names and texts") &&
        GES_MAKE_ROOM(e->c, e->strings, e->string_capacity, image->string_count)) {
        e->strings[image->string_count++] = (ges_text){text->text, text->length};
        image->strings = e->strings;
        text->string_number = (uint32_t)image->string_count;
    }
    return (uint16_t)(text->string_number - 1);
}

static void add_item(emitter *e, uint16_t item) {
    ges_buffer_write(&e->items, &item, sizeof item);
}

/// Pools the items added since the last call. Lists are shared by their numbers alone, whatever those stand for.
static uint16_t pool_list(emitter *e) {
    ges_image *image = e->image;
    e->c->out_of_memory |= e->items.failed;
    ges_atom *list = ges_atom_of(e->c, e->items.length == 0 ? "" : e->items.data, e->items.length);
    e->items.length = 0;
    if (list->list_number == 0 && has_room(e, image->list_count, "different argument lists") &&
        GES_MAKE_ROOM(e->c, e->lists, e->list_capacity, image->list_count)) {
        // An atom's bytes follow its aligned struct.
        e->lists[image->list_count++] =
            (ges_index_list){(const uint16_t *)(const void *)list->text, list->length / sizeof(uint16_t)};
        image->lists = e->lists;
        list->list_number = (uint32_t)image->list_count;
    }
    return (uint16_t)(list->list_number - 1);
}

static uint16_t pool_labels(emitter *e, const ges_ast *parent) {
    for (const ges_ast *child = parent->first; child != NULL; child = child->next) {
        if ((child->flags & GES_AST_COMPUTED) == 0) {
            add_item(e, pool_string(e, ges_label_of(e->c, child)));
        }
    }
    return pool_list(e);
}

static uint16_t pool_tags(emitter *e, const ges_ast *group) {
    uint32_t mark = ges_new_mark(e->c);
    for (const ges_ast *tag = group == NULL ? NULL : group->first; tag != NULL; tag = tag->next) {
        if (tag->kind == GES_AST_LITERAL && tag->literal.text->mark != mark) {
            tag->literal.text->mark = mark;
            add_item(e, pool_string(e, tag->literal.text));
        }
    }
    return pool_list(e);
}

static void pool_alternatives(emitter *e, const ges_ast *required, ges_binding *binding) {
    for (const ges_ast *entry = required->first; entry != NULL; entry = entry->next) {
        if (entry->kind == GES_AST_GROUP) {
            binding->has_tag_alternatives = true;
            add_item(e, (uint16_t)entry->count);
        }
        for (const ges_ast *tag = entry->first; tag != NULL; tag = tag->next) {
            add_item(e, pool_string(e, tag->literal.text));
        }
    }
    binding->tag_alternatives = binding->has_tag_alternatives ? pool_list(e) : 0;
}

/// `labelled` holds the labels. `handler` is null for any other binding.
static ges_binding *add_binding(emitter *e, ges_binding_kind kind, uint32_t id, ges_atom *name, const ges_ast *labelled,
                                const ges_ast *handler) {
    has_room(e, e->image->binding_count, "routines, messages and imports");
    ges_binding *binding = &e->bindings[e->image->binding_count++];
    binding->kind = kind;
    binding->id = (uint16_t)id;
    binding->entry = GES_NO_INDEX;
    binding->arguments = pool_labels(e, labelled);
    binding->required_tags = pool_tags(e, handler == NULL ? NULL : ges_second(handler));
    if (handler != NULL) {
        pool_alternatives(e, ges_second(handler), binding);
    }
    binding->excluded_tags = pool_tags(e, handler == NULL ? NULL : ges_third(handler));
    binding->name = pool_string(e, name);
    return binding;
}

static void bind_routine(emitter *e, const ges_ir_routine *routine) {
    static const ges_binding_kind kinds[] = {GES_BINDING_MESSAGE_HANDLER, GES_BINDING_RECORD, GES_BINDING_PREDICATE,
                                             GES_BINDING_FUNCTION};
    const ges_ast *node = routine->declaration;
    bool handler = routine->kind == GES_ROUTINE_HANDLER;
    ges_binding_kind kind =
        (node->flags & GES_AST_WHOLE_MESSAGE) != 0 ? GES_BINDING_MESSAGE_NAME_HANDLER : kinds[routine->kind];
    e->span = node->span;
    ges_binding *binding = add_binding(e, kind, routine->id, node->name,
                                       kind == GES_BINDING_RECORD ? node : node->first, handler ? node : NULL);
    binding->entry = (uint16_t)routine->entry;
    if (!handler) {
        return;
    }
    binding->required_registers = (uint16_t)routine->required_registers;
    binding->required_call_depth = (uint16_t)routine->required_depth;
    e->image->required_registers = GES_LARGER(e->image->required_registers, binding->required_registers);
    e->image->required_call_depth = GES_LARGER(e->image->required_call_depth, binding->required_call_depth);
}

static void emit_bindings(emitter *e) {
    static const ges_binding_kind import_kinds[] = {GES_BINDING_OUTBOUND_MESSAGE, GES_BINDING_EXTENSION_CALL,
                                                    GES_BINDING_EXTERNAL_TYPE};
    for (const ges_ir_routine *routine = e->c->first_bound; routine != NULL; routine = routine->next_bound) {
        bind_routine(e, routine);
    }
    for (int kind = 0; kind < GES_IMPORT_KIND_COUNT; kind++) {
        for (const ges_import_entry *import = e->c->imports[kind].first; import != NULL; import = import->next) {
            e->span = import->first_use->span;
            add_binding(e, import_kinds[kind], import->id, import->name, import->first_use, NULL);
        }
    }
}

static uint64_t operand_value(emitter *e, const ges_ir_routine *routine, const ges_operand *operand) {
    switch (operand->kind) {
    case GES_OPERAND_NUMBER: return operand->number;
    case GES_OPERAND_TEXT: return pool_string(e, operand->text);
    case GES_OPERAND_LABEL:
        // A label that was never placed would still have position zero.
        GES_ASSERT(operand->label->position > 0 && operand->label->position < routine->length);
        return routine->entry + operand->label->position;
    case GES_OPERAND_ENTRY: return operand->routine->entry;
    default: GES_ASSERT(operand->reg->index < routine->frame_size); return operand->reg->index;
    }
}

static void set_word(ges_instruction *instruction, int word, uint64_t value) {
    switch (word) {
    case GES_WORD_DESTINATION: instruction->destination = (uint16_t)value; break;
    case GES_WORD_X: instruction->x = (uint16_t)value; break;
    case GES_WORD_Y: instruction->y = (uint16_t)value; break;
    default: instruction->payload |= value << (16 * (word - GES_WORD_A)); break;
    }
}

static ges_instruction encode(emitter *e, const ges_ir_routine *routine, const ges_ir_step *step) {
    ges_instruction instruction = {.opcode = step->op, .unit_and_flags = step->flags};
    ges_roles roles = ges_roles_of(&instruction);
    for (int turn = 0; turn < GES_WORD_COUNT; turn++) {
        // A list of tags in X is pooled after the arguments in Y.
        bool swapped = roles.of[GES_WORD_X] == GES_ROLE_TAG_LIST && (turn == GES_WORD_X || turn == GES_WORD_Y);
        int word = swapped ? GES_WORD_X + GES_WORD_Y - turn : turn;
        bool list = ges_role_is_register_list(roles.of[word]) || ges_role_is_string_list(roles.of[word]);
        for (const ges_operand *operand = step->operands; operand != NULL; operand = operand->next) {
            if (operand->word == word && list) {
                add_item(e, (uint16_t)operand_value(e, routine, operand));
            } else if (operand->word == word) {
                set_word(&instruction, word, operand_value(e, routine, operand));
            }
        }
        if (list) {
            set_word(&instruction, word, pool_list(e));
        }
    }
    return instruction;
}

static void emit_code(emitter *e, ges_instruction *code) {
    for (const ges_ir_routine *routine = e->c->first_bound; routine != NULL; routine = routine->next_bound) {
        for (const ges_ir_step *step = routine->steps; step != NULL; step = step->next) {
            if (!step->is_label) {
                GES_ASSERT(e->image->instruction_count == routine->entry + step->position);
                e->span = step->span;
                code[e->image->instruction_count++] = encode(e, routine, step);
            }
        }
    }
}

static bool hash_bytes(void *state, const void *bytes, size_t length) {
    ges_sha256_update(state, bytes, length);
    return true;
}

/// A program without a `module` line is named by its content.
static ges_atom *anonymous_name(ges_compilation *c, const ges_image *image) {
    ges_sha256_state state;
    ges_sha256_init(&state);
    c->out_of_memory |= ges_image_encode(image, c->allocator, hash_bytes, &state) != GES_OK;
    uint8_t digest[GES_SHA256_SIZE];
    ges_sha256_finish(&state, digest);
    static const char prefix[] = "anonymous.m";
    ges_buffer *name = ges_scratch_begin(c);
    ges_buffer_write(name, prefix, sizeof prefix - 1);
    for (size_t i = 0; i < ANONYMOUS_DIGEST_BYTES; i++) {
        const char digits[] = {"0123456789abcdef"[digest[i] >> 4], "0123456789abcdef"[digest[i] & 0xF]};
        ges_buffer_write(name, digits, sizeof digits);
    }
    return ges_scratch_atom(c);
}

void ges_build_image(ges_compilation *c, ges_image *image) {
    size_t binding_count = 0;
    size_t instruction_count = 0;
    for (const ges_ir_routine *routine = c->first_bound; routine != NULL; routine = routine->next_bound) {
        binding_count++;
        instruction_count += routine->length;
    }
    for (int kind = 0; kind < GES_IMPORT_KIND_COUNT; kind++) {
        binding_count += c->imports[kind].count;
    }
    emitter e = {.c = c, .image = image, .items = ges_compilation_buffer(c)};
    e.bindings = ges_compilation_allocate(c, binding_count, sizeof *e.bindings);
    ges_instruction *code = ges_compilation_allocate(c, instruction_count, sizeof *code);
    if (c->out_of_memory) {
        return;
    }
    image->bindings = e.bindings;
    image->code = code;
    emit_bindings(&e);
    emit_code(&e, code);
    ges_buffer_release(&e.items);
    if (!ges_compilation_failed(c)) {
        ges_atom *module = c->source_count == 0 ? ges_atom_of_string(c, "EmptyModule") : c->module;
        image->module_name = pool_string(&e, module != NULL ? module : anonymous_name(c, image));
    }
}
