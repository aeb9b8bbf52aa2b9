// The steps of ALS and CCD++. Each rank refits a run of the users and a run of the items on its first device.
#include <numeric>

#include "stdlib/dense/team.h"

namespace fal::rt::dense {
namespace {

/// The first of each rank's points on one side, and the end of the last.
std::vector<long> cutsOf(Vector& shares, int side) {
  const long ranks = shares.rows() / 2;
  const int* first = FAL_VALUES(int, shares.host()) + side * ranks;
  return {first, first + ranks + 1};
}

std::vector<long> times(std::vector<long> cuts, long factor) {
  for (long& cut : cuts) cut *= factor;
  return cuts;
}

/// The users are the points up to the last that has rated, and the items all after it.
int countUsers(const Site& site, const Graph& ratings, const std::vector<long>& received) {
  const Topology& graph = ratings.topology();
  int users = graph.points;
  while (users > 0 && graph.out.offsets[users] == graph.out.offsets[users - 1]) --users;
  for (int p = 0; p < users; ++p)
    if (received[p] > 0)
      fail(site,
           fmt::format(
               "these are no ratings: every edge must lead from a user to an item, and users come first, "
               "but one leads to {}; let main take 'Ratings', or give --format ratings",
               ratings.idOf(p)));
  return users;
}

template <class Value>
void fillLists(const Topology& graph, int users, const long* starts, int* others, Value* values,
               const Value* bias) {
  std::vector<long> next(starts, starts + graph.points);
  const auto add = [&](int point, int other, Value value) {
    if (starts[point] == starts[point + 1]) return;
    others[next[point]] = other;
    values[next[point]++] = value;
  };
  withType(graph.weightType, [&](auto zero) {
    const auto* weights = static_cast<const decltype(zero)*>(graph.out.weights.data());
#pragma omp parallel for schedule(static, 1)
    for (int side = 0; side < 2; ++side) {
      for (int user = 0; user < users; ++user) {
        for (int64_t edge = graph.out.offsets[user]; edge < graph.out.offsets[user + 1]; ++edge) {
          const int item = graph.out.ends[edge];
          add(side == 0 ? user : item, side == 0 ? item : user,
              static_cast<Value>(weights[edge]) - bias[user] - bias[item]);
        }
      }
    }
  });
}

/// Launches a kernel that has LIST_PARAMETERS for this rank's points of one side.
class Refit {
 public:
  Refit(Team& team, Vector& starts, Vector& others, Vector& values)
      : team_(team), starts_(starts), others_(others), values_(values) {}

  void requireRoom(const char* intrinsic, std::vector<size_t> more) const {
    more.insert(more.end(), {starts_.usedBytes(), others_.usedBytes(), values_.usedBytes()});
    team_.requireRoom(intrinsic, more);
  }

  template <class... Arguments>
  void launch(const char* kernel, const std::vector<long>& cuts, const Arguments&... arguments) {
    Engine& engine = team_.engine();
    const auto first = static_cast<cl_int>(cuts[team_.transport().rank()]);
    const auto last = static_cast<cl_int>(cuts[team_.transport().rank() + 1]);
    engine.launch(Family::Ratings, kernel, last - first, engine.hold(starts_), engine.hold(others_),
                  engine.hold(values_), first, last, arguments...);
  }

