// The part of frontier.cl that all workers run: scan, push and pull.

FAL_INLINE void FAL_STAGE(scan)(FAL_CONTEXT* c) {
  fal_candidates* set = FAL_CANDIDATES;
  __global uint* other = fal_bitmap(&c->worker, set, 1);
  const long owned = c->FAL_GRAPH.shape.owned;
  for (long first, last; fal_take_chunk(&c->worker, &first, &last);) {
    for (long word = first; word < last; ++word) {
      uint bits = 0;
      const long size = min(owned - word * 32, 32L);
      for (long i = 0; i < size; ++i) bits |= (uint)FAL_STAGE(filter)(c, word * 32 + i) << i;
#if defined(FAL_BY_LEVEL)
      const FAL_KEY level = FAL_STAGE(level)(c);
      FAL_KEY least = c->FAL_STAGE(least);
      for (long i = 0; i < size; ++i) {
        const FAL_KEY key = FAL_STAGE(key)(c, word * 32 + i);
        const FAL_KEY later = key > level ? key : FAL_KEY_GREATEST;
        least = later < least ? later : least;
      }
      c->FAL_STAGE(least) = least;
#elif defined(FAL_TRACKS_KEYS)
      for (uint left = bits; left != 0; left &= left - 1)
        FAL_STAGE(track)(c, word * 32 + FAL_LOWEST_BIT(left));
#endif
      set->bits[word] = bits;
      other[word] = 0;
      fal_enqueue_word(set, word, bits);
    }
  }
}

// Whether the candidate is put off to a later round.
FAL_INLINE fal_bool FAL_STAGE(waits)(FAL_CONTEXT* c, int p) {
#if defined(FAL_BEST_FIRST) || defined(FAL_BY_LEVEL)
  return FAL_BEFORE(FAL_AS_KEY(FAL_CANDIDATES->head->limit), FAL_STAGE(key)(c, p));
#else
  return false;
#endif
}

// Fills `batch` from the bitmap, going on at `*word`. Gives how many points it holds, or -1 at the end.
FAL_INLINE int FAL_STAGE(take_bitmap)(FAL_CONTEXT* c, int* batch, long* word, long* last) {
  fal_candidates* set = FAL_CANDIDATES;
  if (*word == *last && !fal_take_chunk(&c->worker, word, last)) return -1;
  __global uint* bitmap = fal_bitmap(&c->worker, set, !set->head->side);
  const fal_bool deferring = set->head->deferring;
  int size = 0;
  for (; *word < *last && size <= FAL_BATCH - 32; ++*word) {
    uint bits = bitmap[*word];
    if (bits == 0) continue;
    bitmap[*word] = 0;
    if (deferring) {
      uint waiting = 0;
      for (int i = 0; i < 32; ++i) waiting |= (uint)FAL_STAGE(waits)(c, *word * 32 + i) << i;
      waiting &= bits;
      bits &= ~waiting;
#ifdef FAL_TRACKS_KEYS
      for (uint left = waiting; left != 0; left &= left - 1)
        FAL_STAGE(track)(c, *word * 32 + FAL_LOWEST_BIT(left));
#endif
      fal_enqueue_word(set, *word, fal_set_bits(c->worker.exclusive, set->bits + *word, waiting));
    }
    for (; bits != 0; bits &= bits - 1) batch[size++] = *word * 32 + FAL_LOWEST_BIT(bits);
  }
  return size;
}

// Fills `batch` from the queues: the worker's own first, whose points are in its cache, then those `*turn`
// further on.
FAL_INLINE int FAL_STAGE(take_queue)(FAL_CONTEXT* c, int* batch, long* turn) {
  fal_candidates* set = FAL_CANDIDATES;
  const int side = !set->head->side;
  const uint chunk = c->worker.alone ? FAL_BATCH : c->worker.control->chunk;
  for (; *turn < c->worker.count; ++*turn) {
    const int owner = c->worker.id + *turn - (c->worker.id + *turn < c->worker.count ? 0 : c->worker.count);
    __global fal_lane* lane = fal_lanes(set) + owner;
    const uint count = lane->count[side];
    if (lane->cursor >= count) continue;
    const uint first = c->worker.alone ? (lane->cursor += chunk) - chunk : atomic_add(&lane->cursor, chunk);
    __global const int* queue = fal_queue(&c->worker, set, side, owner);
    __global uint* bitmap = fal_bitmap(&c->worker, set, side);
    const fal_bool deferring = set->head->deferring;
    int size = 0;
    for (uint i = first; i < min(first + chunk, count); ++i) {
      const int p = queue[i];
      bitmap[p >> 5] = 0;
      if (deferring && FAL_STAGE(waits)(c, p))
        FAL_STAGE(activate)(c, p);
      else
        batch[size++] = p;
    }
    return size;
  }
  return -1;
}

