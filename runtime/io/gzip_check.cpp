#include "runtime/io/gzip_check.h"

#include <array>

#include "runtime/graph/weights.h"

namespace fal::rt {
namespace {

/// Entry [k][b] is the CRC-32 of byte b and k zeros, so that eight bytes take one step.
constexpr auto crcTables = [] {
  std::array<std::array<uint32_t, 256>, 8> tables{};
  for (uint32_t byte = 0; byte < 256; ++byte) {
    uint32_t crc = byte;
    for (auto& table : tables) {
      for (int bit = 0; bit < 8; ++bit) crc = (crc >> 1) ^ ((crc & 1) * 0xedb88320);
      table[byte] = crc;
    }
  }
  return tables;
}();

}  // namespace

void GzipCheck::addPacked(std::string_view bytes) {
  constexpr std::string_view magic = "\x1f\x8b\x08";
  const std::string text = seam_.append(bytes);
  for (size_t at = text.find(magic); at != std::string::npos; at = text.find(magic, at + 1)) {
    // The top bits of the flags are zero in a real header.
    if (at + magic.size() < text.size() && static_cast<uint8_t>(text[at + magic.size()]) < 32) ++headers_;
  }
  if (text.size() > magic.size()) seam_.erase(0, text.size() - magic.size());
}

void GzipCheck::addUnpacked(std::string_view bytes) {
  length_ += static_cast<uint32_t>(bytes.size());
  uint32_t crc = crc_;
  for (; bytes.size() >= 8; bytes.remove_prefix(8)) {
    const uint64_t word = loadAs<uint64_t>(bytes.data()) ^ crc;
    crc = 0;
    for (size_t k = 0; k < 8; ++k) crc ^= crcTables[7 - k][(word >> (8 * k)) & 255];
  }
  for (const char byte : bytes) crc = (crc >> 8) ^ crcTables[0][(crc ^ static_cast<uint8_t>(byte)) & 255];
  crc_ = crc;
}

bool GzipCheck::matches(std::string_view trailer) const {
  const auto crc = loadAs<uint32_t>(trailer.data());
  const auto length = loadAs<uint32_t>(trailer.data() + 4);
  if (length == length_) return crc == ~crc_;
  const bool padded = crc == 0 && length == 0;
  return headers_ > 1 || padded;
}

}  // namespace fal::rt
