// The transport of a program whose ranks mpirun or srun has started.
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdlib>
#include <thread>

#include "runtime/base/error.h"
#include "runtime/comm/mpi/mpi_transport.h"

namespace fal::rt {
namespace {

constexpr int failureTag = 30002;

MPI_Comm initialised() {
  // Without this, Open MPI adds a page of its own to our one message.
  setenv("OMPI_MCA_orte_execute_quiet", "1", 0);
  // OpenCL drivers and OpenMP start threads, but only this one calls MPI.
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  if (provided < MPI_THREAD_FUNNELED) throw Error("this MPI cannot be used in a program that has threads");
  return MPI_COMM_WORLD;
}

/// Rank 0 hears of another's failure, prints the message and ends the job.
class World final : public MpiTransport {
 public:
  World() : MpiTransport(initialised()) {
    if (rank() == 0)
      MPI_Irecv(failure_.data(), failure_.size() - 1, MPI_CHAR, MPI_ANY_SOURCE, failureTag, ranks_, &alarm_);
  }

  void finish() override {
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Ibarrier(ranks_, &request);
    await(request);
    if (alarm_ != MPI_REQUEST_NULL) {
      MPI_Cancel(&alarm_);
      MPI_Wait(&alarm_, MPI_STATUS_IGNORE);
    }
    MPI_Finalize();
  }

  void handOverFailure(const std::string& message) override {
    if (rank() == 0) return;
    MPI_Request request = MPI_REQUEST_NULL;
    MPI_Isend(message.data(), static_cast<int>(std::min(message.size(), failure_.size() - 1)), MPI_CHAR, 0,
              failureTag, ranks_, &request);
    // Rank 0 may be far from its next wait. Then it is better to speak here than to seem to hang.
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(30);
    while (std::chrono::steady_clock::now() < deadline) {
      poll();
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  }

  void endAll(int status) override {
    if (size() > 1) MPI_Abort(ranks_, status);
    finish();
  }

 private:
  void await(MPI_Request request) override {
    std::array<MPI_Request, 2> either = {request, alarm_};
    int done = 0;
    MPI_Waitany(either.size(), either.data(), &done, MPI_STATUS_IGNORE);
    alarm_ = either[1];
    if (done == 1) throw Error(failure_.data());
  }

  std::array<char, 16384> failure_{};
  MPI_Request alarm_ = MPI_REQUEST_NULL;
};

}  // namespace

std::unique_ptr<Transport> connectRanks() { return std::make_unique<World>(); }

}  // namespace fal::rt
