// The points that a stage must visit. A bitmap holds them; while they are few, so do the workers'
// queues. Neither can overflow.

typedef struct {
  __global fal_frontier* head;
  int points;
  // The collecting side, while a worker is attached.
  __global uint* bits;
  __global int* queue;
  uint count;
  uint capacity;
  fal_bool marking;
  // Points that this worker visits in this very round, and how many more edges it may follow so.
  int* flood;
  int flooded;
  long flood_budget;
} fal_candidates;

FAL_INLINE fal_candidates fal_candidates_at(__global fal_frontier* head, int points) {
  const fal_candidates set = {head, points, 0, 0, 0, 0, true, 0, 0, 0};
  return set;
}

#include "candidates.cl"

FAL_INLINE __global int* fal_queue(const fal_worker* w, const fal_candidates* set, int side, int worker) {
  return (__global int*)fal_bitmap(w, set, 2) + (long)(2 * worker + side) * fal_queue_capacity(set->points);
}

// The bits of a word that stand for points below `count`.
FAL_INLINE uint fal_present(long word, long count) {
  return (uint)((1UL << clamp(count - word * 32, 0L, 32L)) - 1);
}

#define FAL_PROBES 8

// A bit for each of the first FAL_PROBES of `count` points that is in the bitmap. Testing them together
// spares a branch that would go wrong in nearly every list. Every array has slack to read into.
FAL_INLINE uint fal_probe(__global const uint* bits, __global const int* list, int count) {
  int points[FAL_PROBES];
  vstore8(vload8(0, list) & ((int8)(0, 1, 2, 3, 4, 5, 6, 7) < count), 0, points);
  uint found = 0;
#pragma unroll
  for (int i = 0; i < FAL_PROBES; ++i) found |= (uint)fal_has_bit(bits, points[i]) << i;
  return found & ((1u << min(count, FAL_PROBES)) - 1);
}

#define FAL_FOR_BITS(p, word, bits) \
  FAL_FOR (uint left = (bits), p; left != 0 && (p = (word)*32 + FAL_LOWEST_BIT(left), true); left &= left - 1)

// Keeps those of `bits` whose point `p` passes `test`. Where many are set, vectors test the whole word.
#define FAL_KEEP_BITS(bits, word, p, test)                                                \
  do {                                                                                    \
    uint passed = 0;                                                                      \
    if (popcount(bits) > 4 && (word) < FAL_CANDIDATES->points >> 5)                       \
      for (long i = 0, p = (word)*32; i < 32; ++i, ++p) passed |= (uint)(test) << (int)i; \
    else                                                                                  \
      FAL_FOR_BITS (p, word, bits) passed |= (uint)(test) << (p & 31);                    \
    bits &= passed;                                                                       \
  } while (0)

FAL_INLINE void fal_attach(const fal_worker* w, fal_candidates* set) {
  const int side = set->head->side;
  set->bits = fal_bitmap(w, set, side);
  set->queue = fal_queue(w, set, side, w->id);
  set->count = fal_tallies(set)[w->id].count[side];
  set->capacity = fal_queue_capacity(set->points);
}

FAL_INLINE void fal_detach(const fal_worker* w, const fal_candidates* set) {
  fal_tallies(set)[w->id].count[set->head->side] = set->count;
}

FAL_INLINE void fal_enqueue(fal_candidates* set, int p) {
  if (set->count < set->capacity) set->queue[set->count] = p;
  set->count += 1;
}

FAL_INLINE void fal_collect(const fal_worker* w, fal_candidates* set, int p) {
  if (!set->marking || fal_set_bits(w->exclusive, set->bits + (p >> 5), 1u << (p & 31))) fal_enqueue(set, p);
}

// Counts and queues points of one word whose bits this worker has just set.
FAL_INLINE void fal_enqueue_word(fal_candidates* set, int word, uint bits) {
  FAL_FOR (; bits != 0 && set->count < set->capacity; bits &= bits - 1)
    fal_enqueue(set, word * 32 + FAL_LOWEST_BIT(bits));
  set->count += popcount(bits);
}

#define FAL_SAMPLES (FAL_SCHEDULE_FPGA ? 128 : 4096)

// Picks up to `wanted` of the `total` collected points, evenly spaced, and gives how many.
FAL_INLINE int fal_sample(const fal_worker* w, const fal_candidates* set, long total, int wanted,
                          int* sample) {
  const int side = set->head->side;
  int found = 0;
  if (total <= fal_queue_capacity(set->points)) {
    const uint stride = ((uint)total + wanted - 1) / wanted;
    uint place = stride / 2;
    FAL_FOR (int i = 0; i < w->count; ++i) {
      const uint count = fal_tallies(set)[i].count[side];
      FAL_FOR (; place < count; place += stride) sample[found++] = fal_queue(w, set, side, i)[place];
      place -= count;
    }
    return found;
  }
  __global const uint* bits = fal_bitmap(w, set, side);
  const int words = fal_bitmap_words(set->points);
  const int stride = (words + wanted - 1) / wanted;
  FAL_FOR (int first = 0; first < words; first += stride) {
    int word = first;
    while (word < min(first + stride, words) - 1 && bits[word] == 0) ++word;
    if (bits[word] != 0) sample[found++] = word * 32 + FAL_LOWEST_BIT(bits[word]);
  }
  return found;
}
