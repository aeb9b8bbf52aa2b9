// Takes a region round and round in one work-item, which needs no gate. Expects what rounds.cl does.

#include "advance.cl"

FAL_INLINE void FAL_REGION(rounds)(FAL_CONTEXT* c, int mode) {
  const fal_where control = c->worker.control;
  if (mode != FAL_RUN) return;
  while (FAL_REGION(advance)(c) > 0) {
    const int stage = control->stage;
    FAL_DISPATCH(, work(c))
  }
}

#undef FAL_CONTEXT
#undef FAL_REGION
#undef FAL_STAGES
