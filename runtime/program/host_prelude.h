// The host's side of the code that it shares with kernels: see kernels/prelude.cl.
#pragma once

#include <climits>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <string>

#include "runtime/driver/failure.h"
#include "runtime/kernels/layout.h"

// NOLINTBEGIN: these names are the kernels'
#define FAL_HAS_DOUBLE 1
#define FAL_PARTITIONED 0
#define FAL_CHANGING 1
#define FAL_RARELY(condition) __builtin_expect(condition, 0)

using fal_string = std::string;
using fal_file = FILE*;

/// The program's table of sites.
using fal_where = const fal::rt::Site*;

[[noreturn]] inline void fal_fail(fal_where sites, int site, long a, long b) {
  const int64_t operands[] = {a, b};
  fal::rt::failAt(sites[site], operands);
}

inline long fal_bits_double(double x) {
  long bits = 0;
  std::memcpy(&bits, &x, sizeof bits);
  return bits;
}
inline long fal_bits_float(float x) { return fal_bits_double(x); }
inline long fal_high_product(long a, long b) { return static_cast<long>(static_cast<__int128>(a) * b >> 64); }

inline int fal_exchange_int(bool /*exclusive*/, int* place, int expected, int value) {
  *place = value;
  return expected;
}
// NOLINTEND

#include "runtime/kernels/arithmetic.h"
#include "runtime/kernels/graph.h"
#include "runtime/kernels/set.h"
