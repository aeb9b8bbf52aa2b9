// The skeleton that suits every loop: each item once, in chunks.
//
// Expects FAL_ITEM_COST, a guess in edges, and FAL_STAGE(name) for:
//   start(c), finish(c)   around each chunk
//   item(c, i)            the body
// and either FAL_GRAPH, whose points are the items, or:
//   count(c)              how many there are; they all fall to the first partition

FAL_INLINE long FAL_STAGE(plan)(FAL_CONTEXT* c) {
  if (c->worker.control->phase != FAL_BEGUN) return 0;
#ifdef FAL_GRAPH
  const long count = c->FAL_GRAPH.shape.owned;
#else
  const long count = c->worker.partition == 0 ? FAL_STAGE(count)(c) : 0;
#endif
  if (count <= 0) return 0;
  fal_plan_chunks(&c->worker, 1, count, FAL_ITEM_COST == 1 ? 64 : 1, FAL_ITEM_COST == 1 ? 8192 : 512);
  return count == 1 ? 1 : min(count, 1L << 32) * FAL_ITEM_COST;
}

FAL_PHASE void FAL_STAGE(work)(const FAL_CONTEXT* shared) {
  FAL_COPY_CONTEXT(shared);
  for (long first, last; fal_take_chunk(&c->worker, &first, &last);) {
    FAL_STAGE(start)(c);
    for (long i = first; i < last; ++i) FAL_STAGE(item)(c, i);
    FAL_STAGE(finish)(c);
  }
}

#undef FAL_STAGE
#undef FAL_GRAPH
#undef FAL_ITEM_COST
