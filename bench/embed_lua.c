// The embedding benchmarks through Lua's C API, built once for Lua 5.4 and once for LuaJIT.
// Arguments: `calls` or `load`, and for LuaJIT optionally `-joff`.
#include <stdlib.h>
#include <string.h>

#include <lauxlib.h>
#include <lua.h>
#include <lualib.h>

#include "measure.h"

static const char SCRIPT[] = "local score, add, friction, move = score, add, friction, move\n"
                             "function hit(unit, amount, kind)\n"
                             "  if unit + amount + kind == 1500 then score(unit, amount) end\n"
                             "end\n"
                             "function messages() for i = 1, 1000 do score(i, 3) end end\n"
                             "function extensions()\n"
                             "  local total = 0\n"
                             "  for i = 1, 1000 do total = total + add(i, 3) end\n"
                             "  score(total, 0)\n"
                             "end\n"
                             "function fields(unit)\n"
                             "  local total = 0\n"
                             "  for i = 1, 1000 do total = total + unit.hp end\n"
                             "  score(total, 0)\n"
                             "end\n"
                             "function tick(unit, dt)\n"
                             "  if unit.hp > 0 then\n"
                             "    local x, y = unit.x, unit.y\n"
                             "    local pace = unit.speed * friction(x, y) * dt\n"
                             "    move(unit, {x = x + pace, y = y - pace, z = 0.5})\n"
                             "  end\n"
                             "end\n";

static const char TEN_LINES[] = "function bonus@(level) return level * 3 + @ end\n"
                                "function Hit@(unit, amount)\n"
                                "  local dealt = amount + bonus@(unit.level)\n"
                                "  if dealt > unit.hp then\n"
                                "    emit('Defeated', unit, 'hit @')\n"
                                "  else\n"
                                "    emit('Hurt', unit, dealt)\n"
                                "  end\n"
                                "end\n\n";

static world game;

typedef struct engine {
    lua_State *lua;
    char *source;
    char *bytecode;
    size_t bytecode_size;
} engine;

// The functions stay at the bottom of the stack, the cheapest place to get them from.
enum {
    HIT = 1,
    MESSAGES,
    EXTENSIONS,
    FIELDS,
    TICK,
    ENTITIES
};

static void *allocate(void *user, void *block, size_t old_size, size_t size) {
    world_count_bytes(user, block != NULL ? old_size : 0, size);
    if (size == 0) {
        free(block);
        return NULL;
    }
    return realloc(block, size);
}

static int score(lua_State *lua) {
    game.check += luaL_checkinteger(lua, 1) + luaL_checkinteger(lua, 2);
    return 0;
}

static int add(lua_State *lua) {
    lua_pushinteger(lua, luaL_checkinteger(lua, 1) + luaL_checkinteger(lua, 2));
    return 1;
}

static int friction(lua_State *lua) {
    lua_pushnumber(lua, world_friction(luaL_checknumber(lua, 1), luaL_checknumber(lua, 2)));
    return 1;
}

static int move(lua_State *lua) {
    lua_getfield(lua, 2, "x");
    lua_getfield(lua, 2, "y");
    lua_getfield(lua, 2, "z");
    world_move(&game, *(int64_t *)lua_touserdata(lua, 1), lua_tonumber(lua, -3), lua_tonumber(lua, -2),
               lua_tonumber(lua, -1));
    return 0;
}

/// Tells the fields apart by their first letter, which no real binding could beat.
static int get_field(lua_State *lua) {
    const entity *unit = &game.entities[*(int64_t *)lua_touserdata(lua, 1)];
    switch (lua_tostring(lua, 2)[0]) {
    case 'h': lua_pushinteger(lua, unit->hp); break;
    case 'x': lua_pushnumber(lua, unit->x); break;
    case 'y': lua_pushnumber(lua, unit->y); break;
    default: lua_pushnumber(lua, unit->speed);
    }
    return 1;
}

static void make_entities(lua_State *lua) {
    lua_createtable(lua, ENTITY_COUNT, 0);
    lua_newtable(lua);
    lua_pushcfunction(lua, get_field);
    lua_setfield(lua, -2, "__index");
    for (int index = 0; index < ENTITY_COUNT; index++) {
        *(int64_t *)lua_newuserdata(lua, sizeof(int64_t)) = index;
        lua_pushvalue(lua, -2);
        lua_setmetatable(lua, -2);
        lua_rawseti(lua, ENTITIES, index + 1);
    }
    lua_pop(lua, 1);
}

static lua_State *open_lua(void) {
#if LUA_VERSION_NUM >= 504
    lua_State *lua = lua_newstate(allocate, &game);
#else
    // LuaJIT's own allocator is faster than malloc, so it keeps it.
    (void)allocate;
    lua_State *lua = luaL_newstate();
#endif
    require(lua != NULL, "a Lua state");
    luaL_openlibs(lua);
    return lua;
}

