// The calls of engine.c through <ges/ges.hpp>, with the same script.
#include "ges/ges.hpp"

extern "C" {
#include "engine.h"
}

namespace {

struct Place {
    double x, y, z;
};
using Id = ges::Handle<entity>;

world game;

/// The benchmark's entities never die.
struct Entities {
    using Entity = entity;
    static entity *find(Id id) {
        return id.index < ENTITY_COUNT ? &game.entities[id.index] : nullptr;
    }
};

} // namespace

template <> struct ges::Convert<Place> : ges::AsVector<Place> {};

namespace {

struct Engine {
    Entities entities;
    ges::Bindings bindings;
    ges::Event<int, int, int> hit = bindings.event<int, int, int>("Hit(unit, amount, kind)");
    ges::Event<> messages = bindings.event<>("Messages()");
    ges::Event<> extensions = bindings.event<>("Extensions()");
    ges::Event<Id> fields = bindings.event<Id>("Fields(unit)");
    ges::Event<Id, double> tick = bindings.event<Id, double>("Tick(unit, dt)");
    ges::Host host;

    Engine() {
        bindings.type("Entity", entities)
            .field("hp", &entity::hp)
            .field("x", &entity::x)
            .field("y", &entity::y)
            .field("speed", &entity::speed);
        bindings.function("math.add(_, _)", [](int64_t left, int64_t right) { return left + right; });
        bindings.function("world.friction(_, _)", world_friction);
        bindings.on("Score(unit, amount)", [](int64_t unit, int64_t amount) { game.check += unit + amount; });
        bindings.on("Move(unit, place)", [](Id unit, Place to) { world_move(&game, unit.index, to.x, to.y, to.z); });
        host = std::move(*ges::Host::create(bindings));
        require(host.load(ges::Program(compile_or_exit(ENGINE_SCRIPT))) && host.start(), "starting the host");
    }
    template <class... Arguments> void send(Arguments... arguments) {
        require(host.send(arguments...).code == GES_OK, "a send");
    }
    void pump() {
        require(static_cast<bool>(host.run_to_completion()), "a pump");
    }

    void run_calls() {
        for (int index = 0; index < CALLS_PER_BATCH; index++) {
            require(static_cast<bool>(host.call(hit, index, index + 2, 4)), "a call");
        }
    }
    void run_sends() {
        for (int index = 0; index < CALLS_PER_BATCH; index++) {
            send(hit, index, index + 2, 4);
            pump();
        }
    }
    void run_messages() {
        send(messages);
        pump();
    }
    void run_extensions() {
        send(extensions);
        pump();
    }
    void run_fields() {
        send(fields, Id{7, 0});
        pump();
    }
    void run_frame() {
        for (uint32_t index = 0; index < ENTITY_COUNT; index++) {
            send(tick, Id{index, 0}, 0.016);
        }
        pump();
    }
};

template <void (Engine::*method)()> void run(void *self) {
    (static_cast<Engine *>(self)->*method)();
}

} // namespace

int main() {
    world_start(&game);
    Engine self;
    const benchmark benchmarks[] = {
        {"call", run<&Engine::run_calls>, &self},       {"send", run<&Engine::run_sends>, &self},
        {"message", run<&Engine::run_messages>, &self}, {"extension", run<&Engine::run_extensions>, &self},
        {"field", run<&Engine::run_fields>, &self},     {"frame", run<&Engine::run_frame>, &self}};
    SERVE(benchmarks, &game, 0);
    return 0;
}
