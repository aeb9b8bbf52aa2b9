// Collections. A kernel cannot allocate: one that runs out of room fails with the collection's binding, and
// the driver restores what the region wrote, makes more room and runs it again.

FAL_INLINE void fal_request_room(fal_where w, int binding, long items) {
  fal_fail(w, -1 - binding, items, 0);
}

// The first place for `count` more items, or -1.
FAL_INLINE long fal_bag_extend_by(fal_where w, fal_bool exclusive, __global fal_bag* bag, uint count,
                                  int binding) {
  const long first = FAL_EITHER(exclusive, (bag->size += count) - count, atomic_add(&bag->size, count));
  if (!FAL_RARELY(first + count > bag->capacity)) return first;
  FAL_EITHER(exclusive, bag->size = bag->capacity, atomic_min(&bag->size, bag->capacity));
  fal_request_room(w, binding, first + count);
  return -1;
}

// The place for one more item.
FAL_INLINE uint fal_bag_extend(fal_where w, fal_bool exclusive, __global fal_bag* bag, int binding) {
  return max(fal_bag_extend_by(w, exclusive, bag, 1, binding), 0L);
}

// New items are the caller's to fill.
FAL_INLINE void fal_bag_resize(fal_where w, __global fal_bag* bag, long size, int binding) {
  if (FAL_RARELY(size > bag->capacity))
    fal_request_room(w, binding, size);
  else
    bag->size = (uint)size;
}

#define FAL_APPEND(type, exclusive, bag, binding, item) \
  FAL_ITEMS(type, bag)[fal_bag_extend(here, exclusive, bag, binding)] = (item)
