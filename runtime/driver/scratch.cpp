#include "runtime/driver/scratch.h"

#include <stdexcept>

namespace fal::rt {

DeviceArray* Scratch::array(size_t number, size_t bytes, const std::function<void(void*)>& initialise) {
  std::unique_ptr<DeviceArray>& entry = arrays_[number];
  if (!entry || entry->size() != bytes) {
    entry.reset();
    entry = std::make_unique<DeviceArray>(device_, bytes);
    if (initialise) initialise(entry->onHost());
  }
  return entry.get();
}

void Scratch::bind(size_t number, const Binding& binding, GraphView* view, int64_t room,
                   std::vector<KernelArgument>& arguments) {
  using Kind = Binding::Kind;
  const int workers = device_.workers();
  const int32_t slots = view != nullptr ? view->shape().slots : 0;
  switch (binding.kind) {
    case Kind::Candidates: arguments.emplace_back(array(number, fal_frontier_bytes(slots, workers))); break;
    case Kind::InTiles:
    case Kind::OutTiles: {
      const int shift = tileShift(slots, binding.itemBytes, workers);
      GraphView::TileArrays& tiles = view->tiles(binding.kind == Kind::InTiles, shift);
      arguments.insert(arguments.end(), {&tiles.bounds, &tiles.edges,
                                         array(number, workers * binding.itemBytes << shift), shift});
      break;
    }
    case Kind::PrivateBags: {
      // All that fits is capacity, so that the size of the scratch decides it.
      const size_t stride = fal_bag_stride(room, binding.itemBytes);
      const size_t capacity = (stride - 1) * sizeof(fal_bag) / binding.itemBytes;
      arguments.emplace_back(array(number, workers * stride * sizeof(fal_bag), [&](void* bags) {
        for (int worker = 0; worker < workers; ++worker)
          static_cast<fal_bag*>(bags)[worker * stride].capacity = static_cast<uint>(capacity);
      }));
      break;
    }
    case Kind::Marks:
      arguments.emplace_back(array(number, sizeof(uint) * workers * fal_bitmap_words(slots)));
      break;
    default: throw std::logic_error("a binding that is not scratch");
  }
}

}  // namespace fal::rt
