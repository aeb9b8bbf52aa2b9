#include "runtime/io/write/write_graph.h"

#include <algorithm>
#include <array>

#include "runtime/base/bytes.h"
#include "runtime/base/parallel.h"
#include "runtime/base/text.h"
#include "runtime/graph/transform.h"
#include "runtime/graph/weights.h"
#include "runtime/io/text/cell_writer.h"
#include "runtime/io/text/spelling.h"
#include "runtime/io/write/writers.h"

namespace fal::rt {
namespace {

/// Which directions of an undirected edge are written.
enum class Directions { Both, Upward, Downward };

struct LineStyle {
  CellWriter cells;
  Directions directions = Directions::Both;
  /// A graph without weights then has 1 for each.
  bool weights = false;
  std::string_view prefix;
  std::string suffix;
  /// Names the targets where they are numbered apart from the sources.
  const Ids* targetIds = nullptr;
  /// Results call an integer's largest value `inf`; a file of a graph keeps its digits.
  bool asResult = false;
};

bool isWeighted(const Topology& graph) { return graph.weightType != ScalarType::None; }

/// Each point is in many lines, so one that is short is spelled once, where one access to memory finds it.
class Spellings {
 public:
  Spellings(const CellWriter& cells, int32_t points) : cells_(cells), short_(points) {
    parallelRanges(points, size_t{1} << 16, [&](size_t begin, size_t end) {
      std::string text;
      for (size_t p = begin; p < end; ++p, text.clear()) {
        cells.point(static_cast<int32_t>(p), text);
        if (text.size() <= short_[p].bytes.size())
          short_[p].size = text.copy(short_[p].bytes.data(), text.size());
      }
    });
  }

  void prefetch(int32_t point) const { __builtin_prefetch(&short_[point]); }

  void append(int32_t point, std::string& text) const {
    const Short& spelled = short_[point];
    if (spelled.size > 0) {
      text.append(spelled.bytes.data(), spelled.size);
    } else {
      cells_.point(point, text);
    }
  }

 private:
  struct Short {
    std::array<char, 15> bytes;
    uint8_t size;
  };

