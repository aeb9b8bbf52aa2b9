// LU with partial pivoting, and solving with it.

#define PANEL_VALUES(panel) ((__global real*)((panel) + 1))

// In the columns `first` up to `last`, swaps row i with row `pivots[i]`, for each of `count` rows in turn.
INLINE void swap_rows_of(view x, long first, long last, __global const int* pivots, long count) {
  PLAIN_FOR (long i = 0; i < count; ++i) {
    __global real* restrict upper = x.at + i * x.row;
    __global real* restrict lower = x.at + pivots[i] * x.row;
    if (pivots[i] == i) continue;
    EACH_OF_GROUP (j, first, last) {
      const real held = upper[j];
      upper[j] = lower[j];
      lower[j] = held;
    }
  }
}

// In these two a task is `columns` columns. The pivots begin at int number `start` of their buffer.
KERNEL swap_rows(__global uint* tickets, VIEW_PARAMETER(x), long n, int columns, __global const int* pivots,
                 long start, long count) {
  EACH_TASK (task, ceiling(n, columns))
    swap_rows_of(VIEW(x), task * columns, min((task + 1) * columns, n), pivots + start, count);
}

// Solves T X = B in place, where T is the unit lower or the upper triangle of `size` by `size`.
KERNEL substitute(__global uint* tickets, VIEW_PARAMETER(x), long n, int columns, VIEW_PARAMETER(t), int size,
                  int upper) {
  const view t = VIEW(t), x = VIEW(x);
  EACH_TASK (task, ceiling(n, columns)) {
    const long first = task * columns, last = min(first + columns, n);
    for (int step = 0; step < size; ++step) {
      const int i = upper ? size - 1 - step : step;
      __global real* restrict row = x.at + i * x.row;
      for (int l = upper ? i + 1 : 0; l < (upper ? size : i); ++l) {
        const real factor = AT(t, i, l);
        EACH_OF_GROUP (j, first, last) row[j] -= factor * x.at[l * x.row + j];
      }
      const real pivot = AT(t, i, i);
      if (upper)
        EACH_OF_GROUP (j, first, last) row[j] /= pivot;
    }
  }
}

// Copies row `x` of the source to row `y` of the target, for each pair.
KERNEL move_rows(__global uint* tickets, __global const int2* pairs, long count, long n,
                 VIEW_PARAMETER(source), VIEW_PARAMETER(target)) {
  EACH_TASK (task, count) {
    __global const real* restrict from_row = corner(VIEW(source), pairs[task].x, 0).at;
    __global real* restrict to_row = corner(VIEW(target), pairs[task].y, 0).at;
    EACH_OF_GROUP (j, 0, n) to_row[j] = from_row[j];
  }
}

// For each of n columns, the sum of the sizes of U's entries above the diagonal, and then the size of each
// pivot. A task is a block of `width` columns: `x` rows lie above its top, and `y` says whether that is here.
KERNEL measure_columns(__global uint* tickets, VIEW_PARAMETER(u), long n, int width,
                       __global const int2* blocks, __global real* restrict sums) {
  const view u = VIEW(u);
  EACH_TASK (task, ceiling(n, width)) {
    const long first = task * width, last = min(first + width, n), above = blocks[task].x;
    PLAIN_FOR (long i = 0; i < above; ++i) {
      PLAIN_FOR (long j = first; j < last; j += CACHE_LINE) PREFETCH(u.at + (i + 4) * u.row + j);
      EACH_OF_GROUP (j, first, last) sums[j] += fabs(u.at[i * u.row + j]);
    }
    EACH_OF_GROUP (j, first, blocks[task].y ? last : first) {
      PLAIN_FOR (long i = 0; i < j - first; ++i) sums[j] += fabs(AT(u, above + i, j));
      sums[n + j] = fabs(AT(u, above + j - first, j));
    }
  }
}

// Marks each of n pivots that is no more than the rounding error of the sum that made it, whatever the scale
// of its row and column. L has their rows and U their columns, and `before` pivots come before them. A task
// is a few pivots.
KERNEL judge_pivots(__global uint* tickets, VIEW_PARAMETER(l), VIEW_PARAMETER(u), long before, long n,
                    int columns, real tolerance, __global real* verdicts) {
  const view l = VIEW(l), u = VIEW(u);
  EACH_TASK (task, ceiling(n, columns)) {
    EACH_OF_GROUP (j, task * columns, min((task + 1) * columns, n)) {
      real sum = 0;
      PLAIN_FOR (long i = 0; i < before + j; ++i) sum += fabs(AT(l, j, i) * AT(u, i, j));
      const real pivot = fabs(AT(u, before + j, j));
      verdicts[j] = !isfinite(pivot) ? DENSE_NOT_FINITE : pivot > tolerance * sum ? DENSE_SOUND : DENSE_NOISE;
    }
  }
}

