#include "runtime/driver/driver.h"

#include <omp.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/base/stopwatch.h"
#include "runtime/driver/graph_data.h"
#include "runtime/driver/store.h"

namespace fal::rt {
namespace {

using Kind = Binding::Kind;

bool canRunOutOfRoom(const Binding& binding) {
  return binding.kind == Kind::Grows || binding.kind == Kind::PrivateBags;
}

bool mayRunAgain(const RegionCall& call) {
  return std::any_of(call.bindings.begin(), call.bindings.end(), canRunOutOfRoom);
}

/// Room costs nothing until it is used, so the first guess is one that most loops never outgrow.
int64_t firstRoom(const RegionCall& call, Kind kind) {
  int64_t room = 4096;
  for (const Binding& binding : call.bindings) {
    if (binding.kind != Kind::Graph) continue;
    const fal_shape shape = binding.graph->shape();
    room = std::max(room, kind == Kind::Grows ? 4 * int64_t{shape.points} : 2 * int64_t{shape.max_degree});
  }
  return std::min(room, FAL_MOST_ITEMS);
}

/// What a region may write, as it was before.
class Snapshot {
 public:
  explicit Snapshot(const RegionCall& call) {
    if (!mayRunAgain(call)) return;
    for (const Binding& binding : call.bindings) {
      if (binding.kind != Kind::Writes && binding.kind != Kind::Grows) continue;
      const Memory& copy = copies_.emplace_back(binding.store, Memory(binding.store->usedBytes())).second;
      std::memcpy(copy.data(), binding.store->onHost().data(), copy.size());
    }
  }

  void restore() const {
    for (const auto& [store, copy] : copies_) std::memcpy(store->onHost().data(), copy.data(), copy.size());
  }

 private:
  std::vector<std::pair<Store*, Memory>> copies_;
};

}  // namespace

void Driver::run(const RegionCall& call, const Printer& print) {
  std::vector<int64_t>& room = room_[call.kernel];
  room.resize(call.bindings.size());
  for (size_t i = 0; i < room.size(); ++i) {
    const Binding& binding = call.bindings.begin()[i];
    if (canRunOutOfRoom(binding)) room[i] = std::max(room[i], firstRoom(call, binding.kind));
  }
  while (!attempt(call, room, print)) scratch_.clear();
}

/// Gives false, with everything as it was, if a collection needs more `room`.
bool Driver::attempt(const RegionCall& call, std::vector<int64_t>& room, const Printer& print) {
  for (size_t i = 0; i < room.size(); ++i)
    if (Store* store = call.bindings.begin()[i].store) store->fit(room[i]);
  const Snapshot snapshot(call);
  Device& device = partitions_.devices().front();
  Launcher launcher(device, bind(call, room, device), call.stateBytes);
  {
    const Stopwatch stopwatch(stats_.buildSeconds);
    launcher.build(kernels_, call.kernel, false);
  }
  // Idle OpenMP threads spin for milliseconds on the cores that the kernel needs.
  omp_pause_resource_all(omp_pause_soft);

  std::copy_n(static_cast<const char*>(call.state), call.stateBytes, launcher.state());
  // An attempt that may yet be undone prints only once it is over.
  std::vector<std::tuple<const Site*, int, std::string>> held;
  stats_.launches += launcher.run([&](const fal_control& control) {
    const Site& site = sites_[control.printing];
    const auto stream = static_cast<int>(control.stream);
    if (mayRunAgain(call))
      held.emplace_back(&site, stream, textAt(site, control.operands));
    else
      print(site, stream, textAt(site, control.operands));
  });
  stats_.peakDeviceBytes = static_cast<int64_t>(device.memory().peak());

  const fal_control& control = launcher.control();
  if (control.failure >= 0)
    for (const auto& [site, stream, text] : held) print(*site, stream, text);
  stats_.rounds += control.rounds;
  if (control.failure > 0) {
    scratch_.clear();
    const Site& site = sites_[control.failure];
    failAt(site, control.operands,
           site.graph >= 0 ? call.bindings.begin()[site.graph].graph->topology().ids.get() : nullptr);
  }
  if (control.failure < 0) {
    if (control.operands[0] > FAL_MOST_ITEMS)
      throw Error("a collection cannot hold more than " + std::to_string(FAL_MOST_ITEMS) + " items");
    room[-1 - control.failure] = std::min(4 * control.operands[0], FAL_MOST_ITEMS);
    snapshot.restore();
    return false;
  }
  std::copy_n(launcher.state(), call.stateBytes, static_cast<char*>(call.state));
  return true;
}

std::vector<KernelArgument> Driver::bind(const RegionCall& call, const std::vector<int64_t>& room,
                                         Device& device) {
  Scratch& scratch = scratch_.try_emplace(call.kernel, device).first->second;
  std::vector<KernelArgument> arguments;
  for (size_t number = 0; number < room.size(); ++number) {
    const Binding& binding = call.bindings.begin()[number];
    GraphView* view = binding.graph != nullptr ? &binding.graph->view(device) : nullptr;
    if (binding.store != nullptr) {
      arguments.emplace_back(&binding.store->onDevice(device));
    } else if (binding.kind == Kind::Graph && view != nullptr) {
      for (unsigned part = 1; part <= binding.parts; part <<= 1U)
        if ((binding.parts & part) != 0) arguments.emplace_back(&view->part(static_cast<GraphPart>(part)));
      arguments.emplace_back(view->shape());
    } else {
      scratch.bind(number, binding, view, room[number], arguments);
    }
  }
  return arguments;
}

}  // namespace fal::rt
