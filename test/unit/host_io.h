// What the tests of reading, transforming and writing graphs share.
#pragma once

#include <catch2/catch.hpp>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

#include "runtime/base/error.h"
#include "runtime/graph/transform.h"
#include "runtime/io/read/read_graph.h"
#include "runtime/io/text/cell_writer.h"

namespace fal::rt::test {

/// A temporary folder.
class Folder {
 public:
  Folder() : path_((std::filesystem::temp_directory_path() / "falc-io-XXXXXX").string()) {
    if (mkdtemp(path_.data()) == nullptr) throw Error("cannot make " + path_);
  }
  ~Folder() {
    std::error_code ignored;
    std::filesystem::remove_all(path_, ignored);
  }
  Folder(const Folder&) = delete;
  Folder& operator=(const Folder&) = delete;

  std::string operator/(const std::string& name) const { return path_ + "/" + name; }
  std::string write(const std::string& name, const std::string& bytes) const {
    std::ofstream(*this / name, std::ios::binary) << bytes;
    return *this / name;
  }
  std::string read(const std::string& name) const {
    std::ostringstream bytes;
    bytes << std::ifstream(*this / name, std::ios::binary).rdbuf();
    return bytes.str();
  }
  long files() const { return std::distance(std::filesystem::directory_iterator(path_), {}); }

 private:
  std::string path_;
};

inline ReadOptions weighted(ScalarType type = ScalarType::Double, const std::string& format = "",
                            const std::string& columns = "") {
  ReadOptions options;
  options.weightType = type;
  options.format = format;
  options.columns = columns;
  return options;
}

/// Such as `3: 1>2:0.5 2>3:1`: the number of points, then the edges. An undirected one is `1-2`, once.
inline std::string describe(const Topology& graph) {
  const CellWriter cells{graph.ids.get()};
  std::string text = std::to_string(graph.points) + ":";
  for (int64_t e = 0; e < graph.edges(); ++e) {
    const int32_t source = sourceOf(graph.out, e);
    if (graph.undirected && graph.out.ends[e] < source) continue;
    cells.point(source, text += ' ');
    cells.point(graph.out.ends[e], text += graph.undirected ? '-' : '>');
    if (graph.weightType == ScalarType::None) continue;
    const char* weights = static_cast<const char*>(graph.out.weights.data());
    cells.value(graph.weightType, weights + e * sizeOf(graph.weightType), text += ':');
  }
  return text;
}

inline Topology graphOf(const std::string& text, const ReadOptions& options = {}) {
  return readGraph(Folder().write("g.txt", text), options);
}

/// The description of the graph in a file, or the error.
inline std::string outcomeOf(const std::string& path, const ReadOptions& options = {}) {
  try {
    return describe(readGraph(path, options));
  } catch (const Error& error) {
    return error.what();
  }
}

inline std::string outcome(const std::string& bytes, const ReadOptions& options = {},
                           const std::string& name = "g.txt") {
  return outcomeOf(Folder().write(name, bytes), options);
}

}  // namespace fal::rt::test
