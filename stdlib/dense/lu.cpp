// LU with partial pivoting, a panel of columns at a time. The panels are dealt to the members by speed.
// Whoever has the next panel updates and factors that first, so that it travels while all update the rest.
#include <cstring>

#include "stdlib/dense/team.h"
#include "stdlib/dense/transfers.h"

namespace fal::rt::dense {
namespace {

constexpr int panelTag = 20000;
/// What a GPU's work-group factors by itself, and the triangles that are solved without a product.
constexpr long gpuStrip = 16;
constexpr long smallTriangle = 32;

/// The columns of a task in the kernels that go down columns.
cl_int columnsOfTask(const Engine& engine) {
  return static_cast<cl_int>(engine.gpu() ? engine.geometry(Family::Lu).group() : 256);
}

/// The pivots begin at int number `start` of their buffer.
void swapRows(Engine& engine, const View& x, long n, const cl::Buffer& pivots, long start, long count) {
  const cl_int columns = columnsOfTask(engine);
  engine.launch(Family::Lu, "swap_rows", ceiling(n, columns), x, n, columns, pivots, start, count);
}

/// Solves T X = B in place for n columns, where T is the unit lower or the upper triangle of `size` rows.
void substitute(Engine& engine, const View& t, long size, bool upper, const View& x, long n) {
  if (size <= smallTriangle) {
    const cl_int columns = columnsOfTask(engine);
    engine.launch(Family::Lu, "substitute", ceiling(n, columns), x, n, columns, t, static_cast<cl_int>(size),
                  cl_int{upper ? 1 : 0});
    return;
  }
  const long half = roundUp(size / 2, smallTriangle);
  const long first = upper ? half : 0;
  const long second = upper ? 0 : half;
  const long solved = upper ? size - half : half;
  substitute(engine, t.from(first, first), solved, upper, x.from(first, 0), n);
  engine.multiply({size - solved, n, solved, -1, 1}, t.from(second, first), x.from(first, 0),
                  x.from(second, 0));
  substitute(engine, t.from(second, second), size - solved, upper, x.from(second, 0), n);
}

size_t panelBytes(const Engine& engine, long rows, long width) {
  return sizeof(dense_panel) + rows * width * engine.valueBytes();
}

/// One device's columns, side by side, and the two panels that it works with.
class Columns {
 public:
  /// Where a factored panel is to be copied on the host, and how much of it.
  struct Fetch {
    void* to;
    size_t bytes;
    bool urgent;
  };

  Columns(Engine& engine, View x, long n, long columns, long width)
      : engine_(engine),
        x_(std::move(x)),
        n_(n),
        panels_{engine.allocate(panelBytes(engine, n, width)),
                engine.allocate(panelBytes(engine, n, width))} {
    if (engine.gpu()) return;
    columns_ = engine.geometry(Family::Lu).blockColumns(width);
    room_ = packedValues(engine, columns, width);
    packed_ = engine.scratch(Scratch::Packed, engine.workers() * room_ * engine.valueBytes());
    strip_ = engine.scratch(Scratch::Strip, n * DENSE_STRIP * engine.valueBytes());
  }

  static std::vector<size_t> arraysFor(const Engine& engine, long n, long columns, long width) {
    const size_t panel = panelBytes(engine, n, width);
    const size_t scratch = engine.gpu()
                               ? engine.scratchBytes(n, n, width)
                               : (engine.workers() * packedValues(engine, columns, width) + n * DENSE_STRIP) *
                                     engine.valueBytes();
    return {sizeof(fal_dense) + n * columns * engine.valueBytes(), panel, panel, scratch};
  }

  Engine& engine() const { return engine_; }
  const View& view() const { return x_; }
  const cl::Buffer& panel(long number) const { return panels_[number & 1]; }

  /// Applies a panel. If that makes the next one, gives the event of its fetch.
  cl::Event advance(long number, const dense_elimination& job, const Fetch& fetch) {
    return engine_.gpu() ? advanceOnGpu(number, job, fetch) : advanceOnCpu(number, job, fetch);
  }

 private:
  static long packedValues(const Engine& engine, long columns, long width) {
    const Geometry sizes = engine.geometry(Family::Lu);
    return width * std::min(sizes.blockColumns(width), roundUp(columns, sizes.tileColumns()));
  }

  cl::Event read(long number, const Fetch& fetch) const {
    engine_.queue().enqueueReadBuffer(panel(number), CL_FALSE, 0, fetch.bytes, fetch.to);
    return engine_.mark();
  }

