// Many tridiagonal systems. A member of `bands` has three rows: below, on and above the diagonal.

typedef struct {
  __global const real* below;
  __global const real* diagonal;
  __global const real* above;
  __global real* x;
  int n;
} system;

INLINE system system_at(__global fal_dense* bands, __global fal_dense* x, long number) {
  const fal_member member = FAL_VALUES(fal_member, bands)[number];
  __global const real* first = FAL_VALUES(real, bands) + member.start;
  const system s = {first, first + member.columns, first + 2L * member.columns,
                    FAL_VALUES(real, x) + FAL_VALUES(fal_member, x)[number].start, member.columns};
  return s;
}

// Gaussian elimination with partial pivoting. Row i of U goes to `u[(3 * i + 0, 1, 2) * apart]`. Gives
// whether every pivot was more than the rounding error of the difference that made it.
INLINE bool solve_with_pivots(system s, __global real* u, long apart, real tolerance) {
  if (s.n == 0) return true;
  real on = s.diagonal[0], after = s.n > 1 ? s.above[0] : 0, right = s.x[0], noise = 0;
  bool sound = true;
  PLAIN_FOR (long i = 0; i + 1 < s.n; ++i) {
    const real4 waiting = (real4)(on, after, 0, right);
    const real4 fresh =
        (real4)(s.below[i + 1], s.diagonal[i + 1], i + 2 < s.n ? s.above[i + 1] : 0, s.x[i + 1]);
    const bool swaps = fabs(fresh.x) > fabs(on);
    const real4 pivot = swaps ? fresh : waiting, other = swaps ? waiting : fresh;
    sound &= swaps || fabs(on) > noise;
    const real factor = other.x / pivot.x;
    u[3 * i * apart] = pivot.x;
    u[(3 * i + 1) * apart] = pivot.y;
    u[(3 * i + 2) * apart] = pivot.z;
    s.x[i] = pivot.w;
    on = other.y - factor * pivot.y;
    after = other.z - factor * pivot.z;
    right = other.w - factor * pivot.w;
    noise = tolerance * fabs(factor * pivot.y);
  }
  real next = s.x[s.n - 1] = right / on, later = 0;
  PLAIN_FOR (long i = s.n - 2; i >= 0; --i) {
    const real value =
        (s.x[i] - u[(3 * i + 1) * apart] * next - u[(3 * i + 2) * apart] * later) / u[3 * i * apart];
    later = next;
    next = s.x[i] = value;
  }
  return sound && fabs(on) > noise;
}

INLINE void report(__global int* first_singular, int number) {
#if FAL_SCHEDULE_FPGA
  *first_singular = min(*first_singular, number);
#else
  atomic_min(first_singular, number);
#endif
}

#if FAL_SCHEDULE_GPU

// A system for each work-item. The scratch of a work-group is interleaved, and begins at its place in
// `starts`.
KERNEL solve_systems(__global uint* tickets, __global real* scratch, __global const long* starts,
                     __global fal_dense* bands, __global fal_dense* x, int first, int last, real tolerance,
                     __global int* first_singular) {
  const long number = first + get_global_id(0), leader = number - get_local_id(0);
  if (number < last &&
      !solve_with_pivots(system_at(bands, x, number), scratch + starts[get_group_id(0)] + get_local_id(0),
                         min(last - leader, (long)GROUP), tolerance))
    report(first_singular, number);
}

#else

#define EACH_LANE(l) UNROLLED_FOR (int l = 0; l < DENSE_SYSTEMS_AT_ONCE; ++l)

INLINE void turn_square(real4 a, real4 b, real4 c, real4 d, real4* to) {
  const real4 ab_even = (real4)(a.x, b.x, a.z, b.z), ab_odd = (real4)(a.y, b.y, a.w, b.w);
  const real4 cd_even = (real4)(c.x, d.x, c.z, d.z), cd_odd = (real4)(c.y, d.y, c.w, d.w);
  to[0] = (real4)(ab_even.lo, cd_even.lo);
  to[1] = (real4)(ab_odd.lo, cd_odd.lo);
  to[2] = (real4)(ab_even.hi, cd_even.hi);
  to[3] = (real4)(ab_odd.hi, cd_odd.hi);
}

// Four rows of one band of each system, a row to a vector.
#define READ_BAND(band)                                                                              \
  real4 band[4];                                                                                     \
  turn_square(vload4(0, s[0].band + at.x), vload4(0, s[1].band + at.y), vload4(0, s[2].band + at.z), \
              vload4(0, s[3].band + at.w), band)

