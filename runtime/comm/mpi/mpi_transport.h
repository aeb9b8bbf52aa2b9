// What all transports over MPI share.
#pragma once

#include <mpi.h>

#include "runtime/comm/transport.h"

namespace fal::rt {

/// Every call is one that does not block, so that a rank can hear of another's failure wherever it waits.
class MpiTransport : public Transport {
 public:
  int rank() const override { return rank_; }
  int size() const override { return size_; }
  int hostRank() const override { return hostRank_; }
  int hostSize() const override { return hostSize_; }
  void limitMessages(size_t bytes) override;

  Request startSend(int to, int tag, const void* data, size_t bytes) override;
  Request startReceive(int from, int tag, void* data, size_t bytes) override;
  void wait(Request request) override;
  bool isDone(Request request) override;
  void poll() override;
  void broadcast(void* data, size_t bytes, int root) override;
  void allGather(const void* own, void* all, size_t bytes) override;
  void sum(std::vector<int64_t>& counts) override;

 protected:
  explicit MpiTransport(MPI_Comm ranks);

  /// Throws Error if another rank has failed.
  virtual void await(MPI_Request request) = 0;

  MPI_Comm ranks_;

 private:
  template <class Start>
  Request inPieces(size_t bytes, Start start);

  int rank_ = 0;
  int size_ = 1;
  int hostRank_ = 0;
  int hostSize_ = 1;
  size_t largest_ = size_t{1} << 30U;
  std::map<Request, std::vector<MPI_Request>> pending_;
  Request nextRequest_ = 0;
};

}  // namespace fal::rt
