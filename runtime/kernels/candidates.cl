// What all schedules keep of the points that a stage must visit: two bitmaps, and for each worker a tally
// that counts those in its queues. Expects fal_candidates, with a `head` and `points`.

// The range of keys that a worker has tracked, as bits.
typedef struct {
  long least;
  long greatest;
} fal_keys;

// What stages may call of a frontier that frontier.cl has yet to define.
#define FAL_DECLARE_CANDIDATES(stage)                      \
  FAL_INLINE void stage##_attach(FAL_CONTEXT* c);          \
  FAL_INLINE void stage##_activate(FAL_CONTEXT* c, int p); \
  FAL_INLINE void stage##_detach(FAL_CONTEXT* c);          \
  FAL_INLINE fal_keys stage##_keys(FAL_CONTEXT* c);        \
  FAL_INLINE void stage##_merge_keys(FAL_CONTEXT* c, fal_keys other);

FAL_INLINE __global fal_tally* fal_tallies(const fal_candidates* set) {
  return (__global fal_tally*)(set->head + 1);
}

FAL_INLINE __global uint* fal_bitmap(const fal_worker* w, const fal_candidates* set, int side) {
  return (__global uint*)(fal_tallies(set) + w->count) + (long)side * fal_bitmap_words(set->points);
}

FAL_INLINE fal_bool fal_has_bit(__global const uint* bits, int p) {
  return bits[(uint)p >> 5] >> (p & 31) & 1;
}

// Sets bits of one word, and gives those that were clear.
FAL_INLINE uint fal_set_bits(fal_bool exclusive, __global uint* word, uint bits) {
  const uint old = *word;
  if ((bits & ~old) == 0) return 0;
  return bits & ~FAL_EITHER(exclusive, (*word = old | bits, old), atomic_or(word, bits));
}

// How many points the collecting side holds.
FAL_INLINE long fal_collected(const fal_worker* w, const fal_candidates* set) {
  long total = 0;
  FAL_FOR (int i = 0; i < w->count; ++i) total += fal_tallies(set)[i].count[set->head->side];
  return total;
}

// Makes `side` the collecting one. Its bitmap is clear by then.
FAL_INLINE void fal_collect_on(const fal_worker* w, const fal_candidates* set, int side) {
  set->head->side = side;
  FAL_FOR (int i = 0; i < w->count; ++i) fal_tallies(set)[i].count[side] = fal_tallies(set)[i].cursor = 0;
}
