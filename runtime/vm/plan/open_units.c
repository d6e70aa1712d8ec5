// Plans with units that the program does not show. Such a unit is *open*: it has a number, and the host learns what it
// is from the first value that is unboxed with it. Units that must be the same become one here, and the others are tied
// by the routine's rules, so arithmetic costs the same as with units that are known.
#include "vm/plan/planner.h"

static ges_unit settled(const ges_planner *planner, ges_unit unit) {
    while (unit >= GES_FIRST_OPEN_UNIT && unit != GES_SOME_UNIT &&
           planner->same_units[unit - GES_FIRST_OPEN_UNIT] != unit) {
        unit = planner->same_units[unit - GES_FIRST_OPEN_UNIT];
    }
    return unit;
}

ges_guess ges_settled_header(const ges_planner *planner, ges_guess header) {
    return (header & ~0xFF00U) | (ges_guess)settled(planner, ges_unit_guessed(header)) << 8;
}

/// Once they have run out, numbers are taken to be plain.
static ges_unit new_open_unit(ges_planner *planner) {
    if (planner->open_units == GES_MOST_OPEN_UNITS) {
        return GES_UNIT_NONE;
    }
    planner->same_units[planner->open_units] = (uint8_t)(GES_FIRST_OPEN_UNIT + planner->open_units);
    return planner->same_units[planner->open_units++];
}

ges_guess ges_open_header(ges_planner *planner, ges_form form, bool is_first) {
    uint8_t *unit = &planner->node->open_units[is_first];
    *unit = *unit != GES_UNIT_NONE ? *unit : (uint8_t)new_open_unit(planner);
    return (ges_guess)GES_HEADER(form, settled(planner, *unit));
}

bool ges_unite_units(ges_planner *planner, ges_unit first, ges_unit second) {
    if (first == GES_SOME_UNIT || second == GES_SOME_UNIT) {
        return true;
    }
    first = settled(planner, first);
    second = settled(planner, second);
    ges_unit later = first > second ? first : second;
    if (later >= GES_FIRST_OPEN_UNIT) {
        planner->same_units[later - GES_FIRST_OPEN_UNIT] = (uint8_t)(first + second - later);
    }
    return later >= GES_FIRST_OPEN_UNIT || first == second;
}

ges_guess ges_unite_headers(ges_planner *planner, ges_guess first, ges_guess second) {
    if (ges_guesses_number(first) ? ges_guesses_number(second)
                                  : ges_guesses_spatial(first) && ges_guesses_spatial(second)) {
        (void)ges_unite_units(planner, ges_unit_guessed(first), ges_unit_guessed(second));
    }
    return ges_join_guesses(ges_settled_header(planner, first), ges_settled_header(planner, second));
}

/// Settles a rule's units. Returns whether its result follows without running, and if so puts that in `unit`.
static bool is_plain_to_see(const ges_planner *planner, ges_unit_rule *rule, ges_unit *unit) {
    rule->left = (uint8_t)settled(planner, rule->left);
    rule->right = (uint8_t)settled(planner, rule->right);
    if (rule->left < GES_FIRST_OPEN_UNIT && rule->right < GES_FIRST_OPEN_UNIT) {
        *unit = ges_apply_unit_law(rule->law, rule->left, rule->right);
        return true;
    }
    *unit = rule->left + rule->right;
    return rule->law <= GES_LAW_OF_RATIO &&
           (rule->right == GES_UNIT_NONE || (rule->left == GES_UNIT_NONE && rule->law == GES_LAW_OF_PRODUCT));
}

