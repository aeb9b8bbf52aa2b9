// Union-find over indices, for host and device, without locks. A parent is never smaller than its child, so
// the largest point is the representative, and a stale parent is still an ancestor.
#ifndef FAL_SET_H
#define FAL_SET_H
// NOLINTBEGIN

FAL_INLINE int fal_find(FAL_GLOBAL int* set, int p) {
  FAL_GLOBAL volatile int* parents = set;
  int parent = parents[p];
  for (int above = parents[parent]; above != parent; above = parents[parent]) {
    parents[p] = above;
    p = parent;
    parent = above;
  }
  return parent;
}

FAL_INLINE fal_bool fal_union(fal_bool exclusive, FAL_GLOBAL int* set, int a, int b) {
  a = fal_find(set, a);
  b = fal_find(set, b);
  while (a != b) {
    const int child = fal_min_int(a, b);
    b = fal_max_int(a, b);
    const int seen = fal_exchange_int(exclusive, set + child, child, b);
    if (seen == child) return true;
    a = fal_find(set, seen);
    b = fal_find(set, b);
  }
  return false;
}

// NOLINTEND
#endif
