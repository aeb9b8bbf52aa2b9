#include "stdlib/dense/team.h"

#include <omp.h>

#include <future>
#include <thread>

#include "runtime/base/stopwatch.h"
#include "runtime/program/session.h"

namespace fal::rt::dense {
namespace {

constexpr double operationsWorthMeasuring = 1e10;

}  // namespace

Lasting& Lasting::of(Context& context) {
  std::shared_ptr<void>& kept = context.session().dense;
  if (!kept) kept = std::make_shared<Lasting>();
  return *static_cast<Lasting*>(kept.get());
}

Team::Team(const Site& site, Dense& model)
    : site_(site),
      lasting_(Lasting::of(model.context())),
      transport_(transportOf(model)),
      stats_(model.context().session().stats),
      type_(model.type()) {
  for (Device& device : model.context().session().devices().devices()) {
    if (type_ == ScalarType::Double) device.requireDoubles(site.place);
    engines_.emplace_back(device, lasting_.workspaces[&device], type_, stats_);
  }
  for (const int count : transport_.gathered(static_cast<int>(engines_.size())))
    firstMembers_.push_back(firstMembers_.back() + count);
  // Idle OpenMP threads spin for milliseconds on the cores that the kernels need.
  omp_pause_resource_all(omp_pause_soft);
}

int Team::rankOf(int member) const {
  return static_cast<int>(std::upper_bound(firstMembers_.begin(), firstMembers_.end(), member) -
                          firstMembers_.begin()) -
         1;
}

std::vector<double> Team::speeds(double operations) {
  std::vector<double> all(size(), 1);
  if (size() == 1 || operations < operationsWorthMeasuring) return all;
  std::vector<double>& known = lasting_.speeds[type_];
  if (!known.empty()) return known;
  // All at once, as they will work.
  const Stopwatch stopwatch(stats_.prepareSeconds);
  std::vector<std::future<double>> trials;
  trials.reserve(engines_.size());
  for (const Engine& engine : engines_)
    trials.push_back(std::async(std::launch::async, measuredSpeed, std::ref(engine.device()), type_, false));
  for (size_t i = 0; i < trials.size(); ++i) all[firstMemberOf(transport_.rank()) + i] = trials[i].get();
  for (int member = 0; member < size(); ++member)
    transport_.broadcast(&all[member], sizeof(double), rankOf(member));
  return known = all;
}

void Team::requireRoom(const char* intrinsic, const std::vector<size_t>& bytes) {
  if (!engine().fits(bytes)) fail(site_, engine().shortage(intrinsic, bytes));
}

void Team::finish() {
  for (const Engine& each : engines_) each.finish();
}

void Team::gather(Dense& dense, const std::vector<long>& cuts) {
  finish();
  const size_t bytes = sizeOf(dense.type());
  for (int rank = 0; transport_.size() > 1 && rank < transport_.size(); ++rank)
    broadcast(dense.values() + cuts[rank] * bytes, (cuts[rank + 1] - cuts[rank]) * bytes, rank);
}

void Team::broadcast(void* data, size_t bytes, int root) {
  if (bytes == 0) return;
  transport_.broadcast(data, bytes, root);
  if (root == transport_.rank()) stats_.bytesSent += static_cast<int64_t>(bytes) * (transport_.size() - 1);
}

void Team::await(const cl::Event& event) {
  if (event.get() == nullptr) return;
  // MPI's own wait would spin on a core that the device may need.
  while (transport_.size() > 1 && event.getInfo<CL_EVENT_COMMAND_EXECUTION_STATUS>() > CL_COMPLETE) {
    transport_.poll();
    std::this_thread::sleep_for(std::chrono::microseconds(500));
  }
  event.wait();
}

Transport& transportOf(const Dense& dense) { return *dense.context().session().transport; }

void fail(const Site& site, const std::string& cause) {
  throw Error(fmt::format("{}: {}", site.place, cause));
}

std::string shapeOf(long rows, long columns) { return fmt::format("{} x {}", rows, columns); }

std::string shapeOf(const Dense& dense) {
  return dense.isVector() ? fmt::format("a vector of {}", dense.rows())
                          : shapeOf(dense.rows(), dense.columns());
}

void refuseOverlap(const Site& site, const char* intrinsic, const Dense& result, const Dense& operand) {
  if (&result == &operand)
    fail(site, fmt::format("the result of {} cannot be one of its operands", intrinsic));
}

}  // namespace fal::rt::dense
