// A compilation's memory, its table of atoms and its lists of problems.
#include "core/compilation.h"

#include <stdio.h>
#include <string.h>

#include "base/diagnostic.h"
#include "base/hash.h"
#include "base/names.h"

#define FIRST_ATOM_CAPACITY 1024

void ges_compilation_begin(ges_compilation *c, const ges_allocator *allocator, const ges_catalog *catalog) {
    *c = (ges_compilation){.allocator = allocator, .catalog = catalog, .arena = {.allocator = *allocator}};
    c->scratch = ges_compilation_buffer(c);
    c->problems = &c->reported;
    c->spare_atom.text = "";
    ges_float_take(&c->caller_mode);
}

void ges_compilation_end(ges_compilation *c) {
    ges_buffer_release(&c->scratch);
    ges_arena_release(&c->arena);
    ges_float_give(&c->caller_mode);
}

void *ges_compilation_allocate(ges_compilation *c, size_t count, size_t size) {
    void *memory = c->out_of_memory ? NULL : ges_arena_array(&c->arena, count, size);
    c->out_of_memory = memory == NULL;
    return memory;
}

ges_buffer ges_compilation_buffer(const ges_compilation *c) {
    ges_buffer buffer = GES_INIT(ges_buffer);
    buffer.allocator = c->allocator;
    return buffer;
}

uint32_t ges_new_mark(ges_compilation *c) {
    return ++c->last_mark;
}

/// The slot that holds the atom for these bytes, or the empty one where it belongs.
static ges_atom **find_slot(const ges_compilation *c, const char *bytes, size_t length, uint32_t hash) {
    GES_ASSERT(c->atom_count < c->atom_capacity); // An empty slot ends the search.
    for (size_t i = hash;; i++) {
        ges_atom **slot = &c->atoms[i & (c->atom_capacity - 1)];
        const ges_atom *atom = *slot;
        if (atom == NULL || (atom->hash == hash && atom->length == length && memcmp(atom->text, bytes, length) == 0)) {
            return slot;
        }
    }
}

static bool grow_atoms(ges_compilation *c) {
    ges_atom **old = c->atoms;
    size_t old_capacity = c->atom_capacity;
    size_t capacity = old_capacity == 0 ? FIRST_ATOM_CAPACITY : 2 * old_capacity;
    ges_atom **atoms = ges_compilation_allocate(c, capacity, sizeof(ges_atom *));
    if (atoms == NULL) {
        return false;
    }
    c->atoms = atoms;
    c->atom_capacity = capacity;
    for (size_t i = 0; i < old_capacity; i++) {
        if (old[i] != NULL) {
            *find_slot(c, old[i]->text, old[i]->length, old[i]->hash) = old[i];
        }
    }
    return true;
}

static ges_atom *spare_atom(ges_compilation *c) {
    c->out_of_memory = true;
    c->spare_atom = (ges_atom){.text = ""};
    return &c->spare_atom;
}

ges_atom *ges_atom_of(ges_compilation *c, const char *bytes, size_t length) {
    if (2 * c->atom_count >= c->atom_capacity && !grow_atoms(c)) {
        return spare_atom(c);
    }
    uint32_t hash = (uint32_t)ges_hash_word(c->hash_seed, ges_hash_bytes(bytes, length));
    ges_atom **slot = find_slot(c, bytes, length, hash);
    if (*slot != NULL) {
        return *slot;
    }
    ges_atom *atom = ges_compilation_allocate(c, 1, sizeof *atom + length + 1);
    if (atom == NULL) {
        return spare_atom(c);
    }
    // The arena is zeroed, which puts the NUL after the text.
    atom->text = memcpy(atom + 1, bytes, length);
    atom->length = (uint32_t)length;
    atom->hash = hash;
    c->atom_count++;
    *slot = atom;
    return atom;
}

ges_atom *ges_atom_of_string(ges_compilation *c, const char *string) {
    return ges_atom_of(c, string, strlen(string));
}

bool ges_atom_is(const ges_atom *atom, const char *string) {
    return ges_text_is((ges_text){atom->text, atom->length}, string);
}

ges_buffer *ges_scratch_begin(ges_compilation *c) {
    c->scratch.length = 0;
    return &c->scratch;
}

ges_atom *ges_scratch_atom(ges_compilation *c) {
    if (c->scratch.failed) {
        return spare_atom(c);
    }
    return ges_atom_of(c, c->scratch.length == 0 ? "" : c->scratch.data, c->scratch.length);
}

ges_problem *ges_new_problem(ges_compilation *c, const char *code, ges_source_span span, const char *format,
                             va_list arguments) {
    ges_problem *problem = ges_compilation_allocate(c, 1, sizeof *problem);
    problem = problem != NULL ? problem : &c->spare_problem;
    char message[GES_MESSAGE_SIZE];
    (void)vsnprintf(message, sizeof message, format, arguments);
    *problem = (ges_problem){.code = code, .span = span, .message = ges_atom_of_string(c, message)->text};
    return problem;
}

ges_problem *ges_complain(ges_compilation *c, const char *code, ges_source_span span, const char *format, ...) {
    if (c->muted != 0 || c->problem_count >= GES_MAX_COMPILE_DIAGNOSTICS) {
        return &c->spare_problem;
    }
    va_list arguments;
    va_start(arguments, format);
    ges_problem *problem = ges_new_problem(c, code, span, format, arguments);
    va_end(arguments);
    if (problem != &c->spare_problem) {
        problem->number = ++c->problem_count;
        ges_problems_join(c->problems, &(ges_problem_list){problem, problem});
    }
    return problem;
}

ges_problem *ges_about(ges_problem *problem, ges_symbol_kind kind, const char *symbol) {
    problem->symbol_kind = kind;
    problem->symbol = symbol;
    return problem;
}

void ges_problems_join(ges_problem_list *list, ges_problem_list *more) {
    if (more->first != NULL) {
        *(list->last != NULL ? &list->last->next : &list->first) = more->first;
        list->last = more->last;
        *more = (ges_problem_list){NULL, NULL};
    }
}
