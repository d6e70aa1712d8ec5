// Learns what an operation makes of some kinds and units by running it, so the rules have no second home here.
#include "analysis/analyzer.h"
#include "ges/message.h"

enum {
    MOST_OPERANDS = 6,
    MOST_SAMPLES = 40,
    MOST_TRIALS = 256
};

/// All that an outcome depends on. Its bytes are the key under which the outcome is kept.
typedef struct question {
    double exponent;
    uint32_t kinds[MOST_OPERANDS];
    uint32_t units[MOST_OPERANDS];
    ges_instruction instruction;
    uint32_t count;
    uint32_t has_exponent;
} question;

typedef struct samples {
    ges_value values[MOST_SAMPLES];
    size_t count;
} samples;

/// Each numeric sample stands for 1, so kinds that can be equal are. Collections are empty, as any item might not fit.
static ges_status make_sample(ges_heap *heap, ges_kind kind, ges_unit unit, ges_value *value) {
    static const int32_t roll = 1;
    ges_signature *signature = NULL;
    ges_message *message = NULL;
    ges_status status = GES_OK;
    switch (kind) {
    case GES_KIND_BOOLEAN: *value = ges_boolean(true); break;
    case GES_KIND_INTEGER: *value = ges_integer_in(1, unit); break;
    case GES_KIND_PERCENTAGE: *value = ges_percentage(1); break;
    case GES_KIND_SERIES: *value = ges_series_from(GES_SERIES_FACTORIAL, 0); break;
    case GES_KIND_TEXT: return ges_make_text(heap, "1", 1, value);
    case GES_KIND_TAG: return ges_make_tag(heap, "a", value);
    case GES_KIND_VECTOR: return ges_make_vector(heap, 1, 2, 3, unit, value);
    case GES_KIND_POINT: return ges_make_point(heap, 1, 2, 3, unit, value);
    case GES_KIND_INTEGER_RANGE: return ges_make_integer_range(heap, 1, 1, 1, value);
    case GES_KIND_DICE: return ges_make_dice(heap, &roll, 1, value);
    case GES_KIND_LIST: return ges_make_list(heap, NULL, 0, value);
    case GES_KIND_MAP: return ges_make_map(heap, NULL, NULL, 0, value);
    case GES_KIND_RECORD: return ges_make_record(heap, "A", NULL, NULL, 0, value);
    case GES_KIND_BYTES: return ges_make_bytes(heap, NULL, 0, value);
    default:
        status = ges_signature_create(heap, "A", NULL, 0, &signature);
        if (status == GES_OK && kind == GES_KIND_MESSAGE) {
            status = ges_message_create(heap, signature, NULL, 0, &message);
        }
        if (status == GES_OK) {
            status = ges_value_keep(heap, message != NULL ? ges_message_value(message) : ges_signature_value(signature),
                                    value);
        }
        ges_message_release(message);
        ges_signature_release(signature);
        break;
    }
    return status;
}

static bool gather(ges_analyzer *a, uint32_t kinds, uint32_t units, samples *found) {
    for (ges_kind kind = GES_KIND_BOOLEAN; kind < GES_KIND_LIMIT; kind++) {
        uint32_t bit = kinds & UINT32_C(1) << kind;
        uint32_t wanted = bit == 0 ? 0 : (bit & GES_IS_MEASURED) != 0 ? units : GES_NO_UNIT;
        for (ges_unit unit = GES_UNIT_NONE; wanted != 0; unit++, wanted >>= 1) {
            if ((wanted & 1) == 0 || ges_unit_name(unit) == NULL) {
                continue;
            }
            if (found->count == MOST_SAMPLES) {
                return false;
            }
            if (make_sample(a->heap, kind, unit, &found->values[found->count]) != GES_OK) {
                a->c->out_of_memory = true;
                return false;
            }
            found->count++;
        }
    }
    return true;
}

