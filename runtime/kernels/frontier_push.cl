// The phases of frontier.cl that visit the candidates, in batches whose memory is asked for ahead.

// Fills `batch` from the bitmap, going on at `*word`. Gives how many points it holds, or -1 at the end.
FAL_INLINE int FAL_STAGE(take_bitmap)(FAL_CONTEXT* c, int* batch, long* word, long* last) {
  fal_candidates* set = FAL_CANDIDATES;
  if (*word == *last && !fal_take_chunk(&c->worker, word, last)) return -1;
  __global uint* bitmap = fal_bitmap(&c->worker, set, !set->head->side);
  const fal_bool deferring = set->head->deferring;
  int size = 0;
  FAL_FOR (; *word < *last && size <= FAL_BATCH - 32; ++*word) {
    uint bits = bitmap[*word];
    if (bits == 0) continue;
    bitmap[*word] = 0;
    if (deferring) {
      uint waiting = bits;
      FAL_KEEP_BITS(waiting, *word, p, FAL_STAGE(waits)(c, p));
      bits &= ~waiting;
      FAL_STAGE(track_word)(c, *word, waiting);
      fal_enqueue_word(set, *word, fal_set_bits(c->worker.exclusive, set->bits + *word, waiting));
    }
    FAL_FOR_BITS (p, *word, bits) batch[size++] = p;
  }
  return size;
}

// Fills `batch` from the queues: the worker's own first, whose points are in its cache, then those `*turn`
// further on.
FAL_INLINE int FAL_STAGE(take_queue)(FAL_CONTEXT* c, int* batch, long* turn) {
  fal_candidates* set = FAL_CANDIDATES;
  const int side = !set->head->side;
  const uint chunk = c->worker.alone ? FAL_BATCH : c->worker.control->chunk;
  FAL_FOR (; *turn < c->worker.count; ++*turn) {
    const int owner = c->worker.id + *turn - (c->worker.id + *turn < c->worker.count ? 0 : c->worker.count);
    __global fal_tally* tally = fal_tallies(set) + owner;
    const uint count = tally->count[side];
    if (tally->cursor >= count) continue;
    const uint first =
        FAL_EITHER(c->worker.alone, (tally->cursor += chunk) - chunk, atomic_add(&tally->cursor, chunk));
    __global const int* queue = fal_queue(&c->worker, set, side, owner);
    __global uint* bitmap = fal_bitmap(&c->worker, set, side);
    const fal_bool marked = set->head->marked;
    const fal_bool deferring = set->head->deferring && set->marking;
    // Those that wait gather at the far end, so that telling the two apart takes no branch.
    int size = 0;
    int waiting = FAL_BATCH;
    FAL_FOR (uint i = first; i < min(first + chunk, count); ++i) {
      const int p = queue[i];
      if (marked) bitmap[p >> 5] = 0;
      const fal_bool waits = deferring && FAL_STAGE(waits)(c, p);
      batch[size] = batch[waiting - 1] = p;
      size += !waits;
      waiting -= waits;
    }
    FAL_FOR (int i = FAL_BATCH - 1; i >= waiting; --i) FAL_STAGE(activate)(c, batch[i]);
    return size;
  }
  return -1;
}

FAL_INLINE int FAL_STAGE(take_flood)(FAL_CONTEXT* c, int* batch) {
  fal_candidates* set = FAL_CANDIDATES;
  int size = 0;
#ifdef FAL_FLOODS
  FAL_FOR (int i = 0; i < set->flooded; ++i) {
    const int p = set->flood[i];
    const int cost = FAL_FORWARD(degree)(&c->FAL_GRAPH, p) + 2;
#ifndef FAL_PLATEAUS
    // Its key may yet improve, and a hub is too dear to visit twice.
    if (cost > FAL_FEW_ARCS && cost > set->flood_budget) {
      FAL_STAGE(track)(c, p);
      fal_collect(&c->worker, set, p);
      continue;
    }
#endif
    batch[size++] = p;
    set->flood_budget -= cost;
  }
  set->flooded = 0;
#endif
  return size;
}

