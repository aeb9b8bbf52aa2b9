// The phase of sweep.cl.

#if defined(FAL_SIFTS) && !FAL_SCHEDULE_FPGA
#define FAL_SIFTED_RUN 1024
#define FAL_SIFTED_AHEAD 12

// Sifting first spares a branch that often goes wrong, and tells whose lists to ask for.
FAL_INLINE void FAL_STAGE(items)(FAL_CONTEXT* c, long first, long last) {
  int passed[FAL_SIFTED_RUN];
  FAL_FOR (long p = first; p < last;) {
    int size = 0;
    FAL_FOR (const long end = min(p + FAL_SIFTED_RUN, last); p < end; ++p) {
      passed[size] = p;
      size += FAL_STAGE(filter)(c, p);
    }
    FAL_FOR (int i = 0; i < min(size, FAL_SIFTED_AHEAD); ++i) FAL_STAGE(fetch_point)(c, passed[i]);
    FAL_FOR (int i = 0; i < size; ++i) {
      FAL_STAGE(fetch_point)(c, passed[min(i + FAL_SIFTED_AHEAD, size - 1)]);
      FAL_STAGE(item)(c, passed[i]);
    }
  }
}
#else
FAL_INLINE void FAL_STAGE(items)(FAL_CONTEXT* c, long first, long last) {
  for (long i = first; i < last; ++i) FAL_STAGE(item)(c, i);
}
#endif

FAL_PHASE void FAL_STAGE(work)(const FAL_CONTEXT* shared) {
  if (!FAL_IS_USED) return;
  FAL_COPY_WORKER(shared);
  const long base = FAL_PARTITIONED ? c->worker.control->base : 0;
  for (long first, last; fal_take_chunk(&c->worker, &first, &last);) {
    FAL_STAGE(start)(c);
    FAL_STAGE(items)(c, base + first, base + last);
    FAL_STAGE(finish)(c);
  }
}