// Thomas's algorithm on four systems at once, of which none is empty and the last is the longest. It is
// stable while the diagonal of |L| |U| stays near that of |A| (Higham, 2002, section 9.6). Gives a bit for
// each system that fails this test, which it leaves as it was.
INLINE int solve_together(const system* s, const system* coming, __global real4* room, real tolerance) {
  const int4 lasts = (int4)(s[0].n, s[1].n, s[2].n, s[3].n) - 1;
  real4 ratio = 0, value = 0, unsafe = 0;
  PLAIN_FOR (long top = 0; top <= lasts.w; top += 4) {
    // Meanwhile the next four systems are fetched, each in its turn.
    UNROLLED_FOR (int i = 0; i < 16 / CACHE_LINE; ++i) {
      const system* ahead = coming + (top % CACHE_LINE / 4 + 2 * i);
      const long line = top / CACHE_LINE * CACHE_LINE;
      PREFETCH(ahead->below + line);
      PREFETCH(ahead->diagonal + line);
      PREFETCH(ahead->above + line);
      PREFETCH(ahead->x + line);
    }
    const int4 at = min((int4)top, lasts);
    READ_BAND(below);
    READ_BAND(diagonal);
    READ_BAND(above);
    READ_BAND(x);
    if (top == 0) below[0] = 0;
    // Rows past a system's end are those of the identity.
    if (top + 4 > lasts.x)
      EACH_LANE (i) {
        const real4 left = JOIN(convert_, JOIN(REAL, 4))(lasts - (int)top - i);
        below[i] = left >= 0 ? below[i] : (real4)0;
        diagonal[i] = left >= 0 ? diagonal[i] : (real4)1;
        above[i] = left > 0 ? above[i] : (real4)0;
        x[i] = left >= 0 ? x[i] : (real4)0;
      }
    EACH_LANE (i) {
      const real4 taken = below[i] * ratio, pivot = diagonal[i] - taken, inverse = 1 / pivot;
      const real4 size = fabs(taken);
      unsafe = size <= 4 * fabs(diagonal[i]) && fabs(pivot) > tolerance * size ? unsafe : (real4)1;
      room[2 * (top + i)] = ratio = above[i] * inverse;
      room[2 * (top + i) + 1] = value = (x[i] - below[i] * value) * inverse;
    }
  }
  value = 0;
  PLAIN_FOR (long top = lasts.w / 4 * 4; top >= 0; top -= 4) {
    real4 rows[4], systems[4];
    EACH_LANE (i) rows[3 - i] = value = room[2 * (top + 3 - i) + 1] - room[2 * (top + 3 - i)] * value;
    turn_square(rows[0], rows[1], rows[2], rows[3], systems);
    EACH_LANE (l) room[2 * top + l] = systems[l];
  }
  // An overflow anywhere has reached the first unknown.
  unsafe = isfinite(value) ? unsafe : (real4)1;
  const int failed = (unsafe.x != 0) | (unsafe.y != 0) << 1 | (unsafe.z != 0) << 2 | (unsafe.w != 0) << 3;
  EACH_LANE (l) {
    const int n = failed >> l & 1 ? 0 : s[l].n;
    __global real* const to = s[l].x;
    long i = 0;
    PLAIN_FOR (; i + 4 <= n; i += 4) vstore4(room[2 * i + l], 0, to + i);
    PLAIN_FOR (__global const real* rest = (__global const real*)(room + 2 * i + l); i < n; ++i)
      to[i] = *rest++;
  }
  return failed;
}

// `scratch` has `room` values for each worker: eight for each row of the largest system. Task t is the
// systems from `starts[t]` up to `starts[t + 1]`.
KERNEL solve_systems(__global uint* tickets, __global real* scratch, long room, __global const long* starts,
                     int count, __global fal_dense* bands, __global fal_dense* x, real tolerance,
                     __global int* first_singular) {
  __global real* const mine = scratch + get_group_id(0) * room;
  EACH_TASK (task, count) {
    long order[DENSE_SYSTEMS_PER_TASK];
    int size = 0;
    PLAIN_FOR (long number = starts[task]; number < starts[task + 1]; ++number) {
      const long key = (long)FAL_VALUES(fal_member, bands)[number].columns << 32 | number;
      if (key >> 32 == 0) continue;
      int at = size++;
      PLAIN_FOR (; at > 0 && order[at - 1] > key; --at) order[at] = order[at - 1];
      order[at] = key;
    }
    PLAIN_FOR (int done = 0; done < size; done += DENSE_SYSTEMS_AT_ONCE) {
      // Spare lanes repeat the last system.
      system s[DENSE_SYSTEMS_AT_ONCE], coming[DENSE_SYSTEMS_AT_ONCE];
      EACH_LANE (l) {
        s[l] = system_at(bands, x, (int)order[min(done + l, size - 1)]);
        coming[l] = system_at(bands, x, (int)order[min(done + DENSE_SYSTEMS_AT_ONCE + l, size - 1)]);
      }
      int failed = solve_together(s, coming, (__global real4*)mine, tolerance);
      PLAIN_FOR (int at = done; failed != 0 && at < size; ++at, failed >>= 1) {
        if ((failed & 1) && !solve_with_pivots(system_at(bands, x, (int)order[at]), mine, 1, tolerance))
          report(first_singular, (int)order[at]);
      }
    }
  }
}

#endif
