// Running a literal's recipe, with a pause at each record constructor.
//
// A record's constructor is script code, which can run out of budget in the middle. So the evaluation is an object and
// not a C recursion: it hands each constructor to the interpreter, and is resumed with the result.
#include "base/names.h"
#include "vm/literal/recipe.h"

/// GES_FORM_PARSE.
typedef struct evaluation {
    ges_object object;
    uint32_t count; ///< Always 0: a container with four named slots.
    uint32_t next;  ///< The index in the recipe of the next step.
    ges_value recipe;
    ges_value stack;    ///< A list that nothing else holds, with room for one value for each step.
    ges_value waiting;  ///< A boolean: a constructor has been asked for.
    ges_value expanded; ///< An integer: the items that lists have taken from ranges.
} evaluation;

enum {
    EVALUATION_FIELDS = 4
};

static ges_text type_name_of(ges_value operand, uint32_t count) {
    return ges_text_of(ges_list_of(operand)->items[count]);
}

/// One argument for each of a constructor's parameters, with Nothing for those that were left out.
static ges_value constructor_arguments(ges_heap *heap, size_t parameter_count, const ges_list *slots,
                                       const ges_value *values, uint32_t count) {
    ges_list *arguments = ges_list_new(heap, parameter_count);
    if (arguments == NULL) {
        return GES_NOTHING;
    }
    while (arguments->count < parameter_count) {
        ges_list_put(arguments, GES_NOTHING);
    }
    for (uint32_t index = 0; index < count; index++) {
        GES_ASSERT((uint64_t)slots->items[index].as.integer < parameter_count);
        arguments->items[slots->items[index].as.integer] = ges_retain(values[index]);
    }
    return ges_of_list(arguments);
}

/// MaxRangeItems bounds all the ranges of one literal together, and here it stops the handler.
static bool may_expand(ges_env *env, evaluation *run, ges_value range) {
    int32_t limit = env->limits->max_range_items;
    if (limit <= 0) {
        return true;
    }
    if (ges_range_length(range) > limit - run->expanded.as.integer) {
        ges_fail_limit(env->heap, "MaxRangeItems", limit);
        return false;
    }
    run->expanded.as.integer += ges_range_length(range);
    return true;
}

static ges_value perform(ges_env *env, evaluation *run, ges_recipe_action action, ges_value operand,
                         const ges_value *values, uint32_t count) {
    ges_text labels[GES_DATA_ARGUMENTS];
    switch (action) {
    case GES_RECIPE_LIST: return ges_list_from(env->heap, values, count);
    case GES_RECIPE_MAP: return ges_map_from(env->heap, GES_NOTHING, ges_list_of(operand)->items, values, count);
    case GES_RECIPE_MESSAGE: return ges_message_from(env->heap, operand.as.object, values, GES_NOTHING);
    case GES_RECIPE_DATA:
        if (ges_text_is(type_name_of(operand, count), "List") && ges_is_range(values[0]) &&
            !may_expand(env, run, values[0])) {
            return GES_NOTHING;
        }
        ges_recipe_labels(ges_list_of(operand), count, labels);
        return ges_construct_data(env, type_name_of(operand, count), labels, values, count);
    default: return ges_retain(operand);
    }
}

const ges_binding *ges_parse_resume(ges_env *env, const ges_program *program, ges_value state, ges_value constructed,
                                    ges_value *result) {
    GES_ASSERT(ges_form_of(state) == GES_FORM_PARSE);
    evaluation *run = state.as.object;
    const ges_list *recipe = ges_list_of(run->recipe);
    ges_list *stack = ges_list_of(run->stack);
    if (run->waiting.as.integer != 0) {
        ges_list_put(stack, ges_retain(constructed));
    }
    const ges_binding *record = NULL;
    ges_value made = GES_NOTHING;
    while (run->next < recipe->count && record == NULL && !ges_failed(env->heap)) {
        ges_recipe_action action = ges_recipe_action_of(recipe->items[run->next]);
        uint32_t count = ges_recipe_count_of(recipe->items[run->next]);
        ges_value operand = recipe->items[run->next + 1];
        GES_ASSERT(count <= stack->count);
        const ges_value *values = stack->items + stack->count - count;
        run->next += 2;
        if (action == GES_RECIPE_RECORD) {
            record = ges_program_find_record(program, type_name_of(operand, count));
            GES_ASSERT(record != NULL);
            made = constructor_arguments(env->heap, ges_image_list(&program->image, record->arguments).count,
                                         ges_list_of(operand), values, count);
        } else {
            made = ges_within_depth(env->heap, perform(env, run, action, operand, values, count));
        }
        for (; count > 0; count--) {
            ges_release(env->heap, stack->items[--stack->count]);
        }
        if (record == NULL) {
            ges_list_put(stack, made);
        }
    }
    if (ges_failed(env->heap)) {
        ges_release(env->heap, record != NULL ? made : GES_NOTHING);
        *result = GES_NOTHING;
        return NULL;
    }
    GES_ASSERT(record != NULL || stack->count == 1);
    run->waiting = ges_of_boolean(record != NULL);
    *result = record != NULL ? made : ges_retain(stack->items[0]);
    return record;
}

static bool runs_constructors(const ges_list *recipe) {
    for (uint32_t index = 0; index < recipe->count; index += 2) {
        if (ges_recipe_action_of(recipe->items[index]) == GES_RECIPE_RECORD) {
            return true;
        }
    }
    return false;
}

static ges_value start_evaluation(ges_heap *heap, ges_value recipe) {
    ges_value stack = ges_of_list(ges_list_new(heap, ges_list_of(recipe)->count / 2));
    evaluation *run = ges_is_nothing(stack) ? NULL : ges_container_new(heap, EVALUATION_FIELDS, 0, 0);
    if (run == NULL) {
        ges_release(heap, stack);
        return GES_NOTHING;
    }
    run->recipe = ges_retain(recipe);
    run->stack = stack;
    run->waiting = ges_of_boolean(false);
    run->expanded = ges_of_integer(0, GES_UNIT_NONE);
    return ges_of_object(GES_FORM_PARSE, run);
}

ges_value ges_parse_begin(ges_env *env, const ges_program *program, ges_value text, ges_value otherwise) {
    ges_heap *heap = env->heap;
    if (text.header != GES_FORM_TEXT) {
        return GES_NOTHING;
    }
    ges_value recipe = ges_recipe_literal(heap, program, text);
    if (ges_is_nothing(recipe)) {
        return ges_failed(heap) ? GES_NOTHING : ges_retain(otherwise);
    }
    ges_value result = start_evaluation(heap, recipe);
    if (!ges_is_nothing(result) && !runs_constructors(ges_list_of(recipe))) {
        ges_value state = result;
        (void)ges_parse_resume(env, program, state, GES_NOTHING, &result);
        ges_release(heap, state);
    }
    ges_release(heap, recipe);
    return result;
}
