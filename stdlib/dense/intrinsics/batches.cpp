// gemm and tridiagonal on batches. Each device gets a run of work that suits its speed, and its tasks get
// equal parts of that.
#include <functional>

#include "stdlib/dense/team/copies.h"

namespace fal::rt::dense {
namespace {

long valuesBefore(Batch& batch, long number) {
  if (number < batch.rows()) return batch.members()[number].start;
  return static_cast<long>((batch.usedBytes() - sizeof(fal_dense)) / sizeOf(batch.type()));
}

/// About the operations on all the matrices of a batch before one.
using WorkBefore = std::function<double(long)>;

/// One device's run of a batch.
struct BatchRun {
  int first, last;
  const WorkBefore& before;

  double work(long from, long to) const { return before(to) - before(from); }
  double work() const { return work(first, last); }
};

/// The matrices of a batch, dealt to a team.
class Shares {
 public:
  Shares(Team& team, long size, WorkBefore before)
      : team_(team),
        before_(std::move(before)),
        cuts_(cutsByWork(0, size, team.speeds(before_(size) - before_(0)), before_)) {}

  BatchRun of(int member) const {
    return {static_cast<int>(cuts_[member]), static_cast<int>(cuts_[member + 1]), before_};
  }
  std::vector<cl::Buffer> copies(Batch& batch, Access access) const {
    return copiesOf(team_, batch, access, {valueCuts(batch)});
  }
  void gather(Batch& result) const { team_.gather(result, valueCuts(result)); }

 private:
  Cuts valueCuts(Batch& batch) const {
    Cuts values = cuts_;
    for (long& cut : values) cut = valuesBefore(batch, cut);
    return values;
  }