static bool try_once(ges_analyzer *a, const question *asked, const ges_value *operands, ges_probed *outcome) {
    ges_value result;
    ges_status status = ges_value_operate(a->heap, asked->instruction, operands, asked->count, &result);
    a->c->out_of_memory |= status == GES_ERROR_MEMORY;
    ges_kind kind = ges_value_kind(result);
    if (kind != GES_KIND_NOTHING) {
        bool all_present = true;
        for (size_t i = 0; i < asked->count; i++) {
            all_present &= ges_value_kind(operands[i]) != GES_KIND_NOTHING;
        }
        uint32_t bit = UINT32_C(1) << (kind == GES_KIND_FLOAT         ? GES_KIND_INTEGER
                                       : kind == GES_KIND_FLOAT_RANGE ? GES_KIND_INTEGER_RANGE
                                                                      : kind);
        outcome->kinds |= bit;
        outcome->units |= (bit & GES_IS_MEASURED) != 0 ? UINT32_C(1) << ges_value_unit(result) : 0;
        outcome->gives_value |= all_present;
        outcome->gives_true |= all_present && kind == GES_KIND_BOOLEAN && ges_value_boolean(result);
    }
    ges_value_release(result);
    return status == GES_OK;
}

static bool answer(ges_analyzer *a, const question *asked, ges_probed *outcome) {
    samples all[MOST_OPERANDS];
    size_t trials = 1;
    bool possible = true;
    for (size_t i = 0; i < asked->count; i++) {
        // Nothing is a sample too. Of operations with more operands, none makes a value of it.
        all[i].values[0] = ges_nothing();
        all[i].count = asked->count <= 2;
        if (asked->has_exponent != 0 && i + 1 == asked->count) {
            all[i].values[all[i].count++] = ges_number(asked->exponent);
        } else {
            possible &= gather(a, asked->kinds[i], asked->units[i], &all[i]);
        }
        trials = trials <= MOST_TRIALS ? trials * all[i].count : trials;
    }
    possible &= trials <= MOST_TRIALS;
    for (size_t trial = 0; possible && trial < trials; trial++) {
        ges_value operands[MOST_OPERANDS];
        for (size_t i = 0, rest = trial; i < asked->count; rest /= all[i++].count) {
            operands[i] = all[i].values[rest % all[i].count];
        }
        possible = try_once(a, asked, operands, outcome);
    }
    for (size_t i = 0; i < asked->count; i++) {
        for (size_t sample = 0; sample < all[i].count; sample++) {
            ges_value_release(all[i].values[sample]);
        }
    }
    return possible;
}

const ges_probed *ges_probe(ges_analyzer *a, ges_instruction instruction, const ges_inferred *const *operands,
                            size_t count, const double *exponent) {
    static const ges_probed unknown = {0, 0, false, false};
    question asked = {.exponent = exponent != NULL ? *exponent : 0,
                      .instruction = instruction,
                      .count = (uint32_t)count,
                      .has_exponent = exponent != NULL};
    for (size_t i = 0; i < count; i++) {
        if (operands[i] == &ges_anything || i == MOST_OPERANDS) {
            return NULL;
        }
        asked.kinds[i] = operands[i]->kinds;
        asked.units[i] = operands[i]->units;
    }
    const ges_atom *key = ges_atom_of(a->c, (const char *)&asked, sizeof asked);
    const ges_probed *known = ges_lookup(a, &a->memos.outcomes, (uintptr_t)key);
    // A question is paid for like a type, since a script could ask ever new ones.
    const size_t cost = 16 * sizeof asked;
    if (known == NULL && a->type_bytes_left >= cost) {
        a->type_bytes_left -= cost;
        ges_probed *outcome = GES_NEW(a, ges_probed);
        known = outcome != NULL && answer(a, &asked, outcome) ? outcome : &unknown;
        *ges_analyzer_slot(a, &a->memos.outcomes, (uintptr_t)key) = (void *)known;
    }
    return known != &unknown ? known : NULL;
}
