// The phases of frontier.cl on a GPU. A push runs the body as gpu_sweep_work.cl describes it. FAL_RUNS is
// defined if the skeleton's own list may be shared among lanes, and says whether parallel edges must stay in
// one.

#ifndef FAL_PULLED
// The number of a pull's list.
#define FAL_PULLED (-1)
// A lane pulls this many arcs by itself, since most points need no more.
#define FAL_PULL_ALONE 16
#define FAL_SURVEYED (FAL_GROUP_SIZE < 64 ? FAL_GROUP_SIZE : 64)
#endif

#ifdef FAL_KEY
typedef union {
  long bits;
  FAL_KEY key;
} FAL_STAGE(key_bits);

FAL_INLINE long FAL_STAGE(bits_of)(FAL_KEY key) {
  FAL_STAGE(key_bits) both = {0};
  both.key = key;
  return both.bits;
}

FAL_INLINE FAL_KEY FAL_STAGE(key_of)(long bits) {
  const FAL_STAGE(key_bits) both = {bits};
  return both.key;
}

FAL_INLINE fal_keys FAL_STAGE(keys)(FAL_CONTEXT* c) {
  fal_keys keys = {0, 0};
#ifdef FAL_TRACKS_KEYS
  keys.least = FAL_STAGE(bits_of)(c->FAL_STAGE(least));
  keys.greatest = FAL_STAGE(bits_of)(c->FAL_STAGE(greatest));
#endif
  return keys;
}

FAL_INLINE void FAL_STAGE(merge_keys)(FAL_CONTEXT* c, fal_keys other) {
#ifdef FAL_TRACKS_KEYS
  FAL_STAGE(widen)(c, FAL_STAGE(key_of)(other.least), FAL_STAGE(key_of)(other.greatest));
#endif
}
#endif

// How many candidates the group looks at before a round is planned. Degrees that are all small need no look.
FAL_INLINE int FAL_STAGE(sample_size)(FAL_CONTEXT* c, long total) {
#ifndef FAL_BEST_FIRST
  if (c->FAL_GRAPH.shape.max_degree <= 32) return 0;
#endif
  return min(total, (long)FAL_SURVEYED);
}

// No row is under way, so the sample takes their fields.
FAL_PHASE void FAL_STAGE(survey)(const FAL_CONTEXT* shared) {
#ifdef FAL_FORWARD
  FAL_COPY_LANE(shared);
  FAL_STAGE(start)(c);
  const uint total = *FAL_CANDIDATES->count;
  const int size = FAL_STAGE(sample_size)(c, total);
  if (lane >= size) return;
  const int p = FAL_CANDIDATES->queue[total / size * lane];
  group->arcs[lane] = FAL_FORWARD(degree)(&c->FAL_GRAPH, p) + 2u;
#ifdef FAL_BEST_FIRST
  group->item[lane] = FAL_STAGE(bits_of)(FAL_STAGE(key)(c, p));
#endif
#endif
}

// Guesses the round's edges from the sample. Under FAL_BEST_FIRST it also parts the near candidates from the
// far: each lane adds up the edges of the keys before its own, and the one at which they are enough sets the
// limit.
FAL_PHASE void FAL_STAGE(weigh)(const FAL_CONTEXT* shared) {
#ifdef FAL_FORWARD
  FAL_COPY_LANE(shared);
  FAL_STAGE(start)(c);
  __global fal_frontier* head = FAL_CANDIDATES->head;
  const uint total = *FAL_CANDIDATES->count;
  const int size = FAL_STAGE(sample_size)(c, total);
  if (lane >= size) return;
  long edges = 0;
  for (int i = 0; i < size; ++i) edges += group->arcs[i];
  fal_bool decides = lane == 0;
#ifdef FAL_BEST_FIRST
  FAL_KEY limit = FAL_WORST_KEY;
  const long budget = max(FAL_EDGES_PER_CANDIDATE * size,
                          (int)min((long)here->groups.round_arcs * size / total, FAL_MOST_ITEMS));
  if (budget < edges && FAL_STAGE(in_order)(c)) {
    limit = FAL_STAGE(key_of)(group->item[lane]);
    long before = 0;
    edges = 0;
    for (int i = 0; i < size; ++i) {
      const FAL_KEY key = FAL_STAGE(key_of)(group->item[i]);
      before += FAL_BEFORE(key, limit) || (key == limit && i < lane) ? group->arcs[i] : 0;
      edges += FAL_BEFORE(limit, key) ? 0 : group->arcs[i];
    }
    decides = before < budget && before + group->arcs[lane] >= budget;
  }
  if (decides) FAL_AS_KEY(head->limit) = limit;
#endif
  if (!decides) return;
  head->surveyed = total;
  head->edges = edges * (total / size) + 1;
#endif
}

