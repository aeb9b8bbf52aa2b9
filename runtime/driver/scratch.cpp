#include "runtime/driver/scratch.h"

#include <algorithm>
#include <stdexcept>

#include "runtime/device/group_settings.h"

namespace fal::rt {
namespace {

template <class T>
const T* itemsOf(DeviceArray& array, int64_t first, int64_t count) {
  return reinterpret_cast<const T*>(array.read(first * sizeof(T), count * sizeof(T))) + first;
}

/// Whether nearly all lists of a sample are as long as the next, and lead close by, as those of a mesh do.
/// Such lists are summed as fast as tiles, which then do not pay for their making.
bool hasEvenLists(GraphView& view) {
  constexpr int64_t samples = 64;
  constexpr int64_t near = 1 << 16;
  const fal_shape shape = view.shape();
  if (shape.owned < 2 || shape.changed != 0) return false;
  int64_t even = 0;
  for (int64_t i = 0; i < samples; ++i) {
    const int64_t p = shape.first + i * 2654435761 % (shape.owned - 1);
    const auto* bounds = itemsOf<int64_t>(view.part(GraphPart::OutBounds), p, 3);
    const int64_t degree = bounds[1] - bounds[0];
    if (degree == 0 || degree != bounds[2] - bounds[1]) continue;
    const auto* ends = itemsOf<int32_t>(view.part(GraphPart::OutEnds), bounds[0], degree);
    even += p - ends[0] <= near && ends[degree - 1] - p <= near ? 1 : 0;
  }
  return even >= samples * 7 / 8;
}

}  // namespace

DeviceArray* Scratch::array(size_t number, size_t bytes) {
  std::unique_ptr<DeviceArray>& entry = arrays_[number];
  if (!entry || entry->size() != bytes) {
    entry.reset();
    entry = std::make_unique<DeviceArray>(device_, bytes);
    entry->assumeZero();
  }
  return entry.get();
}

void Scratch::bindTiles(size_t number, const Binding& binding, GraphView& view,
                        std::vector<KernelArgument>& arguments) {
  const bool in = binding.kind == Binding::Kind::InTiles;
  if (device_.schedule() == Schedule::Gpu) {
    arguments.insert(arguments.end(),
                     {&view.part(in ? GraphPart::InBounds : GraphPart::OutBounds),
                      &view.part(in ? GraphPart::InEnds : GraphPart::OutEnds), array(number, 0), 0});
    return;
  }
  const TunedParameter cache = tileParameter();
  const size_t kib =
      std::clamp<int64_t>(device_.tuning().value(cache.name, cache.choices.front()), 1, 1 << 20);
  const int shift = tileShift(view.shape().slots, binding.itemBytes, device_.workers(), kib << 10U);
  DeviceArray* sums = array(number, device_.workers() * binding.itemBytes << shift);
  if ((!in || view.shape().undirected != 0) && hasEvenLists(view)) {
    arguments.insert(arguments.end(),
                     {&view.part(GraphPart::OutBounds), &view.part(GraphPart::OutEnds), sums, -shift});
    return;
  }
  GraphView::TileArrays& tiles = view.tiles(in, shift);
  arguments.insert(arguments.end(), {&tiles.bounds, &tiles.edges, sums, shift});
}

void Scratch::bindPrivateBags(size_t number, size_t itemBytes, int64_t room,
                              std::vector<KernelArgument>& arguments) {
  size_t stride = fal_bag_stride(room, itemBytes);
  size_t workers = device_.workers();
  if (device_.schedule() == Schedule::Gpu) {
    // A collection that doubles leaves as much again behind it. Fewer groups run if their pools are large.
    const GroupSettings settings(device_);
    stride = 2 * stride + settings.groupSize * fal_bag_stride(fal_first_capacity(itemBytes), itemBytes);
    stride = std::min<size_t>(stride, fal_bag_stride(UINT32_MAX - sizeof(fal_bag), itemBytes));
    const size_t budget = std::min({device_.memory().limit() / 4, device_.memory().largestBuffer() / 2});
    workers = std::clamp<size_t>(budget / (stride * sizeof(fal_bag)), 1, settings.groups);
  }
  // All that fits is capacity, so that the size of the scratch decides it.
  const auto capacity = static_cast<uint>((stride - 1) * sizeof(fal_bag) / itemBytes);
  DeviceArray* bags = array(number, workers * stride * sizeof(fal_bag));
  auto* heads = reinterpret_cast<fal_bag*>(bags->data());
  for (size_t worker = 0; worker < workers && heads[worker * stride].capacity != capacity; ++worker) {
    heads[worker * stride].capacity = capacity;
    bags->wrote(worker * stride * sizeof(fal_bag), sizeof(fal_bag));
  }
  arguments.insert(arguments.end(), {bags, GroupLimit{static_cast<int>(workers)}});
}

void Scratch::bind(size_t number, const Binding& binding, GraphView* view, int64_t room,
                   std::vector<KernelArgument>& arguments) {
  const bool gpu = device_.schedule() == Schedule::Gpu;
  const int workers = device_.workers();
  const int32_t slots = view != nullptr ? view->shape().slots : 0;
  switch (binding.kind) {
    case Binding::Kind::Candidates:
    case Binding::Kind::Levels: {
      const bool sorts = binding.kind == Binding::Kind::Levels && device_.schedule() == Schedule::Cpu;
      const size_t bytes = gpu ? fal_frontier_bytes(slots, 1, slots)
                               : fal_frontier_bytes(slots, workers, fal_queue_capacity(slots));
      arguments.emplace_back(array(number, bytes + (sorts ? fal_sorting_bytes(slots, workers) : 0)));
      break;
    }
    case Binding::Kind::InTiles:
    case Binding::Kind::OutTiles: bindTiles(number, binding, *view, arguments); break;
    case Binding::Kind::PrivateBags: bindPrivateBags(number, binding.itemBytes, room, arguments); break;
    case Binding::Kind::Marks:
      arguments.emplace_back(array(number, gpu ? 0 : sizeof(uint) * workers * fal_bitmap_words(slots)));
      break;
    default: throw std::logic_error("a binding that is not scratch");
  }
}

}  // namespace fal::rt
