/// The trait that converts between C++ and script values, with its cases for numbers, texts, times, tags and vectors.
#ifndef GES_CPP_CONVERT_HPP
#define GES_CPP_CONVERT_HPP

#include <limits>
#include <type_traits>

#include "ges/cpp/storage.hpp"

namespace ges {

namespace detail {
struct Entity;
}

/// A field, parameter or result, with what its binding says about it.
struct Site {
    ges_unit unit;
    bool is_point = false;
    bool is_measured = false; ///< Its type has a use for `unit`.
    bool is_unbound = false;  ///< Its type is an entity's that the bindings lack.
    /// The first bound type to try. All of them form a ring.
    const detail::Entity *entity = nullptr;
    /// Numbers of this unit from the linked library. One comparison with their headers checks both kind and unit.
    ges_value integer, real;

    explicit Site(ges_unit in = GES_UNIT_NONE)
        : unit(in), integer(ges_integer_in(0, in)), real(ges_number_in(0.5, in)) {
    }
    /// A catalog type with the unit, as in `Number meter`.
    std::string measured(const std::string &type) {
        is_measured = true;
        return unit == GES_UNIT_NONE ? type : type + " " + ges_unit_name(unit);
    }
};

/// Reads one value. It bounds what is copied, since a small value that shares its parts can stand for a huge one.
struct Reader {
    static constexpr uint64_t max_bytes = uint64_t{64} << 20;
    const Site &site;
    uint64_t bytes = 0;

