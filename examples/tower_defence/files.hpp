// The game's files: listing them, noticing an edit, and the file of a saved game.
#ifndef TOWER_DEFENCE_FILES_HPP
#define TOWER_DEFENCE_FILES_HPP

#include <filesystem>
#include <map>

#include "world.hpp"

using Path = std::filesystem::path;

inline bool is_there(const Path &file) {
    std::error_code error;
    return std::filesystem::exists(file, error);
}

/// In the order of their names, and without the hidden files that editors leave.
inline std::vector<std::string> files_in(const Path &folder, const char *extension) {
    std::vector<std::string> files;
    std::error_code error;
    for (std::filesystem::directory_iterator entry(folder, error), end; entry != end; entry.increment(error)) {
        if (entry->path().extension() == extension && entry->path().filename().string()[0] != '.') {
            files.push_back(entry->path().string());
        }
    }
    std::sort(files.begin(), files.end());
    return files;
}

/// Differs whenever a script, mod or document has been saved, added or removed.
inline std::string edition_of(const Path &folder) {
    std::string edition;
    for (const auto &files : {files_in(folder / "scripts", ".ges"), files_in(folder / "mods", ".ges"),
                              files_in(folder / "data", ".gesd")}) {
        for (const std::string &file : files) {
            std::error_code error;
            edition += file + std::to_string(static_cast<long long>(
                                  std::filesystem::last_write_time(file, error).time_since_epoch().count()));
        }
    }
    return edition;
}

// A saved game is a checksum, the World's bytes and the host's save. Scripts and data may change under it. The World's
// layout may not: a game that ships would write it field by field.
static_assert(std::is_trivially_copyable_v<World>);

inline std::string checksum_of(std::string_view bytes) {
    uint64_t sum = sizeof(World);
    for (const char byte : bytes) {
        sum = (sum ^ static_cast<unsigned char>(byte)) * 0x100000001b3;
    }
    return {reinterpret_cast<const char *>(&sum), sizeof sum};
}

/// The old file stays until the new one is whole.
inline ges::Status write_save(const std::string &path, const World &world, const std::string &host) {
    std::string bytes = std::string(reinterpret_cast<const char *>(&world), sizeof world) + host;
    bytes.insert(0, checksum_of(bytes));
    std::FILE *file = std::fopen((path + ".new").c_str(), "wb");
    bool is_whole = file != nullptr && std::fwrite(bytes.data(), 1, bytes.size(), file) == bytes.size();
    is_whole = file != nullptr && std::fclose(file) == 0 && is_whole;
    std::error_code error;
    if (is_whole) {
        std::filesystem::rename(path + ".new", path, error);
    }
    return is_whole && !error ? ges::Status() : ges::Status(GES_ERROR_WRITE, "Cannot write " + path);
}

struct Save {
    World world;
    std::string host;
};

inline ges::Result<Save> read_save(const std::string &path) {
    auto bytes = ges::read_file(path);
    if (!bytes) {
        return ges::Status(std::move(bytes));
    }
    constexpr size_t start = sizeof(uint64_t);
    if (bytes->size() < start + sizeof(World) || bytes->substr(0, start) != checksum_of(bytes->substr(start))) {
        return ges::Status(GES_ERROR_FORMAT, path + " is damaged, or from another version of the engine.");
    }
    ges::Result<Save> save;
    std::memcpy(&save->world, bytes->data() + start, sizeof(World));
    save->host = bytes->substr(start + sizeof(World));
    return save;
}

#endif
