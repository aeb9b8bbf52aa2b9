// Turns a region's bindings into kernel arguments, and owns the scratch memory behind them.
#pragma once

#include <map>
#include <string>
#include <tuple>
#include <variant>

#include "runtime/driver/region.h"
#include "runtime/kernels/layout.h"
#include "runtime/partition/exchange.h"

namespace fal::rt {

using KernelArgument = std::variant<cl::Buffer, fal_shape, cl_int>;

class Arguments {
 public:
  explicit Arguments(Partitions& partitions) : partitions_(partitions) {}

  /// The arguments for one partition. `room` gives, for each binding, how many items it must hold.
  std::vector<KernelArgument> bind(const RegionCall& call, const std::vector<int64_t>& room, int partition,
                                   Exchange& exchange);
  /// A run that was cut short leaves scratch memory in no known state.
  void dropScratch() { scratch_.clear(); }

 private:
  struct Scratch {
    Memory memory;
    Buffer buffer;
  };
  using ScratchKey = std::tuple<std::string, size_t, int>;

  /// Zeroed when it is new, and kept for the next call that needs the same size.
  template <class Initialiser>
  const cl::Buffer& scratch(const ScratchKey& key, size_t bytes, Initialiser initialise);

  Partitions& partitions_;
  std::map<ScratchKey, Scratch> scratch_;
};

}  // namespace fal::rt
