// Plans the making and measuring of vectors and points, from a few actions on unboxed ones.
#include "vm/plan/planner.h"

/// The header that some registers' numbers share, as that of a float, or GES_GUESS_OTHER.
static ges_guess common_number(ges_planner *planner, const uint16_t *registers, unsigned count) {
    ges_guess header = GES_GUESS_OPEN;
    for (unsigned index = 0; index < count; index++) {
        header =
            ges_unite_headers(planner, header, ges_header_expected(planner, ges_held_in(planner, registers[index])));
    }
    return header == GES_GUESS_OPEN     ? ges_open_header(planner, GES_FORM_FLOAT, true)
           : ges_guesses_number(header) ? header | 1
                                        : GES_GUESS_OTHER;
}

/// A vector or point from one register, or from two or three that hold its components.
static ges_known *position(ges_planner *planner, const uint16_t *registers, unsigned count, ges_guess header) {
    if (count == 1) {
        return ges_unboxed(planner, ges_held_in(planner, registers[0]), header);
    }
    uint16_t cells[] = {GES_NO_CELL, GES_NO_CELL, GES_NO_CELL};
    for (unsigned index = 0; index < count; index++) {
        ges_known *component = ges_unboxed(planner, ges_held_in(planner, registers[index]), ges_guess_of_item(header));
        cells[index] = ges_read_cell(ges_in_cell(planner, component, GES_AS_REAL));
    }
    ges_draft *draft = ges_draft_action(planner, GES_DO_VECTOR, GES_AS_VECTOR);
    draft->action.left = cells[0];
    draft->action.right = cells[1];
    draft->action.third = cells[2];
    return ges_give(planner, draft, ges_new_known(planner, GES_AS_VECTOR, header));
}

static ges_guess spatial_of(ges_form form, ges_guess number) {
    return number != GES_GUESS_OTHER ? (ges_guess)GES_HEADER(form, ges_unit_guessed(number)) : number;
}

static ges_known *plan_literal(ges_planner *planner) {
    const ges_op *op = planner->node->op;
    bool from_x = op->instruction.x == GES_SPATIAL_POSITIONAL || op->instruction.x == GES_SPATIAL_LABELLED_X;
    if (op->list_count < 2 || op->list_count > 3 || !from_x) {
        return NULL;
    }
    ges_guess header = spatial_of(op->instruction.opcode == GES_OP_CREATE_VECTOR ? GES_FORM_VECTOR : GES_FORM_POINT,
                                  common_number(planner, op->list, op->list_count));
    bool ends_formula =
        ges_is_unboxed(ges_held_in(planner, op->list[0])) || ges_is_unboxed(ges_held_in(planner, op->list[1]));
    return header != GES_GUESS_OTHER && (ends_formula ? ges_has_spare_slots(planner) : ges_is_worth_guessing(planner))
               ? position(planner, op->list, op->list_count, header)
               : NULL;
}

typedef enum measure {
    PRODUCT,
    SQUARE,
    LENGTH,
    DIRECTION
} measure;

/// Measures one position, or the gap between two.
static ges_known *plan_measure(ges_planner *planner, unsigned positions, measure wanted) {
    const ges_op *op = planner->node->op;
    unsigned each = op->read_count / positions;
    ges_known *first = ges_held_in(planner, op->reads[0]);
    ges_guess header =
        each != 1 ? spatial_of(GES_FORM_VECTOR, common_number(planner, op->reads, op->read_count))
                  : ges_unite_headers(planner, ges_header_expected(planner, first),
                                      ges_header_expected(planner, ges_held_in(planner, op->reads[positions - 1])));
    if (!ges_guesses_spatial(header) ||
        !(ges_is_unboxed(first) ? ges_has_spare_slots(planner) : ges_is_worth_guessing(planner))) {
        return NULL;
    }
    ges_known *left = position(planner, op->reads, each, header);
    ges_known *right = positions == 2 ? position(planner, op->reads + each, each, header) : left;
    if (positions == 2 && wanted != PRODUCT) {
        left = right = ges_plan_typed(planner, GES_DO_SUBTRACT, header, left, right);
    }
    ges_known *result = ges_plan_typed(planner, GES_DO_DOT, GES_FORM_FLOAT, left, right);
    if (wanted == LENGTH || wanted == DIRECTION) {
        result = ges_plan_typed(planner, GES_DO_ROOT, ges_guess_of_item(header), result, NULL);
    }
    return wanted == DIRECTION ? ges_plan_typed(planner, GES_DO_DIVIDE, GES_FORM_VECTOR, left, result) : result;
}

ges_known *ges_plan_geometry(ges_planner *planner) {
    const ges_op *op = planner->node->op;
    switch (op->instruction.opcode) {
    case GES_OP_CREATE_VECTOR:
    case GES_OP_CREATE_POINT: return plan_literal(planner);
    case GES_OP_DOT:
    case GES_OP_DOT_2D:
    case GES_OP_DOT_3D: return plan_measure(planner, 2, PRODUCT);
    case GES_OP_DISTANCE:
    case GES_OP_DISTANCE_2D:
    case GES_OP_DISTANCE_3D: return plan_measure(planner, 2, LENGTH);
    case GES_OP_DISTANCE_SQUARED:
    case GES_OP_DISTANCE_SQUARED_2D:
    case GES_OP_DISTANCE_SQUARED_3D: return plan_measure(planner, 2, SQUARE);
    case GES_OP_LENGTH_SQUARED:
    case GES_OP_LENGTH_SQUARED_2D:
    case GES_OP_LENGTH_SQUARED_3D: return plan_measure(planner, 1, SQUARE);
    case GES_OP_HYPOT_2D:
    case GES_OP_HYPOT_3D: return plan_measure(planner, 1, LENGTH);
    case GES_OP_NORMALIZE:
    case GES_OP_NORMALIZE_2D:
    case GES_OP_NORMALIZE_3D: return plan_measure(planner, 1, DIRECTION);
    case GES_OP_CAST: {
        ges_known *value = ges_held_in(planner, op->reads[0]);
        uint16_t type = (uint8_t)value->header == GES_FORM_VECTOR ? GES_TYPE_VECTOR : GES_TYPE_POINT;
        return value->type == GES_AS_VECTOR && op->instruction.y == type ? value : NULL;
    }
    case GES_OP_ABS: {
        ges_guess header = ges_header_expected(planner, ges_held_in(planner, op->reads[0]));
        bool is_vector = (uint8_t)header == GES_FORM_VECTOR && !ges_op_has_flag(op, GES_FLAG_NUMERIC);
        return is_vector ? plan_measure(planner, 1, LENGTH) : NULL;
    }
    default: return NULL;
    }
}