  void launchOnCpu(long number, dense_elimination job) {
    // Narrower tasks as the matrix shrinks, so that the workers end together.
    const long step = engine_.geometry(Family::Lu).tileColumns();
    const long even =
        engine_.workers() == 1 ? columns_ : roundUp((job.to - job.from) / (6 * engine_.workers()), step);
    job.columns = static_cast<int>(std::min(std::max(even, 4 * step), columns_));
    engine_.launch(Family::Lu, "eliminate_panel", engine_.workers(), packed_, room_, strip_, job,
                   x_.from(n_ - job.rows, 0), panel(number), panel(number + 1));
  }

  cl::Event advanceOnCpu(long number, dense_elimination job, const Fetch& fetch) {
    dense_elimination rest = job;
    // Others wait for the panel, so the other workers get only what they can do meanwhile.
    if (job.next > 0 && fetch.urgent)
      job.to = std::min(job.to, job.from + job.next * (2 * engine_.workers() - 1));
    launchOnCpu(number, job);
    cl::Event fetched = job.next > 0 ? read(number + 1, fetch) : cl::Event();
    rest.from = job.to;
    rest.left = rest.next = 0;
    if (rest.from < rest.to) launchOnCpu(number, rest);
    return fetched;
  }

  View valuesOf(long number, long width) const {
    return {panel(number), {static_cast<long>(sizeof(dense_panel)) / engine_.valueBytes(), width, 1}};
  }

  void eliminate(const View& l, long size, long rows, const View& x, long n) {
    substitute(engine_, l, size, false, x, n);
    engine_.multiply({rows - size, n, size, -1, 1}, l.from(size, 0), x, x.from(size, 0));
  }

  /// Recursive LU (Toledo, 1997) of some columns of a panel.
  void factorOnGpu(long number, long rows, long width, long first, long last) {
    if (last - first <= gpuStrip) {
      engine_.launch(Family::Lu, "factor_strip", 1, panel(number), rows, static_cast<cl_int>(width),
                     static_cast<cl_int>(first), static_cast<cl_int>(last));
      return;
    }
    const long middle = first + roundUp((last - first) / 2, gpuStrip);
    const View values = valuesOf(number, width);
    factorOnGpu(number, rows, width, first, middle);
    eliminate(values.from(first, first), middle - first, rows - first, values.from(first, middle),
              last - middle);
    factorOnGpu(number, rows, width, middle, last);
  }

  /// The next panel is factored on the second queue.
  cl::Event advanceOnGpu(long number, const dense_elimination& job, const Fetch& fetch) {
    const View x = x_.from(n_ - job.rows, 0);
    const auto update = [&](long from, long to) {
      if (job.width == 0) return;
      swapRows(engine_, x.from(0, from), to - from, panel(number), 0, job.width);
      eliminate(valuesOf(number, job.width), job.width, job.rows, x.from(0, from), to - from);
    };
    const long rows = job.rows - job.width;
    cl::Event fetched;
    if (job.next > 0) {
      update(job.from, job.from + job.next);
      engine_.copy(rows, job.next, x.from(job.width, job.from), valuesOf(number + 1, job.next));
      const cl::Event copied = engine_.mark();
      engine_.setAside(true);
      engine_.await(copied);
      factorOnGpu(number + 1, rows, job.next, 0, job.next);
      fetched = read(number + 1, fetch);
      engine_.setAside(false);
    }
    update(job.from + job.next, job.to);
    swapRows(engine_, x, job.left, panel(number), 0, job.width);
    engine_.await(fetched);
    engine_.copy(rows, job.next, valuesOf(number + 1, job.next), x.from(job.width, job.from));
    return fetched;
  }

  Engine& engine_;
  View x_;
  long n_;
  cl::Buffer panels_[2];
  cl::Buffer packed_;
  cl::Buffer strip_;
  long columns_ = 0;
  long room_ = 0;
};

/// A product needs depth to run at speed, but a panel is serial work, and each member needs several.
long widthFor(const Engine& engine, long n, long members) {
  constexpr long step = 24;
  const long deepest =
      engine.gpu() ? 256 : std::clamp(engine.geometry(Family::Lu).depth, step, 384L) / step * step;
  return std::clamp(roundUp(n / (8 * members), step), step, deepest);
}

class Factorisation {
 public:
  Factorisation(const Site& site, Matrix& a) : site_(site), a_(a), n_(a.rows()), team_(site, a) {
    width_ = transport().shared(widthFor(team_.engine(), n_, team_.size()));
    deal(team_.speeds(std::pow(n_, 3) * 2 / 3));
    heads_.resize(owners_.size());
  }
  /// Transfers may be under way to and from the memory of this.
  ~Factorisation() {
    for (const Engine& engine : team_.engines()) engine.drain();
  }
  Factorisation(const Factorisation&) = delete;
  Factorisation& operator=(const Factorisation&) = delete;