ges_unit ges_derived_unit(ges_planner *planner, ges_unit_law law, ges_unit left, ges_unit right) {
    size_t first = planner->routines[planner->routine].first_rule;
    ges_unit_rule wanted = {(uint8_t)law, (uint8_t)left, (uint8_t)right, GES_UNIT_NONE};
    ges_unit unit;
    if (is_plain_to_see(planner, &wanted, &unit)) {
        return unit;
    }
    for (size_t index = first; index < planner->rules.count; index++) {
        const ges_unit_rule *rule = &planner->rules.items[index];
        if (rule->law == law && settled(planner, rule->left) == wanted.left &&
            settled(planner, rule->right) == wanted.right) {
            return settled(planner, rule->result);
        }
    }
    ges_unit_rule *rule = planner->open_units < GES_MOST_OPEN_UNITS ? GES_GROW(planner, planner->rules) : NULL;
    if (rule == NULL) {
        (void)ges_unite_units(planner, settled(planner, left) >= GES_FIRST_OPEN_UNIT ? left : right, GES_UNIT_NONE);
        return ges_derived_unit(planner, law, left, right);
    }
    *rule = wanted;
    return rule->result = (uint8_t)new_open_unit(planner);
}

ges_guess ges_header_of_arithmetic(ges_planner *planner, ges_guess left, ges_guess right) {
    uint8_t opcode = ges_opcode_at(planner->node);
    ges_unit first = ges_unit_guessed(left);
    ges_unit second = ges_unit_guessed(right);
    ges_guess form = ges_guess_of_arithmetic(opcode, left & 0xFF, right & 0xFF);
    if (form == GES_GUESS_OTHER) {
        return form;
    }
    ges_unit unit = left == GES_FORM_PERCENTAGE || right == GES_FORM_PERCENTAGE
                        ? ges_derived_unit(planner, GES_LAW_OF_PERCENTAGE, first + second, GES_UNIT_NONE)
                    : opcode == GES_OP_MULTIPLY       ? ges_derived_unit(planner, GES_LAW_OF_PRODUCT, first, second)
                    : opcode == GES_OP_DIVIDE         ? ges_derived_unit(planner, GES_LAW_OF_QUOTIENT, first, second)
                    : opcode == GES_OP_INTEGER_DIVIDE ? ges_derived_unit(planner, GES_LAW_OF_RATIO, first, second)
                    : ges_unite_units(planner, first, second) ? settled(planner, first)
                                                              : GES_UNIT_CLASH;
    return unit != GES_UNIT_CLASH ? (ges_guess)GES_HEADER(form, unit) : GES_GUESS_OTHER;
}

static bool settle_rules(ges_planner *planner) {
    size_t first = planner->routines[planner->routine].first_rule;
    for (size_t index = first; index < planner->rules.count;) {
        ges_unit_rule *rule = &planner->rules.items[index++];
        ges_unit unit;
        rule->result = (uint8_t)settled(planner, rule->result);
        if (is_plain_to_see(planner, rule, &unit)) {
            if (unit == GES_UNIT_CLASH || !ges_unite_units(planner, unit, rule->result)) {
                return false;
            }
            *rule = planner->rules.items[--planner->rules.count];
            index = first;
        }
    }
    return true;
}

/// Returns whether it is still open.
static bool settle_header(const ges_planner *planner, uint16_t *header) {
    *header = (uint16_t)ges_settled_header(planner, *header);
    return ges_has_open_unit(*header);
}

bool ges_settle_units(ges_planner *planner, size_t first_value) {
    if (planner->open_units == 0) {
        return true;
    }
    if (!settle_rules(planner)) {
        return false;
    }
    bool has_open = false;
    for (size_t index = first_value; index < planner->values.count; index++) {
        has_open |= settle_header(planner, &planner->values.items[index].header);
    }
    for (const ges_plan_block *block = planner->first_block; block != NULL; block = block->next) {
        for (ges_draft *draft = block->first; draft != NULL; draft = draft->next) {
            has_open |= settle_header(planner, &draft->action.header);
            draft->action.units = (uint32_t)planner->actions.count;
        }
    }
    if (has_open) {
        ges_draft_first(planner, GES_DO_UNITS);
    }
    return true;
}