FAL_INLINE long FAL_STAGE(estimate)(FAL_CONTEXT* c, long total) {
  __global fal_frontier* head = FAL_CANDIDATES->head;
  const fal_bool surveyed = head->surveyed == total;
  head->surveyed = 0;
  if (surveyed) return head->edges;
#ifdef FAL_BEST_FIRST
  FAL_AS_KEY(head->limit) = FAL_WORST_KEY;
#endif
#if defined(FAL_FORWARD) || FAL_LISTS > 0
  const fal_shape shape = c->FAL_GRAPH.shape;
  return total * (long)(3 + native_divide((float)shape.arcs, (float)max(shape.owned, 1)));
#else
  return total * 4;
#endif
}

FAL_INLINE void FAL_STAGE(plan_phase)(FAL_CONTEXT* c, int phase, long total) {
  const int slots = FAL_CANDIDATES->points;
  fal_plan_chunks(&c->worker, phase,
                  phase == FAL_PUSH_QUEUES ? total
                  : phase == FAL_TIDY      ? slots / 32 + 1
                                           : slots + 1L,
                  1, 1);
}

FAL_INLINE long FAL_STAGE(tidy)(FAL_CONTEXT* c) {
  FAL_STAGE(plan_phase)(c, FAL_TIDY, 0);
  return here->items;
}

#include "frontier_plan.cl"

// The plan has changed sides, so the one that is visited holds what the scan replaces.
FAL_INLINE void FAL_STAGE(scan)(FAL_CONTEXT* c, int p) {
  if (p % 32 == 0) FAL_CANDIDATES->visited_bits[p >> 5] = 0;
  if ((uint)(p - c->FAL_GRAPH.shape.first) >= FAL_VISITED) return;
  const fal_bool passes = FAL_STAGE(filter)(c, p);
  if (passes) fal_collect(&c->worker, FAL_CANDIDATES, p);
#ifdef FAL_BY_LEVEL
  if (FAL_STAGE(key)(c, p) > FAL_STAGE(level)(c)) FAL_STAGE(track)(c, p);
#else
  if (passes) FAL_STAGE(track)(c, p);
#endif
}

FAL_INLINE void FAL_STAGE(keep_passing)(FAL_CONTEXT* c, int p) {
#ifdef FAL_KEEPS_PASSING
  if (FAL_STAGE(filter)(c, p)) FAL_STAGE(activate)(c, p);
#endif
}

#ifdef FAL_BACKWARD
#ifndef FAL_RUNS
#define FAL_PULLS_ALONE
#define FAL_RUNS false
#endif