#if FAL_SCHEDULE_GPU

// One work-group factors the columns `first` up to `last` of a panel, and swaps its whole rows.
KERNEL factor_strip(__global uint* tickets, __global dense_panel* panel, long rows, int width, int first,
                    int last) {
  __local real sizes[GROUP];
  __local int places[GROUP];
  const view x = view_of(PANEL_VALUES(panel), width, 1);
  const int me = get_local_id(0);
  if (me == 0 && first == 0) panel->first_zero = -1;
  int j = first;
  do {
    real largest = -1;
    int at = j;
    EACH_OF_GROUP (i, j, rows) {
      const real size = fabs(AT(x, i, j));
      if (size > largest) largest = size, at = i;
    }
    sizes[me] = largest;
    places[me] = at;
    TOGETHER();
    // The first of the largest wins. Sixteen work-items each judge their share, and then all judge those.
    for (int other = me + 16; me < 16 && other < GROUP; other += 16)
      if (sizes[other] > largest || (sizes[other] == largest && places[other] < at))
        largest = sizes[other], at = places[other];
    if (me < 16) sizes[me] = largest, places[me] = at;
    TOGETHER();
    for (int other = 0; other < 16 && other < GROUP; ++other)
      if (sizes[other] > largest || (sizes[other] == largest && places[other] < at))
        largest = sizes[other], at = places[other];
    if (me == 0) {
      panel->pivots[j] = at;
      if (largest == 0 && panel->first_zero < 0) panel->first_zero = j;
    }
    EACH_OF_GROUP (l, 0, width) {
      const real held = AT(x, j, l);
      AT(x, j, l) = AT(x, at, l);
      AT(x, at, l) = held;
    }
    TOGETHER();
    const real pivot = AT(x, j, j);
    EACH_OF_GROUP (i, j + 1, pivot != 0 ? rows : 0) {
      const real factor = AT(x, i, j) /= pivot;
      for (int l = j + 1; l < last; ++l) AT(x, i, l) -= factor * AT(x, j, l);
    }
    TOGETHER();
  } while (++j < last);
}

#else

// With the unit lower triangle of `size` at the top of L, turns `size` rows of X into rows of U, and
// takes their product with the rest of L from the `rows` of `below`. `room` holds `size` by `n`, packed.
APART void eliminate(view l, int size, long rows, view x, view below, int n, __global real* room) {
  const panels u = pack(x, size, n, room);
  PLAIN_FOR (int j = 0; j < n; j += TILE_COLUMNS) {
    const panels panel = view_of(u.at + j * u.column, u.row, u.column);
    PLAIN_FOR (int top = 0; top < size; top += TILE_ROWS) {
      const int end = min(top + TILE_ROWS, size);
      if (top > 0)
        multiply_block(end - top, TILE_COLUMNS, top, corner(l, top, 0), panel, panel.at + top * TILE_COLUMNS,
                       TILE_COLUMNS, -1, 1, 0);
      PLAIN_FOR (int i = top + 1; i < end; ++i) {
        __global real* row = panel.at + i * TILE_COLUMNS;
        UNROLLED_FOR (int v = 0; v < TILE_COLUMNS; v += LANES) {
          lanes value = LOAD(row + v);
          PLAIN_FOR (int k = top; k < i; ++k) value -= AT(l, i, k) * LOAD(panel.at + k * TILE_COLUMNS + v);
          STORE(row + v, value);
        }
      }
    }
  }
  PLAIN_FOR (int i = 0; i < size; ++i) {
    __global real* row = x.at + i * x.row;
    int j = 0;
    PLAIN_FOR (; j + LANES <= n; j += LANES)
      STORE(row + j, LOAD(u.at + (j - j % TILE_COLUMNS) * size + i * TILE_COLUMNS + j % TILE_COLUMNS));
    PLAIN_FOR (; j < n; ++j)
      row[j] = u.at[(j - j % TILE_COLUMNS) * size + i * TILE_COLUMNS + j % TILE_COLUMNS];
  }
  multiply_block(rows, n, size, corner(l, size, 0), u, below.at, below.row, -1, 1, 0);
}

APART void copy_rows(view source, view target, long rows, int n) {
  PLAIN_FOR (long i = 0; i < rows; ++i) {
    __global const real* from_row = source.at + i * source.row;
    __global real* to_row = target.at + i * target.row;
    PREFETCH(from_row + 8 * source.row);
    PREFETCH(to_row + 8 * target.row);
    int j = 0;
    PLAIN_FOR (; j + LANES <= n; j += LANES) STORE(to_row + j, LOAD(from_row + j));
    PLAIN_FOR (; j < n; ++j) to_row[j] = from_row[j];
  }
}

