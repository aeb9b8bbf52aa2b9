// Products of matrices, and copies.

// `scratch` has `room` values for each worker.
KERNEL multiply(__global uint* tickets, __global real* scratch, long room, dense_product job,
                VIEW_PARAMETER(a), VIEW_PARAMETER(b), VIEW_PARAMETER(c), real alpha, real beta) {
#if FAL_SCHEDULE_GPU
  SLAB_ROOM(slabs);
#endif
  const long down = ceiling(job.m, job.rows), across = ceiling(job.n, job.columns);
  EACH_TASK (task, down * across * max(ceiling(job.k, job.slice), 1L)) {
    const long j = task % across * job.columns, i = task / across % down * job.rows;
    const long slice = task / across / down, l = slice * job.slice;
    const long m = min(job.m - i, job.rows), n = min(job.n - j, job.columns), k = min(job.k - l, job.slice);
    const view left = corner(VIEW(a), i, l), right = corner(VIEW(b), l, j);
    view result = corner(VIEW(c), i, j);
    result.at += slice * job.apart;
#if FAL_SCHEDULE_GPU
    multiply_square(m, n, k, left, right, result, alpha, beta, slabs);
#else
    multiply_blocks(m, n, k, job.depth, n, left, right, result, alpha, beta,
                    job.packs ? scratch + get_group_id(0) * room : 0, 0);
#endif
  }
}

// The same for one column, where the rows of A are contiguous. A task is some rows over a slice.
KERNEL multiply_column(__global uint* tickets, dense_product job, VIEW_PARAMETER(a), VIEW_PARAMETER(b),
                       VIEW_PARAMETER(c), real alpha, real beta) {
#if FAL_SCHEDULE_GPU
  __local real room[GROUP];
#endif
  const view x = VIEW(b);
  const long down = ceiling(job.m, job.rows);
  EACH_TASK (task, down * ceiling(job.k, job.slice)) {
    const long slice = task / down, first = slice * job.slice, last = min(first + job.slice, job.k);
    long i = task % down * job.rows;
#if !FAL_SCHEDULE_GPU
    for (const long end = min(i + job.rows, job.m); i < end; ++i)
#endif
    {
      __global const real* row = corner(VIEW(a), i, 0).at;
      real sum = 0;
      EACH_OF_GROUP (l, first, last) {
        ANY_ORDER
        const real term = row[l] * x.at[l * x.row];
        sum += term;
      }
      sum = alpha * group_sum(room, sum);
      __global real* to = corner(VIEW(c), i, 0).at + slice * job.apart;
      if (get_local_id(0) == 0) *to = beta == 0 ? sum : sum + beta * *to;
    }
  }
}

// TO = the sum of `slices` matrices, which lie `apart` values apart, + beta TO. A task is a patch, so that
// transposing stays in the cache.
KERNEL copy(__global uint* tickets, long m, long n, int rows, int columns, int slices, long apart,
            VIEW_PARAMETER(source), VIEW_PARAMETER(target), real beta) {
  const long across = ceiling(n, columns);
  EACH_TASK (task, ceiling(m, rows) * across) {
    const long top = task / across * rows, left = task % across * columns;
    const int height = min(m - top, (long)rows), width = min(n - left, (long)columns);
    const view source = corner(VIEW(source), top, left), target = corner(VIEW(target), top, left);
#if FAL_SCHEDULE_GPU
    for (int cell = get_local_id(0); cell < height * width; cell += GROUP) {
      const int i = cell / width, j = cell % width;
#else
    if (slices == 1 && beta == 0) {
      for (int i = 0; i < height; ++i)
        for (int j = 0; j < width; ++j) target.at[i * target.row + j] = AT(source, i, j);
      continue;
    }
    for (int i = 0; i < height; ++i)
      PLAIN_FOR (int j = 0; j < width; ++j) {
#endif
      real sum = AT(source, i, j);
      PLAIN_FOR (int slice = 1; slice < slices; ++slice) sum += (&AT(source, i, j))[slice * apart];
      AT(target, i, j) = beta == 0 ? sum : sum + beta * AT(target, i, j);
    }
  }
}
