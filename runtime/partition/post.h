// Messages between partitions.
#pragma once

#include <map>

#include "runtime/partition/partitions.h"

namespace fal::rt {

/// The messages of one exchange: one to and one from each neighbouring rank, whatever they carry. Both sides
/// go through the properties, the senders and then the receivers in the same order.
class Post {
 public:
  /// The bytes between partitions, and the messages between ranks.
  struct Traffic {
    int64_t bytes = 0;
    int64_t messages = 0;
  };

  explicit Post(const Deal& deal) : deal_(deal) {}

  Message& to(int partition) { return outgoing_[deal_.rankOf[partition]]; }
  /// Gives what this rank sent.
  Traffic deliver();
  Message& from(int partition) { return incoming_.at(deal_.rankOf[partition]); }

 private:
  const Deal& deal_;
  std::map<int, Message> outgoing_;
  std::map<int, Message> incoming_;
};

}  // namespace fal::rt
