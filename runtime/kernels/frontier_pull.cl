// The phase of frontier.cl in which each point that can still change looks for candidates among its
// neighbours.

#ifdef FAL_BACKWARD
// Takes the offers of the candidates among the neighbours of `t`, until it can change no more.
FAL_INLINE void FAL_STAGE(pull_to)(FAL_CONTEXT* c, int t, __global const uint* frontier, FAL_PULLED_KEY best,
                                   fal_bool uniform) {
  const fal_graph* g = &c->FAL_GRAPH;
  const long end = FAL_BACKWARD(end)(g, t);
  FAL_FOR (long first = FAL_BACKWARD(begin)(g, t); first < end; first += FAL_PROBES) {
    FAL_FOR (uint found = fal_probe(frontier, FAL_BACKWARD(ends)(g) + first, end - first); found != 0;
             found &= found - 1) {
      const long arc = first + FAL_LOWEST_BIT(found);
      const int p = FAL_BACKWARD(neighbour)(g, arc);
      if (!FAL_BEGIN(p, uniform ? best : FAL_STAGE(key)(c, p))) continue;
      FAL_STAGE(edge)(c, p, t, FAL_EDGE(FAL_BACKWARD, arc), FAL_WEIGHT_AT(FAL_BACKWARD, arc));
      if (!FAL_STAGE(open)(c, t, best)) return;
    }
  }
}

FAL_PHASE void FAL_STAGE(pull)(const FAL_CONTEXT* shared) {
  FAL_COPY_WORKER(shared);
  FAL_STAGE(start)(c);
  const fal_graph* g = &c->FAL_GRAPH;
  __global const uint* frontier = fal_bitmap(&c->worker, FAL_CANDIDATES, !FAL_CANDIDATES->head->side);
  FAL_OPEN_PULL;
  // A chunk's points, and their words of the bitmaps, are this worker's alone.
  c->worker.exclusive = true;
  int batch[FAL_BATCH];
  for (long first, last; fal_take_chunk(&c->worker, &first, &last);) {
    FAL_FOR (long word = first; word < last;) {
      int size = 0;
      FAL_FOR (; word < last && size <= FAL_BATCH - 32; ++word) {
        uint open = fal_present(word, g->shape.owned);
        FAL_KEEP_BITS(open, word, t, FAL_STAGE(open)(c, t, best));
        FAL_FOR (int line = 0; open != 0 && line < 32; line += 8)
          FAL_PREFETCH(FAL_BACKWARD(bounds)(g) + fal_bounds_at(g, word * 32 + FAL_BOUNDS_AHEAD + line));
        FAL_KEEP_BITS(open, word, t, FAL_BACKWARD(end)(g, t) > FAL_BACKWARD(begin)(g, t));
        FAL_FOR_BITS (t, word, open) batch[size++] = t;
      }
      FAL_FOR (int i = -FAL_PULL_AHEAD; i < size; ++i) {
        if (i + FAL_PULL_AHEAD < size) {
          __global const int* list =
              FAL_BACKWARD(ends)(g) + FAL_BACKWARD(begin)(g, batch[i + FAL_PULL_AHEAD]);
          FAL_PREFETCH(list);
          FAL_PREFETCH(list + FAL_PROBES - 1);
        }
        if (i < 0) continue;
        FAL_STAGE(pull_to)(c, batch[i], frontier, best, uniform);
      }
    }
#ifdef FAL_KEEPS_PASSING
    FAL_FOR (long word = first; word < last; ++word) {
      FAL_FOR_BITS (p, word, frontier[word])
        if (FAL_STAGE(filter)(c, p)) FAL_STAGE(activate)(c, p);
    }
#endif
  }
  FAL_STAGE(finish)(c);
}
#endif
