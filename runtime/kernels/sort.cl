// Sorts a private collection in place. Expects FAL_ITEM, its type, and FAL_OF_ITEM(less), its order.

FAL_INLINE void FAL_OF_ITEM(sift)(__global FAL_ITEM* heap, long root, long size) {
  const FAL_ITEM item = heap[root];
  for (long child = 2 * root + 1; child < size; child = 2 * root + 1) {
    child += child + 1 < size && FAL_OF_ITEM(less)(heap[child], heap[child + 1]);
    if (!FAL_OF_ITEM(less)(item, heap[child])) break;
    heap[root] = heap[child];
    root = child;
  }
  heap[root] = item;
}

// Heapsort needs no stack and has no bad inputs; insertion finishes the small end faster.
static void FAL_OF_ITEM(sort)(__global fal_bag* bag) {
  __global FAL_ITEM* items = FAL_ITEMS(FAL_ITEM, bag);
  const long few = 24;
  long size = fal_bag_size(bag);
  for (long root = size > few ? size / 2 : 0; root-- > 0;) FAL_OF_ITEM(sift)(items, root, size);
  while (size > few) {
    const FAL_ITEM greatest = items[0];
    items[0] = items[--size];
    items[size] = greatest;
    FAL_OF_ITEM(sift)(items, 0, size);
  }
  for (long i = 1; i < size; ++i) {
    const FAL_ITEM item = items[i];
    long place = i;
    for (; place > 0 && FAL_OF_ITEM(less)(item, items[place - 1]); --place) items[place] = items[place - 1];
    items[place] = item;
  }
}

#undef FAL_ITEM
#undef FAL_OF_ITEM
