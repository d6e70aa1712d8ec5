/// Calls in both directions: events with their arguments, and C++ functions behind the C API's callbacks.
#ifndef GES_CPP_CALLBACKS_HPP
#define GES_CPP_CALLBACKS_HPP

#include <cstdio>

#include "ges/cpp/declaration.hpp"

namespace ges {

/// A message that the engine sends, from Bindings::event. It is valid while the bindings or one of their hosts live.
template <class... Types> struct Event {
    const detail::Declaration *declaration = nullptr;
    size_t index = 0;
};

namespace detail {

template <class T> struct Identity { using Type = T; };
/// A parameter that takes its type from an event, so that the argument converts to it.
template <class T> using Given = const typename Identity<T>::Type &;

/// An event's arguments as values.
template <class... Types> struct Arguments {
    static constexpr size_t count = sizeof...(Types);
    ges_value values[count > 0 ? count : 1]{};
    ges_status status = GES_OK;

    Arguments([[maybe_unused]] const Declaration &event, [[maybe_unused]] ges_heap *heap, const Types &...given) {
        [[maybe_unused]] size_t index = 0;
        ((status = status != GES_OK ? status
                                    : Convert<Types>::make(event.parameters[index].site, heap, given, values[index]),
          index++),
         ...);
    }
    Arguments(const Arguments &) = delete;
    Arguments &operator=(const Arguments &) = delete;
    ~Arguments() {
        [[maybe_unused]] size_t index = 0;
        (((is_plain<Types> ? void() : ges_value_release(values[index])), index++), ...);
    }
};

} // namespace detail

/// The running call. A bound function gets it by having `ges::Context &` as its first parameter.
struct Context {
    ges_call *call = nullptr;             ///< In a function or field.
    ges_context *context = nullptr;       ///< In a handler.
    const ges_message *message = nullptr; ///< In a handler.
    ges_status status = GES_OK;

