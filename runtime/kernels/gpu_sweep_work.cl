// The phase of sweep.cl on a GPU. A body with lists to share comes a second time, as resume(c, i, after),
// list_length(c, i, list) and follow_list(c, i, list): the `run`, `arcs` and `follow` of gpu_rows.cl.

FAL_INLINE long FAL_STAGE(item_at)(FAL_CONTEXT* c, long i) { return i + (FAL_PARTITIONED ? here->base : 0); }
FAL_INLINE fal_bool FAL_STAGE(is_light)(const FAL_CONTEXT* c) { return FAL_ITEM_COST == 1; }
FAL_INLINE void FAL_STAGE(survey)(const FAL_CONTEXT* c) {}
FAL_INLINE void FAL_STAGE(weigh)(const FAL_CONTEXT* c) {}

#ifdef FAL_LISTS
FAL_INLINE int FAL_STAGE(run)(FAL_CONTEXT* c, long i, int after) { return FAL_STAGE(resume)(c, i, after); }
FAL_INLINE int FAL_STAGE(arcs)(FAL_CONTEXT* c, long i, int list) {
  return FAL_STAGE(list_length)(c, i, list);
}
FAL_INLINE void FAL_STAGE(follow)(FAL_CONTEXT* c, long i, int list) { FAL_STAGE(follow_list)(c, i, list); }
#else
FAL_INLINE int FAL_STAGE(run)(FAL_CONTEXT* c, long i, int after) {
  if (FAL_IS_USED) FAL_STAGE(item)(c, i);
  return 0;
}
FAL_INLINE int FAL_STAGE(arcs)(FAL_CONTEXT* c, long i, int list) { return 0; }
FAL_INLINE void FAL_STAGE(follow)(FAL_CONTEXT* c, long i, int list) {}
#endif

#include "gpu_rows.cl"
