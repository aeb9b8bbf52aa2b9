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

constexpr int roundsPerBatch = 16;

fal_control& controlOf(std::vector<unsigned char>& block) {
  return *reinterpret_cast<fal_control*>(block.data());
}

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

/// A region's kernel on one partition.
struct Driver::Launch {
  int partition = 0;
  Device* device = nullptr;
  cl::Kernel* kernel = nullptr;
  std::vector<KernelArgument> arguments;
  /// The control block, and the state after it.
  Memory memory;
  Buffer block;
};

void Driver::run(const RegionCall& call, const Printer& print) {
  std::vector<int64_t>& room = room_[call.kernel];
  room.resize(call.bindings.size());
  for (size_t i = 0; i < room.size(); ++i) {
    const Binding& binding = call.bindings.begin()[i];
    if (canRunOutOfRoom(binding)) room[i] = std::max(room[i], firstRoom(call, binding.kind));
  }
  while (!attempt(call, room, print)) arguments_.dropScratch();
}

/// Gives false, with everything as it was, if a collection needs more `room`.
bool Driver::attempt(const RegionCall& call, std::vector<int64_t>& room, const Printer& print) {
  for (size_t i = 0; i < room.size(); ++i)
    if (Store* store = call.bindings.begin()[i].store) store->fit(room[i]);
  const Snapshot snapshot(call);
  Exchange exchange(partitions_, stats_);
  std::vector<Launch> launches;
  launches.reserve(partitions_.count());
  for (int partition = 0; partition < partitions_.count(); ++partition)
    launches.push_back(prepare(call, room, partition, exchange));
  // Idle OpenMP threads spin for milliseconds on the cores that the kernel needs.
  omp_pause_resource_all(omp_pause_soft);

  std::vector<unsigned char> block(sizeof(fal_control) + call.stateBytes);
  std::copy_n(static_cast<const unsigned char*>(call.state), call.stateBytes,
              block.begin() + sizeof(fal_control));
  // An attempt that may yet be undone prints only once it is over.
  std::vector<std::tuple<const Site*, int, std::string>> held;
  const Printer printOrHold = [&](const Site& site, int stream, const std::string& text) {
    if (mayRunAgain(call))
      held.emplace_back(&site, stream, text);
    else
      print(site, stream, text);
  };
  if (partitions_.direct())
    runUntilPause(launches.front(), block, printOrHold);
  else
    takeTurns(launches, block, exchange, printOrHold);

  const fal_control& control = controlOf(block);
  if (control.failure >= 0)
    for (const auto& [site, stream, text] : held) print(*site, stream, text);
  stats_.rounds += control.rounds;
  if (control.failure > 0) {
    arguments_.dropScratch();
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
  std::copy_n(block.begin() + sizeof(fal_control), call.stateBytes, static_cast<unsigned char*>(call.state));
  return true;
}

Driver::Launch Driver::prepare(const RegionCall& call, const std::vector<int64_t>& room, int partition,
                               Exchange& exchange) {
  Launch launch;
  launch.partition = partition;
  launch.device = &partitions_.device(partition);
  launch.arguments = arguments_.bind(call, room, partition, exchange);
  launch.memory = Memory(sizeof(fal_control) + call.stateBytes);
  static_cast<fal_control*>(launch.memory.data())->gate = FAL_GATE_STOPPED;
  launch.block = launch.device->share(launch.memory);

  const Stopwatch stopwatch(stats_.buildSeconds);
  if (!launch.device->built())
    launch.device->build(kernels_,
                         partitions_.direct() ? "-DFAL_SLOTS_ARE_INDICES=1" : "-DFAL_SLOTS_ARE_INDICES=0");
  bool fresh = false;
  launch.kernel = &launch.device->kernel(call.kernel, fresh);
  if (fresh) {
    // Drivers finish compiling at the first launch. This one finds the gate shut and ends at once.
    enqueue(launch, FAL_WORK);
    launch.device->queue().finish();
  }
  return launch;
}

void Driver::enqueue(const Launch& launch, int mode) {
  cl::Kernel& kernel = *launch.kernel;
  cl_uint place = 0;
  kernel.setArg(place++, launch.block.get());
  for (const cl_int value : {mode, launch.device->workers(), launch.partition}) kernel.setArg(place++, value);
  for (const KernelArgument& argument : launch.arguments)
    std::visit([&](const auto& value) { kernel.setArg(place++, value); }, argument);
  const size_t groups = mode == FAL_ADVANCE ? 1 : launch.device->workers();
  launch.device->queue().enqueueNDRangeKernel(kernel, cl::NullRange, groups, 1);
}

void Driver::runUntilPause(const Launch& launch, std::vector<unsigned char>& block, const Printer& print) {
  const cl::CommandQueue& queue = launch.device->queue();
  fal_control& control = controlOf(block);
  do {
    control.gate = control.absent = 0;
    control.crew = launch.device->workers();
    queue.enqueueWriteBuffer(launch.block.get(), CL_FALSE, 0, block.size(), block.data());
    if (launch.device->coherent() && !queuedRounds_) {
      enqueue(launch, FAL_RUN);
      stats_.launches += 1;
    } else {
      // Those after the last round fall through.
      for (int round = 0; round < roundsPerBatch; ++round) {
        enqueue(launch, FAL_WORK);
        enqueue(launch, FAL_ADVANCE);
        stats_.launches += 2;
      }
    }
    queue.enqueueReadBuffer(launch.block.get(), CL_TRUE, 0, block.size(), block.data());
    if (const int site = std::exchange(control.printing, 0))
      print(sites_[site], static_cast<int>(control.stream), textAt(sites_[site], control.operands));
  } while (control.position == FAL_AT_WORK);
}

/// The first partition runs the step; then each in turn runs its share of the stage that the step asks for.
void Driver::takeTurns(const std::vector<Launch>& launches, std::vector<unsigned char>& block,
                       Exchange& exchange, const Printer& print) {
  fal_control& control = controlOf(block);
  const auto turn = [&](const Launch& launch) {
    exchange.beginTurn(launch.partition);
    runUntilPause(launch, block, print);
    exchange.endTurn(launch.partition);
    return control.position != FAL_AT_END;
  };
  control.pause = 1;
  while (turn(launches.front())) {
    for (const Launch& launch : launches) {
      control.position = FAL_AT_STAGE;
      control.phase = FAL_BEGUN;
      if (!turn(launch)) return;
    }
  }
}

}  // namespace fal::rt