static void call(lua_State *lua, int arguments) {
    require(lua_pcall(lua, arguments, 0, 0) == 0, "a Lua call");
}

static void run_calls(void *state) {
    lua_State *lua = ((engine *)state)->lua;
    for (int index = 0; index < CALLS_PER_BATCH; index++) {
        lua_pushvalue(lua, HIT);
        lua_pushinteger(lua, index);
        lua_pushinteger(lua, index + 2);
        lua_pushinteger(lua, 4);
        call(lua, 3);
    }
}

static void run_messages(void *state) {
    lua_pushvalue(((engine *)state)->lua, MESSAGES);
    call(((engine *)state)->lua, 0);
}

static void run_extensions(void *state) {
    lua_pushvalue(((engine *)state)->lua, EXTENSIONS);
    call(((engine *)state)->lua, 0);
}

static void run_fields(void *state) {
    lua_State *lua = ((engine *)state)->lua;
    lua_pushvalue(lua, FIELDS);
    lua_rawgeti(lua, ENTITIES, 8);
    call(lua, 1);
}

static void run_frame(void *state) {
    lua_State *lua = ((engine *)state)->lua;
    for (int index = 0; index < ENTITY_COUNT; index++) {
        lua_pushvalue(lua, TICK);
        lua_rawgeti(lua, ENTITIES, index + 1);
        lua_pushnumber(lua, 0.016);
        call(lua, 2);
    }
}

static int keep_bytecode(lua_State *lua, const void *bytes, size_t size, void *state) {
    engine *self = state;
    (void)lua;
    char *grown = realloc(self->bytecode, self->bytecode_size + size);
    if (grown == NULL) {
        return 1;
    }
    self->bytecode = grown;
    memcpy(self->bytecode + self->bytecode_size, bytes, size);
    self->bytecode_size += size;
    return 0;
}

static void compile(void *state) {
    const engine *self = state;
    require(luaL_loadstring(self->lua, self->source) == 0, "compiling");
    lua_pop(self->lua, 1);
}

static void load(void *state) {
    const engine *self = state;
    require(luaL_loadbuffer(self->lua, self->bytecode, self->bytecode_size, "bench") == 0, "loading");
    call(self->lua, 0);
}

static void create(void *state) {
    (void)state;
    lua_close(open_lua());
}

static engine loading_of(lua_State *lua, size_t lines) {
    engine self = {lua, repeat_source(TEN_LINES, lines / 10), NULL, 0};
    require(luaL_loadstring(lua, self.source) == 0, "compiling");
#if LUA_VERSION_NUM >= 504
    require(lua_dump(lua, keep_bytecode, &self, 0) == 0, "dump");
#else
    require(lua_dump(lua, keep_bytecode, &self) == 0, "dump");
#endif
    lua_pop(lua, 1);
    return self;
}

static void serve_loading(lua_State *lua) {
    engine sizes[] = {loading_of(lua, 1000), loading_of(lua, 10000)};
    const benchmark benchmarks[] = {{"compile-1000", compile, &sizes[0]},
                                    {"compile-10000", compile, &sizes[1]},
                                    {"load-1000", load, &sizes[0]},
                                    {"load-10000", load, &sizes[1]},
                                    {"create", create, NULL}};
    SERVE(benchmarks, &game, 0);
    for (size_t index = 0; index < 2; index++) {
        free(sizes[index].bytecode);
        free(sizes[index].source);
    }
}

static void serve_calls(lua_State *lua) {
    engine self = {.lua = lua};
    size_t idle_bytes = (size_t)lua_gc(lua, LUA_GCCOUNT, 0) * 1024;
    make_entities(lua);
    // Lua has one way to call a function, which stands beside both of ours.
    const benchmark benchmarks[] = {{"call", run_calls, &self},       {"send", run_calls, &self},
                                    {"message", run_messages, &self}, {"extension", run_extensions, &self},
                                    {"field", run_fields, &self},     {"frame", run_frame, &self}};
    SERVE(benchmarks, &game, idle_bytes);
}

int main(int argc, char **argv) {
    require(argc >= 2, "an argument");
    world_start(&game);
    lua_State *lua = open_lua();
    require(argc == 2 || luaL_dostring(lua, "jit.off()") == 0, "switching the JIT off");
    lua_register(lua, "score", score);
    lua_register(lua, "add", add);
    lua_register(lua, "friction", friction);
    lua_register(lua, "move", move);
    require(luaL_dostring(lua, SCRIPT) == 0, "the script");
    static const char *const FUNCTIONS[] = {"hit", "messages", "extensions", "fields", "tick"};
    for (size_t index = 0; index < sizeof FUNCTIONS / sizeof *FUNCTIONS; index++) {
        lua_getglobal(lua, FUNCTIONS[index]);
    }
    if (strcmp(argv[1], "load") == 0) {
        serve_loading(lua);
    } else {
        serve_calls(lua);
    }
    lua_close(lua);
    return 0;
}
