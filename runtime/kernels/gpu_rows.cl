// What a lane does for a stage between two barriers of gpu_rounds.cl. It runs an item's body as far as a list
// of neighbours. The group then gives each such row lanes in proportion to its list: one for a short list, a
// team for a longer one, up to the whole group. A hub's list is cut into pieces for all groups in the next
// phase.
//
// Expects of the skeleton these, as FAL_STAGE(name):
// - item_at(c, i) gives an item of the phase, and is_light(c) says whether they are quick.
// - run(c, item, after) goes on from the list `after`, or from 0, and gives the list that it reaches, or 0.
// - arcs(c, item, list) gives that list's length, and follow(c, item, list) visits the worker's share of it.
// - survey(c) and weigh(c) let all lanes look at the next round, with a barrier between them.
//
// Expects of the generated code, where they apply:
// - FAL_LISTS, the number of the body's last list. Negative numbers are the skeleton's own.
// - FAL_ENDS_WITH_LIST, if nothing follows that list.
// - FAL_KEPT, of FAL_KEPT_TYPE: the context's field with the locals that outlive a list's beginning.
// - FAL_SUMS, of FAL_SUMS_TYPE: that with what a list reduces. It has clear_sums(c) and merge_sums(c, other).
// - FAL_PARTS, the type of parts(c): the partial results for finish(c). It has merge_parts(c, other).
// - FAL_FEEDS(each), the frontiers with keys that the stage makes candidates for.

#ifndef FAL_FEEDS
#define FAL_FEEDS(each)
#ifndef FAL_PARTS
#define FAL_NO_PARTS
#endif
#endif
#ifndef FAL_LISTS
#define FAL_LISTS 0
#endif
#define FAL_HAS_LISTS (FAL_LISTS > 0)
#ifdef FAL_ENDS_WITH_LIST
#define FAL_RESUMES(list) ((list) > 0 && (list) < FAL_LISTS)
#else
#define FAL_RESUMES(list) ((list) > 0)
#endif

typedef struct {
#ifdef FAL_PARTS
  FAL_PARTS scalars;
#endif
  FAL_FEEDS(FAL_KEYS_FIELD)
#ifdef FAL_NO_PARTS
  char nothing;
#endif
} FAL_STAGE(all_parts);

// A hub has a run of these, of which the first describes it.
typedef struct {
  int hub;  // the first of the run, or -1 if the run found no room
  int count;
  int list;
  uint arcs;
  long item;
#ifdef FAL_KEPT
  FAL_KEPT_TYPE kept;
#endif
#ifdef FAL_SUMS
  FAL_SUMS_TYPE sums;
#endif
} FAL_STAGE(piece);

// Nothing of the stage stays in registers across a barrier, so a region of many stages needs no more of them.
typedef struct {
  FAL_STAGE(all_parts) parts[FAL_GROUP_SIZE];
#ifdef FAL_KEPT
  FAL_KEPT_TYPE kept[FAL_GROUP_SIZE];
#endif
#ifdef FAL_SUMS
  FAL_SUMS_TYPE sums[FAL_GROUP_SIZE];
  FAL_SUMS_TYPE lane_sums[FAL_GROUP_SIZE];
  int piece[FAL_GROUP_SIZE];
#endif
} FAL_STAGE(memory);

#define FAL_MEMORY ((__local FAL_STAGE(memory)*)c->worker.stage_memory)
#define FAL_SLOTS ((__global FAL_STAGE(all_parts)*)c->worker.workspace)
#define FAL_PIECES ((__global FAL_STAGE(piece)*)(c->worker.workspace + fal_parts_room(here)))
#ifdef FAL_KEPT
#define FAL_WITH_KEPT(statement) statement
#else
#define FAL_WITH_KEPT(statement)
#endif
#ifdef FAL_SUMS
#define FAL_WITH_SUMS(statement) statement
#else
#define FAL_WITH_SUMS(statement)
#endif

