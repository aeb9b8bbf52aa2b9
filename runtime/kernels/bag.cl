// Collections. A kernel cannot allocate: one that runs out of room fails with the collection's binding, and
// the driver restores what the region wrote, makes more room and runs it again.

FAL_INLINE void fal_request_room(fal_where w, int binding, long items) {
  fal_fail(w, -1 - binding, items, 0);
}

// The place for one more item.
FAL_INLINE uint fal_bag_extend(fal_where w, fal_bool exclusive, __global fal_bag* bag, int binding) {
  const uint place = exclusive ? bag->size++ : atomic_inc(&bag->size);
  if (!FAL_RARELY(place >= bag->capacity)) return place;
  atomic_min(&bag->size, bag->capacity);
  fal_request_room(w, binding, (long)place + 1);
  return 0;
}

// New items are the caller's to fill.
FAL_INLINE void fal_bag_resize(fal_where w, __global fal_bag* bag, long size, int binding) {
  if (FAL_RARELY(size > bag->capacity))
    fal_request_room(w, binding, size);
  else
    bag->size = (uint)size;
}

// A worker's own collection among those that begin at `first`.
FAL_INLINE __global fal_bag* fal_private_bag(__global fal_bag* first, int worker, ulong item_bytes) {
  return first + worker * fal_bag_stride(first->capacity, item_bytes);
}
