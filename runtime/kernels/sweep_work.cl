// The phase of sweep.cl.

FAL_PHASE void FAL_STAGE(work)(const FAL_CONTEXT* shared) {
  if (!FAL_IS_USED) return;
  FAL_COPY_WORKER(shared);
  const long base = FAL_PARTITIONED ? c->worker.control->base : 0;
  for (long first, last; fal_take_chunk(&c->worker, &first, &last);) {
    FAL_STAGE(start)(c);
    for (long i = base + first; i < base + last; ++i) FAL_STAGE(item)(c, i);
    FAL_STAGE(finish)(c);
  }
}
