// Private collections on a GPU. Room for the largest in every lane would take too much memory, so a
// work-group has a pool: a small collection for each lane, and then room that lanes take when they outgrow
// theirs. No iteration that has such a collection waits at a barrier, so that room is free again after each.

FAL_INLINE ulong fal_first_stride(ulong item_bytes) {
  return fal_bag_stride(fal_first_capacity(item_bytes), item_bytes);
}

FAL_INLINE __global fal_bag* fal_place_bag(__global fal_bag* pool, ulong place, ulong capacity) {
  pool[place].capacity = capacity;
  pool[place].pool = place;
  return pool + place;
}

FAL_INLINE __global fal_bag* fal_private_bag(const fal_worker* w, __global fal_bag* first, ulong item_bytes) {
  __global fal_bag* pool = first + w->group_number * fal_bag_stride(first->capacity, item_bytes);
  return fal_place_bag(pool, 1 + w->lane * fal_first_stride(item_bytes), fal_first_capacity(item_bytes));
}

// The collection, moved to where it has room for `size` items. It stays if the pool has none.
FAL_PHASE __global fal_bag* fal_moved_bag(fal_where w, __local uint* used, __global fal_bag* bag, long size,
                                          ulong item_bytes, int binding) {
  if (size > FAL_MOST_ITEMS || fal_failed(w)) return bag;
  __global fal_bag* pool = bag - bag->pool;
  const ulong capacity = clamp(2L * bag->capacity, size, FAL_MOST_ITEMS);
  const ulong heads = fal_bag_stride(capacity, item_bytes);
  const ulong room = fal_bag_stride(pool->capacity, item_bytes);
  const ulong taken = atomic_add(used, (uint)min(heads, room));
  const ulong place = 1 + FAL_GROUP_SIZE * fal_first_stride(item_bytes) + taken;
  if (place + heads > room) {
    fal_request_room(w, binding, (taken + heads) * sizeof(fal_bag) / item_bytes / 2);
    return bag;
  }
  __global fal_bag* moved = fal_place_bag(pool, place, capacity);
  moved->size = bag->size;
  for (ulong i = 0; i < (bag->size * item_bytes + 7) / 8; ++i)
    FAL_ITEMS(ulong, moved)[i] = FAL_ITEMS(ulong, bag)[i];
  return moved;
}

#define FAL_MAKE_ROOM(type, bag, binding, size) \
  if (FAL_RARELY((size) > (bag)->capacity))     \
  bag = fal_moved_bag(here, &c->worker.group->pool_used, bag, size, sizeof(type), binding)