  CellWriter cells_;
  HostArray<Short> short_;
};

void writeLines(Destination& to, const Topology& graph, const LineStyle& style) {
  const Adjacency& out = graph.out;
  const WeightView weights(out.weights, sizeOf(graph.weightType));
  const Directions directions = graph.undirected ? style.directions : Directions::Both;
  CellWriter cells = style.cells;
  if (style.targetIds != nullptr) cells.ids = style.targetIds;
  const Spellings targets(cells, graph.points);
  const auto appendWeight = [&](int64_t e, std::string& text) {
    if (!isWeighted(graph)) {
      text += '1';
    } else if (style.asResult) {
      cells.value(graph.weightType, weights[e], text);
    } else {
      CellWriter::number(graph.weightType, weights[e], text);
    }
  };
  to.writeItems(graph.edges(), [&](int64_t begin, int64_t end, std::string& text) {
    std::string start;
    for (int64_t e = begin, p = sourceOf(out, begin); e < end; ++p) {
      const int64_t stop = std::min(end, out.offsets[p + 1]);
      if (e == stop) continue;
      style.cells.point(static_cast<int32_t>(p), start = style.prefix);
      start += cells.separator;
      for (; e < stop; ++e) {
        targets.prefetch(out.ends[std::min(e + 16, end - 1)]);
        const int32_t q = out.ends[e];
        if ((directions == Directions::Upward && q < p) || (directions == Directions::Downward && q > p))
          continue;
        targets.append(q, text += start);
        if (style.weights) appendWeight(e, text += cells.separator);
        if (!style.suffix.empty()) text += style.suffix;
        text += '\n';
      }
    }
  });
}

std::string edgeHeader(char separator, bool weights) {
  return std::string("source") + separator + "target" + (weights ? separator + std::string("weight") : "");
}

std::vector<int32_t> isolatedPoints(const Topology& graph) {
  std::vector<bool> reached(graph.points);
  for (const int32_t end : graph.out.ends) reached[end] = true;
  std::vector<int32_t> isolated;
  for (int32_t p = 0; p < graph.points; ++p) {
    if (!reached[p] && graph.out.offsets[p] == graph.out.offsets[p + 1]) isolated.push_back(p);
  }
  return isolated;
}

bool hasNumbersAsIds(const Topology& graph) {
  for (int32_t p = 0; p < graph.points; ++p) {
    if (!plainInteger(idOf(graph.ids.get(), p))) return false;
  }
  return true;
}

void writeEdgeList(Destination& to, const Topology& graph) {
  LineStyle style;
  style.cells = CellWriter::forExtension(to.extension(), graph.ids.get());
  style.cells.quotes = true;
  style.directions = Directions::Upward;
  style.weights = isWeighted(graph);
  const char separator = style.cells.separator;
  const bool typeColumn = graph.undirected && style.cells.forSpreadsheet() && graph.edges() > 0;
  if (typeColumn) style.suffix = separator + std::string("Undirected");
  // Under a header, no first edge between names can be taken for one.
  if (style.cells.forSpreadsheet() || graph.edges() == 0 || !hasNumbersAsIds(graph)) {
    to.write(edgeHeader(separator, style.weights) + (typeColumn ? separator + std::string("type\n") : "\n"));
  }
  if (graph.undirected && !typeColumn) to.write(std::string(undirectedMark) + "\n");
  writeLines(to, graph, style);
  std::string text;
  for (const int32_t p : isolatedPoints(graph)) {
    text.append(pointMark) += separator;
    style.cells.point(p, text);
    text += '\n';
  }
  to.write(text);
}

/// GAP's text formats have no comments, so they hold edges and nothing else.
void writeGapText(Destination& to, const Topology& graph) {
  if (!hasNumbersAsIds(graph))
    to.fail("ids in a " + to.extension() + " file must be numbers; write .txt or .csv");
  LineStyle style;
  style.cells.ids = graph.ids.get();
  style.weights = to.extension() == ".wel";
  writeLines(to, graph, style);
}

void writeMatrixMarket(Destination& to, const Topology& graph) {
  const bool rectangular = graph.leftPoints > 0 && graph.leftPoints * int64_t{2} != graph.points &&
                           graph.out.offsets[graph.leftPoints] == graph.edges() &&
                           std::all_of(graph.out.ends.begin(), graph.out.ends.end(),
                                       [&](int32_t end) { return end >= graph.leftPoints; });
  const int32_t rows = rectangular ? graph.leftPoints : graph.points;
  const int32_t firstColumn = rectangular ? rows : 0;
  const auto rowIds = consecutiveIds(1, graph.points);
  const auto columnIds = consecutiveIds(1 - firstColumn, graph.points);
  const char* numbers = isReal(graph.weightType) ? "real" : "integer";
  to.write(std::string("%%MatrixMarket matrix coordinate ") + (isWeighted(graph) ? numbers : "pattern") +
           (graph.undirected ? " symmetric\n" : " general\n") + std::to_string(rows) + " " +
           std::to_string(graph.points - firstColumn) + " " + std::to_string(countEdgesOnce(graph)) + "\n");
  writeLines(to, graph, {{rowIds.get()}, Directions::Downward, isWeighted(graph), "", "", columnIds.get()});
}

void writeDimacs(Destination& to, const Topology& graph) {
  const auto ids = consecutiveIds(1, graph.points);
  const bool colouring = to.extension() == ".col";
  if (colouring && !graph.undirected) to.fail("a .col file holds only undirected graphs; write .gr instead");
  to.write((colouring ? "p edge " : "p sp ") + std::to_string(graph.points) + " " +
           std::to_string(colouring ? countEdgesOnce(graph) : graph.edges()) + "\n");
  writeLines(to, graph,
             {{ids.get()},
              colouring ? Directions::Upward : Directions::Both,
              !colouring || isWeighted(graph),
              colouring ? "e " : "a ",
              "",
              nullptr});
}

void writeMetis(Destination& to, const Topology& graph) {
  const Adjacency& out = graph.out;
  const int64_t edges = countEdgesOnce(graph);
  if (!graph.undirected || 2 * edges != graph.edges()) {
    to.fail(
        "a METIS file holds only undirected graphs without loops; read the graph with --undirected --simple");
  }
  to.write(std::to_string(graph.points) + " " + std::to_string(edges) + (isWeighted(graph) ? " 1\n" : "\n"));
  const WeightView weights(out.weights, sizeOf(graph.weightType));
  to.writeItems(graph.points, [&](int64_t begin, int64_t end, std::string& text) {
    for (int64_t p = begin; p < end; ++p) {
      for (int64_t e = out.offsets[p]; e < out.offsets[p + 1]; ++e) {
        if (e > out.offsets[p]) text += ' ';
        appendNumber(out.ends[e] + 1, text);
        if (isWeighted(graph)) CellWriter::number(graph.weightType, weights[e], text += ' ');
      }
      text += '\n';
    }
  });
}

void writeGapHalf(Destination& to, const Adjacency& half, ScalarType weightType) {
  to.write(bytesOf(half.offsets.data(), half.offsets.size()));
  if (to.extension() == ".sg") {
    to.write(bytesOf(half.ends.data(), half.ends.size()));
    return;
  }
  const WeightView weights(half.weights, sizeOf(weightType));
  const auto weightOf = [&](int64_t e) {
    if (weights.size == 0) return 1;
    const double weight = withType(
        weightType, [&](auto zero) { return static_cast<double>(loadAs<decltype(zero)>(weights[e])); });
    if (!(weight >= INT32_MIN && weight <= INT32_MAX) || static_cast<int32_t>(weight) != weight) {
      std::string text;
      CellWriter().value(weightType, weights[e], text);
      to.fail("the weights of a .wsg file are 32-bit integers, and one here is " + text +
              "; write .mtx instead");
    }
    return static_cast<int32_t>(weight);
  };
  to.writeItems(static_cast<int64_t>(half.ends.size()), [&](int64_t begin, int64_t end, std::string& bytes) {
    for (int64_t e = begin; e < end; ++e) {
      const std::array<int32_t, 2> edge{half.ends[e], weightOf(e)};
      bytes += bytesOf(edge.data(), edge.size());
    }
  });
}

void writeGap(Destination& to, const Topology& graph) {
  const char directed = graph.undirected ? 0 : 1;
  const std::array<int64_t, 2> sizes{graph.edges(), graph.points};
  to.write({&directed, 1});
  to.write(bytesOf(sizes.data(), sizes.size()));
  writeGapHalf(to, graph.out, graph.weightType);
  if (!graph.undirected) writeGapHalf(to, transposed(graph), graph.weightType);
}

using GraphWriter = void (*)(Destination&, const Topology&);

GraphWriter writerFor(const std::string& extension) {
  if (extension == ".mtx" || extension == ".mm") return writeMatrixMarket;
  if (extension == ".gr" || extension == ".col") return writeDimacs;
  if (extension == ".sg" || extension == ".wsg") return writeGap;
  if (extension == ".el" || extension == ".wel") return writeGapText;
  if (extension == ".graph" || extension == ".metis") return writeMetis;
  if (extension == ".falg") return writeFalg;
  return writeEdgeList;
}

}  // namespace

bool isGraphFormat(const std::string& extension) { return writerFor(extension) != writeEdgeList; }

void writeEdgeTable(Destination& to, const Topology& graph) {
  const CellWriter cells = CellWriter::forExtension(to.extension(), graph.ids.get());
  if (cells.forSpreadsheet()) to.write(edgeHeader(cells.separator, true) + "\n");
  writeLines(to, graph, {cells, Directions::Upward, true, "", "", nullptr, true});
}

void writeGraph(Destination& to, const Topology& graph) {
  // Under these names the reader would expect something else.
  for (const char* extension : {".npy", ".adj", ".adjlist", ".v", ".properties"}) {
    if (to.extension() != extension) continue;
    to.fail("a graph cannot be written as " + to.extension() +
            "; write .falg, .txt, .csv, .mtx, .gr, .sg or .wsg");
  }
  writerFor(to.extension())(to, graph);
}

void writeGraph(const std::string& path, const Topology& graph) {
  Destination to(path);
  writeGraph(to, graph);
  to.commit();
}

}  // namespace fal::rt