  void run(Vector& pivots) {
    load();
    for (long number = -1; number < panels(); ++number) {
      if (number >= 0 && team_.size() > 1) share(number);
      if (number + 1 < panels() && team_.size() > 1) expect(number + 1);
      for (size_t i = 0; i < local_.size(); ++i) advance(i, number);
    }
    for (Parcel& parcel : parcels_) settle(parcel);
    team_.finish();
    if (team_.size() > 1) gather();
    for (long number = 0; number < panels(); ++number) {
      const long top = number * width_;
      if (heads_[number].first_zero >= 0)
        fail(site_, fmt::format("the matrix is singular: column {}, counted from 0, has no pivot",
                                top + heads_[number].first_zero));
      for (long i = 0; i < widthOf(number); ++i)
        FAL_VALUES(int, pivots.host())[top + i] = static_cast<int>(top + heads_[number].pivots[i]);
    }
  }

 private:
  /// A panel on the host, and the transfers that use it.
  struct Parcel {
    Memory memory;
    std::vector<Transport::Request> messages;
    std::vector<cl::Event> copies;
  };

  Transport& transport() const { return team_.transport(); }
  long panels() const { return static_cast<long>(owners_.size()); }
  long widthOf(long number) const { return number < 0 ? 0 : std::min(width_, n_ - number * width_); }
  int memberOf(size_t local) const {
    return team_.firstMemberOf(transport().rank()) + static_cast<int>(local);
  }
  bool isHere(long number) const { return team_.rankOf(owners_[number]) == transport().rank(); }
  size_t bytesOf(long number) { return panelBytes(team_.engine(), n_ - number * width_, widthOf(number)); }
  Parcel& parcelOf(long number) { return parcels_[number % std::size(parcels_)]; }

  /// How many columns a member has before a panel.
  long columnsBefore(int member, long number) const {
    long columns = 0;
    for (long each = 0; each < std::min(number, panels()); ++each)
      columns += owners_[each] == member ? widthOf(each) : 0;
    return columns;
  }

  /// From the last panel backwards, so that what remains at each step is shared by speed too.
  void deal(const std::vector<double>& speeds) {
    owners_.resize(ceiling(n_, width_));
    std::vector<double> dealt(speeds.size());
    for (auto owner = owners_.rbegin(); owner != owners_.rend(); ++owner) {
      for (int member = 0; member < team_.size(); ++member)
        if ((dealt[member] + 1) / speeds[member] < (dealt[*owner] + 1) / speeds[*owner]) *owner = member;
      ++dealt[*owner];
    }
  }

  [[noreturn]] void refuse(const Engine& engine, long columns) const {
    const std::string shortage = engine.shortage("lu", Columns::arraysFor(engine, n_, columns, width_));
    for (long ranks = transport().size() + 1; ranks <= n_; ++ranks) {
      const long width = widthFor(engine, n_, ranks);
      if (engine.fits(Columns::arraysFor(engine, n_, ceiling(ceiling(n_, width), ranks) * width, width)))
        fail(site_, fmt::format("{}; {} such ranks would do", shortage, ranks));
    }
    fail(site_, shortage);
  }

  /// Moves this rank's columns of the matrix together at its left, or back.
  void squeeze(bool together) {
    std::vector<long> own;
    for (long number = 0; number < panels(); ++number)
      if (isHere(number)) own.push_back(number);
    const long bytes = team_.engine().valueBytes();
    char* const values = a_.values();
#pragma omp parallel for
    for (long i = 0; i < n_; ++i) {
      for (size_t step = 0; step < own.size(); ++step) {
        const long place = static_cast<long>(together ? step : own.size() - 1 - step);
        char* const near = values + (i * n_ + place * width_) * bytes;
        char* const home = values + (i * n_ + own[place] * width_) * bytes;
        std::memmove(together ? near : home, together ? home : near, widthOf(own[place]) * bytes);
      }
    }
  }

