// A repeated loop over points that visits only its candidates. Each round pushes from them or, where they
// have a large part of the edges, pulls toward the points that can still change.
//
// Expects FAL_GRAPH, and FAL_STAGE(name) for:
//   the context's candidates
//   start(c), finish(c)   around a worker's share of a phase
//   filter(c, p)          whether a scan makes `p` a candidate
//   begin(c, p[, key])    the body up to its neighbour loop; gives whether that loop is reached
//   fetch_point(c, p)     prefetches what `begin` reads
// FAL_FORWARD(name), fal_out_name or fal_in_name, if the neighbour loop is split off:
//   edge(c, p, t, e, w)   its body
//   end(c, p)             the rest of the body
//   fetch(c, t)           prefetches what `edge` reads
//   FAL_READS_EDGE        if `edge` reads `e`
//   FAL_WEIGHT            the type of `w`, if `edge` reads it
// FAL_BACKWARD(name) if pulling is right:
//   open(c, t, best)      whether `edge` can still have an effect on `t`, if no key beats `best`
//   FAL_PULLS_ONLY_UNDIRECTED  if `end` has work on a directed graph
//   FAL_SAME_OFFERS       if equal keys make equal offers, and only this stage's offers make its candidates
//
// FAL_VISITS_MIRRORS if mirrors are candidates too, and FAL_FORWARD has just the edges to own points.
//
// FAL_KEEPS_PASSING if a point stays a candidate while it passes the filter.
//
// FAL_KEY, a type from FAL_KEY_LEAST to FAL_KEY_GREATEST in the order FAL_BEFORE(a, b), if there are keys:
//   key(c, p)
//   FAL_BY_LEVEL          only those whose key is level(c) have anything to do
//   FAL_STEADY_KEYS       with it, if only a rescan tells of a change to the keys
//   FAL_BEST_FIRST        one run of the stage reaches the fixed point, taking the best keys first, while
//                         in_order(c)
//   FAL_PLATEAUS          with it, if an offer is often the key itself

#ifndef FAL_BATCH
#define FAL_BATCH 512
// How many points, or edges of one list, memory is asked for ahead of its use.
#define FAL_PUSH_AHEAD 8
#define FAL_PULL_AHEAD 24
#define FAL_ARCS_AHEAD 32
#define FAL_BOUNDS_AHEAD 768
// A best-first round follows about this many edges for each candidate.
#define FAL_EDGES_PER_CANDIDATE 3
// A list this short costs about as much as putting its point off.
#define FAL_FEW_ARCS 64
// A pull pays once the candidates have one in this many edges.
#define FAL_PULL_SHARE 16
enum {
  FAL_SCAN = 1,
  FAL_PUSH_QUEUES,
  FAL_PUSH_BITMAP,
  FAL_PULL,
  FAL_TIDY,
  FAL_COUNT,
  FAL_PLACE,
  FAL_PUSH_SORTED
};
#define FAL_AS_KEY(field) (*(__global FAL_KEY*)&(field))
#define FAL_CANDIDATES (&c->FAL_STAGE(candidates))
#endif

// A flood is one core's job, and a GPU's queue has no room for a point twice. An FPGA has no area to spare.
#if FAL_SCHEDULE_GPU
#undef FAL_SAME_OFFERS
#undef FAL_PLATEAUS
#undef FAL_STEADY_KEYS
#elif FAL_SCHEDULE_FPGA
#undef FAL_BACKWARD
#undef FAL_SAME_OFFERS
#undef FAL_STEADY_KEYS
#endif
#if defined(FAL_BEST_FIRST) && defined(FAL_FORWARD) && !defined(FAL_SAME_OFFERS) && !FAL_SCHEDULE_GPU
#define FAL_FLOODS
#endif

#ifdef FAL_KEY
#define FAL_WORST_KEY (FAL_BEFORE(FAL_KEY_LEAST, FAL_KEY_GREATEST) ? FAL_KEY_GREATEST : FAL_KEY_LEAST)
#define FAL_BEGIN(p, key) FAL_STAGE(begin)(c, p, key)
// What a pull knows of its candidates' keys.
#define FAL_PULLED_KEY FAL_KEY
#define FAL_OPEN_PULL                                          \
  const FAL_KEY best = FAL_AS_KEY(FAL_CANDIDATES->head->best); \
  const fal_bool uniform = FAL_CANDIDATES->head->uniform
#else
#define FAL_BEGIN(p, key) FAL_STAGE(begin)(c, p)
#define FAL_PULLED_KEY int
#define FAL_OPEN_PULL const int best = 0, uniform = true
#endif
// The slots that may be candidates.
#ifdef FAL_VISITS_MIRRORS
#define FAL_VISITED (c->FAL_GRAPH.shape.slots)
#else
#define FAL_VISITED (c->FAL_GRAPH.shape.owned)
#endif
#ifdef FAL_READS_EDGE
#define FAL_EDGE(side, arc) side(edge)(g, arc)
#else
#define FAL_EDGE(side, arc) 0
#endif
#ifdef FAL_WEIGHT
#define FAL_WEIGHT_AT(side, arc) side(weight)(FAL_WEIGHT, g, arc)
#define FAL_FETCH_WEIGHT(side, arc) FAL_PREFETCH(&FAL_WEIGHT_AT(side, arc))
#else
#define FAL_WEIGHT_AT(side, arc) 0
#define FAL_FETCH_WEIGHT(side, arc)
#endif

