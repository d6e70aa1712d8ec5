// A validated program, and what the validator proved about its code.
#ifndef GES_PROGRAM_PROGRAM_H
#define GES_PROGRAM_PROGRAM_H

#include "base/arena.h"
#include "program/image.h"

/// The code from one entry address (a binding's, or a Call's target) up to the next.
typedef struct ges_routine {
    uint32_t start;
    uint32_t end; ///< Exclusive.
    uint32_t argument_count;
    uint32_t registers;  ///< The most in use at once, with staged values and callees but without `parse`.
    uint32_t call_depth; ///< The deepest chain of calls below it, without `parse`.
    uint32_t largest_frame;
    int32_t binding; ///< The first binding with this entry, or -1.
} ges_routine;

/// The state on entry to an instruction, which is the same on every path.
typedef struct ges_frame_state {
    bool reachable; ///< From its routine's entry. If not, the rest is zero.
    uint16_t length;
    uint16_t staged;
} ges_frame_state;

/// The text of a mapped source.
typedef struct ges_mapped_text {
    const char *bytes;
    const uint32_t *marks; ///< See base/utf8.h.
} ges_mapped_text;

struct ges_module;

struct ges_program {
    const ges_routine *routines; ///< In address order.
    size_t routine_count;
    const ges_frame_state *frames; ///< One for each instruction.
    const uint16_t *routine_of;    ///< For each instruction, its routine's index or `routine_count`.
    ges_image image;
    uint8_t content_hash[32];
    uint32_t references; ///< Atomic.
    ges_arena arena;     ///< Holds the program and all that it points to. Each string has a NUL after it.

    /// Atomic. NULL until a host has loaded the program, and then its plan, which starts with the arena that holds it.
    void *plan;
    void *code;                           ///< Likewise, for its decoded ops.
    const struct ges_native_code *native; ///< Optional.
    /// Has a linked module run `native`. It is a pointer, so that only a game that attaches code links it.
    void (*adopt_native)(struct ges_module *module);

    // Private to this folder.
    const uint32_t *bindings_by_id;  ///< Every binding, ordered by kind and id.
    size_t first_outbound;           ///< Where the outbound messages start in that order.
    const uint32_t *records_by_name; ///< The record bindings, ordered by name.
    size_t record_count;
    const ges_mapped_text *mapped_texts; ///< One for each mapped source, or NULL without the source archive.
};

GES_INLINE const char *ges_program_name(const ges_program *program) {
    return program->image.strings[program->image.module_name].data;
}

/// The index of the routine that holds an address, or `routine_count` if none does.
size_t ges_program_routine_at(const ges_program *program, size_t address);
/// The binding of a kind other than a handler with an id, or NULL. Takes at most logarithmic time.
const ges_binding *ges_program_find_binding(const ges_program *program, ges_binding_kind kind, uint16_t id);
/// The record binding for a type name, or NULL. Takes at most logarithmic time.
const ges_binding *ges_program_find_record(const ges_program *program, ges_text type_name);
/// The entry of the source map that covers an address, or NULL. Takes logarithmic time.
const ges_mapping *ges_program_mapping_at(const ges_program *program, size_t address);
/// The line, from 0, that holds a byte of a source. Takes logarithmic time.
size_t ges_source_line_at(const ges_mapped_source *source, uint32_t offset);
/// A line without its line break. `data` is NULL without the source's `text`.
ges_text ges_source_line_text(const ges_mapped_source *source, const ges_mapped_text *text, size_t line);
/// Fills in the lines and columns of a run of a source's bytes. Without its `text`, columns count bytes.
void ges_locate_span(const ges_mapped_source *source, const ges_mapped_text *text, uint32_t start, uint32_t end,
                     ges_location *location);
/// ges_source_line_text for one of a program's sources.
ges_text ges_program_line_text(const ges_program *program, size_t source_id, size_t line);

/// What one kind of binding is called, and what it must look like.
typedef struct ges_binding_rules {
    const char *noun;
    const char *directive;    ///< After `.bind` in a listing.
    const char *label_prefix; ///< Of its label there.
    ges_binding_kind kind;
    uint8_t name_fit; ///< A GES_FITS_* of validate.h.
    bool is_message;  ///< Its labels cannot repeat.
    bool has_code;
} ges_binding_rules;

/// NULL for an unknown kind.
const ges_binding_rules *ges_rules_of(ges_binding_kind kind);

GES_INLINE bool ges_is_handler_binding(const ges_binding *binding) {
    return binding->kind == GES_BINDING_MESSAGE_HANDLER || binding->kind == GES_BINDING_MESSAGE_NAME_HANDLER;
}

#endif
