#include "engine.h"

#include "ges/compiler.h"

const char ENGINE_SCRIPT[] =
    "on Hit(unit, amount, kind) {\n"
    "  if unit + amount + kind = 1500 { emit Score(unit: unit, amount: amount) }\n"
    "}\n"
    "on Messages { for i from 1 to 1000 { emit Score(unit: i, amount: 3) } }\n"
    "on Extensions {\n"
    "  emit Score(unit: :Range(1, 1000)[:fold total be 0, i => total + :math.add(i, 3)], amount: 0)\n"
    "}\n"
    "on Fields(unit) {\n"
    "  emit Score(unit: :Range(1, 1000)[:fold total be 0, i => total + unit.hp], amount: 0)\n"
    "}\n"
    "on Tick(unit, dt) {\n"
    "  if unit.hp > 0 {\n"
    "    let x be unit.x\n"
    "    let y be unit.y\n"
    "    let pace be unit.speed * :world.friction(x, y) * dt\n"
    "    emit Move(unit: unit, place: :Vector(x + pace, y - pace, 0.5))\n"
    "  }\n"
    "}\n";

static ges_status on_score(void *game, ges_context *context, const ges_message *message) {
    (void)context;
    const ges_value *arguments = ges_message_arguments(message);
    ((world *)game)->check += ges_value_integer(arguments[0]) + ges_value_integer(arguments[1]);
    return GES_OK;
}

static ges_status on_move(void *game, ges_context *context, const ges_message *message) {
    (void)context;
    const ges_value *arguments = ges_message_arguments(message);
    double xyz[3];
    if (!ges_value_coordinates(arguments[1], xyz)) {
        return GES_ERROR_ARGUMENT;
    }
    world_move(game, (int64_t)ges_value_payload(arguments[0]), xyz[0], xyz[1], xyz[2]);
    return GES_OK;
}

static ges_status add(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)user;
    (void)count;
    return ges_call_return(call, ges_integer(ges_value_integer(arguments[0]) + ges_value_integer(arguments[1])));
}

static ges_status friction(void *user, ges_call *call, const ges_value *arguments, size_t count) {
    (void)user;
    (void)count;
    return ges_call_return(call,
                           ges_number(world_friction(ges_value_number(arguments[0]), ges_value_number(arguments[1]))));
}

static ges_status get_field(void *game, ges_call *call, uint64_t payload, size_t field) {
    const entity *unit = &((world *)game)->entities[payload];
    switch (field) {
    case 0: return ges_call_return(call, ges_integer(unit->hp));
    case 1: return ges_call_return(call, ges_number(unit->x));
    case 2: return ges_call_return(call, ges_number(unit->y));
    default: return ges_call_return(call, ges_number(unit->speed));
    }
}

static ges_catalog *make_catalog(engine *self) {
    static const ges_field FIELDS[] = {{sizeof(ges_field), "hp", "Number", GES_UNIT_NONE},
                                       {sizeof(ges_field), "x", "Number", GES_UNIT_NONE},
                                       {sizeof(ges_field), "y", "Number", GES_UNIT_NONE},
                                       {sizeof(ges_field), "speed", "Number", GES_UNIT_NONE}};
    static const ges_extension EXTENSIONS[] = {{sizeof(ges_extension), "math.add(_, _)", add, NULL, NULL},
                                               {sizeof(ges_extension), "world.friction(_, _)", friction, NULL, NULL}};
    ges_type_definition type = {.struct_size = sizeof type,
                                .name = "Entity",
                                .fields = FIELDS,
                                .field_count = 4,
                                .user = self->game,
                                .get_field = get_field};
    require(ges_type_create(&type, NULL, &self->entity_type) == GES_OK, "the entity type");
    const ges_type *types[] = {self->entity_type};
    ges_catalog_definition definition = {sizeof definition, types, 1, EXTENSIONS, 2, false, NULL, 0};
    ges_catalog *catalog;
    require(ges_catalog_create(&definition, NULL, &catalog) == GES_OK, "the catalog");
    return catalog;
}

