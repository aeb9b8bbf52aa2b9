// An array that host code and kernels take turns to use.
#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "runtime/base/memory.h"

namespace fal::rt {

class ByteReader;
class Device;
class DeviceArray;
class Distribution;
class Spread;

/// Throws Error if a collection cannot hold so many.
void checkItemCount(int64_t items);

class Store {
 public:
  Store();
  virtual ~Store();
  Store(const Store&) = delete;
  Store& operator=(const Store&) = delete;

  /// The host's copy, brought up to date.
  const Memory& onHost() {
    if (onDevice_) fetch();
    return memory_;
  }
  /// Hands the array to a device until the host next asks for it.
  DeviceArray& onDevice(Device& device);
  /// Hands a point property to the partitions in the same way. Taking it back is a collective.
  Spread& spread(const std::shared_ptr<Distribution>& distribution);

  /// Makes the array fit its graph, and leaves room for `items` if it is one that kernels add to.
  virtual void fit(int64_t items) = 0;
  /// The bytes that hold values.
  virtual size_t usedBytes() { return memory_.size(); }
  /// How many of them come before the values, and describe them.
  virtual size_t headBytes() const { return 0; }
  /// The bytes of each item if it is a collection, or 0.
  virtual size_t itemBytes() const { return 0; }
  /// The bytes for each point if partitions keep the array by slot, or 0.
  virtual size_t rowBytes() const { return 0; }

  // For checkpoints. Both are collectives.
  virtual void save(std::string& bytes) = 0;
  virtual void restore(ByteReader& bytes) = 0;
  /// Says that the program makes the values again when it finds them gone, so that no checkpoint need hold
  /// them.
  void markDerived() { derived_ = true; }
  bool isDerived() const { return derived_; }

 protected:
  /// As `fit`, but gives true and leaves the array zero if it has yet to get its first values.
  virtual bool fitUnfilled() { return fit(0), false; }
  /// Gives the elements from `first` up to `last`, which are zero, their first values.
  virtual void initialise(void* /*all*/, long /*first*/, long /*last*/) {}
  /// Moves to an array of `bytes`, keeping the first `kept`.
  void reallocate(size_t bytes, size_t kept);
  /// Adds zeros at the end.
  void extend(size_t bytes);
  /// Says that the array is all zero, until the host next asks for it.
  void markZero() { zero_ = onDevice_ = true; }
  void swap(Store& other) noexcept;

 private:
  void fetch();

  Memory memory_;
  std::unique_ptr<DeviceArray> shared_;
  std::unique_ptr<Spread> spread_;
  /// Whether the host must call `fetch` before it uses the memory.
  bool onDevice_ = false;
  bool zero_ = false;
  bool derived_ = false;
};

}  // namespace fal::rt
