// Brings what each rank has observed to the first.
#pragma once

#include <nlohmann/json.hpp>

#include "runtime/comm/transport.h"

namespace fal::rt {

/// Users' names need not be UTF-8.
inline std::string jsonText(const nlohmann::json& json) {
  return json.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace);
}

/// A collective. Gives every rank's value on rank 0, and none on the others.
inline std::vector<nlohmann::json> jsonOfRanks(const nlohmann::json& own, Transport& transport) {
  std::map<int, Message> outgoing;
  outgoing[0].putText(jsonText(own));
  std::vector<int> sources;
  for (int rank = 0; transport.rank() == 0 && rank < transport.size(); ++rank) sources.push_back(rank);
  std::vector<nlohmann::json> all;
  for (auto& [rank, message] : transport.exchange(std::move(outgoing), sources))
    all.push_back(nlohmann::json::parse(message.takeText()));
  return all;
}

}  // namespace fal::rt
