// A sweep over points that each need the sum of a value over their neighbours. The edges lie in square tiles,
// as pairs of 16-bit offsets, so that a block of sums stays in the cache while the values stream past.
//
// Expects FAL_GRAPH, FAL_SUM (the type), and FAL_STAGE(name) for:
//   the context's tile_bounds, tile_edges, tile_sums and tile_shift; the shift is negative if the bounds and
//                         edges are instead the graph's own lists
//   start(c), finish(c)   around each run of points
//   add(c, sum, u)        `sum` plus the value of the neighbour `u`
//   item(c, p, sum)       the rest of the body

FAL_INLINE long FAL_STAGE(plan)(FAL_CONTEXT* c) {
  const fal_shape shape = c->FAL_GRAPH.shape;
  if (c->worker.control->phase != FAL_BEGUN || shape.owned == 0) return 0;
  const int shift = abs(c->FAL_STAGE(tile_shift));
  fal_plan_chunks(&c->worker, 1, ((shape.first + shape.owned - 1) >> shift) - (shape.first >> shift) + 1, 1,
                  1);
  return shape.owned + shape.arcs;
}

FAL_PHASE void FAL_STAGE(work)(const FAL_CONTEXT* shared) {
  FAL_COPY_WORKER(shared);
  const fal_shape shape = c->FAL_GRAPH.shape;
  const int shift = abs(c->FAL_STAGE(tile_shift));
  const fal_bool tiled = c->FAL_STAGE(tile_shift) > 0;
  const long blocks = ((shape.slots - 1) >> shift) + 1;
  __global const long* bounds = c->FAL_STAGE(tile_bounds);
  __global const uint* edges = c->FAL_STAGE(tile_edges);
  __global FAL_SUM* sums = (__global FAL_SUM*)c->FAL_STAGE(tile_sums) + ((long)c->worker.id << shift);

  for (long block, next; fal_take_chunk(&c->worker, &block, &next);) {
    block += shape.first >> shift;
    const long base = block << shift;
    const long size = min(1L << shift, shape.slots - base);
    FAL_STAGE(start)(c);
    FAL_AS_WRITTEN for (long i = 0; !tiled && i < size; ++i) {
      FAL_SUM sum = 0;
      FAL_AS_WRITTEN for (long e = bounds[base + i], end = bounds[base + i + 1]; e < end; ++e) sum =
          FAL_STAGE(add)(c, sum, edges[e]);
      sums[i] = sum;
    }
    for (long i = 0; tiled && i < size; ++i) sums[i] = 0;
    for (long from = 0; tiled && from < blocks; ++from) {
      const long end = bounds[from * blocks + block + 1];
      const long from_base = from << shift;
#pragma unroll 4
      for (long e = bounds[from * blocks + block]; e < end; ++e) {
        const uint pair = edges[e];
        sums[pair >> 16] = FAL_STAGE(add)(c, sums[pair >> 16], from_base + (pair & 0xffff));
      }
    }
    // Short runs keep the partial results of reductions short, and so precise.
    const long owned = min(size, shape.first + shape.owned - base);
    for (long first = max(shape.first - base, 0L); first < owned; first += 8192) {
      FAL_STAGE(start)(c);
      for (long i = first; i < min(first + 8192, owned); ++i) FAL_STAGE(item)(c, base + i, sums[i]);
      FAL_STAGE(finish)(c);
    }
  }
}

#include "stage_end.cl"
#undef FAL_SUM
