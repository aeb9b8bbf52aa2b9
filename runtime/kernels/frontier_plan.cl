// The part of frontier.cl that one worker runs between phases: what to do next, and how far to go.

#ifdef FAL_TRACKS_KEYS
// Gives the range of the keys that the workers have tracked, and starts a new one if asked.
FAL_INLINE void FAL_STAGE(key_range)(FAL_CONTEXT* c, FAL_KEY* least, FAL_KEY* greatest, fal_bool restart) {
  *least = FAL_KEY_GREATEST;
  *greatest = FAL_KEY_LEAST;
  FAL_AS_WRITTEN for (int i = 0; i < c->worker.count; ++i) {
    __global fal_lane* lane = fal_lanes(FAL_CANDIDATES) + i;
    if (FAL_AS_KEY(lane->least) < *least) *least = FAL_AS_KEY(lane->least);
    if (FAL_AS_KEY(lane->greatest) > *greatest) *greatest = FAL_AS_KEY(lane->greatest);
    if (!restart) continue;
    FAL_AS_KEY(lane->least) = FAL_KEY_GREATEST;
    FAL_AS_KEY(lane->greatest) = FAL_KEY_LEAST;
  }
}
#endif

// Guesses from a sample how many edges the round will follow. Under FAL_BEST_FIRST it also sets the limit: a
// round takes only enough of the best candidates to pay for putting off the others, so the width of a bucket
// follows the data.
FAL_INLINE long FAL_STAGE(estimate)(FAL_CONTEXT* c, long total) {
#ifdef FAL_FORWARD
  const fal_graph* g = &c->FAL_GRAPH;
#ifndef FAL_BEST_FIRST
  if (total * g->shape.max_degree < g->shape.arcs / 64) return total * min(g->shape.max_degree, 16) + 1;
#endif
  int sample[FAL_SAMPLES];
  const int wanted = g->shape.max_degree > 64 ? FAL_SAMPLES : clamp(total / 256, 16L, (long)FAL_SAMPLES);
  const int size = fal_sample(&c->worker, FAL_CANDIDATES, total, wanted, sample);
  long edges = 0;
#ifdef FAL_BEST_FIRST
  if (FAL_CANDIDATES->head->deferring) {
    FAL_KEY keys[FAL_SAMPLES];
    FAL_AS_WRITTEN for (int i = 0; i < size; ++i) keys[i] = FAL_STAGE(key)(c, sample[i]);
    const long budget = max(FAL_EDGES_PER_CANDIDATE * total, 64L) * size / total;
    FAL_KEY limit = keys[0];
    FAL_AS_WRITTEN for (int left = size; left > 0 && edges < budget;) {
      limit = keys[0];
      FAL_AS_WRITTEN for (int i = 1; i < left; ++i) limit = FAL_BEFORE(keys[i], limit) ? keys[i] : limit;
      FAL_AS_WRITTEN for (int i = left - 1; i >= 0; --i) {
        if (FAL_BEFORE(limit, keys[i])) continue;
        edges += FAL_FORWARD(degree)(g, sample[i]) + 2;
        keys[i] = keys[--left];
        sample[i] = sample[left];
      }
    }
    FAL_AS_KEY(FAL_CANDIDATES->head->limit) = limit;
    return edges * (total / size) + 1;
  }
#endif
  FAL_AS_WRITTEN for (int i = 0; i < size; ++i) edges += FAL_FORWARD(degree)(g, sample[i]) + 2;
  return edges * (total / size) + 1;
#else
#ifdef FAL_BEST_FIRST
  FAL_AS_KEY(FAL_CANDIDATES->head->limit) =
      FAL_BEFORE(FAL_KEY_LEAST, FAL_KEY_GREATEST) ? FAL_KEY_GREATEST : FAL_KEY_LEAST;
#endif
  return total * 16;
#endif
}

FAL_INLINE long FAL_STAGE(plan_scan)(FAL_CONTEXT* c) {
  FAL_CANDIDATES->head->stale = false;
  FAL_CANDIDATES->head->marking = true;
  fal_collect_on(&c->worker, FAL_CANDIDATES, 0);
#ifdef FAL_TRACKS_KEYS
  FAL_KEY least, greatest;
  FAL_STAGE(key_range)(c, &least, &greatest, true);
#endif
  const int words = fal_bitmap_words(FAL_CANDIDATES->points);
  fal_plan_chunks(&c->worker, FAL_SCAN, words, 16, 1024);
  return words * 8L;
}

