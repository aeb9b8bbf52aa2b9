// Files that hold a part for each point: gpmetis's, and those of the cache.
#pragma once

#include <cstdint>
#include <string>

#include "runtime/base/memory.h"

namespace fal::rt {

/// Reads one number on each line, in the order of the points. A file with another number of parts is dealt
/// out to the partitions in runs; 0 partitions leave its parts as they are. Throws Error with the line.
HostArray<int32_t> readPartFile(const std::string& path, int32_t points, int partitions);
void writePartFile(const std::string& path, const HostArray<int32_t>& parts);

/// Gives whether the cache has sound parts under this key.
bool readCachedParts(uint64_t key, int partitions, const HostArray<int32_t>& parts);
/// A cache that cannot be written only costs time, so it is no error.
void cacheParts(uint64_t key, const HostArray<int32_t>& parts);

}  // namespace fal::rt
