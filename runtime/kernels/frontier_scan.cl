// The phase of frontier.cl that finds the candidates by looking at every point.

FAL_PHASE void FAL_STAGE(scan)(const FAL_CONTEXT* shared) {
  FAL_COPY_CONTEXT(shared);
  FAL_STAGE(start)(c);
  fal_candidates* set = FAL_CANDIDATES;
  __global uint* other = fal_bitmap(&c->worker, set, !set->head->side);
  const long base = FAL_PARTITIONED ? c->FAL_GRAPH.shape.first : 0;
  for (long first, last; fal_take_chunk(&c->worker, &first, &last);) {
    FAL_FOR (long word = first; word < last; ++word) {
      const uint present = fal_present(word, base + FAL_VISITED) & ~fal_present(word, base);
      uint bits = present;
      FAL_KEEP_BITS(bits, word, p, FAL_STAGE(filter)(c, p));
#ifdef FAL_BY_LEVEL
      const FAL_KEY level = FAL_STAGE(level)(c);
      uint later = present;
      FAL_KEEP_BITS(later, word, p,
                    (FAL_STAGE(key)(c, p) > level) & (FAL_STAGE(key)(c, p) < c->FAL_STAGE(least)));
      FAL_STAGE(track_word)(c, word, later);
#else
      FAL_STAGE(track_word)(c, word, bits);
#endif
      set->bits[word] = bits;
      other[word] = 0;
      fal_enqueue_word(set, word, bits);
    }
  }
  FAL_STAGE(finish)(c);
}
