// The names of registers, as the listing moves down the code.
#include "program/dump.h"
#include "program/ordering.h"

static int order_symbols(const void *context, uint32_t left, uint32_t right) {
    const ges_debug_symbol *symbols = context;
    int order = ges_order_of(symbols[left].register_index, symbols[right].register_index);
    return order != 0 ? order : ges_order_of(symbols[left].code_start, symbols[right].code_start);
}

bool ges_dump_index_symbols(ges_dumper *dumper) {
    const ges_debug_symbol *symbols = dumper->image->symbols;
    size_t count = dumper->image->symbol_count;
    dumper->symbols = ges_sorted_indexes(&dumper->arena, count, order_symbols, symbols);
    if (dumper->symbols == NULL) {
        return false;
    }
    dumper->register_count = count != 0 ? symbols[dumper->symbols[count - 1]].register_index + 1 : 0;
    dumper->registers = GES_ARENA_NEW(&dumper->arena, ges_register_names, dumper->register_count);
    for (uint32_t rank = 0; dumper->registers != NULL && rank < count; rank++) {
        ges_register_names *names = &dumper->registers[symbols[dumper->symbols[rank]].register_index];
        if (names->end == 0) {
            names->first = names->next = rank;
        }
        names->end = rank + 1;
    }
    return dumper->registers != NULL;
}

static bool is_narrower(const ges_debug_symbol *symbols, uint32_t left, uint32_t right) {
    int order = ges_order_of(symbols[left].code_length, symbols[right].code_length);
    return order != 0 ? order < 0 : left < right;
}

static void push(const ges_debug_symbol *symbols, uint32_t *heap, uint32_t count, uint32_t symbol) {
    uint32_t hole = count;
    for (; hole != 0 && is_narrower(symbols, symbol, heap[(hole - 1) / 2]); hole = (hole - 1) / 2) {
        heap[hole] = heap[(hole - 1) / 2];
    }
    heap[hole] = symbol;
}

/// Removes the top of a heap that is left with `count` symbols.
static void pop(const ges_debug_symbol *symbols, uint32_t *heap, uint32_t count) {
    uint32_t hole = 0;
    for (uint32_t child = 1; child < count; child = 2 * hole + 1) {
        child += child + 1 < count && is_narrower(symbols, heap[child + 1], heap[child]);
        heap[hole] = heap[child];
        hole = child;
    }
    push(symbols, heap, hole, heap[count]);
}

const ges_text *ges_dump_register_name(ges_dumper *dumper, size_t index, size_t address) {
    if (index >= dumper->register_count) {
        return NULL;
    }
    const ges_debug_symbol *symbols = dumper->image->symbols;
    ges_register_names *names = &dumper->registers[index];
    uint32_t *heap = dumper->symbols + names->first;
    while (names->next < names->end && symbols[dumper->symbols[names->next]].code_start <= address) {
        push(symbols, heap, names->begun++, dumper->symbols[names->next++]);
    }
    while (names->begun != 0 && address - symbols[heap[0]].code_start >= symbols[heap[0]].code_length) {
        pop(symbols, heap, --names->begun);
    }
    return names->begun != 0 ? &symbols[heap[0]].name : NULL;
}