  void load() {
    // A rank whose one device works in the host's memory needs no second copy of its columns.
    const Engine& first = team_.engine();
    inPlace_ = team_.size() == 1 || (team_.engines().size() == 1 && first.device().memory().inPlace() &&
                                     first.fits(Columns::arraysFor(first, n_, n_, width_)));
    if (inPlace_ && team_.size() > 1) squeeze(true);
    for (Engine& engine : team_.engines()) {
      const int member = memberOf(local_.size());
      const long columns = columnsBefore(member, panels());
      if (!engine.fits(Columns::arraysFor(engine, n_, columns, width_))) refuse(engine, columns);
      const View x = inPlace_ ? engine.view(a_)
                              : View{engine.allocate(n_ * columns * engine.valueBytes()), {0, columns, 1}};
      local_.emplace_back(engine, x, n_, columns, width_);
      for (long number = 0; !inPlace_ && number < panels(); ++number)
        if (owners_[number] == member)
          upload(engine, a_, {0, number * width_, n_, widthOf(number)},
                 x.from(0, columnsBefore(member, number)));
    }
    for (Parcel& parcel : parcels_) parcel.memory = Memory(team_.size() > 1 ? bytesOf(0) : 0);
  }

  void advance(size_t local, long number) {
    const int member = memberOf(local);
    const bool makesNext = number + 1 < panels() && owners_[number + 1] == member;
    const dense_elimination job = {n_ - std::max(number, 0L) * width_,
                                   columnsBefore(member, number),
                                   columnsBefore(member, number + 1),
                                   columnsBefore(member, number < 0 ? 1 : panels()),
                                   static_cast<int>(widthOf(number)),
                                   static_cast<int>(makesNext ? widthOf(number + 1) : 0),
                                   0,
                                   0};
    Columns::Fetch fetch = {};
    if (makesNext)
      fetch = team_.size() > 1 ? Columns::Fetch{parcelOf(number + 1).memory.data(), bytesOf(number + 1), true}
                               : Columns::Fetch{&heads_[number + 1], sizeof(dense_panel), false};
    const cl::Event fetched = local_[local].advance(number, job, fetch);
    if (makesNext) parcelOf(number + 1).copies = {fetched};
    local_[local].engine().queue().flush();
  }

  void settle(Parcel& parcel) {
    for (const cl::Event& copy : std::exchange(parcel.copies, {})) team_.await(copy);
    for (const Transport::Request message : std::exchange(parcel.messages, {})) transport().wait(message);
  }

  void expect(long number) {
    Parcel& parcel = parcelOf(number);
    settle(parcel);
    if (!isHere(number))
      parcel.messages = {transport().startReceive(team_.rankOf(owners_[number]), panelTag,
                                                  parcel.memory.data(), bytesOf(number))};
  }

  /// Brings a panel from its maker to all other members.
  void share(long number) {
    Parcel& parcel = parcelOf(number);
    // The message arrives meanwhile.
    if (!isHere(number)) team_.await(team_.engine().mark());
    settle(parcel);
    std::memcpy(&heads_[number], parcel.memory.data(), sizeof(dense_panel));
    for (int rank = 0; isHere(number) && rank < transport().size(); ++rank) {
      if (rank == transport().rank()) continue;
      parcel.messages.push_back(transport().startSend(rank, panelTag, parcel.memory.data(), bytesOf(number)));
      team_.stats().bytesSent += static_cast<int64_t>(bytesOf(number));
    }
    for (size_t i = 0; i < local_.size(); ++i) {
      if (memberOf(i) == owners_[number]) continue;
      const Engine& engine = local_[i].engine();
      engine.queue().enqueueWriteBuffer(local_[i].panel(number), CL_FALSE, 0, bytesOf(number),
                                        parcel.memory.data());
      parcel.copies.push_back(engine.mark());
    }
  }

  /// Puts all members' columns back into every rank's matrix.
  void gather() {
    if (inPlace_) squeeze(false);
    for (long number = 0; !inPlace_ && number < panels(); ++number) {
      if (!isHere(number)) continue;
      const Columns& owner = local_[owners_[number] - memberOf(0)];
      download(owner.engine(), owner.view().from(0, columnsBefore(owners_[number], number)), a_,
               {0, number * width_, n_, widthOf(number)});
    }
    team_.finish();
    const long valueBytes = team_.engine().valueBytes();
    auto* const packed = static_cast<char*>(parcels_[0].memory.data());
    for (long number = 0; transport().size() > 1 && number < panels(); ++number) {
      const long bytes = widthOf(number) * valueBytes;
      const auto rowOf = [&](long i) { return a_.values() + (i * n_ + number * width_) * valueBytes; };
      for (long i = 0; isHere(number) && i < n_; ++i) std::memcpy(packed + i * bytes, rowOf(i), bytes);
      team_.broadcast(packed, n_ * bytes, team_.rankOf(owners_[number]));
      for (long i = 0; !isHere(number) && i < n_; ++i) std::memcpy(rowOf(i), packed + i * bytes, bytes);
    }
  }

