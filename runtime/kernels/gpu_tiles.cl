// tiles.cl on a GPU, where a sum over neighbours is simply the body's first list. The context's tile_bounds
// and tile_edges are those of the graph's own lists.
//
// Expects FAL_GRAPH, FAL_SUM, what gpu_sweep_work.cl does of a body with lists, add(c, sum, u), and
// add_value(c, value), which adds to FAL_SUMS.

FAL_INLINE long FAL_STAGE(plan)(FAL_CONTEXT* c) {
  const fal_shape shape = c->FAL_GRAPH.shape;
  if (here->phase != FAL_BEGUN || shape.owned == 0) return 0;
  fal_plan_chunks(&c->worker, 1, shape.owned, 1, 1);
  return shape.owned + shape.arcs;
}

FAL_INLINE long FAL_STAGE(item_at)(FAL_CONTEXT* c, long i) { return i + c->FAL_GRAPH.shape.first; }
FAL_INLINE fal_bool FAL_STAGE(is_light)(const FAL_CONTEXT* c) { return false; }
FAL_INLINE void FAL_STAGE(survey)(const FAL_CONTEXT* c) {}
FAL_INLINE void FAL_STAGE(weigh)(const FAL_CONTEXT* c) {}
FAL_INLINE int FAL_STAGE(run)(FAL_CONTEXT* c, long p, int after) { return FAL_STAGE(resume)(c, p, after); }

FAL_INLINE int FAL_STAGE(arcs)(FAL_CONTEXT* c, long p, int list) {
  __global const long* bounds = c->FAL_STAGE(tile_bounds) + fal_bounds_at(&c->FAL_GRAPH, p);
  return list == 1 ? bounds[1] - bounds[0] : FAL_STAGE(list_length)(c, p, list);
}

FAL_INLINE void FAL_STAGE(follow)(FAL_CONTEXT* c, long p, int list) {
  if (FAL_LISTS > 1 && list > 1) {
    FAL_STAGE(follow_list)(c, p, list);
    return;
  }
  __global const uint* ends =
      c->FAL_STAGE(tile_edges) + c->FAL_STAGE(tile_bounds)[fal_bounds_at(&c->FAL_GRAPH, p)];
  const uint last = c->worker.last;
  const uint stride = c->worker.stride;
  // Four reads are under way at once. One past the end repeats the first, which is in the cache.
  for (uint i = c->worker.first; i < last; i += 4 * stride) {
    FAL_SUM values[4];
    for (int k = 0; k < 4; ++k)
      values[k] = FAL_STAGE(add)(c, 0, ends[i + k * stride < last ? i + k * stride : i]);
    for (int k = 0; k < 4; ++k) FAL_STAGE(add_value)(c, i + k * stride < last ? values[k] : 0);
  }
}

#include "gpu_rows.cl"

#include "stage_end.cl"
#undef FAL_SUM
