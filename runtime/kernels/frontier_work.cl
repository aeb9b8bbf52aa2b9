// The phases of frontier.cl on CPUs and FPGAs, and what its plan must know of them.

FAL_INLINE void FAL_STAGE(track_word)(FAL_CONTEXT* c, long word, uint bits) {
#ifdef FAL_TRACKS_KEYS
  FAL_FOR_BITS (p, word, bits) FAL_STAGE(track)(c, p);
#endif
}

// How many times as many edges as its candidates have a round is likely to follow, if floods join it. Theirs
// count half, since they lead to points in the cache.
FAL_INLINE float FAL_STAGE(swell)(FAL_CONTEXT* c) {
#if defined(FAL_FLOODS) && !defined(FAL_PLATEAUS)
  __global fal_frontier* head = FAL_CANDIDATES->head;
  long flooded = 0;
  FAL_FOR (int i = 0; i < c->worker.count; ++i) {
    flooded += fal_tallies(FAL_CANDIDATES)[i].flood_edges;
    fal_tallies(FAL_CANDIDATES)[i].flood_edges = 0;
  }
  return head->swell = head->edges == 0
                           ? 1
                           : 0.75f * head->swell + 0.25f * min(1 + 0.5f * flooded / head->edges, 64.0f);
#else
  return 1;
#endif
}

#if defined(FAL_BEST_FIRST) && defined(FAL_FORWARD)
// The best key up to which the costs add up to `budget`, or else the worst; and that sum. It selects as
// quickselect does, and spoils both arrays.
FAL_INLINE FAL_KEY FAL_STAGE(limit_for)(FAL_KEY* keys, int* costs, int size, float budget, long* sum) {
  FAL_KEY limit = keys[0];
  fal_bool reached = false;
  FAL_FOR (long below = 0; size > 0;) {
    const FAL_KEY pivot = keys[size / 2];
    long up_to = below;
    FAL_FOR (int i = 0; i < size; ++i) up_to += FAL_BEFORE(pivot, keys[i]) ? 0 : costs[i];
    const fal_bool enough = up_to >= budget;
    if (enough || !reached) {
      limit = pivot;
      *sum = up_to;
    }
    reached |= enough;
    if (!enough) below = up_to;
    int left = 0;
    FAL_FOR (int i = 0; i < size; ++i) {
      keys[left] = keys[i];
      costs[left] = costs[i];
      left += enough ? FAL_BEFORE(keys[i], pivot) : FAL_BEFORE(pivot, keys[i]);
    }
    size = left;
  }
  return limit;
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
  const float swell = FAL_STAGE(swell)(c);
  // Hubs are rare, come first and have most of the edges, so it takes a large sample to see them coming.
  const int wanted = g->shape.max_degree > FAL_FEW_ARCS
                         ? clamp(total / 128, 128L, (long)FAL_SAMPLES)
                         : clamp(max(total / 256, (long)(8 * swell)), 16L, 128L);
  const int size = fal_sample(&c->worker, FAL_CANDIDATES, total, wanted, sample);
  long edges = 0;
#ifdef FAL_BEST_FIRST
  if (FAL_CANDIDATES->head->deferring) {
    FAL_KEY keys[FAL_SAMPLES];
    FAL_FOR (int i = 0; i < size; ++i) {
      keys[i] = FAL_STAGE(key)(c, sample[i]);
      sample[i] = FAL_FORWARD(degree)(g, sample[i]) + 2;
    }
    const float budget = max(FAL_EDGES_PER_CANDIDATE * total, 64L) * size / (total * swell);
    const FAL_KEY limit = FAL_STAGE(limit_for)(keys, sample, size, budget, &edges);
    FAL_AS_KEY(FAL_CANDIDATES->head->limit) = limit;
    FAL_CANDIDATES->head->edges = edges * total / size + 1;
    return FAL_CANDIDATES->head->edges * swell;
  }
#endif
  FAL_FOR (int i = 0; i < size; ++i) edges += FAL_FORWARD(degree)(g, sample[i]) + 2;
  return edges * (total / size) + 1;
#else
#ifdef FAL_BEST_FIRST
  FAL_AS_KEY(FAL_CANDIDATES->head->limit) = FAL_WORST_KEY;
#endif
  return total * 16;
#endif
}

FAL_INLINE void FAL_STAGE(plan_phase)(FAL_CONTEXT* c, int phase, long total) {
  const int words = fal_bitmap_words(FAL_CANDIDATES->points);
  if (phase != FAL_PUSH_QUEUES)
    fal_plan_chunks(&c->worker, phase, words, FAL_BATCH / 32, 1024);
  else if (total > fal_queue_capacity(FAL_CANDIDATES->points))
    fal_plan_chunks(&c->worker, FAL_PUSH_BITMAP, words, 1, 512);
  else
    fal_plan_chunks(&c->worker, FAL_PUSH_QUEUES, total * 4, 1, FAL_BATCH);
}

FAL_INLINE long FAL_STAGE(tidy)(FAL_CONTEXT* c) {
  __global uint* visited = fal_bitmap(&c->worker, FAL_CANDIDATES, !FAL_CANDIDATES->head->side);
  const int words = fal_bitmap_words(FAL_CANDIDATES->points);
  for (int i = 0; i < words; ++i) visited[i] = 0;
  return 0;
}

#include "frontier_sort.cl"

// These build on it.
#include "frontier_plan.cl"
#include "frontier_pull.cl"
#include "frontier_push.cl"
#include "frontier_scan.cl"

FAL_INLINE void FAL_STAGE(work)(FAL_CONTEXT* c) {
  const int phase = c->worker.control->phase;
  if (phase == FAL_SCAN) FAL_STAGE(scan)(c);
  if (phase == FAL_PUSH_QUEUES || phase == FAL_PUSH_BITMAP || phase == FAL_PUSH_SORTED)
    FAL_STAGE(push)(c, phase);
#ifdef FAL_STEADY_KEYS
  if (phase == FAL_COUNT || phase == FAL_PLACE) FAL_STAGE(sort)(c, phase == FAL_PLACE);
#endif
#ifdef FAL_BACKWARD
  if (phase == FAL_PULL) FAL_STAGE(pull)(c);
#endif
}
