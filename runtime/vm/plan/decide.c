// Plans the nodes that only pass values and paths on, and those that split a path: branches, logic and comparisons.
// The outcome of a split is a constant on each path, so logic never needs an action of its own.
#include "vm/perform.h"
#include "vm/plan/planner.h"

static ges_known *constant_for(ges_planner *planner, ges_value truth) {
    return &planner->truths[ges_is_nothing(truth) ? GES_DOUBT : truth.as.integer];
}

static ges_known *outcome_of(ges_planner *planner, unsigned edge) {
    return &planner->truths[edge == GES_NOTHING_EDGE ? GES_DOUBT : edge];
}

static ges_known *constant_of_node(ges_planner *planner) {
    ges_plan_node *node = planner->node;
    ges_value constant = node->op->action == GES_ACTION_CONSTANT ? node->op->link.constant : GES_NOTHING;
    if (node->constant == NULL) {
        node->constant = ges_is_nothing(constant) ? &planner->truths[GES_NOTHING_EDGE]
                         : constant.header == GES_FORM_BOOLEAN
                             ? constant_for(planner, constant)
                             : ges_new_constant(planner, constant, ges_op_address(planner));
    }
    return node->constant;
}

ges_known *ges_known_truth(const ges_plan_state *state, ges_known *value) {
    return value->type == GES_AS_CONSTANT ? value : ges_recall(state, value, GES_KEY_OF_TRUTH);
}

static bool is_logic(const ges_plan_node *node) {
    return node->action == GES_ACTION_OPERATE && ges_family_of(ges_opcode_at(node)) == GES_FAMILY_LOGIC &&
           ges_opcode_at(node) != GES_OP_DEFAULT;
}

static uint32_t successor(const ges_plan_node *node, ges_value condition) {
    return ges_branch_is_taken(ges_opcode_at(node), condition) ? node->target : node->next;
}

/// Ends a branch or a logical operation, given constants with the truths of its operands.
static void conclude(ges_planner *planner, ges_plan_state *state, ges_known *const *truths) {
    const ges_plan_node *node = planner->node;
    const ges_value operands[] = {truths[0]->constant, truths[1]->constant};
    if (node->action == GES_ACTION_BRANCH) {
        ges_go_to(planner, state, NULL, successor(node, operands[0]));
    } else {
        ges_value result = ges_logic_operation(NULL, &node->op->instruction, operands, node->op->read_count);
        ges_go_to(planner, state, constant_for(planner, result), node->next);
    }
}

static bool pass_known_truths(ges_planner *planner) {
    const ges_op *op = planner->node->op;
    ges_known *truths[] = {planner->truths, planner->truths};
    for (unsigned index = 0; index < op->read_count; index++) {
        truths[index] = ges_known_truth(planner->state, ges_held_in(planner, op->reads[index]));
        if (truths[index] == NULL) {
            return false;
        }
    }
    conclude(planner, planner->state, truths);
    return true;
}

/// The opcode that gave a value in the current block, or Move. An entry in between could bring any other value.
static uint8_t origin_of(const ges_planner *planner, const ges_known *value) {
    return value->block == planner->state->block && value->writer->action.kind == GES_DO_PERFORM
               ? planner->module->ops[value->writer->action.op].instruction.opcode
               : GES_OP_MOVE;
}

static ges_known *known_comparison(ges_planner *planner, const ges_known *first, const ges_known *second) {
    uint8_t opcode = ges_opcode_at(planner->node);
    if (ges_is_known_nothing(first) || ges_is_known_nothing(second)) {
        return &planner->truths[GES_DOUBT];
    }
    // Only a constant has a `constant` other than Nothing.
    bool are_strings = ges_are_short_strings(&first->constant, &second->constant);
    if ((opcode != GES_OP_EQUAL && opcode != GES_OP_NOT_EQUAL) ||
        !(are_strings || ges_are_integers(&first->constant, &second->constant))) {
        return NULL;
    }
    bool is_same = are_strings ? ges_string_equal(ges_string_of(first->constant), ges_string_of(second->constant))
                               : first->constant.as.integer == second->constant.as.integer;
    return &planner->truths[is_same == (opcode == GES_OP_EQUAL)];
}

/// The result of a check, comparison, `default` or numeric cast, if what is known of its operands settles it.
static ges_known *known_result(ges_planner *planner, ges_known *first) {
    const ges_op *op = planner->node->op;
    uint8_t opcode = op->instruction.opcode;
    ges_family family = ges_family_of(opcode);
    if (family == GES_FAMILY_COMPARISON) {
        return known_comparison(planner, first, ges_held_in(planner, op->reads[1]));
    }
    // One integer answers any check as all do, and stands for whatever else is sure to have a value.
    bool is_present = ges_is_unboxed(first) || first->type == GES_AS_MAP;
    if (first->type != GES_AS_CONSTANT && !is_present) {
        return NULL;
    }
    ges_value sample = is_present ? ges_of_integer(1, GES_UNIT_NONE) : first->constant;
    if (opcode == GES_OP_DEFAULT) {
        return ges_has_value(sample) ? first : ges_held_in(planner, op->reads[1]);
    }
    bool is_typical = !is_present || first->type == GES_AS_INTEGER;
    if (opcode == GES_OP_CAST_NUMERIC) {
        return (is_typical && ges_is_number(sample)) || first->type == GES_AS_REAL ? first : NULL;
    }
    return family == GES_FAMILY_CHECK && (is_typical || ges_asks_for_value(&op->instruction))
               ? constant_for(planner, ges_check_operation(NULL, &op->instruction, &sample, 1))
               : NULL;
}

