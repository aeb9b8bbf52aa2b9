// A point property while the partitions hold it, each by its slots.
#pragma once

#include "runtime/partition/distribution.h"
#include "runtime/partition/merging.h"
#include "runtime/partition/post.h"

namespace fal::rt {

class Spread {
 public:
  /// The pieces are zero at first.
  Spread(std::shared_ptr<Distribution> distribution, size_t rowBytes);

  const Distribution& distribution() const { return *distribution_; }
  DeviceArray& piece(int local) { return pieces_[local].values; }

  /// Fills the pieces, mirrors too, from an array in the order of the indices.
  void scatter(const char* all);
  /// The reverse, from the owners, to every rank. A collective.
  void gather(char* all);

  /// Whether the pieces hold what the host's array does not.
  bool changed() const { return changed_; }
  void markChanged() { changed_ = true; }
  /// Says that kernels will write the pieces.
  void willChange() { changed_ = stale_ = true; }
  /// Whether mirrors may differ from their owners.
  bool stale() const { return stale_; }
  void refreshed() { stale_ = false; }
  /// Notes what the mirrors hold, if that is not known and they are up to date.
  void watchMirrors();
  /// Says that mirrors were written behind the exchanges' back.
  void forgetMirrors();

  // From mirrors to owners. `touched`, if there is one, gets each partition's slots that changed.
  void beginStage(int local, const Merge& merge);
  /// Only `writer` ran the stage, unless that is -1.
  void sendMirrors(Post& post, int writer);
  void receiveMirrors(Post& post, const Merge& merge, std::vector<RowSet>* touched);
  // From owners to mirrors.
  void sendOwned(Post& post);
  void receiveOwned(Post& post, std::vector<RowSet>* touched);

 private:
  struct Piece {
    Piece(Device& device, size_t bytes) : values(device, bytes) {}

    DeviceArray values;
    /// The boundary as the mirrors have it, if that is known.
    Memory sent;
    /// For the mirrors of each link.
    std::vector<Draft> drafts;
  };

  char* read(int local, int32_t first, int32_t count) {
    return piece(local).read(first * rowBytes_, count * rowBytes_);
  }
  void wrote(int local, int32_t first, int32_t count) {
    piece(local).wrote(first * rowBytes_, count * rowBytes_);
  }

  std::shared_ptr<Distribution> distribution_;
  size_t rowBytes_;
  std::deque<Piece> pieces_;
  /// Every link of this rank's partitions, in the order of the other partition and then the own.
  std::vector<std::pair<const Link*, int>> bySender_;
  bool changed_ = false;
  bool stale_ = false;
};

}  // namespace fal::rt
