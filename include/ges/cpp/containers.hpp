/// Conversions of std::optional, std::vector and maps. The site's unit is that of the items.
#ifndef GES_CPP_CONTAINERS_HPP
#define GES_CPP_CONTAINERS_HPP

#include <vector>

#include "ges/cpp/convert.hpp"

namespace ges {

namespace detail {

/// The keys or items of a list or map that is being made. Unless it is long, they stay on the stack.
template <class T> class Parts {
  public:
    explicit Parts(size_t capacity)
        : many(capacity > few_count ? capacity : 0), parts(capacity > few_count ? many.begin() : few) {
    }
    Parts(const Parts &) = delete;
    Parts &operator=(const Parts &) = delete;
    ~Parts() {
        if constexpr (std::is_same_v<T, ges_value>) {
            for (size_t index = 0; index < count; index++) {
                ges_value_release(parts[index]);
            }
        }
    }
    T &add() {
        return parts[count++] = T{};
    }
    const T *data() const {
        return count != 0 ? parts : nullptr;
    }

  private:
    static constexpr size_t few_count = 256;
    T few[few_count];
    List<T> many;
    T *parts;
    size_t count = 0;
};

} // namespace detail

template <class T> struct Convert<std::optional<T>> {
    static std::string type(Site &site) {
        return Convert<T>::type(site);
    }
    static bool read(Reader &reader, ges_value value, std::optional<T> &out) {
        out.reset();
        return ges_value_kind(value) == GES_KIND_NOTHING || Convert<T>::read(reader, value, out.emplace());
    }
    static ges_status make(const Site &site, ges_heap *heap, const std::optional<T> &from, ges_value &out) {
        out = {};
        return from ? Convert<T>::make(site, heap, *from, out) : GES_OK;
    }
};

template <class T, class Allocator> struct Convert<std::vector<T, Allocator>> {
    static std::string type(Site &site) {
        const std::string item = Convert<T>::type(site);
        return item.empty() ? "List" : "List of " + item;
    }
    static bool read(Reader &reader, ges_value value, std::vector<T, Allocator> &out) {
        if (ges_value_kind(value) != GES_KIND_LIST || !reader.spend(ges_value_length(value), sizeof(T))) {
            return false;
        }
        out.clear();
        out.reserve(ges_value_length(value));
        ges_value item;
        for (size_t index = 0; ges_value_item(value, index, &item); index++) {
            T converted{};
            if (!Convert<T>::read(reader, item, converted)) {
                return false;
            }
            out.push_back(std::move(converted));
        }
        return true;
    }
    static ges_status make(const Site &site, ges_heap *heap, const std::vector<T, Allocator> &from, ges_value &out) {
        detail::Parts<ges_value> items(from.size());
        for (const auto &item : from) {
            if (const ges_status status = Convert<T>::make(site, heap, item, items.add())) {
                return status;
            }
        }
        return ges_make_list(heap, items.data(), from.size(), &out);
    }
};

/// A std::map or std::unordered_map, known by its members so that only those who use one need its header.
template <class Map>
struct Convert<Map, std::enable_if_t<std::is_same_v<typename Map::key_type, std::string>,
                                     std::void_t<typename Map::mapped_type>>> {
    using T = typename Map::mapped_type;
    static std::string type(Site &site) {
        Convert<T>::type(site); // A catalog has no type for a map's values, but the site learns of it.
        return "Map";
    }
    static bool read(Reader &reader, ges_value value, Map &out) {
        if (ges_value_kind(value) != GES_KIND_MAP) {
            return false;
        }
        out.clear();
        ges_text key;
        ges_value item;
        for (size_t index = 0; ges_value_key(value, index, &key) && ges_value_item(value, index, &item); index++) {
            if (!reader.spend(1, key.length + sizeof(typename Map::value_type)) ||
                !Convert<T>::read(reader, item, out[std::string(key.data, key.length)])) {
                return false;
            }
        }
        return true;
    }
    static ges_status make(const Site &site, ges_heap *heap, const Map &from, ges_value &out) {
        detail::Parts<ges_text> keys(from.size());
        detail::Parts<ges_value> items(from.size());
        for (const auto &[key, item] : from) {
            keys.add() = detail::text_of(key);
            if (const ges_status status = Convert<T>::make(site, heap, item, items.add())) {
                return status;
            }
        }
        return ges_make_map(heap, keys.data(), items.data(), from.size(), &out);
    }
};

} // namespace ges

#endif
