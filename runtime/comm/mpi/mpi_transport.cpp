// The transport of ranks that mpirun or srun has started.
#define OMPI_SKIP_MPICXX
#define MPICH_SKIP_MPICXX
#include <mpi.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "runtime/base/error.h"
#include "runtime/comm/transport.h"

namespace fal::rt {
namespace {

constexpr int failureTag = 30002;

/// Every call is one that does not block, so that rank 0 hears of another's failure wherever it waits. It
/// then prints the message and ends the job.
class MpiTransport final : public Transport {
 public:
  MpiTransport() {
    // Without this, Open MPI adds a page of its own to our one message.
    setenv("OMPI_MCA_orte_execute_quiet", "1", 0);
    // OpenCL drivers and OpenMP start threads, but only this one calls MPI.
    int provided = 0;
    MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
    if (provided < MPI_THREAD_FUNNELED) throw Error("this MPI cannot be used in a program that has threads");
    MPI_Comm_rank(world_, &rank_);
    MPI_Comm_size(world_, &size_);
    MPI_Comm host = MPI_COMM_NULL;
    MPI_Comm_split_type(world_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &host);
    MPI_Comm_rank(host, &hostRank_);
    MPI_Comm_size(host, &hostSize_);
    MPI_Comm_free(&host);
    if (rank_ == 0)
      MPI_Irecv(failure_.data(), failure_.size() - 1, MPI_CHAR, MPI_ANY_SOURCE, failureTag, world_, &alarm_);
  }

  int rank() const override { return rank_; }
  int size() const override { return size_; }
  int hostRank() const override { return hostRank_; }
  int hostSize() const override { return hostSize_; }
  void limitMessages(size_t bytes) override { largest_ = std::min(largest_, bytes); }

  Request startSend(int to, int tag, const void* data, size_t bytes) override {
    return inPieces(bytes, [&](size_t first, int count, MPI_Request* request) {
      MPI_Isend(static_cast<const char*>(data) + first, count, MPI_BYTE, to, tag, world_, request);
    });
  }

  Request startReceive(int from, int tag, void* data, size_t bytes) override {
    return inPieces(bytes, [&](size_t first, int count, MPI_Request* request) {
      MPI_Irecv(static_cast<char*>(data) + first, count, MPI_BYTE, from, tag, world_, request);
    });
  }

  void wait(Request request) override {
    for (MPI_Request piece : pending_.at(request)) await(piece);
    pending_.erase(request);
  }

  void poll() override {
    int arrived = 0;
    MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, world_, &arrived, MPI_STATUS_IGNORE);
  }

  void broadcast(void* data, size_t bytes, int root) override {
    wait(inPieces(bytes, [&](size_t first, int count, MPI_Request* request) {
      MPI_Ibcast(static_cast<char*>(data) + first, count, MPI_BYTE, root, world_, request);
    }));
  }

  void allGather(const void* own, void* all, size_t bytes) override {
    if (bytes * size_ > largest_) return Transport::allGather(own, all, bytes);
    const auto count = static_cast<int>(bytes);
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallgather(own, count, MPI_BYTE, all, count, MPI_BYTE, world_, &request);
    await(request);
  }

  void sum(std::vector<int64_t>& counts) override {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Iallreduce(MPI_IN_PLACE, counts.data(), static_cast<int>(counts.size()), MPI_INT64_T, MPI_SUM, world_,
                   &request);
    await(request);
  }

  void finish() override {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(world_, &request);
    await(request);
    if (alarm_ != MPI_REQUEST_NULL) {
      MPI_Cancel(&alarm_);
      MPI_Wait(&alarm_, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
  }

  void handOverFailure(const std::string& message) override {
    if (rank_ == 0) return;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(message.data(), static_cast<int>(std::min(message.size(), failure_.size() - 1)), MPI_CHAR, 0,
              failureTag, world_, &request);
    // Rank 0 may be far from its next wait. Then it is better to speak here than to seem to hang.
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
    while (std::chrono::steady_clock::now() < deadline) {
      poll();
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }

  void endAll(int status) override {
    if (size_ > 1) MPI_Abort(world_, status);
    finish();
  }

 private:
  /// MPI counts in `int`.
  template <class Start>
  Request inPieces(size_t bytes, Start start) {
    nextRequest_ = (nextRequest_ + 1) % (1 << 30);
    std::vector<MPI_Request>& pieces = pending_[nextRequest_];
    for (size_t first = 0; first < bytes || pieces.empty(); first += largest_)
      start(first, static_cast<int>(std::min(largest_, bytes - first)), &pieces.emplace_back());
    return nextRequest_;
  }

  void await(MPI_Request request) {
    std::array<MPI_Request, 2> either = {request, alarm_};
    int done = 0;
    MPI_Waitany(either.size(), either.data(), &done, MPI_STATUS_IGNORE);
    alarm_ = either[1];
    if (done == 1) throw Error(failure_.data());
  }

  MPI_Comm world_ = MPI_COMM_WORLD;
  int rank_ = 0;
  int size_ = 1;
  int hostRank_ = 0;
  int hostSize_ = 1;
  size_t largest_ = size_t{1} << 30U;
  std::map<Request, std::vector<MPI_Request>> pending_;
  Request nextRequest_ = 0;
  std::array<char, 16384> failure_{};
  MPI_Request alarm_ = MPI_REQUEST_NULL;
};

}  // namespace

std::unique_ptr<Transport> connectRanks() { return std::make_unique<MpiTransport>(); }

}  // namespace fal::rt
