#include "runtime/io/read_graph.h"

#include <array>

#include "runtime/base/error.h"
#include "runtime/graph/numerals.h"
#include "runtime/graph/transform.h"
#include "runtime/io/formats.h"
#include "runtime/io/weight_conversion.h"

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
    const std::string name(names.substr(0, names.find(' ')));
    if ((" " + std::string(names) + " ").find(" " + wanted + " ") != std::string::npos)
      return std::string(name);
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

GraphFile readAsItIs(Input& input, const ReadOptions& options) {
  const std::string name = input.name();
  const std::string& format = options.format;
  const bool open = format.empty();
  if (format == "falg" || (open && isFalg(input))) return {readFalg(input, options), "falg"};
  if (format == "sg" || (open && isGap(input))) return {readGap(input, options), "sg"};
  if (startsWith(format, "galois") || (open && isGalois(input)))
    return {readGalois(input, options), open ? "galois" : format};
  if (open && (endsWith(name, ".sg") || endsWith(name, ".wsg")) &&
      input.peek(32).find('\0') != std::string::npos) {
    return {readGap(input, options), "sg"};
  }
  if (open && endsWith(name, ".col.b"))
    input.fail("this is a DIMACS bit matrix, which is not read; use the .col file");
  if (format == "graphalytics" ||
      (open && (endsWith(name, ".v") || endsWith(name, ".e") || endsWith(name, ".properties")))) {
    if (auto graph = readGraphalytics(input, options)) return {std::move(*graph), "graphalytics"};
  }
  TextFile file(input);
  const TextReader reader = chooseTextReader(file, options);
  if (reader.format == nullptr) return readEdgeList(file, options);
  if (!options.columns.empty()) {
    input.fail(
        "--columns is for edge lists and CSV, and this file's format fixes its columns; give --format edges "
        "to read it as a list");
  }
  return {reader.read(file, options), reader.format};
}

}  // namespace

GraphFile readGraphFile(const std::string& path, const ReadOptions& options, bool keepType) {
  ReadOptions settled = options;
  settled.format = formatNamed(options.format);
  Input input(path);
  if (keepType && isFalg(input)) settled.weightType = falgWeightType(input);
  GraphFile file = readAsItIs(input, settled);
  Topology& graph = file.graph;
  if (options.undirected && !graph.undirected) graph = madeUndirected(std::move(graph));
  if (options.simple && !graph.simple) graph = madeSimple(graph);
  if (options.ratings) graph.ids = withoutKinds(graph.ids);
  return file;
}

Topology readGraph(const std::string& path, const ReadOptions& options) {
  Topology graph = readGraphFile(path, options).graph;
  if (graph.weightType == ScalarType::None) convertWeights(graph, options.weightType);
  return graph;
}

}  // namespace fal::rt
