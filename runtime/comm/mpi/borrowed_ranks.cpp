// The transport of a library, on ranks that belong to its caller.
#include <falc/ranks.h>

#include <algorithm>
#include <array>
#include <optional>
#include <utility>

#include "runtime/base/error.h"
#include "runtime/comm/mpi/mpi_transport.h"
#include "runtime/library/embedding.h"

namespace fal::rt {
namespace {

MPI_Comm duplicateOf(MPI_Comm ranks) {
  MPI_Comm copy = MPI_COMM_NULL;
  MPI_Comm_dup(ranks, &copy);
  // A transport does not look at what MPI's functions return.
  MPI_Comm_set_errhandler(copy, MPI_ERRORS_ARE_FATAL);
  return copy;
}

/// The process outlives a failure, so each call of the library ends with a meeting at which all ranks learn
/// how it went. If all failed alike, they can go on. Otherwise they are out of step for good, and transfers
/// are left half done; so MPI only ever sees copies of the data, which are then never freed.
class BorrowedRanks final : public MpiTransport {
 public:
  explicit BorrowedRanks(MPI_Comm ranks) : MpiTransport(duplicateOf(ranks)), meetings_(duplicateOf(ranks)) {}
  BorrowedRanks(const BorrowedRanks&) = delete;
  BorrowedRanks& operator=(const BorrowedRanks&) = delete;

  ~BorrowedRanks() override {
    int finalised = 0;
    MPI_Finalized(&finalised);
    if (finalised != 0) return;
    MPI_Comm_free(&meetings_);
    if (outOfStep_) {
      [[maybe_unused]] const auto* abandoned = copies_.release();
    } else {
      MPI_Comm_free(&ranks_);
    }
  }

  Request startSend(int to, int tag, const void* data, size_t bytes) override {
    Message copy = copyOf(data, bytes);
    const Request request = MpiTransport::startSend(to, tag, copy.data(), bytes);
    (*copies_)[request] = {std::move(copy), nullptr, 0};
    return request;
  }

  Request startReceive(int from, int tag, void* data, size_t bytes) override {
    requireStep();
    Message copy(bytes);
    const Request request = MpiTransport::startReceive(from, tag, copy.data(), bytes);
    (*copies_)[request] = {std::move(copy), data, bytes};
    return request;
  }

  void wait(Request request) override {
    MpiTransport::wait(request);
    deliver(request);
  }

  void broadcast(void* data, size_t bytes, int root) override {
    MpiTransport::broadcast(stage(forBroadcast, data, bytes), bytes, root);
    deliver(forBroadcast);
  }

  void allGather(const void* own, void* all, size_t bytes) override {
    const char* sent = stage(forOwnPart, const_cast<void*>(own), bytes);
    MpiTransport::allGather(sent, stage(forAllParts, all, bytes * size()), bytes);
    copies_->erase(forOwnPart);
    deliver(forAllParts);
  }

  // NOLINTNEXTLINE(bugprone-parent-virtual-call): that one is made of `allGather`, and so works on copies
  void sum(std::vector<int64_t>& counts) override { Transport::sum(counts); }

  void finish() override {
    requireStep();
    if (const std::optional<std::string> failure = meet(Outcome::Succeeded, "")) throw Error(*failure);
  }

  void handOverFailure(const std::string& message) override {
    if (outOfStep_) return;
    std::vector<MPI_Request> alarms;
    for (int other = 0; other < size(); ++other)
      MPI_Isend(nullptr, 0, MPI_BYTE, other, 0, meetings_, &alarms.emplace_back());
    meet(Outcome::Failed, message);
    MPI_Waitall(static_cast<int>(alarms.size()), alarms.data(), MPI_STATUSES_IGNORE);
  }

 private:
  enum class Outcome : uint64_t { Succeeded, Failed, Interrupted };
  /// Requests are never negative.
  static constexpr Request forBroadcast = -1;
  static constexpr Request forOwnPart = -2;
  static constexpr Request forAllParts = -3;

  struct Copy {
    Message bytes;
    /// Where they go when they have arrived.
    void* home;
    size_t count;
  };

  void requireStep() const {
    if (outOfStep_) throw Error("an earlier call failed on only some of the ranks; make a new runtime");
  }

  Message copyOf(const void* data, size_t bytes) const {
    requireStep();
    Message copy;
    copy.put(static_cast<const char*>(data), bytes);
    return copy;
  }

  char* stage(Request slot, void* data, size_t bytes) {
    return ((*copies_)[slot] = {copyOf(data, bytes), data, bytes}).bytes.data();
  }

  void deliver(Request request) {
    const auto entry = copies_->extract(request);
    const Copy& copy = entry.mapped();
    std::copy_n(copy.bytes.data(), copy.count, static_cast<char*>(copy.home));
  }

  void await(MPI_Request request) override {
    // A rank that is only a little behind is about to meet the same failure by itself.
    constexpr double patienceSeconds = 2;
    for (std::optional<double> deadline; !deadline || MPI_Wtime() < *deadline;) {
      int done = 0;
      MPI_Test(&request, &done, MPI_STATUS_IGNORE);
      if (done != 0) return;
      int alarmed = 0;
      MPI_Iprobe(MPI_ANY_SOURCE, 0, meetings_, &alarmed, MPI_STATUS_IGNORE);
      if (alarmed != 0 && !deadline) deadline = MPI_Wtime() + patienceSeconds;
    }
    throw Error(meet(Outcome::Interrupted, "").value_or("another rank failed"));
  }

  /// Gives the message of the first rank that failed, if one did.
  std::optional<std::string> meet(Outcome outcome, std::string message) {
    using Report = std::array<uint64_t, 3>;
    const Report own = {static_cast<uint64_t>(outcome), std::hash<std::string>()(message), copies_->size()};
    std::vector<Report> reports(size());
    MPI_Allgather(own.data(), sizeof own, MPI_BYTE, reports.data(), sizeof own, MPI_BYTE, meetings_);
    int first = -1;
    for (int other = size() - 1; other >= 0; --other) {
      outOfStep_ |= reports[other] != own || reports[other][2] != 0;
      if (reports[other][0] != static_cast<uint64_t>(Outcome::Failed)) continue;
      MPI_Recv(nullptr, 0, MPI_BYTE, other, 0, meetings_, MPI_STATUS_IGNORE);
      first = other;
    }
    if (first < 0) return std::nullopt;
    auto length = static_cast<int>(message.size());
    MPI_Bcast(&length, 1, MPI_INT, first, meetings_);
    message.resize(length);
    MPI_Bcast(message.data(), length, MPI_CHAR, first, meetings_);
    return message;
  }

  MPI_Comm meetings_;
  std::unique_ptr<std::map<Request, Copy>> copies_ = std::make_unique<std::map<Request, Copy>>();
  bool outOfStep_ = false;
};

}  // namespace
}  // namespace fal::rt

falc::Runtime falc::runtimeOn(MPI_Comm ranks, const Options& options) {
  int initialised = 0;
  int finalised = 0;
  MPI_Initialized(&initialised);
  MPI_Finalized(&finalised);
  if (initialised == 0 || finalised != 0)
    throw Error("falc::runtimeOn must come between MPI_Init_thread and MPI_Finalize");
  if (ranks == MPI_COMM_NULL) throw Error("falc::runtimeOn was given MPI_COMM_NULL");
  using namespace fal::rt;
  return Inside::runtime(std::make_shared<Embedding>(options, std::make_unique<BorrowedRanks>(ranks)));
}