#if defined(FAL_KEY) && (defined(FAL_BACKWARD) || defined(FAL_BY_LEVEL) || defined(FAL_PLATEAUS))
#define FAL_TRACKS_KEYS
#endif

#ifdef FAL_TRACKS_KEYS
FAL_INLINE void FAL_STAGE(widen)(FAL_CONTEXT* c, FAL_KEY least, FAL_KEY greatest) {
  c->FAL_STAGE(least) = least < c->FAL_STAGE(least) ? least : c->FAL_STAGE(least);
  c->FAL_STAGE(greatest) = greatest > c->FAL_STAGE(greatest) ? greatest : c->FAL_STAGE(greatest);
}
#endif

FAL_INLINE void FAL_STAGE(track)(FAL_CONTEXT* c, int p) {
#ifdef FAL_TRACKS_KEYS
  const FAL_KEY key = FAL_STAGE(key)(c, p);
  FAL_STAGE(widen)(c, key, key);
#endif
}

// Whether the candidate is put off to a later round.
FAL_INLINE fal_bool FAL_STAGE(waits)(FAL_CONTEXT* c, long p) {
#if defined(FAL_BEST_FIRST) || defined(FAL_BY_LEVEL)
  return FAL_BEFORE(FAL_AS_KEY(FAL_CANDIDATES->head->limit), FAL_STAGE(key)(c, p));
#else
  return false;
#endif
}

// A stage calls these three if it makes candidates for this one, itself included.
FAL_INLINE void FAL_STAGE(attach)(FAL_CONTEXT* c) {
  fal_attach(&c->worker, FAL_CANDIDATES);
#ifdef FAL_TRACKS_KEYS
  c->FAL_STAGE(least) = FAL_AS_KEY(fal_tallies(FAL_CANDIDATES)[c->worker.id].least);
  c->FAL_STAGE(greatest) = FAL_AS_KEY(fal_tallies(FAL_CANDIDATES)[c->worker.id].greatest);
#endif
}

FAL_INLINE void FAL_STAGE(activate)(FAL_CONTEXT* c, int p) {
  if (FAL_PARTITIONED && (uint)(p - c->FAL_GRAPH.shape.first) >= FAL_VISITED) return;
#ifdef FAL_FLOODS
  fal_candidates* set = FAL_CANDIDATES;
#ifdef FAL_PLATEAUS
  // A point that gets the round's best key is final. Its worker floods on from it at once, before worse keys
  // spread over the same plateau.
  const fal_bool joins = FAL_STAGE(key)(c, p) == FAL_AS_KEY(set->head->best);
#else
  // A point that comes within the round's limit joins it, so even a narrow round does enough to pay for
  // itself.
  const fal_bool joins = !FAL_STAGE(waits)(c, p) && !fal_has_bit(set->bits, p);
#endif
  if (joins && set->flood_budget > 0 && set->flooded < FAL_BATCH) {
    set->flood[set->flooded++] = p;
    return;
  }
#endif
  FAL_STAGE(track)(c, p);
  fal_collect(&c->worker, FAL_CANDIDATES, p);
}

FAL_INLINE void FAL_STAGE(detach)(FAL_CONTEXT* c) {
  fal_detach(&c->worker, FAL_CANDIDATES);
#ifdef FAL_TRACKS_KEYS
  FAL_AS_KEY(fal_tallies(FAL_CANDIDATES)[c->worker.id].least) = c->FAL_STAGE(least);
  FAL_AS_KEY(fal_tallies(FAL_CANDIDATES)[c->worker.id].greatest) = c->FAL_STAGE(greatest);
#endif
}

#include "frontier_work.cl"

#include "stage_end.cl"
#undef FAL_FORWARD
#undef FAL_BACKWARD
#undef FAL_READS_EDGE
#undef FAL_BEGIN
#undef FAL_OPEN_PULL
#undef FAL_PULLED_KEY
#undef FAL_EDGE
#undef FAL_FETCH_WEIGHT
#undef FAL_WEIGHT
#undef FAL_WEIGHT_AT
#undef FAL_KEY
#undef FAL_WORST_KEY
#undef FAL_KEY_LEAST
#undef FAL_KEY_GREATEST
#undef FAL_BEFORE
#undef FAL_BY_LEVEL
#undef FAL_PLATEAUS
#undef FAL_SAME_OFFERS
#undef FAL_KEEPS_PASSING
#undef FAL_PULLS_ONLY_UNDIRECTED
#undef FAL_BEST_FIRST
#undef FAL_FLOODS
#undef FAL_STEADY_KEYS
#undef FAL_TRACKS_KEYS
#undef FAL_VISITS_MIRRORS
#undef FAL_VISITED
