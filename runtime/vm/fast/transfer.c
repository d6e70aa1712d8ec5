// Moves a routine's values between the plan's cells and the bytecode's registers.
//
// Above the plan's registers lie two more sets of as many. The first keeps alive what slots have borrowed since an
// entry, and the second holds values while they change places.
#include "value/table.h"
#include "vm/collection/collection.h"
#include "vm/fast/arithmetic.h"
#include "vm/fast/open_units.h"
#include "vm/iterator.h"

typedef struct transfer {
    const ges_env *env;
    ges_heap *heap;
    const ges_module *module;
    const ges_plan_routine *routine;
    ges_value *slots;
    ges_value *registers;
    ges_value *kept;
    ges_value *moving;
    uint32_t count; ///< Of each of the three.
    bool borrows;   ///< A slot depends on the register that is being entered.
    uint64_t is_filled[(GES_FIRST_REGISTER + GES_MOST_PLANNED_REGISTERS) / 64];
} transfer;

void ges_shift_slots(ges_vm *vm, bool up) {
    // The two places may overlap. Exchanging from the far end copes with that, and the other order undoes it.
    ges_value *slots = vm->registers - GES_FIRST_REGISTER;
    for (uint32_t done = 0; done < vm->slot_cells; done++) {
        ges_value *cell = slots + (up ? vm->slot_cells - 1 - done : done);
        ges_value other = cell[vm->base];
        cell[vm->base] = *cell;
        *cell = other;
    }
}

static void begin(transfer *self, const ges_vm *vm, const ges_crossing *crossing, uint32_t base) {
    self->env = &vm->env;
    self->heap = vm->env.heap;
    self->module = vm->handler->module;
    self->routine = &self->module->plan->routines[crossing->routine];
    self->count = self->routine->registers;
    self->slots = vm->registers - GES_FIRST_REGISTER;
    self->registers = vm->registers + base;
    self->kept = self->registers + self->count;
    self->moving = self->kept + self->count;
}

static ges_slot *slot_at(const transfer *self, unsigned cell) {
    return (ges_slot *)(void *)(cell < GES_FIRST_REGISTER ? self->slots + cell
                                                          : self->registers + cell - GES_FIRST_REGISTER);
}

static uint64_t header_of(const transfer *self, const ges_plan_value *described) {
    const uint8_t *notes = ges_notes_in(&self->module->steps[self->routine->first_action]);
    return ges_has_open_unit(described->header)
               ? ges_noted_header((uint8_t)described->header, notes[(described->header >> 8) - GES_FIRST_OPEN_UNIT])
               : described->header;
}

static void empty(ges_heap *heap, ges_value *first, size_t count) {
    for (ges_value *end = first + count; first != end; first++) {
        if (GES_UNLIKELY(ges_is_counted(*first))) {
            ges_release(heap, ges_take(first));
        }
    }
}

static ges_value value_of(const transfer *self, const ges_plan_value *described);

static ges_value make_map(const transfer *self, const ges_plan_value *described) {
    static const uint16_t ASCENDING[GES_MOST_UNMADE_FIELDS] = {0, 1, 2, 3, 4, 5};
    ges_value fields[GES_MOST_UNMADE_FIELDS];
    ges_op op = *ges_op_at(self->module, described->op);
    op.list = ASCENDING;
    if (described->record != GES_PLAN_NONE) {
        op.link.layout.shape = ges_op_at(self->module, described->record)->link.record.shape;
    }
    for (unsigned index = 0; index < described->count; index++) {
        fields[index] = value_of(self, described + 1 + index);
    }
    ges_value map = ges_perform_map(self->heap, &op, fields);
    empty(self->heap, fields, described->count);
    return map;
}

