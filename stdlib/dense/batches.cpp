// gemm and tridiagonal on batches. Ranks, and then the tasks of each rank's first device, get equal work.
#include <numeric>

#include "stdlib/dense/team.h"

namespace fal::rt::dense {
namespace {

/// The members of a batch, dealt to the ranks.
class Shares {
 public:
  /// `work` has a place for each member.
  Shares(Team& team, std::vector<double> work) : team_(team), before_(std::move(work)) {
    before_.push_back(0);
    std::exclusive_scan(before_.begin(), before_.end(), before_.begin(), 0.0);
    cuts_ = cutsByWork(0, static_cast<long>(before_.size()) - 1, team.transport().size(),
                       [&](long i) { return before_[i]; });
  }

  int first() const { return static_cast<int>(cuts_[team_.transport().rank()]); }
  int last() const { return static_cast<int>(cuts_[team_.transport().rank() + 1]); }
  double work(long from, long to) const { return before_[to] - before_[from]; }

  void gather(Batch& result) const {
    const auto end = static_cast<long>((result.usedBytes() - sizeof(fal_dense)) / sizeOf(result.type()));
    std::vector<long> values;
    values.reserve(cuts_.size());
    for (const long cut : cuts_) values.push_back(cut < result.rows() ? result.members()[cut].start : end);
    team_.gather(result, values);
  }

 private:
  Team& team_;
  std::vector<double> before_;
  std::vector<long> cuts_;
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
std::vector<dense_members> productTasks(const Engine& engine, const Shares& shares, const Batch& c) {
  const Geometry sizes = engine.geometry(Family::Batch);
  const double most =
      std::max(shares.work(shares.first(), shares.last()) / 32 / static_cast<double>(engine.workers()), 1e5);
  std::vector<dense_members> tasks;
  std::vector<dense_members> runs;
  for (int i = shares.first(); i < shares.last(); ++i) {
    const double work = shares.work(i, i + 1);
    if (engine.gpu() || work > 2 * most) {
      const long rows = c.members()[i].rows;
      const long strip =
          engine.gpu() ? sizes.square()
                       : roundUp(ceiling(rows, std::min(std::lround(work / most), 4 * engine.workers())),
                                 4 * sizes.tileRows);
      for (long from = 0; from < rows; from += strip)
        tasks.push_back({i, i + 1, static_cast<int>(from), static_cast<int>(std::min(from + strip, rows))});
    } else if (!runs.empty() && runs.back().last == i && shares.work(runs.back().first, i) < most) {
      ++runs.back().last;
    } else {
      runs.push_back({i, i + 1, 0, INT_MAX});
    }
  }
  tasks.insert(tasks.end(), runs.begin(), runs.end());
  return tasks;
}

/// Gives the first singular system, or INT_MAX.
int solveSystems(Team& team, const Shares& shares, Batch& bands, Batch& x) {
  Engine& engine = team.engine();
  const long group = engine.gpu() ? engine.geometry(Family::Tridiagonal).group() : DENSE_SYSTEMS_PER_TASK;
  const double most = shares.work(shares.first(), shares.last()) / 16 / static_cast<double>(engine.workers());
  // On a CPU, each task's first system; on a GPU, where each work-group's scratch begins.
  std::vector<long> starts = {engine.gpu() ? 0 : shares.first()};
  long longest = 0;
  for (long first = shares.first(), last = first; first < shares.last(); first = last) {
    long longestHere = 0;
    const auto isFull = [&] {
      return last - first == group ||
             (!engine.gpu() && last - first >= DENSE_SYSTEMS_AT_ONCE &&
              (last - first) % DENSE_SYSTEMS_AT_ONCE == 0 && shares.work(first, last) > most);
    };
    for (; last < shares.last() && !isFull(); ++last)
      longestHere = std::max<long>(longestHere, bands.members()[last].columns);
    starts.push_back(engine.gpu() ? starts.back() + 3 * longestHere * (last - first) : last);
    longest = std::max(longest, longestHere);
  }
  const auto tasks = static_cast<cl_int>(starts.size() - 1);
  const long room = roundUp(2 * longest * DENSE_SYSTEMS_AT_ONCE, 32);
  const size_t scratchBytes =
      (engine.gpu() ? starts.back() : room * std::min<long>(engine.workers(), tasks)) * engine.valueBytes();
  team.requireRoom("tridiagonal",
                   {bands.usedBytes(), x.usedBytes(), scratchBytes, starts.size() * sizeof(long)});

  std::vector<cl_int> singular = {INT_MAX};
  const cl::Buffer status = engine.upload(Scratch::Status, singular);
  const cl::Buffer scratch = engine.scratch(Scratch::Packed, scratchBytes);
  const cl::Buffer list = engine.upload(Scratch::Tasks, starts);
  const Real tolerance = {4 * engine.epsilon()};
  if (engine.gpu())
    engine.launch(Family::Tridiagonal, "solve_systems", tasks, scratch, list, engine.hold(bands),
                  engine.hold(x), shares.first(), shares.last(), tolerance, status);
  else
    engine.launch(Family::Tridiagonal, "solve_systems", tasks, scratch, room, list, tasks, engine.hold(bands),
                  engine.hold(x), tolerance, status);
  engine.queue().enqueueReadBuffer(status, CL_TRUE, 0, sizeof(cl_int), singular.data());
  return singular.front();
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
  std::vector<double> work(a.rows());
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
    work[i] = (left.rows + 2.0) * (right.columns + 4.0) * (left.columns + 8.0);
    largest = std::max<long>({largest, right.rows, right.columns});
  }

