// The phase of frontier.cl in which each point that can still change looks for candidates among its
// neighbours.

#ifdef FAL_BACKWARD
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
        FAL_KEEP_BITS(open, word, t, FAL_BACKWARD(end)(g, t) > FAL_BACKWARD(begin)(g, t));
        FAL_FOR_BITS (t, word, open) batch[size++] = t;
      }
      FAL_FOR (int i = -FAL_PULL_AHEAD; i < size; ++i) {
        if (i + FAL_PULL_AHEAD < size)
          FAL_PREFETCH(FAL_BACKWARD(ends)(g) + FAL_BACKWARD(begin)(g, batch[i + FAL_PULL_AHEAD]));
        if (i < 0) continue;
        const int t = batch[i];
        const long end = FAL_BACKWARD(end)(g, t);
        FAL_FOR (long arc = FAL_BACKWARD(begin)(g, t); arc < end; ++arc) {
          // Most arcs lead to no candidate, and a loop of their own keeps all that it needs in registers.
          FAL_FOR (; arc < end; ++arc)
            if (fal_has_bit(frontier, FAL_BACKWARD(neighbour)(g, arc))) break;
          if (arc == end) break;
          const int p = FAL_BACKWARD(neighbour)(g, arc);
          if (!FAL_BEGIN(p, uniform ? best : FAL_STAGE(key)(c, p))) continue;
          FAL_STAGE(edge)(c, p, t, FAL_EDGE(FAL_BACKWARD, arc), FAL_WEIGHT_AT(FAL_BACKWARD, arc));
          if (!FAL_STAGE(open)(c, t, best)) break;
        }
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