static ges_value make_cursor(const transfer *self, const ges_plan_value *described) {
    if (described->op != GES_PLAN_NONE) {
        ges_value map = slot_at(self, described[1].cell)->value;
        return ges_iterate_entries_from(self->heap, map,
                                        slot_at(self, described->cell)->cursor.next - ges_map_of(map)->values);
    }
    ges_value iterator = ges_iterate_slots(self->heap, slot_at(self, described[1].cell)->value, 0);
    if (!ges_is_nothing(iterator)) {
        ((ges_array_iterator *)iterator.as.object)->next.at = slot_at(self, described->cell)->cursor.next;
    }
    return iterator;
}

static int64_t stride_of(const ges_plan_value *range) {
    return range->count == 3 ? range[3].constant.as.integer : 1;
}

static ges_value value_of(const transfer *self, const ges_plan_value *described) {
    if (described->type == GES_AS_VALUE) {
        return ges_retain(*(const ges_value *)(const void *)slot_at(self, described->cell));
    }
    const ges_slot *slot = slot_at(self, described->type < GES_AS_CONSTANT ? described->cell : GES_SPARE_SLOT);
    uint64_t header = header_of(self, described);
    switch (described->type) {
    case GES_AS_INTEGER: return ges_of_integer(slot->integer, GES_UNIT_NONE);
    case GES_AS_REAL: return ges_of_number(slot->real, (ges_unit)(header >> 8));
    case GES_AS_VECTOR: return ges_of_spatial(self->heap, header, slot->xyz[0], slot->xyz[1], slot->xyz[2]);
    case GES_AS_COUNTER:
        return ges_iterate_integers(self->heap, (int64_t)slot->counter.next, described->constant.as.integer,
                                    slot->counter.left);
    case GES_AS_CURSOR: return make_cursor(self, described);
    case GES_AS_MAP: return make_map(self, described);
    case GES_AS_RANGE:
        return ges_of_integer_range(self->heap, value_of(self, described + 1).as.integer,
                                    value_of(self, described + 2).as.integer, stride_of(described));
    case GES_AS_ENTRY:
        return ges_entry_of(self->heap, slot_at(self, described[1].cell)->value,
                            slot_at(self, described[2].cell)->value);
    case GES_AS_ALIAS: return ges_retain(self->moving[described->op]);
    default: return ges_retain(ges_constant_in(self->module, described->constant));
    }
}

/// Empties those of a run of registers that may hold an object.
static void empty_used(const ges_vm *vm, ges_value *first, uint32_t count) {
    ptrdiff_t used = vm->registers + vm->registers_used - first;
    empty(vm->env.heap, first, used < 0 ? 0 : GES_SMALLER((size_t)used, count));
}

void ges_leave_plan(ges_vm *vm, const ges_crossing *crossing) {
    transfer self;
    begin(&self, vm, crossing, vm->base);
    const ges_plan_value *first = self.module->plan->values + crossing->first_value;
    const ges_plan_value *end = first;
    for (; end != first + crossing->value_count && end->type != GES_AS_FACT; end += 1 + end->count) {
        GES_ASSERT(!ges_is_counted(self.moving[end->reg]));
        self.moving[end->reg] = value_of(&self, end);
    }
    empty(self.heap, self.registers, self.routine->own_registers);
    empty_used(vm, self.kept, self.count);
    for (; first != end; first += 1 + first->count) {
        GES_ASSERT(!ges_is_counted(self.registers[first->reg]));
        self.registers[first->reg] = ges_take(&self.moving[first->reg]);
    }
}

static bool are_identical(ges_value first, ges_value second) {
    return first.header == second.header && (first.as.integer == second.as.integer || ges_is_nothing(first));
}

/// A cell that two values share must get the same from both. A register's waits in `moving`, borrowed.
static bool fill(transfer *self, unsigned cell, const void *content, size_t size) {
    void *target = cell < GES_FIRST_REGISTER ? self->slots + cell : self->moving + cell - GES_FIRST_REGISTER;
    if ((self->is_filled[cell / 64] >> (cell % 64) & 1) != 0) {
        return memcmp(target, content, size) == 0;
    }
    self->is_filled[cell / 64] |= UINT64_C(1) << (cell % 64);
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        memcpy((char *)target + at, (const char *)content + at, sizeof(uint64_t));
    }
    return true;
}