FAL_INLINE void FAL_STAGE(push_batch)(FAL_CONTEXT* c, const int* batch, int size) {
  const fal_graph* g = &c->FAL_GRAPH;
  for (int i = 0; i < size; ++i) {
    FAL_STAGE(fetch_point)(c, batch[i]);
#ifdef FAL_FORWARD
    FAL_PREFETCH(FAL_FORWARD(bounds)(g) + batch[i]);
#endif
  }
  for (int i = 0; i < size; ++i) {
    const int p = batch[i];
#ifdef FAL_FORWARD
    // Memory is asked for in three steps: a point's bounds, its list, and what the list leads to.
    const long listed = FAL_FORWARD(begin)(g, batch[min(i + 6, size - 1)]);
    FAL_PREFETCH(FAL_FORWARD(ends)(g) + listed);
    FAL_FETCH_WEIGHT(FAL_FORWARD, listed);
    const fal_bool scattered = g->shape.edges > 8L * g->shape.points;
    if (scattered) {
      FAL_PREFETCH(FAL_FORWARD(ends)(g) + listed + 16);
      FAL_PREFETCH(FAL_FORWARD(ends)(g) + listed + 32);
      FAL_FETCH_WEIGHT(FAL_FORWARD, listed + 16);
      FAL_FETCH_WEIGHT(FAL_FORWARD, listed + 32);
      const int next = batch[min(i + 1, size - 1)];
      const long first = FAL_FORWARD(begin)(g, next);
      const long last = min(first + 32, FAL_FORWARD(end)(g, next));
      for (long arc = first; arc < last; ++arc) FAL_STAGE(fetch)(c, FAL_FORWARD(neighbour)(g, arc));
    }
#endif
    if (!FAL_BEGIN(p, FAL_STAGE(key)(c, p))) continue;
#ifdef FAL_FORWARD
    const long end = FAL_FORWARD(end)(g, p);
    for (long arc = FAL_FORWARD(begin)(g, p); arc < end; ++arc) {
      if (arc + 32 < end) FAL_STAGE(fetch)(c, FAL_FORWARD(neighbour)(g, arc + 32));
      FAL_STAGE(edge)
      (c, p, FAL_FORWARD(neighbour)(g, arc), FAL_EDGE(FAL_FORWARD, arc), FAL_WEIGHT_AT(FAL_FORWARD, arc));
    }
    FAL_STAGE(end)(c, p);
#endif
  }
#ifdef FAL_KEEPS_PASSING
  for (int i = 0; i < size; ++i)
    if (FAL_STAGE(filter)(c, batch[i])) FAL_STAGE(activate)(c, batch[i]);
#endif
}

FAL_INLINE void FAL_STAGE(push)(FAL_CONTEXT* c, fal_bool from_bitmap) {
  int batch[FAL_BATCH];
  for (long place = 0, last = 0;;) {
    const int size = from_bitmap ? FAL_STAGE(take_bitmap)(c, batch, &place, &last)
                                 : FAL_STAGE(take_queue)(c, batch, &place);
    if (size < 0) return;
    FAL_STAGE(push_batch)(c, batch, size);
  }
}

#ifdef FAL_BACKWARD
FAL_INLINE void FAL_STAGE(pull)(FAL_CONTEXT* c) {
  const fal_graph* g = &c->FAL_GRAPH;
  __global const uint* frontier = fal_bitmap(&c->worker, FAL_CANDIDATES, !FAL_CANDIDATES->head->side);
#ifdef FAL_KEY
  const FAL_KEY best = FAL_AS_KEY(FAL_CANDIDATES->head->best);
  const fal_bool uniform = FAL_CANDIDATES->head->uniform;
#else
  const int best = 0;
#endif
  // A chunk's points, and their words of the bitmaps, are this worker's alone.
  c->worker.exclusive = true;
  int batch[FAL_BATCH];
  for (long first, last; fal_take_chunk(&c->worker, &first, &last);) {
    const long chunk_end = min(last * 32, (long)g->shape.points);
    for (long base = first * 32; base < chunk_end; base += FAL_BATCH) {
      int size = 0;
      for (long t = base; t < min(base + FAL_BATCH, chunk_end); ++t) {
        batch[size] = t;
        size += FAL_STAGE(open)(c, t, best) & (FAL_BACKWARD(degree)(g, t) > 0);
      }
      for (int i = 0; i < size; ++i) {
        FAL_PREFETCH(FAL_BACKWARD(ends)(g) + FAL_BACKWARD(begin)(g, batch[min(i + 24, size - 1)]));
        const int t = batch[i];
        const long end = FAL_BACKWARD(end)(g, t);
        for (long arc = FAL_BACKWARD(begin)(g, t); arc < end; ++arc) {
          const int p = FAL_BACKWARD(neighbour)(g, arc);
          if (!fal_has_bit(frontier, p) || !FAL_BEGIN(p, uniform ? best : FAL_STAGE(key)(c, p))) continue;
          FAL_STAGE(edge)(c, p, t, FAL_EDGE(FAL_BACKWARD, arc), FAL_WEIGHT_AT(FAL_BACKWARD, arc));
          if (!FAL_STAGE(open)(c, t, best)) break;
        }
      }
    }
#ifdef FAL_KEEPS_PASSING
    for (long word = first; word < last; ++word)
      for (uint bits = frontier[word]; bits != 0; bits &= bits - 1)
        if (FAL_STAGE(filter)(c, word * 32 + FAL_LOWEST_BIT(bits)))
          FAL_STAGE(activate)(c, word * 32 + FAL_LOWEST_BIT(bits));
#endif
  }
}
#endif

FAL_INLINE void FAL_STAGE(work)(FAL_CONTEXT* c) {
  const int phase = c->worker.control->phase;
  FAL_STAGE(start)(c);
  if (phase == FAL_SCAN) FAL_STAGE(scan)(c);
#ifdef FAL_BACKWARD
  else if (phase == FAL_PULL)
    FAL_STAGE(pull)(c);
#endif
  else
    FAL_STAGE(push)(c, phase == FAL_PUSH_BITMAP);
  FAL_STAGE(finish)(c);
}
