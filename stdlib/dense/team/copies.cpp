#include "stdlib/dense/team/copies.h"

#include <cstring>

#include "stdlib/dense/team/away.h"

namespace fal::rt::dense {
namespace {

class Copies final : public Away {
 public:
  Copies(Team& team, Dense& dense, Access access, std::vector<Cuts> cuts)
      : access_(access), cuts_(std::move(cuts)), valueBytes_(sizeOf(dense.type())) {
    char* const host = reinterpret_cast<char*>(dense.host());
    const size_t head = sizeof(fal_dense) + dense.members().size() * sizeof(fal_member);
    for (const int member : team.own()) {
      Engine& engine = team.engineOf(member);
      if (engine.device().memory().inPlace()) {
        arrays_[member] = std::make_shared<DeviceArray>(engine.device(), dense.onHost());
        continue;
      }
      // Memory of its own, since a device that is full writes all of an array back.
      const cl::Buffer& buffer = engine.hold(arrays_[member] = engine.zeros(dense.usedBytes()));
      const auto upload = [&](size_t first, size_t bytes) {
        engine.queue().enqueueWriteBuffer(buffer, CL_TRUE, first, bytes, host + first);
      };
      const bool all = access == Access::ReadAll || access == Access::ReadAllChangeOwn;
      upload(0, all ? dense.usedBytes() : head);
      if (!all) forOwnRuns(member, upload);
    }
  }

  bool serves(Access access, const std::vector<Cuts>& cuts) const {
    return access == access_ && cuts == cuts_ && access != Access::ReadAllChangeOwn;
  }
  const std::shared_ptr<DeviceArray>& of(int member) const { return arrays_.at(member); }

  void bring(Dense& dense, bool /*everywhere*/) override {
    if (access_ == Access::ReadAll || access_ == Access::ReadOwn) return;
    char* const host = reinterpret_cast<char*>(dense.here());
    for (const auto& entry : arrays_) {
      DeviceArray& array = *entry.second;
      if (array.data() == host) continue;
      forOwnRuns(entry.first, [&](size_t first, size_t bytes) {
        std::memcpy(host + first, array.read(first, bytes) + first, bytes);
      });
    }
  }

 private:
  template <class Action>
  void forOwnRuns(int member, Action action) const {
    for (const Cuts& cuts : cuts_)
      if (const long count = cuts[member + 1] - cuts[member]; count > 0)
        action(sizeof(fal_dense) + cuts[member] * valueBytes_, count * valueBytes_);
  }

  Access access_;
  std::vector<Cuts> cuts_;
  size_t valueBytes_;
  std::map<int, std::shared_ptr<DeviceArray>> arrays_;
};

}  // namespace

std::vector<cl::Buffer> copiesOf(Team& team, Dense& dense, Access access, const std::vector<Cuts>& cuts) {
  std::vector<cl::Buffer> buffers(team.size());
  if (team.own().size() == 1) {
    buffers[team.own().front()] = team.engine().hold(dense);
    return buffers;
  }
  const auto* kept = dynamic_cast<const Copies*>(dense.away());
  if (kept == nullptr || !kept->serves(access, cuts)) {
    auto made = std::make_unique<Copies>(team, dense, access, cuts);
    kept = made.get();
    dense.setAway(std::move(made));
  }
  for (const int member : team.own()) buffers[member] = team.engineOf(member).hold(kept->of(member));
  return buffers;
}

}  // namespace fal::rt::dense