 private:
  Team& team_;
  Vector& starts_;
  Vector& others_;
  Vector& values_;
};

}  // namespace

void listRatings(const Site& site, Vector& starts, Vector& others, Vector& values, Vector& shares,
                 Graph& ratings, Vector& bias) {
  const Topology& graph = ratings.topology();
  std::vector<long> before(graph.points + 1L);
  for (const int item : graph.out.ends) ++before[item];
  const int users = countUsers(site, ratings, before);
  for (int user = 0; user < users; ++user)
    before[user] = graph.out.offsets[user + 1] - graph.out.offsets[user];
  std::exclusive_scan(before.begin(), before.end(), before.begin(), 0L);

  const Transport& transport = transportOf(starts);
  const auto work = [&](long p) { return before[p] + DENSE_ROW_COST * p; };
  std::vector<long> cuts = cutsByWork(0, users, transport.size(), work);
  const std::vector<long> ofItems = cutsByWork(users, graph.points, transport.size(), work);
  cuts.insert(cuts.end(), ofItems.begin() + 1, ofItems.end());
  shares.reshape(static_cast<long>(cuts.size()), 1);
  std::copy(cuts.begin(), cuts.end(), FAL_VALUES(int, shares.host()));

  starts.reshape(graph.points + 1L, 1);
  long* const at = FAL_VALUES(long, starts.host());
  for (long p = 0; p < graph.points; ++p) {
    const long share = transport.rank() + (p < users ? 0 : transport.size());
    at[p + 1] = at[p] + (p >= cuts[share] && p < cuts[share + 1] ? before[p + 1] - before[p] : 0);
  }
  others.reshape(at[graph.points], 1);
  values.reshape(at[graph.points], 1);
  const auto fill = [&](auto zero) {
    using Value = decltype(zero);
    fillLists(graph, users, at, FAL_VALUES(int, others.host()), FAL_VALUES(Value, values.host()),
              FAL_VALUES(Value, bias.host()));
  };
  if (values.type() == ScalarType::Float)
    fill(0.0F);
  else
    fill(0.0);
}

void fitRows(const Site& site, Vector& starts, Vector& others, Vector& values, Vector& shares,
             Matrix& factors, int side, bool implicit, double confidence, double fixed, double each,
             int steps) {
  Team team(site, factors);
  Engine& engine = team.engine();
  const long rank = factors.columns();
  const long padded = engine.gpu() ? rank : roundUp(rank, 32);
  const size_t vectors = 3 * padded * engine.valueBytes();
  const size_t gramBytes = implicit ? rank * rank * engine.valueBytes() : 0;
  Refit refit(team, starts, others, values);
  refit.requireRoom("als", {factors.usedBytes(), engine.workers() * vectors, gramBytes,
                            implicit ? engine.scratchBytes(rank, rank, factors.rows()) : 0});
  if (engine.gpu() && vectors + 1024 > engine.device().features().localBytes)
    fail(site, fmt::format("a rank of {} is more than the device's local memory holds", rank));

  const View gram = {engine.scratch(Scratch::Gram, gramBytes), {0, rank, 1}};
  if (implicit) {
    const std::vector<long> opposite = cutsOf(shares, 1 - side);
    const View y = engine.view(factors).from(opposite.front(), 0);
    engine.multiply({rank, rank, opposite.back() - opposite.front(), 1, 0}, y.transposed(), y, gram);
  }
  const std::vector<long> cuts = cutsOf(shares, side);
  const auto launch = [&](const auto& scratch) {
    refit.launch("fit_rows", cuts, scratch, static_cast<cl_int>(padded), engine.hold(factors), gram.buffer,
                 cl_int{implicit ? 1 : 0}, Real{confidence}, Real{fixed}, Real{each}, steps);
  };
  if (engine.gpu())
    launch(cl::Local(vectors));
  else
    launch(engine.scratch(Scratch::Strip, engine.workers() * vectors));
  team.gather(factors, times(cuts, rank));
}

void fitColumn(const Site& site, Vector& starts, Vector& others, Vector& values, Vector& shares,
               Matrix& factors, Matrix& state, int column, double fixed, double each, int sweeps) {
  Team team(site, factors);
  Engine& engine = team.engine();
  Refit refit(team, starts, others, values);
  refit.requireRoom("ccd", {factors.usedBytes(), state.usedBytes()});
  const auto turn = [&](cl_int leaving) {
    const cl_int points = engine.gpu() ? 256 : 4096;
    engine.launch(Family::Ratings, "turn_column", ceiling(factors.rows(), points), engine.hold(factors),
                  engine.hold(state), points, column, leaving);
  };
  turn(0);
  for (int sweep = 0; sweep < sweeps; ++sweep) {
    for (const int side : {0, 1}) {
      const std::vector<long> cuts = cutsOf(shares, side);
      refit.launch("fit_column", cuts, engine.hold(state), cl_int{sweep == 0 ? 1 : 0}, Real{fixed},
                   Real{each});
      if (team.transport().size() > 1) team.gather(state, times(cuts, state.columns()));
    }
  }
  turn(1);
  team.finish();
}

}  // namespace fal::rt::dense
