// Hashing a bounded part of a value. Which part depends only on the content, so equal values agree.
#include "base/hash.h"
#include "value/external.h"
#include "value/make.h"
#include "value/table.h"
#include "value/walk.h"

enum {
    HASHED_VALUES = 1024,
    HASHED_DEPTH = 12
};

typedef struct hashing {
    ges_heap *heap;
    uint32_t values_left;
    uint64_t bytes;
} hashing;

static uint64_t hash_reals(uint64_t hash, double first, double second, double third) {
    hash = ges_hash_word(hash, ges_binary64_bits(first));
    hash = ges_hash_word(hash, ges_binary64_bits(second));
    return ges_hash_word(hash, ges_binary64_bits(third));
}

static uint64_t hash_value(hashing *self, ges_value value, unsigned depth);

static uint64_t hash_slots(hashing *self, uint64_t hash, const ges_container *container, unsigned depth) {
    uint32_t count = container->count + (container->object.flags >> GES_OBJECT_FIELDS_SHIFT);
    hash = ges_hash_word(hash, count);
    for (uint32_t index = 0; depth < HASHED_DEPTH && index < count && self->values_left != 0; index++) {
        self->values_left--;
        hash = ges_hash_word(hash, hash_value(self, container->slots[index], depth + 1));
    }
    return hash;
}

static uint64_t hash_value(hashing *self, ges_value value, unsigned depth) {
    // Without a type's address or a shape's serial. The top bits keep it apart from a small payload.
    uint64_t hash = (uint64_t)ges_form_of(value) << 56 | (uint64_t)ges_unit_of(value) << 48;
    switch (ges_form_of(value)) {
    case GES_FORM_BOOLEAN:
    case GES_FORM_INTEGER:
    case GES_FORM_FLOAT:
    case GES_FORM_PERCENTAGE: return ges_hash_word(hash, (uint64_t)value.as.integer);
    case GES_FORM_SERIES: return ges_hash_word(ges_hash_word(hash, value.header), (uint64_t)value.as.integer);
    case GES_FORM_EXTERNAL: return ges_hash_word(ges_type_of(value)->serial, ges_payload_of(value));
    // Its payload is likely to be an address.
    case GES_FORM_OWNING_EXTERNAL: return ges_type_of(value)->serial;
    case GES_FORM_STORED_EXTERNAL: return hash_slots(self, ges_type_of(value)->serial, value.as.object, depth);
    case GES_FORM_TEXT:
    case GES_FORM_TAG:
        self->bytes += ges_string_of(value)->length;
        return ges_hash_word(hash, ges_string_hash(ges_string_of(value)));
    case GES_FORM_BYTES:
        self->bytes += ges_bytes_of(value)->count;
        return ges_hash_word(hash, ges_hash_bytes(ges_bytes_of(value)->data, ges_bytes_of(value)->count));
    case GES_FORM_VECTOR:
    case GES_FORM_POINT: return hash_reals(hash, ges_xyz_of(value)[0], ges_xyz_of(value)[1], ges_xyz_of(value)[2]);
    case GES_FORM_INTEGER_RANGE: {
        const ges_integer_range *range = value.as.object;
        hash = ges_hash_word(ges_hash_word(hash, (uint64_t)range->from), (uint64_t)range->to);
        return ges_hash_word(hash, (uint64_t)range->step);
    }
    case GES_FORM_FLOAT_RANGE: {
        const ges_float_range *range = value.as.object;
        return hash_reals(hash, range->from, range->to, range->step);
    }
    case GES_FORM_DICE: {
        const ges_dice *dice = ges_dice_of(value);
        for (uint32_t index = 0; index < dice->count && self->values_left != 0; index++) {
            self->values_left--;
            hash = ges_hash_word(hash, (uint64_t)dice->rolls[index]);
        }
        return ges_hash_word(hash, (uint64_t)dice->sum);
    }
    case GES_FORM_HANDLER: return ges_hash_word(hash, ((const ges_container *)value.as.object)->extra);
    case GES_FORM_LIST:
    case GES_FORM_MAP:
    case GES_FORM_RECORD:
    case GES_FORM_MESSAGE:
        return ges_order_entries(self->heap, value) ? hash_slots(self, hash, value.as.object, depth) : 0;
    case GES_FORM_NOTHING:
    case GES_PRIVATE_FORMS: break;
    }
    return ges_hash_word(hash, value.header == GES_FORM_SHAPE ? ((const ges_shape *)value.as.object)->hash : 1);
}

uint64_t ges_hash(ges_heap *heap, ges_value value) {
    hashing self = {heap, HASHED_VALUES, 0};
    uint64_t hash = hash_value(&self, value, 0);
    if (heap != NULL) {
        // Texts are paid for even if they remember their hash, which depends on their history.
        (void)ges_charge(heap, HASHED_VALUES - self.values_left + self.bytes / 16);
    }
    return hash;
}
