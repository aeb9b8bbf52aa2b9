#include "runtime/comm/mpi/mpi_transport.h"

#include <algorithm>

namespace fal::rt {

MpiTransport::MpiTransport(MPI_Comm ranks) : ranks_(ranks) {
  MPI_Comm_rank(ranks_, &rank_);
  MPI_Comm_size(ranks_, &size_);
  MPI_Comm host = MPI_COMM_NULL;
  MPI_Comm_split_type(ranks_, MPI_COMM_TYPE_SHARED, rank_, MPI_INFO_NULL, &host);
  MPI_Comm_rank(host, &hostRank_);
  MPI_Comm_size(host, &hostSize_);
  MPI_Comm_free(&host);
}

/// MPI counts in `int`.
template <class Start>
Transport::Request MpiTransport::inPieces(size_t bytes, Start start) {
  nextRequest_ = (nextRequest_ + 1) % (1 << 30);
  std::vector<MPI_Request>& pieces = pending_[nextRequest_];
  for (size_t first = 0; first < bytes || pieces.empty(); first += largest_)
    start(first, static_cast<int>(std::min(largest_, bytes - first)), &pieces.emplace_back());
  return nextRequest_;
}

void MpiTransport::limitMessages(size_t bytes) { largest_ = std::min(largest_, bytes); }

Transport::Request MpiTransport::startSend(int to, int tag, const void* data, size_t bytes) {
  return inPieces(bytes, [&](size_t first, int count, MPI_Request* request) {
    MPI_Isend(static_cast<const char*>(data) + first, count, MPI_BYTE, to, tag, ranks_, request);
  });
}

Transport::Request MpiTransport::startReceive(int from, int tag, void* data, size_t bytes) {
  return inPieces(bytes, [&](size_t first, int count, MPI_Request* request) {
    MPI_Irecv(static_cast<char*>(data) + first, count, MPI_BYTE, from, tag, ranks_, request);
  });
}

void MpiTransport::wait(Request request) {
  for (MPI_Request piece : pending_.at(request)) await(piece);
  pending_.erase(request);
}

bool MpiTransport::isDone(Request request) {
  const std::vector<MPI_Request>& pieces = pending_.at(request);
  return std::all_of(pieces.begin(), pieces.end(), [](MPI_Request piece) {
    int done = 0;
    MPI_Request_get_status(piece, &done, MPI_STATUS_IGNORE);
    return done != 0;
  });
}

void MpiTransport::poll() {
  int arrived = 0;
  MPI_Iprobe(MPI_ANY_SOURCE, MPI_ANY_TAG, ranks_, &arrived, MPI_STATUS_IGNORE);
}

void MpiTransport::broadcast(void* data, size_t bytes, int root) {
  MpiTransport::wait(inPieces(bytes, [&](size_t first, int count, MPI_Request* request) {
    MPI_Ibcast(static_cast<char*>(data) + first, count, MPI_BYTE, root, ranks_, request);
  }));
}

void MpiTransport::allGather(const void* own, void* all, size_t bytes) {
  if (bytes * size_ > largest_) return Transport::allGather(own, all, bytes);
  const auto count = static_cast<int>(bytes);
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallgather(own, count, MPI_BYTE, all, count, MPI_BYTE, ranks_, &request);
  await(request);
}

void MpiTransport::sum(std::vector<int64_t>& counts) {
  MPI_Request request = MPI_REQUEST_NULL;
  MPI_Iallreduce(MPI_IN_PLACE, counts.data(), static_cast<int>(counts.size()), MPI_INT64_T, MPI_SUM, ranks_,
                 &request);
  await(request);
}

}  // namespace fal::rt
