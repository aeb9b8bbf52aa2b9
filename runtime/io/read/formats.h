// The reader of each format, and what they share.
#pragma once

#include <optional>

#include "runtime/io/read/read_graph.h"
#include "runtime/io/text/text_file.h"

namespace fal::rt {

// Each `is...` goes by content, and leaves the input unread. The graph of a file without weights has none.

bool isFalg(Input& input);
ScalarType falgWeightType(Input& input);
Topology readFalg(Input& input, const ReadOptions& options, Team& team);
bool isGap(Input& input);
Topology readGap(Input& input, const ReadOptions& options);
bool isGalois(Input& input);
Topology readGalois(Input& input, const ReadOptions& options);

bool isMatrixMarket(const TextFile& file);
Topology readMatrixMarket(TextFile& file, const ReadOptions& options);
bool isDimacs(const TextFile& file);
Topology readDimacs(TextFile& file, const ReadOptions& options);
bool isKonect(const TextFile& file);
Topology readKonect(TextFile& file, const ReadOptions& options);
bool isFalcon(const TextFile& file);
Topology readFalcon(TextFile& file, const ReadOptions& options);
bool isMetis(const TextFile& file);
Topology readMetis(TextFile& file, const ReadOptions& options);

/// Edge lists, CSV, TSV and ratings.
GraphFile readEdgeList(TextFile& file, const ReadOptions& options);
Topology readAdjacencyList(TextFile& file, const ReadOptions& options);
/// Given any one of the three files. Gives nothing for an .e file that stands alone: that is an edge list.
std::optional<Topology> readGraphalytics(Input& input, const ReadOptions& options);

enum class Symmetry { General, Symmetric, Skew };

/// The first line of a Matrix Market file.
struct Banner {
  bool present = false;
  bool array = false;
  bool pattern = false;
  Symmetry symmetry = Symmetry::General;
};

Banner readBanner(const TextFile& file);
/// For `TextFile::forEachCountedChunk`.
int64_t countArrayValues(std::string_view text);

/// Why a graph that a header declares cannot be held, or nothing if it can.
std::optional<std::string> refusalOfSize(uint64_t points);

/// What binary formats check, and say if it fails.
bool offsetsRiseTo(const HostArray<int64_t>& offsets, uint64_t edges);
constexpr const char* fallingOffsets = "its offsets do not rise from 0 to the number of edges";
std::string strayEdge(uint64_t target, uint64_t points);

/// The counts on a header line.
class SizeLine {
 public:
  SizeLine(const TextFile& file, const Tokenizer& row);

  /// These fail with the file and the line if the field is missing or makes no sense.
  int64_t count(size_t field) const;
  int32_t points(size_t field) const;
  /// Fails unless `found` is the count in `field`.
  void expect(size_t field, int64_t found, const std::string& things, const std::string& advice = "") const;
  [[noreturn]] void fail(const std::string& cause) const { file_.fail(line_, cause); }

 private:
  const TextFile& file_;
  int64_t line_;
  std::vector<std::string> fields_;
};

/// The ids that a header declares.
struct IdRange {
  uint32_t first = 0;
  int32_t count = 0;

  /// Throws Error for an id that is not among them.
  uint32_t indexOf(const Field& id) const {
    return id.isNumber && id.number >= first && id.number - first < static_cast<uint32_t>(count)
               ? id.number - first
               : indexOfUnusual(id.text);
  }
  uint32_t indexOfUnusual(std::string_view id) const;
};

/// Throws Error unless the row has from `least` to `most` fields. `shape` is what the format wants.
void expectFields(const Tokenizer& row, size_t least, size_t most, const char* shape);

}  // namespace fal::rt