  Team team(site, c);
  Engine& engine = team.engine();
  const Shares shares(team, std::move(work));
  if (const std::vector<dense_members> tasks = productTasks(engine, shares, c); !tasks.empty()) {
    const Geometry sizes = engine.geometry(Family::Batch);
    const long depth = std::clamp(largest, 1L, sizes.depth);
    const long columns = std::min(sizes.blockColumns(depth), roundUp(largest + 1, sizes.tileColumns()));
    const size_t room = engine.gpu() ? 0 : engine.workers() * depth * columns * engine.valueBytes();
    team.requireRoom(
        "gemm", {a.usedBytes(), b.usedBytes(), c.usedBytes(), room, tasks.size() * sizeof(dense_members)});
    const auto count = static_cast<cl_int>(tasks.size());
    engine.launch(Family::Batch, "multiply_members", count, engine.scratch(Scratch::Packed, room),
                  static_cast<cl_int>(depth), static_cast<cl_int>(columns),
                  engine.upload(Scratch::Tasks, tasks), count, engine.hold(a), engine.hold(b), engine.hold(c),
                  cl_int{transposeA ? 1 : 0}, cl_int{transposeB ? 1 : 0}, Real{alpha}, Real{beta});
  }
  shares.gather(c);
}

void tridiagonal(const Site& site, Batch& bands, Batch& x) {
  refuseOverlap(site, "tridiagonal", x, bands);
  requireSameSize(site, "tridiagonal", bands, x);
  std::vector<double> work(x.rows());
  for (long i = 0; i < x.rows(); ++i) {
    const fal_member& system = bands.members()[i];
    const fal_member& right = x.members()[i];
    if (system.rows != 3 || std::min(right.rows, right.columns) > 1 ||
        long{right.rows} * right.columns != system.columns)
      fail(site, fmt::format(
                     "tridiagonal takes bands of 3 x n and right-hand sides of 1 x n or n x 1, but member {} "
                     "has {} and {}",
                     i, memberShape(system), memberShape(right)));
    work[i] = system.columns + 8.0;
  }
  Team team(site, x);
  const Shares shares(team, std::move(work));
  const std::vector<int> singular = team.transport().gathered(solveSystems(team, shares, bands, x));
  if (const int first = *std::min_element(singular.begin(), singular.end()); first != INT_MAX)
    fail(site, fmt::format("tridiagonal system {} is singular, or not all of it is finite", first));
  shares.gather(x);
}

}  // namespace fal::rt::dense
