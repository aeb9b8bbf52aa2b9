// The inner steps of ALS and CCD++. The ratings of point p, a user or an item, are entries `starts[p]` up to
// `starts[p + 1]` of `others` and `values`. A launch refits the points `first` up to `last`, all of one side.

#define LIST_PARAMETERS                                                                              \
  __global fal_dense *starts_head, __global fal_dense *others_head, __global fal_dense *values_head, \
      int first, int last

typedef struct {
  __global const int* others;
  __global real* values;
  int count;
} ratings;

#define STARTS FAL_VALUES(long, starts_head)
#define RATINGS_OF(p) ratings_at(FAL_VALUES(int, others_head), FAL_VALUES(real, values_head), STARTS + (p))

INLINE ratings ratings_at(__global const int* others, __global real* values, __global const long* start) {
  const ratings r = {others + start[0], values + start[0], start[1] - start[0]};
  return r;
}

#if FAL_SCHEDULE_GPU

#define EACH_POINT(p) const long p = first + get_group_id(0);

#else

// The first point of a task, where tasks hold equal work however long the rows are.
APART int point_of_task(__global const long* starts, int first, int last, long task, long tasks) {
  const long all = starts[last] - starts[first] + (long)DENSE_ROW_COST * (last - first);
  const long wanted = starts[first] + (long)DENSE_ROW_COST * first + all * task / tasks;
  while (first < last) {
    const int middle = first + (last - first) / 2;
    if (starts[middle] + (long)DENSE_ROW_COST * middle < wanted)
      first = middle + 1;
    else
      last = middle;
  }
  return first;
}

#define EACH_POINT(p)                                                    \
  EACH_TASK (task, 64 * get_num_groups(0))                               \
    for (long p = point_of_task(STARTS, first, last, task, tasks),       \
              end = point_of_task(STARTS, first, last, task + 1, tasks); \
         p < end; ++p)

#endif

// A row's normal equations are (G + penalty I + sum of weight y y') x = sum of target y, over the factors y
// of the points that it has rated. G is the Gram matrix of all those points for implicit feedback, and else
// null.
typedef struct {
  ratings rated;
  __global const real* factors;
  __global const real* gram;
  int rank;
  real penalty;
  real confidence;
} equations;

// What one rating adds to A v - `pull` b, as a multiple of its y.
#define TERM(q, rating, product, pull)                                          \
  ((q)->gram ? (q)->confidence * fabs(rating) * (product) -                     \
                   (pull) * ((rating) > 0 ? 1 + (q)->confidence * (rating) : 0) \
             : (product) - (pull) * (rating))

#if FAL_SCHEDULE_GPU

// out = A v - pull b. Each work-item takes a rating for the products, and then a component for the sums.
INLINE void apply(const equations* q, __local const real* v, real pull, __local real* out,
                  __local real* room) {
  EACH_OF_GROUP (j, 0, q->rank) {
    real sum = q->penalty * v[j];
    for (int l = 0; q->gram && l < q->rank; ++l) sum += q->gram[l * q->rank + j] * v[l];
    out[j] = sum;
  }
  int done = 0;
  do {
    const int count = min(q->rated.count - done, GROUP), me = get_local_id(0);
    if (me < count) {
      __global const real* y = q->factors + (long)q->rated.others[done + me] * q->rank;
      real product = 0;
      for (int j = 0; j < q->rank; ++j) product += y[j] * v[j];
      room[me] = TERM(q, q->rated.values[done + me], product, pull);
    }
    TOGETHER();
    EACH_OF_GROUP (j, 0, q->rank) {
      real sum = 0;
      for (int e = 0; e < count; ++e)
        sum += room[e] * q->factors[(long)q->rated.others[done + e] * q->rank + j];
      out[j] += sum;
    }
    TOGETHER();
    done += GROUP;
  } while (done < q->rated.count);
}

#else

INLINE real4 folded(lanes x) {
#if LANES == 2
  return (real4)(x, 0, 0);
#elif LANES == 4
  return x;
#elif LANES == 8
  return x.lo + x.hi;
#else
  return x.lo.lo + x.lo.hi + x.hi.lo + x.hi.hi;
#endif
}

INLINE real4 sums_of(const lanes* x) {
  const real4 a = folded(x[0]), b = folded(x[1]), c = folded(x[2]), d = folded(x[3]);
  const real4 ab = (real4)(a.even, b.even) + (real4)(a.odd, b.odd);
  const real4 cd = (real4)(c.even, d.even) + (real4)(c.odd, d.odd);
  return (real4)(ab.even, cd.even) + (real4)(ab.odd, cd.odd);
}

