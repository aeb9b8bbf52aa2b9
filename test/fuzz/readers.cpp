// Any file must give an Error or a sound graph. The first line of the input is the file's extension.
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "runtime/base/error.h"
#include "runtime/io/read/read_graph.h"

namespace {

using namespace fal::rt;

/// Ratings write their ids without the side, which a search for one needs.
bool isSound(const Topology& graph, bool ratings) {
  const Adjacency& out = graph.out;
  if (out.offsets.size() != graph.points + size_t{1} || out.offsets[0] != 0 ||
      out.offsets[graph.points] != graph.edges() || !std::is_sorted(out.offsets.begin(), out.offsets.end()) ||
      out.weights.size() != graph.edges() * sizeOf(graph.weightType))
    return false;
  for (int32_t p = 0; p < graph.points; ++p)
    if (!std::is_sorted(&out.ends[out.offsets[p]], &out.ends[out.offsets[p + 1]]) ||
        (p < 100 && !ratings && graph.ids->find(idOf(graph.ids.get(), p)) < 0))
      return false;
  return std::all_of(out.ends.begin(), out.ends.end(),
                     [&](int32_t end) { return end >= 0 && end < graph.points; });
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): libFuzzer's name
extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  const std::string_view input(data, size);
  const std::string_view extension = input.substr(0, input.find('\n'));
  const auto isPlain = [](unsigned char c) { return std::isalnum(c) != 0 || c == '.'; };
  if (extension.size() == size || extension.size() > 16 ||
      !std::all_of(extension.begin(), extension.end(), isPlain))
    return 0;
  const auto path = std::filesystem::temp_directory_path() /
                    ("falc-fuzz-" + std::to_string(getpid()) + "." + std::string(extension));
  std::ofstream(path, std::ios::binary) << input.substr(extension.size() + 1);

  constexpr ScalarType weights[] = {ScalarType::None, ScalarType::Int, ScalarType::Double};
  ReadOptions options;
  options.weightType = weights[size % 3];
  options.undirected = size / 3 % 4 == 1;
  options.simple = size / 12 % 4 == 1;
  options.ratings = size / 48 % 4 == 1;
  bool sound = true;
  try {
    sound = isSound(readGraph(path, options), options.ratings);
  } catch (const Error&) {
    // That is how bad input ends.
  }
  std::filesystem::remove(path);
  if (!sound) std::abort();
  return 0;
}
