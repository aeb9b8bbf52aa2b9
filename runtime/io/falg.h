// The layout of a .falg file: a graph's arrays as the runtime holds them, each on pages of its own.
#pragma once

#include <array>
#include <cstdint>

#include "runtime/base/checksum.h"
#include "runtime/base/scalar_type.h"

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "the binary formats are little-endian");

namespace fal::rt::falg {

/// A transfer that changes line ends or drops the top bit spoils it.
constexpr std::array<char, 8> magic{'\x89', 'F', 'A', 'L', 'G', '\r', '\n', '\0'};
constexpr uint32_t version = 1;
constexpr uint64_t pageBytes = 4096;
/// Each block of a section has a checksum, so that a rank can check its own rows alone.
constexpr uint64_t blockBytes = uint64_t{1} << 18;

/// A file names the type of its weights by its place here.
constexpr std::array<ScalarType, 10> weightTypes{
    ScalarType::None, ScalarType::Bool, ScalarType::Char,  ScalarType::UChar, ScalarType::Int,
    ScalarType::UInt, ScalarType::Long, ScalarType::ULong, ScalarType::Float, ScalarType::Double};

enum Flag : uint32_t { Undirected = 1, Simple = 2 };
enum Section { Offsets, Ends, Weights, PointIds, Checksums };

struct Header {
  std::array<char, 8> magic = falg::magic;
  uint32_t version = falg::version;
  uint32_t flags = 0;
  uint64_t points = 0;
  uint64_t leftPoints = 0;
  uint64_t edges = 0;
  uint64_t idBytes = 0;
  uint32_t weightType = 0;
  uint32_t checksum = 0;

  uint32_t rightChecksum() const;
  uint64_t bytesIn(Section section) const;
  uint64_t startOf(Section section) const;
  /// The place among the checksums of a section's first.
  uint64_t firstBlockOf(Section section) const;
};

static_assert(sizeof(Header) == 56);

}  // namespace fal::rt::falg
