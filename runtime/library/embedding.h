// A session that lives in somebody else's program, and leaves that program as it found it.
#pragma once

#include <falc/library.h>

#include "runtime/program/context.h"

namespace fal::rt {

class Embedding : public std::enable_shared_from_this<Embedding> {
 public:
  /// Opens the devices.
  Embedding(const falc::Options& options, std::unique_ptr<Transport> transport);
  ~Embedding();
  Embedding(const Embedding&) = delete;
  Embedding& operator=(const Embedding&) = delete;

  Session& session() { return *session_; }
  /// Runs `task` on all ranks. Whatever it throws on any of them becomes a falc::Error on all.
  void perform(const std::function<void()>& task);

 private:
  std::unique_ptr<Transport> transport_;
  int threads_;
  Program program_ = {{"falc", "", true, {}}, "", nullptr, nullptr, 0};
  std::unique_ptr<Session> session_;
};

/// The runtime's way into the public classes.
struct Inside {
  static falc::Runtime runtime(std::shared_ptr<Embedding> embedding) {
    return falc::Runtime(std::move(embedding));
  }
  static const std::shared_ptr<Embedding>& embeddingOf(const falc::Runtime& runtime) {
    return runtime.embedding_;
  }
  static const std::shared_ptr<Embedding>& embeddingOf(const falc::Graph& graph) { return graph.embedding_; }
  static const std::shared_ptr<GraphData>& dataOf(const falc::Graph& graph) { return graph.data_; }

  template <class Weight>
  static falc::WeightedGraph<Weight> graph(Embedding& embedding, const std::shared_ptr<GraphData>& data) {
    falc::Graph made;
    made.embedding_ = embedding.shared_from_this();
    made.data_ = data;
    return falc::WeightedGraph<Weight>(made);
  }
};

}  // namespace fal::rt
