// gemm on batches.
#include "stdlib/dense/intrinsics/batch_shares.h"

namespace fal::rt::dense {
namespace {

fal_member turned(fal_member member, bool transposed) {
  if (transposed) std::swap(member.rows, member.columns);
  return member;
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
    const size_t room = engine.gpu() ? 0 : engine.workers() * engine.bytesOf(depth, columns);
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

}  // namespace fal::rt::dense
