// Many small products.

INLINE view member_view(__global fal_dense* batch, fal_member member, bool transposed) {
  return view_of(FAL_VALUES(real, batch) + member.start, transposed ? 1 : member.columns,
                 transposed ? member.columns : 1);
}

#if !FAL_SCHEDULE_GPU
// Wants the values of the member after `number`, and a little more, unless that is the `last`.
INLINE void want_next(wanted* runs, int run, __global fal_dense* batch, int number, int last) {
  const fal_member next = FAL_VALUES(fal_member, batch)[min(number + 1, last - 1)];
  __global const real* first = FAL_VALUES(real, batch) + next.start;
  if (runs->next[run] < first) runs->next[run] = first;
  runs->end[run] = first + (number + 1 < last ? next.rows * next.columns + 256 : 0);
}
#endif

// `scratch` has `depth` by `columns` values for each worker. On a GPU a task is a strip of one member's
// squares.
KERNEL multiply_members(__global uint* tickets, __global real* scratch, int depth, int columns,
                        __global const dense_members* list, int count, __global fal_dense* a,
                        __global fal_dense* b, __global fal_dense* c, int transpose_a, int transpose_b,
                        real alpha, real beta) {
#if FAL_SCHEDULE_GPU
  SLAB_ROOM(slabs);
#endif
  EACH_TASK (task, count) {
    const dense_members share = list[task];
    int number = share.first;
#if !FAL_SCHEDULE_GPU
    wanted runs = {{0}};
    for (; number < share.last; ++number)
#endif
    {
      const fal_member of_a = FAL_VALUES(fal_member, a)[number], of_c = FAL_VALUES(fal_member, c)[number];
      const view left = corner(member_view(a, of_a, transpose_a), share.from, 0);
      const view right = member_view(b, FAL_VALUES(fal_member, b)[number], transpose_b);
      const view result = corner(member_view(c, of_c, false), share.from, 0);
      const int m = min(share.to, of_c.rows) - share.from, n = of_c.columns;
      const int k = alpha == 0 ? 0 : transpose_a ? of_a.rows : of_a.columns;
#if FAL_SCHEDULE_GPU
      int j = 0;
      do {
        multiply_square(m, n - j, k, left, corner(right, 0, j), corner(result, 0, j), alpha, beta, slabs);
        j += SQUARE;
      } while (j < n);
#else
      // The processor sees tiny members coming by itself.
      const bool fetches = m * (long)n > 64;
      if (fetches) {
        want_next(&runs, 0, a, number, share.last);
        want_next(&runs, 1, b, number, share.last);
        want_next(&runs, 2, c, number, share.last);
      }
      // A small factor stays in the first cache as it is.
      const bool packs = transpose_b || (m > 2 * TILE_ROWS && (long)k * n * sizeof(real) > 16384);
      multiply_blocks(m, n, k, depth, columns, left, right, result, alpha, beta,
                      packs ? scratch + get_group_id(0) * depth * columns : 0, fetches ? &runs : 0);
#endif
    }
  }
}
