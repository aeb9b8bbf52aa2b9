// What gpu_rows.cl and gpu_rounds.cl share among all stages.

// What a row tells the group's scan beside the lanes that it asks for: its lane is not done with the chunk.
#define FAL_BUSY (1u << 21)
#define FAL_MOST_PIECES 1024

// What a lane has left of the group's chunk.
typedef struct {
  long next;
  long end;
} fal_cursor;

typedef struct {
  // Whether the phase's items are so quick that a lane should take several between barriers.
  fal_bool light;
  int parts_bytes;
} fal_traits;

// The fields of the context that generated code reads must be constants to the compiler.
#define FAL_COPY_LANE(shared)                       \
  FAL_COPY_CONTEXT(shared);                         \
  c->worker.alone = c->worker.exclusive = false;    \
  c->worker.sinks = 0;                              \
  c->worker.phase = here->phase;                    \
  __local fal_group* const group = c->worker.group; \
  const int lane = c->worker.lane

#define FAL_KEYS_FIELD(stage) fal_keys stage;
#define FAL_GET_KEYS(stage) parts.stage = stage##_keys(c);
#define FAL_MERGE_KEYS(stage) stage##_merge_keys(c, parts.stage);

// The workspace holds each group's partial results, and after them the pieces of long lists.
FAL_INLINE uint fal_parts_room(fal_where control) { return control->groups.workspace_bytes / 4; }

FAL_INLINE uint fal_lanes_for(fal_where control, uint arcs) {
  return min(((arcs - 1) >> control->groups.lane_shift) + 1, (uint)FAL_GROUP_SIZE);
}

FAL_INLINE int fal_spaced(int lane) { return lane + lane / FAL_BLOCK; }

// The two halves of the scan of what the rows ask for, with a barrier between them. The second gives the
// total.
FAL_INLINE void fal_scan_blocks(__local fal_group* group, int lane) {
  if (lane >= FAL_BLOCKS) return;
  __local uint* asked = group->asked + fal_spaced(lane * FAL_BLOCK);
  uint sum = 0;
  for (int i = 0; i < FAL_BLOCK; ++i) {
    const uint own = asked[i];
    asked[i] = sum;
    sum += own;
  }
  group->block_sums[lane] = sum;
}

FAL_INLINE uint fal_scan_group(__local fal_group* group, int lane) {
  uint before = group->asked[fal_spaced(lane)];
  uint total = 0;
  for (int i = 0; i < FAL_BLOCKS; ++i) {
    before += i < lane / FAL_BLOCK ? group->block_sums[i] : 0;
    total += group->block_sums[i];
  }
  group->first_lane[lane] = before % FAL_BUSY;
  if (lane == 0) group->first_lane[FAL_GROUP_SIZE] = total % FAL_BUSY;
  return total;
}

// Finds the row that has the lane numbered `wanted`, and gives the worker that lane's share of its list. The
// lanes of a row interleave, so that their reads coalesce.
FAL_INLINE int fal_take_share(fal_worker* w, uint wanted) {
  __local const uint* first_lane = w->group->first_lane;
  int row = 0;
  for (int leap = FAL_GROUP_SIZE / 2; leap > 0; leap /= 2) row += first_lane[row + leap] <= wanted ? leap : 0;
  w->first = w->group->first[row] + wanted - first_lane[row];
  w->last = w->group->first[row] + w->group->arcs[row];
  w->stride = first_lane[row + 1] - first_lane[row];
  return row;
}

// After a phase that put long lists off come their pieces, and then the items that wait for them. Gives the
// cost of the next of those phases, or 0.
FAL_INLINE long fal_plan_hubs(fal_where control) {
  __global fal_groups* groups = &control->groups;
  if (groups->source == FAL_FROM_PIECES && groups->resumes) {
    groups->source = FAL_FROM_HUBS;
    groups->resumes = false;
    return control->items;
  }
  const long done = groups->source == FAL_FROM_ITEMS ? 0 : control->base + control->items;
  if (groups->pieces == done) {
    groups->source = FAL_FROM_ITEMS;
    groups->pieces = 0;
    return 0;
  }
  groups->source = FAL_FROM_PIECES;
  control->base = done;
  control->items = groups->pieces - done;
  return control->items * groups->piece_arcs;
}

// Sizes a phase's chunks, crew and lanes. A small phase is spread thinly, since it waits for memory's latency
// and not for its bandwidth.
FAL_INLINE void fal_plan_groups(const fal_worker* w, long cost, fal_traits traits) {
  const fal_where control = w->control;
  __global fal_groups* groups = &control->groups;
  const long items = control->items;
  const uint slots = fal_parts_room(control) / traits.parts_bytes;
  const int crew = max(cost, items) <= groups->solo_cost ? 1 : clamp(slots, 1u, (uint)w->most_groups);
  const long most = traits.light && groups->source == FAL_FROM_ITEMS ? 8 * FAL_GROUP_SIZE : FAL_GROUP_SIZE;
  long chunk = most;
  if (crew > 1) {
    const uint share = (uint)min(items - 1, FAL_MOST_ITEMS) / crew + 1;
    const uint filling = FAL_GROUP_SIZE * min(native_divide((float)items, (float)cost), 1.0f);
    chunk = max(share <= 32 ? share : share / 4 + 32, filling);
    chunk = min(chunk > 32 ? (chunk + 31) & ~31L : chunk, most);
  }
  control->chunk = max(chunk, items >> 30);
  control->cursor = 0;
  groups->crew = items >= crew * control->chunk ? crew : (uint)(items - 1) / (uint)control->chunk + 1;
  const uint arcs_each = (uint)min(cost / FAL_GROUP_SIZE, FAL_MOST_ITEMS) / crew;
  groups->lane_shift = 31 - clz(clamp(arcs_each, 1u, (uint)groups->lane_arcs));
}
