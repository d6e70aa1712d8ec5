#include "world.h"

#include <stdio.h>

#define COUNT(array) (sizeof(array) / sizeof *(array))

// A script holds a unit as an id, not a pointer, because a delayed message can outlive the unit.
static uint64_t id_of(const world *game, size_t slot) {
    return (uint64_t)game->units[slot].generation << 32 | slot;
}

static unit *find_unit(world *game, uint64_t id) {
    size_t slot = (uint32_t)id;
    return slot < MAX_UNITS && game->units[slot].alive && id_of(game, slot) == id ? &game->units[slot] : NULL;
}

// Scripts may send any value in a unit's place. Like a stale id, that gives NULL.
static unit *unit_argument(world *game, const ges_message *message) {
    ges_value value = ges_message_argument(message, 0);
    return ges_value_type(value) == game->unit_type ? find_unit(game, ges_value_payload(value)) : NULL;
}

// What scripts read

enum {
    ALIVE,
    NAME,
    HEALTH,
    SPEED,
    POSITION
};

static const ges_field FIELDS[] = {
    [ALIVE] = {sizeof(ges_field), "alive", "Boolean", GES_UNIT_NONE},
    [NAME] = {sizeof(ges_field), "name", "Text", GES_UNIT_NONE},
    [HEALTH] = {sizeof(ges_field), "health", "Number", GES_UNIT_NONE},
    [SPEED] = {sizeof(ges_field), "speed", "Number", GES_UNIT_NONE},
    [POSITION] = {sizeof(ges_field), "position", "Point", GES_UNIT_METER},
};

static ges_status get_field(void *game, ges_call *call, uint64_t id, size_t field) {
    const unit *found = find_unit(game, id);
    if (found == NULL) {
        return ges_call_return(call, field == ALIVE ? ges_boolean(false) : ges_nothing());
    }
    const double *at = found->position;
    switch (field) {
    case ALIVE: return ges_call_return(call, ges_boolean(true));
    case NAME: return ges_call_return_text(call, found->name, ges_text_from(found->name).length);
    case HEALTH: return ges_call_return(call, ges_integer(found->health));
    case SPEED: return ges_call_return(call, ges_number(found->speed));
    default: return ges_call_return_point(call, at[0], at[1], at[2], GES_UNIT_METER);
    }
}

// :world.units()
static ges_status list_units(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)arguments, (void)count;
    const world *game = user;
    ges_value living[MAX_UNITS];
    size_t length = 0;
    for (size_t slot = 0; slot < MAX_UNITS; slot++) {
        if (game->units[slot].alive) {
            living[length++] = ges_external(game->unit_type, id_of(game, slot));
        }
    }
    ges_value list;
    ges_status status = ges_make_list(ges_call_heap(call), living, length, &list);
    status = status ? status : ges_call_return(call, list);
    ges_value_release(list);
    return status;
}

// What scripts ask for

static ges_status on_spawn(void *user, ges_context *context, const ges_message *message) {
    world *game = user;
    const ges_value *arguments = ges_message_arguments(message);
    for (unit *slot = game->units; slot < game->units + MAX_UNITS; slot++) {
        if (!slot->alive) {
            if (!ges_value_coordinates(arguments[3], slot->position)) {
                return ges_context_fail(context, "game.badPlace", "A unit must spawn at a point.");
            }
            slot->alive = true;
            snprintf(slot->name, sizeof slot->name, "%s", ges_value_text(arguments[0]).data);
            slot->health = ges_value_integer(arguments[1]);
            slot->speed = ges_value_number(arguments[2]);
            printf("%5.2f  A %s appears.\n", game->seconds, slot->name);
            return GES_OK;
        }
    }
    return ges_context_fail(context, "game.full", "There is no room for another unit.");
}

static ges_status on_move(void *game, ges_context *context, const ges_message *message) {
    unit *found = unit_argument(game, message);
    if (found != NULL && !ges_value_coordinates(ges_message_argument(message, 1), found->position)) {
        return ges_context_fail(context, "game.badPlace", "A unit must move to a point.");
    }
    return GES_OK;
}

static ges_status on_hurt(void *game, ges_context *context, const ges_message *message) {
    (void)context;
    unit *found = unit_argument(game, message);
    int64_t amount = ges_value_integer(ges_message_argument(message, 1));
    if (found != NULL && amount > 0) {
        found->health = amount < found->health ? found->health - amount : 0;
    }
    return GES_OK;
}

static ges_status on_remove(void *game, ges_context *context, const ges_message *message) {
    (void)context;
    unit *found = unit_argument(game, message);
    if (found != NULL) {
        found->alive = false;
        found->generation++;
    }
    return GES_OK;
}

static ges_status on_say(void *game, ges_context *context, const ges_message *message) {
    (void)context;
    printf("%5.2f  %s\n", ((const world *)game)->seconds, ges_value_text(ges_message_argument(message, 0)).data);
    return GES_OK;
}

static ges_status on_game_over(void *game, ges_context *context, const ges_message *message) {
    ((world *)game)->over = true;
    return on_say(game, context, message);
}

ges_status world_open(world *game) {
    const ges_type_definition type = {.struct_size = sizeof type,
                                      .name = "Unit",
                                      .fields = FIELDS,
                                      .field_count = COUNT(FIELDS),
                                      .user = game,
                                      .get_field = get_field};
    ges_status status = ges_type_create(&type, NULL, &game->unit_type);

    const ges_type *types[] = {game->unit_type};
    const ges_extension extensions[] = {{sizeof(ges_extension), "world.units()", list_units, game, NULL}};
    const ges_catalog_definition catalog = {.struct_size = sizeof catalog,
                                            .types = types,
                                            .type_count = COUNT(types),
                                            .extensions = extensions,
                                            .extension_count = COUNT(extensions)};
    return status ? status : ges_catalog_create(&catalog, NULL, &game->catalog);
}

ges_status world_subscribe(world *game, ges_host *host) {
    ges_status status = ges_host_on(host, "Spawn(name, health, speed, at)", on_spawn, game);
    status = status ? status : ges_host_on(host, "Move(unit, to)", on_move, game);
    status = status ? status : ges_host_on(host, "Hurt(unit, amount)", on_hurt, game);
    status = status ? status : ges_host_on(host, "Remove(unit)", on_remove, game);
    status = status ? status : ges_host_on(host, "Say(_)", on_say, game);
    return status ? status : ges_host_on(host, "GameOver(reason)", on_game_over, game);
}

void world_close(world *game) {
    ges_catalog_release(game->catalog);
    ges_type_release(game->unit_type);
}
