// Dense objects: their shapes, copies and files.
#include <cstring>

#include "runtime/base/stopwatch.h"
#include "runtime/base/text.h"
#include "runtime/io/streams/input.h"
#include "runtime/program/session.h"
#include "stdlib/dense/objects/read_matrix.h"
#include "stdlib/dense/team/blocks.h"
#include "stdlib/dense/team/team.h"

namespace fal::rt {
namespace {

/// More than any machine holds, and few enough that their bytes can be counted.
constexpr long mostValues = 1L << 48;

/// Gives `write` a table whose values are there on rank 0 alone. A vector is one column, but in NumPy it has
/// one dimension.
template <class Write>
void withTable(Dense& dense, const std::string& path, Write write) {
  if (dense.away() != nullptr) dense.away()->bring(dense, false);
  Table table;
  table.rows = dense.rows();
  table.matrix = !dense.isVector() || !endsWith(plainName(path), ".npy");
  const size_t bytes = sizeOf(dense.type());
  for (long j = 0; j < dense.columns(); ++j)
    table.columns.push_back(
        {"", dense.type(), FAL_VALUES(char, dense.here()) + j * bytes, dense.columns() * bytes});
  write(table);
  if (dense::tilingOf(dense) != nullptr) dense.release();
}

void checkExtent(const Site& site, long extent, long most, const char* holder, const char* things) {
  if (extent < 0 || extent > most)
    dense::fail(site, fmt::format("{} cannot have {} {}", holder, extent, things));
}

template <class... Shape>
void reshapeAt(const Site& site, Dense& dense, Shape... shape) {
  try {
    dense.reshape(std::move(shape)...);
  } catch (const Error& error) {
    dense::fail(site, error.what());
  }
}

}  // namespace

Dense::Dense(Context& context, ScalarType type, long columnsWhenEmpty)
    : context_(context), type_(type), columnsWhenEmpty_(columnsWhenEmpty) {
  reset();
}

Dense::~Dense() = default;

void Dense::setAway(std::unique_ptr<dense::Away> away) { away_ = std::move(away); }

void Dense::bringBack() { std::exchange(away_, nullptr)->bring(*this, true); }

void Dense::release() {
  reallocate(usedBytes(), 0);
  *here() = head_;
}

void Dense::allocate(long rows, long columns, long values) {
  if (values > mostValues)
    throw Error(fmt::format("out of memory: there is no room for {} values or more", values));
  reallocate(sizeof(fal_dense) + values * sizeOf(type_), 0);
  away_.reset();
  head_.rows = rows;
  head_.columns = columns;
  *host() = head_;
  members_.clear();
}

void Dense::reshape(long rows, long columns) { allocate(rows, columns, rows * columns); }

void Dense::reshape(std::vector<fal_member> members) {
  const auto count = static_cast<long>(members.size());
  const long tableBytes = count * static_cast<long>(sizeof(fal_member));
  long values = dense::roundUp(tableBytes, sizeof(fal_dense)) / static_cast<long>(sizeOf(type_));
  for (auto member = members.begin(); member != members.end() && values <= mostValues; ++member) {
    member->start = values;
    values += long{member->rows} * member->columns;
  }
  allocate(count, 0, values);
  std::copy(members.begin(), members.end(), FAL_VALUES(fal_member, host()));
  members_ = std::move(members);
}

void Dense::copy(Dense& other) {
  if (&other == this) return;
  const size_t bytes = other.usedBytes();
  if (bytes != usedBytes() || away_ || other.away_) reallocate(bytes, 0);
  head_ = other.head_;
  members_ = other.members_;
  away_ = other.away_ ? other.away_->copy(other, *this) : nullptr;
  if (away_) {
    *here() = head_;
    return;
  }
  other.collect();
  std::optional<Partitions>& opened = context_.session().partitions;
  Device* device = opened ? &opened->devices().front() : nullptr;
  const size_t footprint = bytes + Memory::slack;
  if (device == nullptr || device->memory().inPlace() || 2 * footprint > device->memory().limit() ||
      footprint > device->memory().largestBuffer()) {
    std::memcpy(host(), other.host(), bytes);
    return;
  }
  DeviceArray& source = other.onDevice(*device);
  DeviceArray& target = onDevice(*device);
  const Residence both({&source, &target});
  device->queue().enqueueCopyBuffer(source.onDevice(), target.onDevice(), 0, 0, bytes);
  device->queue().finish();
}

void Dense::swap(Dense& other) noexcept {
  Store::swap(other);
  std::swap(head_, other.head_);
  members_.swap(other.members_);
  away_.swap(other.away_);
}

void Dense::read(const std::string& path) {
  Session& session = context_.session();
  const Stopwatch stopwatch(session.stats.loadSeconds);
  session.noteInput(path);
  Transport& transport = *session.transport;
  if (transport.rank() == 0) dense::readMatrix(path, *this);
  const fal_dense shape = transport.shared(head_);
  if (transport.rank() != 0) reshape(shape.rows, shape.columns);
  if (transport.size() > 1) away_ = std::make_unique<dense::OnFirstRank>();
}

void Dense::readArgument(int parameter) {
  Session& session = context_.session();
  auto& kept = dense::Lasting::of(context_).arguments;
  const bool again = kept.count(parameter) != 0;
  if (!again) read(context_.textArgument(parameter));
  if (!again && session.lastRepeat) return;
  const Stopwatch stopwatch(session.stats.loadSeconds);
  Memory& loaded = kept[parameter];
  if (again) {
    const auto* shape = static_cast<const fal_dense*>(loaded.data());
    reshape(shape->rows, shape->columns);
    std::memcpy(host(), loaded.data(), loaded.size());
  } else {
    loaded = Memory(usedBytes());
    std::memcpy(loaded.data(), host(), loaded.size());
  }
}

namespace dense {

void resize(const Site& site, Vector& vector, long size) {
  checkExtent(site, size, LONG_MAX, "a vector", "items");
  reshapeAt(site, vector, size, 1L);
}

void resize(const Site& site, Matrix& matrix, long rows, long columns) {
  checkExtent(site, rows, INT_MAX, "a matrix", "rows");
  checkExtent(site, columns, INT_MAX, "a matrix", "columns");
  reshapeAt(site, matrix, rows, columns);
}

void resize(const Site& site, Batch& batch, long size, Extents rows, Extents columns) {
  checkExtent(site, size, INT_MAX, "a batch", "members");
  for (const Vector* each : {rows.each, columns.each})
    if (each != nullptr && each->rows() != size)
      fail(site, fmt::format("a batch of {} members cannot take its shapes from {}", size, shapeOf(*each)));
  const auto extent = [&](const Extents& extents, long i, const char* things) {
    const long value = extents.each != nullptr ? FAL_VALUES(int, extents.each->host())[i] : extents.all;
    checkExtent(site, value, INT_MAX, "a member of a batch", things);
    return static_cast<int>(value);
  };
  std::vector<fal_member> members(size);
  for (long i = 0; i < size; ++i) members[i] = {0, extent(rows, i, "rows"), extent(columns, i, "columns")};
  reshapeAt(site, batch, std::move(members));
}

void read(const Site& /*site*/, Dense& dense, const std::string& path) { dense.read(path); }

void write(const Site& /*site*/, Dense& dense, const std::string& path) {
  withTable(dense, path, [&](const Table& table) {
    if (transportOf(dense).rank() != 0) return;
    Output file(path);
    file.write(table);
    file.commit();
  });
}

void output(const Site& site, Dense& dense) {
  if (const Outputting outputting{dense.context()})
    withTable(dense, dense.context().session().commandLine.options.output,
              [&](Table& table) { dense.context().output(site, table, nullptr); });
}

}  // namespace dense
}  // namespace fal::rt
