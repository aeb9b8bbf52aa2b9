#include "runtime/driver/placement.h"

#include <set>

#include "runtime/storage/graph_data.h"

namespace fal::rt {

using Kind = Binding::Kind;

/// Such arrays are contended for, and spare no room.
constexpr size_t smallArray = 4096;

Placement::Placement(const RegionCall& call, const std::vector<int64_t>& room, Partitions& partitions,
                     const Deal& deal, ScratchPool& scratch)
    : call_(call), deal_(deal), direct_(partitions.isDirect(deal)), bound_(call.bindings.size()) {
  const auto count = static_cast<int>(bound_.size());
  for (int number = 0; number < count && !direct_; ++number)
    if (const Binding& binding = call.binding(number); binding.kind == Kind::Graph)
      bound_[number].distribution = binding.graph->distribution(partitions, deal, binding.reach);
  for (int number = 0; number < count; ++number) {
    const Binding& binding = call.binding(number);
    if (binding.store == nullptr) continue;
    if (!direct_ && binding.layout >= 0) {
      bound_[number].spread = &binding.store->spread(bound_[binding.layout].distribution);
      continue;
    }
    binding.store->fit(room[number]);
    if (binding.writes()) bound_[number].usedBytes = binding.store->usedBytes();
    bound_[number].replica = std::make_unique<Replica>(*binding.store, binding.writes(), deal);
  }

  for (int local = 0; local < deal.localCount(); ++local) {
    Device& device = *deal.devices[local];
    Scratch& own = scratch.try_emplace({call.kernel, &deal, local}, device).first->second;
    std::vector<KernelArgument> arguments;
    for (int number = 0; number < count; ++number) {
      const Binding& binding = call.binding(number);
      const Bound& bound = bound_[number];
      if (binding.store != nullptr)
        arguments.emplace_back(bound.spread != nullptr ? &bound.spread->piece(local)
                                                       : &bound.replica->copy(local));
      else if (binding.kind == Kind::Graph)
        bindGraph(number, local, arguments);
      else if (binding.kind == Kind::Inbox)
        arguments.emplace_back(&addInbox(binding.layout, local));
      else
        own.bind(number, binding, binding.layout >= 0 ? &viewOf(binding.layout, local) : nullptr,
                 room[number], arguments);
    }
    for (const KernelArgument& argument : arguments)
      if (DeviceArray* const* array = std::get_if<DeviceArray*>(&argument)) arrays_.push_back(*array);
    launchers_.emplace_back(device, std::move(arguments), call.stateBytes);
  }
}

GraphView& Placement::viewOf(int graphBinding, int local) {
  GraphView* own = direct_ ? nullptr : bound_[graphBinding].distribution->view(local);
  return own != nullptr ? *own : call_.binding(graphBinding).graph->view(*deal_.devices[local]);
}

void Placement::bindGraph(int number, int local, std::vector<KernelArgument>& arguments) {
  const Binding& binding = call_.binding(number);
  GraphView& view = viewOf(number, local);
  for (unsigned bit = 1; bit <= binding.parts; bit <<= 1U) {
    const auto part = static_cast<GraphPart>(bit);
    if ((binding.parts & bit) == 0) continue;
    if ((ledgerParts & bit) != 0 && binding.graph->changing() != nullptr)
      arguments.emplace_back(&binding.graph->view(*deal_.devices[local]).part(part));
    else
      arguments.emplace_back((binding.inbound & bit) != 0 ? &view.inboundPart(part) : &view.part(part));
  }
  fal_shape shape = view.shape();
  shape.edge_holes = binding.graph->shape().edge_holes;
  if (!direct_) {
    shape.first = distribution(number)->layout(local).shape.first;
    shape.owned = distribution(number)->layout(local).shape.owned;
  }
  bound_[number].shapeArguments.push_back(arguments.size());
  arguments.emplace_back(shape);
}

void Placement::sweepOnly(int graphBinding, int local, int32_t first, int32_t last) {
  fal_shape& shape = launchers_[local].shapeAt(bound_[graphBinding].shapeArguments[local]);
  shape.first = first;
  shape.owned = last - first;
}

DeviceArray& Placement::addInbox(int graphBinding, int local) {
  const Layout* layout = direct_ ? nullptr : &distribution(graphBinding)->layout(local);
  const size_t capacity = layout != nullptr ? layout->shape.slots - layout->firstExchanged() : 0;
  DeviceArray& inbox = bound_[graphBinding].inboxes.emplace_back(
      *deal_.devices[local], sizeof(fal_bag) + capacity * sizeof(int32_t));
  reinterpret_cast<fal_bag*>(inbox.onHost())->capacity = static_cast<uint>(capacity);
  return inbox;
}

Placement::Demand Placement::demand() const {
  Demand demand;
  std::map<const Device*, std::set<const DeviceArray*>> counted;
  std::map<const Device*, size_t> totals;
  for (const Launcher& launcher : launchers_) {
    const DeviceMemory& memory = launcher.device().memory();
    const auto partOf = [](size_t bytes, size_t all) {
      return static_cast<double>(bytes) / static_cast<double>(all);
    };
    size_t& total = totals[&launcher.device()];
    size_t bytes = 0;
    for (const DeviceArray* array : launcher.arrays()) {
      bytes += array->footprint();
      if (counted[&launcher.device()].insert(array).second) total += array->footprint();
      demand.array = std::max(demand.array, partOf(array->bufferBytes(), memory.largestBuffer()));
    }
    demand.together = std::max(demand.together, partOf(total, memory.limit()));
    if (partOf(bytes, memory.limit()) <= demand.alone) continue;
    demand.alone = partOf(bytes, memory.limit());
    demand.aloneBytes = bytes;
    demand.limit = memory.limit();
  }
  return demand;
}

size_t Placement::leaveExcessOnHost() {
  std::set<const DeviceArray*> left;
  for (const Launcher& launcher : launchers_) {
    std::vector<DeviceArray*> arrays = launcher.arrays();
    size_t bytes = 0;
    for (const DeviceArray* array : arrays) bytes += array->footprint();
    std::sort(arrays.begin(), arrays.end(), [](const DeviceArray* a, const DeviceArray* b) {
      return std::pair(!a->kernelsWrite(), a->footprint()) > std::pair(!b->kernelsWrite(), b->footprint());
    });
    for (DeviceArray* array : arrays) {
      const bool movable =
          std::count(arrays_.begin(), arrays_.end(), array) != 0 && array->size() >= smallArray;
      if (bytes > launcher.device().memory().limit() && movable) {
        bytes -= array->footprint();
        array->leaveOnHost();
      }
      if (array->footprint() < array->bufferBytes()) left.insert(array);
    }
  }
  size_t total = 0;
  for (const DeviceArray* array : left) total += array->size();
  return total;
}

void Placement::load() { const Residence residence(arrays_); }

void Placement::takeSnapshot() {
  const auto remember = [&](DeviceArray& array, size_t bytes) {
    snapshot_.emplace_back(&array, array.copy(bytes));
  };
  for (size_t number = 0; number < bound_.size(); ++number) {
    Bound& bound = bound_[number];
    if (!call_.binding(number).writes()) continue;
    if (bound.replica) remember(bound.replica->copy(0), bound.usedBytes);
    for (int local = 0; bound.spread != nullptr && local < deal_.localCount(); ++local)
      remember(bound.spread->piece(local), bound.spread->piece(local).size());
  }
}

void Placement::restoreSnapshot() {
  for (auto& [array, copy] : snapshot_) std::memcpy(array->onHost(), copy->onHost(), copy->size());
  for (const Bound& bound : bound_)
    if (bound.spread != nullptr) bound.spread->forgetMirrors();
}

}  // namespace fal::rt