#ifdef FAL_FORWARD
// Memory is asked for in three steps: a point's bounds, its list, and what the list leads to.
FAL_INLINE void FAL_STAGE(look_ahead)(FAL_CONTEXT* c, const int* batch, int i, int size) {
  const fal_graph* g = &c->FAL_GRAPH;
  const int far = batch[min(i + 2 * FAL_PUSH_AHEAD, size - 1)];
  FAL_STAGE(fetch_point)(c, far);
  FAL_PREFETCH(FAL_FORWARD(bounds)(g) + fal_bounds_at(g, far));
  const long listed = FAL_FORWARD(begin)(g, batch[min(i + FAL_PUSH_AHEAD, size - 1)]);
  FAL_PREFETCH(FAL_FORWARD(ends)(g) + listed);
  FAL_FETCH_WEIGHT(FAL_FORWARD, listed);
  if (!FAL_HAS_LONG_LISTS(g)) return;
  FAL_PREFETCH(FAL_FORWARD(ends)(g) + listed + 16);
  FAL_PREFETCH(FAL_FORWARD(ends)(g) + listed + 32);
  FAL_FETCH_WEIGHT(FAL_FORWARD, listed + 16);
  FAL_FETCH_WEIGHT(FAL_FORWARD, listed + 32);
  const int next = batch[min(i + 1, size - 1)];
  const long first = FAL_FORWARD(begin)(g, next);
  const long last = min(first + FAL_ARCS_AHEAD, FAL_FORWARD(end)(g, next));
  FAL_FOR (long arc = first; arc < last; ++arc) FAL_STAGE(fetch)(c, FAL_FORWARD(neighbour)(g, arc));
}
#endif

FAL_INLINE void FAL_STAGE(push_batch)(FAL_CONTEXT* c, const int* batch, int size) {
  const fal_graph* g = &c->FAL_GRAPH;
  FAL_FOR (int i = 0; i < size; ++i) {
    const int p = batch[i];
#ifdef FAL_FORWARD
    FAL_STAGE(look_ahead)(c, batch, i, size);
#else
    FAL_STAGE(fetch_point)(c, batch[min(i + FAL_PUSH_AHEAD, size - 1)]);
#endif
    if (!FAL_BEGIN(p,
                   FAL_CANDIDATES->marking ? FAL_STAGE(key)(c, p) : FAL_AS_KEY(FAL_CANDIDATES->head->best)))
      continue;
#ifdef FAL_FORWARD
    const long end = FAL_FORWARD(end)(g, p);
    FAL_FOR (long arc = FAL_FORWARD(begin)(g, p); arc < end; ++arc) {
      if (arc + FAL_ARCS_AHEAD < end) {
        FAL_STAGE(fetch)(c, FAL_FORWARD(neighbour)(g, arc + FAL_ARCS_AHEAD));
        const long further = min(arc + 8 * FAL_ARCS_AHEAD, end);
        FAL_PREFETCH(FAL_FORWARD(ends)(g) + further);
        FAL_FETCH_WEIGHT(FAL_FORWARD, further);
      }
      FAL_STAGE(edge)
      (c, p, FAL_FORWARD(neighbour)(g, arc), FAL_EDGE(FAL_FORWARD, arc), FAL_WEIGHT_AT(FAL_FORWARD, arc));
    }
    FAL_STAGE(end)(c, p);
#endif
  }
}

FAL_PHASE void FAL_STAGE(push)(const FAL_CONTEXT* shared, int phase) {
  FAL_COPY_WORKER(shared);
  FAL_STAGE(start)(c);
#ifdef FAL_SAME_OFFERS
  FAL_CANDIDATES->marking = FAL_CANDIDATES->head->marking;
  c->worker.exclusive |= !FAL_CANDIDATES->marking;
#endif
  int batch[FAL_BATCH];
#ifdef FAL_FLOODS
  int flood[FAL_BATCH];
  FAL_CANDIDATES->flood = flood;
  FAL_CANDIDATES->flood_budget = FAL_CANDIDATES->head->flood_budget;
#endif
  fal_bool drained = false;
  for (long place = 0, last = 0; !drained || FAL_CANDIDATES->flooded > 0;) {
    // A short batch could not look ahead, but a plateau must not wait.
#ifdef FAL_PLATEAUS
    const fal_bool floods = FAL_CANDIDATES->flooded > 0;
#else
    const fal_bool floods = drained || FAL_CANDIDATES->flooded >= FAL_BATCH / 4;
#endif
    const int size = floods ? FAL_STAGE(take_flood)(c, batch)
#ifdef FAL_STEADY_KEYS
                     : phase == FAL_PUSH_SORTED ? FAL_STAGE(take_sorted)(c, batch)
#endif
                     : phase == FAL_PUSH_BITMAP ? FAL_STAGE(take_bitmap)(c, batch, &place, &last)
                                                : FAL_STAGE(take_queue)(c, batch, &place);
    drained |= size < 0;
    FAL_STAGE(push_batch)(c, batch, size);
#ifdef FAL_KEEPS_PASSING
    FAL_FOR (int i = 0; i < size; ++i)
      if (FAL_STAGE(filter)(c, batch[i])) FAL_STAGE(activate)(c, batch[i]);
#endif
  }
#ifdef FAL_FLOODS
  fal_tallies(FAL_CANDIDATES)[c->worker.id].flood_edges +=
      FAL_CANDIDATES->head->flood_budget - FAL_CANDIDATES->flood_budget;
#endif
  FAL_STAGE(finish)(c);
}
