// The steps of ALS and CCD++. Each member refits a run of the users and a run of the items.
#include <numeric>

#include "stdlib/dense/team/copies.h"

namespace fal::rt::dense {
namespace {

/// About what a whole factorisation spends on a rating.
constexpr double operationsPerRating = 2000;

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
               const Value* bias, const Value* fitted, long rank) {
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
          const Value* const row = fitted + user * rank;
          add(side == 0 ? user : item, side == 0 ? item : user,
              static_cast<Value>(weights[edge]) - bias[user] - bias[item] -
                  std::inner_product(row, row + rank, fitted + item * rank, Value()));
        }
      }
    }
  });
}

/// The ratings of this rank's points. `shares` has the first of each member's users, then of its items, and
/// the end; and then the same for their ratings.
struct Lists {
  Vector& starts;
  Vector& others;
  Vector& values;
  Vector& shares;

  Cuts pointsOf(int side) const { return cutsAt(0, side); }

  void requireRoom(Team& team, int member, const char* intrinsic, std::vector<size_t> more) const {
    more.insert(more.end(), {starts.usedBytes(), others.usedBytes(), values.usedBytes()});
    team.requireRoom(member, intrinsic, more);
  }

  /// Launches a kernel that has LIST_PARAMETERS for a member's points of one side.
  template <class... Arguments>
  void launch(Team& team, int member, const char* kernel, int side, const Arguments&... arguments) const {
    const std::vector<Cuts> entries = {cutsAt(shares.rows() / 2, 0), cutsAt(shares.rows() / 2, 1)};
    const Cuts points = pointsOf(side);
    Engine& engine = team.engineOf(member);
    engine.launch(Family::Ratings, kernel, points[member + 1] - points[member],
                  copiesOf(team, starts, Access::ReadAll)[member],
                  copiesOf(team, others, Access::ReadOwn, entries)[member],
                  copiesOf(team, values, Access::ChangeOwn, entries)[member],
                  static_cast<cl_int>(points[member]), static_cast<cl_int>(points[member + 1]), arguments...);
    engine.queue().flush();
  }

 private:
  Cuts cutsAt(long start, int side) const {
    const long members = shares.rows() / 4;
    const long* first = FAL_VALUES(long, shares.host()) + start + side * members;
    return {first, first + members + 1};
  }
};

void turnColumn(const Site& site, Matrix& factors, Matrix& state, int column, bool leaving) {
  Team team(site, factors);
  Engine& engine = team.engine();
  const cl_int points = engine.gpu() ? 256 : 4096;
  team.requireRoom(team.own().front(), "ccd", {factors.usedBytes(), state.usedBytes()});
  engine.launch(Family::Ratings, "turn_column", ceiling(factors.rows(), points), engine.hold(factors),
                engine.hold(state), points, column, cl_int{leaving ? 1 : 0});
  team.finish();
}

}  // namespace

void listRatings(const Site& site, Vector& starts, Vector& others, Vector& values, Vector& shares,
                 Graph& ratings, Vector& bias, Matrix& fitted) {
  const Topology& graph = ratings.topology();
  std::vector<long> before(graph.points + 1L);
  for (const int item : graph.out.ends) ++before[item];
  const int users = countUsers(site, ratings, before);
  for (int user = 0; user < users; ++user)
    before[user] = graph.out.offsets[user + 1] - graph.out.offsets[user];
  std::exclusive_scan(before.begin(), before.end(), before.begin(), 0L);

  Team team(site, values);
  const std::vector<double> speeds =
      team.speeds(operationsPerRating * static_cast<double>(graph.out.ends.size()));
  const auto work = [&](long p) { return before[p] + DENSE_ROW_COST * p; };
  Cuts cuts = cutsByWork(0, users, speeds, work);
  const Cuts ofItems = cutsByWork(users, graph.points, speeds, work);
  cuts.insert(cuts.end(), ofItems.begin() + 1, ofItems.end());

  starts.reshape(graph.points + 1L, 1);
  long* const at = FAL_VALUES(long, starts.host());
  for (long p = 0; p < graph.points; ++p) {
    const long* const side = cuts.data() + (p < users ? 0 : team.size());
    const bool own = p >= side[team.own().front()] && p < side[team.own().back() + 1];
    at[p + 1] = at[p] + (own ? before[p + 1] - before[p] : 0);
  }
  shares.reshape(2 * static_cast<long>(cuts.size()), 1);
  std::transform(cuts.begin(), cuts.end(),
                 std::copy(cuts.begin(), cuts.end(), FAL_VALUES(long, shares.host())),
                 [&](long p) { return at[p]; });
  others.reshape(at[graph.points], 1);
  values.reshape(at[graph.points], 1);
  const auto fill = [&](auto zero) {
    using Value = decltype(zero);
    fillLists(graph, users, at, FAL_VALUES(int, others.host()), FAL_VALUES(Value, values.host()),
              FAL_VALUES(Value, bias.host()), FAL_VALUES(Value, fitted.host()), fitted.columns());
  };
  if (values.type() == ScalarType::Float)
    fill(0.0F);
  else
    fill(0.0);
  for (Vector* const list : {&starts, &others, &values, &shares}) list->markDerived();
}

