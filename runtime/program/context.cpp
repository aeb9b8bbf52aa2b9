#include "runtime/program/context.h"

#include <fmt/format.h>

#include "runtime/base/bytes.h"
#include "runtime/base/error.h"
#include "runtime/base/stopwatch.h"
#include "runtime/checkpoint/checkpoints.h"
#include "runtime/observe/monitor.h"
#include "runtime/program/graph.h"
#include "runtime/program/session.h"
#include "runtime/storage/graph_data.h"

namespace fal::rt {

int Context::run(const char* kernel, void* state, size_t stateBytes,
                 const std::vector<ExchangePlan>& exchanges, std::initializer_list<Binding> bindings,
                 int from) {
  RegionCall call = {kernel, state, stateBytes, &exchanges, bindings, from, nullptr};
  if (session_.checkpoints) call.mustStop = [&] { return checkpointDue(); };
  const Timed timed(session_.monitor.get(), [&] {
    session_.monitor->beginRegion(kernel,
                                  [&](int binding) { return call.binding(binding).graph->shape().edges; });
  });
  return session_.driver->run(call, [&](const Site& site, int stream, const std::string& text) {
    print(site, stream == 1 ? stdout : stderr, "%s", text.c_str());
  });
}

int Context::resumeAt() const { return session_.checkpoints ? session_.checkpoints->resumeAt() : 0; }

bool Context::checkpointDue() { return session_.checkpoints && session_.checkpoints->due(); }

void Context::passSavePoint(int savePoint, std::initializer_list<Saved> live) {
  session_.checkpoints->pass(savePoint, live);
}

void Context::runSections(const std::vector<std::function<void()>>& sections) {
  // A new thread's stack may not hold a program's large arrays.
  constexpr size_t smallFrame = size_t{256} << 10;
  if (session_.driver && session_.program.frameBytes < smallFrame)
    return session_.driver->runSections(sections);
  for (const std::function<void()>& section : sections) section();
}

const Argument& Context::argumentAt(int parameter) const { return session_.commandLine.arguments[parameter]; }

bool Context::given(int parameter) const {
  return !std::holds_alternative<std::monostate>(argumentAt(parameter));
}

int Context::pointArgument(int parameter, const Graph& graph) const {
  const std::string& id = textArgument(parameter);
  const int point = graph.pointById(id);
  if (point != FAL_NONE) return point;
  const std::string option = optionName(session_.program.interface.parameters[parameter]);
  const std::string points = graph.points() == 0
                                 ? "which has no points"
                                 : fmt::format("whose {} ids run from {} to {}", graph.points(),
                                               graph.idOf(0), graph.idOf(graph.points() - 1));
  throw Error(fmt::format("{} {} is not in the graph, {}", option, id, points));
}

int Context::wordCount() const { return static_cast<int>(session_.commandLine.words.size()); }

std::string Context::word(long number) const { return session_.commandLine.words[number]; }

Outputting::Outputting(Context& context)
    : stopwatch_(context.session().stats.outputSeconds), writes_(context.session().lastRepeat) {
  if (writes_ && context.session().monitor) context.session().monitor->makeWay();
}

Timed::Timed(Context& context, const char* line) : monitor_(context.session().monitor.get()) {
  if (monitor_ != nullptr) monitor_->beginLine(line);
}

Timed::~Timed() {
  if (monitor_ != nullptr) monitor_->end();
}

void Context::output(const Site& site, Table& table, const Graph* graph) {
  const auto check = [&](int32_t point, int32_t least) {
    if (point < least || point >= graph->points())
      throw Error(fmt::format("{}: point {} is out of range: the graph has {} points", site.place, point,
                              graph->points()));
  };
  for (int64_t row = 0; table.points != nullptr && row < table.rows; ++row) {
    check(table.points[row], 0);
    if (graph->isDeleted(table.points[row]))
      throw Error(fmt::format("{}: point {} has been deleted", site.place, graph->idOf(table.points[row])));
  }
  for (Column& column : table.columns) {
    if (column.type != ScalarType::Point) continue;
    if (graph == nullptr) column.type = ScalarType::Int;
    for (int64_t row = 0; graph != nullptr && row < table.rows; ++row)
      check(loadAs<int32_t>(table.cell(column, row)), FAL_NONE);
  }
  table.ids = graph != nullptr ? graph->header().ids.get() : nullptr;
  if (session_.leads()) session_.output.write(table);
}

void Context::output(const Graph& graph) {
  if (const Outputting outputting{*this}) {
    graph.withFileForm([&](const Topology& whole) { session_.output.write(whole); });
  }
}

void Context::checkStack(const Site& site) const {
  if (reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < session_.stackLimit)
    throw Error(
        fmt::format("{}: the recursion is too deep for the stack; `ulimit -s` raises its size", site.place));
}

double Context::clock() const {
  // Every rank has come this far, so the time between two readings is that of the work between them.
  session_.transport->barrier();
  return session_.transport->shared(wallSeconds() - session_.stats.buildSeconds + session_.clockOffset);
}

void Context::quit(int status) { throw Quit{status}; }

}  // namespace fal::rt