bool ges_pass_freely(ges_planner *planner) {
    const ges_plan_node *node = planner->node;
    ges_plan_state *state = planner->state;
    ges_known *nothing = &planner->truths[GES_NOTHING_EDGE];
    ges_known *first = node->op->read_count != 0 ? ges_held_in(planner, node->op->reads[0]) : nothing;
    ges_known *result = NULL;
    uint32_t next = node->next;
    switch (node->action) {
    case GES_ACTION_NOP: break;
    case GES_ACTION_JUMP: next = node->target; break;
    case GES_ACTION_CONSTANT: result = constant_of_node(planner); break;
    case GES_ACTION_MOVE: result = first; break;
    case GES_ACTION_CLEAR:
        for (unsigned index = 0; index < node->op->output_count; index++) {
            state->registers[node->base + node->op->outputs[index]] = nothing;
        }
        break;
    case GES_ACTION_CLOSE:
        if (state->registers[node->out]->is_owned) {
            // This much is done on each path, since what follows a loop mostly asks how that ended.
            ges_plan_close(planner);
            return true;
        }
        result = nothing;
        break;
    case GES_ACTION_PREDICATE:
        if (first->type == GES_AS_VALUE && ges_opcode_info_of(origin_of(planner, first))->result != GES_RESULT_TRUTH) {
            return false;
        }
        result = first->type == GES_AS_VALUE      ? first
                 : first->type == GES_AS_CONSTANT ? constant_for(planner, ges_as_predicate(first->constant))
                                                  : nothing;
        break;
    case GES_ACTION_BRANCH:
        if (ges_opcode_at(node) != GES_OP_JUMP_IF_NOTHING) {
            return pass_known_truths(planner);
        }
        if (first->type == GES_AS_VALUE) {
            return false;
        }
        next = first->type == GES_AS_CONSTANT ? successor(node, first->constant) : node->next;
        break;
    case GES_ACTION_OPERATE:
        result = known_result(planner, first);
        if (result == NULL) {
            return is_logic(node) && pass_known_truths(planner);
        }
        break;
    default: return false;
    }
    ges_go_to(planner, state, result, next);
    return true;
}

static ges_draft *draft_test(ges_planner *planner, ges_plan_kind kind, ges_known *value) {
    uint16_t cell = ges_read_cell(ges_boxed(planner, value));
    ges_draft *draft = ges_draft_action(planner, kind, GES_AS_VALUE);
    draft->action.left = cell;
    return draft;
}

/// Splits the current path by the truth of each operand from `operand` on.
static void split_by_truth(ges_planner *planner, ges_known **truths, unsigned operand) {
    ges_plan_node *node = planner->node;
    ges_plan_state *state = planner->state;
    if (operand == node->op->read_count) {
        conclude(planner, state, truths);
        return;
    }
    ges_known *value = ges_held_in(planner, node->op->reads[operand]);
    truths[operand] =
        operand == 1 && node->op->reads[0] == node->op->reads[1] ? truths[0] : ges_known_truth(planner->state, value);
    if (truths[operand] != NULL) {
        split_by_truth(planner, truths, operand + 1);
        return;
    }
    bool is_boolean = ges_family_of(origin_of(planner, value)) == GES_FAMILY_CHECK;
    ges_draft *draft = draft_test(planner, GES_DO_TRUTH, value);
    for (unsigned edge = 0; edge <= GES_NOTHING_EDGE && !planner->gave_up; edge++) {
        if (edge == GES_NOTHING_EDGE && is_boolean) {
            draft->targets[draft->action.edge_count++] = draft->targets[GES_FALSE_EDGE];
            break;
        }
        planner->state = state;
        ges_plan_state *path = ges_branch_off(planner, draft, edge);
        if (path != NULL) {
            ges_stand_at(planner, path, node, node->cost);
            truths[operand] = outcome_of(planner, edge);
            if (value->type == GES_AS_VALUE) {
                ges_remember(planner, (ges_fact){value, truths[operand], GES_KEY_OF_TRUTH, GES_FACT_OF_TRUTH});
            }
            split_by_truth(planner, truths, operand + 1);
        }
    }
    ges_drop_state(planner, state);
}