void fitRows(const Site& site, Vector& starts, Vector& others, Vector& values, Vector& shares,
             Matrix& factors, int side, bool implicit, double confidence, double fixed, double each,
             int steps) {
  Team team(site, factors);
  const Lists lists = {starts, others, values, shares};
  const long rank = factors.columns();
  const auto paddedOn = [&](const Engine& engine) { return engine.gpu() ? rank : roundUp(rank, 32); };
  const size_t gramBytes = implicit ? team.engine().bytesOf(rank, rank) : 0;
  for (const int member : team.own()) {
    const Engine& engine = team.engineOf(member);
    const size_t vectors = engine.bytesOf(3, paddedOn(engine));
    lists.requireRoom(team, member, "als",
                      {factors.usedBytes(), engine.workers() * vectors, gramBytes,
                       implicit ? engine.scratchBytes(rank, rank, factors.rows()) : 0});
    if (engine.gpu() && vectors + 1024 > engine.device().features().localBytes)
      fail(site, fmt::format("a rank of {} is more than the device's local memory holds", rank));
  }

  const Cuts rows = times(lists.pointsOf(side), rank);
  const auto copies = copiesOf(team, factors, Access::ReadAllChangeOwn, {rows});
  for (const int member : team.own()) {
    Engine& engine = team.engineOf(member);
    const View gram = {engine.scratch(Scratch::Gram, gramBytes), {0, rank, 1}};
    if (implicit) {
      const Cuts opposite = lists.pointsOf(1 - side);
      const View y = engine.view(factors, copies[member]).from(opposite.front(), 0);
      engine.multiply({rank, rank, opposite.back() - opposite.front(), 1, 0}, y.transposed(), y, gram);
    }
    const auto launch = [&](const auto& scratch) {
      lists.launch(team, member, "fit_rows", side, scratch, static_cast<cl_int>(paddedOn(engine)),
                   copies[member], gram.buffer, cl_int{implicit ? 1 : 0}, Real{confidence}, Real{fixed},
                   Real{each}, steps);
    };
    const size_t vectors = engine.bytesOf(3, paddedOn(engine));
    if (engine.gpu())
      launch(cl::Local(vectors));
    else
      launch(engine.scratch(Scratch::Strip, engine.workers() * vectors));
  }
  team.gather(factors, rows);
}

void fitColumn(const Site& site, Vector& starts, Vector& others, Vector& values, Vector& shares,
               Matrix& factors, Matrix& state, int column, double fixed, double each, int sweeps) {
  const Lists lists = {starts, others, values, shares};
  turnColumn(site, factors, state, column, false);
  for (int turn = 0; turn < 2 * sweeps; ++turn) {
    Team team(site, factors);
    for (const int member : team.own())
      lists.requireRoom(team, member, "ccd", {factors.usedBytes(), state.usedBytes()});
    const Cuts rows = times(lists.pointsOf(turn % 2), state.columns());
    const auto copies = copiesOf(team, state, Access::ReadAllChangeOwn, {rows});
    for (const int member : team.own())
      lists.launch(team, member, "fit_column", turn % 2, copies[member], cl_int{turn < 2 ? 1 : 0},
                   Real{fixed}, Real{each});
    team.gather(state, rows);
  }
  turnColumn(site, factors, state, column, true);
}

}  // namespace fal::rt::dense
