#include "runtime/io/falg.h"

#include "runtime/base/bytes.h"

namespace fal::rt::falg {

uint32_t Header::rightChecksum() const {
  return checksumOf(bytesOf(this).substr(0, offsetof(Header, checksum)));
}

uint64_t Header::bytesIn(Section section) const {
  switch (section) {
    case Offsets: return (points + 1) * sizeof(int64_t);
    case Ends: return edges * sizeof(int32_t);
    case Weights: return edges * sizeOf(weightTypes.at(weightType));
    case PointIds: return idBytes;
    case Checksums: break;
  }
  return firstBlockOf(Checksums) * sizeof(uint32_t);
}

uint64_t Header::startOf(Section section) const {
  uint64_t pages = 1;
  for (int before = 0; before < section; ++before) {
    pages += (bytesIn(static_cast<Section>(before)) + pageBytes - 1) / pageBytes;
  }
  return pages * pageBytes;
}

uint64_t Header::firstBlockOf(Section section) const {
  uint64_t blocks = 0;
  for (int before = 0; before < section; ++before) {
    blocks += (bytesIn(static_cast<Section>(before)) + blockBytes - 1) / blockBytes;
  }
  return blocks;
}

}  // namespace fal::rt::falg