INLINE void add_four(__global real* out, int rank, __global const real* const* y, real4 by) {
  PLAIN_FOR (long j = 0; j < rank; j += LANES)
    STORE(out + j, LOAD(out + j) + by.x * LOAD(y[0] + j) + by.y * LOAD(y[1] + j) + by.z * LOAD(y[2] + j) +
                       by.w * LOAD(y[3] + j));
}

// Ratings go in runs: first all their products, then all their sums, so that neither waits for the other.
#define RUN 16

// out = A v - pull b. Both vectors are filled up to whole registers, v with zeros.
APART void apply(const equations* given, __global const real* v, real pull, __global real* out, int unused) {
  const equations copy = *given, *const q = &copy;
  const int rank = q->rank, count = q->rated.count;
  __global const real* y[4];
  PLAIN_FOR (long j = 0; j < rank; j += LANES) STORE(out + j, q->penalty * LOAD(v + j));
  PLAIN_FOR (int l = 0; q->gram && l < rank; l += 4) {
    UNROLLED_FOR (int i = 0; i < 4; ++i) y[i] = q->gram + min(l + i, rank - 1) * rank;
    add_four(out, rank, y, vload4(0, v + l));
  }
  // A short row is in the cache after its first pass.
  const bool fetches = pull != 0 || (long)count * rank * sizeof(real) > 1 << 18;
  PLAIN_FOR (int done = 0; done < count; done += RUN) {
    const int end = min(done + RUN, count);
    real4 terms[RUN / 4];
    PLAIN_FOR (int e = done; e < end; e += 4) {
      lanes products[4];
      UNROLLED_FOR (int i = 0; i < 4; ++i) {
        y[i] = q->factors + (long)q->rated.others[e + i] * rank;
        products[i] = 0;
      }
      PLAIN_FOR (long j = 0; j < rank; j += LANES) {
        UNROLLED_FOR (int i = 0; i < 4; ++i) products[i] += LOAD(y[i] + j) * LOAD(v + j);
      }
      const real4 rating = vload4(0, q->rated.values + e);
      const real4 term = TERM(q, rating, sums_of(products), pull);
      terms[(e - done) / 4] = (real4)(0, 1, 2, 3) < (real)(end - e) ? term : (real4)0;
      if (!fetches) continue;
      UNROLLED_FOR (int i = 0; i < 4; ++i) y[i] = q->factors + (long)q->rated.others[e + RUN + i] * rank;
      PLAIN_FOR (long j = 0; j < rank; j += CACHE_LINE) {
        UNROLLED_FOR (int i = 0; i < 4; ++i) PREFETCH(y[i] + j);
      }
      UNROLLED_FOR (int i = 0; i < 4; ++i) PREFETCH(y[i] + rank - 1);
    }
    PLAIN_FOR (int e = done; e < end; e += 4) {
      UNROLLED_FOR (int i = 0; i < 4; ++i)
        y[i] = q->factors + (long)q->rated.others[min(e + i, end - 1)] * rank;
      add_four(out, rank, y, terms[(e - done) / 4]);
    }
  }
}

#endif

INLINE real product_of(SHARED const real* a, SHARED const real* b, int rank) {
  real sum = 0;
  EACH_OF_GROUP (j, 0, rank) {
    ANY_ORDER
    const real term = a[j] * b[j];
    sum += term;
  }
  return sum;
}