FAL_INLINE fal_traits FAL_STAGE(traits)(const FAL_CONTEXT* c) {
  const fal_traits traits = {FAL_STAGE(is_light)(c), sizeof(FAL_STAGE(all_parts))};
  return traits;
}

FAL_INLINE FAL_STAGE(all_parts) FAL_STAGE(get_parts)(FAL_CONTEXT* c) {
  FAL_STAGE(all_parts) parts = {0};
#ifdef FAL_PARTS
  parts.scalars = FAL_STAGE(parts)(c);
#endif
  FAL_FEEDS(FAL_GET_KEYS)
  return parts;
}

FAL_INLINE void FAL_STAGE(add_parts)(FAL_CONTEXT* c, FAL_STAGE(all_parts) parts) {
#ifdef FAL_PARTS
  FAL_STAGE(merge_parts)(c, parts.scalars);
#endif
  FAL_FEEDS(FAL_MERGE_KEYS)
}

// Puts the lane's partial results aside, with those from before unless this is the phase's `first` turn.
FAL_INLINE void FAL_STAGE(keep_parts)(FAL_CONTEXT* c, int place, fal_bool first) {
#ifndef FAL_NO_PARTS
  if (!first) FAL_STAGE(add_parts)(c, FAL_MEMORY->parts[place]);
  FAL_MEMORY->parts[place] = FAL_STAGE(get_parts)(c);
#endif
}

// Leaves the list to the next phase, if the workspace has room. If not, hubs are so many that they even out.
FAL_INLINE fal_bool FAL_STAGE(put_off)(FAL_CONTEXT* c, long item, int list, uint arcs) {
  __global fal_groups* groups = &here->groups;
  const uint room = (groups->workspace_bytes - fal_parts_room(here)) / sizeof(FAL_STAGE(piece));
  const uint count = min((arcs - 1) / groups->piece_arcs + 1, (uint)FAL_MOST_PIECES);
  const uint first = atomic_add(&groups->pieces, count);
  const fal_bool fits = first + count <= room;
  for (uint i = first; i < min(first + count, room); ++i) FAL_PIECES[i].hub = fits ? first : -1;
  if (!fits) {
    atomic_min(&groups->pieces, room);
    return false;
  }
  __global FAL_STAGE(piece)* hub = FAL_PIECES + first;
  hub->count = count;
  hub->list = list;
  hub->arcs = arcs;
  hub->item = item;
  FAL_WITH_KEPT(hub->kept = c->FAL_KEPT);
  if (FAL_RESUMES(list)) groups->resumes = true;
  return true;
}

// Makes a piece the lane's row, and gives how many lanes it asks for.
FAL_INLINE uint FAL_STAGE(take_piece)(FAL_CONTEXT* c, fal_cursor* cursor) {
  __local fal_group* group = c->worker.group;
  const int lane = c->worker.lane;
  FAL_WITH_SUMS(if (group->list[lane] != 0) FAL_PIECES[FAL_MEMORY->piece[lane]].sums =
                    FAL_MEMORY->sums[lane]);
  group->list[lane] = 0;
  for (; cursor->next < cursor->end; cursor->next += FAL_GROUP_SIZE) {
    const int piece = here->base + cursor->next;
    const int first = FAL_PIECES[piece].hub;
    if (first < 0) continue;
    __global const FAL_STAGE(piece)* hub = FAL_PIECES + first;
    group->item[lane] = hub->item;
    group->list[lane] = hub->list;
    const uint arcs = hub->arcs / hub->count;
    const uint longer = hub->arcs % hub->count;
    group->first[lane] = (piece - first) * arcs + min((uint)(piece - first), longer);
    group->arcs[lane] = arcs + (piece - first < longer);
    FAL_WITH_KEPT(FAL_MEMORY->kept[lane] = hub->kept);
    FAL_WITH_SUMS(FAL_STAGE(clear_sums)(c); FAL_MEMORY->sums[lane] = c->FAL_SUMS;
                  FAL_MEMORY->piece[lane] = piece);
    cursor->next += FAL_GROUP_SIZE;
    return fal_lanes_for(here, group->arcs[lane]);
  }
  return 0;
}

