#include "runtime/driver/arguments.h"

#include "runtime/driver/graph_data.h"
#include "runtime/driver/store.h"

namespace fal::rt {

template <class Initialiser>
const cl::Buffer& Arguments::scratch(const ScratchKey& key, size_t bytes, Initialiser initialise) {
  Scratch& entry = scratch_[key];
  if (!entry.buffer || entry.memory.size() != bytes) {
    entry.buffer = {};
    entry.memory = Memory(bytes);
    initialise(entry.memory.data());
    entry.buffer = partitions_.device(std::get<int>(key)).share(entry.memory);
  }
  return entry.buffer.get();
}

std::vector<KernelArgument> Arguments::bind(const RegionCall& call, const std::vector<int64_t>& room,
                                            int partition, Exchange& exchange) {
  using Kind = Binding::Kind;
  Device& device = partitions_.device(partition);
  const size_t workers = device.workers();
  const auto zeros = [](void*) {};
  std::vector<KernelArgument> arguments;
  size_t number = 0;
  for (const Binding& binding : call.bindings) {
    const ScratchKey key{call.kernel, number, partition};
    const int32_t points = binding.graph != nullptr ? binding.graph->topology().points : 0;
    switch (binding.kind) {
      case Kind::Graph:
        for (unsigned part = 1; part <= binding.parts; part <<= 1U)
          if ((binding.parts & part) != 0)
            arguments.emplace_back(
                binding.graph->buffer(static_cast<GraphPart>(part), partitions_, partition).get());
        arguments.emplace_back(binding.graph->shape(partitions_, partition));
        break;
      case Kind::Reads:
      case Kind::Writes:
      case Kind::Grows: {
        Store& store = *binding.store;
        arguments.emplace_back(
            partitions_.direct()
                ? store.onDevice(device).get()
                : exchange.copyOf({&store.onHost(), store.rowBytes(), binding.kind != Kind::Reads}, partition)
                      .get());
        break;
      }
      case Kind::Candidates:
        arguments.emplace_back(scratch(key, fal_frontier_bytes(points, device.workers()), zeros));
        break;
      case Kind::InTiles:
      case Kind::OutTiles: {
        const int shift = tileShift(points, binding.itemBytes, device.workers());
        const auto& tiles =
            binding.graph->tiles(binding.kind == Kind::InTiles, shift, partitions_, partition);
        arguments.insert(arguments.end(), {tiles.bounds.get(), tiles.edges.get(),
                                           scratch(key, workers * binding.itemBytes << shift, zeros), shift});
        break;
      }
      case Kind::PrivateBags: {
        // All that fits is capacity, so that the size of the scratch decides it.
        const size_t stride = fal_bag_stride(room[number], binding.itemBytes);
        const size_t capacity = (stride - 1) * sizeof(fal_bag) / binding.itemBytes;
        arguments.emplace_back(scratch(key, workers * stride * sizeof(fal_bag), [&](void* bags) {
          for (size_t worker = 0; worker < workers; ++worker)
            static_cast<fal_bag*>(bags)[worker * stride].capacity = static_cast<uint>(capacity);
        }));
        break;
      }
      case Kind::Marks:
        arguments.emplace_back(scratch(key, workers * fal_bitmap_words(points) * sizeof(uint), zeros));
        break;
    }
    ++number;
  }
  return arguments;
}

}  // namespace fal::rt
