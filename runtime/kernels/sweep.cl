// The skeleton that suits every loop: each item once, in chunks.
//
// Expects FAL_ITEM_COST, a guess in edges, and FAL_STAGE(name) for:
//   start(c), finish(c)   around each chunk
//   item(c, i)            the body
// and either FAL_GRAPH, whose points are the items, or:
//   count(c)              how many there are; the partitions take runs of them, in order
//   FAL_RECEIVES          if instead each partition has items of its own, which an exchange brought
// FAL_SIFTS if many points may have nothing to do:
//   filter(c, p)          false only for such a point
//   fetch_point(c, p)     prefetches its lists

#ifdef FAL_RECEIVES
#define FAL_IS_USED FAL_PARTITIONED
#else
#define FAL_IS_USED true
#endif

FAL_INLINE long FAL_STAGE(plan)(FAL_CONTEXT* c) {
  const fal_where control = c->worker.control;
  if (!FAL_IS_USED || control->phase != FAL_BEGUN) return 0;
#ifdef FAL_GRAPH
  control->base = c->FAL_GRAPH.shape.first;
  const long count = c->FAL_GRAPH.shape.owned;
#elif defined(FAL_RECEIVES)
  control->base = 0;
  const long count = FAL_STAGE(count)(c);
#else
  const long all = max(FAL_STAGE(count)(c), 0L);
  control->base = fal_dealt(control, all, control->partition);
  const long count = fal_dealt(control, all, control->partition + 1) - control->base;
#endif
  if (count <= 0) return 0;
  // Neighbours often lie close by, so workers in short chunks would keep taking each other's cache lines.
  const long most = clamp(count / 256 / c->worker.count, 512L, 16384L);
  fal_plan_chunks(&c->worker, 1, count, FAL_ITEM_COST == 1 ? 64 : 1, FAL_ITEM_COST == 1 ? 8192 : most);
  return count == 1 ? 1 : min(count, 1L << 32) * FAL_ITEM_COST;
}

#include "sweep_work.cl"

#include "stage_end.cl"
#undef FAL_ITEM_COST
#undef FAL_RECEIVES
#undef FAL_SIFTS
#undef FAL_IS_USED
