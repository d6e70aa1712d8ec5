/// The layer's own pointers and lists. Those of the standard library would double the time to compile it.
#ifndef GES_CPP_STORAGE_HPP
#define GES_CPP_STORAGE_HPP

#include <atomic>

#include "ges/cpp/owners.hpp"

namespace ges::detail {

template <class T> void delete_one(T *object) {
    delete object;
}
template <class T> void delete_all(T *objects) {
    delete[] objects;
}
template <class T> using Unique = Owner<T, delete_one<T>>;

/// The base of an object with several owners, on any threads.
struct Counted {
    std::atomic<size_t> owners{1};
};
template <class T> void disown(T *object) {
    if (--object->owners == 0) {
        delete object;
    }
}
template <class T> using Shared = Owner<T, disown<T>>;
template <class T> Shared<T> share(T &object) {
    ++object.owners;
    return Shared<T>(&object);
}

/// Items in a row, which move when it grows.
template <class T> class List {
  public:
    List() = default;
    explicit List(size_t size) : items(size != 0 ? new T[size]() : nullptr), count(size), capacity(size) {
    }
    List(List &&other) noexcept {
        *this = std::move(other);
    }
    List &operator=(List &&other) noexcept {
        items = std::move(other.items);
        count = std::exchange(other.count, 0);
        capacity = std::exchange(other.capacity, 0);
        return *this;
    }
    T &add(T item = T()) {
        if (count == capacity) {
            List larger(2 * count + 1);
            for (larger.count = 0; larger.count < count; larger.count++) {
                larger[larger.count] = std::move(begin()[larger.count]);
            }
            *this = std::move(larger);
        }
        return begin()[count++] = std::move(item);
    }
    size_t size() const {
        return count;
    }
    T *begin() const {
        return items.get();
    }
    T *end() const {
        return begin() + count;
    }
    T &operator[](size_t index) const {
        return begin()[index];
    }

  private:
    Owner<T, delete_all<T>> items;
    size_t count = 0, capacity = 0;
};

} // namespace ges::detail

#endif