  const Site& site_;
  Matrix& a_;
  long n_;
  Team team_;
  long width_ = 0;
  bool inPlace_ = false;
  std::vector<int> owners_;
  std::vector<dense_panel> heads_;
  std::vector<Columns> local_;
  Parcel parcels_[3];
};

void requireSquare(const Site& site, const char* intrinsic, const Matrix& a) {
  if (a.rows() != a.columns())
    fail(site, fmt::format("{} needs a square matrix, but this is {}", intrinsic, shapeOf(a)));
}

void checkSystem(const Site& site, const Matrix& a, const Dense& x) {
  requireSquare(site, "solve", a);
  refuseOverlap(site, "solve", x, a);
  if (x.rows() != a.rows())
    fail(site,
         fmt::format("solve has a matrix of {}, but the right-hand side is {}", shapeOf(a), shapeOf(x)));
}

void refuseWeakPivots(const Site& site, Engine& engine, const View& factors, long n) {
  const cl::Buffer verdicts = engine.scratch(Scratch::Status, n * engine.valueBytes());
  const cl_int columns = engine.gpu() ? columnsOfTask(engine) : 32;
  engine.launch(Family::Lu, "judge_pivots", ceiling(n, columns), factors, n, columns,
                Real{4 * engine.epsilon()}, verdicts);
  const Memory found(n * engine.valueBytes());
  engine.queue().enqueueReadBuffer(verdicts, CL_TRUE, 0, found.size(), found.data());
  for (long i = 0; i < n; ++i) {
    const double verdict = engine.valueBytes() == sizeof(float) ? static_cast<const float*>(found.data())[i]
                                                                : static_cast<const double*>(found.data())[i];
    if (verdict == static_cast<double>(DENSE_NOT_FINITE))
      fail(site, fmt::format("the pivot of column {}, counted from 0, is infinite or not a number", i));
    if (verdict == static_cast<double>(DENSE_NOISE))
      fail(site,
           fmt::format(
               "the matrix is singular to working precision: the pivot of column {}, counted from 0, is "
               "only rounding error",
               i));
  }
}

}  // namespace

void lu(const Site& site, Matrix& a, Vector& pivots) {
  requireSquare(site, "lu", a);
  if (pivots.rows() == 0) pivots.reshape(a.rows(), 1);
  if (pivots.rows() != a.rows())
    fail(site,
         fmt::format("lu of {} has {} pivots, but was given {}", shapeOf(a), a.rows(), shapeOf(pivots)));
  if (a.rows() > 0) Factorisation(site, a).run(pivots);
}

void solve(const Site& site, Matrix& factors, Vector& pivots, Dense& x) {
  checkSystem(site, factors, x);
  const long n = factors.rows();
  if (pivots.rows() != n)
    fail(site,
         fmt::format("solve has a matrix of {}, but its pivots are {}", shapeOf(factors), shapeOf(pivots)));
  for (long i = 0; i < n; ++i)
    if (const int pivot = FAL_VALUES(int, pivots.host())[i]; pivot < i || pivot >= n)
      fail(site, fmt::format("pivot {} is {}, which lu cannot have given", i, pivot));
  if (n == 0) return;
  Team team(site, x);
  Engine& engine = team.engine();
  if (team.transport().rank() == 0) {
    team.requireRoom("solve",
                     {factors.usedBytes(), x.usedBytes(), pivots.usedBytes(),
                      engine.scratchBytes(0, x.columns(), n) + x.usedBytes() * 2 + n * engine.valueBytes()});
    const View triangles = engine.view(factors);
    const View unknowns = engine.view(x);
    refuseWeakPivots(site, engine, triangles, n);
    swapRows(engine, unknowns, x.columns(), engine.hold(pivots), sizeof(fal_dense) / sizeof(int), n);
    for (const bool upper : {false, true}) substitute(engine, triangles, n, upper, unknowns, x.columns());
  }
  std::vector<long> cuts(team.transport().size() + 1, n * x.columns());
  cuts.front() = 0;
  team.gather(x, cuts);
}

void solve(const Site& site, Matrix& a, Dense& x) {
  checkSystem(site, a, x);
  Matrix factors(a.context(), a.type());
  Vector pivots(a.context(), ScalarType::Int);
  factors.copy(a);
  lu(site, factors, pivots);
  solve(site, factors, pivots, x);
}

}  // namespace fal::rt::dense
