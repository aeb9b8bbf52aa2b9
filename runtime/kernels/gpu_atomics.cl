// Updates that a GPU does in one instruction. With thousands of lanes at one place, a loop of exchanges would
// take quadratic time.

#define FAL_NATIVE(operation, type)                                                   \
  FAL_INLINE type fal_atomic_##operation##_##type(__global type* place, type value) { \
    return atomic_##operation(place, value);                                          \
  }
#define FAL_NATIVE_WORD(type) \
  FAL_NATIVE(add, type)       \
  FAL_NATIVE(min, type)       \
  FAL_NATIVE(max, type)       \
  FAL_NATIVE(or, type)        \
  FAL_NATIVE(and, type)       \
  FAL_NATIVE(xor, type)
FAL_NATIVE_WORD(int)
FAL_NATIVE_WORD(uint)

#define FAL_ADD_BY_EXCHANGE(type)                                           \
  FAL_INLINE type fal_atomic_add_##type(__global type* place, type value) { \
    type old;                                                               \
    fal_bool done;                                                          \
    FAL_UPDATE(type, false, place, old, true, old + value, done);           \
    return old;                                                             \
  }

#if FAL_HAS_LONG_ATOMICS
FAL_INLINE long fal_atomic_add_long(__global long* place, long value) { return atom_add(place, value); }
FAL_INLINE ulong fal_atomic_add_ulong(__global ulong* place, ulong value) { return atom_add(place, value); }
#else
FAL_ADD_BY_EXCHANGE(long)
FAL_ADD_BY_EXCHANGE(ulong)
#endif

// OpenCL 1.2 has no name for NVIDIA's floating additions. That of floats flushes subnormal values to zero.
#if FAL_NVIDIA >= 60
FAL_INLINE float fal_atomic_add_float(__global float* place, float value) {
  float old;
  __asm__ volatile("atom.global.add.f32 %0, [%1], %2;" : "=f"(old) : "l"(place), "f"(value) : "memory");
  return old;
}
#else
FAL_ADD_BY_EXCHANGE(float)
#endif

#if FAL_HAS_DOUBLE && FAL_NVIDIA >= 60
FAL_INLINE double fal_atomic_add_double(__global double* place, double value) {
  double old;
  __asm__ volatile("atom.global.add.f64 %0, [%1], %2;" : "=d"(old) : "l"(place), "d"(value) : "memory");
  return old;
}
#elif FAL_HAS_DOUBLE
FAL_ADD_BY_EXCHANGE(double)
#endif

// FAL_UPDATE, where `next` is `operation` on `old` and `value`. It is still evaluated, for its check: a sum
// that wrapped stops the program before anybody sees it.
#define FAL_UPDATE_BY(operation, value, type, exclusive, address, old, wanted, next, done) \
  do {                                                                                     \
    __global type* const fal_place = (address);                                            \
    old = *fal_place;                                                                      \
    if (!(wanted)) break;                                                                  \
    if (!(exclusive)) old = fal_atomic_##operation##_##type(fal_place, value);             \
    if (!(done = (wanted))) break;                                                         \
    const type fal_next = (next);                                                          \
    if (exclusive) *fal_place = fal_next;                                                  \
  } while (0)
