#include "runtime/comm/transport.h"

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <stdexcept>

namespace fal::rt {
namespace {

constexpr int collectiveTag = 30001;

class SingleProcess final : public Transport {
 public:
  int rank() const override { return 0; }
  int size() const override { return 1; }
  Request startSend(int /*to*/, int /*tag*/, const void* /*data*/, size_t /*bytes*/) override { refuse(); }
  Request startReceive(int /*from*/, int /*tag*/, void* /*data*/, size_t /*bytes*/) override { refuse(); }
  void wait(Request /*request*/) override { refuse(); }

 private:
  [[noreturn]] static void refuse() { throw std::logic_error("a message in a run with one rank"); }
};

void waitForAll(Transport& transport, const std::vector<Transport::Request>& requests) {
  for (const Transport::Request request : requests) transport.wait(request);
}

}  // namespace

std::unique_ptr<Transport> singleProcess() { return std::make_unique<SingleProcess>(); }

void Transport::broadcast(void* data, size_t bytes, int root) {
  if (rank() != root) return wait(startReceive(root, collectiveTag, data, bytes));
  std::vector<Request> requests;
  for (int other = 0; other < size(); ++other)
    if (other != root) requests.push_back(startSend(other, collectiveTag, data, bytes));
  waitForAll(*this, requests);
}

void Transport::allGather(const void* own, void* all, size_t bytes) {
  char* parts = static_cast<char*>(all);
  std::copy_n(static_cast<const char*>(own), bytes, parts + rank() * bytes);
  for (int root = 0; root < size(); ++root) broadcast(parts + root * bytes, bytes, root);
}

void Transport::sum(std::vector<int64_t>& counts) {
  std::vector<int64_t> all(counts.size() * size());
  allGather(counts.data(), all.data(), counts.size() * sizeof(int64_t));
  std::fill(counts.begin(), counts.end(), 0);
  for (size_t i = 0; i < all.size(); ++i) counts[i % counts.size()] += all[i];
}

std::map<int, Message> Transport::exchange(std::map<int, Message> outgoing, const std::vector<int>& sources) {
  std::map<int, Message> incoming;
  if (auto own = outgoing.extract(rank())) incoming.insert(std::move(own));
  std::map<int, uint64_t> sentSizes;
  std::vector<Request> transfers;
  for (const auto& [to, message] : outgoing) {
    transfers.push_back(startSend(to, collectiveTag, &(sentSizes[to] = message.size()), sizeof(uint64_t)));
    if (message.size() > 0) transfers.push_back(startSend(to, collectiveTag, message.data(), message.size()));
  }
  for (const int from : sources) {
    if (from == rank()) continue;
    uint64_t bytes = 0;
    wait(startReceive(from, collectiveTag, &bytes, sizeof bytes));
    const Message& message = incoming[from] = Message(bytes);
    if (bytes > 0) transfers.push_back(startReceive(from, collectiveTag, message.data(), bytes));
  }
  waitForAll(*this, transfers);
  return incoming;
}

std::vector<Message> Transport::allToAll(std::vector<Message> outgoing) {
  std::map<int, Message> byRank;
  std::vector<int> everyone(size());
  std::iota(everyone.begin(), everyone.end(), 0);
  for (const int to : everyone) byRank[to] = std::move(outgoing[to]);
  for (auto& [from, message] : exchange(std::move(byRank), everyone)) outgoing[from] = std::move(message);
  return outgoing;
}

std::vector<Message> Transport::allGather(const Message& own) {
  std::vector<Message> all;
  for (const size_t bytes : gathered(own.size())) all.emplace_back(bytes);
  std::copy_n(own.data(), own.size(), all[rank()].data());
  for (int root = 0; root < size(); ++root) broadcast(all[root].data(), all[root].size(), root);
  return all;
}

void Transport::broadcast(std::string& text, int root) {
  size_t bytes = text.size();
  broadcast(&bytes, sizeof bytes, root);
  text.resize(bytes);
  broadcast(text.data(), bytes, root);
}

}  // namespace fal::rt
