// The working memory that the skeletons need for one partition of one region.
#pragma once

#include <map>
#include <memory>

#include "runtime/driver/launcher.h"
#include "runtime/storage/graph_view.h"

namespace fal::rt {

/// It is kept for the region's next run, unless this one is cut short and leaves it in no known state.
class Scratch {
 public:
  explicit Scratch(Device& device) : device_(device) {}

  /// Adds the arguments of a binding that is neither a graph nor a store. `view` is that of its graph, if it
  /// has one, and `room` is how many items a private collection must hold.
  void bind(size_t number, const Binding& binding, GraphView* view, int64_t room,
            std::vector<KernelArgument>& arguments);

 private:
  /// Zeroed when it is new, which it is when its size changes.
  DeviceArray* array(size_t number, size_t bytes);
  void bindTiles(size_t number, const Binding& binding, GraphView& view,
                 std::vector<KernelArgument>& arguments);
  void bindPrivateBags(size_t number, size_t itemBytes, int64_t room, std::vector<KernelArgument>& arguments);

  Device& device_;
  std::map<size_t, std::unique_ptr<DeviceArray>> arrays_;
};

}  // namespace fal::rt