    bool spend(uint64_t count, size_t size) {
        bytes += count * size;
        return bytes <= max_bytes;
    }
};

/// Specialize it for a type of your own, with these static members:
///
///     std::string type(Site &);                       // As a catalog writes it, or empty for any.
///     bool read(Reader &, ges_value, T &);            // False for a value that does not fit.
///     ges_status make(const Site &, ges_heap *, const T &, ges_value &); // The caller releases the value.
///
/// A class without a specialization is taken for an entity.
template <class T, class = void> struct Convert { using Missing = void; };

namespace detail {

/// The base of conversions whose values take no memory, and so need no heap and no release.
struct Plain {};
template <class T> constexpr bool is_plain = std::is_base_of_v<Plain, Convert<T>>;

template <class T, class = void> inline constexpr bool has_z = false;
template <class T> inline constexpr bool has_z<T, std::void_t<decltype(T::z)>> = true;

/// False where the cast would be undefined. An integer takes the nearest whole number.
template <class T> bool narrow(double number, T &out) {
    using Limits = std::numeric_limits<T>;
    if constexpr (std::is_integral_v<T>) {
        if (!(number >= static_cast<double>(Limits::lowest()) &&
              number + 0.5 < static_cast<double>((Limits::max)()) + 1)) {
            return false;
        }
        out = static_cast<T>(number);
        const double rest = number - static_cast<double>(out);
        out = static_cast<T>(out + (rest >= 0.5) - (rest <= -0.5));
    } else {
        if constexpr (sizeof(T) < sizeof(double)) {
            const double size = number < 0 ? -number : number;
            if (size > static_cast<double>((Limits::max)()) && size != std::numeric_limits<double>::infinity()) {
                return false;
            }
        }
        out = static_cast<T>(number);
    }
    return true;
}

inline bool read_number(ges_value value, ges_unit unit, double &out) {
    const ges_kind kind = ges_value_kind(value);
    out = ges_value_number(value);
    return (kind == GES_KIND_INTEGER || kind == GES_KIND_FLOAT || kind == GES_KIND_PERCENTAGE) &&
           ges_value_unit(value) == unit;
}

} // namespace detail

template <> struct Convert<bool> : detail::Plain {
    static std::string type(Site &) {
        return "Boolean";
    }
    static bool read(Reader &, ges_value value, bool &out) {
        out = ges_value_boolean(value);
        return ges_value_kind(value) == GES_KIND_BOOLEAN;
    }
    static ges_status make(const Site &, ges_heap *, bool from, ges_value &out) {
        out = ges_boolean(from);
        return GES_OK;
    }
};

template <class T> struct Convert<T, std::enable_if_t<std::is_integral_v<T>>> : detail::Plain {
    static std::string type(Site &site) {
        return site.measured("Number");
    }
    static bool read(Reader &reader, ges_value value, T &out) {
        if (value.header != reader.site.integer.header) {
            return false;
        }
        out = static_cast<T>(value.as.integer);
        return static_cast<int64_t>(out) == value.as.integer && (std::is_signed_v<T> || value.as.integer >= 0);
    }
    static ges_status make(const Site &site, ges_heap *, T from, ges_value &out) {
        out.header = site.integer.header;
        out.as.integer = static_cast<int64_t>(from);
        return std::is_signed_v<T> || out.as.integer >= 0 ? GES_OK : GES_ERROR_ARGUMENT;
    }
};

template <class T> struct Convert<T, std::enable_if_t<std::is_floating_point_v<T>>> : detail::Plain {
    static std::string type(Site &site) {
        return site.measured("Number");
    }
    static bool read(Reader &reader, ges_value value, T &out) {
        if (value.header == reader.site.real.header) {
            return detail::narrow(value.as.real, out);
        }
        if (value.header == reader.site.integer.header) {
            return detail::narrow(static_cast<double>(value.as.integer), out);
        }
        double number = 0;
        return detail::read_number(value, reader.site.unit, number) && detail::narrow(number, out);
    }
    static ges_status make(const Site &site, ges_heap *, T from, ges_value &out) {
        const auto number = static_cast<double>(from);
        out = site.unit == GES_UNIT_NONE ? ges_number(number) : ges_number_in(number, site.unit);
        return GES_OK;
    }
};

/// A std::chrono::duration, known by its members so that only those who use one need <chrono>.
template <class Duration>
struct Convert<Duration, std::void_t<typename Duration::period, decltype(Duration::zero().count())>> : detail::Plain {
    using Count = typename Duration::rep;
    using Period = typename Duration::period;
    static std::string type(Site &site) {
        site.is_measured = site.unit == GES_UNIT_SECOND;
        return "Number second";
    }
    static bool read(Reader &, ges_value value, Duration &out) {
        double seconds = 0;
        Count count{};
        const bool fits = detail::read_number(value, GES_UNIT_SECOND, seconds) &&
                          detail::narrow(seconds * Period::den / Period::num, count);
        out = Duration(count);
        return fits;
    }
    static ges_status make(const Site &, ges_heap *, Duration from, ges_value &out) {
        out = ges_number_in(static_cast<double>(from.count()) * Period::num / Period::den, GES_UNIT_SECOND);
        return GES_OK;
    }
};

/// A view that is read is borrowed, like the value.
template <> struct Convert<std::string_view> {
    static std::string type(Site &) {
        return "Text";
    }
    static bool read(Reader &, ges_value value, std::string_view &out) {
        const ges_text text = ges_value_text(value);
        out = {text.data, text.length};
        return ges_value_kind(value) == GES_KIND_TEXT;
    }
    static ges_status make(const Site &, ges_heap *heap, std::string_view from, ges_value &out) {
        return ges_make_text(heap, detail::text_of(from).data, from.size(), &out);
    }
};

template <> struct Convert<std::string> : Convert<std::string_view> {
    static bool read(Reader &reader, ges_value value, std::string &out) {
        std::string_view view;
        if (!Convert<std::string_view>::read(reader, value, view) || !reader.spend(view.size(), 1)) {
            return false;
        }
        out = view;
        return true;
    }
};

/// Only for making values. A null pointer gives `nothing`.
template <> struct Convert<const char *> : Convert<std::string_view> {
    static ges_status make(const Site &site, ges_heap *heap, const char *from, ges_value &out) {
        out = {};
        return from == nullptr ? GES_OK : Convert<std::string_view>::make(site, heap, from, out);
    }
};

/// Any value, borrowed.
template <> struct Convert<ges_value> {
    static std::string type(Site &) {
        return "";
    }
    static bool read(Reader &, ges_value value, ges_value &out) {
        out = value;
        return true;
    }
    static ges_status make(const Site &, ges_heap *heap, ges_value from, ges_value &out) {
        return ges_value_keep(heap, from, &out);
    }
};

/// Any value, copied out of its host.
template <> struct Convert<Value> : Convert<ges_value> {
    static bool read(Reader &, ges_value value, Value &out) {
        out = Value();
        return ges_value_keep(nullptr, value, out.out()) == GES_OK;
    }
    static ges_status make(const Site &, ges_heap *heap, const Value &from, ges_value &out) {
        return ges_value_keep(heap, from.get(), &out);
    }
};

/// The base of an enum's Convert, which adds `static constexpr Tag tags[] = {{Kind::ogre, "ogre"}, ...}`.
template <class Enum> struct AsTag {
    struct Tag {
        Enum value;
        const char *name;
    };
    static std::string type(Site &) {
        return "Tag";
    }
    static bool read(Reader &, ges_value value, Enum &out) {
        const ges_text text = ges_value_text(value);
        for (const Tag &tag : Convert<Enum>::tags) {
            if (std::string_view(text.data, text.length) == tag.name) {
                out = tag.value;
                return ges_value_kind(value) == GES_KIND_TAG;
            }
        }
        return false;
    }
    static ges_status make(const Site &, ges_heap *heap, Enum from, ges_value &out) {
        for (const Tag &tag : Convert<Enum>::tags) {
            if (tag.value == from) {
                return ges_make_tag(heap, tag.name, &out);
            }
        }
        return GES_ERROR_ARGUMENT;
    }
};

/// The base of the Convert of a type with the members `x`, `y` and perhaps `z`. It is a Vector, unless bound as a
/// Point.
template <class T> struct AsVector {
    static std::string type(Site &site) {
        return site.measured(site.is_point ? "Point" : "Vector");
    }
    static bool read(Reader &reader, ges_value value, T &out) {
        double xyz[3];
        if (ges_value_kind(value) != (reader.site.is_point ? GES_KIND_POINT : GES_KIND_VECTOR) ||
            ges_value_unit(value) != reader.site.unit || !ges_value_coordinates(value, xyz) ||
            !detail::narrow(xyz[0], out.x) || !detail::narrow(xyz[1], out.y)) {
            return false;
        }
        if constexpr (detail::has_z<T>) {
            return detail::narrow(xyz[2], out.z);
        }
        return xyz[2] == 0;
    }
    static ges_status make(const Site &site, ges_heap *heap, const T &from, ges_value &out) {
        double z = 0;
        if constexpr (detail::has_z<T>) {
            z = static_cast<double>(from.z);
        }
        return (site.is_point ? ges_make_point : ges_make_vector)(heap, static_cast<double>(from.x),
                                                                  static_cast<double>(from.y), z, site.unit, &out);
    }
};

/// A value as a T, or nothing if it does not fit.
template <class T> std::optional<T> read(ges_value value, const Site &site = Site()) {
    Reader reader{site};
    T out{};
    return Convert<T>::read(reader, value, out) ? std::optional<T>(std::move(out)) : std::nullopt;
}

/// Makes a value. The default heap is the thread-safe one.
template <class T> Result<Value> make(const T &from, const Site &site = Site(), ges_heap *heap = nullptr) {
    Result<Value> made;
    made.code = Convert<std::decay_t<const T>>::make(site, heap, from, *made->out());
    return made;
}

} // namespace ges

#endif
