/// Types that own the C API's objects, and the outcome of a call.
#ifndef GES_CPP_OWNERS_HPP
#define GES_CPP_OWNERS_HPP

#include <exception>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "ges/ges.h"

// Left to itself, a compiler takes failures for the usual case, and inlines their reports in place of the calls.
#ifdef __GNUC__
#define GES_PRIVATE_INLINE inline __attribute__((always_inline))
#define GES_PRIVATE_COLD inline __attribute__((cold))
#define GES_PRIVATE_SELDOM(condition) __builtin_expect(condition, false)
#else
#define GES_PRIVATE_INLINE inline
#define GES_PRIVATE_COLD inline
#define GES_PRIVATE_SELDOM(condition) (condition)
#endif

namespace ges {

/// Releases an object of the C API. It can be moved, and may be empty.
template <class T, auto release> class Owner {
  public:
    Owner() = default;
    explicit Owner(T *owned) : object(owned) {
    }
    Owner(Owner &&other) noexcept : object(std::exchange(other.object, nullptr)) {
    }
    Owner &operator=(Owner &&other) noexcept {
        Owner taken(std::move(other));
        std::swap(object, taken.object);
        return *this;
    }
    ~Owner() {
        if (object != nullptr) {
            release(object);
        }
    }
    T *get() const {
        return object;
    }
    T *operator->() const {
        return object;
    }
    /// For the C function that fills it.
    T **out() {
        return &object;
    }

  private:
    T *object = nullptr;
};

using Program = Owner<ges_program, ges_program_release>;
using Message = Owner<ges_message, ges_message_release>;
using Instance = Owner<ges_instance, ges_instance_release>;
using Snapshot = Owner<ges_snapshot, ges_snapshot_release>;
using Diagnostic = Owner<ges_diagnostic, ges_diagnostic_release>;

/// Owns a value of any kind. It can be moved, and starts as `nothing`.
class Value {
  public:
    Value() = default;
    explicit Value(ges_value owned) : value(owned) {
    }
    Value(Value &&other) noexcept : value(std::exchange(other.value, ges_value{})) {
    }
    Value &operator=(Value &&other) noexcept {
        Value taken(std::move(other));
        std::swap(value, taken.value);
        return *this;
    }
    ~Value() {
        ges_value_release(value);
    }
    ges_value get() const {
        return value;
    }
    /// For the C function that fills it.
    ges_value *out() {
        return &value;
    }

  private:
    ges_value value{};
};

namespace detail {

inline ges_text text_of(std::string_view text) {
    return {text.empty() ? "" : text.data(), text.size()};
}

/// Runs `work`, and gives what it throws to `caught`, so that no exception reaches the C code above.
template <class Work, class Caught> GES_PRIVATE_INLINE auto guard(Work work, [[maybe_unused]] Caught caught) noexcept {
#if defined(__cpp_exceptions) || defined(_CPPUNWIND)
    try {
        return work();
    } catch (const std::exception &error) {
        return caught(error.what());
    } catch (...) {
        return caught("The engine threw an exception.");
    }
#else
    return work();
#endif
}

/// A ges_write_fn for a std::string.
inline bool append(void *string, const void *bytes, size_t length) {
    return guard(
        [&] {
            static_cast<std::string *>(string)->append(static_cast<const char *>(bytes), length);
            return true;
        },
        [](const char *) { return false; });
}

inline std::string describe(ges_status status, const ges_diagnostic *diagnostic) {
    if (diagnostic == nullptr) {
        return status == GES_OK ? "" : std::string(ges_status_message(status)) + "\n";
    }
    std::string text;
    ges_diagnostic_write(diagnostic, 0, append, &text);
    return text;
}

} // namespace detail

/// The outcome of a call, which is true if it succeeded.
struct [[nodiscard]] Status {
    ges_status code = GES_OK;
    Diagnostic diagnostic;
    std::string reason; ///< For a failure that the C++ layer found.

    Status(ges_status status = GES_OK) : code(status) {
    }
    Status(ges_status status, std::string why) : code(status), reason(std::move(why)) {
    }
    explicit operator bool() const {
        return code == GES_OK;
    }
    /// Whole lines for a log, and empty after a success.
    std::string text() const {
        return reason.empty() ? detail::describe(code, diagnostic.get()) : reason + "\n";
    }
};

/// A status and what the call made, which is empty or zero after a failure.
template <class T> struct [[nodiscard]] Result : Status {
    T value{};

    Result() = default;
    Result(Status failure) : Status(std::move(failure)) {
    }
    T &operator*() {
        return value;
    }
    T *operator->() {
        return &value;
    }
};

/// What a start or a pump did, which is true if nothing failed or met a limit. Its pointers last as in C.
struct [[nodiscard]] Run : ges_run_result {
    ges_status code = GES_OK;

    Run() : ges_run_result(GES_INIT(ges_run_result)) {
    }
    explicit operator bool() const {
        return !GES_PRIVATE_SELDOM(code != GES_OK || diagnostic != nullptr || limit != nullptr);
    }
    /// The first error and the first limit, as whole lines for a log.
    std::string text() const {
        return detail::describe(code, diagnostic) +
               detail::describe(GES_OK, limit != nullptr ? limit->diagnostic : nullptr);
    }

  private:
    friend class Host;
    static constexpr ges_run_state unfilled = -1;

    /// Has `pump` fill it, and so clears it only after a refusal.
    template <class Pump> Run(std::in_place_t, Pump pump) {
        struct_size = sizeof(ges_run_result);
        state = unfilled;
        code = pump(this);
        if (GES_PRIVATE_SELDOM(code != GES_OK) && state == unfilled) {
            static_cast<ges_run_result &>(*this) = GES_INIT(ges_run_result);
        }
    }
};

} // namespace ges

#endif
