// Takes a region round and round on a GPU. The driver queues pairs of launches without waiting: one group
// advances, and then a crew of groups works. While phases are small, the group that advances does them
// itself. No group waits for another, and what groups tell each other passes between launches.
//
// The kernel is one loop of *turns*, each with three barriers that every lane reaches. Stages supply only
// what lies between them: see gpu_rows.cl. Expects what advance.cl does.

#include "advance.cl"

#ifndef FAL_SOLO_PHASES
// A launch must end before a display's watchdog ends it.
#define FAL_SOLO_PHASES 8192
#define FAL_BARRIER() barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#define FAL_MEMORY_OF(number, name, use, call) name##_memory name;

enum {
  FAL_TAKE_ROWS,     // run items as far as their lists, and share the lanes out
  FAL_FOLLOW_LISTS,  // as many lanes as the group has
  FAL_FOLD,          // empty the outbox, and combine partial results
  FAL_PLAN,
  FAL_LEAVE
};

// Where a group is. Every lane has the same.
typedef struct {
  int task;
  int stage;
  fal_bool first;  // turn of the phase
  fal_bool busy;   // some lane is not done with the chunk
  uint chunk;      // the next one
  uint lanes;      // that the rows asked for
  uint lanes_done;
  int phases;
} fal_turn;

FAL_INLINE void fal_begin_phase(fal_turn* turn, const fal_worker* w) {
  turn->task = FAL_TAKE_ROWS;
  turn->stage = w->control->stage;
  turn->first = true;
  turn->busy = false;
  turn->chunk = w->group_number;
}

FAL_INLINE fal_bool fal_has_chunk(fal_where control, uint chunk) {
  return chunk != UINT_MAX && chunk * control->chunk < control->items;
}

// Gives the lane its part of a chunk. One lane also asks for the chunk after it, and gives that.
FAL_INLINE uint fal_enter_chunk(const fal_worker* w, uint chunk, fal_cursor* cursor) {
  const fal_where control = w->control;
  if (!fal_has_chunk(control, chunk)) return UINT_MAX;
  cursor->next = chunk * control->chunk + w->lane;
  cursor->end = min((chunk + 1L) * control->chunk, control->items);
  const uint crew = control->groups.crew;
  if (w->lane != 0 || !fal_has_chunk(control, crew) || fal_failed(control)) return UINT_MAX;
  return crew + atomic_inc(&control->cursor);
}
#endif

typedef union {
  FAL_STAGES(FAL_MEMORY_OF, , )
} FAL_REGION(memory);

// Plans the next phase, and gives whether this group is to do it.
FAL_PHASE fal_bool FAL_REGION(plan_groups)(const FAL_CONTEXT* shared, int phases) {
  FAL_COPY_LANE(shared);
  long cost = fal_failed(here) ? 0 : fal_plan_hubs(here);
  if (cost == 0) cost = FAL_REGION(advance)(c);
  if (cost == 0) {
    here->groups.crew = 0;
    here->gate = FAL_GATE_STOPPED;
    return false;
  }
  const int stage = here->stage;
  fal_traits traits = {false, 1};
  FAL_DISPATCH(traits =, traits(c))
  fal_plan_groups(&c->worker, cost, traits);
  return here->groups.crew == 1 && phases < FAL_SOLO_PHASES;
}

FAL_INLINE void FAL_REGION(rounds)(FAL_CONTEXT* c, int mode) {
  const fal_worker* w = &c->worker;
  __local fal_group* group = w->group;
  const int lane = w->lane;
  const int crew = here->groups.crew;
  if (here->gate == FAL_GATE_STOPPED || (mode == FAL_WORK && w->group_number >= crew)) return;

  fal_turn turn = {0};
  fal_begin_phase(&turn, w);
  if (mode == FAL_ADVANCE) turn.task = crew > 0 ? FAL_FOLD : FAL_PLAN;
  if (crew == 0) turn.stage = 0;
  fal_cursor cursor = {0, 0};
  group->list[lane] = 0;
  if (lane == 0) {
    for (int i = 0; i < FAL_MOST_SINKS; ++i) group->sink[i].held = 0;
    group->sinks = group->pool_used = 0;
  }
  FAL_BARRIER();

  do {
    const int task = turn.task;
    const int stage = turn.stage;
    uint next_chunk = turn.chunk;
    fal_bool scans = false;
    if (task == FAL_TAKE_ROWS) {
      if (!turn.busy) next_chunk = fal_enter_chunk(w, turn.chunk, &cursor);
      FAL_DISPATCH(scans =, take_rows(c, &cursor, turn.first))
    } else if (task == FAL_FOLLOW_LISTS) {
      if (turn.lanes_done + lane < turn.lanes) {
        FAL_DISPATCH(, follow_share(c, turn.lanes_done + lane))
      }
    } else if (task == FAL_PLAN) {
      FAL_DISPATCH(, survey(c))
    } else if (turn.first) {
      FAL_DISPATCH(, fetch_slots(c))
    }
    FAL_BARRIER();

    if (task != FAL_PLAN) fal_reserve(w, task == FAL_FOLD);
    if (task == FAL_TAKE_ROWS) {
      if (scans) fal_scan_blocks(group, lane);
      if (lane == 0) {
        group->next_chunk = next_chunk;
        group->pool_used = 0;
      }
    } else if (task == FAL_FOLLOW_LISTS) {
      FAL_DISPATCH(, gather_sums(c, turn.lanes_done))
    } else if (task == FAL_PLAN) {
      FAL_DISPATCH(, weigh(c))
    } else if (lane < FAL_BLOCKS) {
      FAL_DISPATCH(, fold_block(c))
    }
    FAL_BARRIER();

    if (task != FAL_PLAN) fal_deliver(w);
    if (task == FAL_TAKE_ROWS) {
      const uint asked = scans ? fal_scan_group(group, lane) : 0;
      turn.lanes = asked % FAL_BUSY;
      turn.lanes_done = 0;
      turn.busy = asked >= FAL_BUSY;
      turn.chunk = group->next_chunk;
      if (turn.lanes > 0)
        turn.task = FAL_FOLLOW_LISTS;
      else if (!fal_has_chunk(here, turn.chunk))
        turn.task = FAL_FOLD;
    } else if (task == FAL_FOLLOW_LISTS) {
      turn.lanes_done += FAL_GROUP_SIZE;
      if (turn.lanes_done >= turn.lanes) turn.task = FAL_TAKE_ROWS;
    } else if (task == FAL_PLAN) {
      if (lane == 0) group->goes_on = FAL_REGION(plan_groups)(c, turn.phases);
      turn.phases += 1;
    } else {
      if (lane == 0) {
        FAL_DISPATCH(, fold_group(c, mode == FAL_ADVANCE))
      }
      turn.task = mode == FAL_ADVANCE ? FAL_PLAN : FAL_LEAVE;
    }
    FAL_BARRIER();

    turn.first = false;
    if (task == FAL_PLAN) {
      fal_begin_phase(&turn, w);
      if (!group->goes_on) turn.task = FAL_LEAVE;
    }
  } while (turn.task != FAL_LEAVE);
}

#undef FAL_CONTEXT
#undef FAL_REGION
#undef FAL_STAGES
