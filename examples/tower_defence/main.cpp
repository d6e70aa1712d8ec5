// The window, the input and the main loop. README.md describes the arguments.
#define SDL_MAIN_HANDLED
#include <memory>

#include "draw.hpp"
#include "glue.hpp"
#ifdef WITH_NATIVE_RULES
#include "tower_rules_native.h"
constexpr const ges_native_code *native_rules = &tower_rules_native;
#else
constexpr const ges_native_code *native_rules = nullptr;
#endif

namespace {

constexpr const char *save_file = "tower-defence.save";

/// Gives null if the rules or the data have an error.
std::unique_ptr<Game> new_game(const Path &folder, const ges_native_code *native) {
    auto game = std::make_unique<Game>();
    game->native = native;
    if (!game->start(folder)) {
        return nullptr;
    }
    if (native != nullptr && game->native_loads == 0) {
        std::fputs("The rules have changed since the build, so they are interpreted.\n", stderr);
    }
    return game;
}

struct Player {
    std::unique_ptr<Game> game;
    Path folder;
    SDL_Renderer *renderer;
    std::string edition;
    bool has_quit = false;
    unsigned shown = 0;
    const char *notice = "";
    unsigned notice_end = 0;

    int number(const char *key) const {
        return game->host.read_state<int>(key).value_or(0);
    }

    std::string score() const {
        return "WAVE " + std::to_string(number("wave")) + "   GOLD " + std::to_string(number("gold")) + "   KILLS " +
               std::to_string(number("kills")) +
               (number("lives") > 0 ? "   LIVES " + std::to_string(number("lives")) : "   GAME OVER");
    }

    std::string cost(const char *weapon) const {
        using Table = std::map<std::string, std::map<std::string, ges_value>>;
        Table towers = game->host.read_state<Table>("towers").value_or(Table());
        return std::to_string(ges::read<int>(towers[weapon]["cost"]).value_or(0));
    }

    void show() const {
        const std::string help = "LEFT CLICK BOW " + cost("bow") + "    RIGHT CLICK CANNON " + cost("cannon") +
                                 "    R REWIND    F5 SAVE    F9 LOAD    N NEW GAME";
        draw({renderer}, game->world, {score(), help, shown < notice_end ? notice : ""});
    }

    void tell(const char *text) {
        notice = text;
        notice_end = shown + 120;
    }

    void press(SDL_Keycode key) {
        if (key == SDLK_ESCAPE) {
            has_quit = true;
        } else if (key == SDLK_r) {
            game->rewind(60);
        } else if (key == SDLK_F5) {
            game->save(save_file);
            tell("SAVED");
        } else if (key == SDLK_F9) {
            game->load(save_file);
            tell("LOADED");
        } else if (key == SDLK_n) {
            if (auto next = new_game(folder, game->native)) {
                game = std::move(next);
            } else {
                game->errors++;
            }
        }
    }

    void click(const SDL_MouseButtonEvent &mouse) const {
        const bool is_left = mouse.button == SDL_BUTTON_LEFT;
        const SDL_Point point{mouse.x, mouse.y};
        const SDL_Rect field{0, 0, window_width, field_height};
        if ((is_left || mouse.button == SDL_BUTTON_RIGHT) && SDL_PointInRect(&point, &field) && number("lives") > 0) {
            const Vec at{std::floor(1.0 * mouse.x / tile), std::floor(1.0 * mouse.y / tile)};
            game->ok(game->host.send(game->clicked, at, is_left ? Weapon::bow : Weapon::cannon));
        }
    }

    void play_frame() {
        if (shown++ % 20 == 0) {
            std::string now = edition_of(folder);
            if (std::exchange(edition, now) != now) {
                game->reload(folder);
                tell("RELOADED");
            }
        }
        for (SDL_Event event; SDL_PollEvent(&event) != 0;) {
            has_quit |= event.type == SDL_QUIT;
            if (event.type == SDL_KEYDOWN) {
                press(event.key.keysym.sym);
            } else if (event.type == SDL_MOUSEBUTTONDOWN) {
                click(event.button);
            }
        }
        if (number("lives") > 0) {
            game->step();
        }
        if (std::exchange(game->errors, 0) != 0) {
            tell("THE TERMINAL SHOWS AN ERROR");
        }
    }

