// The simulation: creeps walk along a road. What they and the towers do is up to the scripts.
#ifndef TOWER_DEFENCE_WORLD_HPP
#define TOWER_DEFENCE_WORLD_HPP

#include <algorithm>
#include <chrono>
#include <cmath>
#include <ges/ges.hpp>

using Time = std::chrono::microseconds;
constexpr Time frame_time{16667};
constexpr size_t history = 300;        // The frames that a player can go back.
constexpr int columns = 20, rows = 11; // Tiles of a metre.

struct Vec {
    double x, y;
};

inline double distance(Vec from, Vec to) {
    return std::sqrt((to.x - from.x) * (to.x - from.x) + (to.y - from.y) * (to.y - from.y));
}

using Road = std::vector<Vec>;

enum class Breed {
    grunt,
    runner,
    ogre
};
enum class Weapon {
    bow,
    cannon
};

struct Creep {
    Breed breed{};
    int hp = 0;
    int full_hp = 0;
    double speed = 0;
    Vec at{};
    double walked = 0;
    Time slow_for{};

    bool is_slowed() const {
        return slow_for > Time::zero();
    }
    void hurt(int amount) {
        hp -= std::clamp(amount, 0, hp);
    }
    void slow(Time time) {
        slow_for = std::max(slow_for, time);
    }
    void push(double back) {
        walked = std::max(0.0, walked - back);
    }
};

struct Tower {
    Weapon weapon{};
    Vec at{};
    Vec target{};
    int flash_frames = 0;

    void aim(const Creep &creep) {
        target = creep.at;
        flash_frames = 10;
    }
};

using CreepId = ges::Handle<Creep>;
using TowerId = ges::Handle<Tower>;

/// Holds no pointer, so that a copy is a snapshot.
struct World {
    static constexpr size_t max_corners = 32;
    ges::Pool<Creep, 256> creeps;
    ges::Pool<Tower, columns * rows> towers;
    Vec corners[max_corners]{};
    size_t corner_count = 0;

    void lay_road(ges::Context &context, const Road &points) {
        const auto is_near = [](Vec at) { return std::abs(at.x) <= 2 * columns && std::abs(at.y) <= 2 * rows; };
        if (points.size() < 2 || points.size() > max_corners || !std::all_of(points.begin(), points.end(), is_near)) {
            return context.fail("world.badRoad", "A road has from 2 to 32 corners, on or near the field.");
        }
        corner_count = points.size();
        std::copy(points.begin(), points.end(), corners);
    }

    /// The place that far along the road, or nothing past its end.
    std::optional<Vec> along_road(double way) const {
        for (size_t index = 1; index < corner_count; index++) {
            const Vec from = corners[index - 1], to = corners[index];
            const double length = distance(from, to);
            if (way < length) {
                return Vec{from.x + (to.x - from.x) * way / length, from.y + (to.y - from.y) * way / length};
            }
            way -= length;
        }
        return std::nullopt;
    }

    bool is_road(Vec tile) const {
        for (int step = 0; const auto at = along_road(step * 0.5); step++) {
            if (distance(*at, tile) < 0.75) {
                return true;
            }
        }
        return false;
    }

    std::vector<CreepId> &creeps_near(Vec at, double radius, std::vector<CreepId> &found) const {
        found.clear();
        creeps.each([&](CreepId id, const Creep &creep) {
            if (creep.hp > 0 && distance(at, creep.at) <= radius) {
                found.push_back(id);
            }
        });
        return found;
    }

    void spawn(Breed breed, int hp, double speed) {
        creeps.add({breed, std::max(hp, 1), std::max(hp, 1), std::max(speed, 0.0), corners[0]});
    }

    /// Plays one frame, and calls `gone(breed, was_killed)` for each creep that leaves the field.
    template <class Gone> void step(Gone gone) {
        creeps.each([&](CreepId id, Creep &creep) {
            creep.walked +=
                creep.speed * (creep.is_slowed() ? 0.5 : 1) * std::chrono::duration<double>(frame_time).count();
            creep.slow_for -= std::min(creep.slow_for, frame_time);
            const std::optional<Vec> at = along_road(creep.walked);
            if (at && creep.hp > 0) {
                creep.at = *at;
            } else {
                gone(creep.breed, creep.hp == 0);
                creeps.remove(id);
            }
        });
        towers.each([](TowerId, Tower &tower) { tower.flash_frames = std::max(0, tower.flash_frames - 1); });
    }
};

#endif