FAL_INLINE long FAL_STAGE(plan_round)(FAL_CONTEXT* c) {
  __global fal_frontier* head = FAL_CANDIDATES->head;
  const fal_shape shape = c->FAL_GRAPH.shape;
#ifdef FAL_PULLS_ONLY_UNDIRECTED
  fal_bool may_pull = shape.undirected;
#else
  fal_bool may_pull = true;
#endif
  // A pull must see the candidates among all neighbours.
  may_pull &= FAL_VISITED == shape.slots;
#ifdef FAL_BEST_FIRST
  head->deferring = FAL_STAGE(in_order)(c);
#endif
#ifdef FAL_TRACKS_KEYS
  FAL_KEY least, greatest;
  FAL_STAGE(key_range)(c, &least, &greatest, true);
  FAL_AS_KEY(head->best) = FAL_BEFORE(least, greatest) ? least : greatest;
  head->uniform = least == greatest;
#endif
#ifdef FAL_BY_LEVEL
  // A scan collects one level, and tracks the keys beyond it.
  const fal_bool scanned = c->worker.control->phase == FAL_SCAN;
  if (scanned) {
    FAL_AS_KEY(head->horizon) = least;
    FAL_AS_KEY(head->best) = FAL_AS_KEY(head->level);
    head->uniform = true;
  }
  FAL_AS_KEY(head->limit) = FAL_AS_KEY(head->level);
  head->deferring = !scanned && greatest > FAL_AS_KEY(head->level);
  may_pull &= !head->deferring;
#endif

  const long total = fal_collected(&c->worker, FAL_CANDIDATES);
  if (total == 0) return 0;
  const long edges = FAL_STAGE(estimate)(c, total);
  fal_collect_on(&c->worker, FAL_CANDIDATES, !head->side);
  const int words = fal_bitmap_words(shape.slots);
  head->marked = head->marking;
  // A flood is one worker's, so it may not go on much longer than the round would.
  head->flood_budget = head->deferring ? 8 * edges / c->worker.count + 65536 : 0;
#ifdef FAL_SAME_OFFERS
  // Where all offers are equal and the queues cannot overflow, a round needs neither atomics nor a bitmap: at
  // worst two workers store the same value and both queue the point. An exchange may bring any number.
  head->marking = FAL_PARTITIONED ||
                  !(may_pull && head->uniform && total * shape.max_degree <= fal_queue_capacity(shape.slots));
#endif
#ifdef FAL_BACKWARD
  // A pull looks at every point, but leaves most at their first neighbours.
  if (may_pull && head->marked && head->marking && edges > shape.arcs / FAL_PULL_SHARE + shape.owned / 2) {
    fal_plan_chunks(&c->worker, FAL_PULL, words, FAL_BATCH / 32, 1024);
    return edges;
  }
#endif
  if (total > fal_queue_capacity(shape.slots))
    fal_plan_chunks(&c->worker, FAL_PUSH_BITMAP, words, 1, 512);
  else
    fal_plan_chunks(&c->worker, FAL_PUSH_QUEUES, total * 4, 1, FAL_BATCH);
  return edges + total / 4;
}

FAL_PHASE long FAL_STAGE(plan)(FAL_CONTEXT* c) {
  __global fal_frontier* head = FAL_CANDIDATES->head;
  const int phase = c->worker.control->phase;
  FAL_STAGE(start)(c);
  if (phase == FAL_BEGUN) {
#ifdef FAL_BY_LEVEL
    const FAL_KEY level = FAL_STAGE(level)(c);
    if (level <= FAL_AS_KEY(head->level) || level >= FAL_AS_KEY(head->horizon)) head->stale = true;
    FAL_AS_KEY(head->level) = level;
#endif
    if (head->stale) return FAL_STAGE(plan_scan)(c);
  } else if (phase != FAL_SCAN) {
    if (phase == FAL_PULL) {
      __global uint* visited = fal_bitmap(&c->worker, FAL_CANDIDATES, !head->side);
      const int words = fal_bitmap_words(FAL_CANDIDATES->points);
      for (int i = 0; i < words; ++i) visited[i] = 0;
    }
#ifdef FAL_BEST_FIRST
    // Once order is not free, one round that puts nothing off catches up with a true round.
    if (!head->deferring) return 0;
    if (FAL_PARTITIONED && c->worker.control->spent >= c->worker.control->budget) {
      c->worker.control->unfinished = fal_collected(&c->worker, FAL_CANDIDATES) > 0;
      return 0;
    }
#else
    return 0;
#endif
  }
  return FAL_STAGE(plan_round)(c);
}
