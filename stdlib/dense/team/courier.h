// Moves parts of a matrix among the devices and hosts of a team, while the devices work. Broadcasting a
// panel, gathering one, exchanging rows and changing a tiling differ only in their places.
#pragma once

#include <optional>

#include "stdlib/dense/engine/transfers.h"
#include "stdlib/dense/team/team.h"
#include "stdlib/dense/team/tiling.h"

namespace fal::rt::dense {

/// Some rows and columns of a matrix, and who has or wants them. Only their own rank looks at the views.
struct Place {
  static constexpr int none = -1;
  static constexpr int everyRank = -1;

  static Place on(int member, Runs rows, Runs columns, View view) {
    return {member, none, std::move(rows), std::move(columns), std::move(view), {}};
  }
  static Place onHost(int rank, Runs rows, Runs columns, const HostView& view) {
    return {none, rank, std::move(rows), std::move(columns), {}, view};
  }
  bool isHost() const { return member == none; }

  int member;
  int rank;
  Runs rows, columns;
  View view;
  HostView host;
};

using Places = std::vector<Place>;

/// A view for each of this rank's members, and a null one for each other.
using Views = std::vector<View>;

/// All ranks make the same calls.
class Courier {
 public:
  using Delivery = long;

  explicit Courier(Team& team);
  ~Courier();
  Courier(const Courier&) = delete;
  Courier& operator=(const Courier&) = delete;

  /// Begins to give each target what the sources have of it, once their devices have done the work that is
  /// queued so far. What several targets want leaves its device once, and reaches each rank once. Work that
  /// is queued before `finish` must not write the sources or use the targets.
  Delivery start(const Places& sources, const Places& targets);
  /// Hosts have their values when this returns, and devices for the work that is queued next.
  void finish(Delivery delivery);
  void move(const Places& sources, const Places& targets) { finish(start(sources, targets)); }
  /// Waits for all messages and devices.
  void drain();

 private:
  struct Message {
    int rank, tag;
  };
  /// Values that pass through this rank's memory.
  struct Parcel {
    Delivery delivery = 0;
    Place place = {};
    Memory memory;
    size_t bytes = 0;
    /// Of the transfer that fills it, or else of the message that does.
    cl::Event filled;
    std::optional<Transport::Request> arrival;
    /// Those on this rank that have yet to get it.
    Places targets;
    std::vector<Message> unsent;
    std::vector<Transport::Request> sends;
    std::vector<cl::Event> uploads;
  };
  struct Open {
    /// For each GPU that takes part, the end of the work before `start`.
    std::map<int, cl::Event> begun;
    std::vector<cl::Event> downloads;
  };

  int rankOf(const Place& place) const;
  void dispatch(Delivery delivery, const Place& source, const Places& targets);
  Parcel& parcelFor(Delivery delivery, const Place& source, const Runs& rows, const Runs& columns);
  int nextTag(std::vector<int>& counts, int rank) const;
  cl::Event copy(Open& open, const Place& source, const Place& target);
  void note(Open& open, int member);
  bool send();
  template <class Done>
  void idleUntil(Done done);
  void await(const cl::Event& event);
  void await(Transport::Request request);
  void settle(Delivery before);

  Team& team_;
  Transport& transport_;
  Delivery deliveries_ = 0;
  std::map<Delivery, Open> open_;
  std::list<Parcel> parcels_;
  std::multimap<size_t, Memory> spares_;
  /// How many messages have gone to each rank, and come from it.
  std::vector<int> sent_, received_;
};

}  // namespace fal::rt::dense
