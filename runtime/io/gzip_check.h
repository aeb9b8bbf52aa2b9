// Checks a gzip file against its trailer, which libarchive reads but does not compare.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace fal::rt {

class GzipCheck {
 public:
  /// Give the bytes of the file in order, and likewise those that came out of it.
  void addPacked(std::string_view bytes);
  void addUnpacked(std::string_view bytes);
  /// `trailer` is the file's last eight bytes. A file of several members passes, because where each one's
  /// bytes begin is not known here.
  bool matches(std::string_view trailer) const;

 private:
  uint32_t crc_ = UINT32_MAX;
  uint32_t length_ = 0;
  int headers_ = 0;
  /// The end of the last block, in which a header may begin.
  std::string seam_;
};

}  // namespace fal::rt
