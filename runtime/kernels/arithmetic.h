// Fal's checked arithmetic, for host and device. The includer defines fal_where and fal_fail; after a failed
// check on a device the result is harmless and never becomes visible.
#ifndef FAL_ARITHMETIC_H
#define FAL_ARITHMETIC_H
// NOLINTBEGIN

#define FAL_CHECK(holds, a, b) \
  if (FAL_RARELY(!(holds))) fal_fail(w, site, a, b)

#define FAL_INT_OPERATOR(name, operator)                                 \
  FAL_INLINE int fal_##name##_int(fal_where w, int a, int b, int site) { \
    const long exact = (long)a operator b;                               \
    FAL_CHECK(exact == (int)exact, a, b);                                \
    return (int)exact;                                                   \
  }
FAL_INT_OPERATOR(add, +)
FAL_INT_OPERATOR(subtract, -)
FAL_INT_OPERATOR(multiply, *)

FAL_INLINE long fal_add_long(fal_where w, long a, long b, int site) {
  const long sum = (long)((ulong)a + (ulong)b);
  FAL_CHECK(((a ^ sum) & (b ^ sum)) >= 0, a, b);
  return sum;
}

FAL_INLINE long fal_subtract_long(fal_where w, long a, long b, int site) {
  const long difference = (long)((ulong)a - (ulong)b);
  FAL_CHECK(((a ^ b) & (a ^ difference)) >= 0, a, b);
  return difference;
}

FAL_INLINE long fal_multiply_long(fal_where w, long a, long b, int site) {
  const long product = (long)((ulong)a * (ulong)b);
  FAL_CHECK(fal_high_product(a, b) == product >> 63, a, b);
  return product;
}

#define FAL_MAGNITUDE(type, least)                                \
  FAL_INLINE type fal_abs_##type(fal_where w, type a, int site) { \
    FAL_CHECK(a != (least), a, 0);                                \
    return a < 0 && a != (least) ? -a : a;                        \
  }
FAL_MAGNITUDE(int, INT_MIN)
FAL_MAGNITUDE(long, LONG_MIN)

// `wraps` is the one division that overflows.
#define FAL_DIVISION(type, wraps)                                               \
  FAL_INLINE type fal_divide_##type(fal_where w, type a, type b, int site) {    \
    FAL_CHECK(b != 0 && !(wraps), a, b);                                        \
    return b == 0 || (wraps) ? 0 : a / b;                                       \
  }                                                                             \
  FAL_INLINE type fal_remainder_##type(fal_where w, type a, type b, int site) { \
    FAL_CHECK(b != 0, a, b);                                                    \
    return b == 0 || (wraps) ? 0 : a % b;                                       \
  }
FAL_DIVISION(int, b == -1 && a == INT_MIN)
FAL_DIVISION(long, b == -1 && a == LONG_MIN)
FAL_DIVISION(uint, false)
FAL_DIVISION(ulong, false)

// Gives `x` back if an integer type from `low` up to, but not including, `high` holds its whole part.
#define FAL_TRUNCATION(type)                                                             \
  FAL_INLINE type fal_whole_##type(fal_where w, type x, type low, type high, int site) { \
    const type whole = trunc(x);                                                         \
    FAL_CHECK(whole >= low && whole < high, fal_bits_##type(x), 0);                      \
    return whole >= low && whole < high ? whole : 0;                                     \
  }

// Every array has room for one element, so 0 is safe in place of a bad index.
FAL_INLINE long fal_index(fal_where w, long i, long count, int site) {
  FAL_CHECK((ulong)i < (ulong)count, i, count);
  return (ulong)i < (ulong)count ? i : 0;
}

#define FAL_EXTREMES(type)                                                 \
  FAL_INLINE type fal_min_##type(type a, type b) { return b < a ? b : a; } \
  FAL_INLINE type fal_max_##type(type a, type b) { return b > a ? b : a; }
FAL_EXTREMES(int)
FAL_EXTREMES(uint)
FAL_EXTREMES(long)
FAL_EXTREMES(ulong)

// SplitMix64 (Steele, Lea and Flood, 2014).
#define FAL_HASH_STEP 0x9e3779b97f4a7c15UL
FAL_INLINE ulong fal_hash(ulong x) {
  x += FAL_HASH_STEP;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9UL;
  x = (x ^ (x >> 27)) * 0x94d049bb133111ebUL;
  return x ^ (x >> 31);
}

FAL_EXTREMES(float)
FAL_TRUNCATION(float)

#if FAL_HAS_DOUBLE
FAL_EXTREMES(double)
FAL_TRUNCATION(double)

FAL_INLINE double fal_random(ulong seed, ulong i) {
  return (double)(fal_hash(fal_hash(seed) ^ i) >> 11) * 0x1p-53;
}
#endif

// NOLINTEND
#endif
