// The part of frontier.cl that one worker runs between phases: what to do next, and how far to go.
//
// Expects of the schedule, as FAL_STAGE(name):
//   estimate(c, total)            guesses the round's edges, and under FAL_BEST_FIRST sets its limit
//   plan_phase(c, phase, total)   sizes a scan, a pull or a push (FAL_PUSH_QUEUES) from `total` candidates
//   tidy(c)                       clears the bitmap that a pull has read, or plans that and gives the cost

#ifdef FAL_TRACKS_KEYS
// Gives the range of the keys that the workers have tracked, and starts a new one if asked.
FAL_INLINE void FAL_STAGE(key_range)(FAL_CONTEXT* c, FAL_KEY* least, FAL_KEY* greatest, fal_bool restart) {
  *least = FAL_KEY_GREATEST;
  *greatest = FAL_KEY_LEAST;
  FAL_FOR (int i = 0; i < c->worker.count; ++i) {
    __global fal_tally* tally = fal_tallies(FAL_CANDIDATES) + i;
    if (FAL_AS_KEY(tally->least) < *least) *least = FAL_AS_KEY(tally->least);
    if (FAL_AS_KEY(tally->greatest) > *greatest) *greatest = FAL_AS_KEY(tally->greatest);
    if (!restart) continue;
    FAL_AS_KEY(tally->least) = FAL_KEY_GREATEST;
    FAL_AS_KEY(tally->greatest) = FAL_KEY_LEAST;
  }
}
#endif

FAL_INLINE long FAL_STAGE(plan_scan)(FAL_CONTEXT* c) {
  FAL_CANDIDATES->head->stale = false;
  FAL_CANDIDATES->head->marking = true;
  FAL_CANDIDATES->head->edges = 0;
  fal_collect_on(&c->worker, FAL_CANDIDATES, !FAL_CANDIDATES->head->side);
#ifdef FAL_TRACKS_KEYS
  FAL_KEY least, greatest;
  FAL_STAGE(key_range)(c, &least, &greatest, true);
#endif
  FAL_STAGE(plan_phase)(c, FAL_SCAN, 0);
  return fal_bitmap_words(FAL_CANDIDATES->points) * 8L;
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
  c->worker.control->active = total;
  const long edges = FAL_STAGE(estimate)(c, total);
  fal_collect_on(&c->worker, FAL_CANDIDATES, !head->side);
  head->marked = head->marking;
  // A flood is one worker's, so it may not go on much longer than the round would.
  head->flood_budget = head->deferring ? 8 * edges / c->worker.count + 256 : 0;
#ifdef FAL_PLATEAUS
  head->flood_budget += head->deferring ? 65536 : 0;
#endif
#ifdef FAL_SAME_OFFERS
  // Where all offers are equal and the queues cannot overflow, a round needs neither atomics nor a bitmap: at
  // worst two workers store the same value and both queue the point. An exchange may bring any number.
  head->marking = FAL_PARTITIONED ||
                  !(may_pull && head->uniform && total * shape.max_degree <= fal_queue_capacity(shape.slots));
#endif
#ifdef FAL_BACKWARD
  // A pull looks at every point, but leaves most at their first neighbours.
  if (may_pull && head->marked && head->marking && edges > shape.arcs / FAL_PULL_SHARE + shape.owned / 2) {
    FAL_STAGE(plan_phase)(c, FAL_PULL, total);
    return edges;
  }
#endif
  FAL_STAGE(plan_phase)(c, FAL_PUSH_QUEUES, total);
  return edges + total / 4;
}

FAL_PHASE long FAL_STAGE(plan)(FAL_CONTEXT* c) {
  __global fal_frontier* head = FAL_CANDIDATES->head;
  const int phase = c->worker.control->phase;
  FAL_STAGE(start)(c);
#ifdef FAL_STEADY_KEYS
  if (FAL_STAGE(sorts)(c, phase)) return FAL_STAGE(plan_sorted)(c, phase);
#endif
  if (phase == FAL_BEGUN) {
#ifdef FAL_BY_LEVEL
    const FAL_KEY level = FAL_STAGE(level)(c);
    if (level <= FAL_AS_KEY(head->level) || level >= FAL_AS_KEY(head->horizon)) head->stale = true;
    FAL_AS_KEY(head->level) = level;
#endif
    if (head->stale) return FAL_STAGE(plan_scan)(c);
  } else if (phase != FAL_SCAN) {
    const long tidying = phase == FAL_PULL ? FAL_STAGE(tidy)(c) : 0;
    if (tidying > 0) return tidying;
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