static bool fits(transfer *self, const ges_plan_value *described, ges_value value);

static bool fits_map(transfer *self, const ges_plan_value *described, ges_value value) {
    ges_layout layout = ges_op_at(self->module, described->op)->link.layout;
    const ges_shape *shape = described->record != GES_PLAN_NONE
                                 ? ges_op_at(self->module, described->record)->link.record.shape
                                 : layout.shape;
    bool fit = value.header == (uint64_t)shape->map_header.as.integer;
    for (unsigned index = 0; fit && index < described->count; index++) {
        fit = fits(self, described + 1 + index, ges_map_of(value)->values[layout.slots[index]]);
    }
    return fit;
}

static bool fits_iterator(transfer *self, const ges_plan_value *described, ges_value value) {
    ges_slot slot;
    if (described->type == GES_AS_COUNTER) {
        const ges_range_iterator *range = value.as.object;
        if (value.header != GES_FORM_RANGE_ITERATOR || range->step != (uint64_t)described->constant.as.integer) {
            return false;
        }
        slot.counter.next = range->next;
        slot.counter.left = range->left;
        return fill(self, described->cell, &slot, sizeof slot.counter);
    }
    if (described->op != GES_PLAN_NONE) {
        int64_t position = 0;
        ges_value map = ges_place_in_entries(value, &position);
        if (!ges_is_map(map) || !ges_may_open_map(self->env, map)) {
            return false;
        }
        slot.cursor.next = ges_map_of(map)->values + position;
        slot.cursor.end = ges_map_of(map)->values + ges_map_of(map)->count;
        return fill(self, described->cell, &slot, sizeof slot.cursor) && fits(self, described + 1, map);
    }
    const ges_array_iterator *array = value.as.object;
    if (value.header != GES_FORM_ARRAY_ITERATOR || array->source.header != GES_FORM_LIST) {
        return false;
    }
    slot.cursor.next = (ges_value *)array->next.at;
    slot.cursor.end = array->end.at;
    return fill(self, described->cell, &slot, sizeof slot.cursor) && fits(self, described + 1, array->source);
}

static bool fits(transfer *self, const ges_plan_value *described, ges_value value) {
    const ges_integer_range *range = value.as.object;
    double real;
    if (ges_has_open_unit(described->header) &&
        !ges_bind_unit(self->module, self->routine, described->header, value.header)) {
        return false;
    }
    uint64_t header = header_of(self, described);
    switch (described->type) {
    case GES_AS_VALUE:
        self->borrows |= described->cell < GES_FIRST_REGISTER;
        return fill(self, described->cell, &value, sizeof value);
    case GES_AS_INTEGER:
        return value.header == GES_FORM_INTEGER && fill(self, described->cell, &value.as, sizeof(int64_t));
    case GES_AS_REAL: return ges_read_real(&value, header, &real) && fill(self, described->cell, &real, sizeof real);
    case GES_AS_VECTOR:
        return value.header == header && fill(self, described->cell, ges_xyz_of(value), 3 * sizeof real);
    case GES_AS_COUNTER:
    case GES_AS_CURSOR: return fits_iterator(self, described, value);
    case GES_AS_MAP: return fits_map(self, described, value);
    case GES_AS_RANGE:
        return value.header == GES_FORM_INTEGER_RANGE && range->step == stride_of(described) &&
               fits(self, described + 1, ges_of_integer(range->from, GES_UNIT_NONE)) &&
               fits(self, described + 2, ges_of_integer(range->to, GES_UNIT_NONE));
    case GES_AS_ENTRY: return false;
    case GES_AS_ALIAS: return are_identical(value, self->registers[described->op]);
    default: return are_identical(value, ges_constant_in(self->module, described->constant));
    }
}