// A few steps of conjugate gradients on each row's equations, from its present factors (Takács, Pilászy and
// Tikk, 2011). `scratch` has three vectors of `padded` values for each work-group. The penalty of a row with
// n ratings is `fixed + each * n`.
KERNEL fit_rows(__global uint* tickets, LIST_PARAMETERS, SHARED real* scratch, int padded,
                __global fal_dense* factors_head, __global const real* gram, int implicit, real confidence,
                real fixed, real each, int steps) {
  const int rank = factors_head->columns;
#if FAL_SCHEDULE_GPU
  __local real room[GROUP];
#else
  const int room = 0;
  scratch += get_group_id(0) * 3 * padded;
  for (int j = rank; j < padded; ++j) scratch[j] = 0;
#endif
  SHARED real* const direction = scratch;
  SHARED real* const residual = scratch + padded;
  SHARED real* const image = scratch + 2 * padded;
  EACH_POINT (p) {
    const ratings rated = RATINGS_OF(p);
    const equations q = {rated, FAL_VALUES(real, factors_head), implicit ? gram : 0,
                         rank,  fixed + each * rated.count,     confidence};
    __global real* const x = FAL_VALUES(real, factors_head) + p * rank;
    EACH_OF_GROUP (j, 0, rank) direction[j] = x[j] = rated.count > 0 ? x[j] : 0;
    TOGETHER();
    apply(&q, direction, 1, image, room);
    EACH_OF_GROUP (j, 0, rank) direction[j] = residual[j] = -image[j];
    real size = group_sum(room, product_of(residual, residual, rank));
    // Beyond this the residual is rounding error, which further steps would only amplify.
    const real settled = size * (sizeof(real) == 4 ? 1e-12f : 1e-30f);
    int step = 0;
    do {
      apply(&q, direction, 0, image, room);
      const real curvature = group_sum(room, product_of(direction, image, rank));
      const real length = size > settled && curvature > 0 ? size / curvature : 0;
      EACH_OF_GROUP (j, 0, rank) {
        x[j] += length * direction[j];
        residual[j] -= length * image[j];
      }
      const real before = size;
      size = group_sum(room, product_of(residual, residual, rank));
      const real kept = length != 0 ? size / before : 0;
      EACH_OF_GROUP (j, 0, rank) direction[j] = residual[j] + kept * direction[j];
      TOGETHER();
    } while (++step < steps);
  }
}

// CCD++ keeps four values for each point: x of the column before, y and z of this one before and after
// refitting, and w to spare. With `leaving`, z goes to that column of the factors; else that column is taken
// up.
KERNEL turn_column(__global uint* tickets, __global fal_dense* factors_head, __global fal_dense* state_head,
                   int points, int column, int leaving) {
  __global real4* const state = FAL_VALUES(real4, state_head);
  const long count = factors_head->rows;
  EACH_TASK (task, ceiling(count, points)) {
    EACH_OF_GROUP (p, task * points, min((task + 1) * points, count)) {
      __global real* const factor = FAL_VALUES(real, factors_head) + p * factors_head->columns + column;
      if (leaving)
        *factor = state[p].z;
      else
        state[p] = (real4)(state[p].z, *factor, *factor, 0);
    }
  }
}

// Refits each point's value in one column. With `shifts`, the same pass takes the column before out of the
// residuals in `values` and puts this one back in, so each column costs one pass for each side.
KERNEL fit_column(__global uint* tickets, LIST_PARAMETERS, __global fal_dense* state_head, int shifts,
                  real fixed, real each) {
#if FAL_SCHEDULE_GPU
  __local real room[GROUP];
#endif
  __global real4* const state = FAL_VALUES(real4, state_head);
  EACH_POINT (p) {
    const ratings rated = RATINGS_OF(p);
    const real out = shifts ? state[p].x : 0, in = shifts ? state[p].y : 0;
    real along = 0, squares = 0;
    long done = 0;
#if !FAL_SCHEDULE_GPU
    real4 alongs = 0, squareses = 0;
    PLAIN_FOR (; done + 4 <= rated.count; done += 4) {
      __global const int* others = rated.others + done;
      PREFETCH(others + 256);
      PREFETCH(rated.values + done + 256);
      const real4 a = state[others[0]], b = state[others[1]], c = state[others[2]], d = state[others[3]];
      const real4 now = (real4)(a.z, b.z, c.z, d.z);
      const real4 residual = vload4(0, rated.values + done) + in * (real4)(a.y, b.y, c.y, d.y) -
                             out * (real4)(a.x, b.x, c.x, d.x);
      if (shifts) vstore4(residual, 0, rated.values + done);
      alongs += residual * now;
      squareses += now * now;
    }
    along = alongs.x + alongs.y + alongs.z + alongs.w;
    squares = squareses.x + squareses.y + squareses.z + squareses.w;
#endif
    AS_WRITTEN EACH_OF_GROUP (e, done, rated.count) {
      const real4 other = state[rated.others[e]];
      const real residual = rated.values[e] += in * other.y - out * other.x;
      along += residual * other.z;
      squares += other.z * other.z;
    }
    along = group_sum(room, along);
    squares = group_sum(room, squares) + fixed + each * rated.count;
    if (get_local_id(0) == 0) ((__global real*)(state + p))[2] = squares > 0 ? along / squares : 0;
  }
}