// Takes offers along the worker's share of the arcs to `t`. Gives whether `t` can still change.
FAL_INLINE fal_bool FAL_STAGE(pull_share)(FAL_CONTEXT* c, int t) {
  const fal_graph* g = &c->FAL_GRAPH;
  FAL_OPEN_PULL;
  if (!FAL_STAGE(open)(c, t, best)) return false;
  const long begin = FAL_BACKWARD(begin)(g, t);
  const long end = FAL_BACKWARD(end)(g, t);
  c->worker.last = min(c->worker.last, (uint)(end - begin));
  FAL_FOR_ARCS(arc, FAL_BACKWARD(ends)(g), begin, end, FAL_RUNS) {
    const int p = FAL_BACKWARD(neighbour)(g, arc);
    if (!fal_has_bit(FAL_CANDIDATES->visited_bits, p) || !FAL_BEGIN(p, uniform ? best : FAL_STAGE(key)(c, p)))
      continue;
    FAL_STAGE(edge)(c, p, t, FAL_EDGE(FAL_BACKWARD, arc), FAL_WEIGHT_AT(FAL_BACKWARD, arc));
    if (!FAL_STAGE(open)(c, t, best)) return false;
  }
  return c->worker.last < end - begin;
}

FAL_INLINE int FAL_STAGE(pull)(FAL_CONTEXT* c, int t) {
  if (fal_has_bit(FAL_CANDIDATES->visited_bits, t)) FAL_STAGE(keep_passing)(c, t);
  if (t >= c->FAL_GRAPH.shape.owned) return 0;
  c->worker.first = 0;
  c->worker.stride = 1;
#ifdef FAL_PULLS_ALONE
  c->worker.last = UINT_MAX;
#else
  c->worker.last = FAL_PULL_ALONE;
#endif
  c->worker.exclusive = true;
  const fal_bool open = FAL_STAGE(pull_share)(c, t);
  c->worker.exclusive = false;
  return open ? FAL_PULLED : 0;
}
#endif

FAL_INLINE long FAL_STAGE(item_at)(FAL_CONTEXT* c, long i) {
  return c->worker.phase == FAL_PUSH_QUEUES ? FAL_CANDIDATES->visited[i] : i;
}

FAL_INLINE fal_bool FAL_STAGE(is_light)(const FAL_CONTEXT* c) { return here->phase != FAL_PUSH_QUEUES; }

FAL_INLINE int FAL_STAGE(run)(FAL_CONTEXT* c, long p, int after) {
  const int phase = c->worker.phase;
  if (phase == FAL_SCAN) FAL_STAGE(scan)(c, p);
  if (phase == FAL_TIDY) FAL_CANDIDATES->visited_bits[p] = 0;
#ifdef FAL_BACKWARD
  if (phase == FAL_PULL) return after == 0 ? FAL_STAGE(pull)(c, p) : 0;
#endif
  if (phase != FAL_PUSH_QUEUES) return 0;
  if (after == 0) {
    FAL_CANDIDATES->visited_bits[p >> 5] = 0;
    if (FAL_CANDIDATES->head->deferring && FAL_STAGE(waits)(c, p)) {
      FAL_STAGE(activate)(c, p);
      return 0;
    }
  }
  const int list = FAL_STAGE(resume)(c, p, after);
  if (list == 0) FAL_STAGE(keep_passing)(c, p);
  return list;
}

FAL_INLINE int FAL_STAGE(arcs)(FAL_CONTEXT* c, long p, int list) {
#ifdef FAL_BACKWARD
  if (list == FAL_PULLED) return FAL_BACKWARD(degree)(&c->FAL_GRAPH, p) - FAL_PULL_ALONE;
#endif
  return FAL_STAGE(list_length)(c, p, list);
}

FAL_INLINE void FAL_STAGE(follow)(FAL_CONTEXT* c, long p, int list) {
#ifdef FAL_BACKWARD
  if (list == FAL_PULLED) {
    c->worker.first += FAL_PULL_ALONE;
    c->worker.last += FAL_PULL_ALONE;
    FAL_STAGE(pull_share)(c, p);
    return;
  }
#endif
  FAL_STAGE(follow_list)(c, p, list);
}

#ifdef FAL_KEEPS_PASSING
#undef FAL_ENDS_WITH_LIST
#endif
#include "gpu_rows.cl"

#undef FAL_PULLS_ALONE
