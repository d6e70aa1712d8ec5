// Notes the value that each variable was given, and the instruction that sent each message.
//
// The machine empties a register at its last use. Asking it to keep the value would cost the script bytes and work, and
// so could change a result. The debugger therefore makes copies of its own.
#include <stdlib.h>
#include <string.h>

#include "debug/debugger.h"

enum {
    SMALL_COPY = 16384, ///< The most bytes for a variable that nobody is likely to look at.
    MOST_RESULTS = 8,
    FEWEST_SENDERS = 1024
};

/// The last instruction that a routine has begun.
typedef struct level {
    uint32_t address;
    size_t result_count;
    uint16_t results[MOST_RESULTS];
} level;

static ges_debug_symbol symbol_at(const ges_chart *chart, size_t index) {
    ges_debug_symbol symbol = GES_INIT(ges_debug_symbol);
    ges_program_symbol(chart->program, index, &symbol);
    return symbol;
}

static bool covers(const ges_debug_symbol *symbol, uint32_t address) {
    return address - symbol->code_start < symbol->code_length;
}

// Variables

static void drop_shadows(ges_target *target, size_t first) {
    for (; GES_COUNT(ges_shadow, target->shadows) > first; target->shadows.length -= sizeof(ges_shadow)) {
        ges_value_release(GES_ITEMS(ges_shadow, target->shadows)[GES_COUNT(ges_shadow, target->shadows) - 1].value);
    }
}

static bool may_be_seen(const ges_debugger *self, const ges_chart *chart, const ges_stack_frame *frame,
                        const ges_debug_symbol *symbol) {
    bool is_likely = self->stepping != GES_STEPPING_NONE || (chart->has_breakpoints && frame->callers == 0);
    for (uint32_t at = 0; !is_likely && chart->has_breakpoints && at < symbol->code_length; at++) {
        is_likely = chart->places[symbol->code_start + at].breakpoint != 0;
    }
    return is_likely;
}

static void shadow(ges_target *target, const ges_chart *chart, const ges_stack_frame *frame,
                   const ges_debug_symbol *symbol) {
    ges_debugger *self = target->debugger;
    size_t index = (size_t)frame->first_register + symbol->register_index;
    while (GES_COUNT(ges_shadow, target->shadows) <= index) {
        if (!ges_buffer_write(&target->shadows, &(ges_shadow){0}, sizeof(ges_shadow))) {
            return;
        }
    }
    ges_shadow *kept = &GES_ITEMS(ges_shadow, target->shadows)[index];
    ges_value value;
    ges_host_register(target->host, 0, symbol->register_index, &value);
    ges_value_release(kept->value);
    kept->serial = self->instructions;
    kept->is_kept =
        ges_debug_copy(self, value, SMALL_COPY, &kept->value) ||
        (may_be_seen(self, chart, frame, symbol) && ges_debug_copy(self, value, GES_LARGE_COPY, &kept->value));
}

/// Copies what an instruction has written, or with NULL the parameters.
static void shadow_writes(ges_target *target, const ges_chart *chart, const ges_stack_frame *frame, const level *last) {
    uint32_t address = last != NULL ? last->address : frame->address;
    const ges_place *place = &chart->places[address];
    for (size_t i = place->first_symbol; i < place->end_symbol && (last == NULL || last->result_count > 0); i++) {
        ges_debug_symbol symbol = symbol_at(chart, i);
        bool is_written = last == NULL && symbol.kind == GES_DEBUG_PARAMETER;
        for (size_t result = 0; last != NULL && result < last->result_count; result++) {
            is_written = is_written || last->results[result] == symbol.register_index;
        }
        if (is_written && covers(&symbol, address)) {
            shadow(target, chart, frame, &symbol);
        }
    }
}

bool ges_trail_read(ges_target *target, size_t level_index, uint32_t index, ges_value *copy, uint64_t *serial) {
    ges_stack_frame frame = GES_INIT(ges_stack_frame);
    ges_host_frame(target->host, level_index, &frame);
    size_t place = (size_t)frame.first_register + index;
    ges_shadow kept = place < GES_COUNT(ges_shadow, target->shadows) ? GES_ITEMS(ges_shadow, target->shadows)[place]
                                                                     : (ges_shadow){0};
    if (serial != NULL) {
        *serial = kept.serial;
    }
    if (!kept.is_kept) {
        ges_host_register(target->host, level_index, index, &kept.value);
    }
    return ges_debug_copy(target->debugger, kept.value, GES_LARGE_COPY, copy) &&
           (kept.is_kept || ges_value_kind(*copy) != GES_KIND_NOTHING);
}

/// Blocks side by side may use one name for two registers. The one that was written last is in scope.
static void add_variable(ges_buffer *variables, ges_entry added) {
    for (size_t i = 0; i < GES_COUNT(ges_entry, *variables); i++) {
        ges_entry *known = &GES_ITEMS(ges_entry, *variables)[i];
        if (json_equal(known->name, added.name)) {
            ges_entry older = known->order < added.order ? *known : added;
            *known = known->order < added.order ? added : *known;
            json_decref(older.name);
            json_decref(older.remark);
            ges_value_release(older.value);
            return;
        }
    }
    ges_entries_add(variables, added);
}

