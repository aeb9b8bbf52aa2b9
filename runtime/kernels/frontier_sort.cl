// The phases of frontier.cl for a loop that goes through the levels of keys that do not change, as the way
// back through a search does. Once a few levels have each cost a scan, a counting sort puts the points of
// many levels side by side.

#ifdef FAL_STEADY_KEYS
#ifndef FAL_SCANS_BEFORE_SORT
#define FAL_SCANS_BEFORE_SORT 8
#endif

// The counts of one slice of the points. After the last slice's come the sorted points.
FAL_INLINE __global int* FAL_STAGE(counts)(FAL_CONTEXT* c, long slice) {
  return fal_queue(&c->worker, FAL_CANDIDATES, 0, c->worker.count) +
         slice * fal_level_window(FAL_CANDIDATES->points);
}

// A level outside the window gets a place beyond it.
FAL_INLINE ulong FAL_STAGE(place_of)(FAL_CONTEXT* c, FAL_KEY level) {
  return (ulong)level - (ulong)FAL_CANDIDATES->head->window;
}

// Whether this run of the stage goes by the sorted points.
FAL_INLINE fal_bool FAL_STAGE(sorts)(FAL_CONTEXT* c, int phase) {
  __global fal_frontier* head = FAL_CANDIDATES->head;
  if (phase != FAL_BEGUN) return head->scans > FAL_SCANS_BEFORE_SORT;
  head->stale |= head->scans > FAL_SCANS_BEFORE_SORT &&
                 FAL_STAGE(place_of)(c, FAL_STAGE(level)(c)) >= fal_level_window(FAL_CANDIDATES->points);
  head->scans = head->stale ? 0 : min(head->scans + 1, FAL_SCANS_BEFORE_SORT + 2);
  return head->scans > FAL_SCANS_BEFORE_SORT;
}

FAL_INLINE long FAL_STAGE(plan_sorted)(FAL_CONTEXT* c, int phase) {
  __global fal_frontier* head = FAL_CANDIDATES->head;
  const int slices = c->worker.count;
  const int levels = fal_level_window(FAL_CANDIDATES->points);
  if (phase == FAL_PUSH_SORTED) return 0;
  if (phase == FAL_BEGUN && head->scans == FAL_SCANS_BEFORE_SORT + 1) {
    head->window = (ulong)FAL_STAGE(level)(c) - levels / 2;
    fal_plan_chunks(&c->worker, FAL_COUNT, slices, 1, 1);
    return FAL_VISITED + 1L;
  }
  if (phase == FAL_COUNT) {
    FAL_FOR (int level = 0, before = 0; level < levels; ++level) {
      FAL_FOR (int slice = 0; slice < slices; ++slice) {
        const int count = FAL_STAGE(counts)(c, slice)[level];
        FAL_STAGE(counts)(c, slice)[level] = before;
        before += count;
      }
    }
    fal_plan_chunks(&c->worker, FAL_PLACE, slices, 1, 1);
    return FAL_VISITED + 1L;
  }
  __global const int* ends = FAL_STAGE(counts)(c, slices - 1);
  const long place = FAL_STAGE(place_of)(c, FAL_STAGE(level)(c));
  head->sorted = place > 0 ? ends[place - 1] : 0;
  head->marking = true;
  const long total = ends[place] - head->sorted;
  if (total == 0) return 0;
  c->worker.control->active = total;
  fal_plan_chunks(&c->worker, FAL_PUSH_SORTED, total, FAL_BATCH / 16, FAL_BATCH);
  return total * (2 + c->FAL_GRAPH.shape.arcs / FAL_VISITED);
}

FAL_PHASE void FAL_STAGE(sort)(const FAL_CONTEXT* shared, fal_bool placing) {
  FAL_COPY_CONTEXT(shared);
  const long base = FAL_PARTITIONED ? c->FAL_GRAPH.shape.first : 0;
  const int slices = c->worker.count;
  const int levels = fal_level_window(FAL_CANDIDATES->points);
  __global int* sorted = FAL_STAGE(counts)(c, slices);
  for (long slice, next; fal_take_chunk(&c->worker, &slice, &next);) {
    __global int* counts = FAL_STAGE(counts)(c, slice);
    FAL_FOR (int level = 0; !placing && level < levels; ++level) counts[level] = 0;
    FAL_FOR (long p = base + FAL_VISITED * slice / slices, last = base + FAL_VISITED * next / slices;
             p < last; ++p) {
      const ulong place = FAL_STAGE(place_of)(c, FAL_STAGE(key)(c, p));
      if (place >= levels) continue;
      const int before = counts[place]++;
      if (placing) sorted[before] = p;
    }
  }
}

FAL_INLINE int FAL_STAGE(take_sorted)(FAL_CONTEXT* c, int* batch) {
  long first, last;
  if (!fal_take_chunk(&c->worker, &first, &last)) return -1;
  __global const int* points = FAL_STAGE(counts)(c, c->worker.count) + FAL_CANDIDATES->head->sorted;
  FAL_FOR (long i = first; i < last; ++i) batch[i - first] = points[i];
  return last - first;
}
#endif
