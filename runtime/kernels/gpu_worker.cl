// The worker of the GPU schedule: one work-item, or *lane*, of a group of FAL_GROUP_SIZE, which is a power of
// two. Lanes meet only at barriers, so nothing depends on the width of the hardware's own sub-groups.

// Scans and folds have two levels: blocks of lanes, and then the blocks.
#define FAL_BLOCK (FAL_GROUP_SIZE < 16 ? FAL_GROUP_SIZE : 16)
#define FAL_BLOCKS (FAL_GROUP_SIZE / FAL_BLOCK)
#define FAL_MOST_SINKS 4
#define FAL_OUTBOX_WORDS (4 * FAL_GROUP_SIZE)

// A queue or a collection whose new items wait in the group's outbox, so that one atomic places them all.
typedef struct {
  __global uint* size;
  __global uint* items;
  uint room;
  uint item_words;
  int binding;
  uint held;
  // How many are leaving the outbox, and for which place.
  uint leaving;
  uint place;
} fal_sink;

// A *row* is an item whose body has got as far as a list of neighbours. Each lane has at most one.
typedef struct {
  long item[FAL_GROUP_SIZE];
  int list[FAL_GROUP_SIZE];  // which of the body's lists, or 0 for none
  uint first[FAL_GROUP_SIZE];
  uint arcs[FAL_GROUP_SIZE];
  // How many lanes each row asks for, spaced against bank conflicts; and the first that it gets.
  uint asked[FAL_GROUP_SIZE + FAL_BLOCKS];
  uint block_sums[FAL_BLOCKS];
  uint first_lane[FAL_GROUP_SIZE + 1];

  ulong outbox[FAL_OUTBOX_WORDS / 2];
  fal_sink sink[FAL_MOST_SINKS];
  int sinks;
  uint pool_used;  // in heads of collections
  uint next_chunk;
  int goes_on;
} fal_group;

typedef struct {
  fal_where control;
  // A frontier has one pair of queues, as if there were one worker.
  int id;
  int count;
  fal_bool alone;
  fal_bool exclusive;

  int lane;
  int group_number;
  int most_groups;
  __local fal_group* group;
  __local void* stage_memory;
  __global char* workspace;
  int phase;
  // How many sinks the stage has opened, and whether this lane tells the group of them.
  int sinks;
  fal_bool announces;
  uint turns;
  // This lane's share of a list.
  uint first;
  uint last;
  uint stride;
} fal_worker;

#define FAL_REGION_KERNEL __attribute__((reqd_work_group_size(FAL_GROUP_SIZE, 1, 1)))
#define FAL_LAUNCH_PARAMETERS __global fal_control *control, int mode, int workers, __global char *workspace
#define FAL_SET_WORKER(worker, region)                                                                 \
  __local fal_group group;                                                                             \
  __local region##_memory memory;                                                                      \
  worker = (fal_worker) {                                                                              \
    control, 0, 1, false, false, get_local_id(0), get_group_id(0), workers, &group, &memory, workspace \
  }

// All lanes would read the status from one bank of the cache, so they look only now and then.
#define FAL_GOES_ON ((++c->worker.turns & 63) != 0 || !fal_failed(here))

// gpu_rounds.cl sizes the chunks.
FAL_INLINE void fal_plan_chunks(const fal_worker* w, int phase, long items, long least, long most) {
  w->control->phase = phase;
  w->control->items = items;
}

// Visits this lane's share of the list from `begin` to `end` in `ends`. With `runs`, the lane that has the
// first of several parallel edges takes them all, so that each sees what those before it wrote.
#define FAL_FOR_ARCS(arc, ends, begin, end, runs)                                                           \
  for (long arc##list = (begin), arc##once = 1; arc##once; arc##once = 0)                                   \
    for (uint arc##i = c->worker.first; arc##i < c->worker.last; arc##i += c->worker.stride)                \
      for (long arc = arc##list + arc##i, arc##more = !(runs) || arc##i == 0 || ends[arc] != ends[arc - 1]; \
           arc##more; ++arc, arc##more = (runs) && arc < (end) && ends[arc] == ends[arc - 1])
#define FAL_FOR_SHARE(arc, side, g, p, runs) \
  FAL_FOR_ARCS(arc, side##_ends(g), side##_begin(g, p), side##_end(g, p), runs)

#include "gpu_atomics.cl"
#include "gpu_outbox.cl"
#include "gpu_pool.cl"
#include "gpu_queues.cl"
#include "gpu_stage.cl"
