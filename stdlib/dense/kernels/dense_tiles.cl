// Products in vector registers (Goto and van de Geijn, 2008). A few rows of A stay in the first cache while a
// block of B streams from the second, and a tile of C stays in registers.
//
// Expects TILE_ROWS and TILE_VECTORS. The rows of C are contiguous.

#define TILE_COLUMNS (TILE_VECTORS * LANES)
#define EACH_ROW(i)                            \
  UNROLLED_FOR (int i = 0; i < TILE_ROWS; ++i) \
    if (i < rows)
#define EACH_VECTOR(v)                            \
  UNROLLED_FOR (int v = 0; v < TILE_VECTORS; ++v) \
    if (v < vectors)

// The right factor: column j, a multiple of TILE_COLUMNS, begins at `at + j * column`.
typedef view panels;

// Copies `depth` by `n` of B into panels of TILE_COLUMNS, filled up with zeros.
APART panels pack(view b, int depth, int n, __global real* to) {
  const int whole = b.column == 1 ? n / TILE_COLUMNS * TILE_COLUMNS : 0;
  PLAIN_FOR (int k = 0; k < depth && whole > 0; ++k) {
    PLAIN_FOR (int j = 0; j < whole; j += TILE_COLUMNS) {
      PREFETCH(b.at + (k + 4) * b.row + j);
      UNROLLED_FOR (int v = 0; v < TILE_COLUMNS; v += LANES)
        STORE(to + j * depth + k * TILE_COLUMNS + v, LOAD(b.at + k * b.row + j + v));
    }
  }
  PLAIN_FOR (int j = whole; j < n; j += TILE_COLUMNS) {
    const int columns = min(n - j, TILE_COLUMNS);
    __global real* panel = to + j * depth;
    PLAIN_FOR (int k = 0; k < depth; ++k) {
      UNROLLED_FOR (int v = 0; v < TILE_COLUMNS; ++v)
        panel[k * TILE_COLUMNS + v] = v < columns ? AT(b, k, j + v) : 0;
    }
  }
  return view_of(to, TILE_COLUMNS, depth);
}

// Three runs of memory that later products will need. Tiles fetch them bit by bit, since a burst would stall.
typedef struct {
  __global const real* next[3];
  __global const real* end[3];
} wanted;

// Takes `values` from the run of which most is left. Without any, it gives `idle`.
INLINE __global const real* take_wanted(wanted* runs, int values, __global const real* idle) {
  if (!runs) return idle;
  int most = runs->end[1] - runs->next[1] > runs->end[0] - runs->next[0];
  if (runs->end[2] - runs->next[2] > runs->end[most] - runs->next[most]) most = 2;
  if (runs->next[most] >= runs->end[most]) return idle;
  return (runs->next[most] += values) - values;
}

// C = alpha A B + beta C for m by n, which `rows` and `vectors`, both constants, just cover. Meanwhile it
// fetches `depth` strides from `coming` on.
INLINE void multiply_tile(const int rows, const int vectors, int m, int n, int depth, view a,
                          __global const real* b, long b_row, __global real* c, long c_row, real alpha,
                          real beta, const int stride, __global const real* coming) {
  lanes sum[TILE_ROWS][TILE_VECTORS];
  __global const real* row[TILE_ROWS];
  EACH_ROW (i) {
    row[i] = a.at + min(i, m - 1) * a.row;
    KEEP(row[i]);
    EACH_VECTOR (v) sum[i][v] = 0;
  }
  TWICE_UNROLLED_FOR (long k = 0; k < depth; ++k) {
    lanes right[TILE_VECTORS];
    PREFETCH(coming + k * stride);
    if (stride > 1) PREFETCH(coming + k * stride + stride / 2);
    EACH_VECTOR (v) right[v] = LOAD(b + k * b_row + v * LANES);
    EACH_ROW (i) {
      const lanes left = row[i][k * a.column];
      EACH_VECTOR (v) sum[i][v] += left * right[v];
    }
  }

  EACH_ROW (i)
    EACH_VECTOR (v) sum[i][v] *= alpha;
  if (beta != 0)
    EACH_ROW (i)
      EACH_VECTOR (v) sum[i][v] += beta * LOAD(c + min(i, m - 1) * c_row + v * LANES);
  // Spare rows repeat the last one, so they may be stored over it.
  if (n == vectors * LANES) {
    EACH_ROW (i)
      EACH_VECTOR (v) STORE(c + min(i, m - 1) * c_row + v * LANES, sum[i][v]);
    return;
  }
  union {
    lanes whole;
    real part[LANES];
  } last[TILE_ROWS];
  EACH_ROW (i)
    EACH_VECTOR (v) {
      if (v < vectors - 1) STORE(c + min(i, m - 1) * c_row + v * LANES, sum[i][v]);
      last[i].whole = sum[i][v];
    }
  int done = 0;
  UNROLLED_FOR (int run = LANES / 2; run > 0; run /= 2) {
    if ((n & run) == 0) continue;
    EACH_ROW (i) {
      __global real* to = c + min(i, m - 1) * c_row + (vectors - 1) * LANES + done;
      UNROLLED_FOR (int j = 0; j < LANES / 2; ++j)
        if (j < run) to[j] = last[i].part[done + j];
    }
    done += run;
  }
}

