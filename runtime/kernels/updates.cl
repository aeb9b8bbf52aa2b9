// Updates that are never lost. Each is plain if `exclusive` says that no other worker writes the place.

// fal_exchange_T stores `value` if the place holds `expected`, and gives what it held.
#define FAL_EXCHANGE(type, bits, compare_exchange)                                                           \
  FAL_INLINE type fal_exchange_##type(fal_bool exclusive, __global type* place, type expected, type value) { \
    return FAL_EITHER(                                                                                       \
        exclusive, (*place = value, expected),                                                               \
        as_##type(compare_exchange((__global bits*)place, as_##bits(expected), as_##bits(value))));          \
  }                                                                                                          \
  FAL_INLINE fal_bool fal_identical_##type(type a, type b) { return as_##bits(a) == as_##bits(b); }

#ifdef __ENDIAN_LITTLE__
#define FAL_BYTE_PLACE(offset) (offset)
#else
#define FAL_BYTE_PLACE(offset) (3 - (offset))
#endif

#if !FAL_SCHEDULE_FPGA
// OpenCL has no atomics on bytes, so this exchanges the word around one.
FAL_INLINE uchar fal_byte_cmpxchg(__global uchar* place, uchar expected, uchar value) {
  const uint offset = (size_t)place & 3;
  __global uint* word = (__global uint*)(place - offset);
  const uint shift = 8 * FAL_BYTE_PLACE(offset);
  for (uint old = *word;;) {
    if ((uchar)(old >> shift) != expected) return old >> shift;
    const uint seen = atomic_cmpxchg(word, old, (old & ~(255u << shift)) | (uint)value << shift);
    if (seen == old) return expected;
    old = seen;
  }
}
#endif

#if FAL_HAS_LONG_ATOMICS
#define FAL_LONG_CMPXCHG atom_cmpxchg
#else
// The driver sees to it that no two workers meet here.
#define FAL_LONG_CMPXCHG(place, expected, value) (*(place) = (value), (expected))
#endif

#define as_fal_bool as_uchar
#define as_fal_char as_char
FAL_EXCHANGE(fal_bool, uchar, fal_byte_cmpxchg)
FAL_EXCHANGE(fal_char, uchar, fal_byte_cmpxchg)
FAL_EXCHANGE(uchar, uchar, fal_byte_cmpxchg)
FAL_EXCHANGE(int, uint, atomic_cmpxchg)
FAL_EXCHANGE(uint, uint, atomic_cmpxchg)
FAL_EXCHANGE(float, uint, atomic_cmpxchg)
FAL_EXCHANGE(long, ulong, FAL_LONG_CMPXCHG)
FAL_EXCHANGE(ulong, ulong, FAL_LONG_CMPXCHG)
#if FAL_HAS_DOUBLE
FAL_EXCHANGE(double, ulong, FAL_LONG_CMPXCHG)
#endif

// A worker's part of a floating sum. Letting the compiler reorder it lets it vectorise the loop.
#define FAL_ACCUMULATE(type) \
  FAL_INLINE type fal_accumulate_##type(type sum, type value) { FAL_ANY_ORDER return sum + value; }
FAL_ACCUMULATE(float)
#if FAL_HAS_DOUBLE
FAL_ACCUMULATE(double)
#endif

// Replaces `old`, the value at `address`, by `next` if it is `wanted`; both are expressions of `old`. It goes
// round again if another worker came between, and sets `done` if it stored.
#define FAL_UPDATE(type, exclusive, address, old, wanted, next, done)             \
  do {                                                                            \
    __global type* const fal_place = (address);                                   \
    for (old = *fal_place; wanted;) {                                             \
      const type fal_seen = fal_exchange_##type(exclusive, fal_place, old, next); \
      if ((done = fal_identical_##type(fal_seen, old))) break;                    \
      old = fal_seen;                                                             \
    }                                                                             \
  } while (0)
