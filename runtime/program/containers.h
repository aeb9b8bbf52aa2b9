// A program's properties, sets and collections.
#pragma once

#include <algorithm>

#include "runtime/program/graph.h"
#include "runtime/storage/store.h"

namespace fal::rt {

inline Binding reads(Store& store) { return {Binding::Kind::Reads, nullptr, &store, 0, 0}; }
inline Binding writes(Store& store) { return {Binding::Kind::Writes, nullptr, &store, 0, 0}; }
inline Binding grows(Store& store) { return {Binding::Kind::Grows, nullptr, &store, 0, 0}; }
inline Binding privateBags(size_t itemBytes) {
  return {Binding::Kind::PrivateBags, nullptr, nullptr, 0, itemBytes};
}

/// A value for each point or edge of a graph, whose size it follows.
class PerElement : public Store {
 public:
  ~PerElement() override;
  void fit(int64_t /*items*/) override;
  /// Gives element i the value that `originals[i]` has now, or the first value where that is -1.
  void rearrange(const HostArray<int64_t>& originals);
  /// Gives an element its first value again.
  void restart(long element);
  void save(std::string& bytes) override;
  void restore(ByteReader& bytes) override;

 protected:
  PerElement(Graph& graph, bool perEdge, size_t valueBytes);

  void* values() {
    if (count_ != wanted()) fit(0);
    return onHost().data();
  }
  void forget() { count_ = -1; }
  bool fitUnfilled() override;
  virtual bool startsAtZero() const { return false; }
  /// What a new element gets, if all get the same.
  virtual void* firstValue() { return nullptr; }
  static bool isZero(const void* value, size_t bytes);
  static void fillWith(void* zeros, long count, const void* value, size_t bytes);

 private:
  long wanted() const { return perEdge_ ? graph_.edgeIndices() : graph_.points(); }

  Graph& graph_;
  bool perEdge_;
  size_t valueBytes_;
  long count_ = -1;
};

template <class T, bool PerEdge>
class Property final : public PerElement {
 public:
  explicit Property(Graph& graph, const T& first = {})
      : PerElement(graph, PerEdge, sizeof(T)), first_(first) {}

  void reset(const T& first) {
    first_ = first;
    forget();
  }
  T* host() { return static_cast<T*>(values()); }
  size_t rowBytes() const override { return PerEdge ? 0 : sizeof(T); }

 private:
  void initialise(void* all, long first, long last) override {
    fillWith(static_cast<T*>(all) + first, last - first, &first_, sizeof(T));
  }
  bool startsAtZero() const override { return isZero(&first_, sizeof(T)); }
  void* firstValue() override { return &first_; }

  T first_;
};

template <class T>
using PointProperty = Property<T, false>;
template <class T>
using EdgeProperty = Property<T, true>;

/// The parents of kernels/set.h.
class Set final : public PerElement {
 public:
  explicit Set(Graph& graph) : PerElement(graph, false, sizeof(int)) {}

  void reset() { forget(); }
  int* host() { return static_cast<int*>(values()); }
  void copy(Set& other);

 private:
  void initialise(void* all, long first, long last) override;
};

/// A fal_bag and its items.
class Bag : public Store {
 public:
  void fit(int64_t items) override;
  size_t usedBytes() override { return sizeof(fal_bag) + host()->size * itemBytes_; }
  size_t headBytes() const override { return sizeof(fal_bag); }
  size_t itemBytes() const override { return itemBytes_; }
  void save(std::string& bytes) override;
  void restore(ByteReader& bytes) override;

  fal_bag* host() { return static_cast<fal_bag*>(onHost().data()); }
  void reset() { host()->size = 0; }
  void copy(Bag& other);
  void swap(Bag& other) noexcept { Store::swap(other); }
  /// New items are the caller's to fill.
  void resize(long size) {
    if (size > host()->capacity) grow(size);
    host()->size = static_cast<uint>(size);
  }

 protected:
  explicit Bag(size_t itemBytes);

 private:
  void grow(long size);

  size_t itemBytes_;
};

template <class T>
class Collection final : public Bag {
 public:
  Collection() : Bag(sizeof(T)) {}

  T* begin() { return FAL_ITEMS(T, host()); }
  T* end() { return begin() + host()->size; }
  void add(T item) {
    resize(long{host()->size} + 1);
    end()[-1] = item;
  }
};

}  // namespace fal::rt
