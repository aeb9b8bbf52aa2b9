#include "runtime/partition/part_files.h"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <fstream>

#include "runtime/base/error.h"
#include "runtime/base/text.h"
#include "runtime/base/user_folders.h"
#include "runtime/io/streams/destination.h"
#include "runtime/io/text/text_file.h"

namespace fal::rt {
namespace {

namespace fs = std::filesystem;

/// The parts follow as 32-bit numbers.
constexpr std::string_view cacheHead = "falc parts 1\n";

fs::path cachePath(uint64_t key) {
  const fs::path folder = cacheFolder();
  return folder.empty() ? folder : folder / "partitions" / fmt::format("{:016x}.parts", key);
}

}  // namespace

HostArray<int32_t> readPartFile(const std::string& path, int32_t points, int partitions) {
  Input input(path);
  HostArray<int32_t> parts(points);
  int32_t count = 0;
  TextFile(input).forEachChunk({}, TextFile::Order::Serial, [&](size_t, Tokenizer& rows) {
    while (rows.nextData("#%")) {
      const std::optional<int32_t> part = parseInteger<int32_t>(rows[0].text);
      if (rows.size() != 1 || !part || *part < 0)
        throw Error("a line of a part file is one number from 0 up, the part of the next point");
      if (count == points)
        throw Error(fmt::format("there are more lines than the graph's {} points", points));
      parts[count++] = *part;
    }
  });
  if (count < points)
    input.fail(fmt::format("there are parts for {} points, but the graph has {}", count, points));
  if (partitions == 0 || points == 0) return parts;

  // More parts than partitions go together in runs. Fewer are each cut into runs of points.
  const int64_t found = int64_t{*std::max_element(parts.begin(), parts.end())} + 1;
  std::vector<int64_t> sizes(std::min<int64_t>(found, partitions));
  std::vector<int64_t> seen(sizes.size());
  for (const int32_t part : parts) sizes[part % sizes.size()] += 1;
  for (int32_t& part : parts) {
    const int64_t first = int64_t{part} * partitions / found;
    const int64_t width = (int64_t{part} + 1) * partitions / found - first;
    part = static_cast<int32_t>(width > 1 ? first + seen[part]++ * width / sizes[part] : first);
  }
  return parts;
}

void writePartFile(const std::string& path, const HostArray<int32_t>& parts) {
  Destination file(path);
  file.writeItems(static_cast<int64_t>(parts.size()), [&](int64_t first, int64_t last, std::string& text) {
    for (int64_t p = first; p < last; ++p) {
      appendNumber(parts[p], text);
      text += '\n';
    }
  });
  file.commit();
}

bool readCachedParts(uint64_t key, int partitions, const HostArray<int32_t>& parts) {
  std::ifstream file(cachePath(key), std::ios::binary);
  std::string head(cacheHead.size(), '\0');
  file.read(head.data(), static_cast<std::streamsize>(head.size()));
  file.read(reinterpret_cast<char*>(parts.data()), static_cast<std::streamsize>(parts.memory().size()));
  return file && head == cacheHead && std::all_of(parts.begin(), parts.end(), [&](int32_t part) {
           return part >= 0 && part < partitions;
         });
}

void cacheParts(uint64_t key, const HostArray<int32_t>& parts) {
  const fs::path path = cachePath(key);
  std::error_code unwritable;
  fs::create_directories(path.parent_path(), unwritable);
  if (unwritable) return;
  try {
    Destination file(path);
    file.write(cacheHead);
    file.write({reinterpret_cast<const char*>(parts.data()), parts.memory().size()});
    file.commit();
  } catch (const Error&) {
    return;
  }
}

}  // namespace fal::rt
