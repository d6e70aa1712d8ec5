/// One line for each of an engine's types, fields, functions, commands and events.
#ifndef GES_CPP_BINDINGS_HPP
#define GES_CPP_BINDINGS_HPP

#include "ges/cpp/table.hpp"

namespace ges {

template <class Store> class TypeBinding;

/// What scripts see of an engine. The first catalog, compilation or host seals it, and reports any mistake in it.
///
/// A label or field may be followed by `: unit`, `: Point` or `: Point unit`. The types come from C++.
class Bindings {
  public:
    Bindings() = default;
    Bindings(const Bindings &) = delete;
    Bindings &operator=(const Bindings &) = delete;

    /// Binds the entities of a Pool, or of any store with `using Entity = T` and `T *find(Handle<T>)`. The store must
    /// outlive the hosts, and be the only one of its T.
    template <class Store> TypeBinding<Store> type(std::string_view name, Store &store) {
        using T = typename Store::Entity;
        detail::Unique<detail::EntityType> made(new detail::EntityType);
        made->key = &detail::type_key<T>;
        made->name = name;
        made->store = &store;
        made->find = [](void *self, uint64_t payload) -> void * {
            return static_cast<Store *>(self)->find(Handle<T>::from(payload));
        };
        for (const auto &other : table->types) {
            if (other->key == made->key) {
                table->outcome = detail::mistake_in(made->name, "its class is bound already", GES_ERROR_DUPLICATE);
                table->is_sealed = true;
            }
        }
        return {*this, store, table->admits(made->name) ? table->types.add(std::move(made))->fields : table->refused};
    }

    /// Binds a function that scripts call, such as `world.distance(from: Point meter, to: Point meter): meter`.
    template <class Function> Bindings &function(std::string_view text, Function callable) {
        using Bound = detail::Bound<Function>;
        detail::Callback &bound =
            table->add(table->callbacks, GES_DECLARATION_EXTENSION, text, new Bound(std::move(callable)));
        bound.call = Bound::as_function;
        bound.result.type_name = Bound::result_name();
        return *this;
    }

    /// Binds the handler of a command that scripts emit, such as `Move(unit, by: meter)`.
    template <class Function> Bindings &on(std::string_view text, Function callable) {
        using Bound = detail::Bound<Function>;
        table->add(table->callbacks, GES_DECLARATION_COMMAND, text, new Bound(std::move(callable))).handle =
            Bound::as_handler;
        return *this;
    }

    /// Declares a message that the engine sends, such as `Hit(unit, force: newton) with #fire, #ice`.
    template <class... Types> Event<Types...> event(std::string_view text) {
        const size_t index = table->callbacks.size();
        detail::Callback &bound = table->add(table->callbacks, GES_DECLARATION_EVENT, text, new detail::Callback);
        ((bound.parameters.add().type_name = Convert<Types>::type), ...);
        return {&bound, index};
    }

    /// Adds an optional library's functions: `use(ges_state_catalog)`.
    Bindings &use(Library library) {
        if (table->admits("a library")) {
            table->libraries.add(library);
        }
        return *this;
    }

    /// The typed catalog, borrowed.
    Result<const ges_catalog *> catalog() {
        Result<const ges_catalog *> result = table->seal();
        *result = result ? table->catalog.get() : nullptr;
        return result;
    }

    /// The catalog's text form, for `ges check`, `ges compile`, `ges test` and editors.
    Result<std::string> catalog_text() {
        Result<std::string> text = table->seal();
        text.code = text ? ges_catalog_write(table->catalog.get(), detail::append, &*text) : text.code;
        return text;
    }

  private:
    friend class Host;
    template <class Store> friend class TypeBinding;
    detail::Shared<detail::Table> table{new detail::Table};
};

/// Adds to a type, from Bindings::type.
template <class Store> class TypeBinding {
  public:
    TypeBinding(Bindings &all, Store &entities, detail::Callbacks &list)
        : bindings(all), store(entities), fields(list) {
    }

    /// Binds a data member, a constant method or a function of the entity. A stale handle's fields are `nothing`.
    template <class Getter> TypeBinding &field(std::string_view text, Getter getter) {
        bindings.table->add(fields, GES_DECLARATION_FIELD, text,
                            new detail::Field<Store, Getter>(store, std::move(getter)));
        return *this;
    }

    /// Bindings::on, for commands that read best beside their type.
    template <class Function> TypeBinding &on(std::string_view text, Function callable) {
        bindings.on(text, std::move(callable));
        return *this;
    }
    /// The same for a method, which the entity may have inherited.
    template <class Method, class Class> TypeBinding &on(std::string_view text, Method Class::*method) {
        using Own = Method Store::Entity::*;
        bindings.on<std::conditional_t<std::is_convertible_v<decltype(method), Own>, Own, decltype(method)>>(text,
                                                                                                             method);
        return *this;
    }

  private:
    Bindings &bindings;
    Store &store;
    detail::Callbacks &fields;
};

} // namespace ges

#endif
