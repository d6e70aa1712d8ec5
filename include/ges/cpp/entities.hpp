/// Entities: handles with generations, a pool that hands them out, and their conversion.
#ifndef GES_CPP_ENTITIES_HPP
#define GES_CPP_ENTITIES_HPP

#include "ges/cpp/convert.hpp"

namespace ges {

/// Names an entity for as long as it lives, and nothing afterwards.
template <class T> struct Handle {
    uint32_t index = 0;
    uint32_t generation = 0;

    static Handle from(uint64_t payload) {
        return {static_cast<uint32_t>(payload), static_cast<uint32_t>(payload >> 32)};
    }
    uint64_t payload() const {
        return uint64_t{generation} << 32 | index;
    }
    bool operator==(Handle other) const {
        return payload() == other.payload();
    }
    bool operator!=(Handle other) const {
        return payload() != other.payload();
    }
};

/// Up to `capacity` entities in place. It holds no pointer, so a copy of it is a snapshot.
template <class T, uint32_t capacity> class Pool {
  public:
    using Entity = T;

    /// Gives nothing if the pool is full.
    std::optional<Handle<T>> add(T entity) {
        if (free_count == 0 && used == capacity) {
            return std::nullopt;
        }
        const uint32_t index = free_count > 0 ? free_slots[--free_count] : used++;
        entities[index] = std::move(entity);
        return Handle<T>{index, ++generations[index]};
    }
    /// False for a stale handle.
    bool remove(Handle<T> handle) {
        if (!has(handle)) {
            return false;
        }
        entities[handle.index] = T{};
        // A slot that has run out of generations is retired, so that no old handle comes back to life.
        if (++generations[handle.index] != 0) {
            free_slots[free_count++] = handle.index;
        }
        return true;
    }
    bool has(Handle<T> handle) const {
        return handle.index < capacity && generations[handle.index] == handle.generation && handle.generation % 2 == 1;
    }
    T *find(Handle<T> handle) {
        return has(handle) ? &entities[handle.index] : nullptr;
    }
    const T *find(Handle<T> handle) const {
        return has(handle) ? &entities[handle.index] : nullptr;
    }
    /// Calls `visit(handle, entity)` for each, in the order of their slots. It may remove entities.
    template <class Visit> void each(Visit visit) {
        visit_all(*this, visit);
    }
    template <class Visit> void each(Visit visit) const {
        visit_all(*this, visit);
    }

  private:
    template <class Self, class Visit> static void visit_all(Self &self, Visit &visit) {
        for (uint32_t index = 0; index < self.used; index++) {
            if (self.generations[index] % 2 == 1) {
                visit(Handle<T>{index, self.generations[index]}, self.entities[index]);
            }
        }
    }

    T entities[capacity]{};
    uint32_t generations[capacity]{}; ///< Odd while the slot is taken.
    uint32_t free_slots[capacity]{};
    uint32_t free_count = 0;
    uint32_t used = 0;
};

namespace detail {

/// Its address tells types apart without RTTI. It is not constant, so that no linker merges two.
template <class T> inline char type_key = 0;

/// A bound type.
struct Entity {
    const char *key = nullptr;
    std::string name;
    void *store = nullptr;
    void *(*find)(void *store, uint64_t payload) = nullptr;
    Owner<ges_type, ges_type_release> type;
    const Entity *next = nullptr;
};

template <class T> const Entity *entity_of(const Site &site) {
    const Entity *entity = site.entity;
    while (entity != nullptr && entity->key != &type_key<T>) {
        entity = entity->next == site.entity ? nullptr : entity->next;
    }
    return entity;
}

} // namespace detail

template <class T> struct Convert<Handle<T>> : detail::Plain {
    static std::string type(Site &site) {
        const detail::Entity *entity = detail::entity_of<T>(site);
        if (entity == nullptr) {
            site.is_unbound = true;
            return "";
        }
        site.entity = entity;
        return entity->name;
    }
    static bool read(Reader &reader, ges_value value, Handle<T> &out) {
        const detail::Entity *entity = detail::entity_of<T>(reader.site);
        out = Handle<T>::from(ges_value_payload(value));
        return entity != nullptr && ges_value_type(value) == entity->type.get();
    }
    static ges_status make(const Site &site, ges_heap *, Handle<T> from, ges_value &out) {
        const detail::Entity *entity = detail::entity_of<T>(site);
        if (entity == nullptr) {
            return GES_ERROR_ARGUMENT;
        }
        const uint64_t payload = from.payload();
        out = entity->find(entity->store, payload) != nullptr ? ges_external(entity->type.get(), payload) : ges_value{};
        return GES_OK;
    }
};

} // namespace ges

#endif