// If the piece is a hub's first, takes the hub up again and gives the list that it waits at.
FAL_INLINE int FAL_STAGE(take_hub)(FAL_CONTEXT* c, int piece, long* item) {
  __global const FAL_STAGE(piece)* hub = FAL_PIECES + piece;
  if (hub->hub != piece) return 0;
  *item = hub->item;
  FAL_WITH_KEPT(c->FAL_KEPT = hub->kept);
  FAL_WITH_SUMS(FAL_STAGE(clear_sums)(c);
                for (int i = 0; i < hub->count; ++i) FAL_STAGE(merge_sums)(c, hub[i].sums));
  return hub->list;
}

// Goes on with the lane's row and then with new items, until one reaches a list. Gives the lanes it asks for.
FAL_INLINE uint FAL_STAGE(take_items)(FAL_CONTEXT* c, fal_cursor* cursor, fal_bool from_hubs) {
  __local fal_group* group = c->worker.group;
  const int lane = c->worker.lane;
  int list = FAL_HAS_LISTS && FAL_RESUMES(group->list[lane]) ? group->list[lane] : 0;
  long item = 0;
  if (list != 0) {
    item = group->item[lane];
    FAL_WITH_KEPT(c->FAL_KEPT = FAL_MEMORY->kept[lane]);
    FAL_WITH_SUMS(c->FAL_SUMS = FAL_MEMORY->sums[lane]);
  }
  uint arcs = 0;
  while (arcs == 0 && (list != 0 || cursor->next < cursor->end)) {
    if (list == 0) {
      const long i = cursor->next;
      cursor->next += FAL_GROUP_SIZE;
      if (!from_hubs)
        item = FAL_STAGE(item_at)(c, i);
      else if ((list = FAL_STAGE(take_hub)(c, here->base + i, &item)) == 0)
        continue;
    }
    list = FAL_STAGE(run)(c, item, list);
    if (list == 0) continue;
    FAL_WITH_SUMS(FAL_STAGE(clear_sums)(c));
    arcs = FAL_STAGE(arcs)(c, item, list);
    if (FAL_RARELY(arcs > here->groups.piece_arcs) && FAL_STAGE(put_off)(c, item, list, arcs))
      list = arcs = 0;
  }
  group->list[lane] = list;
  if (list == 0) return 0;
  group->item[lane] = item;
  group->first[lane] = 0;
  group->arcs[lane] = arcs;
  FAL_WITH_KEPT(FAL_MEMORY->kept[lane] = c->FAL_KEPT);
  FAL_WITH_SUMS(FAL_MEMORY->sums[lane] = c->FAL_SUMS);
  return fal_lanes_for(here, arcs) + (list > 0 && list < FAL_LISTS ? FAL_BUSY : 0);
}

// Gives whether the group must scan what the rows ask for.
FAL_PHASE fal_bool FAL_STAGE(take_rows)(const FAL_CONTEXT* shared, fal_cursor* shared_cursor,
                                        fal_bool first) {
  FAL_COPY_LANE(shared);
  fal_cursor cursor = *shared_cursor;
  c->worker.announces = first && lane == 0;
  FAL_STAGE(start)(c);
  if (c->worker.announces) group->sinks = c->worker.sinks;
  const int source = FAL_HAS_LISTS ? here->groups.source : FAL_FROM_ITEMS;
  const uint asked = source == FAL_FROM_PIECES ? FAL_STAGE(take_piece)(c, &cursor)
                                               : FAL_STAGE(take_items)(c, &cursor, source == FAL_FROM_HUBS);
  if (FAL_HAS_LISTS) group->asked[fal_spaced(lane)] = asked | (cursor.next < cursor.end ? FAL_BUSY : 0);
  FAL_STAGE(keep_parts)(c, lane, first);
  *shared_cursor = cursor;
  return FAL_HAS_LISTS;
}