    /// Makes the call a fault once it returns.
    void fail(const char *code, const char *text) {
        status = call != nullptr ? ges_call_fail(call, code, text) : ges_context_fail(context, code, text);
    }
    /// Pays for a function's work, as ges_call_charge does. After false, return at once.
    bool charge(uint64_t units) {
        status = status != GES_OK || call == nullptr ? status : ges_call_charge(call, units);
        return status == GES_OK;
    }
    /// Queues a message, as a script's `emit` does. If that fails, so does the call.
    template <class... Types> void send(Event<Types...> event, detail::Given<Types>... given) {
        ges_context *running = call != nullptr ? ges_call_context(call) : context;
        if (running == nullptr || event.declaration == nullptr || event.declaration->shared.get() == nullptr) {
            return fail("binding.cannotSend",
                        "A field cannot send, and an event must be bound before its host is made.");
        }
        const detail::Arguments<Types...> made(*event.declaration, ges_host_heap(ges_context_host(running)), given...);
        status = status != GES_OK ? status : made.status;
        status = status != GES_OK
                     ? status
                     : ges_context_send(running, event.declaration->shared.get(), made.values, made.count, nullptr);
    }
};

namespace detail {

template <class T, class = void> inline constexpr bool is_entity = false;
template <class T>
inline constexpr bool is_entity<T, typename Convert<std::remove_cv_t<T>>::Missing> = std::is_class_v<T>;

/// Holds an argument on its way into a parameter.
template <class Parameter, class = void> struct Slot {
    using T = std::decay_t<Parameter>;
    static constexpr TypeName type_name = Convert<T>::type;
    T value{};

    bool read(Reader &reader, ges_value from) {
        return Convert<T>::read(reader, from, value);
    }
    bool is_stale() const {
        return false;
    }
    Parameter get() {
        return std::forward<Parameter>(value);
    }
};

template <class T> struct Slot<T *, std::enable_if_t<is_entity<T>>> {
    using Id = Handle<std::remove_cv_t<T>>;
    static constexpr TypeName type_name = Convert<Id>::type;
    T *entity = nullptr;

    bool read(Reader &reader, ges_value from) {
        const Entity &bound = *reader.site.entity;
        if (ges_value_type(from) != bound.type.get()) {
            return ges_value_kind(from) == GES_KIND_NOTHING;
        }
        entity = static_cast<T *>(bound.find(bound.store, ges_value_payload(from)));
        return true;
    }
    bool is_stale() const {
        return false;
    }
    T *get() {
        return entity;
    }
};

template <class T> struct Slot<T &, std::enable_if_t<is_entity<T>>> : Slot<T *> {
    bool read(Reader &reader, ges_value from) {
        return Slot<T *>::read(reader, from) && (this->entity != nullptr || ges_value_kind(from) != GES_KIND_NOTHING);
    }
    bool is_stale() const {
        return this->entity == nullptr;
    }
    T &get() {
        return *this->entity;
    }
};

/// Fails a call over an argument, without allocating.
GES_PRIVATE_COLD ges_status refuse(ges_call *call, ges_context *running, const Declaration &bound, const Part &part,
                                   ges_value value, uint64_t bytes) {
    const char *name = ges_value_type_name(value);
    const ges_kind kind = ges_value_kind(value);
    const ges_text tag = kind == GES_KIND_TAG ? ges_value_text(value) : text_of("");
    char number[48] = "";
    if (kind == GES_KIND_INTEGER || kind == GES_KIND_FLOAT) {
        std::snprintf(number, sizeof number, " %.15g", ges_value_number(value));
    }
    const ges_unit unit = ges_value_unit(value);
    char text[512];
    std::snprintf(text, sizeof text, "%.200s cannot take this %.60s%s%s%.60s%s%s as '%.40s' (%.60s)%s.",
                  bound.signature.c_str(), name != nullptr ? name : ges_kind_name(kind), number,
                  tag.length > 0 ? " #" : "", tag.data, unit != GES_UNIT_NONE ? " in " : "", ges_unit_suffix(unit),
                  part.label.c_str(), part.type.c_str(), bytes > Reader::max_bytes ? ": it is too large" : "");
    Context context{call, running};
    context.fail("binding.wrongArgument", text);
    return context.status;
}

GES_PRIVATE_COLD ges_status fail_by_exception(ges_call *call, ges_context *running, const char *what) {
    Context context{call, running};
    context.fail("binding.exception", what);
    return context.status;
}

/// Converts a function's or a field's result.
template <class T> ges_status make_result(ges_call *call, const Site &site, const T &result, ges_value &out) {
    using Type = std::decay_t<const T>;
    return Convert<Type>::make(site, is_plain<Type> ? nullptr : ges_call_heap(call), result, out);
}

/// Ends a call with the value that `work` makes of a T. Outside the guard, returning it can be a jump.
template <class T, class Work> GES_PRIVATE_INLINE ges_status answer(ges_call *call, Work work) {
    ges_value value{};
    ges_status status =
        guard([&] { return work(value); }, [=](const char *what) { return fail_by_exception(call, nullptr, what); });
    status = status != GES_OK ? status : ges_call_return(call, value);
    if constexpr (!std::is_void_v<T> && !is_plain<std::decay_t<T>>) {
        ges_value_release(value);
    }
    return status;
}

/// Calls a function, or a method of the first argument.
template <class Function, class... Rest>
auto apply(Function &function, Rest &&...rest) -> decltype(function(std::forward<Rest>(rest)...)) {
    return function(std::forward<Rest>(rest)...);
}
template <class Method, class Class, class Object, class... Rest>
decltype(auto) apply(Method Class::*member, Object &object, Rest &&...rest) {
    if constexpr (std::is_function_v<Method>) {
        return (object.*member)(std::forward<Rest>(rest)...);
    } else {
        return (object.*member);
    }
}

/// A function's result and parameters.
template <bool with_context, class Returned, class... Parameters> struct Shape {};
template <class R, class... P> struct ShapeOf { using Type = Shape<false, R, P...>; };
template <class R, class... P> struct ShapeOf<R, Context &, P...> { using Type = Shape<true, R, P...>; };

// These are only asked for their types.
template <class R, class C, class... P> ShapeOf<R, P...> shape_of_operator(R (C::*)(P...));
template <class R, class C, class... P> ShapeOf<R, P...> shape_of_operator(R (C::*)(P...) const);
template <class R, class... P> ShapeOf<R, P...> shape_of(R (*)(P...));
template <class R, class C, class... P> ShapeOf<R, C &, P...> shape_of(R (C::*)(P...));
template <class R, class C, class... P> ShapeOf<R, const C &, P...> shape_of(R (C::*)(P...) const);
template <class F> decltype(shape_of_operator(&F::operator())) shape_of(const F &);

/// A declaration with a callback of the C API. Which one depends on its kind.
struct Callback : Declaration {
    ges_function_fn call = nullptr;
    ges_handler_fn handle = nullptr;
    ges_status (*get)(Callback &field, ges_call *call, uint64_t payload) = nullptr;
};

template <class Function, class = typename decltype(shape_of(std::declval<Function>()))::Type> struct Bound;

/// A function or handler.
template <class Function, bool with_context, class Returned, class... Parameters>
struct Bound<Function, Shape<with_context, Returned, Parameters...>> : Callback {
    Function function;