ges_buffer ges_trail_variables(ges_target *target, size_t level_index, const ges_chart *chart) {
    ges_buffer variables = GES_EMPTY;
    ges_stack_frame frame = GES_INIT(ges_stack_frame);
    ges_host_frame(target->host, level_index, &frame);
    const ges_place *place = &chart->places[frame.address];
    for (size_t i = place->first_symbol; i < place->end_symbol; i++) {
        ges_debug_symbol symbol = symbol_at(chart, i);
        if (covers(&symbol, frame.address) &&
            (symbol.kind == GES_DEBUG_PARAMETER || ges_chart_sees(chart, frame.address, symbol.name))) {
            ges_value value;
            uint64_t serial = 0;
            bool is_known = ges_trail_read(target, level_index, symbol.register_index, &value, &serial);
            add_variable(&variables, (ges_entry){ges_debug_string(symbol.name), value,
                                                 is_known ? NULL : json_string("(not kept)"), (int64_t)serial});
        }
    }
    return variables;
}

// Senders

static int by_id(const void *id, const void *sender) {
    uint64_t other = ((const ges_sender *)sender)->id;
    return (*(const uint64_t *)id > other) - (*(const uint64_t *)id < other);
}

static const ges_sender *find_sender(const ges_target *target, uint64_t id) {
    size_t count = GES_COUNT(ges_sender, target->senders);
    return count > 0 ? bsearch(&id, target->senders.data, count, sizeof(ges_sender), by_id) : NULL;
}

typedef struct survivors {
    const ges_target *target;
    ges_buffer senders;
} survivors;

static void keep_sender(survivors *found, uint64_t id) {
    const ges_sender *sender = find_sender(found->target, id);
    if (sender != NULL) {
        ges_buffer_write(&found->senders, sender, sizeof *sender);
    }
}

static void keep_pending(void *user, const ges_timer_info *pending) {
    (void)pending;
    survivors *found = user;
    keep_sender(found, ges_host_send_id(found->target->host));
}

static void forget_delivered(ges_target *target, uint64_t current) {
    survivors found = {target, GES_EMPTY};
    keep_sender(&found, current);
    ges_host_visit_messages(target->host, keep_pending, &found);
    size_t count = GES_COUNT(ges_sender, found.senders);
    if (count > 0) {
        qsort(found.senders.data, count, sizeof(ges_sender), by_id);
    }
    ges_buffer_release(&target->senders);
    target->senders = found.senders;
    target->most_senders = 2 * (size_t)ges_host_pending_messages(target->host);
}

static void note_send(ges_target *target, const ges_chart *chart, const ges_stack_frame *frame) {
    // A rewind gives IDs out again.
    for (size_t count = GES_COUNT(ges_sender, target->senders);
         count > 0 && GES_ITEMS(ges_sender, target->senders)[count - 1].id > frame->last_send_id; count--) {
        target->senders.length -= sizeof(ges_sender);
    }
    if (target->sending.id != 0 && target->sending.id <= frame->last_send_id && !frame->is_start) {
        ges_buffer_write(&target->senders, &target->sending, sizeof target->sending);
    }
    if (GES_COUNT(ges_sender, target->senders) > target->most_senders + FEWEST_SENDERS) {
        forget_delivered(target, frame->send_id);
    }
    if (target->first_send_id == 0) {
        // No script of a host that is starting can have sent anything unseen.
        target->first_send_id =
            ges_host_is_ready(target->host) && target->debugger->config.launch == NULL ? frame->last_send_id + 1 : 1;
    }
    target->sending = (ges_sender){frame->is_send ? frame->last_send_id + 1 : 0, chart, frame->address};
}

json_t *ges_trail_sender(const ges_target *target, uint64_t id) {
    const ges_sender *sender = find_sender(target, id);
    if (sender == NULL) {
        return json_string(id == 0                      ? "unknown, as the host's observer does not ask about messages"
                           : id < target->first_send_id ? "unknown, before the debugger came"
                                                        : "the engine");
    }
    ges_location place = GES_INIT(ges_location);
    ges_program_locate(sender->chart->program, sender->address, &place);
    const char *routine = place.routine != NULL ? place.routine : "a handler";
    return place.source_name != NULL
               ? json_sprintf("%s at %s:%lu", routine, place.source_name, (unsigned long)place.line)
               : json_string(routine);
}

// Following

void ges_trail_advance(ges_target *target, const ges_chart *chart, const ges_stack_frame *frame) {
    note_send(target, chart, frame);
    size_t known = frame->is_start ? 0 : GES_COUNT(level, target->levels);
    if (frame->callers < known) {
        shadow_writes(target, chart, frame, &GES_ITEMS(level, target->levels)[frame->callers]);
    } else if (frame->is_start || known > 0) {
        drop_shadows(target, frame->first_register);
        shadow_writes(target, chart, frame, NULL);
    }
    level next = {frame->address, frame->results.count < MOST_RESULTS ? frame->results.count : MOST_RESULTS, {0}};
    for (size_t i = 0; i < next.result_count; i++) {
        next.results[i] = frame->results.items[i];
    }
    target->levels.length = (known < frame->callers ? known : frame->callers) * sizeof(level);
    // A debugger that came in the middle of a call has not seen the callers.
    for (size_t i = known; i < frame->callers; i++) {
        ges_buffer_write(&target->levels, &(level){0}, sizeof(level));
    }
    ges_buffer_write(&target->levels, &next, sizeof next);
}

void ges_trail_clear(ges_target *target) {
    drop_shadows(target, 0);
    ges_buffer_release(&target->shadows);
    ges_buffer_release(&target->levels);
    ges_buffer_release(&target->senders);
    target->sending = (ges_sender){0};
    target->first_send_id = 0;
    target->is_replaying = false;
}