// Whole tiles of a strip of rows whose values are contiguous, by packed panels: nearly all of a large
// product.
APART void multiply_whole_tiles(int n, int depth, __global real* a, long a_row, panels b, __global real* c,
                                long c_row, real alpha, real beta) {
  // Each of the last tiles fetches a row of the next strip as it goes, since a burst would stall it.
  int coming = TILE_ROWS - n / TILE_COLUMNS;
  PLAIN_FOR (int i = 0; i < coming; ++i) {
    PLAIN_FOR (int k = 0; k < depth; k += CACHE_LINE) PREFETCH(a + (TILE_ROWS + i) * a_row + k);
  }
  PLAIN_FOR (int j = 0; j < n; j += TILE_COLUMNS, ++coming) {
    UNROLLED_FOR (int i = 0; i < TILE_ROWS; ++i) {
      UNROLLED_FOR (int v = 0; v < TILE_COLUMNS; v += CACHE_LINE) PREFETCH(c + i * c_row + j + v);
      PREFETCH(c + i * c_row + j + TILE_COLUMNS - 1);
    }
    multiply_tile(TILE_ROWS, TILE_VECTORS, TILE_ROWS, TILE_COLUMNS, depth, view_of(a, a_row, 1),
                  b.at + j * b.column, TILE_COLUMNS, c + j, c_row, alpha, beta, 1,
                  a + (TILE_ROWS + max(coming, 0)) * a_row);
  }
}

// A shallow product has fewer steps than lines of memory.
#define SHALLOW 32
#define STRIP_TILE(rows, vectors, v)                                                                         \
  multiply_tile(rows, vectors, m, min(n - j - (v), vectors * LANES), depth, *a, b->at + j * b->column + (v), \
                b->row, c + j + (v), c_row, alpha, beta, stride, take_wanted(runs, depth * stride, b->at))
#define STRIP_OF(name, rows)                                                                               \
  APART void name(int m, int j, int n, int depth, const view* a, const panels* b, __global real* c,        \
                  long c_row, real alpha, real beta, wanted* runs) {                                       \
    const int stride = depth <= SHALLOW ? 2 * CACHE_LINE : CACHE_LINE;                                     \
    PLAIN_FOR (; n - j > LANES * (TILE_VECTORS - 1); j += TILE_COLUMNS) STRIP_TILE(rows, TILE_VECTORS, 0); \
    const int paired = TILE_VECTORS > 2 && n - j > LANES ? 2 * LANES : 0;                                  \
    if (paired > 0) STRIP_TILE(rows, 2, 0);                                                                \
    PLAIN_FOR (int v = paired; j + v < n; v += LANES) STRIP_TILE(rows, 1, v);                              \
  }
// Columns `j` up to `n` of a strip of at most so many rows.
STRIP_OF(multiply_strip, TILE_ROWS)
STRIP_OF(multiply_low_strip, (TILE_ROWS + 1) / 2)

// C = alpha A B + beta C.
APART void multiply_block(long m, int n, int depth, view a, panels b, __global real* c, long c_row,
                          real alpha, real beta, wanted* runs) {
  // Whole tiles fetch only their own next strip.
  const bool plain = !runs && a.column == 1 && b.row == TILE_COLUMNS && b.column > 1;
  const int whole = plain ? n / TILE_COLUMNS * TILE_COLUMNS : 0;
  PLAIN_FOR (; m > 0; m -= TILE_ROWS, a.at += TILE_ROWS * a.row, c += TILE_ROWS * c_row) {
    const int done = m >= TILE_ROWS ? whole : 0;
    if (done > 0) multiply_whole_tiles(done, depth, a.at, a.row, b, c, c_row, alpha, beta);
    if (done == n) continue;
    if (m > (TILE_ROWS + 1) / 2)
      multiply_strip(min(m, (long)TILE_ROWS), done, n, depth, &a, &b, c, c_row, alpha, beta, runs);
    else
      multiply_low_strip(m, done, n, depth, &a, &b, c, c_row, alpha, beta, runs);
  }
}

// The same in passes of `depth` over blocks of `columns`. `room` holds one such block, or is null if the rows
// of B are contiguous and are to be read where they are.
INLINE void multiply_blocks(long m, long n, long k, int depth, long columns, view a, view b, view c,
                            real alpha, real beta, __global real* room, wanted* runs) {
  PLAIN_FOR (long j = 0; j < n; j += columns) {
    const int width = min(n - j, columns);
    // Without a depth, C is still scaled.
    PLAIN_FOR (long done = 0; done == 0 || done < k; done += depth) {
      const int more = min(k - done, (long)depth);
      const panels right = room ? pack(corner(b, done, j), more, width, room) : corner(b, done, j);
      multiply_block(m, width, more, corner(a, 0, done), right, c.at + j, c.row, alpha, done == 0 ? beta : 1,
                     runs);
    }
  }
}
