#include "runtime/partition/post.h"

namespace fal::rt {

Post::Traffic Post::deliver() {
  // Links go both ways.
  std::vector<int> neighbours;
  Traffic traffic;
  for (const auto& [rank, message] : outgoing_) {
    neighbours.push_back(rank);
    traffic.bytes += static_cast<int64_t>(message.size());
    traffic.messages += rank != deal_.transport->rank() ? 1 : 0;
  }
  incoming_ = deal_.transport->exchange(std::move(outgoing_), neighbours);
  return traffic;
}

}  // namespace fal::rt
