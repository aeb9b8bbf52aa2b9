#include "runtime/io/read/read_graph.h"

#include <array>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/graph/transform.h"
#include "runtime/io/read/formats.h"
#include "runtime/io/read/weight_conversion.h"

namespace fal::rt {
namespace {

/// The main name of a format, for any that `--format` takes.
std::string formatNamed(const std::string& option) {
  static constexpr std::array<std::string_view, 15> formats{"edges el wel edgelist snap txt",
                                                            "csv",
                                                            "tsv",
                                                            "ratings",
                                                            "adjacency adj adjlist",
                                                            "graphalytics ldbc",
                                                            "mtx mm matrixmarket matrix-market",
                                                            "dimacs col",
                                                            "metis chaco graph",
                                                            "konect",
                                                            "falcon",
                                                            "sg wsg gap",
                                                            "galois",
                                                            "galois-float",
                                                            "falg"};
  const std::string wanted = lowerCase(option);
  if (wanted.empty() || wanted == "auto" || wanted == "gr") return "";
  std::string known;
  for (const std::string_view names : formats) {
    std::string name(names.substr(0, names.find(' ')));
    if ((" " + std::string(names) + " ").find(" " + wanted + " ") != std::string::npos) return name;
    known += (known.empty() ? "" : ", ") + name;
  }
  throw Error("unknown --format " + shown(option) + "; the formats are " + known);
}

/// Whether the first row could be the size of a matrix.
bool beginsWithThreeNumbers(const TextFile& file) {
  Tokenizer rows(file.head(), {});
  return rows.nextData("%#") && rows.size() == 3 && rows[0].isNumber && rows[1].isNumber && rows[2].isNumber;
}

/// A format of null stands for the tables, which `readEdgeList` tells apart.
struct TextReader {
  const char* format = nullptr;
  Topology (*read)(TextFile&, const ReadOptions&) = nullptr;
};

TextReader chooseTextReader(const TextFile& file, const ReadOptions& options) {
  const auto chosen = [&](const char* format, bool (*recognises)(const TextFile&)) {
    return options.format.empty() ? recognises(file) : options.format == format;
  };
  if (chosen("mtx", isMatrixMarket)) return {"mtx", readMatrixMarket};
  if (chosen("dimacs", isDimacs)) return {"dimacs", readDimacs};
  if (chosen("konect", isKonect)) return {"konect", readKonect};
  // The rest have no mark of their own, and whoever names columns has a table.
  if (options.format.empty() && !options.columns.empty()) return {};
  const auto hasAdjacencyName = [](const TextFile& text) {
    const std::string name = text.input().name();
    return endsWith(name, "-input") || endsWith(name, ".adj") || endsWith(name, ".adjlist");
  };
  const auto lacksBanner = [](const TextFile& text) {
    const std::string name = text.input().name();
    return (endsWith(name, ".mtx") || endsWith(name, ".mm")) && beginsWithThreeNumbers(text);
  };
  if (chosen("adjacency", hasAdjacencyName)) return {"adjacency", readAdjacencyList};
  if (chosen("mtx", lacksBanner)) return {"mtx", readMatrixMarket};
  if (options.format.empty() && options.ratings) return {};
  if (chosen("metis", isMetis)) return {"metis", readMetis};
  if (chosen("falcon", isFalcon)) return {"falcon", readFalcon};
  return {};
}

/// The formats that lie in binary arrays of another program's, or in several files.
std::optional<GraphFile> readUnshared(Input& input, const ReadOptions& options, const Team& team) {
  const std::string name = input.name();
  const std::string& format = options.format;
  const bool open = format.empty();
  const bool galois = startsWith(format, "galois") || (open && !isGap(input) && isGalois(input));
  const bool namedGap =
      (endsWith(name, ".sg") || endsWith(name, ".wsg")) && input.peek(32).find('\0') != std::string::npos;
  const bool gap = format == "sg" || (open && (isGap(input) || namedGap));
  const bool graphalytics =
      format == "graphalytics" ||
      (open && (endsWith(name, ".v") || endsWith(name, ".e") || endsWith(name, ".properties")));
  if (!galois && !gap && !graphalytics) return std::nullopt;
  team.requireAlone();
  if (galois) return GraphFile{readGalois(input, options), open ? "galois" : format};
  if (gap) return GraphFile{readGap(input, options), "sg"};
  auto graph = readGraphalytics(input, options);
  if (!graph) return std::nullopt;
  return GraphFile{std::move(*graph), "graphalytics"};
}

GraphFile readAsItIs(Input& input, const ReadOptions& options, Team& team) {
  const bool open = options.format.empty();
  if (options.format == "falg" || (open && isFalg(input))) return {readFalg(input, options, team), "falg"};
  if (auto file = readUnshared(input, options, team)) return std::move(*file);
  if (open && endsWith(input.name(), ".col.b"))
    input.fail("this is a DIMACS bit matrix, which is not read; use the .col file");
  TextFile file(input, &team);
  const TextReader reader = chooseTextReader(file, options);
  if (reader.format == nullptr) return readEdgeList(file, options);
  if (!options.columns.empty()) {
    input.fail(
        "--columns is for edge lists and CSV, and this file's format fixes its columns; give --format edges "
        "to read it as a list");
  }
  return {reader.read(file, options), reader.format};
}

GraphFile readFile(const std::string& path, const ReadOptions& options, bool keepType, Team& team) {
  team.expectsReverses = options.undirected;
  ReadOptions settled = options;
  settled.format = formatNamed(options.format);
  Input input(path);
  if (keepType && isFalg(input)) settled.weightType = falgWeightType(input);
  GraphFile file = readAsItIs(input, settled, team);
  Topology& graph = file.graph;
  if (options.undirected && !graph.undirected) graph = madeUndirected(std::move(graph), team);
  if (options.simple && !graph.simple) graph = madeSimple(graph);
  if (options.ratings) graph.ids = withoutKinds(graph.ids);
  return file;
}

}  // namespace

GraphFile readGraphFile(const std::string& path, const ReadOptions& options, bool keepType) {
  Team alone;
  return readFile(path, options, keepType, alone);
}

Topology readGraph(const std::string& path, const ReadOptions& options) {
  Team alone;
  return readGraph(path, options, alone);
}

Topology readGraph(const std::string& path, const ReadOptions& options, Team& team) {
  Topology graph = readFile(path, options, false, team).graph;
  if (graph.weightType == ScalarType::None) convertWeights(graph, options.weightType);
  return graph;
}

}  // namespace fal::rt