  Team& team_;
  WorkBefore before_;
  Cuts cuts_;
};

fal_member turned(fal_member member, bool transposed) {
  if (transposed) std::swap(member.rows, member.columns);
  return member;
}

std::string memberShape(const fal_member& member) { return shapeOf(member.rows, member.columns); }

void requireSameSize(const Site& site, const char* intrinsic, const Batch& a, const Batch& b) {
  if (a.rows() != b.rows())
    fail(site, fmt::format("{} has batches of {} and of {} members", intrinsic, a.rows(), b.rows()));
}

/// Small members share a task, and a large one is cut into strips, which go first.
std::vector<dense_members> productTasks(const Engine& engine, const BatchRun& run, const Batch& c) {
  const Geometry sizes = engine.geometry(Family::Batch);
  const double most = std::max(run.work() / 32 / static_cast<double>(engine.workers()), 1e5);
  std::vector<dense_members> tasks;
  std::vector<dense_members> runs;
  for (int i = run.first; i < run.last; ++i) {
    const double work = run.work(i, i + 1);
    if (engine.gpu() || work > 2 * most) {
      const long rows = c.members()[i].rows;
      const long strip =
          engine.gpu() ? sizes.square()
                       : roundUp(ceiling(rows, std::min(std::lround(work / most), 4 * engine.workers())),
                                 4 * sizes.tileRows);
      for (long from = 0; from < rows; from += strip)
        tasks.push_back({i, i + 1, static_cast<int>(from), static_cast<int>(std::min(from + strip, rows))});
    } else if (!runs.empty() && runs.back().last == i && run.work(runs.back().first, i) < most) {
      ++runs.back().last;
    } else {
      runs.push_back({i, i + 1, 0, INT_MAX});
    }
  }
  tasks.insert(tasks.end(), runs.begin(), runs.end());
  return tasks;
}

/// Queues a member's systems, and gives the buffer that will hold the first singular one, or INT_MAX.
cl::Buffer solveSystems(Team& team, int member, const Shares& shares, Batch& bands, Batch& x) {
  Engine& engine = team.engineOf(member);
  const BatchRun run = shares.of(member);
  const long group = engine.gpu() ? engine.geometry(Family::Tridiagonal).group() : DENSE_SYSTEMS_PER_TASK;
  const double most = run.work() / 16 / static_cast<double>(engine.workers());
  // On a CPU, each task's first system; on a GPU, where each work-group's scratch begins.
  std::vector<long> starts = {engine.gpu() ? 0 : run.first};
  long longest = 0;
  for (long first = run.first, last = first; first < run.last; first = last) {
    long longestHere = 0;
    const bool cuts = !engine.gpu() && run.work(first, std::min<long>(first + group, run.last)) > most;
    const auto isFull = [&] {
      return last - first == group ||
             (cuts && last - first >= DENSE_SYSTEMS_AT_ONCE && (last - first) % DENSE_SYSTEMS_AT_ONCE == 0 &&
              run.work(first, last) > most);
    };
    for (; last < run.last && !isFull(); ++last)
      longestHere = std::max<long>(longestHere, bands.members()[last].columns);
    starts.push_back(engine.gpu() ? starts.back() + 3 * longestHere * (last - first) : last);
    longest = std::max(longest, longestHere);
  }
  const auto tasks = static_cast<cl_int>(starts.size() - 1);
  const long room = roundUp(2 * longest * DENSE_SYSTEMS_AT_ONCE, 32);
  const size_t scratchBytes =
      (engine.gpu() ? starts.back() : room * std::min<long>(engine.workers(), tasks)) * engine.valueBytes();
  team.requireRoom(member, "tridiagonal",
                   {bands.usedBytes(), x.usedBytes(), scratchBytes, starts.size() * sizeof(long)});

  const cl::Buffer systems = shares.copies(bands, Access::ReadOwn)[member];
  const cl::Buffer sides = shares.copies(x, Access::ChangeOwn)[member];
  cl::Buffer status = engine.upload(Scratch::Status, std::vector<cl_int>{INT_MAX});
  const cl::Buffer scratch = engine.scratch(Scratch::Packed, scratchBytes);
  const cl::Buffer list = engine.upload(Scratch::Tasks, starts);
  const Real tolerance = {4 * engine.epsilon()};
  if (engine.gpu())
    engine.launch(Family::Tridiagonal, "solve_systems", tasks, scratch, list, systems, sides, run.first,
                  run.last, tolerance, status);
  else
    engine.launch(Family::Tridiagonal, "solve_systems", tasks, scratch, room, list, tasks, systems, sides,
                  tolerance, status);
  engine.queue().flush();
  return status;
}

}  // namespace

void gemm(const Site& site, Batch& a, Batch& b, Batch& c, double alpha, double beta, bool transposeA,
          bool transposeB) {
  refuseOverlap(site, "gemm", c, a);
  refuseOverlap(site, "gemm", c, b);
  requireSameSize(site, "gemm", a, b);
  if (c.rows() == 0) {
    std::vector<fal_member> shapes(a.rows());
    for (long i = 0; i < a.rows(); ++i)
      shapes[i] = {0, turned(a.members()[i], transposeA).rows, turned(b.members()[i], transposeB).columns};
    c.reshape(std::move(shapes));
  }
  requireSameSize(site, "gemm", a, c);
  std::vector<double> before(a.rows() + 1);
  long largest = 0;
  for (long i = 0; i < a.rows(); ++i) {
    const fal_member left = turned(a.members()[i], transposeA);
    const fal_member right = turned(b.members()[i], transposeB);
    const fal_member& result = c.members()[i];
    if (left.columns != right.rows)
      fail(site, fmt::format("gemm cannot multiply {} by {}, in member {}", memberShape(left),
                             memberShape(right), i));
    if (result.rows != left.rows || result.columns != right.columns)
      fail(site, fmt::format("gemm of {} and {} does not give {}, in member {}", memberShape(left),
                             memberShape(right), memberShape(result), i));
    // With what partly filled registers and the start of a product cost.
    before[i + 1] = before[i] + (left.rows + 2.0) * (right.columns + 4.0) * (left.columns + 8.0);
    largest = std::max<long>({largest, right.rows, right.columns});
  }

  Team team(site, c);
  const Shares shares(team, c.rows(), [&](long i) { return before[i]; });
  for (const int member : team.own()) {
    Engine& engine = team.engineOf(member);
    const std::vector<dense_members> tasks = productTasks(engine, shares.of(member), c);
    if (tasks.empty()) continue;
    const Geometry sizes = engine.geometry(Family::Batch);
    const long depth = std::clamp(largest, 1L, sizes.depth);
    const long columns = std::min(sizes.blockColumns(depth), roundUp(largest + 1, sizes.tileColumns()));
    const size_t room = engine.gpu() ? 0 : engine.workers() * depth * columns * engine.valueBytes();
    team.requireRoom(
        member, "gemm",
        {a.usedBytes(), b.usedBytes(), c.usedBytes(), room, tasks.size() * sizeof(dense_members)});
    const auto count = static_cast<cl_int>(tasks.size());
    engine.launch(Family::Batch, "multiply_members", count, engine.scratch(Scratch::Packed, room),
                  static_cast<cl_int>(depth), static_cast<cl_int>(columns),
                  engine.upload(Scratch::Tasks, tasks), count, shares.copies(a, Access::ReadOwn)[member],
                  shares.copies(b, Access::ReadOwn)[member], shares.copies(c, Access::ChangeOwn)[member],
                  cl_int{transposeA ? 1 : 0}, cl_int{transposeB ? 1 : 0}, Real{alpha}, Real{beta});
    engine.queue().flush();
  }
  shares.gather(c);
}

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
