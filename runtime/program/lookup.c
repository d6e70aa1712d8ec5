// Finding routines, bindings and places in the source.
#include "base/diagnostic.h"
#include "base/names.h"
#include "base/sort.h"
#include "program/program.h"

/// The last of `count` ordered items that lies at or before the one sought, or `count` if none does.
GES_INLINE size_t last_reached(const void *items, size_t count,
                               bool (*reached)(const void *items, size_t index, const void *sought),
                               const void *sought) {
    size_t before = ges_count_before(items, count, reached, sought);
    return before != 0 ? before - 1 : count;
}

size_t ges_program_routine_at(const ges_program *program, size_t address) {
    return address < program->image.instruction_count ? program->routine_of[address] : program->routine_count;
}

static const ges_binding *binding_by_id(const ges_program *program, size_t rank) {
    return &program->image.bindings[program->bindings_by_id[rank]];
}

static bool id_reached(const void *program, size_t rank, const void *sought) {
    const ges_binding *binding = binding_by_id(program, rank);
    const ges_binding *key = sought;
    return binding->kind != key->kind ? binding->kind < key->kind : binding->id <= key->id;
}

static const ges_binding *binding_if_id(const ges_program *program, size_t rank, const ges_binding *key) {
    const ges_binding *binding = rank < program->image.binding_count ? binding_by_id(program, rank) : NULL;
    return binding != NULL && binding->kind == key->kind && binding->id == key->id ? binding : NULL;
}

const ges_binding *ges_program_find_binding(const ges_program *program, ges_binding_kind kind, uint16_t id) {
    ges_binding key = {.kind = kind, .id = id};
    // Compilers number the bindings of a kind from 0, and sends are most of what is sought.
    const ges_binding *found = binding_if_id(program, program->first_outbound + id, &key);
    if (found == NULL) {
        found = binding_if_id(program, last_reached(program, program->image.binding_count, id_reached, &key), &key);
    }
    return id != GES_NO_INDEX ? found : NULL;
}

static ges_text record_name(const ges_program *program, size_t rank) {
    return program->image.strings[program->image.bindings[program->records_by_name[rank]].name];
}

static bool name_reached(const void *program, size_t rank, const void *name) {
    return ges_text_compare(record_name(program, rank), *(const ges_text *)name) <= 0;
}

const ges_binding *ges_program_find_record(const ges_program *program, ges_text type_name) {
    size_t rank = last_reached(program, program->record_count, name_reached, &type_name);
    if (rank == program->record_count || !ges_text_equal(record_name(program, rank), type_name)) {
        return NULL;
    }
    return &program->image.bindings[program->records_by_name[rank]];
}

static bool mapping_reached(const void *mappings, size_t index, const void *address) {
    return ((const ges_mapping *)mappings)[index].code_start <= *(const size_t *)address;
}

const ges_mapping *ges_program_mapping_at(const ges_program *program, size_t address) {
    const ges_image *image = &program->image;
    size_t index = last_reached(image->mappings, image->mapping_count, mapping_reached, &address);
    if (index == image->mapping_count) {
        return NULL;
    }
    const ges_mapping *mapping = &image->mappings[index];
    return address - mapping->code_start < mapping->code_length ? mapping : NULL;
}

/// An instruction without a span is an item of a constant collection, and the next span is that of the collection.
/// Failing that, the one before it in its routine serves.
static const ges_mapping *mapping_near(const ges_program *program, const ges_routine *routine, size_t address) {
    const ges_image *image = &program->image;
    size_t before = last_reached(image->mappings, image->mapping_count, mapping_reached, &address);
    size_t after = before == image->mapping_count ? 0 : before + 1;
    if (after < image->mapping_count && image->mappings[after].code_start < routine->end) {
        return &image->mappings[after];
    }
    return after != 0 && image->mappings[before].code_start >= routine->start ? &image->mappings[before] : NULL;
}

static const ges_mapped_text *text_of(const ges_program *program, size_t source_id) {
    return program->mapped_texts != NULL ? &program->mapped_texts[source_id] : NULL;
}

ges_text ges_program_line_text(const ges_program *program, size_t source_id, size_t line) {
    return ges_source_line_text(&program->image.mapped_sources[source_id], text_of(program, source_id), line);
}

ges_status ges_program_locate(const ges_program *program, size_t address, ges_location *location) {
    if (!GES_IS_WHOLE(location)) {
        return GES_ERROR_ARGUMENT;
    }
    ges_location found = ges_location_draft();
    if (program == NULL || address >= program->image.instruction_count) {
        GES_FILL(location, found);
        return GES_ERROR_ARGUMENT;
    }
    const ges_image *image = &program->image;
    found.address = (int32_t)address;
    found.module_name = ges_quotable(image->strings[image->module_name].data);
    size_t routine = ges_program_routine_at(program, address);
    if (routine < program->routine_count && program->routines[routine].binding >= 0) {
        found.routine = ges_quotable(image->strings[image->bindings[program->routines[routine].binding].name].data);
    }
    const ges_mapping *mapping = ges_program_mapping_at(program, address);
    if (mapping == NULL && routine < program->routine_count) {
        mapping = mapping_near(program, &program->routines[routine], address);
    }
    if (mapping != NULL) {
        found.source_id = (int32_t)mapping->source_id;
        found.source_name = ges_quotable(image->mapped_sources[mapping->source_id].name.data);
        ges_locate_span(&image->mapped_sources[mapping->source_id], text_of(program, mapping->source_id),
                        mapping->source_start, mapping->source_start + mapping->source_length, &found);
    }
    GES_FILL(location, found);
    return GES_OK;
}