static ges_value subject_of(const transfer *self, const ges_plan_value *fact) {
    switch (fact->header) {
    case GES_AS_VALUE:
        return fact->cell < GES_FIRST_REGISTER ? self->slots[fact->cell]
                                               : self->moving[fact->cell - GES_FIRST_REGISTER];
    case GES_AS_INTEGER: return ges_of_integer(slot_at(self, fact->cell)->integer, GES_UNIT_NONE);
    case GES_AS_REAL: return ges_of_number(slot_at(self, fact->cell)->real, GES_UNIT_NONE);
    default: return ges_constant_in(self->module, fact->constant);
    }
}

static bool holds(transfer *self, const ges_plan_value *fact) {
    ges_value subject = subject_of(self, fact);
    if (fact->op == GES_FACT_OF_TRUTH) {
        return ges_truth_of(subject) == ges_truth_of(fact[1].constant);
    }
    if (fact->op == GES_PLAN_NONE) {
        return fits(self, fact + 1, subject);
    }
    const ges_value *member =
        ges_is_map(subject) ? ges_map_lookup(subject, ges_string_of(ges_op_at(self->module, fact->op)->link.constant))
                            : NULL;
    return ges_is_map(subject) && fits(self, fact + 1, member != NULL ? *member : GES_NOTHING);
}

static bool is_register_filled(const transfer *self, uint32_t reg) {
    return (self->is_filled[(GES_FIRST_REGISTER + reg) / 64] >> (reg % 64) & 1) != 0;
}

bool ges_enter_plan(ges_vm *vm, const ges_crossing *crossing, uint32_t base) {
    const ges_plan_routine *routine = &vm->handler->module->plan->routines[crossing->routine];
    // Only the calls that `parse` makes can lie this high.
    if (base + 3 * (size_t)routine->registers > vm->register_capacity) {
        return false;
    }
    transfer self;
    begin(&self, vm, crossing, base);
    memset(self.is_filled, 0, sizeof self.is_filled);
    uint64_t is_kept[GES_MOST_PLANNED_REGISTERS / 64] = {0};
    if (self.module->plan->actions[routine->first_action].kind == GES_DO_UNITS) {
        ges_unbind_units(&self.module->steps[routine->first_action]);
    }
    empty_used(vm, self.kept, 2 * self.count);
    const ges_plan_value *described = self.module->plan->values + crossing->first_value;
    bool fit = true;
    for (const ges_plan_value *end = described + crossing->value_count; fit && described != end;
         described += 1 + described->count) {
        self.borrows = false;
        fit = described->type == GES_AS_FACT ? holds(&self, described)
                                             : fits(&self, described, self.registers[described->reg]);
        is_kept[described->reg / 64] |= (uint64_t)(self.borrows && described->type != GES_AS_FACT)
                                        << (described->reg % 64);
    }
    for (uint32_t reg = 0; reg < routine->own_registers; reg++) {
        self.moving[reg] = fit && is_register_filled(&self, reg) ? ges_retain(self.moving[reg]) : GES_NOTHING;
    }
    if (!fit) {
        return false;
    }
    uint32_t used = base + self.count;
    for (uint32_t reg = 0; reg < self.count; reg++) {
        if (GES_LIKELY(!ges_is_counted(self.registers[reg]))) {
            continue;
        }
        if ((is_kept[reg / 64] >> (reg % 64) & 1) != 0) {
            self.kept[reg] = ges_take(&self.registers[reg]);
            used = base + self.count + reg + 1;
        } else {
            ges_release(self.heap, ges_take(&self.registers[reg]));
        }
    }
    for (uint32_t reg = 0; reg < routine->own_registers; reg++) {
        self.registers[reg] = ges_take(&self.moving[reg]);
    }
    vm->registers_used = used > vm->registers_used ? used : vm->registers_used;
    vm->slot_cells = routine->slot_cells;
    return true;
}
