// Solves a tridiagonal system for each member of a batch.
#include "stdlib/dense/intrinsics/batch_shares.h"

namespace fal::rt::dense {
namespace {

struct SystemTasks {
  /// On a CPU, each task's first system; on a GPU, where each work-group's scratch begins. Then the end.
  std::vector<long> starts;
  long scratchValues = 0;
  /// On a CPU, each worker's part of those.
  long room = 0;

  cl_int count() const { return static_cast<cl_int>(starts.size() - 1); }
};

long longestSystem(const Batch& bands, long first, long last) {
  long longest = 0;
  for (long i = first; i < last; ++i) longest = std::max<long>(longest, bands.members()[i].columns);
  return longest;
}

/// A work-item keeps three values for each row of its work-group's longest system.
SystemTasks systemTasksOnGpu(const Engine& engine, const BatchRun& run, const Batch& bands) {
  const long group = engine.geometry(Family::Tridiagonal).group();
  SystemTasks tasks = {{0}};
  for (long first = run.first; first < run.last; first += group) {
    const long last = std::min<long>(first + group, run.last);
    tasks.scratchValues += 3 * longestSystem(bands, first, last) * (last - first);
    tasks.starts.push_back(tasks.scratchValues);
  }
  return tasks;
}

/// A task of large systems ends early, after a whole number of the groups that are solved at once.
SystemTasks systemTasksOnCpu(const Engine& engine, const BatchRun& run, const Batch& bands) {
  const double most = run.work() / 16 / static_cast<double>(engine.workers());
  SystemTasks tasks = {{run.first}};
  for (long first = run.first; first < run.last; first = tasks.starts.back()) {
    const long full = std::min<long>(first + DENSE_SYSTEMS_PER_TASK, run.last);
    long last = run.work(first, full) > most ? first + DENSE_SYSTEMS_AT_ONCE : full;
    while (last < full && run.work(first, last) <= most) last += DENSE_SYSTEMS_AT_ONCE;
    tasks.starts.push_back(std::min(last, full));
  }
  // Each lane keeps two values for each row, and the rows go in fours.
  tasks.room = 2L * DENSE_SYSTEMS_AT_ONCE * roundUp(longestSystem(bands, run.first, run.last), 4);
  tasks.scratchValues = tasks.room * std::min<long>(engine.workers(), tasks.count());
  return tasks;
}

/// Queues a member's systems, and gives the buffer that will hold the first singular one, or INT_MAX.
cl::Buffer solveSystems(Team& team, int member, const Shares& shares, Batch& bands, Batch& x) {
  Engine& engine = team.engineOf(member);
  const BatchRun run = shares.of(member);
  const SystemTasks tasks =
      engine.gpu() ? systemTasksOnGpu(engine, run, bands) : systemTasksOnCpu(engine, run, bands);
  const size_t scratchBytes = engine.bytesOf(1, tasks.scratchValues);
  team.requireRoom(member, "tridiagonal",
                   {bands.usedBytes(), x.usedBytes(), scratchBytes, tasks.starts.size() * sizeof(long)});

  const cl::Buffer systems = shares.copies(bands, Access::ReadOwn)[member];
  const cl::Buffer sides = shares.copies(x, Access::ChangeOwn)[member];
  cl::Buffer status = engine.upload(Scratch::Status, std::vector<cl_int>{INT_MAX});
  const cl::Buffer scratch = engine.scratch(Scratch::Packed, scratchBytes);
  const cl::Buffer list = engine.upload(Scratch::Tasks, tasks.starts);
  const Real tolerance = {engine.pivotTolerance()};
  if (engine.gpu())
    engine.launch(Family::Tridiagonal, "solve_systems", tasks.count(), scratch, list, systems, sides,
                  run.first, run.last, tolerance, status);
  else
    engine.launch(Family::Tridiagonal, "solve_systems", tasks.count(), scratch, tasks.room, list,
                  tasks.count(), systems, sides, tolerance, status);
  engine.queue().flush();
  return status;
}

}  // namespace

void tridiagonal(const Site& site, Batch& bands, Batch& x) {
  refuseOverlap(site, "tridiagonal", x, bands);
  requireSameSize(site, "tridiagonal", bands, x);
  for (long i = 0; i < x.rows(); ++i) {
    const fal_member& system = bands.members()[i];
    const fal_member& right = x.members()[i];
    if (system.rows != 3 || std::min(right.rows, right.columns) > 1 ||
        long{right.rows} * right.columns != system.columns)
      fail(site, fmt::format(
                     "tridiagonal takes bands of 3 x n and right-hand sides of 1 x n or n x 1, but member {} "
                     "has {} and {}",
                     i, memberShape(system), memberShape(right)));
  }
  Team team(site, x);
  const Shares shares(team, x.rows(),
                      [&](long i) { return static_cast<double>(valuesBefore(x, i) + 8 * i); });
  std::vector<cl::Buffer> statuses;
  for (const int member : team.own()) statuses.push_back(solveSystems(team, member, shares, bands, x));
  std::vector<cl_int> singular(statuses.size());
  for (size_t i = 0; i < statuses.size(); ++i)
    team.engines()[i].queue().enqueueReadBuffer(statuses[i], CL_TRUE, 0, sizeof(cl_int), &singular[i]);
  singular = team.transport().gathered(*std::min_element(singular.begin(), singular.end()));
  if (const int first = *std::min_element(singular.begin(), singular.end()); first != INT_MAX)
    fail(site, fmt::format("tridiagonal system {} is singular, or not all of it is finite", first));
  shares.gather(x);
}

}  // namespace fal::rt::dense