// Factors a strip whose rows are each one vector. Gives its first column without a pivot, or -1.
APART int factor_rows(__global real8* strip, long rows, int n, __global int* pivots) {
  __global real* const values = (__global real*)strip;
  const real8 number = (real8)(0, 1, 2, 3, 4, 5, 6, 7);
  int first_zero = -1;
  long at = 0;
  PLAIN_FOR (long i = 1; i < rows; ++i)
    if (fabs(strip[i].s0) > fabs(strip[at].s0)) at = i;
  PLAIN_FOR (int j = 0; j < n; ++j) {
    pivots[j] = at;
    const real8 top = strip[at];
    strip[at] = strip[j];
    strip[j] = top;
    real pivot = values[j * DENSE_STRIP + j];
    if (pivot == 0 && first_zero < 0) first_zero = j;
    if (pivot == 0) pivot = 1;
    // The same pass finds the next column's pivot.
    const int next = min(j + 1, DENSE_STRIP - 1);
    const real beside = values[j * DENSE_STRIP + next];
    const real8 rest = number > (real)j ? top : (real8)0;
    real largest = -1;
    at = j + 1;
    PLAIN_FOR (long i = j + 1; i < rows; ++i) {
      const real factor = values[i * DENSE_STRIP + j] / pivot;
      const real size = fabs(values[i * DENSE_STRIP + next] - factor * beside);
      strip[i] = number == (real)j ? (real8)factor : strip[i] - factor * rest;
      if (size > largest) largest = size, at = i;
    }
  }
  return first_zero;
}

// Recursive LU (Toledo, 1997) without the recursion: a strip that completes a block of 2^i strips lets that
// block update the next 2^i.
APART void factor_panel(__global dense_panel* panel, long rows, int width, int columns, __global real* room,
                        __global real8* strip) {
  const view x = view_of(PANEL_VALUES(panel), width, 1);
  const view narrow = view_of((__global real*)strip, DENSE_STRIP, 1);
  panel->first_zero = -1;
  PLAIN_FOR (int first = 0; first < width; first += DENSE_STRIP) {
    const int n = min(width - first, DENSE_STRIP), last = first + n;
    PLAIN_FOR (long i = 0; n < DENSE_STRIP && i < rows - first; ++i) strip[i] = 0;
    copy_rows(corner(x, first, first), narrow, rows - first, n);
    const int zero = factor_rows(strip, rows - first, n, panel->pivots + first);
    if (zero >= 0 && panel->first_zero < 0) panel->first_zero = first + zero;
    swap_rows_of(corner(x, first, 0), 0, width, panel->pivots + first, n);
    copy_rows(narrow, corner(x, first, first), rows - first, n);
    PLAIN_FOR (int j = first; j < last; ++j) panel->pivots[j] += first;

    const int size = last & -last, top = last - size, end = min(last + size, width);
    PLAIN_FOR (int j = last; j < end; j += columns)
      eliminate(corner(x, top, top), size, rows - last, corner(x, top, j), corner(x, last, j),
                min(end - j, columns), room);
  }
}

// The first task looks ahead: it updates the next panel and factors it, while the others update the rest.
KERNEL eliminate_panel(__global uint* tickets, __global real* scratch, long room, __global real8* strip,
                       dense_elimination job, VIEW_PARAMETER(top), VIEW_PARAMETER(below),
                       __global dense_panel* panel, __global dense_panel* next) {
  const view top = VIEW(top), below = VIEW(below), l = view_of(PANEL_VALUES(panel), job.width, 1);
  __global real* const mine = scratch + get_group_id(0) * room;
  const long rest = job.from + (job.whole ? job.next : 0), updates = 1 + ceiling(job.to - rest, job.columns);
  const long swapped = 8 * job.columns;
  EACH_TASK (task, updates + ceiling(job.left, swapped)) {
    long first = task == 0 ? job.from : rest + (task - 1) * job.columns;
    long last = task == 0 ? rest : min(first + job.columns, job.to);
    if (task >= updates) first = (task - updates) * swapped, last = min(first + swapped, job.left);
    if (job.whole) swap_rows_of(top, first, last, panel->pivots, job.width);
    PLAIN_FOR (long j = first; task < updates && job.width > 0 && j < last; j += job.columns)
      eliminate(l, job.width, job.rows, corner(top, 0, j), corner(below, 0, j),
                min(last - j, (long)job.columns), mine);
    if (task > 0 || job.next == 0) continue;
    const view there = corner(below, 0, first), packed = view_of(PANEL_VALUES(next), job.next, 1);
    const long copied = job.whole ? job.next_rows : 0;
    copy_rows(there, packed, copied, job.next);
    factor_panel(next, job.next_rows, job.next, job.columns, mine, strip);
    copy_rows(packed, there, copied, job.next);
  }
}

#endif
