// Products in local memory. A work-group of SIDE by SIDE work-items makes a square of C, each work-item TILE
// by TILE of it in registers, and fetches the next slab of A and B while it multiplies the last.
//
// Expects SIDE, TILE (a multiple of 4) and SLAB (a multiple of SIDE, or with SIDE * TILE * SLAB one of
// GROUP).

#define SQUARE (SIDE * TILE)
#define FETCHES (SQUARE * SLAB / GROUP)
// The padding spreads a column of a slab over the memory banks.
#define SLAB_ROW (SQUARE + 4)
#define SLAB_ROOM(name) __local real4 name[2 * SLAB * SLAB_ROW / 4]

// Where a work-item's fetch lies in a slab. Neighbours read neighbouring values, whichever way those run.
INLINE int2 place_of(int fetch, bool along_k) {
  const int number = fetch * GROUP + get_local_id(0);
  return along_k ? (int2)(number / SLAB, number % SLAB) : (int2)(number % SQUARE, number / SQUARE);
}

// `x` has `count` rows, and `k` columns.
INLINE void fetch_slab(view x, long count, long done, long k, real* to) {
  UNROLLED_FOR (int fetch = 0; fetch < FETCHES; ++fetch) {
    const int2 at = place_of(fetch, x.column == 1);
    to[fetch] = at.x < count && done + at.y < k ? AT(x, at.x, done + at.y) : 0;
  }
}

INLINE void share_slab(const real* fetched, bool along_k, __local real* to) {
  UNROLLED_FOR (int fetch = 0; fetch < FETCHES; ++fetch) {
    const int2 at = place_of(fetch, along_k);
    to[at.y * SLAB_ROW + at.x] = fetched[fetch];
  }
}

// A work-item's rows, and its columns, come in runs of four.
INLINE int spread(int me, int i) { return i / 4 * 4 * SIDE + me * 4 + i % 4; }

INLINE void read_slab(__local const real4* row, int me, real* to) {
  UNROLLED_FOR (int i = 0; i < TILE; i += 4) {
    const real4 run = row[spread(me, i) / 4];
    to[i] = run.x;
    to[i + 1] = run.y;
    to[i + 2] = run.z;
    to[i + 3] = run.w;
  }
}

// C = alpha A B + beta C, in the first square of m by n.
INLINE void multiply_square(long m, long n, long k, view a, view b, view c, real alpha, real beta,
                            __local real4* room) {
  const view across = view_of(b.at, b.column, b.row);
  const int y = get_local_id(0) / SIDE, x = get_local_id(0) % SIDE;
  __local real4* const left_slab = room;
  __local real4* const right_slab = room + SLAB * SLAB_ROW / 4;
  real sum[TILE][TILE], next_left[FETCHES], next_right[FETCHES];
  UNROLLED_FOR (int i = 0; i < TILE; ++i)
    UNROLLED_FOR (int j = 0; j < TILE; ++j) sum[i][j] = 0;
  fetch_slab(a, m, 0, k, next_left);
  fetch_slab(across, n, 0, k, next_right);
  // At least once, so that no barrier stands under a condition.
  long done = 0;
  do {
    share_slab(next_left, a.column == 1, (__local real*)left_slab);
    share_slab(next_right, across.column == 1, (__local real*)right_slab);
    barrier(CLK_LOCAL_MEM_FENCE);
    done += SLAB;
    fetch_slab(a, m, done, k, next_left);
    fetch_slab(across, n, done, k, next_right);
    TWICE_UNROLLED_FOR (int l = 0; l < SLAB; ++l) {
      real left[TILE], right[TILE];
      read_slab(left_slab + l * SLAB_ROW / 4, y, left);
      read_slab(right_slab + l * SLAB_ROW / 4, x, right);
      UNROLLED_FOR (int i = 0; i < TILE; ++i)
        UNROLLED_FOR (int j = 0; j < TILE; ++j) sum[i][j] += left[i] * right[j];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  } while (done < k);
  UNROLLED_FOR (int i = 0; i < TILE; ++i) {
    UNROLLED_FOR (int j = 0; j < TILE; ++j) {
      if (spread(y, i) >= m || spread(x, j) >= n) continue;
      __global real* to = &AT(c, spread(y, i), spread(x, j));
      *to = beta == 0 ? alpha * sum[i][j] : alpha * sum[i][j] + beta * *to;
    }
  }
}