ges_program *compile_or_exit(const char *source) {
    ges_program *program;
    ges_diagnostic *errors;
    ges_status status = ges_compile_string("bench.ges", source, &program, &errors);
    require(status == GES_OK, errors != NULL ? errors->message : "compiling");
    return program;
}

static ges_signature *prepare(ges_host *host, const char *text) {
    ges_signature *signature;
    require(ges_signature_parse(ges_host_heap(host), text, &signature) == GES_OK, text);
    return signature;
}

const ges_native_code *engine_native_code;

ges_program *engine_program(void) {
    ges_program *program = compile_or_exit(ENGINE_SCRIPT);
    require(engine_native_code == NULL || ges_program_attach_native(program, engine_native_code, NULL) == GES_OK,
            "attaching native code");
    return program;
}

void engine_start(engine *self, world *game, ges_host_config config) {
    self->game = game;
    ges_catalog *catalog = make_catalog(self);
    ges_program *program = engine_program();
    config.catalog = catalog;
    require(ges_host_create(&config, &self->host) == GES_OK &&
                ges_host_load(self->host, program, 0, NULL, NULL) == GES_OK &&
                ges_host_on(self->host, "Score(unit, amount)", on_score, game) == GES_OK &&
                ges_host_on(self->host, "Move(unit, place)", on_move, game) == GES_OK &&
                ges_host_start(self->host, NULL) == GES_OK,
            "starting the host");
    ges_program_release(program);
    ges_catalog_release(catalog);
    self->hit = prepare(self->host, "Hit(unit, amount, kind)");
    self->messages = prepare(self->host, "Messages()");
    self->extensions = prepare(self->host, "Extensions()");
    self->fields = prepare(self->host, "Fields(unit)");
    self->tick = prepare(self->host, "Tick(unit, dt)");
}

void engine_stop(engine *self) {
    ges_signature_release(self->hit);
    ges_signature_release(self->messages);
    ges_signature_release(self->extensions);
    ges_signature_release(self->fields);
    ges_signature_release(self->tick);
    ges_host_destroy(self->host);
    ges_type_release(self->entity_type);
}

void pump(ges_host *host) {
    ges_run_result result = GES_INIT(ges_run_result);
    require(ges_host_run_to_completion(host, &result) == GES_OK && result.state <= GES_RUN_WAITING, "a pump");
}

static void send(const engine *self, const ges_signature *signature, const ges_value *arguments, size_t count) {
    require(ges_host_send(self->host, signature, arguments, count, NULL) == GES_OK, "a send");
}

void run_calls(void *state) {
    const engine *self = state;
    ges_run_result result = GES_INIT(ges_run_result);
    for (int index = 0; index < CALLS_PER_BATCH; index++) {
        const ges_value arguments[] = {ges_integer(index), ges_integer(index + 2), ges_integer(4)};
        require(ges_host_call(self->host, self->hit, arguments, 3, &result) == GES_OK &&
                    result.state <= GES_RUN_WAITING,
                "a call");
    }
}

void run_sends(void *state) {
    const engine *self = state;
    for (int index = 0; index < CALLS_PER_BATCH; index++) {
        send(self, self->hit, (ges_value[]){ges_integer(index), ges_integer(index + 2), ges_integer(4)}, 3);
        pump(self->host);
    }
}

void run_messages(void *state) {
    const engine *self = state;
    send(self, self->messages, NULL, 0);
    pump(self->host);
}

void run_extensions(void *state) {
    const engine *self = state;
    send(self, self->extensions, NULL, 0);
    pump(self->host);
}

void run_fields(void *state) {
    const engine *self = state;
    send(self, self->fields, (ges_value[]){ges_external(self->entity_type, 7)}, 1);
    pump(self->host);
}

void run_frame(void *state) {
    const engine *self = state;
    for (uint64_t index = 0; index < ENTITY_COUNT; index++) {
        send(self, self->tick, (ges_value[]){ges_external(self->entity_type, index), ges_number(0.016)}, 2);
    }
    pump(self->host);
}
