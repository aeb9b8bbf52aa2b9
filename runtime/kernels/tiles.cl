// A sweep over points that each need the sum of a value over their neighbours. The edges lie in square tiles,
// as pairs of 16-bit offsets, so that a block of sums stays in the cache while the values stream past.
//
// Expects FAL_GRAPH, FAL_SUM (the type), and FAL_STAGE(name) for:
//   the context's tile_bounds, tile_edges, tile_sums and tile_shift; the shift is negative if the bounds and
//                         edges are instead the graph's own lists
//   start(c), finish(c)   around each run of points
//   add(c, sum, u)        `sum` plus the value of the neighbour `u`
//   fetch(c, u)           prefetches that value
//   item(c, p, sum)       the rest of the body

// Within the slack that follows every array.
#define FAL_PAIRS_AHEAD 240

FAL_INLINE long FAL_STAGE(plan)(FAL_CONTEXT* c) {
  const fal_shape shape = c->FAL_GRAPH.shape;
  if (c->worker.control->phase != FAL_BEGUN || shape.owned == 0) return 0;
  const int shift = abs(c->FAL_STAGE(tile_shift));
  fal_plan_chunks(&c->worker, 1, ((shape.first + shape.owned - 1) >> shift) - (shape.first >> shift) + 1, 1,
                  1);
  return shape.owned + shape.arcs;
}

// Among so many scattered stores a core loses track of both streams, and runs at half speed unless asked.
FAL_INLINE void FAL_STAGE(add_tile)(FAL_CONTEXT* c, __global FAL_SUM* sums, long from,
                                    __global const long* bounds) {
  __global const uint* pair = c->FAL_STAGE(tile_edges) + bounds[0];
  __global const uint* end = c->FAL_STAGE(tile_edges) + bounds[1];
#define FAL_ADD_PAIR(pair) sums[(pair) >> 16] = FAL_STAGE(add)(c, sums[(pair) >> 16], from + ((pair)&0xffff))
  FAL_FOR (; end - pair >= 4; pair += 4) {
    FAL_PREFETCH(pair + 1024);
    FAL_STAGE(fetch)(c, from + (pair[FAL_PAIRS_AHEAD] & 0xffff));
#pragma unroll
    for (int i = 0; i < 4; ++i) FAL_ADD_PAIR(pair[i]);
  }
  FAL_FOR (; pair < end; ++pair) FAL_ADD_PAIR(*pair);
#undef FAL_ADD_PAIR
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
    const long own_first = max(shape.first - base, 0L);
    const long own_end = min(size, shape.first + shape.owned - base);
    FAL_STAGE(start)(c);
    FAL_FOR (long i = own_first; !tiled && i < own_end; ++i) {
      FAL_SUM sum = 0;
      FAL_PREFETCH(edges + bounds[base + i] + 512);
      FAL_FOR (long e = bounds[base + i], end = bounds[base + i + 1]; e < end; ++e)
        sum = FAL_STAGE(add)(c, sum, edges[e]);
      sums[i] = sum;
    }
    for (long i = 0; tiled && i < size; ++i) sums[i] = 0;
    for (long from = 0; tiled && from < blocks; ++from)
      FAL_STAGE(add_tile)(c, sums, from << shift, bounds + from * blocks + block);
    // Short runs keep the partial results of reductions short, and so precise.
    for (long first = own_first; first < own_end; first += 8192) {
      FAL_STAGE(start)(c);
      for (long i = first; i < min(first + 8192, own_end); ++i) FAL_STAGE(item)(c, base + i, sums[i]);
      FAL_STAGE(finish)(c);
    }
  }
}

#include "stage_end.cl"
#undef FAL_SUM