// Acts as the lane numbered `wanted` of those that the rows asked for.
FAL_PHASE void FAL_STAGE(follow_share)(const FAL_CONTEXT* shared, uint wanted) {
  if (!FAL_HAS_LISTS) return;
  FAL_COPY_LANE(shared);
  FAL_STAGE(start)(c);
  const int row = fal_take_share(&c->worker, wanted);
  FAL_WITH_KEPT(c->FAL_KEPT = FAL_MEMORY->kept[row]);
  FAL_WITH_SUMS(FAL_STAGE(clear_sums)(c));
  FAL_STAGE(follow)(c, group->item[row], group->list[row]);
  FAL_WITH_SUMS(FAL_MEMORY->lane_sums[lane] = c->FAL_SUMS);
  FAL_STAGE(keep_parts)(c, lane, false);
}

// Adds to the lane's row what its lanes have found, as far as they were among the group's from `first` on.
FAL_PHASE void FAL_STAGE(gather_sums)(const FAL_CONTEXT* shared, uint first) {
#ifdef FAL_SUMS
  FAL_COPY_LANE(shared);
  const uint begin = max(group->first_lane[lane], first);
  const uint end = min(group->first_lane[lane + 1], first + FAL_GROUP_SIZE);
  if (begin >= end) return;
  c->FAL_SUMS = FAL_MEMORY->sums[lane];
  for (uint i = begin; i < end; ++i) FAL_STAGE(merge_sums)(c, FAL_MEMORY->lane_sums[i - first]);
  FAL_MEMORY->sums[lane] = c->FAL_SUMS;
#endif
}

// Partial results go from the lanes to their blocks, to their group's slot, and from the slots by the same
// way to finish(c). So no two groups ever contend for a scalar.
FAL_PHASE void FAL_STAGE(fetch_slots)(const FAL_CONTEXT* shared) {
#ifndef FAL_NO_PARTS
  FAL_COPY_LANE(shared);
  FAL_STAGE(start)(c);
  for (int slot = lane; slot < here->groups.crew; slot += FAL_GROUP_SIZE)
    FAL_STAGE(add_parts)(c, FAL_SLOTS[slot]);
  FAL_STAGE(keep_parts)(c, lane, true);
#endif
}

FAL_PHASE void FAL_STAGE(fold_block)(const FAL_CONTEXT* shared) {
#ifndef FAL_NO_PARTS
  FAL_COPY_LANE(shared);
  FAL_STAGE(start)(c);
  for (int i = lane; i < FAL_GROUP_SIZE; i += FAL_BLOCKS) FAL_STAGE(add_parts)(c, FAL_MEMORY->parts[i]);
  FAL_STAGE(keep_parts)(c, lane, true);
#endif
}

FAL_PHASE void FAL_STAGE(fold_group)(const FAL_CONTEXT* shared, fal_bool last) {
  FAL_COPY_LANE(shared);
  c->worker.alone = true;
  FAL_STAGE(start)(c);
#ifndef FAL_NO_PARTS
  for (int i = 0; i < FAL_BLOCKS; ++i) FAL_STAGE(add_parts)(c, FAL_MEMORY->parts[i]);
  if (!last) FAL_SLOTS[c->worker.group_number] = FAL_STAGE(get_parts)(c);
#endif
  if (last) FAL_STAGE(finish)(c);
}

#undef FAL_HAS_LISTS
#undef FAL_RESUMES
#undef FAL_NO_PARTS
#undef FAL_MEMORY
#undef FAL_SLOTS
#undef FAL_PIECES
#undef FAL_WITH_KEPT
#undef FAL_WITH_SUMS
