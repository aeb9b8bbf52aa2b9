// The points that a stage must visit, on a GPU. The bitmap keeps each from coming twice, so one queue with
// room for all points always lists them.

typedef struct {
  __global fal_frontier* head;
  int points;
  // While a worker is attached: the collecting side, and the side that the round visits.
  __global uint* bits;
  __global int* queue;
  __global uint* count;
  int sink;
  __global uint* visited_bits;
  __global const int* visited;
} fal_candidates;

FAL_INLINE fal_candidates fal_candidates_at(__global fal_frontier* head, int points) {
  const fal_candidates set = {head, points};
  return set;
}

#include "candidates.cl"

FAL_INLINE void fal_attach(fal_worker* w, fal_candidates* set) {
  const int side = set->head->side;
  __global int* queues = (__global int*)fal_bitmap(w, set, 2);
  set->bits = fal_bitmap(w, set, side);
  set->queue = queues + (side ? set->points : 0);
  set->count = fal_tallies(set)->count + side;
  set->sink = fal_open_sink(w, set->count, set->queue, set->points, sizeof(int), 0);
  set->visited_bits = fal_bitmap(w, set, !side);
  set->visited = queues + (side ? 0 : set->points);
}

FAL_INLINE void fal_detach(const fal_worker* w, const fal_candidates* set) {}

FAL_INLINE void fal_collect(const fal_worker* w, fal_candidates* set, int p) {
  if (!fal_set_bits(false, set->bits + (p >> 5), 1u << (p & 31))) return;
  const int place = fal_hold(w, set->sink, sizeof(int));
  if (place >= 0)
    fal_sink_items(w->group, w->sinks, set->sink)[place] = p;
  else
    set->queue[atomic_inc(set->count)] = p;
}
