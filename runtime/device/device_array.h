// Arrays that host code and one device's kernels take turns to use.
#pragma once

#include <atomic>
#include <cstdint>
#include <list>
#include <memory>
#include <optional>
#include <vector>

#include "runtime/base/memory.h"
#include "runtime/device/device_memory.h"

namespace fal::rt {

class Device;

/// Host memory, and a buffer for it while the device has room. No kernel that uses it may be under way
/// during any of these calls, or when it goes.
class DeviceArray {
 public:
  enum class Use { Read, Write };
  /// The first byte, and how many.
  using Range = std::pair<size_t, size_t>;

  /// `host` must outlive it.
  DeviceArray(Device& device, const Memory& host, Use use = Use::Write);
  /// Zeroed memory of its own.
  DeviceArray(Device& device, size_t bytes);
  ~DeviceArray();
  DeviceArray(const DeviceArray&) = delete;
  DeviceArray& operator=(const DeviceArray&) = delete;

  size_t size() const { return size_; }
  /// What it takes on the device.
  size_t footprint() const { return staysOnHost_ ? 0 : bufferBytes(); }
  size_t bufferBytes() const { return data_ != nullptr ? size_ + Memory::slack : 0; }
  bool kernelsWrite() const { return use_ == Use::Write; }
  bool isOn(const DeviceMemory& memory) const { return &memory_ == &memory; }

  /// The buffer, up to date; null for memory that was never allocated. Unless a Residence holds the array,
  /// loading another may take the buffer away.
  const cl::Buffer& onDevice();
  /// The host's memory, up to date and the host's to change. If `bytes` is given, the rest no longer matters.
  char* onHost(size_t bytes = SIZE_MAX);
  /// Says that the host's memory is zero from `first` on, or does not matter there, but for what is yet told
  /// to `wrote`. The device then clears that part itself.
  void assumeZero(size_t first = 0);
  /// A copy of the first `bytes`, which is made on the device if that saves a transfer.
  std::unique_ptr<DeviceArray> copy(size_t bytes);
  /// The same for a part: only it is up to date, and changes count once they are told to `wrote`.
  char* read(size_t first, size_t bytes);
  void wrote(size_t first, size_t bytes);
  /// Many parts, with one wait for all.
  void wrote(const std::vector<Range>& ranges);
  /// The host's memory as it is, for overwriting a part.
  char* data() const { return data_; }
  /// Gives the device's memory back.
  void evict();
  /// From now on the device is to reach it in the host's memory, over its bus. A driver may keep a copy all
  /// the same, and then fail for lack of room.
  void leaveOnHost();

 private:
  friend class DeviceMemory;
  friend class Residence;
  enum class Newest { Host, Device };

  DeviceArray(DeviceMemory& memory, size_t bytes);
  void load();
  void upload();
  void release();

  DeviceMemory& memory_;
  Memory owned_;
  char* data_;
  size_t size_;
  Use use_;
  cl::Buffer buffer_;
  Newest newest_ = Newest::Host;
  /// While the host's is the newest: the runs of it that the device needs, if not all.
  std::optional<std::vector<Range>> nonzero_;
  bool staysOnHost_ = false;
  std::atomic<int> holders_ = 0;
  std::list<DeviceArray*>::iterator place_;
};

/// Puts arrays on their device and keeps them there. Another thread may make one while kernels run.
class Residence {
 public:
  explicit Residence(std::vector<DeviceArray*> arrays);
  ~Residence() { leave(); }
  Residence(const Residence&) = delete;
  Residence& operator=(const Residence&) = delete;

 private:
  void leave();

  std::vector<DeviceArray*> arrays_;
};

}  // namespace fal::rt
