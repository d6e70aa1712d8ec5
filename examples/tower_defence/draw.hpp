// Draws the field and the score. It uses only filled rectangles, so that every renderer gives the same pixels.
#ifndef TOWER_DEFENCE_DRAW_HPP
#define TOWER_DEFENCE_DRAW_HPP

#include <SDL.h>

#include "world.hpp"

constexpr int tile = 44, window_width = columns * tile, field_height = rows * tile, window_height = field_height + 64;

struct Canvas {
    SDL_Renderer *renderer;

    void box(int x, int y, int width, int height, uint32_t rgb) const {
        SDL_SetRenderDrawColor(renderer, rgb >> 16 & 255, rgb >> 8 & 255, rgb & 255, 255);
        const SDL_Rect rectangle{x, y, width, height};
        SDL_RenderFillRect(renderer, &rectangle);
    }
    /// The middle of a tile is at whole metres.
    static int pixel(double metres) {
        return static_cast<int>(std::clamp((metres + 0.5) * tile, -1e4, 1e4));
    }
    void square(Vec at, int size, uint32_t rgb) const {
        box(pixel(at.x) - size / 2, pixel(at.y) - size / 2, size, size, rgb);
    }
    void disc(Vec at, int radius, uint32_t rgb) const {
        for (int row = -radius; row < radius; row++) {
            const int half = static_cast<int>(std::lround(std::sqrt(radius * radius - (row + 0.5) * (row + 0.5))));
            box(pixel(at.x) - half, pixel(at.y) + row, 2 * half, 1, rgb);
        }
    }
    /// Capitals and digits, three dots wide and five high. Each octal digit of a glyph is a row.
    void text(int x, int y, int dot, std::string_view line, uint32_t rgb) const {
        static constexpr int digits[] = {075557, 026227, 071747, 071317, 055711,
                                         074717, 074757, 071122, 075757, 075717};
        static constexpr int letters[] = {025755, 065656, 034443, 065556, 074647, 074644, 034553, 055755, 072227,
                                          011152, 055655, 044447, 057755, 065555, 025552, 065644, 025573, 065655,
                                          034216, 072222, 055557, 055552, 055775, 055255, 055222, 071247};
        for (const char sign : line) {
            const int glyph = sign >= 'A' && sign <= 'Z'   ? letters[sign - 'A']
                              : sign >= '0' && sign <= '9' ? digits[sign - '0']
                                                           : 0;
            for (int bit = 0; bit < 15; bit++) {
                if ((glyph >> (14 - bit) & 1) != 0) {
                    box(x + bit % 3 * dot, y + bit / 3 * dot, dot, dot, rgb);
                }
            }
            x += 4 * dot;
        }
    }
};

inline void draw_ground(Canvas canvas, const World &world) {
    for (int index = 0; index < columns * rows; index++) {
        const int x = index % columns, y = index / columns;
        canvas.box(x * tile, y * tile, tile, tile, (x + y) % 2 == 0 ? 0x4e7d47 : 0x497643);
    }
    for (const auto &[size, rgb] : {std::pair(tile, 0x8a734d), std::pair(tile - 8, 0xc2a977)}) {
        for (int step = 0; const auto at = world.along_road(step * 0.25); step++) {
            canvas.square(*at, size, rgb);
        }
    }
}

inline void draw_creep(Canvas canvas, const Creep &creep) {
    static constexpr struct {
        int radius;
        uint32_t rgb;
    } looks[] = {{11, 0xb5443c}, {8, 0xe8892b}, {15, 0x6d3f8c}};
    const auto [radius, rgb] = looks[static_cast<int>(creep.breed)];
    canvas.disc(creep.at, radius + (creep.is_slowed() ? 4 : 2), creep.is_slowed() ? 0xbdefff : 0x2a2022);
    canvas.disc(creep.at, radius, rgb);
    const int x = Canvas::pixel(creep.at.x), y = Canvas::pixel(creep.at.y);
    canvas.box(x - 5, y - 4, 3, 4, 0xffffff);
    canvas.box(x + 2, y - 4, 3, 4, 0xffffff);
    canvas.box(x - 13, y - radius - 10, 26, 4, 0x2a2022);
    canvas.box(x - 13, y - radius - 10, static_cast<int>(26.0 * creep.hp / creep.full_hp), 4, 0x8fe36b);
}

inline void draw_tower(Canvas canvas, const Tower &tower) {
    const bool is_bow = tower.weapon == Weapon::bow;
    canvas.square(tower.at, 38, 0x33383f);
    canvas.square(tower.at, 32, 0x9aa3ad);
    canvas.disc(tower.at, is_bow ? 9 : 13, is_bow ? 0x2f6fc0 : 0x23262b);
    for (int dot = 3; dot < 14 && tower.flash_frames > 0; dot++) {
        const double part = dot / 14.0;
        canvas.square(
            {tower.at.x + (tower.target.x - tower.at.x) * part, tower.at.y + (tower.target.y - tower.at.y) * part},
            is_bow ? 3 : 6, is_bow ? 0xfff3b0 : 0xbdefff);
    }
}

/// The lines below the field, and a notice on it.
struct Captions {
    std::string score, help;
    std::string_view notice;
};

inline void draw(Canvas canvas, const World &world, const Captions &captions) {
    draw_ground(canvas, world);
    world.creeps.each([&](CreepId, const Creep &creep) { draw_creep(canvas, creep); });
    world.towers.each([&](TowerId, const Tower &tower) { draw_tower(canvas, tower); });
    canvas.box(0, field_height, window_width, window_height - field_height, 0x1d2127);
    canvas.text(14, field_height + 12, 4, captions.score, 0xf5d76e);
    canvas.text(14, field_height + 44, 2, captions.help, 0x9aa3ad);
    if (!captions.notice.empty()) {
        canvas.box(0, 0, 25 + 12 * static_cast<int>(captions.notice.size()), 35, 0x1d2127);
        canvas.text(14, 10, 3, captions.notice, 0xffffff);
    }
}

#endif
