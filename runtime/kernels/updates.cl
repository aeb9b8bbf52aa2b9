// Updates that are never lost. Each is plain if `exclusive` says that no other worker writes the place.

// fal_exchange_T stores `value` if the place holds `expected`, and gives what it held.
#define FAL_EXCHANGE(type, bits, compare_exchange)                                                           \
  FAL_INLINE type fal_exchange_##type(fal_bool exclusive, __global type* place, type expected, type value) { \
    if (exclusive) {                                                                                         \
      *place = value;                                                                                        \
      return expected;                                                                                       \
    }                                                                                                        \
    return as_##type(compare_exchange((__global bits*)place, as_##bits(expected), as_##bits(value)));        \
  }                                                                                                          \
  FAL_INLINE fal_bool fal_identical_##type(type a, type b) { return as_##bits(a) == as_##bits(b); }

// OpenCL has no atomics on bytes, so these exchange the word around one.
#define FAL_BYTE_EXCHANGE(type)                                                                              \
  FAL_INLINE type fal_exchange_##type(fal_bool exclusive, __global type* place, type expected, type value) { \
    if (exclusive) {                                                                                         \
      *place = value;                                                                                        \
      return expected;                                                                                       \
    }                                                                                                        \
    const uint offset = (size_t)place & 3;                                                                   \
    __global uint* word = (__global uint*)(place - offset);                                                  \
    const uint shift = 8 * FAL_BYTE_PLACE(offset);                                                           \
    for (uint old = *word;;) {                                                                               \
      if ((type)(old >> shift) != expected) return (type)(old >> shift);                                     \
      const uint seen = atomic_cmpxchg(word, old, (old & ~(255u << shift)) | (uint)(uchar)value << shift);   \
      if (seen == old) return expected;                                                                      \
      old = seen;                                                                                            \
    }                                                                                                        \
  }                                                                                                          \
  FAL_INLINE fal_bool fal_identical_##type(type a, type b) { return a == b; }

#ifdef __ENDIAN_LITTLE__
#define FAL_BYTE_PLACE(offset) (offset)
#else
#define FAL_BYTE_PLACE(offset) (3 - (offset))
#endif

FAL_BYTE_EXCHANGE(fal_bool)
FAL_BYTE_EXCHANGE(fal_char)
FAL_BYTE_EXCHANGE(uchar)
FAL_EXCHANGE(int, uint, atomic_cmpxchg)
FAL_EXCHANGE(uint, uint, atomic_cmpxchg)
FAL_EXCHANGE(float, uint, atomic_cmpxchg)
#ifdef cl_khr_int64_base_atomics
FAL_EXCHANGE(long, ulong, atom_cmpxchg)
FAL_EXCHANGE(ulong, ulong, atom_cmpxchg)
#if FAL_HAS_DOUBLE
FAL_EXCHANGE(double, ulong, atom_cmpxchg)
#endif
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
