// Gathers the edges that the rows of any text format give, and makes the graph of them.
#pragma once

#include <array>
#include <functional>
#include <mutex>
#include <vector>

#include "runtime/graph/topology.h"
#include "runtime/ids/numbering.h"
#include "runtime/io/text/text_file.h"
#include "runtime/io/text/weight_parser.h"

namespace fal::rt {

/// The ids in one column of a chunk.
class IdBuffer {
 public:
  explicit IdBuffer(NameTable& table) : table_(&table) {}

  void add(uint32_t number) { values_.push_back(number); }
  void add(const Field& id) {
    if (id.isNumber && !coded_) {
      values_.push_back(id.number);
    } else if (coded_ && !id.text.empty() && names_.size() < NameTable::batchSize) {
      names_.emplace_back(id.text.data(), id.text.size());
    } else {
      addName(id.text);
    }
  }
  size_t size() const { return values_.size() + names_.size(); }
  /// Empties the buffer.
  IdColumn take();

 private:
  void addName(std::string_view name);
  void encodeNames();

  NameTable* table_;
  /// Numbers, or from the first name on codes.
  std::vector<uint32_t> values_;
  bool coded_ = false;
  /// The ids after those, which wait to be coded together.
  std::vector<std::string_view> names_;
};

/// Takes the edges of one chunk: ids as fields, or numbers where the format fixes the points.
class EdgeSink {
 public:
  EdgeSink(ScalarType weightType, NameTable& sourceNames, NameTable& targetNames);

  template <class Id>
  void edge(const Id& source, const Id& target) {
    sources_.add(source);
    targets_.add(target);
  }
  /// The weight of the last edge, which is not parsed if the program uses none. Without this call it is 1.
  void weight(std::string_view text, DecimalMark mark = DecimalMark::Point) {
    if (weightSize_ > 0) parseWeight(text, weightType_, mark, lastWeight());
  }
  void negateLastWeight();
  /// A point that is there even if no edge names it.
  void point(const Field& id) { points_.add(id); }

 private:
  friend class EdgeCollector;
  void* lastWeight();

  ScalarType weightType_;
  size_t weightSize_;
  uint64_t one_ = 0;
  IdBuffer sources_;
  IdBuffer targets_;
  IdBuffer points_;
  /// One weight in each word, up to the last that was given.
  std::vector<uint64_t> weights_;
};

/// What each side of a bipartite graph is called; empty for any other graph.
struct Sides {
  std::string left;
  std::string right;
};

class EdgeCollector {
 public:
  /// The ranks of `team` collect, number and build together.
  EdgeCollector(Team& team, ScalarType weightType, Sides sides = {});

  /// Reads the rest of `file`. `parse` is called for each chunk, and goes through its rows.
  void collect(TextFile& file, Dialect dialect, const std::function<void(Tokenizer&, EdgeSink&)>& parse);
  /// The same by way of `TextFile::forEachCountedChunk`.
  int64_t collectCounted(TextFile& file, const std::function<int64_t(std::string_view)>& count,
                         const std::function<void(Tokenizer&, EdgeSink&, int64_t)>& parse);
  /// Of all ranks.
  int64_t edges() const { return edges_; }
  /// Visits this rank's edges in the file's order, if all ids are small numbers; says whether they are.
  bool forEachEdge(const std::function<void(uint32_t, uint32_t)>& visit) const;

  /// The points are the ids that occur.
  void numberSeenPoints(const Input& input);
  /// The edges hold indices already, each from 0 on its own side, and the ids count from `firstId`.
  void declarePoints(int64_t firstId, int32_t points, int32_t rightPoints = 0);
  /// After numbering: a point that was not given to `EdgeSink::point`, or -1.
  int32_t firstUnlistedPoint() const;

  /// `mirrored` makes an undirected graph of edges that are each listed once. If none was given a weight, the
  /// graph has no weights.
  Topology build(bool mirrored);

 private:
  struct Block {
    IdColumn sources;
    IdColumn targets;
    IdColumn points;
    Memory weights;
  };

  void addBlock(size_t index, const std::function<void(EdgeSink&)>& fill);
  Block takeBlock(EdgeSink& sink);
  void countEdges();
  void dealPoints(bool bothEnds);
  void setPoints(const Numbering& left, const Numbering& right);
  bool bipartite() const { return !sides_.left.empty(); }

  Team& team_;
  Sides sides_;
  std::array<NameTable, 2> names_;
  std::mutex mutex_;
  std::vector<Block> blocks_;
  /// Sinks are used again, so that their buffers grow only once.
  std::vector<EdgeSink> idleSinks_;
  int64_t edges_ = 0;
  Topology graph_;
};

}  // namespace fal::rt
