// All that joins the engine to its scripts: bindings, hot reload, mods, the frame, saves and rewinding.
#ifndef TOWER_DEFENCE_GLUE_HPP
#define TOWER_DEFENCE_GLUE_HPP

#include <ges/native.h>
#include <ges/state.h>

#include "files.hpp"

template <> struct ges::Convert<Vec> : ges::AsVector<Vec> {};
template <> struct ges::Convert<Breed> : ges::AsTag<Breed> {
    static constexpr Tag tags[] = {{Breed::grunt, "grunt"}, {Breed::runner, "runner"}, {Breed::ogre, "ogre"}};
};
template <> struct ges::Convert<Weapon> : ges::AsTag<Weapon> {
    static constexpr Tag tags[] = {{Weapon::bow, "bow"}, {Weapon::cannon, "cannon"}};
};

struct Game {
    char block[32 << 20]; // The host and its snapshots live here, and call no allocator.
    World world;
    std::vector<CreepId> found;
    ges::Bindings bindings;
    ges::Event<Vec, Weapon> clicked = bindings.event<Vec, Weapon>("Clicked(at: Point meter, weapon)");
    ges::Event<TowerId> built = bindings.event<TowerId>("Built(tower)");
    ges::Event<Breed, bool> gone = bindings.event<Breed, bool>("Gone(breed, killed)");
    ges::Host host;
    std::map<std::string, ges::Instance> programs; // By the name of the mod, which is empty for the rules.
    std::pair<World, ges::Snapshot> past[history];
    const ges_native_code *native = nullptr; // It fits only the rules that it was built from.
    size_t frame = 0, oldest_kept = 0, native_loads = 0, errors = 0;

    template <class Outcome> bool ok(const Outcome &outcome) {
        errors += !outcome;
        return std::fputs(outcome.text().c_str(), stderr) >= 0 && outcome;
    }
    Game() {
        bindings.type("Creep", world.creeps)
            .field("breed", &Creep::breed)
            .field("hp", &Creep::hp)
            .field("at: Point meter", &Creep::at)
            .field("walked: meter", &Creep::walked)
            .field("speed: meterPerSecond", &Creep::speed)
            .field("slowed", &Creep::is_slowed)
            .on("Hurt(creep, amount)", &Creep::hurt)
            .on("Slow(creep, time)", &Creep::slow)
            .on("Push(creep, back: meter)", &Creep::push);
        bindings.type("Tower", world.towers).field("weapon", &Tower::weapon).field("at: Point meter", &Tower::at);
        bindings.use(ges_state_catalog).on("Aim(tower, creep)", &Tower::aim);
        bindings.on("Road(corners: Point meter)", [&](ges::Context &c, const Road &road) { world.lay_road(c, road); });
        bindings.on("Spawn(breed, hp, speed: m/s)", [&](Breed b, int hp, double speed) { world.spawn(b, hp, speed); });
        bindings.on("Build(weapon, at: Point meter)", [&](ges::Context &context, Weapon weapon, Vec at) {
            context.send(built, world.towers.add({weapon, at}).value_or(TowerId()));
        });
        bindings.function("world.isRoad(_: Point meter)", [&](Vec at) { return world.is_road(at); });
        auto nearby = [&](Vec at, double radius) -> decltype(auto) { return world.creeps_near(at, radius, found); };
        bindings.function("world.creepsNear(_: Point meter, within: meter)", nearby);
    }
    bool start(const Path &folder) {
        ges_host_config config = ges_lockstep_config(1);
        config.block = block;
        config.block_size = sizeof block;
        auto made = ges::Host::create(bindings, config);
        host = std::move(*made);
        return ok(made) && reload(folder) && ok(host.start());
    }
    // Brings the data, the rules and the mods up to date. Where a file has an error, what it replaces runs on.
    bool reload(const Path &folder) {
        bool is_fine = true;
        for (const std::string &file : files_in(folder / "data", ".gesd")) {
            auto data = ges::read_document_file(file);
            is_fine &= ok(data) && ok(host.mount(Path(file).stem().string(), *data));
        }
        is_fine &= install("", files_in(folder / "scripts", ".ges"));
        for (const std::string &file : files_in(folder / "mods", ".ges")) {
            install(Path(file).stem().string(), {file});
        }
        for (auto &[mod, instance] : programs) {
            ok(mod.empty() || is_there(folder / "mods" / (mod + ".ges")) ? ges::Status() : ges::Host::unload(instance));
        }
        return is_fine;
    }
    bool install(const std::string &mod, const std::vector<std::string> &files) {
        auto program = ges::compile_files(bindings, files);
        native_loads += ges_program_attach_native(program->get(), native, nullptr) == GES_OK;
        if (!ok(program) || programs[mod].get() != nullptr) {
            return program && ok(ges::Host::reload(programs[mod], *program));
        }
        auto loaded = host.load(*program, mod.empty() ? nullptr : mod.c_str());
        programs[mod] = std::move(*loaded);
        return ok(loaded);
    }
    void step() {
        auto &[copy, snapshot] = past[frame++ % history];
        copy = world;
        oldest_kept = ok(host.snapshot(snapshot)) ? std::max(oldest_kept + history, frame) - history : frame;
        world.step([&](Breed breed, bool killed) { ok(host.send(gone, breed, killed)); });
        ok(host.advance_clock(frame_time));
        ok(host.execute_frame(100000));
        ok(host.finish_handler());
    }
    void rewind(size_t frames) {
        const size_t to = frame - std::min(frames, frame - oldest_kept);
        if (to < frame && ok(host.rewind(past[to % history].second))) {
            world = past[to % history].first;
            frame = to;
        }
    }
    void save(const std::string &path) {
        auto bytes = host.save();
        ok(bytes) && ok(write_save(path, world, *bytes));
    }
    void load(const std::string &path) {
        if (auto saved = read_save(path); ok(saved) && ok(host.restore(saved->host))) {
            world = saved->world;
            oldest_kept = frame;
        }
    }
};

#endif