    explicit Bound(Function given) : function(std::move(given)) {
        ((parameters.add().type_name = Slot<Parameters>::type_name), ...);
    }

    static ges_status as_function(void *self, ges_call *running, const ges_value *arguments, size_t) {
        return answer<Returned>(running, [=](ges_value &out) {
            return from(self).template run<true>({running}, arguments, &out, Indexes(), Slot<Parameters>()...);
        });
    }
    static ges_status as_handler(void *self, ges_context *running, const ges_message *message) {
        return guard(
            [=] {
                return from(self).template run<false>({nullptr, running, message}, ges_message_arguments(message),
                                                      nullptr, Indexes(), Slot<Parameters>()...);
            },
            [=](const char *what) { return fail_by_exception(nullptr, running, what); });
    }
    static constexpr TypeName result_name() {
        if constexpr (std::is_void_v<Returned>) {
            return nullptr;
        } else {
            return Convert<std::decay_t<Returned>>::type;
        }
    }

  private:
    using Indexes = std::index_sequence_for<Parameters...>;

    static Bound &from(void *self) {
        return *static_cast<Bound *>(static_cast<Callback *>(self));
    }

    template <bool answers, size_t... indexes>
    ges_status run(Context context, [[maybe_unused]] const ges_value *arguments, [[maybe_unused]] ges_value *out,
                   std::index_sequence<indexes...>, Slot<Parameters> &&...slots) {
        size_t last = 0;
        uint64_t bytes = 0;
        [[maybe_unused]] const auto read = [&](auto &slot, size_t index) {
            Reader reader{parameters[index].site, bytes};
            const bool fits = slot.read(reader, arguments[index]);
            last = index;
            bytes = reader.bytes;
            return fits;
        };
        if (!(read(slots, indexes) && ...)) {
            return refuse(context.call, context.context, *this, parameters[last], arguments[last], bytes);
        }
        if ((slots.is_stale() || ...) || (bytes > 0 && !context.charge(bytes / 8))) {
            return context.status;
        }
        const auto invoke = [&]() -> decltype(auto) {
            if constexpr (with_context) {
                return function(context, slots.get()...);
            } else {
                return detail::apply(function, slots.get()...);
            }
        };
        if constexpr (answers && !std::is_void_v<Returned>) {
            const auto &returned = invoke();
            return context.status != GES_OK ? context.status : make_result(context.call, result.site, returned, *out);
        } else {
            static_cast<void>(invoke());
            return context.status;
        }
    }
};

/// A field of the entities in a store.
template <class Store, class Getter> struct Field : Callback {
    using T = typename Store::Entity;
    using Returned = decltype(detail::apply(std::declval<Getter &>(), std::declval<const T &>()));
    Store &store;
    Getter getter;

    Field(Store &entities, Getter given) : store(entities), getter(std::move(given)) {
        result.type_name = Convert<std::decay_t<Returned>>::type;
        get = [](Callback &field, ges_call *running, uint64_t payload) {
            auto &self = static_cast<Field &>(field);
            return answer<Returned>(running, [&](ges_value &out) -> ges_status {
                const T *found = self.store.find(Handle<T>::from(payload));
                return found == nullptr
                           ? GES_OK
                           : make_result(running, self.result.site, detail::apply(self.getter, *found), out);
            });
        };
    }
};

} // namespace detail
} // namespace ges

#endif