    void play() {
        for (double due = SDL_GetTicks(); !has_quit;) {
            play_frame();
            show();
            SDL_RenderPresent(renderer);
            const double now = SDL_GetTicks();
            due = std::max(now, due + std::chrono::duration<double, std::milli>(frame_time).count());
            SDL_Delay(static_cast<Uint32>(due - now));
        }
    }

    /// Obeys a line of standard input in place of a person.
    bool obey(const std::string &verb, const std::string &rest) {
        char *end = nullptr;
        const long first = std::strtol(rest.c_str(), &end, 10), second = std::strtol(end, nullptr, 10);
        SDL_Event event{};
        if (verb == "play") {
            for (long count = 0; count < first; count++) {
                play_frame();
            }
            show();
            return true;
        }
        if (verb == "picture") {
            const ges::Owner<SDL_Surface, SDL_FreeSurface> picture(
                SDL_CreateRGBSurfaceWithFormat(0, window_width, window_height, 24, SDL_PIXELFORMAT_BGR24));
            return picture.get() != nullptr &&
                   SDL_RenderReadPixels(renderer, nullptr, SDL_PIXELFORMAT_BGR24, picture.get()->pixels,
                                        picture.get()->pitch) == 0 &&
                   SDL_SaveBMP(picture.get(), rest.c_str()) == 0;
        }
        if (verb == "key") {
            event.type = SDL_KEYDOWN;
            event.key.keysym.sym = SDL_GetKeyFromName(rest.c_str());
        } else if (verb == "left" || verb == "right") {
            event.type = SDL_MOUSEBUTTONDOWN;
            event.button.button = verb == "left" ? SDL_BUTTON_LEFT : SDL_BUTTON_RIGHT;
            event.button.x = Canvas::pixel(static_cast<double>(first));
            event.button.y = Canvas::pixel(static_cast<double>(second));
        }
        return event.type != 0 && SDL_PushEvent(&event) == 1;
    }

    bool play_remotely() {
        for (char line[4096]; std::fgets(line, sizeof line, stdin) != nullptr;) {
            const std::string order(line, std::strcspn(line, "\r\n"));
            const size_t space = order.find(' ');
            if (space == std::string::npos || !obey(order.substr(0, space), order.substr(space + 1))) {
                std::fprintf(stderr, "Cannot do '%s'. %s\n", order.c_str(), SDL_GetError());
                return false;
            }
            std::printf("%016llx %s\n", static_cast<unsigned long long>(*game->host.state_hash()), score().c_str());
            std::fflush(stdout);
        }
        return true;
    }
};

bool run(const Path &folder, const ges_native_code *native, bool is_remote) {
    const std::string edition = edition_of(folder);
    if (edition.empty()) {
        std::fprintf(stderr, "%s has no scripts. Name the game's folder.\n", folder.string().c_str());
        return false;
    }
    auto game = new_game(folder, native);
    if (game == nullptr) {
        return false;
    }
    ges::Owner<SDL_Window, SDL_DestroyWindow> window;
    ges::Owner<SDL_Renderer, SDL_DestroyRenderer> renderer;
    if (SDL_Init(SDL_INIT_VIDEO) != 0 ||
        SDL_CreateWindowAndRenderer(window_width, window_height, 0, window.out(), renderer.out()) != 0) {
        std::fprintf(stderr, "Cannot open a window: %s\n", SDL_GetError());
        return false;
    }
    SDL_SetWindowTitle(window.get(), "Tower defence");
    Player player{std::move(game), folder, renderer.get(), edition};
    if (is_remote) {
        return player.play_remotely();
    }
    player.play();
    return true;
}

} // namespace

int main(int argc, char **argv) {
    const auto has = [&](std::string_view flag) { return std::find(argv + 1, argv + argc, flag) != argv + argc; };
    if (argc == 2 && has("--catalog")) {
        const auto game = std::make_unique<Game>();
        auto catalog = game->bindings.catalog_text();
        return game->ok(catalog) && std::fputs(catalog->c_str(), stdout) >= 0 ? 0 : 1;
    }
    if (argc != 2 + has("--remote") + has("--interpret") || argv[1][0] == '-') {
        std::fprintf(stderr, "Usage: %s FOLDER [--remote] [--interpret]\n       %s --catalog\n", argv[0], argv[0]);
        return 2;
    }
    SDL_SetMainReady();
    const bool is_fine = run(argv[1], has("--interpret") ? nullptr : native_rules, has("--remote"));
    SDL_Quit();
    return is_fine ? 0 : 1;
}
