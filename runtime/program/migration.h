// Programs of release 0.1.0, which numbered its types, patterns and series from 0x100.
#ifndef GES_PROGRAM_MIGRATION_H
#define GES_PROGRAM_MIGRATION_H

#include "program/image.h"

/// The payload of a migrated cast or check whose meaning in 0.1.0 no instruction has now. It is otherwise unused there.
#define GES_OLD_MEANING UINT64_C(0x100)

/// For Cast, CheckType and CheckNumeric.
GES_INLINE bool ges_has_old_meaning(const ges_instruction *instruction) {
    unsigned changed = instruction->opcode == GES_OP_CHECK_NUMERIC ? GES_TYPE_FLOAT : GES_TYPE_CUSTOM;
    return instruction->payload == GES_OLD_MEANING &&
           (instruction->y == changed || (instruction->opcode == GES_OP_CAST && instruction->y == GES_TYPE_INTEGER));
}

/// Gives the instructions of 0.1.0 today's numbers, one for one, so that addresses and instruction counts stay.
void ges_migrate_code(ges_instruction *code, size_t count);

#endif