static bool compare_unboxed(ges_planner *planner, ges_known **operands) {
    ges_guess headers[2];
    if (!planner->is_typed || !ges_choose_headers(planner, operands, headers) || !ges_guesses_number(headers[0]) ||
        !ges_guesses_number(ges_unite_headers(planner, headers[0], headers[1]))) {
        return false;
    }
    ges_guess header = ges_settled_header(planner, headers[0]) | (headers[1] & 1);
    bool swaps = operands[0]->type == GES_AS_CONSTANT;
    ges_known *left = ges_in_cell(planner, ges_unboxed(planner, operands[swaps], header), ges_type_for(header));
    ges_known *right = ges_unboxed(planner, operands[!swaps], header);
    uint8_t opcode = ges_opcode_at(planner->node);
    bool is_inverted =
        opcode == GES_OP_NOT_EQUAL || opcode == GES_OP_LESS_OR_EQUAL || opcode == GES_OP_GREATER_OR_EQUAL;
    bool is_less = (opcode == GES_OP_LESS || opcode == GES_OP_GREATER_OR_EQUAL) != swaps;
    ges_plan_kind kind = opcode == GES_OP_EQUAL || opcode == GES_OP_NOT_EQUAL ? GES_DO_EQUAL
                         : is_less                                            ? GES_DO_LESS
                                                                              : GES_DO_GREATER;
    ges_draft *draft = ges_draft_action(planner, kind, ges_type_for(header));
    draft->action.left = ges_read_cell(left);
    draft->action.right = ges_read_operand(draft, right, ges_type_for(header));
    for (unsigned edge = 0; edge <= GES_TRUE_EDGE; edge++) {
        ges_go_to(planner, ges_branch_off(planner, draft, edge), &planner->truths[edge != is_inverted],
                  planner->node->next);
    }
    return true;
}

static void compare_boxed(ges_planner *planner, ges_known **operands) {
    const ges_plan_node *node = planner->node;
    ges_draft *draft = ges_draft_op(planner, GES_DO_COMPARE, ges_op_address(planner), operands, 2);
    planner->state->exit = GES_PLAN_NONE;
    for (unsigned edge = 0; edge <= GES_NOTHING_EDGE; edge++) {
        ges_go_to(planner, ges_branch_off(planner, draft, edge), outcome_of(planner, edge), node->next);
    }
}

/// `default` of a number, which has a value unless it is missing.
static bool plan_default(ges_planner *planner, ges_known **operands) {
    ges_plan_node *node = planner->node;
    ges_plan_state *state = planner->state;
    ges_guess header =
        ges_join_guesses(ges_header_expected(planner, operands[0]), ges_header_expected(planner, operands[1]));
    if (!ges_guesses_number(header) || operands[0]->type != GES_AS_VALUE || !ges_is_worth_guessing(planner)) {
        return false;
    }
    ges_draft *draft = draft_test(planner, GES_DO_IS_NOTHING, operands[0]);
    ges_plan_state *present = ges_branch_off(planner, draft, GES_FALSE_EDGE);
    ges_go_to(planner, ges_branch_off(planner, draft, GES_TRUE_EDGE), operands[1], node->next);
    if (present != NULL) {
        ges_stand_at(planner, present, node, node->cost);
        ges_go_to(planner, present, ges_unboxed(planner, operands[0], header), node->next);
    }
    ges_drop_state(planner, state);
    return true;
}

bool ges_plan_decision(ges_planner *planner) {
    const ges_plan_node *node = planner->node;
    ges_plan_state *state = planner->state;
    if (node->action != GES_ACTION_BRANCH && (node->action != GES_ACTION_OPERATE || node->op->read_count == 0)) {
        return false;
    }
    ges_known *operands[] = {ges_held_in(planner, node->op->reads[0]),
                             ges_held_in(planner, node->op->reads[node->op->read_count - 1])};
    bool is_check = ges_opcode_at(node) == GES_OP_CHECK_TYPE && ges_asks_for_value(&node->op->instruction);
    if (is_check || ges_opcode_at(node) == GES_OP_JUMP_IF_NOTHING) {
        ges_draft *draft = draft_test(planner, GES_DO_IS_NOTHING, operands[0]);
        for (unsigned edge = 0; edge <= GES_TRUE_EDGE; edge++) {
            ges_go_to(planner, ges_branch_off(planner, draft, edge), &planner->truths[edge],
                      edge == GES_TRUE_EDGE && !is_check ? node->target : node->next);
        }
    } else if (node->action == GES_ACTION_BRANCH || is_logic(node)) {
        split_by_truth(planner, operands, 0);
        return true;
    } else if (ges_family_of(ges_opcode_at(node)) != GES_FAMILY_COMPARISON) {
        return ges_opcode_at(node) == GES_OP_DEFAULT && plan_default(planner, operands);
    } else if (!compare_unboxed(planner, operands)) {
        compare_boxed(planner, operands);
    }
    ges_drop_state(planner, state);
    return true;
}
